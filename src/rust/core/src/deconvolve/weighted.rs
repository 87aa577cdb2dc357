//! The weighted estimator: Huber regression under a model of how donors vary.
//!
//! A sample is y = a + Σ b_k (μ_k + P_k z_k) + e, with b ≥ 0. The columns of P_k are the patterns in
//! which donors of type k differ, with standard normal scores z, and the noise e of each marker is in
//! proportion to its spread. Dividing rows by that spread and treating b_k z_k as random effects
//! leaves a ridge regression, whose ridge on type k's patterns is s² / b_k²: an absent type
//! brings no patterns. Outliers are winsorised (Huber 1981, section 7.8) rather than reweighted, so
//! one Gram matrix serves every step.

use super::constrained::{Constraints, Solver, Sum};
use super::huber::{EXACT_FIT, NORMAL_MAD, Outliers, median_guess};
use super::median::median_abs;
use super::{Estimator, PIVOT_FLOOR, Sample, Status, normalise, row_buffers};
use crate::linalg::kernels::dot;
use crate::linalg::lanes::Padded;
use crate::linalg::{Design, Square};
use crate::{Columns, Job, Result};

/// A sample uses at most one pattern for this many markers, or patterns would absorb the noise.
const MARKERS_PER_PATTERN: usize = 5;
/// The bounds of a ridge, relative to its pattern's squared length. The upper one switches it off.
const RIDGE_RANGE: (f64, f64) = (1e-6, 1e12);
/// The change in any fraction at which to stop, far below the error of the fractions.
const TOLERANCE: f64 = 5e-4;
const MAX_STEPS: usize = 200;

pub struct Weighted {
    /// The patterns, a column of ones and the centroids, with each row divided by its spread.
    design: Design,
    gram: Square,
    weights: Padded,
    mean_weight: f64,
    owners: Vec<usize>,
    floor: f64,
}

pub struct Scratch {
    /// Over the sample's markers, with Xᵀy as its right-hand side.
    gram: Square,
    system: Square,
    reduced: Square,
    solver: Solver,
    coefficients: Padded,
    pull: Padded,
    previous: Vec<f64>,
    response: Padded,
    residuals: Padded,
    outliers: Outliers<(usize, f64)>,
}

impl Weighted {
    /// `patterns` come strongest first, and `owners` gives the cell type of each.
    pub fn new(panel: &Columns, spread: &[f64], patterns: &Columns, owners: &[usize]) -> Self {
        let rows = panel.nrows();
        let mut weights = Padded::zeros(rows);
        weights.iter_mut().zip(spread).for_each(|(weight, spread)| *weight = 1.0 / spread);
        let ones = vec![1.0; rows];
        let columns = [patterns.as_slice(), &[&ones], panel.as_slice()].concat();
        let mut values = Vec::with_capacity(rows * columns.len());
        for column in &columns {
            values.extend(column.iter().zip(weights.iter()).map(|(x, weight)| x * weight));
        }
        let design = Design::new(&Columns::from_matrix(&values, rows, columns.len()));
        let gram = design.gram();
        let lengths = (owners.len() + 1..columns.len()).map(|k| gram.column(k)[k]);
        Self {
            floor: PIVOT_FLOOR * lengths.fold(f64::INFINITY, f64::min),
            mean_weight: weights.iter().sum::<f64>() / rows as f64,
            owners: owners.to_vec(),
            design,
            gram,
            weights,
        }
    }

    /// The unknowns that come before the cell types'.
    fn nuisance(&self) -> usize {
        self.owners.len() + 1
    }

    /// Adds each pattern's ridge for the noise `scale` and the present coefficients.
    fn add_ridges(&self, sample: &Sample, scale: f64, work: &mut Scratch) {
        let usable = sample.observed() / MARKERS_PER_PATTERN;
        for (j, owner) in self.owners.iter().enumerate() {
            let amount = work.coefficients[self.nuisance() + owner];
            let length = self.gram.column(j)[j].max(f64::MIN_POSITIVE.sqrt());
            let ridge = if j < usable && amount > 0.0 {
                (scale / amount).powi(2) / length
            } else {
                f64::INFINITY
            };
            work.system.column_mut(j)[j] += length * ridge.clamp(RIDGE_RANGE.0, RIDGE_RANGE.1);
        }
    }

