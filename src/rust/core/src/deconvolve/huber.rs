//! What the two Huber regressions share: the noise scale, and the residuals that lie beyond it.

use super::sample::positions_where;

/// 95% efficient for normal noise (Huber 1981).
const K: f64 = 1.345;
/// The median absolute value of a standard normal variable, as `MASS::rlm` rounds it.
pub const NORMAL_MAD: f64 = 0.6745;
/// A median residual this small, beside the spread of the sample, is rounding error.
pub const EXACT_FIT: f64 = 1e-13;

/// Where to start looking for the median absolute residual, given the sum of their squares.
pub fn median_guess(squares: f64, observed: usize) -> f64 {
    0.6 * (squares / observed as f64).sqrt()
}

/// A term for each outlier, in space that is used again at every step.
pub struct Outliers<Term> {
    rows: Vec<usize>,
    terms: Vec<Term>,
}

impl<Term> Outliers<Term> {
    pub fn new(residuals: usize) -> Self {
        Self { rows: vec![0; residuals + 1], terms: Vec::new() }
    }

    /// `term(row, limit)` for each residual beyond Huber's limit for this `median` absolute one.
    #[inline]
    pub fn terms(
        &mut self,
        residuals: &[f64],
        median: f64,
        term: impl Fn(usize, f64) -> Term,
    ) -> &[Term] {
        let limit = K * median / NORMAL_MAD;
        let count = positions_where(residuals, |r| r.abs() > limit, &mut self.rows);
        self.terms.clear();
        self.terms.extend(self.rows[..count].iter().map(|&row| term(row, limit)));
        &self.terms
    }
}
