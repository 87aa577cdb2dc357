//! Correlations between SNPs, shrunk by genetic distance (Wen and Stephens 2010).
//!
//! The sums over people are counts of bits. They are exact, so an entry is the same whichever other
//! SNPs are computed with it.

use pulp::Simd;

use crate::mwas::bed::Bed;
use crate::penalised::{Real, Table};
use crate::{Job, Result};

/// The SNPs that are read at a time.
pub const PIECE: usize = 256;

/// A correlation is multiplied by exp(−rate × cM), or by 0 where that is below `cutoff`.
#[derive(Debug, Clone, Copy)]
pub struct Shrinkage {
    rate: f64,
    cutoff: f64,
}

impl Shrinkage {
    /// From the effective population size and the number of people behind the genetic map. The
    /// estimator's distances are in Morgans.
    pub fn new(effective_size: f64, map_size: f64, cutoff: f64) -> Self {
        Self { rate: 2.0 * effective_size / map_size / 100.0, cutoff }
    }

    #[inline(always)]
    fn at(&self, cm: f64) -> f64 {
        let factor = (-self.rate * cm.abs()).exp();
        if factor < self.cutoff { 0.0 } else { factor }
    }
}

/// One SNP, with a bit for each person. Its value is the allele count less 1.
pub struct Calls {
    homozygous: Vec<u64>,
    /// Set where the value is −1.
    negative: Vec<u64>,
    /// Empty if no call is missing.
    missing: Vec<u64>,
    mean: f64,
    /// 1 / SD, or 0.
    scale: f64,
    per_person: f64,
}

impl Calls {
    pub fn read(panel: &Bed, rows: &[usize], job: &Job) -> Result<Vec<Self>> {
        let pieces = job.map(
            rows.chunks(PIECE),
            || vec![0.0; panel.people()],
            |counts, rows| {
                let genotypes = panel.read(rows)?;
                let pack = |index| {
                    genotypes.counts(index, f64::NAN, counts);
                    let moments = genotypes.moments(index);
                    Self {
                        homozygous: bits(counts, |count| (count - 1.0).abs() == 1.0),
                        negative: bits(counts, |count| count == 0.0),
                        missing: if moments.missing > 0 {
                            bits(counts, f64::is_nan)
                        } else {
                            Vec::new()
                        },
                        mean: moments.mean - 1.0,
                        scale: if moments.sd > 0.0 { 1.0 / moments.sd } else { 0.0 },
                        per_person: 1.0 / counts.len() as f64,
                    }
                };
                Ok((0..rows.len()).map(pack).collect::<Vec<_>>())
            },
        )?;
        Ok(pieces.into_iter().flatten().collect())
    }

    pub fn varies(&self) -> bool {
        self.scale > 0.0
    }

    /// The sum of the called values over the people in `mask`.
    #[inline(always)]
    fn sum_over(&self, mask: &[u64]) -> f64 {
        shared_bits(&self.homozygous, mask) - 2.0 * shared_bits(&self.negative, mask)
    }

    /// Pearson's correlation, with a missing call at the SNP's mean.
    #[inline(always)]
    fn correlation(&self, other: &Self) -> f64 {
        let (mut both, mut opposite) = (0, 0);
        let signs = self.negative.iter().zip(&other.negative);
        for ((a, b), (a_negative, b_negative)) in
            self.homozygous.iter().zip(&other.homozygous).zip(signs)
        {
            both += (a & b).count_ones();
            opposite += (a & b & (a_negative ^ b_negative)).count_ones();
        }
        let mut sum = f64::from(both) - 2.0 * f64::from(opposite);
        if !(self.missing.is_empty() && other.missing.is_empty()) {
            sum += other.mean * self.sum_over(&other.missing)
                + self.mean * other.sum_over(&self.missing);
            sum += self.mean * other.mean * shared_bits(&self.missing, &other.missing);
        }
        (sum * self.per_person - self.mean * other.mean) * (self.scale * other.scale)
    }
}

fn bits(counts: &[f64], is_set: impl Fn(f64) -> bool) -> Vec<u64> {
    let word =
        |people: &[f64]| people.iter().fold(0, |word, &count| word << 1 | u64::from(is_set(count)));
    counts.chunks(64).map(word).collect()
}

#[inline(always)]
fn shared_bits(a: &[u64], b: &[u64]) -> f64 {
    let mut count = 0;
    for (a, b) in a.iter().zip(b) {
        count += (a & b).count_ones();
    }
    count.into()
}

pub fn shrunken_ld<T: Real>(
    calls: &[Calls],
    cm: &[f64],
    shrinkage: Shrinkage,
    job: &Job,
) -> Result<Table<T>> {
    let mut ld = Table::zeros(calls.len(), calls.len());
    job.map(
        ld.columns_mut().enumerate(),
        || (),
        |(), (j, column)| {
            fill_column(&mut column[..=j], calls, cm, shrinkage);
            Ok(())
        },
    )?;
    ld.mirror(0);
    Ok(ld)
}

/// A column as far as the diagonal. The instruction set brings the processor's own count of bits.
#[pulp::with_simd(fill_column = pulp::Arch::new())]
#[inline(always)]
fn fill_column_with<S: Simd, T: Real>(
    _simd: S,
    column: &mut [T],
    calls: &[Calls],
    cm: &[f64],
    shrinkage: Shrinkage,
) {
    let j = column.len() - 1;
    for i in 0..j {
        let factor = shrinkage.at(cm[i] - cm[j]);
        if factor > 0.0 {
            column[i] = T::narrow(factor * calls[i].correlation(&calls[j]));
        }
    }
    column[j] = T::narrow(1.0);
}