    /// One ridge regression of the winsorised sample. False if it is singular.
    fn refit(&self, sample: &Sample, scale: f64, work: &mut Scratch) -> bool {
        let (nuisance, columns) = (self.nuisance(), self.design.ncols());
        work.system.copy_from(&work.gram);
        self.add_ridges(sample, scale, work);
        if !work.system.eliminate(nuisance, 0.0) {
            return false;
        }
        for k in nuisance..columns {
            work.reduced.column_mut(k - nuisance)[..columns - nuisance]
                .copy_from_slice(&work.system.column(k)[nuisance..columns]);
        }
        if !work.solver.set_gram(&mut work.reduced, self.floor) {
            return false;
        }
        work.coefficients.copy_from_slice(&work.pull);
        work.system.forward(&mut work.coefficients, nuisance);
        let solved = work.solver.solve(&mut work.coefficients[nuisance..columns]);
        work.system.backward(&mut work.coefficients, nuisance);
        solved
    }

    /// Sets `pull` to Xᵀy, less the part of each residual that lies beyond Huber's limit.
    fn winsorise(&self, median: f64, work: &mut Scratch) {
        let residuals = &*work.residuals;
        let beyond =
            |row: usize, limit: f64| (row, limit.copysign(residuals[row]) - residuals[row]);
        let terms = work.outliers.terms(residuals, median, beyond);
        work.pull.copy_from_slice(work.gram.rhs());
        self.design.add_multiples(&mut work.pull, terms);
    }
}

impl Estimator for Weighted {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        let [response, residuals] = row_buffers(&self.design);
        let types = self.design.ncols() - self.nuisance();
        Scratch {
            gram: self.gram.clone(),
            system: self.gram.clone(),
            reduced: Square::zeros(types),
            solver: Solver::new(types, Constraints { nonnegative: true, sum: Sum::Free }),
            coefficients: Padded::zeros(self.design.ncols()),
            pull: Padded::zeros(self.design.ncols()),
            previous: vec![0.0; types],
            outliers: Outliers::new(residuals.len()),
            response,
            residuals,
        }
    }

    fn has_intercept(&self) -> bool {
        true
    }

    fn seconds_per_value(&self) -> f64 {
        3e-9
    }

    /// The standard deviation of the noise, in spreads, for fractions that sum to 1.
    fn extras(&self) -> usize {
        1
    }

    fn fit(
        &self,
        sample: &mut Sample,
        work: &mut Scratch,
        out: &mut [f64],
        job: &Job,
    ) -> Result<Status> {
        let (fractions, noise) = out.split_at_mut(work.previous.len());
        let amounts = self.nuisance()..self.design.ncols();
        for ((z, y), weight) in work.response.iter_mut().zip(sample.values()).zip(&*self.weights) {
            *z = y * weight;
        }
        work.gram.copy_from(&self.gram);
        sample.remove_missing(&self.design, &mut work.gram);
        self.design.project(&work.response, work.gram.rhs_mut());
        work.pull.copy_from_slice(work.gram.rhs());
        // With no amounts yet, the first step is weighted least squares without patterns.
        work.coefficients.fill(0.0);
        work.previous.fill(f64::INFINITY);
        let mut median = 0.0;
        for step in 0..MAX_STEPS {
            job.check()?;
            if !self.refit(sample, median / NORMAL_MAD, work) {
                return Ok(Status::Collinear);
            }
            fractions.copy_from_slice(&work.coefficients[amounts.clone()]);
            noise[0] = median / NORMAL_MAD / fractions.iter().sum::<f64>();
            if !normalise(fractions) {
                return Ok(Status::NoPositive);
            }
            if fractions.iter().zip(&work.previous).all(|(new, old)| (new - old).abs() < TOLERANCE)
            {
                return Ok(Status::Fitted);
            }
            work.previous.copy_from_slice(fractions);
            self.design.residuals(&work.response, &work.coefficients, &mut work.residuals);
            sample.mask(&mut work.residuals);
            if step == 0 {
                median = median_guess(dot(&work.residuals, &work.residuals), sample.observed());
            }
            median = median_abs(&work.residuals, sample.observed(), median);
            if median <= EXACT_FIT * sample.spread() * self.mean_weight {
                return Ok(Status::Fitted);
            }
            self.winsorise(median, work);
        }
        Ok(Status::NotConverged)
    }
}
