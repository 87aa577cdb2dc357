//! Every score of chosen probes, for reporting.

use super::contrast::{Design, Tile};
use super::moments::TILE;
use crate::stats::tails::t_two_sided;
use crate::{Columns, Job, Result};

/// The columns that `score_probes` fills. `type` counts from 1.
pub const SCORES: [&str; 12] = [
    "type",
    "gap",
    "gap_hypo",
    "gap_hyper",
    "difference",
    "t",
    "df",
    "cohen_d",
    "p",
    "variance_ratio",
    "low",
    "high",
];

/// Fills `out` (probes x `SCORES`, column-major). `target` gives the type that a row is scored for;
/// a row without one is scored for the type with the widest gap. Incomplete rows get NaN.
pub fn score_probes(
    design: &Design,
    data: &Columns,
    target: impl Fn(usize) -> Option<usize> + Sync,
    out: &mut [f64],
    job: &Job,
) -> Result<()> {
    let rows = data.nrows();
    let mut columns: Vec<_> = out.chunks_mut(rows.max(1)).map(|c| c.chunks_mut(TILE)).collect();
    let pieces = (0..rows)
        .step_by(TILE)
        .map(|start| (start, columns.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>()));
    job.expect(rows);
    let score_tile = |tile: &mut Tile, (start, mut out): (usize, Vec<&mut [f64]>)| {
        let len = TILE.min(rows - start);
        tile.load(design, data, start..start + len);
        let mut best = vec![[f64::NAN; 8]; len];
        for k in 0..design.targets() {
            let wanted = |i: &usize| target(start + i).is_none_or(|target| target == k);
            if !(0..len).any(|i| wanted(&i)) {
                continue;
            }
            let c = tile.contrast(design, k);
            for i in (0..len).filter(wanted) {
                if best[i][1].is_nan() || c.gap(i) > best[i][1] {
                    best[i] = [
                        (k + 1) as f64,
                        c.gap(i),
                        c.gap_below[i],
                        c.gap_above[i],
                        c.difference[i],
                        c.t[i],
                        c.df[i],
                        c.cohen_d(i),
                    ];
                }
            }
        }
        let (ratios, total) = (tile.variance_ratio(), tile.total());
        for (i, scores) in best.into_iter().enumerate() {
            let further =
                [t_two_sided(scores[5], scores[6]), ratios[i], total.min[i], total.max[i]];
            for (column, score) in out.iter_mut().zip(scores.into_iter().chain(further)) {
                column[i] = score + tile.unusable[i];
            }
        }
        job.advance(len);
        Ok(())
    };
    job.map(pieces, || Tile::new(design), score_tile).map(drop)
}
