//! Scores and tests of models that R has aligned to genotypes.

use std::sync::Mutex;

use epiprism_core::mwas::bed::Bed;
use epiprism_core::mwas::burden::burden_tests;
use epiprism_core::mwas::calls::Calls;
use epiprism_core::mwas::individual::{Regression, wald_tests};
use epiprism_core::mwas::prune::prune;
use epiprism_core::mwas::scores::{Cpg, Models, Score, Term};
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Job, Result, memory};
use extendr_api::{Robj, extendr, extendr_module};

use super::files::open_bed;
use super::from_counts;
use crate::args::Args;
use crate::convert::{IntoR, List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Value, set_attribute};

/// Runs `work` on what R's `scoring_task()` made. Its fits are in order of CpG.
fn run<T: Send>(
    args: Args,
    work: impl FnOnce(&Models, &Bed, &Job) -> Result<T> + Send,
) -> Result<T> {
    let task = args.list("task")?;
    let entries = |(&start, &count): (&f64, &i32)| start as usize..start as usize + count as usize;
    let mut fits = task.doubles("start")?.iter().zip(task.integers("count")?).map(entries);
    let aligned = |(&row, &sign): (&i32, &f64)| (row > 0).then(|| (row as u32 - 1, sign as f32));
    let groups = task.integers("cpg")?.chunk_by(PartialEq::eq);
    let models = Models {
        cpgs: groups.map(|group| fits.by_ref().take(group.len()).collect()).collect(),
        variant: task.integers("variant")?,
        weight: task.doubles("weight")?,
        aligned: task.integers("row")?.iter().zip(task.doubles("sign")?).map(aligned).collect(),
        per_allele: task.flag("per_allele")?,
    };
    let bed = open_bed(task.list("bed")?)?;
    let seconds = 1e-9 * (models.weight.len() * bed.people()) as f64;
    args.runtime()?.run(seconds, |job| work(&models, &bed, job))
}

/// Both results run through traits within fits.
#[extendr]
fn test_burden(args: Robj) -> Robj {
    routine(&args, |args| {
        let z = args.list("task")?.columns("z")?;
        let tests = run(args, |models, bed, job| burden_tests(models, &z, bed, job))?;
        Ok(list!(
            z = tests.iter().map(|test| test.z).collect::<Vec<_>>(),
            used = from_counts(tests.iter().map(|test| test.used))
        ))
    })
}

/// Each of the task's `cohorts` is R's `list(people, covariates, y, binary)` for one trait. The results run
/// through traits within fits.
#[extendr]
fn test_individuals(args: Robj) -> Robj {
    routine(&args, |args| {
        let mut traits = Vec::new();
        for cohort in args.list("task")?.lists("cohorts")? {
            let (people, binary) = (cohort.indices("people")?, cohort.flag("binary")?);
            traits.push((people, cohort.columns("covariates")?, cohort.doubles("y")?, binary));
        }
        let tests = run(args, |models, bed, job| {
            let prepare = |(): &mut (), (people, design, y, binary)| {
                Ok(Regression::new(people, &design, y, binary))
            };
            wald_tests(models, &job.map(traits, || (), prepare)?, bed, job)
        })?;
        Ok(list!(
            estimate = tests.iter().map(|test| test.estimate).collect::<Vec<_>>(),
            se = tests.iter().map(|test| test.se).collect::<Vec<_>>(),
            used = from_counts(tests.iter().map(|test| test.used)),
            converged = tests.iter().map(|test| test.converged).collect::<Vec<_>>()
        ))
    })
}

/// CpGs x people, with `names` as its dimnames: R would copy the matrix to add them. The task has
/// one fit for each of `rows`, and other rows are NA.
#[extendr]
fn predict_scores(args: Robj) -> Robj {
    routine(&args, |args| {
        let names = args.list("names")?;
        let (height, people) = (names.texts("CpG")?.len(), names.texts("person")?.len());
        let rows = args.indices("rows")?;
        let mut output = Output::new(height * people)?;
        output.values().fill(MISSING);
        let values = Mutex::new(output.values());
        let used = run(args, |models, bed, job| {
            models.map(bed, job, Score::default, |score, cpg| {
                score.compute(&cpg, &cpg.models[0]);
                if score.used() > 0 {
                    let mut values = values.lock().map_err(Error::internal)?;
                    let row = values[rows[cpg.index]..].iter_mut().step_by(height);
                    row.zip(score.values()).for_each(|(out, score)| *out = *score);
                }
                Ok(score.used())
            })
        })?;
        let mut counts = vec![0; height];
        for (row, used) in rows.into_iter().zip(used) {
            counts[row] = used;
        }
        let mut scores = output.into_matrix(height, people)?;
        set_attribute(&mut scores, c"dimnames", &args.object("names")?);
        set_attribute(&mut scores, c"snps_used", &from_counts(counts).into_r());
        Ok(scores)
    })
}

/// For each fit, the variants that enter its score.
#[extendr]
fn usable_variants(args: Robj) -> Robj {
    routine(&args, |args| {
        let per_cpg = run(args, |models, bed, job| {
            let variants =
                |terms: &Vec<Term>| from_counts(terms.iter().map(|t| t.variant as usize + 1));
            let list =
                |(): &mut (), cpg: Cpg| Ok(cpg.models.iter().map(variants).collect::<Vec<_>>());
            models.map(bed, job, || (), list)
        })?;
        Ok(List::from_values(per_cpg.concat()))
    })
}

/// For each vector of `rows`, the places in it of the SNPs that are kept, and their correlations.
#[extendr]
fn prune_snps(args: Robj) -> Robj {
    routine(&args, |args| {
        let bed = open_bed(args.list("bed")?)?;
        let (max_r2, most) = (args.number("max_r2")?, args.count("most")?);
        let rows = args.each("rows", Value::indices)?;
        let seconds = 1e-8 * (bed.people() * rows.iter().map(Vec::len).sum::<usize>()) as f64;
        let pruned = args.runtime()?.run(seconds, |job| {
            let one = |(): &mut (), rows: &Vec<usize>| {
                let bytes = rows.len() as f64 * Calls::bytes(bed.people());
                memory::require(bytes, "Choosing one CpG's SNPs", "Use a panel of fewer people.")?;
                Ok(prune(&Calls::read(&bed, rows, job)?, max_r2, most))
            };
            job.map(&rows, || (), one)
        })?;
        Ok(List::from_values(
            pruned.into_iter().map(|x| list!(kept = from_indices(x.kept), ld = x.ld)),
        ))
    })
}

extendr_module! {
    mod association;
    fn test_burden;
    fn test_individuals;
    fn predict_scores;
    fn usable_variants;
    fn prune_snps;
}
