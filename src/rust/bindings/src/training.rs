//! Training the models of one shard of CpGs, which R has aligned to the panel and the cohorts.

use epiprism_core::training::{Cohort, Cpg, Model, Search, Shrinkage, Training};
use epiprism_core::{Error, Result};
use extendr_api::{Rinternals, Robj, extendr, extendr_module, list};

use crate::convert::{columns, from_indices, indices};
use crate::mwas::files::open_bed;
use crate::mwas::{field, from_counts, integers};
use crate::penalised::{MAX_NORM, family, lambdas, limits};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::doubles;

/// The fields of one of a task's cohorts, which must outlive the view of them.
struct CohortFields([Robj; 5]);

impl CohortFields {
    fn new(cohort: &Robj) -> Result<Option<Self>> {
        if cohort.is_null() {
            return Ok(None);
        }
        let [bed, people, rows, signs, methylation] =
            ["bed", "people", "rows", "signs", "methylation"].map(|name| field(cohort, name));
        Ok(Some(Self([bed?, people?, rows?, signs?, methylation?])))
    }

    fn view(&self) -> Result<Cohort<'_>> {
        let [bed, people, rows, signs, methylation] = &self.0;
        Ok(Cohort {
            bed: open_bed(bed)?,
            people: indices(people)?,
            rows: indices(rows)?,
            signs: doubles(signs)?,
            methylation: columns(methylation)?,
        })
    }
}

/// `task` comes from R's `shard_task()`, and `search` from `training_search()`.
#[extendr]
fn train_shard(task: Robj, search: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (part, setting) = (|name| field(&task, name), |name| field(&search, name));
        let (snps, r, counts) = (indices(&part("snp")?)?, part("r")?, part("counts")?);
        let (mut snps, mut r) = (snps.as_slice(), doubles(&r)?);
        let take = |&count: &i32| {
            Some(Cpg { snps: snps.split_off(..count as usize)?, r: r.split_off(..count as usize)? })
        };
        let cpgs: Option<Vec<Cpg>> = integers(&counts)?.iter().map(take).collect();
        let families: Vec<_> =
            doubles(&setting("penalties")?)?.chunks(4).map(family).collect::<Result<_>>()?;
        let &[effective_size, map_size, cutoff] = doubles(&setting("shrinkage")?)? else {
            return Err(Error::internal("expected three numbers for the shrinkage"));
        };
        let (cm, thetas, lambda) = (part("cm")?, setting("theta")?, setting("lambda")?);
        let tuning = CohortFields::new(&part("tuning")?)?;
        let validation = CohortFields::new(&part("validation")?)?;
        let training = Training {
            cpgs: cpgs.ok_or_else(|| Error::internal("too few SNPs"))?,
            panel: &open_bed(&part("bed")?)?,
            rows: &indices(&part("rows")?)?,
            cm: doubles(&cm)?,
            shrinkage: Shrinkage::new(effective_size, map_size, cutoff),
            search: Search {
                families: &families,
                thetas: doubles(&thetas)?,
                lambdas: lambdas(&lambda, &setting("grid")?)?,
                limits: limits(&setting("limits")?, MAX_NORM)?,
                patience: doubles(&setting("patience")?)?[0] as usize,
            },
            tuning: tuning.as_ref().map(CohortFields::view).transpose()?,
            validation: validation.as_ref().map(CohortFields::view).transpose()?,
        };
        let trained = Runtime::new(&runtime)?.run(1.0, |job| training.run(job))?;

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
