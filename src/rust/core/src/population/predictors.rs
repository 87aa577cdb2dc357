//! Pooling the candidate CpGs of several cohorts into the matrix that the lasso takes.

use crate::{Columns, Job, Result};

/// The CpGs that are turned at once. Their cache lines stay in use from one sample to the next.
const TILE: usize = 64;

/// The training samples of one cohort, and the row there of each candidate.
#[derive(Debug)]
pub struct Source<'a> {
    pub samples: Columns<'a>,
    pub rows: Vec<usize>,
}

impl Source<'_> {
    /// Whether any sample has a value, for each candidate.
    pub fn measured(&self) -> impl Iterator<Item = bool> {
        let samples = self.samples.as_slice();
        self.rows.iter().map(|&row| samples.iter().any(|sample| sample[row].is_finite()))
    }
}

/// Of a CpG's observed training values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub mean: f64,
    pub sd: f64,
}

/// Fills `out` (samples x candidates, column-major), with each CpG's mean in its gaps.
pub fn fill_predictors(sources: &[Source], out: &mut [f64], job: &Job) -> Result<Vec<Moments>> {
    let n: usize = sources.iter().map(|source| source.samples.ncols()).sum();
    let fill_tile = |(): &mut (), (tile, out): (usize, &mut [f64])| {
        let samples = sources.iter().flat_map(|source| {
            let rows = &source.rows[tile * TILE..];
            source.samples.as_slice().iter().map(move |sample| (sample, rows))
        });
        for (i, (sample, rows)) in samples.enumerate() {
            for (column, &row) in out.chunks_exact_mut(n).zip(rows) {
                column[i] = sample[row];
            }
        }
        Ok(out.chunks_exact_mut(n).map(fill_gaps).collect::<Vec<_>>())
    };
    Ok(job.map(out.chunks_mut(TILE * n).enumerate(), || (), fill_tile)?.concat())
}

fn fill_gaps(column: &mut [f64]) -> Moments {
    let observed = column.iter().filter(|x| x.is_finite());
    let (sum, count) = observed.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    let mean = sum / count;
    let mut squares = 0.0;
    for x in column {
        if !x.is_finite() {
            *x = mean;
        }
        squares += (*x - mean).powi(2);
    }
    Moments { mean, sd: (squares / f64::max(count - 1.0, 1.0)).sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cohorts_are_stacked_by_their_own_rows_and_gaps_take_the_pooled_mean() {
        let (first, second) = ([0.25, 0.5, f64::NAN, 0.5], [0.5, 0.0, 0.75]);
        let sources = [
            Source { samples: Columns::from_matrix(&first, 2, 2), rows: vec![0, 1] },
            Source { samples: Columns::from_matrix(&second, 3, 1), rows: vec![2, 0] },
        ];
        let mut out = [0.0; 6];
        let moments = fill_predictors(&sources, &mut out, &Job::default()).unwrap();
        assert_eq!(out, [0.25, 0.5, 0.75, 0.5, 0.5, 0.5]);
        assert_eq!(moments[0], Moments { mean: 0.5, sd: 0.125f64.sqrt() });
        assert_eq!(moments[1], Moments { mean: 0.5, sd: 0.0 });
    }
}
