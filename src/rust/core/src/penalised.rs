//! Penalised least squares by coordinate descent, from samples or from summary statistics.
//!
//! Every problem is brought to one form: minimise w'Gw / 2 − w'r + Σ P(w_j), where no diagonal
//! entry of G exceeds 1. [`Descent`] solves that for one penalty, and the paths call it in turn.

mod conjugate;
mod cross;
mod data;
mod descent;
mod direct;
mod face;
mod factor;
mod fold;
mod gram_path;
mod individual;
mod loss;
mod penalty;
mod point;
mod polish;
mod pool;
mod real;
mod screened;
mod table;
mod tall;
mod wide;
mod working;

pub use descent::{Limits, Outcome};
pub use gram_path::{GramPath, Solution, correlation_faults, lambda_grid, summary_path};
pub use individual::{Grid, Regression, RegressionPath, fit_regression};
pub use penalty::{Family, Penalty, Shape};
pub use real::{Real, add_columns, dot};
pub use table::Table;
