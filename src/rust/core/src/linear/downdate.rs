//! Taking a probe's missing samples out of a fit, without refitting.
//!
//! Leaving out the samples S is the same as giving each a column of its own. With M = I − Q_S Q_S'
//! and e the residuals at S of a fit to any filled-in values,
//!
//! ```text
//! RSS -= e'M⁻¹e        v'y -= v_S'M⁻¹e        v'v += v_S'M⁻¹v_S  (for an outcome, -=)
//! ```
//!
//! When S outnumbers the rank, the smaller system comes from M⁻¹ = I + Q_S (I − Q_S'Q_S)⁻¹ Q_S'.

use pulp::Simd;

use super::model::Fit;
use super::{LEAST_SHARE, Model};
use crate::linalg::kernels::{add_scaled_with, dot, dot_with};
use crate::linalg::lanes::{Lanes, Padded, WIDTH, vectors, vectors_mut};

/// A row for each sample: its row of Q, then each readout's entry and a place for its residual.
pub(super) struct SampleRows {
    values: Vec<f64>,
    /// The widths of the two parts.
    left: usize,
    right: usize,
}

fn part_widths(model: &Model) -> (usize, usize) {
    (model.rank().next_multiple_of(WIDTH), (model.readouts() + 1).next_multiple_of(WIDTH))
}

impl SampleRows {
    /// `ones_residual` is the residual of a constant 1 on the design.
    pub fn new(model: &Model, ones_residual: &[f64]) -> Self {
        let (rank, readouts) = (model.rank(), model.readouts());
        let (left, right) = part_widths(model);
        let mut values = vec![0.0; model.samples * (left + right)];
        for (sample, row) in values.chunks_mut(left + right).enumerate() {
            let (q, v) = row.split_at_mut(left);
            for (index, q) in q[..rank].iter_mut().enumerate() {
                *q = model.direction(index)[sample];
            }
            for (readout, v) in v[..readouts].iter_mut().enumerate() {
                *v = match readout.checked_sub(model.terms) {
                    None => dot(model.weights_of(readout), &q[..rank]),
                    Some(outcome) => model.direction(rank + outcome)[sample],
                };
            }
            v[readouts] = ones_residual[sample];
        }
        Self { values, left, right }
    }
}

pub(super) struct Downdate {
    /// Q'z of the probe, padded.
    coordinates: Vec<f64>,
    /// The missing samples' rows, with their residuals in place.
    rows: Vec<f64>,
    /// The symmetric system, with the right-hand sides after each row.
    system: Padded,
    /// Q_S', where the system has the size of S.
    transposed: Padded,
    /// v_S'M⁻¹e and v_S'M⁻¹v_S for each readout, and last for e itself.
    products: Padded,
    squares: Padded,
}

/// A probe whose missing values were filled in with `shift`.
pub(super) struct Gaps<'a> {
    pub missing: &'a [u32],
    pub shift: f64,
}

impl Downdate {
    pub fn new(model: &Model) -> Self {
        let (left, right) = part_widths(model);
        Self {
            coordinates: vec![0.0; left],
            rows: Vec::new(),
            system: Padded::zeros(left * (left + right)),
            transposed: Padded::zeros(left * left),
            products: Padded::zeros(right),
            squares: Padded::zeros(right),
        }
    }

    /// Corrects `fit`, or gives false if the design is nearly singular without these samples.
    pub fn apply(
        &mut self,
        model: &Model,
        samples: &SampleRows,
        gaps: Gaps,
        coordinates: impl Iterator<Item = f64>,
        fit: &mut Fit,
    ) -> bool {
        self.coordinates[..model.rank()].iter_mut().zip(coordinates).for_each(|(to, c)| *to = c);
        if !solve(self, model, samples, gaps) {
            return false;
        }
        fit.rss -= self.squares[model.readouts()];
        for (product, change) in fit.products.iter_mut().zip(self.products.iter()) {
            *product -= change;
        }
        for (readout, (square, change)) in
            fit.squares.iter_mut().zip(self.squares.iter()).enumerate()
        {
            let before = *square;
            *square += if readout < model.terms { *change } else { -change };
            if *square < LEAST_SHARE * before {
                return false;
            }
        }
        true
    }
}

