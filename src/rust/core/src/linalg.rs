//! Dense linear algebra for the small systems that the engines solve again and again, where a
//! library call would cost more than the arithmetic. Large products and decompositions go to faer.

mod basis;
mod design;
pub mod kernels;
pub mod lanes;
mod square;

pub use basis::{Basis, RANK_TOLERANCE};
pub use design::Design;
pub use square::Square;
