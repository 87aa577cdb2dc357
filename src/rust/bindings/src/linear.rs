//! The per-probe linear models, and the tests and adjustments that follow them.

use epiprism_core::Result;
use epiprism_core::linalg::Basis;
use epiprism_core::linear::remove_effects;
use epiprism_core::stats::MISSING;
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, set_attribute};

mod celldmc;
mod moderation;
mod p_values;
mod task;

use task::Task;

/// The coefficients and unscaled errors of the terms; sigma, df and the mean; and the slopes and
/// errors of the outcomes. What has a column for each term or outcome is a matrix.
#[extendr]
fn fit_probes(args: Robj) -> Robj {
    routine(&args, |args| {
        let task = Task::new(args)?;
        let (terms, outcomes) = (task.design.terms.len(), task.design.outcomes.ncols());
        let widths = [terms, outcomes, terms, outcomes, 1, 1, 1];
        let mut outputs = task.outputs(widths)?;
        let all = outputs.iter_mut().flat_map(|out| out.values().chunks_mut(task.probes)).collect();
        let scanned = task.scan(all, |_, _, fits, parts| {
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
            values = List::from_pairs(names.into_iter().zip(values)),
            kept = from_indices(scanned.model.kept().iter().copied()),
            range = vec![scanned.seen.low, scanned.seen.high],
            infinite = scanned.seen.infinite as f64
        ))
    })
}

/// The residuals plus each probe's mean, in a matrix with `width` columns and these `names`. The
/// samples that were left out are missing.
#[extendr]
fn residual_values(args: Robj) -> Robj {
    routine(&args, |args| {
        let (task, width) = (Task::new(args)?, args.count("width")?);
        let mut output = Output::new(task.probes * width)?;
        let mut all: Vec<_> = output.values().chunks_mut(task.probes).map(Some).collect();
        let used = task.samples.iter().filter_map(|&sample| all[sample].take()).collect();
        all.into_iter().flatten().for_each(|out| out.fill(MISSING));
        let seen = task.scan(used, remove_effects)?.seen;
        let mut values = output.into_matrix(task.probes, width)?;
        set_attribute(&mut values, c"dimnames", &args.object("names")?);
        Ok(list!(
            values = values,
            range = vec![seen.low, seen.high],
            infinite = seen.infinite as f64
        ))
    })
}

/// The columns that do not depend on those before them.
#[extendr]
fn independent_columns(args: Robj) -> Robj {
    routine(&args, |args| {
        let (design, runtime) = (args.columns("design")?, args.runtime()?);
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
