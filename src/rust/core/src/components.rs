//! The samples-by-samples cross-product of a table of probes, from which its principal components
//! and its random-matrix dimension both follow. The table is read once, a block at a time.

mod eigen;
mod tridiagonal;

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};

pub use self::eigen::{Eigen, eigen};
use crate::linalg::{Basis, RANK_TOLERANCE};
use crate::linear::Seen;
use crate::{Columns, Job, Result};

/// The probes prepared together.
const TILE: usize = 512;
/// The distance between the columns of a tile. A power of two would crowd the cache.
const STRIDE: usize = TILE + 8;
/// The columns of the cross-product that one piece of work fills.
const PANEL: usize = 256;
/// The doubles set aside for tiles, and again for partial sums.
const BUDGET: usize = 1 << 21;

/// Z'Z, where a row of Z is a probe less its mean, with 0 for a missing value; then, on request,
/// less its fit on covariates, and divided by its standard deviation (with divisor n).
pub struct CrossProduct {
    samples: usize,
    covariates: Option<Basis>,
    standardise: bool,
    /// Lower triangles that add up to Z'Z. There are several, so that threads have work when
    /// samples are few, but their number depends on the samples alone.
    partial_sums: Vec<Vec<f64>>,
    tiles: Vec<Vec<f64>>,
    pub totals: Totals,
}

#[derive(Debug, Clone, Default)]
pub struct Totals {
    /// The probes that vary. The others are rows of zeros.
    pub probes: usize,
    pub seen: Seen,
    /// The column sums of Z.
    pub sums: Vec<f64>,
}

impl CrossProduct {
    /// `covariates` has a row for each sample, and must include an intercept.
    pub fn new(samples: usize, covariates: Option<&Columns>, standardise: bool) -> Self {
        let square = samples * samples;
        Self {
            samples,
            covariates: covariates.map(Basis::new),
            standardise,
            partial_sums: (0..(BUDGET / square).clamp(1, 8)).map(|_| vec![0.0; square]).collect(),
            tiles: vec![Vec::new(); (BUDGET / (STRIDE * samples)).clamp(2, 16)],
            totals: Totals { sums: vec![0.0; samples], ..Totals::default() },
        }
    }

    /// A rough guess of the seconds that one thread needs for `probes`.
    pub fn seconds(&self, probes: usize) -> f64 {
        (probes * self.samples) as f64 * (3e-9 + 3e-11 * self.samples as f64)
    }

    pub fn add(&mut self, data: &Columns, job: &Job) -> Result<()> {
        let mut tiles = std::mem::take(&mut self.tiles);
        let ranges: Vec<_> = (0..data.nrows())
            .step_by(TILE)
            .map(|first| first..data.nrows().min(first + TILE))
            .collect();
        for ranges in ranges.chunks(tiles.len()) {
            let prepare = |(): &mut (), (tile, rows)| Ok(self.prepare(data, rows, tile));
            for totals in job.map(tiles.iter_mut().zip(ranges), || (), prepare)? {
                self.totals.probes += totals.probes;
                self.totals.seen = self.totals.seen.and(totals.seen);
                self.totals.sums.iter_mut().zip(totals.sums).for_each(|(sum, part)| *sum += part);
            }
            let views: Vec<_> = (tiles.iter().zip(ranges))
                .map(|(tile, rows)| view(tile, self.samples).subrows(0, rows.len()))
                .collect();
            self.multiply(&views, job)?;
            job.advance(ranges.iter().map(Range::len).sum());
        }
        self.tiles = tiles;
        Ok(())
    }

    /// Writes the whole symmetric matrix.
    pub fn write(&self, out: &mut [f64], job: &Job) -> Result<()> {
        const BAND: usize = 32;
        let n = self.samples;
        let fill = |(): &mut (), (first, band): (usize, &mut [f64])| {
            for i in 0..n {
                for (j, column) in (first..).zip(band.chunks_mut(n)) {
                    let lower = i.min(j) * n + i.max(j);
                    column[i] = self.partial_sums.iter().map(|sum| sum[lower]).sum();
                }
            }
            Ok(())
        };
        job.map((0..).step_by(BAND).zip(out.chunks_mut(BAND * n)), || (), fill).map(drop)
    }

