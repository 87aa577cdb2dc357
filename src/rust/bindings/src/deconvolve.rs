//! Cell fractions of marker values that R has matched to a panel.

use epiprism_core::deconvolve::constrained::{Constraints, Sum};
use epiprism_core::deconvolve::{
    Estimator, Projection, Robust, Status, Svr, Weighted, deconvolve, dependent_types,
};
use epiprism_core::linalg::Basis;
use epiprism_core::{Columns, Result};
use extendr_api::{Robj, extendr, extendr_module};
use ndarray::s;

use crate::args::Args;
use crate::convert::{List, from_array, from_indices, from_strings, list};
use crate::reply::routine;

fn describe(status: Status) -> &'static str {
    match status {
        Status::Fitted => "fitted",
        Status::NotConverged => "did not converge",
        Status::TooFewMarkers => "too few markers",
        Status::Collinear => "its markers cannot separate the cell types",
        Status::Constant => "constant",
        Status::NoPositive => "no cell type fits",
    }
}

fn fit(estimator: &impl Estimator, panel: &Columns, args: Args) -> Result<List> {
    let samples = args.columns("samples")?;
    let values = panel.nrows() * panel.ncols() * samples.ncols();
    let estimates = args.runtime()?.run(estimator.seconds_per_value() * values as f64, |job| {
        deconvolve(estimator, panel, &samples, job)
    })?;
    let quality = estimates.quality.iter();
    let statuses = quality.clone().map(|sample| describe(sample.status));
    Ok(list!(
        fractions = from_array(estimates.values.slice(s![.., ..panel.ncols()]))?,
        extras = from_array(estimates.values.slice(s![.., panel.ncols()..]))?,
        status = from_strings(statuses),
        markers = quality.clone().map(|sample| sample.markers as i32).collect::<Vec<_>>(),
        rmse = quality.map(|sample| sample.rmse).collect::<Vec<_>>()
    ))
}

#[extendr]
fn fit_robust(args: Robj) -> Robj {
    routine(&args, |args| {
        let (panel, max_iterations) = (args.columns("panel")?, args.count("max_iterations")?);
        let estimator = args
            .runtime()?
            .run(Basis::seconds(&panel), |job| Robust::new(&panel, max_iterations, job))?;
        fit(&estimator, &panel, args)
    })
}

#[extendr]
fn fit_projection(args: Robj) -> Robj {
    routine(&args, |args| {
        let sums = [("free", Sum::Free), ("inequality", Sum::AtMostOne), ("equality", Sum::One)];
        let (nonnegative, sum) = (args.flag("nonnegative")?, args.choice("sum", &sums)?);
        let panel = args.columns("panel")?;
        fit(&Projection::new(&panel, Constraints { nonnegative, sum }), &panel, args)
    })
}

#[extendr]
fn fit_svr(args: Robj) -> Robj {
    routine(&args, |args| {
        let panel = args.columns("panel")?;
        fit(&Svr::new(&panel, args.doubles("nu")?, args.flag("unbiased")?), &panel, args)
    })
}

#[extendr]
fn fit_weighted(args: Robj) -> Robj {
    routine(&args, |args| {
        let panel = args.columns("panel")?;
        let (patterns, owners) = (args.columns("patterns")?, args.indices("owners")?);
        let estimator = Weighted::new(&panel, args.doubles("spread")?, &patterns, &owners);
        fit(&estimator, &panel, args)
    })
}

#[extendr]
fn find_dependent_types(args: Robj) -> Robj {
    routine(&args, |args| {
        let (panel, intercept) = (args.columns("panel")?, args.flag("intercept")?);
        let find = |job: &_| dependent_types(&panel, intercept, job);
        args.runtime()?.run(Basis::seconds(&panel), find).map(from_indices)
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
