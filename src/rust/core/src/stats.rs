//! Distributions and summaries shared by the engines.

pub mod fdr;
pub mod moderation;
pub mod tails;

/// A result that does not exist: the quiet NaN that statistical software shows as "NA".
pub const MISSING: f64 = f64::from_bits(0x7FF8_0000_0000_0000 | 1954);

/// Any NaN becomes [`MISSING`].
#[inline(always)]
pub fn or_missing(x: f64) -> f64 {
    if x.is_nan() { MISSING } else { x }
}