    /// Turns some rows of the data into rows of Z.
    fn prepare(&self, data: &Columns, rows: &Range<usize>, tile: &mut Vec<f64>) -> Totals {
        tile.resize(STRIDE * self.samples, 0.0);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let (means, seen) = centre(data, rows, tile);
                let mut squares = row_squares(tile, rows.len());
                let n = self.samples as f64;
                // What is left of a constant probe, or of one that the covariates explain, is
                // rounding error.
                let floors: Vec<f64> = (squares.iter().zip(means))
                    .map(|(square, mean)| RANK_TOLERANCE.powi(2) * square + 1e-26 * n * mean * mean)
                    .collect();
                if let Some(basis) = &self.covariates {
                    take_out(basis, tile, rows.len());
                    squares = row_squares(tile, rows.len());
                }
                let factor = |(&square, floor): (&f64, f64)| match square > floor {
                    true if self.standardise => (n / square).sqrt(),
                    varies => f64::from(u8::from(varies)),
                };
                let factors: Vec<f64> = squares.iter().zip(floors).map(factor).collect();
                let probes = factors.iter().filter(|&&factor| factor > 0.0).count();
                let ones = vec![1.0; rows.len()];
                let scale_and_sum = |column: &mut [f64]| {
                    column.iter_mut().zip(&factors).for_each(|(z, factor)| *z *= factor);
                    crate::linalg::kernels::dot(&column[..ones.len()], &ones)
                };
                Totals { probes, seen, sums: tile.chunks_mut(STRIDE).map(scale_and_sum).collect() }
            },
        )
    }

    fn multiply(&mut self, tiles: &[MatRef<f64>], job: &Job) -> Result<()> {
        let (n, parts) = (self.samples, self.partial_sums.len());
        let pieces = self.partial_sums.iter_mut().enumerate().flat_map(|(part, sum)| {
            (0..).step_by(PANEL).zip(sum.chunks_mut(PANEL * n)).map(move |panel| (part, panel))
        });
        let work = |(): &mut (), (part, (first, panel)): (usize, (usize, &mut [f64]))| {
            let width = panel.len() / n;
            for tile in tiles.iter().skip(part).step_by(parts) {
                let out = MatMut::from_column_major_slice_mut(panel, n, width);
                let (diagonal, below) = out.subrows_mut(first, n - first).split_at_row_mut(width);
                let (own, later) = tile.subcols(first, n - first).split_at_col(width);
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                let left = own.transpose();
                triangular::matmul(
                    diagonal,
                    lower,
                    Accum::Add,
                    left,
                    full,
                    own,
                    full,
                    1.0,
                    Par::Seq,
                );
                matmul(below, Accum::Add, later.transpose(), own, 1.0, Par::Seq);
            }
            Ok(())
        };
        job.map(pieces, || (), work).map(drop)
    }
}

fn view(tile: &[f64], samples: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(tile, STRIDE, samples)
}

/// Fills the tile with the probes less their means. Gives the means, and what else was seen.
#[inline(always)]
fn centre(data: &Columns, rows: &Range<usize>, tile: &mut [f64]) -> (Vec<f64>, Seen) {
    let (mut means, mut counts, mut infinite) = (vec![0.0; rows.len()], vec![0.0; rows.len()], 0);
    let (mut lows, mut highs) = (means.clone(), means.clone());
    for column in data.as_slice() {
        let totals = means.iter_mut().zip(&mut counts).zip(lows.iter_mut().zip(&mut highs));
        for (&x, ((sum, count), (low, high))) in column[rows.clone()].iter().zip(totals) {
            let known = if x.is_finite() { x } else { 0.0 };
            *sum += known;
            *low = if known < *low { known } else { *low };
            *high = if known > *high { known } else { *high };
            *count += if x.is_finite() { 1.0 } else { 0.0 };
            infinite += usize::from(x.is_infinite());
        }
    }
    means.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= f64::max(count, 1.0));
    for (column, out) in data.as_slice().iter().zip(tile.chunks_mut(STRIDE)) {
        for ((z, &x), mean) in out.iter_mut().zip(&column[rows.clone()]).zip(&means) {
            *z = if x.is_finite() { x - mean } else { 0.0 };
        }
    }
    let (low, high) = (lows.into_iter().fold(0.0, f64::min), highs.into_iter().fold(0.0, f64::max));
    (means, Seen { low, high, infinite })
}

#[inline(always)]
fn row_squares(tile: &[f64], rows: usize) -> Vec<f64> {
    let mut squares = vec![0.0; rows];
    for column in tile.chunks(STRIDE) {
        squares.iter_mut().zip(column).for_each(|(square, z)| *square += z * z);
    }
    squares
}

/// Z becomes Z − Z Q Q'.
fn take_out(basis: &Basis, tile: &mut [f64], rows: usize) {
    let (samples, rank) = basis.q.dim();
    let q = basis.q.as_slice_memory_order().expect("Q is contiguous");
    let q = MatRef::from_column_major_slice(q, samples, rank);
    let coordinates = view(tile, samples).subrows(0, rows) * q;
    let z = MatMut::from_column_major_slice_mut(tile, STRIDE, samples).subrows_mut(0, rows);
    matmul(z, Accum::Add, coordinates, q.transpose(), -1.0, Par::Seq);
}
