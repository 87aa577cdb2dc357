//! Distributions and summaries shared by the engines.

pub mod tails;
