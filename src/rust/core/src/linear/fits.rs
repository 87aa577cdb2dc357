//! The results for a tile of probes.

use std::ops::Range;

use super::model::Fit;
use super::{Model, STRIDE, TILE};
use crate::stats::{MISSING, or_missing};

/// The fits of a tile of probes. What does not exist is NaN.
pub struct Fits {
    pub(super) rows: Range<usize>,
    /// A column for each readout. They hold v'y and v'v until `finish`.
    pub(super) estimates: Vec<f64>,
    pub(super) spreads: Vec<f64>,
    /// The residual sum of squares until `finish`.
    pub(super) sigma: Vec<f64>,
    pub(super) df: Vec<f64>,
    pub(super) mean: Vec<f64>,
    pub(super) constant: Vec<bool>,
}

impl Fits {
    /// The probes' rows in the data.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The coefficients of a term. After the terms come the outcomes, with the probes' slopes.
    pub fn estimate(&self, index: usize) -> &[f64] {
        &self.estimates[index * STRIDE..][..self.rows.len()]
    }

    /// For a term, the standard error divided by sigma; for an outcome, the standard error.
    pub fn spread(&self, index: usize) -> &[f64] {
        &self.spreads[index * STRIDE..][..self.rows.len()]
    }

    /// The residual standard deviation, which is exactly 0 for an exact fit.
    pub fn sigma(&self) -> &[f64] {
        &self.sigma[..self.rows.len()]
    }

    /// Observed samples less the rank of the design on them. An outcome's slope has one fewer.
    pub fn df(&self) -> &[f64] {
        &self.df[..self.rows.len()]
    }

    pub fn mean(&self) -> &[f64] {
        &self.mean[..self.rows.len()]
    }

    /// Whether the observed values are all equal.
    pub fn constant(&self) -> &[bool] {
        &self.constant[..self.rows.len()]
    }

    pub(super) fn new(model: &Model) -> Self {
        Self {
            rows: 0..0,
            estimates: vec![0.0; STRIDE * model.readouts()],
            spreads: vec![0.0; STRIDE * model.readouts()],
            sigma: vec![0.0; TILE],
            df: vec![0.0; TILE],
            mean: vec![0.0; TILE],
            constant: vec![false; TILE],
        }
    }

    pub(super) fn store(&mut self, probe: usize, fit: &Fit) {
        for (readout, (&product, &square)) in fit.products.iter().zip(&fit.squares).enumerate() {
            self.estimates[readout * STRIDE + probe] = product;
            self.spreads[readout * STRIDE + probe] = square;
        }
        self.sigma[probe] = fit.rss;
    }

    /// For a probe whose squares overflow.
    pub(super) fn give_up(&mut self, probe: usize) {
        self.spreads.iter_mut().skip(probe).step_by(STRIDE).for_each(|spread| *spread = MISSING);
        (self.df[probe], self.mean[probe], self.constant[probe]) = (0.0, MISSING, false);
    }

    #[inline(always)]
    pub(super) fn finish(&mut self, terms: usize) {
        let count = self.rows.len();
        let columns = self.estimates.chunks_mut(STRIDE).zip(self.spreads.chunks_mut(STRIDE));
        for (readout, (estimates, spreads)) in columns.enumerate() {
            let pairs = estimates[..count].iter_mut().zip(spreads);
            if readout < terms {
                for (estimate, spread) in pairs {
                    *estimate = if spread.is_nan() { MISSING } else { *estimate };
                    *spread = or_missing(spread.sqrt());
                }
                continue;
            }
            for ((estimate, spread), (&rss, &df)) in pairs.zip(self.sigma.iter().zip(&self.df)) {
                let slope = *estimate / rss;
                let error = ((*spread - slope * *estimate).max(0.0) / ((df - 1.0) * rss)).sqrt();
                let exists = (rss > 0.0) & (df > 1.0) & !spread.is_nan();
                (*estimate, *spread) = if exists { (slope, error) } else { (MISSING, MISSING) };
            }
        }
        for (sigma, &df) in self.sigma[..count].iter_mut().zip(&self.df) {
            *sigma = if df > 0.0 { (*sigma / df).sqrt() } else { MISSING };
        }
    }
}
