//! The core's results as R's values. extendr's own conversions are not used, as they allocate
//! without a guard.

use std::borrow::Cow;

use epiprism_core::Result;
use extendr_api::Robj;
use ndarray::ArrayView2;

use crate::sexp::{Element, Output, list_of, set_attribute, strings_at, vector_of};

pub trait IntoR {
    fn into_r(self) -> Robj;
}

impl IntoR for Robj {
    fn into_r(self) -> Robj {
        self
    }
}

impl IntoR for () {
    fn into_r(self) -> Robj {
        self.into()
    }
}

impl<T: IntoR> IntoR for Option<T> {
    fn into_r(self) -> Robj {
        self.map_or_else(|| ().into_r(), T::into_r)
    }
}

impl<T: Element> IntoR for T {
    fn into_r(self) -> Robj {
        vector_of(&[self])
    }
}

impl<T: Element> IntoR for &[T] {
    fn into_r(self) -> Robj {
        vector_of(self)
    }
}

impl<T: Element> IntoR for Vec<T> {
    fn into_r(self) -> Robj {
        vector_of(&self)
    }
}

impl IntoR for String {
    fn into_r(self) -> Robj {
        from_strings([self])
    }
}

pub struct List(Robj);

impl List {
    pub fn from_values(values: impl IntoIterator<Item = impl IntoR>) -> Self {
        Self(list_of(&values.into_iter().map(IntoR::into_r).collect::<Vec<_>>()))
    }

    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, impl IntoR)>) -> Self {
        let (names, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let mut list = Self::from_values(values);
        set_attribute(&mut list.0, c"names", &from_strings(names));
        list
    }
}

impl IntoR for List {
    fn into_r(self) -> Robj {
        self.0
    }
}

/// A named list, as in `list!(row = rows, converged = true)`.
macro_rules! list {
    ($($name:ident = $value:expr),* $(,)?) => {
        $crate::convert::List::from_pairs([
            $((stringify!($name), $crate::convert::IntoR::into_r($value))),*
        ])
    };
}
pub(crate) use list;

pub fn from_strings<'a>(
    texts: impl IntoIterator<Item = impl Into<Cow<'a, str>>, IntoIter: ExactSizeIterator>,
) -> Robj {
    let texts = texts.into_iter();
    strings_at(texts.len(), texts.enumerate())
}

/// The core's indices as R's.
pub fn from_indices(indices: impl IntoIterator<Item = usize>) -> Robj {
    indices.into_iter().map(|index| index as i32 + 1).collect::<Vec<_>>().into_r()
}

/// Copies an array into a new R matrix.
pub fn from_array(array: ArrayView2<f64>) -> Result<Robj> {
    Output::collect(array.t().iter().copied())?.into_matrix(array.nrows(), array.ncols())
}
