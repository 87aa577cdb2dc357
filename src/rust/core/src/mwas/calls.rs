//! Correlations between SNPs, from a bit for each person.
//!
//! The sums over people are counts of bits. They are exact, so a correlation is the same whichever
//! other SNPs are read with its two.

use super::bed::{Bed, Genotypes};
use crate::{Job, Result};

/// The SNPs that are read at a time.
pub const PIECE: usize = 256;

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
        let read = |(): &mut (), rows: &[usize]| {
            let genotypes = panel.read(rows)?;
            Ok((0..rows.len()).map(|index| Self::new(&genotypes, index)).collect::<Vec<_>>())
        };
        Ok(job.map(rows.chunks(PIECE), || (), read)?.into_iter().flatten().collect())
    }

    /// What a SNP of so many people takes at most.
    pub fn bytes(people: usize) -> f64 {
        0.375 * people as f64
    }

    fn new(genotypes: &Genotypes, index: usize) -> Self {
        const LOW: u64 = 0x5555_5555_5555_5555;
        let (people, moments) = (genotypes.people(), genotypes.moments(index));
        // Places beyond the last person become heterozygous, whose value is 0.
        let mut bytes = genotypes.packed(index).to_vec();
        if !people.is_multiple_of(4) {
            bytes[people / 4] &= !(0x55 << (2 * (people % 4)));
        }
        bytes.resize(bytes.len().next_multiple_of(16), 0xaa);
        let words = bytes.as_chunks::<8>().0.as_chunks::<2>().0;
        let bits = |is_set: fn(u64, u64) -> u64| {
            let half = |bytes| {
                let codes = u64::from_le_bytes(bytes);
                is_set(codes >> 1, codes) & LOW
            };
            words.iter().map(|&[a, b]| half(a) | half(b) << 1).collect()
        };
        Self {
            homozygous: bits(|high, low| !(high ^ low)),
            negative: bits(|high, low| high & low),
            missing: if moments.missing > 0 { bits(|high, low| !high & low) } else { Vec::new() },
            mean: moments.mean - 1.0,
            scale: if moments.sd > 0.0 { 1.0 / moments.sd } else { 0.0 },
            per_person: 1.0 / people as f64,
        }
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
    pub fn correlation(&self, other: &Self) -> f64 {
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

#[inline(always)]
fn shared_bits(a: &[u64], b: &[u64]) -> f64 {
    let mut count = 0;
    for (a, b) in a.iter().zip(b) {
        count += (a & b).count_ones();
    }
    count.into()
}
