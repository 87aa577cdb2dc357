//! Dense linear algebra for the small systems that the engines solve again and again.
//! Large products and decompositions go to faer.

mod basis;
pub mod kernels;

pub use basis::{Basis, RANK_TOLERANCE};
