//! Pooling the training samples of population scores, and scoring samples.

use epiprism_core::population::{self, Source, Term};
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};
use ndarray::Array2;

use crate::args::Args;
use crate::convert::{from_array, list};
use crate::reply::routine;
use crate::sexp::Output;

fn source(cohort: Args) -> Result<Source> {
    let samples = cohort.columns("values")?.select(&cohort.indices("samples")?);
    Ok(Source { samples, rows: cohort.indices("rows")? })
}

/// Whether each of `rows` has a value in any of `samples`.
#[extendr]
fn measured_rows(args: Robj) -> Robj {
    routine(&args, |args| Ok(source(args)?.measured().collect::<Vec<_>>()))
}

/// `x`, the samples of all cohorts by the CpGs and then the covariates, with each CpG's `mean`
/// and `sd`. Each of `cohorts` has its `values`, and the `rows` and `samples` to take.
#[extendr]
fn pool_predictors(args: Robj) -> Robj {
    routine(&args, |args| {
        let sources = args.lists("cohorts")?.into_iter().map(source).collect::<Result<Vec<_>>>()?;
        let n: usize = sources.iter().map(|source| source.samples.ncols()).sum();
        let (size, covariates) = (n * sources[0].rows.len(), args.doubles("covariates")?);
        let total = size + covariates.len();
        let mut output = Output::new(total)?;
        let (cpgs, rest) = output.values().split_at_mut(size);
        rest.copy_from_slice(covariates);
        let moments = args
            .runtime()?
            .run(1e-8 * size as f64, |job| population::fill_predictors(&sources, cpgs, job))?;
        let (mean, sd): (Vec<_>, Vec<_>) = moments.iter().map(|m| (m.mean, m.sd)).unzip();
        Ok(list!(x = output.into_matrix(n, total / n)?, mean = mean, sd = sd))
    })
}

/// Samples by `count` scores, and their coverage. `row`, `score`, `weight`, `fill` and `share` have
/// an entry for each term.
#[extendr]
fn score_samples(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, count) = (args.columns("values")?, args.count("count")?);
        let (weight, fill, share) =
            (args.doubles("weight")?, args.doubles("fill")?, args.doubles("share")?);
        let mut terms = vec![Vec::new(); count];
        for (i, (row, score)) in
            args.indices("row")?.into_iter().zip(args.indices("score")?).enumerate()
        {
            terms[score].push(Term { row, weight: weight[i], fill: fill[i], share: share[i] });
        }
        let seconds = 2e-9 * (weight.len() * data.ncols()) as f64;
        let sums =
            args.runtime()?.run(seconds, |job| population::score_samples(&data, &terms, job))?;
        let sums = Array2::from_shape_vec((data.ncols(), count), sums).map_err(Error::internal)?;
        Ok(list!(
            scores = from_array(sums.map(|sum| sum.0).view())?,
            coverage = from_array(sums.map(|sum| sum.1).view())?
        ))
    })
}

extendr_module! {
    mod population;
    fn measured_rows;
    fn pool_predictors;
    fn score_samples;
}
