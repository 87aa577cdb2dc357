//! The cohorts in which models are tuned and validated.

use crate::mwas::bed::Bed;
use crate::mwas::calls::PIECE;
use crate::penalised::{Real, Table, add_columns, dot};
use crate::{Columns, Job, Result};

pub struct Cohort<'a> {
    pub bed: Bed,
    /// The people of the file who take part.
    pub people: Vec<usize>,
    /// Each SNP's row of the file, and the sign that makes it count the panel's allele.
    pub rows: Vec<usize>,
    pub signs: &'a [f64],
    /// People x CpGs, with NaN for a missing value.
    pub methylation: Columns<'a>,
}

/// A block's genotypes, standardised within the cohort. A missing call is 0, as is a constant SNP.
pub struct CohortBlock<'a, T> {
    cohort: &'a Cohort<'a>,
    genotypes: Table<T>,
}

impl<'a, T: Real> CohortBlock<'a, T> {
    pub fn read(cohort: &'a Cohort<'a>, snps: &[usize], job: &Job) -> Result<Self> {
        let mut genotypes = Table::zeros(cohort.people.len(), snps.len());
        let mut columns: Vec<&mut [T]> = genotypes.columns_mut().collect();
        let scratch = || (vec![0.0; cohort.bed.people()], vec![0.0; cohort.people.len()]);
        job.map(
            snps.chunks(PIECE).zip(columns.chunks_mut(PIECE)),
            scratch,
            |(all, own), (snps, columns)| {
                let calls = cohort
                    .bed
                    .read(&snps.iter().map(|&snp| cohort.rows[snp]).collect::<Vec<_>>())?;
                for (index, (&snp, column)) in snps.iter().zip(columns).enumerate() {
                    calls.counts(index, f64::NAN, all);
                    own.iter_mut()
                        .zip(&cohort.people)
                        .for_each(|(own, &person)| *own = all[person]);
                    standardise(own, cohort.signs[snp], column);
                }
                Ok(())
            },
        )?;
        Ok(Self { cohort, genotypes })
    }
}

/// Centres `values`, with 0 for those missing, and writes them with a mean square of 1 or 0.
fn standardise<T: Real>(values: &mut [f64], sign: f64, out: &mut [T]) {
    let seen = values.iter().filter(|value| !value.is_nan());
    let (count, sum) = seen.fold((0_usize, 0.0), |(count, sum), value| (count + 1, sum + value));
    let mean = sum / count as f64;
    values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
    let squares = dot(values, values);
    let scale = if squares > 0.0 { sign * (values.len() as f64 / squares).sqrt() } else { 0.0 };
    out.iter_mut().zip(&*values).for_each(|(out, value)| *out = T::narrow(value * scale));
}

/// Correlates predictions with one CpG's methylation, over the people who have it.
pub struct Scorer<'a, T> {
    genotypes: &'a Table<T>,
    /// Where the CpG's SNPs are in the block.
    places: &'a [usize],
    missing: Vec<usize>,
    /// The standardised methylation, and ones.
    fixed: Table<T>,
    predictions: Table<T>,
}

impl<'a, T: Real> Scorer<'a, T> {
    pub fn new(block: &'a CohortBlock<T>, cpg: usize, places: &'a [usize]) -> Self {
        let mut values = block.cohort.methylation.column(cpg).to_vec();
        let missing = (0..values.len()).filter(|&person| values[person].is_nan()).collect();
        let mut fixed = Table::zeros(values.len(), 2);
        standardise(&mut values, 1.0, fixed.column_mut(0));
        fixed.column_mut(1).fill(T::narrow(1.0));
        Self { genotypes: &block.genotypes, places, missing, fixed, predictions: Table::default() }
    }

    pub fn correlation(&mut self, weights: &[(usize, f64)]) -> f64 {
        self.correlations(&[weights])[0]
    }

    /// For each fit's weights, which are in the order of the SNPs. The fits take the genotypes a
    /// stretch at a time, which then stays in the cache for them all.
    pub fn correlations(&mut self, fits: &[&[(usize, f64)]]) -> Vec<f64> {
        const STRETCH: usize = 64;
        self.predictions.resize(self.fixed.nrows(), fits.len());
        self.predictions.columns_mut().for_each(|prediction| prediction.fill(T::default()));
        let mut left = fits.to_vec();
        for end in (1..=self.places.len().div_ceil(STRETCH)).map(|k| k * STRETCH) {
            for (prediction, left) in self.predictions.columns_mut().zip(&mut left) {
                let (now, later) = left.split_at(left.partition_point(|&(snp, _)| snp < end));
                add_columns(prediction, now, |snp| self.genotypes.column(self.places[snp]));
                *left = later;
            }
        }
        for prediction in self.predictions.columns_mut() {
            self.missing.iter().for_each(|&person| prediction[person] = T::default());
        }
        let of = |(k, weights): (usize, &&[_])| self.score(self.predictions.column(k), weights);
        fits.iter().enumerate().map(of).collect()
    }

    /// NaN if the prediction is the same for everyone.
    fn score(&self, prediction: &[T], weights: &[(usize, f64)]) -> f64 {
        let with = |other: &[T]| dot(other, prediction).widen();
        let (all, seen) = (prediction.len() as f64, (prediction.len() - self.missing.len()) as f64);
        let (raw, sum) = (with(prediction), with(self.fixed.column(1)));
        let squares = raw - sum * sum / seen;
        // Weights on identical SNPs can cancel, and leave only rounding.
        let uncancelled = all * weights.iter().map(|(_, weight)| weight * weight).sum::<f64>();
        if squares <= 1e-5 * raw + 1e-10 * uncancelled {
            return f64::NAN;
        }
        (with(self.fixed.column(0)) / (squares * all).sqrt()).clamp(-1.0, 1.0)
    }
}
