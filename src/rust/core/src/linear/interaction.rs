//! The t-tests of CellDMC (Zheng et al. 2018), one for each cell type's interaction term.

use super::Fits;
use crate::stats::tails::t_two_sided_each;
use crate::stats::{MISSING, or_missing};
use crate::{Job, Result};

/// The estimate, its standard error, t and p.
pub const TESTS_PER_TERM: usize = 4;

/// Fills `TESTS_PER_TERM` outputs for each term. A constant probe has an effect of 0 and no test.
pub fn write_tests(fits: &Fits, outputs: &mut [&mut [f64]]) {
    let terms = outputs.as_chunks_mut::<TESTS_PER_TERM>().0;
    let any_constant = fits.constant().contains(&true);
    for (term, [estimate, error, t, p]) in terms.iter_mut().enumerate() {
        estimate.copy_from_slice(fits.estimate(term));
        for (error, (spread, sigma)) in
            error.iter_mut().zip(fits.spread(term).iter().zip(fits.sigma()))
        {
            *error = or_missing(spread * sigma);
        }
        if any_constant {
            for (probe, &constant) in fits.constant().iter().enumerate() {
                if constant && !estimate[probe].is_nan() {
                    (estimate[probe], error[probe]) = (0.0, MISSING);
                }
            }
        }
        for (t, (estimate, error)) in t.iter_mut().zip(estimate.iter().zip(error.iter())) {
            *t = or_missing(estimate / error);
        }
        t_two_sided_each(t, fits.df(), p);
    }
}

/// Fills `out`, which is probes x (1 + terms): whether any term is called, then for each term the
/// sign of its estimate where its adjusted p-value is below `threshold`, and 0 elsewhere.
pub fn call_directions(
    estimates: &[&[f64]],
    adjusted: &[&[f64]],
    threshold: f64,
    out: &mut [f64],
    job: &Job,
) -> Result<()> {
    let (any, calls) = out.split_at_mut(estimates[0].len());
    let terms = calls.chunks_mut(any.len()).zip(estimates.iter().zip(adjusted));
    job.map(
        terms,
        || (),
        |(), (calls, (estimates, adjusted))| {
            for (call, (&estimate, &p)) in calls.iter_mut().zip(estimates.iter().zip(*adjusted)) {
                *call = if (p < threshold) & (estimate != 0.0) { estimate.signum() } else { 0.0 };
            }
            Ok(())
        },
    )?;
    any.fill(0.0);
    for calls in calls.chunks(any.len()) {
        any.iter_mut()
            .zip(calls)
            .for_each(|(any, &call)| *any = if call == 0.0 { *any } else { 1.0 });
    }
    Ok(())
}
