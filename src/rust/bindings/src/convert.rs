//! The core's results as R's values.

use epiprism_core::{Columns, Error, Result};
use extendr_api::Robj;
use ndarray::ArrayView2;

use crate::sexp::{Output, Value, integers_from};

pub fn columns(x: &Robj) -> Result<Columns<'_>> {
    Value::from(x).columns().ok_or_else(|| Error::internal("expected a matrix"))
}

pub fn indices(x: &Robj) -> Result<Vec<usize>> {
    Value::from(x).indices().ok_or_else(|| Error::internal("expected positive integers"))
}

/// The core's indices as R's.
pub fn from_indices(indices: impl IntoIterator<Item = usize>) -> Robj {
    let indices: Vec<_> = indices.into_iter().map(|index| index as i32 + 1).collect();
    integers_from(indices.into_iter())
}

/// Copies an array into a new R matrix.
pub fn from_array(array: ArrayView2<f64>) -> Result<Robj> {
    Output::collect(array.t().iter().copied())?.into_matrix(array.nrows(), array.ncols())
}
