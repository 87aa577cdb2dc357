//! One iteration of IDOL. The loop is R's, as each draw comes from R's `sample.int`.

use epiprism_core::panel::idol;
use extendr_api::{Robj, extendr, extendr_module, list};

use crate::convert::{columns, indices};
use crate::reply::reply;
use crate::runtime::Runtime;

/// The fields of `Trial`, and its `multipliers`.
#[extendr]
fn try_library(centroids: Robj, mixtures: Robj, truth: Robj, drawn: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (centroids, mixtures) = (columns(&centroids)?, columns(&mixtures)?);
        let (truth, drawn) = (columns(&truth)?, indices(&drawn)?);
        let seconds = 2e-10 * (drawn.len() * mixtures.ncols() * centroids.ncols().pow(2)) as f64;
        let trial = Runtime::new(&runtime)?
            .run(seconds, |job| idol::try_library(&centroids, &mixtures, &truth, &drawn, job))?;
        Ok(list!(
            multipliers = trial.multipliers(),
            rmse = trial.rmse,
            r2 = trial.r2,
            rmse_without = trial.rmse_without,
            r2_without = trial.r2_without
        ))
    })
}

extendr_module! {
    mod idol;
    fn try_library;
}
