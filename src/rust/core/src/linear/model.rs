//! A design, its factorisation, and the fit of one complete probe.

use crate::linalg::kernels::{add_scaled, dot};
use crate::linalg::{Basis, RANK_TOLERANCE};
use crate::stats::MISSING;
use crate::{Columns, Job, Result};

/// Anything below this share of a probe's length is rounding error.
const ROUNDING: f64 = 1e-13;

/// What is fitted to every probe. The rows of `columns` and `outcomes` are the samples.
#[derive(Debug, Clone)]
pub struct Design<'a> {
    /// Taken left to right; one that depends on those before it is dropped, as by `lm`.
    pub columns: Columns<'a>,
    /// The columns whose coefficients are wanted.
    pub terms: Vec<usize>,
    /// Dropping a column takes its coefficient for 0. That is not allowed for this many leading
    /// columns: a term that would absorb the effect of one of them has no estimate.
    pub protected: usize,
    /// Whether that also holds for a probe whose missing values leave it no residual. If not, it
    /// keeps the fit of the leading columns, as in limma.
    pub protect_saturated: bool,
    /// Each of these is regressed on the design and the probe, for the slope of the probe.
    pub outcomes: Columns<'a>,
}

/// A factorised design.
///
/// Terms and outcomes are both *readouts*: a vector v over the samples, of which v'y and v'v are
/// wanted. For a term, v is its row of the pseudo-inverse, so these are the coefficient and its
/// unscaled variance. For an outcome, v is its residual on the design.
#[derive(Debug)]
pub struct Model {
    pub(super) samples: usize,
    pub(super) terms: usize,
    pub(super) basis: Basis,
    /// Rank x terms, column-major: a term's readout is Q times its column.
    pub(super) weights: Vec<f64>,
    /// Samples x (rank + outcomes), column-major: Q, then the readouts of the outcomes.
    pub(super) directions: Vec<f64>,
    /// v'v for each readout; NaN for one that does not exist.
    pub(super) squares: Vec<f64>,
}

/// One probe's fit.
#[derive(Debug, Clone, Default)]
pub(super) struct Fit {
    /// v'y for each readout.
    pub products: Vec<f64>,
    /// v'v for each readout.
    pub squares: Vec<f64>,
    pub rss: f64,
    pub rank: usize,
}

impl Model {
    pub fn new(design: &Design, job: &Job) -> Result<Self> {
        let basis = Basis::within(&design.columns, job)?;
        let mut model = Self {
            samples: design.columns.nrows(),
            terms: design.terms.len(),
            directions: basis.directions().as_slice().concat(),
            basis,
            weights: Vec::new(),
            squares: Vec::new(),
        };
        model.add_terms(design, job)?;
        for &outcome in design.outcomes.as_slice() {
            let mut rest = outcome.to_vec();
            model.take_out_design(&mut rest);
            model.take_out_design(&mut rest);
            let square = dot(&rest, &rest);
            let varies = square > RANK_TOLERANCE.powi(2) * dot(outcome, outcome);
            model.squares.push(if varies { square } else { MISSING });
            model.directions.extend(rest);
        }
        Ok(model)
    }

    /// The columns of the design that do not depend on those before them.
    pub fn kept(&self) -> &[usize] {
        &self.basis.kept
    }

    /// Whether each term, and then each outcome, has an estimate when no value is missing.
    pub fn estimable(&self) -> impl Iterator<Item = bool> {
        self.squares.iter().map(|square| !square.is_nan())
    }

    /// A rough guess of the seconds that one thread needs for `probes`.
    pub fn seconds(&self, probes: usize) -> f64 {
        let per_sample = 1.0 + 0.03 * (self.rank() + self.readouts()) as f64;
        1e-9 * probes as f64 * (self.samples as f64 * per_sample + 20.0 * self.readouts() as f64)
    }

    pub(super) fn rank(&self) -> usize {
        self.basis.rank()
    }

    pub(super) fn readouts(&self) -> usize {
        self.squares.len()
    }

    pub(super) fn direction(&self, index: usize) -> &[f64] {
        &self.directions[index * self.samples..][..self.samples]
    }

    pub(super) fn weights_of(&self, term: usize) -> &[f64] {
        &self.weights[term * self.rank()..][..self.rank()]
    }

    /// The weights of a term are its row of R⁻¹.
    fn add_terms(&mut self, design: &Design, job: &Job) -> Result<()> {
        let (rank, r) = (self.rank(), &self.basis.r);
        let lost: Vec<Vec<f64>> = (0..design.protected)
            .filter(|column| !self.kept().contains(column))
            .map(|column| self.take_out_design(&mut design.columns.column(column).to_vec()))
            .collect();
        for term in &design.terms {
            job.check()?;
            let mut row = vec![0.0; rank];
            let position = self.basis.kept.binary_search(term);
            for j in position.unwrap_or(rank)..rank {
                let known: f64 = (0..j).map(|i| row[i] * r[[i, j]]).sum();
                row[j] = (f64::from(position == Ok(j)) - known) / r[[j, j]];
            }
            let square = dot(&row, &row);
            let absorbs = |column: &Vec<f64>| {
                dot(&row, column).abs()
                    > 10.0 * RANK_TOLERANCE * (square * dot(column, column)).sqrt()
            };
            let estimable = position.is_ok() && !lost.iter().any(absorbs);
            self.squares.push(if estimable { square } else { MISSING });
            self.weights.extend(row);
        }
        Ok(())
    }

    /// Turns `y` into its residuals, and gives Q'y.
    pub(super) fn take_out_design(&self, y: &mut [f64]) -> Vec<f64> {
        let take_out = |index| {
            let share = dot(self.direction(index), y);
            add_scaled(y, -share, self.direction(index));
            share
        };
        (0..self.rank()).map(take_out).collect()
    }

    /// Fits a probe without missing values from its residuals, which replace `y`. An exact fit
    /// gives exact zeros, so that no test is ever a ratio of rounding errors.
    pub(super) fn fit_directly(&self, y: &mut [f64]) -> Fit {
        let noise = ROUNDING * dot(y, y).sqrt();
        let coordinates = self.take_out_design(y);
        let exact = dot(y, y) <= noise * noise;
        if exact {
            y.fill(0.0);
        }
        let product = |(readout, square): (usize, &f64)| {
            let product = match readout.checked_sub(self.terms) {
                None => dot(self.weights_of(readout), &coordinates),
                Some(outcome) => dot(self.direction(self.rank() + outcome), y),
            };
            if exact && product.abs() <= 10.0 * noise * square.sqrt() { 0.0 } else { product }
        };
        Fit {
            products: self.squares.iter().enumerate().map(product).collect(),
            squares: self.squares.clone(),
            rss: dot(y, y),
            rank: self.rank(),
        }
    }
}
