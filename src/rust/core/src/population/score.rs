//! Weighted sums of beta values.

use crate::stats::MISSING;
use crate::{Columns, Job, Result};

/// One CpG of one score.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub row: usize,
    pub weight: f64,
    /// Stands in for a value that is not finite.
    pub fill: f64,
    /// What the CpG adds to the coverage of a sample that has it.
    pub share: f64,
}

/// Each sample's scores and their coverage, one sample after another. A score with no observed
/// CpG is missing. Samples are summed alone, so a batch changes no digit.
pub fn score_samples(data: &Columns, scores: &[Vec<Term>], job: &Job) -> Result<Vec<(f64, f64)>> {
    let all_scores = |(): &mut (), sample: &&[f64]| {
        Ok(scores.iter().map(|terms| score(sample, terms)).collect::<Vec<_>>())
    };
    Ok(job.map(data.as_slice(), || (), all_scores)?.concat())
}

fn score(sample: &[f64], terms: &[Term]) -> (f64, f64) {
    let (mut sum, mut coverage, mut observed) = (0.0, 0.0, false);
    for term in terms {
        let value = sample[term.row];
        if value.is_finite() {
            sum += term.weight * value;
            coverage += term.share;
            observed = true;
        } else {
            sum += term.weight * term.fill;
        }
    }
    (if observed { sum } else { MISSING }, coverage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_filled_and_a_sample_of_gaps_has_no_score() {
        let values = [0.5, 0.25, f64::NAN, 0.25, f64::INFINITY, f64::NAN];
        let terms = vec![
            Term { row: 0, weight: 2.0, fill: 0.125, share: 0.75 },
            Term { row: 1, weight: -4.0, fill: 0.5, share: 0.25 },
        ];
        let data = Columns::from_matrix(&values, 2, 3);
        let scores = score_samples(&data, &[terms], &Job::default()).unwrap();
        assert_eq!(scores[..2], [(0.0, 1.0), (-0.75, 0.25)]);
        assert!(scores[2].0.is_nan() && scores[2].1 == 0.0);
    }
}
