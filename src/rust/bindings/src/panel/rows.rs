//! Summaries of each probe over chosen samples.

use epiprism_core::panel;
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::from_indices;
use crate::reply::routine;
use crate::sexp::{Output, Value};

const SECONDS_PER_VALUE: f64 = 5e-10;

/// A matrix of probes by `groups`, each of which lists some columns of `values`.
#[extendr]
fn group_means(args: Robj) -> Robj {
    routine(&args, |args| {
        let data = args.columns("values")?;
        let groups = args.each("groups", Value::indices)?;
        let mut output = Output::new(data.nrows() * groups.len())?;
        let out = output.values();
        let seconds = SECONDS_PER_VALUE * (data.nrows() * data.ncols()) as f64;
        args.runtime()?.run(seconds, |job| panel::group_means(&data, &groups, out, job))?;
        output.into_matrix(data.nrows(), groups.len())
    })
}

#[extendr]
fn rows_above(args: Robj) -> Robj {
    routine(&args, |args| {
        let data = args.columns("values")?.select(&args.indices("samples")?);
        let limit = args.number("limit")?;
        let seconds = SECONDS_PER_VALUE * (data.nrows() * data.ncols()) as f64;
        let rows = args.runtime()?.run(seconds, |job| panel::rows_above(&data, limit, job));
        rows.map(from_indices)
    })
}

extendr_module! {
    mod rows;
    fn group_means;
    fn rows_above;
}
