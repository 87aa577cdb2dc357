//! Linear ν-support-vector regression on standardised data (CBS, after CIBERSORT; Newman et al.
//! 2015). Each sample takes the ν whose fractions fit it best.
//!
//! The method standardises the panel over the markers that a sample has. With a free intercept that
//! only rescales the penalty on each coefficient, so all samples can share one design.

mod interior;

use super::{Estimator, PIVOT_FLOOR, Sample, Status, normalise, row_buffers};
use crate::linalg::kernels::{add_scaled, dot};
use crate::linalg::lanes::Padded;
use crate::linalg::{Design, Square};
use crate::{Columns, Job, Result};
use interior::{InteriorPoint, Problem};

pub struct Svr {
    /// A column of ones, then the panel's columns, standardised over all its markers.
    design: Design,
    gram: Square,
    deviations: Vec<f64>,
    nu: Vec<f64>,
    unbiased: bool,
}

pub struct Scratch {
    solver: InteriorPoint,
    gram: Square,
    observed: Padded,
    response: Padded,
    penalty: Vec<f64>,
    start: Vec<f64>,
    candidate: Vec<f64>,
}

impl Svr {
    /// The published estimator normalises coefficients on the standardised scale, which favours
    /// cell types whose markers vary more. `unbiased` takes them back to the panel's scale first.
    pub fn new(panel: &Columns, nu: &[f64], unbiased: bool) -> Self {
        let ones = vec![1.0; panel.nrows()];
        let mut values = ones.clone();
        let mut deviations = Vec::new();
        for column in panel.as_slice() {
            let start = values.len();
            values.extend_from_slice(column);
            deviations.push(standardise(&mut values[start..], &ones));
        }
        let design = Design::new(&Columns::from_matrix(&values, panel.nrows(), panel.ncols() + 1));
        Self { gram: design.gram(), design, deviations, nu: nu.to_vec(), unbiased }
    }

    /// Sets up one sample's problem and its least-squares start. False if it is singular.
    fn prepare(&self, sample: &Sample, work: &mut Scratch) -> bool {
        work.observed[..self.design.nrows()].fill(1.0);
        sample.mask(&mut work.observed);
        work.response.copy_from_slice(sample.values());
        standardise(&mut work.response, &work.observed);

        work.gram.copy_from(&self.gram);
        sample.remove_missing(&self.design, &mut work.gram);
        let count = sample.observed() as f64;
        for (k, variance) in work.penalty.iter_mut().enumerate().skip(1) {
            let (sum, squares) = (work.gram.column(0)[k], work.gram.column(k)[k]);
            *variance = (squares - sum * sum / count) / (count - 1.0);
        }
        let regular = work.gram.factor(PIVOT_FLOOR * count);
        self.design.project(&work.response, &mut work.start);
        work.gram.solve(&mut work.start);
        regular
    }
}

/// Centres and scales the entries where `observed` is 1, and gives their standard deviation.
fn standardise(values: &mut [f64], observed: &[f64]) -> f64 {
    let count = dot(observed, observed);
    let mean = dot(values, observed) / count;
    add_scaled(values, -mean, observed);
    let deviation = (dot(values, values) / (count - 1.0)).sqrt();
    values.iter_mut().for_each(|x| *x /= deviation);
    deviation
}

impl Estimator for Svr {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        let [observed, response] = row_buffers(&self.design);
        let columns = self.design.ncols();
        Scratch {
            solver: InteriorPoint::new(&self.design),
            gram: self.gram.clone(),
            observed,
            response,
            penalty: vec![0.0; columns],
            start: vec![0.0; columns],
            candidate: vec![0.0; columns - 1],
        }
    }

    fn has_intercept(&self) -> bool {
        true
    }

    fn seconds_per_value(&self) -> f64 {
        1.5e-8 * self.nu.len() as f64
    }

    /// The chosen ν.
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
        if !self.prepare(sample, work) {
            return Ok(Status::Collinear);
        }
        let (mut status, mut least) = (Status::NoPositive, f64::INFINITY);
        let types = work.candidate.len();
        for &nu in &self.nu {
            job.check()?;
            let problem = Problem {
                design: &self.design,
                response: &work.response,
                observed: &work.observed,
                penalty: &work.penalty,
                nu,
            };
            let (coefficients, converged) = work.solver.solve(&problem, &work.start);
            for (k, candidate) in work.candidate.iter_mut().enumerate() {
                let scale = match self.unbiased {
                    true => 1.0 / self.deviations[k],
                    false => work.penalty[k + 1].sqrt(),
                };
                *candidate = coefficients[k + 1] * scale;
            }
            let usable = normalise(&mut work.candidate);
            let rmse = sample.rmse(&work.candidate);
            if usable && rmse < least {
                (status, least) = (Status::from_convergence(converged), rmse);
                out[..types].copy_from_slice(&work.candidate);
                out[types] = nu;
            }
        }
        Ok(status)
    }
}
