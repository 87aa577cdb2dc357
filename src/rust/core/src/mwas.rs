//! Methylome-wide association studies: genetic data, their alignment, and the tests.

pub mod alleles;
pub mod bed;
pub mod burden;
pub mod calls;
mod dosages;
pub mod enrichment;
pub mod individual;
mod logistic;
pub mod lookup;
pub mod mqtl;
pub mod plink;
pub mod prune;
pub mod records;
pub mod scores;
pub mod seal;
pub mod sumstats;
pub mod variants;
