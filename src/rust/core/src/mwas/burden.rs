//! The weighted burden test on GWAS z-scores: Z = w'z / sqrt(w'Cw) (Gusev et al. 2016).

use super::bed::Bed;
use super::scores::{Models, Score, Term};
use crate::{Columns, Job, Result};

/// The test of one model against one trait. The statistic is NaN where there is none.
#[derive(Debug, Clone, Copy)]
pub struct Burden {
    pub z: f64,
    pub used: usize,
}

/// `z` has a row for each of the models' variants and a column for each trait, signed for the
/// panel's counted allele, and NaN where the trait lacks the variant. The result runs through
/// traits within models within CpGs.
pub fn burden_tests(models: &Models, z: &Columns, panel: &Bed, job: &Job) -> Result<Vec<Burden>> {
    let per_cpg = models.map(panel, job, Score::default, |score, cpg| {
        let mut tests = Vec::with_capacity(cpg.models.len() * z.ncols());
        for terms in cpg.models {
            let mut scored: Option<(&[f64], Option<f64>)> = None;
            for &z in z.as_slice() {
                let has = |z: &[f64], term: &Term| !z[term.variant as usize].is_nan();
                let present = terms.iter().filter(|term| has(z, term));
                // Traits from one biobank have the same SNPs, and so the same denominators.
                let same = |other| terms.iter().all(|term| has(other, term) == has(z, term));
                let variance = match scored {
                    Some((other, variance)) if same(other) => variance,
                    _ => {
                        job.check()?;
                        score.compute(&cpg, present.clone());
                        scored.insert((z, score.variance())).1
                    }
                };
                let sum: f64 = present.map(|term| term.weight * z[term.variant as usize]).sum();
                let z = variance.map_or(f64::NAN, |variance| sum / variance.sqrt());
                tests.push(Burden { z, used: score.used() });
            }
        }
        Ok(tests)
    })?;
    Ok(per_cpg.concat())
}
