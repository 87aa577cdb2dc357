//! Cell fractions: regression of each sample on a panel, over the markers that it has.

pub mod constrained;
mod huber;
mod median;
mod projection;
mod robust;
mod sample;
mod svr;
mod weighted;

use ndarray::Array2;

use crate::linalg::lanes::Padded;
use crate::linalg::{Basis, Design};
use crate::{Columns, Job, Result};
pub use projection::Projection;
pub use robust::Robust;
pub use sample::Sample;
pub use svr::Svr;
pub use weighted::Weighted;

/// How one sample's fit ended. Only the first two come with fractions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Fitted,
    NotConverged,
    /// No more observed markers than coefficients.
    TooFewMarkers,
    /// The observed markers cannot tell the cell types apart.
    Collinear,
    Constant,
    /// No cell type has a positive coefficient, so there is nothing to normalise.
    NoPositive,
}

impl Status {
    pub fn has_fractions(self) -> bool {
        matches!(self, Self::Fitted | Self::NotConverged)
    }

    fn from_convergence(converged: bool) -> Self {
        if converged { Self::Fitted } else { Self::NotConverged }
    }
}

/// A method of deconvolution, prepared for one panel.
pub trait Estimator: Sync {
    type Scratch;

    fn scratch(&self) -> Self::Scratch;

    /// Whether an intercept is fitted beside the cell types.
    fn has_intercept(&self) -> bool;

    /// A guess of one sample's time, for each value in the panel.
    fn seconds_per_value(&self) -> f64;

    /// How many numbers `fit` writes after the fractions.
    fn extras(&self) -> usize {
        0
    }

    /// Writes a fraction for each cell type, then the extras. Only cancellation is an error.
    fn fit(
        &self,
        sample: &mut Sample,
        scratch: &mut Self::Scratch,
        out: &mut [f64],
        job: &Job,
    ) -> Result<Status>;
}

#[derive(Debug, Clone, Copy)]
pub struct Quality {
    pub status: Status,
    pub markers: usize,
    /// Between the sample and the panel times its fractions.
    pub rmse: f64,
}

#[derive(Debug)]
pub struct Estimates {
    /// Samples x (cell types, then the estimator's extras). NaN where a sample has no fractions.
    pub values: Array2<f64>,
    pub quality: Vec<Quality>,
}

/// Fits every column of `samples`, whose rows are those of `panel`.
pub fn deconvolve<E: Estimator>(
    estimator: &E,
    panel: &Columns,
    samples: &Columns,
    job: &Job,
) -> Result<Estimates> {
    const PIECE_SECONDS: f64 = 2e-4;
    let sample_seconds = estimator.seconds_per_value() * (panel.nrows() * panel.ncols()) as f64;
    let piece = ((PIECE_SECONDS / sample_seconds) as usize).clamp(1, 256);
    let width = panel.ncols() + estimator.extras();
    let coefficients = panel.ncols() + usize::from(estimator.has_intercept());
    let design = Design::new(panel);
    let mut values = Array2::zeros((samples.ncols(), width));
    let rows = values.as_slice_mut().expect("a new array is contiguous");

    job.expect(samples.ncols());
    let pieces = samples.as_slice().chunks(piece).zip(rows.chunks_mut(piece * width));
    let scratch = || (Sample::new(&design), estimator.scratch());
    let quality = job.map(pieces, scratch, |(sample, scratch), (columns, rows)| {
        let fits = columns.iter().zip(rows.chunks_mut(width)).map(|(column, out)| {
            sample.load(column);
            let status = if sample.observed() <= coefficients {
                Status::TooFewMarkers
            } else if estimator.has_intercept() && sample.is_constant() {
                Status::Constant
            } else {
                estimator.fit(sample, scratch, out, job)?
            };
            if !status.has_fractions() {
                out.fill(f64::NAN);
            }
            Ok(Quality { status, markers: sample.observed(), rmse: sample.rmse(out) })
        });
        let quality = fits.collect::<Result<Vec<_>>>()?;
        job.advance(quality.len());
        Ok(quality)
    })?;
    Ok(Estimates { values, quality: quality.concat() })
}

/// The QR factors of the panel, after a column of ones if `intercept`.
fn panel_basis(panel: &Columns, intercept: bool, job: &Job) -> Result<Basis> {
    let ones = vec![1.0; panel.nrows()];
    let first = intercept.then_some(ones.as_slice());
    let columns = first.into_iter().chain(panel.as_slice().iter().copied()).collect();
    Basis::within(&Columns::new(columns)?, job)
}

/// The cell types that are linear combinations of those before them, and of a constant if
/// `intercept`. Every estimator needs there to be none.
pub fn dependent_types(panel: &Columns, intercept: bool, job: &Job) -> Result<Vec<usize>> {
    let kept = panel_basis(panel, intercept, job)?.kept;
    Ok((0..panel.ncols()).filter(|j| !kept.contains(&(j + usize::from(intercept)))).collect())
}

/// With less than this share of the panel's information left in some direction, a sample's
/// observed markers count as collinear.
const PIVOT_FLOOR: f64 = 1e-11;

/// Coefficients this small beside the largest are rounding error around an exact zero.
const NEGLIGIBLE: f64 = 1e-13;

/// Sets negative coefficients to 0 and scales the rest to sum to 1. False if none is positive.
fn normalise(coefficients: &mut [f64]) -> bool {
    let floor = NEGLIGIBLE * coefficients.iter().fold(0.0, |top: f64, x| top.max(x.abs()));
    coefficients.iter_mut().for_each(|x| *x = if *x > floor { *x } else { 0.0 });
    let sum: f64 = coefficients.iter().sum();
    coefficients.iter_mut().for_each(|x| *x /= sum);
    sum > 0.0
}

/// `N` zero vectors with an entry for each row of `design`.
fn row_buffers<const N: usize>(design: &Design) -> [Padded; N] {
    std::array::from_fn(|_| Padded::zeros(design.nrows()))
}
