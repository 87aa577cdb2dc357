//! Cell fractions of marker values that R has matched to a panel.

use epiprism_core::deconvolve::constrained::{Constraints, Sum};
use epiprism_core::deconvolve::{
    Estimator, Projection, Robust, Svr, Weighted, deconvolve, dependent_types,
};
use epiprism_core::linalg::Basis;
use epiprism_core::{Columns, Error, Result};
use extendr_api::{List, Robj, extendr, extendr_module, list};
use ndarray::s;

use crate::convert::{columns, from_array, from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::doubles;

/// `status` is the position of each sample's `Status`, counted from 1.
fn fit(
    estimator: &impl Estimator,
    panel: &Columns,
    samples: &Robj,
    runtime: &Robj,
) -> Result<List> {
    let samples = columns(samples)?;
    let values = panel.nrows() * panel.ncols() * samples.ncols();
    let estimates = Runtime::new(runtime)?
        .run(estimator.seconds_per_value() * values as f64, |job| {
            deconvolve(estimator, panel, &samples, job)
        })?;
    let quality = estimates.quality.iter();
    Ok(list!(
        fractions = from_array(estimates.values.slice(s![.., ..panel.ncols()]))?,
        extras = from_array(estimates.values.slice(s![.., panel.ncols()..]))?,
        status = from_indices(quality.clone().map(|sample| sample.status as usize)),
        markers = quality.clone().map(|sample| sample.markers as i32).collect::<Vec<_>>(),
        rmse = quality.map(|sample| sample.rmse).collect::<Vec<_>>()
    ))
}

#[extendr]
fn fit_robust(panel: Robj, samples: Robj, max_iterations: usize, runtime: Robj) -> Robj {
    reply(|| {
        let panel = columns(&panel)?;
        let estimator = Runtime::new(&runtime)?
            .run(Basis::seconds(&panel), |job| Robust::new(&panel, max_iterations, job))?;
        fit(&estimator, &panel, &samples, &runtime)
    })
}

#[extendr]
fn fit_projection(panel: Robj, samples: Robj, nonnegative: bool, sum: &str, runtime: Robj) -> Robj {
    reply(|| {
        let sum = match sum {
            "free" => Sum::Free,
            "inequality" => Sum::AtMostOne,
            "equality" => Sum::One,
            other => return Err(Error::internal(format!("unknown constraint {other}"))),
        };
        let panel = columns(&panel)?;
        fit(&Projection::new(&panel, Constraints { nonnegative, sum }), &panel, &samples, &runtime)
    })
}

#[extendr]
fn fit_svr(panel: Robj, samples: Robj, nu: Robj, unbiased: bool, runtime: Robj) -> Robj {
    reply(|| {
        let panel = columns(&panel)?;
        fit(&Svr::new(&panel, doubles(&nu)?, unbiased), &panel, &samples, &runtime)
    })
}

#[extendr]
fn fit_weighted(
    panel: Robj,
    samples: Robj,
    spread: Robj,
    patterns: Robj,
    owners: Robj,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let panel = columns(&panel)?;
        let estimator =
            Weighted::new(&panel, doubles(&spread)?, &columns(&patterns)?, &indices(&owners)?);
        fit(&estimator, &panel, &samples, &runtime)
    })
}

#[extendr]
fn find_dependent_types(panel: Robj, intercept: bool, runtime: Robj) -> Robj {
    reply(|| {
        let panel = columns(&panel)?;
        let find = |job: &_| dependent_types(&panel, intercept, job);
        Runtime::new(&runtime)?.run(Basis::seconds(&panel), find).map(from_indices)
    })
}

extendr_module! {
    mod deconvolve;
    fn fit_robust;
    fn fit_projection;
    fn fit_svr;
    fn fit_weighted;
    fn find_dependent_types;
}
