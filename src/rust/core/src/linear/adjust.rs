//! Values with the effects of a design taken out.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use super::{Design, Fits};
use crate::Columns;
use crate::stats::MISSING;

/// The samples whose fitted values are made at once.
const CHUNK: usize = 32;

/// Writes the residuals plus each probe's mean, to an output for each sample. Every column of the
/// design must be a term. A probe with no residual degrees of freedom is missing throughout.
pub fn remove_effects(design: &Design, data: &Columns, fits: &Fits, outputs: &mut [&mut [f64]]) {
    let (probes, terms) = (fits.rows().len(), design.terms.len());
    // The last column, against a row of ones, takes the mean off the fitted values.
    let effects = Mat::from_fn(probes, terms + 1, |probe, term| match term < terms {
        true => Some(fits.estimate(term)[probe]).filter(|x| !x.is_nan()).unwrap_or(0.0),
        false if fits.df()[probe] > 0.0 => -fits.mean()[probe],
        false => MISSING,
    });
    let mut fitted = Mat::zeros(probes, CHUNK);
    for (first, outputs) in (0..).step_by(CHUNK).zip(outputs.chunks_mut(CHUNK)) {
        let samples = Mat::from_fn(terms + 1, outputs.len(), |term, sample| {
            design.terms.get(term).map_or(1.0, |&j| design.columns.column(j)[first + sample])
        });
        let into = fitted.as_mut().subcols_mut(0, outputs.len());
        matmul(into, Accum::Replace, &effects, &samples, 1.0, Par::Seq);
        for (sample, out) in outputs.iter_mut().enumerate() {
            subtract(out, &data.column(first + sample)[fits.rows()], fitted.col_as_slice(sample));
        }
    }
}

fn subtract(out: &mut [f64], values: &[f64], fitted: &[f64]) {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (out, (y, fitted)) in out.iter_mut().zip(values.iter().zip(fitted)) {
                *out = if (y - fitted).is_finite() { y - fitted } else { MISSING };
            }
        },
    );
}
