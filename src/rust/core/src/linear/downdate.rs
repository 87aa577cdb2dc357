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
use crate::linalg::kernels::{dot, dot_with};

/// Rows are padded to a multiple of the widest vector.
const LANES: usize = 8;

/// A row for each sample: its row of Q, then each readout's entry and a place for its residual.
pub(super) struct SampleRows {
    values: Vec<f64>,
    /// The widths of the two parts.
    left: usize,
    right: usize,
}

impl SampleRows {
    /// `ones_residual` is the residual of a constant 1 on the design.
    pub fn new(model: &Model, ones_residual: &[f64]) -> Self {
        let (rank, readouts) = (model.rank(), model.readouts());
        let (left, right) = (rank.next_multiple_of(LANES), (readouts + 1).next_multiple_of(LANES));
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

#[derive(Default)]
pub(super) struct Downdate {
    /// Q'z of the probe, padded.
    coordinates: Vec<f64>,
    /// The missing samples' rows, with their residuals in place.
    rows: Vec<f64>,
    /// The symmetric system, with the right-hand sides after each row.
    system: Vec<f64>,
    factors: Vec<f64>,
    per_pivot: Vec<f64>,
    /// v_S'M⁻¹e and v_S'M⁻¹v_S for each readout, and last for e itself.
    products: Vec<f64>,
    squares: Vec<f64>,
}

/// A probe whose missing values were filled in with `shift`.
pub(super) struct Gaps<'a> {
    pub missing: &'a [u32],
    pub shift: f64,
}

impl Downdate {
    /// Corrects `fit`, or gives false if the design is nearly singular without these samples.
    pub fn apply(
        &mut self,
        model: &Model,
        samples: &SampleRows,
        gaps: Gaps,
        coordinates: impl Iterator<Item = f64>,
        fit: &mut Fit,
    ) -> bool {
        self.coordinates.clear();
        self.coordinates.extend(coordinates.take(model.rank()));
        self.coordinates.resize(samples.left, 0.0);
        if !solve(self, model, samples, gaps) {
            return false;
        }
        fit.rss -= self.squares[model.readouts()];
        for (product, change) in fit.products.iter_mut().zip(&self.products) {
            *product -= change;
        }
        for (readout, (square, change)) in fit.squares.iter_mut().zip(&self.squares).enumerate() {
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
    let Downdate { coordinates, rows, system, factors, per_pivot, products, squares } = space;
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
    let front = size.next_multiple_of(LANES);
    let stride = front + right;
    for (values, length) in [(&mut *products, right), (squares, right), (system, size * stride)] {
        values.clear();
        values.resize(length, 0.0);
    }
    if count > size {
        for row in rows.chunks_exact(width) {
            accumulate(simd, products, squares, &row[left..], row[left + residual], 1.0);
        }
    }

    // Gaussian elimination on the upper triangle, building each row as it is needed.
    per_pivot.clear();
    for i in 0..size {
        let (done, rest) = system.split_at_mut(i * stride);
        let (row, from) = (&mut rest[..stride], i / LANES * LANES);
        if count > size {
            factors.clear();
            factors.extend(rows.chunks_exact(width).map(|sample| sample[i]));
            subtract_rows(simd, &mut row[from..], factors, rows, width);
        } else {
            let (q, v) = rows[i * width..][..width].split_at(left);
            for (entry, other) in row[i..size].iter_mut().zip(rows[i * width..].chunks_exact(width))
            {
                *entry = -dot_with(simd, q, &other[..left]);
            }
            row[front..].copy_from_slice(v);
        }
        factors.clear();
        factors.extend(done.chunks_exact(stride).zip(&*per_pivot).map(|(row, per)| row[i] * per));
        subtract_rows(simd, &mut row[from..], factors, done, stride);
        let pivot = 1.0 + row[i];
        if pivot < LEAST_SHARE {
            return false;
        }
        per_pivot.push(1.0 / pivot);
        accumulate(simd, products, squares, &row[front..], row[front + residual], 1.0 / pivot);
    }
    true
}

/// products += weight e v, and squares += weight v².
#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    products: &mut [f64],
    squares: &mut [f64],
    v: &[f64],
    e: f64,
    weight: f64,
) {
    let (e, weight) = (simd.splat_f64s(e), simd.splat_f64s(weight));
    let sums = S::as_mut_simd_f64s(products).0.iter_mut().zip(S::as_mut_simd_f64s(squares).0);
    for ((product, square), &v) in sums.zip(S::as_simd_f64s(v).0) {
        let weighted = simd.mul_f64s(weight, v);
        *product = simd.mul_add_e_f64s(weighted, e, *product);
        *square = simd.mul_add_e_f64s(weighted, v, *square);
    }
}

/// Takes from `out` each factor times the end of its row, two vectors at a time.
#[inline(always)]
fn subtract_rows<S: Simd>(simd: S, out: &mut [f64], factors: &[f64], rows: &[f64], width: usize) {
    let (out, rows) = (S::as_mut_simd_f64s(out).0, S::as_simd_f64s(rows).0);
    let width = width / S::F64_LANES;
    let start = width - out.len();
    for (first, pair) in (start..).step_by(2).zip(out.chunks_mut(2)) {
        let last = pair.len() - 1;
        let (mut a, mut b) = (pair[0], pair[last]);
        for (&factor, row) in factors.iter().zip(rows.chunks_exact(width)) {
            let factor = simd.splat_f64s(-factor);
            a = simd.mul_add_e_f64s(factor, row[first], a);
            b = simd.mul_add_e_f64s(factor, row[first + last], b);
        }
        (pair[0], pair[last]) = (a, b);
    }
}
