//! Meta-analysis over rows.

use epiprism_core::Error;
use epiprism_core::meta::{Between, FIELDS, combine_rows};
use extendr_api::{List, Robj, extendr, extendr_module};

use crate::convert::columns;
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// A named list of vectors, with an entry for each row of `estimates` and `errors`.
#[extendr]
fn meta_rows(estimates: Robj, errors: Robj, method: &str, runtime: Robj) -> Robj {
    reply(|| {
        let (estimates, errors) = (columns(&estimates)?, columns(&errors)?);
        let (between, per_study) = match method {
            "common" => (Between::Zero, 5e-9),
            "DL" => (Between::DerSimonianLaird, 1e-8),
            "REML" => (Between::Reml, 5e-8),
            _ => return Err(Error::internal("unknown estimator of tau2")),
        };
        let rows = estimates.nrows();
        let outputs = FIELDS.iter().map(|_| Output::new(rows));
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        let parts = outputs.iter_mut().map(Output::values).collect();
        Runtime::new(&runtime)?.run(per_study * (rows * estimates.ncols()) as f64, |job| {
            combine_rows(&estimates, &errors, between, parts, job)
        })?;
        let values = outputs.into_iter().map(Output::into_vector);
        Ok(List::from_pairs(FIELDS.into_iter().zip(values).collect::<Vec<_>>()))
    })
}

extendr_module! {
    mod meta;
    fn meta_rows;
}
