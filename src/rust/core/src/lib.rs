//! The numerical engines of epiprism. Nothing here knows of R.
//!
//! Kernels are sequential and borrow their input. Parallelism goes through [`Job`], over pieces
//! whose bounds do not depend on the number of threads, so the thread count never changes a result.

mod columns;
mod error;
mod job;

pub mod bmiq;
pub mod components;
pub mod deconvolve;
pub mod io;
pub mod linalg;
pub mod linear;
pub mod lookup;
pub mod markers;
pub mod memory;
pub mod meta;
pub mod mwas;
pub mod panel;
pub mod penalised;
pub mod population;
pub mod probe;
pub mod stats;
pub mod training;

pub use columns::Columns;
pub use error::{Error, Result};
pub use job::Job;
