//! The moderated t-test of every probe.

use epiprism_core::Error;
use epiprism_core::stats::moderation::{Prior, log_variance_moments};
use extendr_api::{Robj, extendr, extendr_module, list};

use crate::convert::columns;
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Output, doubles};

/// The fields of `Moments`.
#[extendr]
fn variance_moments(sigma: Robj, df: Robj, bias: Robj, sampling: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (sigma, df) = (doubles(&sigma)?, doubles(&df)?);
        let (bias, sampling) = (doubles(&bias)?, doubles(&sampling)?);
        let found = Runtime::new(&runtime)?.run(1e-8 * sigma.len() as f64, |job| {
            log_variance_moments(sigma, df, bias, sampling, job)
        })?;
        Ok(list!(
            count = found.count,
            mean = found.mean,
            scatter = found.scatter,
            sampling = found.sampling,
            variances = found.variances
        ))
    })
}

/// `fits` are the estimates, unscaled errors, sigma and df; the next three make a `Prior`.
#[extendr]
fn moderated_tests(fits: Robj, variance: f64, df: f64, most_df: f64, runtime: Robj) -> Robj {
    reply(|| {
        let fits = columns(&fits)?;
        let rows = fits.nrows();
        let fits = fits.as_slice().try_into().map_err(Error::internal)?;
        let [mut se, mut t, mut p] = [Output::new(rows)?, Output::new(rows)?, Output::new(rows)?];
        let (prior, outputs) =
            (Prior { variance, df, most_df }, [se.values(), t.values(), p.values()]);
        Runtime::new(&runtime)?.run(1e-8 * rows as f64, |job| prior.test(fits, outputs, job))?;
        Ok(list!(se = se.into_vector(), t = t.into_vector(), p = p.into_vector()))
    })
}

extendr_module! {
    mod moderation;
    fn variance_moments;
    fn moderated_tests;
}
