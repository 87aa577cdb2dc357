//! Pre-ranked gene-set enrichment (Subramanian et al. 2005).
//!
//! Each random draw serves every set size, as its first k genes are a random set of k
//! (Korotkevich et al. 2021).

use crate::{Job, Result};

/// The running sum's furthest excursion from 0, and the member at which it is reached.
///
/// `members` are ranks in rising order, and `sizes` the absolute scores of all genes by rank.
pub fn enrichment_score(members: &[usize], sizes: &[f64]) -> (f64, usize) {
    let total: f64 = members.iter().map(|&rank| sizes[rank]).sum();
    let (scale, even) = if total > 0.0 { (total.recip(), 0.0) } else { (0.0, 1.0) };
    let even = even / members.len() as f64;
    let fall = ((sizes.len() - members.len()) as f64).recip();
    let (mut risen, mut top, mut bottom) = (0.0, (0.0, 0), (0.0, 0));
    for (index, &rank) in members.iter().enumerate() {
        let fallen = (rank - index) as i64 as f64 * fall;
        if risen - fallen < bottom.0 {
            bottom = (risen - fallen, index);
        }
        risen += sizes[rank] * scale + even;
        if risen - fallen > top.0 {
            top = (risen - fallen, index);
        }
    }
    match top.0 + bottom.0 {
        lead if lead > ROUNDING => top,
        lead if lead < -ROUNDING => bottom,
        _ => (0.0, 0),
    }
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
    let scores = job.map(draws.chunks_exact(largest), Vec::new, |members, draw| {
        members.clear();
        let score = |&count: &usize| {
            for &rank in &draw[members.len()..count] {
                members.insert(members.partition_point(|&other| other < rank), rank);
            }
            enrichment_score(members, sizes).0
        };
        job.advance(largest);
        Ok(counts.iter().map(score).collect::<Vec<_>>())
    })?;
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
