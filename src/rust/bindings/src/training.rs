//! Training the models of one shard of CpGs, which R has aligned to the panel and the cohorts.

use epiprism_core::training::{Cohort, Cpg, Model, Search, Shrinkage, Training};
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};

use crate::args::Args;
use crate::convert::{from_indices, list};
use crate::mwas::files::open_bed;
use crate::mwas::from_counts;
use crate::penalised::{MAX_NORM, family, lambdas, limits};
use crate::reply::routine;

fn cohort<'a>(task: &Args<'a>, name: &str) -> Result<Cohort<'a>> {
    let cohort = task.list(name)?;
    Ok(Cohort {
        bed: open_bed(cohort.list("bed")?)?,
        people: cohort.indices("people")?,
        rows: cohort.indices("rows")?,
        signs: cohort.doubles("signs")?,
        methylation: cohort.columns("methylation")?,
    })
}

/// `task` comes from R's `shard_task()`, and `search` from `training_search()`.
#[extendr]
fn train_shard(args: Robj) -> Robj {
    routine(&args, |args| {
        let (task, search) = (args.list("task")?, args.list("search")?);
        let snps = task.indices("snp")?;
        let (mut snps, mut r) = (snps.as_slice(), task.doubles("r")?);
        let take = |&count: &i32| {
            Some(Cpg { snps: snps.split_off(..count as usize)?, r: r.split_off(..count as usize)? })
        };
        let cpgs: Option<Vec<Cpg>> = task.integers("counts")?.iter().map(take).collect();
        let families: Vec<_> =
            search.lists("penalties")?.into_iter().map(family).collect::<Result<_>>()?;
        let training = Training {
            cpgs: cpgs.ok_or_else(|| Error::internal("too few SNPs"))?,
            panel: &open_bed(task.list("bed")?)?,
            rows: &task.indices("rows")?,
            cm: task.doubles("cm")?,
            shrinkage: Shrinkage::new(
                search.number("effective_size")?,
                search.number("map_size")?,
                search.number("shrinkage_cutoff")?,
            ),
            search: Search {
                families: &families,
                thetas: search.doubles("theta")?,
                lambdas: lambdas(search)?,
                limits: limits(search, MAX_NORM)?,
                patience: search.count("patience")?,
            },
            tuning: task.optional("tuning", cohort)?,
            validation: task.optional("validation", cohort)?,
        };
        let trained = args.runtime()?.run(1.0, |job| training.run(job))?;

        let models = trained.iter().flat_map(|cpg| &cpg.models);
        let numbers = |of: fn(&Model) -> f64| models.clone().map(of).collect::<Vec<_>>();
        let weights = models.clone().flat_map(|model| &model.weights);
        Ok(list!(
            n_candidates = from_counts(trained.iter().map(|cpg| cpg.n_snps)),
            fits = list!(
                n_snps = from_counts(models.clone().map(|model| model.weights.len())),
                correlation = numbers(|model| model.correlation),
                tuning_correlation = numbers(|model| model.tuning_correlation),
                theta = numbers(|model| model.theta),
                lambda = numbers(|model| model.lambda),
                converged = models.clone().map(|model| model.converged).collect::<Vec<_>>(),
                failures = from_counts(models.clone().map(|model| model.failures))
            ),
            snp = from_indices(weights.clone().map(|&(snp, _)| snp)),
            weight = weights.map(|&(_, weight)| weight).collect::<Vec<_>>()
        ))
    })
}

extendr_module! {
    mod training;
    fn train_shard;
}
