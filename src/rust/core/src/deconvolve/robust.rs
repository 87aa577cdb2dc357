//! Robust partial correlations (RPC; Teschendorff et al. 2017): Huber regression with an intercept,
//! by iteratively reweighted least squares.
//!
//! The start, the constants and the stopping rule are those of `MASS::rlm`, because stopping
//! elsewhere would move fractions by up to 5e-5. The work is done on an orthonormal basis of the
//! panel, whose Gram matrix is the identity less the rows that are missing or down-weighted.

use super::huber::{EXACT_FIT, Outliers, median_guess};
use super::median::median_abs;
use super::{Estimator, PIVOT_FLOOR, Sample, Status, normalise, panel_basis, row_buffers};
use crate::linalg::kernels::{add_scaled, dot};
use crate::linalg::lanes::Padded;
use crate::linalg::{Basis, Design, Square};
use crate::{Columns, Job, Result};

const TOLERANCE: f64 = 1e-4;

pub struct Robust {
    basis: Basis,
    design: Design,
    identity: Square,
    max_iterations: usize,
}

pub struct Scratch {
    unweighted: Square,
    weighted: Square,
    coefficients: Vec<f64>,
    residuals: Padded,
    previous: Padded,
    outliers: Outliers<(usize, f64, f64)>,
}

impl Robust {
    pub fn new(panel: &Columns, max_iterations: usize, job: &Job) -> Result<Self> {
        let basis = panel_basis(panel, true, job)?;
        let design = Design::new(&basis.directions());
        Ok(Self { identity: Square::identity(basis.rank()), basis, design, max_iterations })
    }

    /// Solves `weighted` and updates the residuals. False, with nothing changed, if it is singular.
    fn refit(&self, sample: &Sample, work: &mut Scratch) -> bool {
        if !work.weighted.factor(PIVOT_FLOOR) {
            return false;
        }
        work.coefficients.copy_from_slice(&work.weighted.rhs()[..self.design.ncols()]);
        work.weighted.solve(&mut work.coefficients);
        std::mem::swap(&mut work.residuals, &mut work.previous);
        self.design.residuals(sample.values(), &work.coefficients, &mut work.residuals);
        sample.mask(&mut work.residuals);
        true
    }

    /// The normal equations with weights min(1, limit / |r|).
    fn reweight(&self, sample: &Sample, median: f64, work: &mut Scratch) {
        let (y, residuals) = (sample.values(), &*work.residuals);
        let terms = work.outliers.terms(residuals, median, |row, limit| {
            let change = limit / residuals[row].abs() - 1.0;
            (row, change, change * y[row])
        });
        work.weighted.copy_from(&work.unweighted);
        self.design.add_rows(&mut work.weighted, terms.iter().copied());
    }

    /// Iterates from the least-squares fit, and says whether the residuals settled.
    fn iterate(&self, sample: &Sample, work: &mut Scratch, job: &Job) -> Result<bool> {
        let mut squares = dot(&work.residuals, &work.residuals);
        let mut median = median_guess(squares, sample.observed());
        for _ in 0..self.max_iterations {
            job.check()?;
            median = median_abs(&work.residuals, sample.observed(), median);
            if median <= EXACT_FIT * sample.spread() {
                return Ok(true);
            }
            self.reweight(sample, median, work);
            if !self.refit(sample, work) {
                return Ok(false);
            }
            add_scaled(&mut work.previous, -1.0, &work.residuals);
            if (dot(&work.previous, &work.previous) / squares.max(1e-20)).sqrt() <= TOLERANCE {
                return Ok(true);
            }
            squares = dot(&work.residuals, &work.residuals);
        }
        Ok(false)
    }
}

impl Estimator for Robust {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        let [residuals, previous] = row_buffers(&self.design);
        Scratch {
            unweighted: self.identity.clone(),
            weighted: self.identity.clone(),
            coefficients: vec![0.0; self.design.ncols()],
            outliers: Outliers::new(residuals.len()),
            residuals,
            previous,
        }
    }

    fn has_intercept(&self) -> bool {
        true
    }

    fn seconds_per_value(&self) -> f64 {
        1.5e-9
    }

    fn fit(
        &self,
        sample: &mut Sample,
        work: &mut Scratch,
        out: &mut [f64],
        job: &Job,
    ) -> Result<Status> {
        work.unweighted.copy_from(&self.identity);
        sample.remove_missing(&self.design, &mut work.unweighted);
        self.design.project(sample.values(), work.unweighted.rhs_mut());
        work.weighted.copy_from(&work.unweighted);
        if !self.refit(sample, work) {
            return Ok(Status::Collinear);
        }
        let converged = self.iterate(sample, work, job)?;
        self.basis.solve(&mut work.coefficients);
        out.copy_from_slice(&work.coefficients[1..]);
        Ok(if normalise(out) { Status::from_convergence(converged) } else { Status::NoPositive })
    }
}
