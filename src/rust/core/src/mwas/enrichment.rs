//! Pre-ranked gene-set enrichment (Subramanian et al. 2005).
//!
//! Each random draw serves every set size, as its first k genes are a random set of k
//! (Korotkevich et al. 2021).

use pulp::Simd;

use crate::{Job, Result};

/// The running sum of a set that grows, before it is scaled. `sizes` are the absolute scores of all
/// genes by rank.
#[derive(Default)]
struct Walk {
    /// In rising order.
    ranks: Vec<usize>,
    /// For each member, the other genes above it, and the members' sizes above it and down to it.
    fallen: Vec<f64>,
    before: Vec<f64>,
    after: Vec<f64>,
}

impl Walk {
    fn of(ranks: &[usize], size: impl Fn(usize) -> f64) -> Self {
        let mut walk = Self::default();
        ranks.iter().for_each(|&rank| walk.insert(rank, size(rank)));
        walk
    }

    #[inline(always)]
    fn insert(&mut self, rank: usize, size: f64) {
        let at = self.ranks.partition_point(|&other| other < rank);
        let before = at.checked_sub(1).map_or(0.0, |above| self.after[above]);
        self.ranks.insert(at, rank);
        for (values, own, change) in [
            (&mut self.fallen, (rank - at) as f64, -1.0),
            (&mut self.before, before, size),
            (&mut self.after, before + size, size),
        ] {
            values.insert(at, own);
            values[at + 1..].iter_mut().for_each(|value| *value += change);
        }
    }

    /// The scales of a rise and a fall among so many genes. `None` if every member's size is 0.
    #[inline(always)]
    fn scales(&self, genes: usize) -> Option<(f64, f64)> {
        let total = self.after.last().filter(|total| total.is_normal())?;
        Some((total.recip(), ((genes - self.ranks.len()) as f64).recip()))
    }

    /// The furthest excursion from 0, with its sign; 0 on a tie.
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, (rise, fall): (f64, f64)) -> f64 {
        let (fallen, fallen_tail) = S::as_simd_f64s(&self.fallen);
        let (before, before_tail) = S::as_simd_f64s(&self.before);
        let (after, after_tail) = S::as_simd_f64s(&self.after);
        let tails = (
            (&simd.partial_load_f64s(fallen_tail), &simd.partial_load_f64s(before_tail)),
            &simd.partial_load_f64s(after_tail),
        );
        let (rise, fall) = (simd.splat_f64s(rise), simd.splat_f64s(-fall));
        let (mut top, mut bottom) = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
        for ((&fallen, &before), &after) in fallen.iter().zip(before).zip(after).chain([tails]) {
            let down = simd.mul_f64s(fallen, fall);
            top = simd.max_f64s(top, simd.mul_add_e_f64s(after, rise, down));
            bottom = simd.min_f64s(bottom, simd.mul_add_e_f64s(before, rise, down));
        }
        match (simd.reduce_max_f64s(top), simd.reduce_min_f64s(bottom)) {
            (top, bottom) if top + bottom > ROUNDING => top,
            (top, bottom) if top + bottom < -ROUNDING => bottom,
            _ => 0.0,
        }
    }
}

/// The running sum's furthest excursion from 0, and the member at which it is reached.
///
/// `members` are ranks in rising order. If their sizes are all 0, they count alike.
pub fn enrichment_score(members: &[usize], sizes: &[f64]) -> (f64, usize) {
    let mut walk = Walk::of(members, |rank| sizes[rank]);
    if walk.scales(sizes.len()).is_none() {
        walk = Walk::of(members, |_| 1.0);
    }
    let Some((rise, fall)) = walk.scales(sizes.len()) else { return (0.0, 0) };
    let score = walk.score(pulp::Scalar::new(), (rise, fall));
    let risen = if score < 0.0 { &walk.before } else { &walk.after };
    let mut heights = risen.iter().zip(&walk.fallen).map(|(up, down)| up * rise - down * fall);
    (score, heights.position(|height| (height - score).abs() < ROUNDING).unwrap_or(0))
}

/// The scores of the first so many genes of `draw`, for each of the rising `counts`.
#[pulp::with_simd(nested_scores = pulp::Arch::new())]
#[inline(always)]
fn nested_scores_with<S: Simd>(
    simd: S,
    draw: &[usize],
    counts: &[usize],
    sizes: &[f64],
) -> Vec<f64> {
    let (mut walk, mut scores) = (Walk::default(), Vec::with_capacity(counts.len()));
    for &count in counts {
        for &rank in &draw[walk.ranks.len()..count] {
            walk.insert(rank, sizes[rank]);
        }
        scores.push(match walk.scales(sizes.len()) {
            Some(scales) => walk.score(simd, scales),
            None => enrichment_score(&walk.ranks, sizes).0,
        });
    }
    scores
}

const ROUNDING: f64 = 1e-13;

/// What the random sets of one set's size, and with its sign, came to.
#[derive(Debug, Default, Clone, Copy)]
pub struct Null {
    pub same_sign: usize,
    pub as_extreme: usize,
    pub sum: f64,
}

/// `sets` gives each set's size and score. `draws` holds samples of ranks, one after another, each
/// as long as the largest set.
pub fn compare_with_draws(
    sets: &[(usize, f64)],
    sizes: &[f64],
    draws: &[usize],
    job: &Job,
) -> Result<Vec<Null>> {
    let mut counts: Vec<usize> = sets.iter().map(|set| set.0).collect();
    counts.sort_unstable();
    counts.dedup();
    let Some(&largest) = counts.last() else { return Ok(Vec::new()) };
    job.expect(draws.len());
    let score = |(): &mut (), draw: &[usize]| {
        job.advance(largest);
        Ok(nested_scores(draw, &counts, sizes))
    };
    let scores = job.map(draws.chunks_exact(largest), || (), score)?;
    let column = |(): &mut (), j: usize| Ok(scores.iter().map(|row| row[j]).collect::<Vec<_>>());
    let by_count = job.map(0..counts.len(), || (), column)?;
    let compare = |(): &mut (), &(count, observed): &(usize, f64)| {
        let sign = if observed < 0.0 { -1.0 } else { 1.0 };
        let mut null = Null::default();
        for score in by_count[counts.partition_point(|&other| other < count)].iter() {
            null.same_sign += usize::from(sign * score >= 0.0);
            null.as_extreme += usize::from(sign * score >= observed.abs() - ROUNDING);
            null.sum += (sign * score).max(0.0);
        }
        Ok(null)
    };
    job.map(sets, || (), compare)
}
