//! The median absolute residual, found by counting.
//!
//! Robust regression asks for it at every step, and it moves little between steps. A few vector
//! passes that count the values below a guess find it several times faster than a selection.

use pulp::Simd;

use crate::linalg::lanes::{Lanes, vectors};

const MAX_PASSES: usize = 12;

/// The median of |r| over `observed` entries of padded `residuals`. The other entries are 0.
/// `guess` affects only the time taken.
pub fn median_abs(residuals: &[f64], observed: usize, guess: f64) -> f64 {
    // The zeros that stand for nothing sort first. `rank` is that of the upper middle value.
    let rank = residuals.len() - observed + observed / 2;
    let (lower, upper) = search(residuals, rank as f64, observed as f64, guess)
        .unwrap_or_else(|| select(residuals, rank));
    if observed % 2 == 1 { upper } else { 0.5 * (lower + upper) }
}

/// Looks for a cut with exactly `rank` values below it, and gives its two neighbours.
/// Ties at the middle leave no such cut.
#[pulp::with_simd(search = pulp::Arch::new())]
#[inline(always)]
fn search_with<S: Simd>(
    simd: S,
    residuals: &[f64],
    rank: f64,
    observed: f64,
    guess: f64,
) -> Option<(f64, f64)> {
    let (mut low, mut high) = (None, None);
    let mut cut = guess;
    for _ in 0..MAX_PASSES {
        let count = count_below(simd, residuals, cut);
        if count == rank {
            return Some(neighbours(simd, residuals, cut));
        }
        *(if count < rank { &mut low } else { &mut high }) = Some((cut, count));
        cut = match (low, high) {
            (Some((a, below_a)), Some((b, below_b))) => {
                a + (b - a) * (rank - below_a) / (below_b - below_a)
            }
            // Near the median of a half-normal, the share below grows by 0.43 per unit of log cut.
            _ => cut * (1.0 + (rank - count) / (0.4 * observed)).max(0.25),
        };
    }
    None
}

#[inline(always)]
fn count_below<S: Simd>(simd: S, residuals: &[f64], cut: f64) -> f64 {
    let (cut, one) = (Lanes::splat(simd, cut), Lanes::splat(simd, 1.0));
    let mut counts = [Lanes::splat(simd, 0.0); 4];
    let (fours, rest) = vectors::<S>(residuals).as_chunks::<4>();
    for four in fours {
        for (count, &r) in counts.iter_mut().zip(four) {
            *count = Lanes(simd, r).abs().if_below(cut, *count + one, *count);
        }
    }
    for &r in rest {
        counts[0] = Lanes(simd, r).abs().if_below(cut, counts[0] + one, counts[0]);
    }
    ((counts[0] + counts[1]) + (counts[2] + counts[3])).sum()
}

#[inline(always)]
fn neighbours<S: Simd>(simd: S, residuals: &[f64], cut: f64) -> (f64, f64) {
    let cut = Lanes::splat(simd, cut);
    let (mut lower, mut upper) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, f64::INFINITY));
    for &r in vectors::<S>(residuals) {
        let size = Lanes(simd, r).abs();
        lower = size.if_below(cut, lower.max(size), lower);
        upper = size.if_below(cut, upper, upper.min(size));
    }
    (lower.largest(), upper.smallest())
}

fn select(residuals: &[f64], rank: usize) -> (f64, f64) {
    // The bits of non-negative doubles sort as the doubles do.
    let mut sizes: Vec<u64> = residuals.iter().map(|r| r.abs().to_bits()).collect();
    let (below, &mut upper, _) = sizes.select_nth_unstable(rank);
    (f64::from_bits(below.iter().copied().max().unwrap_or(upper)), f64::from_bits(upper))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::lanes::Padded;

    #[test]
    fn it_equals_the_median_by_sorting_whatever_the_guess_and_the_ties() {
        let mut random = fastrand::Rng::with_seed(4);
        for trial in 0..2000 {
            let observed = random.usize(1..200);
            let grain = [1e9, 10.0, 1.0][trial % 3];
            let mut residuals = Padded::zeros(observed + random.usize(0..20));
            residuals[..observed].fill_with(|| ((random.f64() - 0.5) * grain).round() / grain);
            let mut sorted: Vec<f64> = residuals[..observed].iter().map(|r| r.abs()).collect();
            sorted.sort_by(f64::total_cmp);
            random.shuffle(&mut residuals);
            let guess = [0.25, 0.0, 1e6, 0.2][trial % 4];
            let expected = 0.5 * (sorted[(observed - 1) / 2] + sorted[observed / 2]);
            assert_eq!(median_abs(&residuals, observed, guess), expected);
        }
    }
}
