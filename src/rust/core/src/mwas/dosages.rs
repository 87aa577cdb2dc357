//! Weighted sums of allele counts, taken from two bits a person without unpacking them.
//!
//! Sixteen counts lie in the low bits of a double whose value is 2⁵² plus those bits. Masking all
//! but the k-th and taking 2⁵² away leaves exactly 4ᵏ times that count, so a vector of people costs
//! three instructions, and the sums never leave the registers.

use pulp::Simd;

use super::bed::Genotypes;

const PEOPLE_IN_WORD: usize = 16;
/// A variant's words fill whole vectors of any width.
const WORDS_IN_VECTOR: usize = 8;
const SUMS: usize = 8;
const BASE: f64 = (1_u64 << 52) as f64;
const LOW_BITS: u32 = 0x5555_5555;
/// What a missing call counts as, until it is put right.
const MISSING_COUNT: f64 = 3.0;

pub struct Dosages {
    pub genotypes: Genotypes,
    words: Vec<f64>,
    width: usize,
}

impl Dosages {
    /// What a variant of so many people takes, with its genotypes.
    pub fn bytes(people: usize) -> f64 {
        0.75 * people as f64
    }

    pub fn new(genotypes: Genotypes, variants: usize) -> Self {
        let width = genotypes.people().div_ceil(PEOPLE_IN_WORD).next_multiple_of(WORDS_IN_VECTOR);
        // The codes 0, 2 and 3 become the counts 2, 1 and 0.
        let word = |bytes: [u8; 4]| {
            let codes = !u32::from_le_bytes(bytes);
            BASE + f64::from(codes ^ (codes >> 1 & LOW_BITS))
        };
        let mut words = Vec::with_capacity(width * variants);
        for index in 0..variants {
            let (fours, rest) = genotypes.packed(index).as_chunks::<4>();
            words.extend(fours.iter().copied().map(word));
            words.push(word(std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0xff))));
            words.resize((index + 1) * width, BASE);
        }
        Self { genotypes, words, width }
    }

    /// The people, rounded up to the length that `sum` fills.
    pub fn padded_people(&self) -> usize {
        self.width * PEOPLE_IN_WORD
    }

    /// Σ weight × (count − mean) over the (variant, weight) of `terms`. A missing call adds nothing.
    pub fn sum(&self, terms: &[(usize, f64)], out: &mut [f64]) {
        let moments = |variant| self.genotypes.moments(variant);
        let mean = terms.iter().map(|&(variant, weight)| weight * moments(variant).mean).sum();
        sum_counts(self, terms, mean, out);
        for &(variant, weight) in terms.iter().filter(|term| moments(term.0).missing > 0) {
            let correction = weight * (moments(variant).mean - MISSING_COUNT);
            let words = &self.words[variant * self.width..][..self.width];
            for (word, out) in words.iter().zip(out.as_chunks_mut::<PEOPLE_IN_WORD>().0) {
                let counts = word.to_bits() as u32;
                let mut missing = counts & counts >> 1 & LOW_BITS;
                while missing != 0 {
                    out[missing.trailing_zeros() as usize / 2] += correction;
                    missing &= missing - 1;
                }
            }
        }
    }
}

#[pulp::with_simd(sum_counts = pulp::Arch::new())]
#[inline(always)]
fn sum_counts_with<S: Simd>(
    simd: S,
    dosages: &Dosages,
    terms: &[(usize, f64)],
    mean: f64,
    out: &mut [f64],
) {
    let lanes = size_of::<S::f64s>() / size_of::<f64>();
    let (words, width) = (S::as_simd_f64s(&dosages.words).0, dosages.width / lanes);
    let base = simd.splat_f64s(BASE);
    for first in (0..PEOPLE_IN_WORD).step_by(SUMS) {
        let (mut masks, mut scales) = ([base; SUMS], [0.0; SUMS]);
        for k in 0..SUMS {
            let unit = 1_u64 << (2 * (first + k));
            masks[k] = simd.splat_f64s(f64::from_bits(BASE.to_bits() | (3 * unit)));
            scales[k] = (unit as f64).recip();
        }
        for (vector, out) in out.chunks_exact_mut(lanes * PEOPLE_IN_WORD).enumerate() {
            let mut sums = [simd.splat_f64s(0.0); SUMS];
            for &(variant, weight) in terms {
                let (word, weight) = (words[variant * width + vector], simd.splat_f64s(weight));
                for k in 0..SUMS {
                    let count = simd.sub_f64s(simd.and_f64s(word, masks[k]), base);
                    sums[k] = simd.mul_add_e_f64s(weight, count, sums[k]);
                }
            }
            let mut stored = [0.0; SUMS * WORDS_IN_VECTOR];
            S::as_mut_simd_f64s(&mut stored).0[..SUMS].copy_from_slice(&sums);
            for (lane, out) in out.as_chunks_mut::<PEOPLE_IN_WORD>().0.iter_mut().enumerate() {
                for k in 0..SUMS {
                    out[first + k] = stored[k * lanes + lane] * scales[k] - mean;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::bed::Bed;
    use super::*;

    #[test]
    fn sums_are_those_of_unpacked_genotypes_on_any_vector_width() {
        let mut random = fastrand::Rng::with_seed(1);
        let path = std::env::temp_dir().join(format!("epiprism-dosages-{}", std::process::id()));
        for people in [4, 16, 128, 132, 500] {
            let calls = (0..3 * people / 4).map(|_| random.u8(..));
            std::fs::write(&path, Vec::from_iter([0x6c, 0x1b, 0x01].into_iter().chain(calls)))
                .unwrap();
            let genotypes =
                Bed::open([(path.clone(), 3)], people).unwrap().read(&[0, 1, 2]).unwrap();
            let (dosages, terms) = (Dosages::new(genotypes, 3), [(2, 0.3), (0, -1.7)]);
            let (mut expected, mut counts) = (vec![0.0; people], vec![0.0; people]);
            for (variant, weight) in terms {
                dosages.genotypes.counts(variant, MISSING_COUNT, &mut counts);
                expected.iter_mut().zip(&counts).for_each(|(sum, count)| *sum += weight * count);
            }
            let check = |sum: &dyn Fn(&mut [f64])| {
                let mut sums = vec![f64::NAN; dosages.padded_people()];
                sum(&mut sums);
                assert!(expected.iter().zip(sums).all(|(a, b)| (a - b).abs() < 1e-13));
            };
            check(&|out| sum_counts(&dosages, &terms, 0.0, out));
            check(&|out| sum_counts_with(pulp::Scalar::new(), &dosages, &terms, 0.0, out));
            check(&|out| sum_counts_with(pulp::Scalar128b, &dosages, &terms, 0.0, out));
            check(&|out| sum_counts_with(pulp::Scalar256b, &dosages, &terms, 0.0, out));
        }
        std::fs::remove_file(path).unwrap();
    }
}
