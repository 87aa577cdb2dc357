//! The per-probe linear models, and the tests and adjustments that follow them.

use epiprism_core::linalg::Basis;
use epiprism_core::linear::remove_effects;
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Result};
use extendr_api::symbol::dimnames_symbol;
use extendr_api::{Attributes, List, Robj, extendr, extendr_module, list};

use crate::convert::{columns, from_indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

mod celldmc;
mod moderation;
mod p_values;
mod task;

use task::Task;

/// The coefficients and unscaled errors of the terms; sigma, df and the mean; and the slopes and
/// errors of the outcomes. What has a column for each term or outcome is a matrix.
#[extendr]
fn fit_probes(task: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let task = Task::new(&task)?;
        let design = task.design()?;
        let (terms, outcomes) = (design.terms.len(), design.outcomes.ncols());
        let widths = [terms, outcomes, terms, outcomes, 1, 1, 1];
        let mut outputs = task.outputs(widths)?;
        let all = outputs.iter_mut().flat_map(|out| out.values().chunks_mut(task.probes)).collect();
        let scanned = task.scan(all, &runtime, |_, _, fits, parts| {
            let readouts = 0..terms + outcomes;
            let estimates = readouts.clone().map(|index| fits.estimate(index));
            let spreads = readouts.map(|index| fits.spread(index));
            let sources = estimates.chain(spreads).chain([fits.sigma(), fits.df(), fits.mean()]);
            parts.iter_mut().zip(sources).for_each(|(part, source)| part.copy_from_slice(source));
        })?;
        let names = ["coefficients", "slope", "unscaled", "slope_se", "sigma", "df", "mean"];
        let vectors = outputs.split_off(4).into_iter().map(|out| Ok(out.into_vector()));
        let matrices =
            outputs.into_iter().zip(widths).map(|(out, width)| out.into_matrix(task.probes, width));
        let values = matrices.chain(vectors).collect::<Result<Vec<_>>>()?;
        Ok(list!(
            values = List::from_pairs(names.into_iter().zip(values).collect::<Vec<_>>()),
            kept = from_indices(scanned.model.kept().iter().copied()),
            infinite = scanned.seen.infinite as f64
        ))
    })
}

/// The residuals plus each probe's mean, in a matrix with `samples` columns and these `names`. The
/// samples that were left out are missing.
#[extendr]
fn residual_values(task: Robj, samples: i32, names: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let task = Task::new(&task)?;
        let mut output = Output::new(task.probes * samples as usize)?;
        let mut all: Vec<_> = output.values().chunks_mut(task.probes).map(Some).collect();
        let used = task.samples.iter().filter_map(|&sample| all[sample].take()).collect();
        all.into_iter().flatten().for_each(|out| out.fill(MISSING));
        let scanned = task.scan(used, &runtime, remove_effects)?;
        let mut values = output.into_matrix(task.probes, samples as usize)?;
        values.set_attrib(dimnames_symbol(), names).map_err(Error::internal)?;
        Ok(list!(values = values, infinite = scanned.seen.infinite as f64))
    })
}

/// The columns that do not depend on those before them.
#[extendr]
fn independent_columns(design: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (design, runtime) = (columns(&design)?, Runtime::new(&runtime)?);
        let basis = runtime.run(Basis::seconds(&design), |job| Basis::within(&design, job))?;
        Ok(from_indices(basis.kept))
    })
}

extendr_module! {
    mod linear;
    use celldmc;
    use moderation;
    use p_values;
    fn fit_probes;
    fn residual_values;
    fn independent_columns;
}
