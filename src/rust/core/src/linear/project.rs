//! The one pass over the data: sums and products of a tile of probes.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use pulp::Simd;

use super::{Model, STRIDE, TILE};
use crate::linalg::lanes::{Lanes, Padded, vectors, vectors_mut};
use crate::{Columns, Job, Result};

/// The samples packed for one product, which stay in the cache. Their flags must fit in a double.
const CHUNK: usize = 48;
/// The samples read side by side.
const STREAMS: usize = 8;

/// What a scan noticed of the values.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Seen {
    /// The least and the greatest of 0 and the finite values.
    pub low: f64,
    pub high: f64,
    /// Infinite values, which count as missing.
    pub infinite: usize,
}

impl Seen {
    pub fn and(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            infinite: self.infinite + other.infinite,
        }
    }
}

/// Summaries of z = y − shift, with z = 0 where y is missing. The shift is the probe's first
/// observed value, which keeps a large mean from taking the digits of a small variance.
pub(super) struct Projection {
    pub shift: Padded,
    pub sum: Padded,
    pub sum_of_squares: Padded,
    /// z times each of the model's directions, a column for each.
    pub coordinates: Padded,
    /// The samples that each probe lacks, in order.
    pub missing: Vec<Vec<u32>>,
    packed: Padded,
    /// For each probe, the sum of 2^j over the samples j of a chunk that it lacks.
    flags: Padded,
}

impl Projection {
    pub fn new(model: &Model) -> Self {
        Self {
            shift: Padded::zeros(TILE),
            sum: Padded::zeros(TILE),
            sum_of_squares: Padded::zeros(TILE),
            coordinates: Padded::zeros(STRIDE * (model.rank() + model.readouts() - model.terms)),
            missing: vec![Vec::new(); TILE],
            packed: Padded::zeros(STRIDE * CHUNK.min(model.samples)),
            flags: Padded::zeros(TILE),
        }
    }

    pub fn fill(
        &mut self,
        model: &Model,
        data: &Columns,
        rows: Range<usize>,
        job: &Job,
    ) -> Result<Seen> {
        self.start(data, rows.clone());
        let width = self.coordinates.len() / STRIDE;
        let directions = MatRef::from_column_major_slice(&model.directions, model.samples, width);
        let mut seen = Seen::default();
        for (first, chunk) in (0..).step_by(CHUNK).zip(data.as_slice().chunks(CHUNK)) {
            job.check()?;
            seen = seen.and(pack(self, chunk, rows.clone()));
            self.list_missing(first);
            matmul(
                tile_mut(&mut self.coordinates, rows.len(), width),
                if first == 0 { Accum::Replace } else { Accum::Add },
                tile(&self.packed, rows.len(), chunk.len()),
                directions.subrows(first, chunk.len()),
                1.0,
                Par::Seq,
            );
        }
        Ok(seen)
    }

    fn start(&mut self, data: &Columns, rows: Range<usize>) {
        for values in [&mut self.shift, &mut self.sum, &mut self.sum_of_squares] {
            values.fill(0.0);
        }
        self.missing.iter_mut().for_each(Vec::clear);
        for (shift, row) in self.shift.iter_mut().zip(rows) {
            let mut values = data.as_slice().iter().map(|column| column[row]);
            *shift = values.find(|value| value.is_finite()).unwrap_or(0.0);
        }
    }

    fn list_missing(&mut self, first_sample: usize) {
        for (flags, missing) in self.flags.iter_mut().zip(&mut self.missing) {
            if *flags != 0.0 {
                let mut bits = std::mem::take(flags) as u64;
                while bits != 0 {
                    missing.push(first_sample as u32 + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
        }
    }
}

pub(super) fn tile(values: &[f64], rows: usize, columns: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice_with_stride(values, rows, columns, STRIDE)
}

pub(super) fn tile_mut(values: &mut [f64], rows: usize, columns: usize) -> MatMut<'_, f64> {
    MatMut::from_column_major_slice_mut(&mut values[..STRIDE * columns], STRIDE, columns)
        .subrows_mut(0, rows)
}

/// Writes z for a chunk of samples, and adds it to the sums and flags. No branch depends on the data.
#[pulp::with_simd(pack = pulp::Arch::new())]
#[inline(always)]
fn pack_with<S: Simd>(simd: S, to: &mut Projection, chunk: &[&[f64]], rows: Range<usize>) -> Seen {
    let (zero, one) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
    let (largest, infinity) = (Lanes::splat(simd, f64::MAX), Lanes::splat(simd, f64::INFINITY));
    let (mut low, mut high, mut infinite) = (zero, zero, zero);
    let shifts = vectors::<S>(&to.shift);
    let sums = vectors_mut::<S>(&mut to.sum);
    let squares = vectors_mut::<S>(&mut to.sum_of_squares);
    let flags = vectors_mut::<S>(&mut to.flags);
    let stride = STRIDE / S::F64_LANES;
    let packed = vectors_mut::<S>(&mut to.packed).chunks_mut(STREAMS * stride);
    for (number, (group, packed)) in chunk.chunks(STREAMS).zip(packed).enumerate() {
        let mut streams = [S::as_simd_f64s(&[]); STREAMS];
        for (stream, column) in streams.iter_mut().zip(group) {
            *stream = S::as_simd_f64s(&column[rows.clone()]);
        }
        let first_flag = Lanes::splat(simd, (1_u64 << (number * STREAMS)) as f64);
        for i in 0..rows.len().div_ceil(S::F64_LANES) {
            let (shift, mut flag) = (Lanes(simd, shifts[i]), first_flag);
            let (mut sum, mut square) = (Lanes(simd, sums[i]), Lanes(simd, squares[i]));
            let mut lacking = Lanes(simd, flags[i]);
            for (j, (whole, tail)) in streams[..group.len()].iter().enumerate() {
                let y = if i < whole.len() { whole[i] } else { simd.partial_load_f64s(tail) };
                let (y, size) = (Lanes(simd, y), Lanes(simd, y).abs());
                infinite = infinite + largest.if_below(size, one, zero);
                lacking = lacking + size.if_below(infinity, zero, flag);
                flag = flag + flag;
                let y = size.if_below(infinity, y, shift);
                (low, high) = (low.min(y), high.max(y));
                let z = y - shift;
                (sum, square) = (sum + z, square.plus_product(z, z));
                packed[j * stride + i] = z.1;
            }
            (sums[i], squares[i], flags[i]) = (sum.1, square.1, lacking.1);
        }
    }
    Seen { low: low.smallest(), high: high.largest(), infinite: infinite.sum() as usize }
}
