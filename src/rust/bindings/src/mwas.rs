//! Genetic data and the tests of predicted methylation.

use epiprism_core::{Error, Result};
use extendr_api::{Conversions, Robj, extendr_module};

mod association;
pub mod files;
mod preranked;
mod statistics;
pub mod variants;

extendr_module! {
    mod mwas;
    use association;
    use preranked;
    use files;
    use statistics;
    use variants;
}

/// An element of a list that R built for a routine.
pub fn field(list: &Robj, name: &str) -> Result<Robj> {
    let found = list.as_list().and_then(|list| list.iter().find(|(key, _)| *key == name));
    found.map(|(_, value)| value).ok_or_else(|| Error::internal(format!("no field {name}")))
}

pub fn integers(x: &Robj) -> Result<&[i32]> {
    x.as_integer_slice().ok_or_else(|| Error::internal("expected integers"))
}

pub fn flag(list: &Robj, name: &str) -> Result<bool> {
    field(list, name)?.as_bool().ok_or_else(|| Error::internal("expected TRUE or FALSE"))
}

/// Counts as R's integers.
pub fn from_counts(counts: impl IntoIterator<Item = usize>) -> Vec<i32> {
    counts.into_iter().map(|count| count as i32).collect()
}
