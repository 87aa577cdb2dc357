//! The weighted burden test on GWAS z-scores: Z = w'z / sqrt(w'Cw) (Gusev et al. 2016).

use super::bed::Bed;
use super::scores::{Models, Scores};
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
    let traits = z.ncols();
    let per_cpg = models.map(panel, job, Scores::default, |scores, cpg| {
        let mut tests = vec![Burden { z: f64::NAN, used: 0 }; cpg.models * traits];
        let mut scored: Option<Vec<bool>> = None;
        for (which, z) in z.as_slice().iter().enumerate() {
            let z: Vec<f64> = cpg.terms.iter().map(|term| z[term.variant as usize]).collect();
            let present: Vec<bool> = z.iter().map(|z| !z.is_nan()).collect();
            // Traits from one biobank have the same SNPs, and so the same denominators.
            if scored.as_ref() != Some(&present) {
                scores.compute(&cpg, |place| present[place]);
                scored = Some(present);
            }
            let mut sums = vec![0.0; cpg.models];
            for (term, z) in cpg.terms.iter().zip(z).filter(|(_, z)| !z.is_nan()) {
                sums[term.model as usize] += term.weight * z;
            }
            for (model, sum) in sums.into_iter().enumerate() {
                let z = scores.variance(model).map_or(f64::NAN, |variance| sum / variance.sqrt());
                tests[model * traits + which] = Burden { z, used: scores.used[model] };
            }
        }
        tests
    })?;
    Ok(per_cpg.concat())
}
