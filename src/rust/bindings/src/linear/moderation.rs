//! The moderated t-test of every probe.

use epiprism_core::Error;
use epiprism_core::stats::moderation::{Prior, log_variance_moments};
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::list;
use crate::reply::routine;
use crate::sexp::Output;

/// The fields of `Moments`.
#[extendr]
fn variance_moments(args: Robj) -> Robj {
    routine(&args, |args| {
        let (sigma, df) = (args.doubles("sigma")?, args.doubles("df")?);
        let (bias, sampling) = (args.doubles("bias")?, args.doubles("sampling")?);
        let found = args.runtime()?.run(1e-8 * sigma.len() as f64, |job| {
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

/// `fits` are the estimates, unscaled errors, sigma and df; the other arguments make a `Prior`.
#[extendr]
fn moderated_tests(args: Robj) -> Robj {
    routine(&args, |args| {
        let fits = args.columns("fits")?;
        let rows = fits.nrows();
        let fits = fits.as_slice().try_into().map_err(Error::internal)?;
        let [mut se, mut t, mut p] = [Output::new(rows)?, Output::new(rows)?, Output::new(rows)?];
        let prior = Prior {
            variance: args.number("variance")?,
            df: args.number("df")?,
            most_df: args.number("most_df")?,
        };
        let outputs = [se.values(), t.values(), p.values()];
        args.runtime()?.run(1e-8 * rows as f64, |job| prior.test(fits, outputs, job))?;
        Ok(list!(se = se.into_vector(), t = t.into_vector(), p = p.into_vector()))
    })
}

extendr_module! {
    mod moderation;
    fn variance_moments;
    fn moderated_tests;
}
