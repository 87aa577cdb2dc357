//! Genetic data and the tests of predicted methylation.

use extendr_api::extendr_module;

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

/// Counts as R's integers.
pub fn from_counts(counts: impl IntoIterator<Item = usize>) -> Vec<i32> {
    counts.into_iter().map(|count| count as i32).collect()
}
