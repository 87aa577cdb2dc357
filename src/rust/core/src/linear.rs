//! Per-probe linear models on a shared design.
//!
//! The design is factorised once, X = Q R. A tile of probes is then read once and multiplied by Q
//! (`project`), which gives every coefficient and residual sum of squares. A probe with missing
//! values gets a low-rank correction (`downdate`). Where either would lose digits, or the rank
//! changes, the probe is refitted on its observed samples (`refit`).
//!
//! [`Model::scan`] hands each tile's [`Fits`] to the caller, who writes what it needs.

mod adjust;
mod cholesky;
mod downdate;
mod fits;
mod interaction;
mod model;
mod project;
mod refit;
mod scan;

pub use adjust::remove_effects;
pub use fits::Fits;
pub use interaction::{TESTS_PER_TERM, call_directions, write_tests};
pub use model::{Design, Model};
pub use project::Seen;

/// The probes handled together: a page of memory from each sample.
const TILE: usize = 512;
/// The distance between the columns of a tile's arrays. A power of two would crowd the cache.
const STRIDE: usize = TILE + 8;

/// A difference that keeps less than this share of its operands has lost too many digits.
const LEAST_SHARE: f64 = 1e-4;
