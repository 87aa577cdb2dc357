//! Summaries of each probe over chosen samples.

use epiprism_core::{Result, panel};
use extendr_api::{List, Robj, extendr, extendr_module};

use crate::convert::{columns, from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

const SECONDS_PER_VALUE: f64 = 5e-10;

/// A matrix of probes by `groups`, each of which lists some columns of `values`.
#[extendr]
fn group_means(values: Robj, groups: List, runtime: Robj) -> Robj {
    reply(|| {
        let data = columns(&values)?;
        let groups: Vec<_> = groups.values().map(|group| indices(&group)).collect::<Result<_>>()?;
        let mut output = Output::new(data.nrows() * groups.len())?;
        let out = output.values();
        let seconds = SECONDS_PER_VALUE * (data.nrows() * data.ncols()) as f64;
        Runtime::new(&runtime)?.run(seconds, |job| panel::group_means(&data, &groups, out, job))?;
        output.into_matrix(data.nrows(), groups.len())
    })
}

#[extendr]
fn rows_above(values: Robj, samples: Robj, limit: f64, runtime: Robj) -> Robj {
    reply(|| {
        let data = columns(&values)?.select(&indices(&samples)?);
        let seconds = SECONDS_PER_VALUE * (data.nrows() * data.ncols()) as f64;
        let rows = Runtime::new(&runtime)?.run(seconds, |job| panel::rows_above(&data, limit, job));
        rows.map(from_indices)
    })
}

extendr_module! {
    mod rows;
    fn group_means;
    fn rows_above;
}
