//! One sample's markers, with the missing ones set aside.

use super::row_buffers;
use crate::linalg::kernels::dot;
use crate::linalg::lanes::Padded;
use crate::linalg::{Design, Square};
use crate::markers::summarise;

/// A missing marker holds 0, in the values and in any residuals, so that it drops out of sums.
/// Estimators take its row out of their shared Gram matrix rather than refit the panel.
pub struct Sample<'a> {
    panel: &'a Design,
    values: Padded,
    residuals: Padded,
    missing: Vec<usize>,
    range: (f64, f64),
}

impl<'a> Sample<'a> {
    pub fn new(panel: &'a Design) -> Self {
        let [values, residuals] = row_buffers(panel);
        Self { panel, values, residuals, missing: Vec::new(), range: (0.0, 0.0) }
    }

    /// Any value that is not finite is missing.
    pub fn load(&mut self, column: &[f64]) {
        let summary = summarise(column, f64::INFINITY);
        self.range = (summary.min, summary.max);
        self.values[..column.len()].copy_from_slice(column);
        let count = column.len() - summary.finite as usize;
        self.missing.clear();
        if count > 0 {
            self.missing.resize(count + 1, 0);
            positions_where(column, |x| !x.is_finite(), &mut self.missing);
            self.missing.truncate(count);
        }
        let values = &mut *self.values;
        self.missing.iter().for_each(|&row| values[row] = 0.0);
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty()
    }

    pub fn observed(&self) -> usize {
        self.panel.nrows() - self.missing.len()
    }

    /// The distance between the extreme values.
    pub fn spread(&self) -> f64 {
        self.range.1 - self.range.0
    }

    pub fn is_constant(&self) -> bool {
        self.spread() <= 1e-12 * self.range.1.abs()
    }

    /// Zeroes the entries of the missing markers.
    pub fn mask(&self, values: &mut [f64]) {
        self.missing.iter().for_each(|&row| values[row] = 0.0);
    }

    /// Takes the missing markers out of the Gram matrix of `design`.
    pub fn remove_missing(&self, design: &Design, gram: &mut Square) {
        if !self.is_complete() {
            design.add_rows(gram, self.missing.iter().map(|&row| (row, -1.0, 0.0)));
        }
    }

    /// The root mean square of the sample minus the panel times `fractions`.
    pub fn rmse(&mut self, fractions: &[f64]) -> f64 {
        let residuals = &mut *self.residuals;
        self.panel.residuals(&self.values, fractions, residuals);
        self.missing.iter().for_each(|&row| residuals[row] = 0.0);
        (dot(residuals, residuals) / self.observed() as f64).sqrt()
    }
}

/// Writes the positions of the values that pass `test` and counts them, without a branch to
/// mispredict. `out` needs room for one more than there are.
#[inline]
pub fn positions_where(values: &[f64], test: impl Fn(f64) -> bool, out: &mut [usize]) -> usize {
    let mut count = 0;
    for (position, &value) in values.iter().enumerate() {
        out[count] = position;
        count += usize::from(test(value));
    }
    count
}
