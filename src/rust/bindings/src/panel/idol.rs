//! One iteration of IDOL. The loop is R's, as each draw comes from R's `sample.int`.

use epiprism_core::panel::idol;
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::list;
use crate::reply::routine;

/// The fields of `Trial`, and its `multipliers`.
#[extendr]
fn try_library(args: Robj) -> Robj {
    routine(&args, |args| {
        let (centroids, mixtures) = (args.columns("centroids")?, args.columns("mixtures")?);
        let (truth, drawn) = (args.columns("truth")?, args.indices("drawn")?);
        let seconds = 2e-10 * (drawn.len() * mixtures.ncols() * centroids.ncols().pow(2)) as f64;
        let trial = args
            .runtime()?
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