#[pulp::with_simd(solve = pulp::Arch::new())]
#[inline(always)]
fn solve_with<S: Simd>(
    simd: S,
    space: &mut Downdate,
    model: &Model,
    samples: &SampleRows,
    gaps: Gaps<'_>,
) -> bool {
    let Downdate { coordinates, rows, system, transposed, products, squares } = space;
    let (left, right, residual) = (samples.left, samples.right, model.readouts());
    let (count, width) = (gaps.missing.len(), left + right);
    rows.clear();
    for &sample in gaps.missing {
        let row = &samples.values[sample as usize * width..][..width];
        let e = gaps.shift * row[left + residual] - dot_with(simd, &row[..left], coordinates);
        let place = rows.len() + left + residual;
        rows.extend_from_slice(row);
        rows[place] = e;
    }
    let size = count.min(model.rank());
    let front = size.next_multiple_of(WIDTH);
    let stride = front + right;
    products.fill(0.0);
    squares.fill(0.0);
    system[..front * stride].fill(0.0);
    // The system is I less the cross-product of `factor`, whose identity is added at each pivot.
    let (factor, factor_width) = if count > size {
        for row in rows.chunks_exact(width) {
            accumulate(simd, products, squares, &row[left..], residual);
        }
        (rows.as_slice(), width)
    } else {
        let transposed = &mut transposed[..model.rank() * front];
        transposed.fill(0.0);
        for (i, (row, equation)) in rows.chunks(width).zip(system.chunks_mut(stride)).enumerate() {
            equation[front..].copy_from_slice(&row[left..]);
            for (j, &q) in row[..model.rank()].iter().enumerate() {
                transposed[j * front + i] = q;
            }
        }
        (&*transposed, front)
    };

    // Cholesky's method on the upper triangle and the right-hand sides, `WIDTH` rows at a time.
    for first in (0..size).step_by(WIDTH) {
        let (done, rest) = system.split_at_mut(first * stride);
        let block = &mut rest[..WIDTH * stride];
        subtract_products(simd, block, factor, factor_width, first);
        subtract_products(simd, block, done, stride, first);
        let block = &mut block[..WIDTH.min(size - first) * stride];
        if !eliminate(simd, block, stride, first) {
            return false;
        }
        for row in block.chunks_exact(stride) {
            accumulate(simd, products, squares, &row[front..], residual);
        }
    }
    true
}

/// With e the entry at `residual`: products += e v, and squares += v².
#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    products: &mut [f64],
    squares: &mut [f64],
    v: &[f64],
    residual: usize,
) {
    add_scaled_with(simd, products, v[residual], v);
    for (square, &v) in vectors_mut::<S>(squares).iter_mut().zip(vectors::<S>(v)) {
        *square = simd.mul_add_e_f64s(v, v, *square);
    }
}

/// `block[a][j] -= Σ row[first + a] row[j]` over `rows`, for j from `first` to the rows' width.
#[inline(always)]
fn subtract_products<S: Simd>(
    simd: S,
    block: &mut [f64],
    rows: &[f64],
    width: usize,
    first: usize,
) {
    let block = vectors_mut::<S>(block);
    let stride = block.len() / WIDTH;
    for j in first / S::F64_LANES..width / S::F64_LANES {
        let mut sums = [Lanes::splat(simd, 0.0); WIDTH];
        for row in rows.chunks_exact(width) {
            let entry = Lanes::load(simd, row, j);
            for (sum, &factor) in sums.iter_mut().zip(&row[first..first + WIDTH]) {
                *sum = sum.plus_product(Lanes::splat(simd, factor), entry);
            }
        }
        for (a, sum) in sums.into_iter().enumerate() {
            block[a * stride + j] = simd.sub_f64s(block[a * stride + j], sum.1);
        }
    }
}

/// Finishes the rows of a block, whose diagonal starts at column `first`. False at a small pivot.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, mut block: &mut [f64], stride: usize, first: usize) -> bool {
    let mut diagonal = 0;
    while let Some((row, below)) = block.split_at_mut_checked(stride) {
        let row = &mut row[first..];
        let pivot = 1.0 + row[diagonal];
        if pivot < LEAST_SHARE {
            return false;
        }
        diagonal += 1;
        let per_pivot = 1.0 / pivot;
        for (other, &entry) in below.chunks_exact_mut(stride).zip(&row[diagonal..]) {
            let factor = simd.splat_f64s(-entry * per_pivot);
            for (y, &x) in vectors_mut::<S>(&mut other[first..]).iter_mut().zip(vectors::<S>(row)) {
                *y = simd.mul_add_e_f64s(factor, x, *y);
            }
        }
        let scale = simd.splat_f64s(per_pivot.sqrt());
        for entry in vectors_mut::<S>(row) {
            *entry = simd.mul_f64s(*entry, scale);
        }
        block = below;
    }
    true
}
