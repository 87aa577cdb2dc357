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
use extendr_api::symbol::dimnames_symbol;
use extendr_api::{Attributes, Conversions, Length, List, Robj, extendr, extendr_module, list};

use super::files::open_bed;
use super::{field, flag, from_counts, integers};
use crate::convert::{columns, from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Output, doubles};

/// Runs `work` on what R's `scoring_task()` made. Its fits are in order of CpG.
fn run<T: Send>(
    task: &Robj,
    runtime: &Robj,
    work: impl FnOnce(&Models, &Bed, &Job) -> Result<T> + Send,
) -> Result<T> {
    let part = |name| field(task, name);
    let (variant, weight) = (part("variant")?, part("weight")?);
    let (cpg, start, count) = (part("cpg")?, part("start")?, part("count")?);
    let (row, sign) = (part("row")?, part("sign")?);
    let entries = |(&start, &count): (&f64, &i32)| start as usize..start as usize + count as usize;
    let mut fits = doubles(&start)?.iter().zip(integers(&count)?).map(entries);
    let aligned = |(&row, &sign): (&i32, &f64)| (row > 0).then(|| (row as u32 - 1, sign as f32));
    let groups = integers(&cpg)?.chunk_by(PartialEq::eq);
    let models = Models {
        cpgs: groups.map(|group| fits.by_ref().take(group.len()).collect()).collect(),
        variant: integers(&variant)?,
        weight: doubles(&weight)?,
        aligned: integers(&row)?.iter().zip(doubles(&sign)?).map(aligned).collect(),
        per_allele: flag(task, "per_allele")?,
    };
    let bed = open_bed(&part("bed")?)?;
    let seconds = 1e-9 * (models.weight.len() * bed.people()) as f64;
    Runtime::new(runtime)?.run(seconds, |job| work(&models, &bed, job))
}

/// Both results run through traits within fits.
#[extendr]
fn test_burden(task: Robj, z: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let z = columns(&z)?;
        let tests = run(&task, &runtime, |models, bed, job| burden_tests(models, &z, bed, job))?;
        Ok(list!(
            z = tests.iter().map(|test| test.z).collect::<Vec<_>>(),
            used = from_counts(tests.iter().map(|test| test.used))
        ))
    })
}

fn elements(list: &Robj) -> Result<Vec<Robj>> {
    Ok(list.as_list().ok_or_else(|| Error::internal("expected a list"))?.values().collect())
}

/// Each of `cohorts` is R's `list(people, covariates, y, binary)` for one trait. The results run
/// through traits within fits.
#[extendr]
fn test_individuals(task: Robj, cohorts: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let cohorts = elements(&cohorts)?;
        let parts = |name| cohorts.iter().map(|x| field(x, name)).collect::<Result<Vec<_>>>();
        let (ys, designs) = (parts("y")?, parts("covariates")?);
        let mut traits = Vec::new();
        for ((cohort, y), design) in cohorts.iter().zip(&ys).zip(&designs) {
            let (people, binary) = (indices(&field(cohort, "people")?)?, flag(cohort, "binary")?);
            traits.push((people, columns(design)?, doubles(y)?, binary));
        }
        let tests = run(&task, &runtime, |models, bed, job| {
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
fn predict_scores(task: Robj, rows: Robj, names: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (height, people) = (field(&names, "CpG")?.len(), field(&names, "person")?.len());
        let rows = indices(&rows)?;
        let mut output = Output::new(height * people)?;
        output.values().fill(MISSING);
        let values = Mutex::new(output.values());
        let used = run(&task, &runtime, |models, bed, job| {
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
        scores.set_attrib(dimnames_symbol(), names).map_err(Error::internal)?;
        scores.set_attrib("snps_used", from_counts(counts)).map_err(Error::internal)?;
        Ok(scores)
    })
}

/// For each fit, the variants that enter its score.
#[extendr]
fn usable_variants(task: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let per_cpg = run(&task, &runtime, |models, bed, job| {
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
fn prune_snps(bed: Robj, rows: Robj, max_r2: f64, most: i32, runtime: Robj) -> Robj {
    reply(|| {
        let bed = open_bed(&bed)?;
        let rows: Vec<_> = elements(&rows)?.iter().map(indices).collect::<Result<_>>()?;
        let seconds = 1e-8 * (bed.people() * rows.iter().map(Vec::len).sum::<usize>()) as f64;
        let pruned = Runtime::new(&runtime)?.run(seconds, |job| {
            let one = |(): &mut (), rows: &Vec<usize>| {
                let bytes = rows.len() as f64 * Calls::bytes(bed.people());
                memory::require(bytes, "Choosing one CpG's SNPs", "Use a panel of fewer people.")?;
                Ok(prune(&Calls::read(&bed, rows, job)?, max_r2, most as usize))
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
