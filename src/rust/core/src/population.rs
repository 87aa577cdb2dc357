//! Population scores: the two steps that the shared engines leave over. The screen runs on
//! `linear` and `meta`, and the weights are fitted by `penalised`.

mod predictors;
mod score;

pub use predictors::{Moments, Source, fill_predictors};
pub use score::{Term, score_samples};
