//! Between R's values and the core's types.

use epiprism_core::{Columns, Error, Result};
use extendr_api::symbol::dim_symbol;
use extendr_api::{Attributes, Rinternals, Robj};
use ndarray::ArrayView2;

use crate::sexp::{Output, doubles, list_of_doubles};

/// Borrows a double matrix, or a list of double columns.
pub fn columns(x: &Robj) -> Result<Columns<'_>> {
    if x.is_list() {
        return Columns::new(list_of_doubles(x)?);
    }
    match x.get_attrib(dim_symbol()).as_ref().and_then(Robj::as_integer_slice) {
        Some(&[rows, columns]) => {
            Ok(Columns::from_matrix(doubles(x)?, rows as usize, columns as usize))
        }
        _ => Err(Error::internal("expected a matrix")),
    }
}

/// R's indices, which count from 1, as the core's.
pub fn indices(x: &Robj) -> Result<Vec<usize>> {
    let from_zero = |&index: &i32| usize::try_from(index).ok()?.checked_sub(1);
    x.as_integer_slice()
        .and_then(|values| values.iter().map(from_zero).collect())
        .ok_or_else(|| Error::internal("expected positive integers"))
}

/// The core's indices as R's.
pub fn from_indices(indices: impl IntoIterator<Item = usize>) -> Robj {
    indices.into_iter().map(|index| index as i32 + 1).collect::<Vec<_>>().into()
}

/// Copies an array into a new R matrix.
pub fn from_array(array: ArrayView2<f64>) -> Result<Robj> {
    let mut output = Output::new(array.len())?;
    output.values().iter_mut().zip(array.t()).for_each(|(out, value)| *out = *value);
    output.into_matrix(array.nrows(), array.ncols())
}
