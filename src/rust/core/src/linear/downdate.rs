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
//! A term's v is Q w, so its v'v is then w'(I − Q_S'Q_S)⁻¹w, and w itself is its right-hand side.
//!
//! M is singular where S is all that a column had, as when both samples of a pair are missing. The
//! rank then falls, and the formulas hold with a generalised inverse if no readout needs that column.

use pulp::Simd;

use super::cholesky::{eliminate, subtract_products};
use super::model::Fit;
use super::{LEAST_SHARE, Model};
use crate::linalg::kernels::dot;
use crate::linalg::lanes::{Lanes, Padded, WIDTH, vectors, vectors_mut};

/// A readout does not need a lost column if less than this share of its square lies there.
const UNNEEDED: f64 = 1e-20;

/// A row for each sample: its row of Q, then each readout's entry and a place for its residual.
pub(super) struct SampleRows {
    values: Padded,
    /// The system of the size of the rank before any sample is missing: 0, and each term's w.
    start: Padded,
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
        let mut values = Padded::zeros(model.samples * (left + right));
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
        let mut start = Padded::zeros(left * (left + right));
        for term in 0..model.terms {
            for (row, &w) in start.chunks_mut(left + right).zip(model.weights_of(term)) {
                row[left + term] = w;
            }
        }
        Self { values, start, left, right }
    }
}

pub(super) struct Downdate {
    /// Q'z of the probe, padded.
    coordinates: Padded,
    /// The missing samples' rows, with their residuals in place.
    rows: Padded,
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
            coordinates: Padded::zeros(left),
            rows: Padded::zeros(0),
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
        let Some(lost) = solve(self, model, samples, gaps) else { return false };
        fit.rank = model.rank() - lost;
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

/// Fills `products` and `squares`, and gives the rank that is lost.
#[pulp::with_simd(solve = pulp::Arch::new())]
#[inline(always)]
fn solve_with<S: Simd>(
    simd: S,
    space: &mut Downdate,
    model: &Model,
    samples: &SampleRows,
    gaps: Gaps<'_>,
) -> Option<usize> {
    let Downdate { coordinates, rows, system, transposed, products, squares } = space;
    let (left, right, residual) = (samples.left, samples.right, model.readouts());
    let (count, width) = (gaps.missing.len(), left + right);
    if rows.len() < count * width {
        *rows = Padded::zeros(2 * count * width);
    }
    let rows = &mut rows[..count * width];
    for (copy, &sample) in rows.chunks_exact_mut(width).zip(gaps.missing) {
        let row = &samples.values[sample as usize * width..][..width];
        let fitted = copy_and_multiply(simd, copy, row, coordinates);
        copy[left + residual] = gaps.shift * row[left + residual] - fitted;
    }
    let front = count.next_multiple_of(WIDTH).min(left);
    let stride = front + right;
    let system = &mut system[..front * stride];
    products.fill(0.0);
    squares.fill(0.0);
    // The system is I less the cross-product of the first `front` columns of `factor`.
    let (factor, factor_width) = if front == left {
        system.copy_from_slice(&samples.start);
        for readout in model.terms..=residual {
            project(simd, system, rows, (left, width), left + readout);
        }
        accumulate(simd, products, squares, rows, width, (model.terms, residual));
        for term in 0..model.terms {
            (products[term], squares[term]) = (0.0, -model.squares[term]);
        }
        (&*rows, width)
    } else {
        system.fill(0.0);
        let transposed = &mut transposed[..model.rank() * front];
        transposed.fill(0.0);
        for (i, (row, equation)) in rows.chunks(width).zip(system.chunks_mut(stride)).enumerate() {
            equation[front..].copy_from_slice(&row[left..]);
            for (column, &q) in transposed.chunks_exact_mut(front).zip(row) {
                column[i] = q;
            }
        }
        (&*transposed, front)
    };

    let mut lost = 0;
    for first in (0..front).step_by(WIDTH) {
        let (done, rest) = system.split_at_mut(first * stride);
        let block = &mut rest[..WIDTH * stride];
        subtract_products(simd, block, factor, factor_width, (first, front));
        if first > 0 {
            subtract_products(simd, block, done, stride, (first, stride));
        }
        let singular = eliminate(simd, block, first)?;
        for (row, _) in block.chunks_exact_mut(stride).zip(singular).filter(|&(_, zero)| zero) {
            if row[front..].iter().zip(&model.squares).any(|(v, square)| v * v > UNNEEDED * square)
            {
                return None;
            }
            row.fill(0.0);
            lost += 1;
        }
    }
    accumulate(simd, products, squares, system, stride, (0, residual));
    Some(lost)
}

/// Copies `row`, and gives the product of its start with `coordinates`.
#[inline(always)]
fn copy_and_multiply<S: Simd>(simd: S, copy: &mut [f64], row: &[f64], coordinates: &[f64]) -> f64 {
    let (mut sum, coordinates) = (Lanes::splat(simd, 0.0), vectors::<S>(coordinates));
    for (j, (copy, &x)) in vectors_mut::<S>(copy).iter_mut().zip(vectors::<S>(row)).enumerate() {
        *copy = x;
        if let Some(&coordinate) = coordinates.get(j) {
            sum = sum.plus_product(Lanes(simd, x), Lanes(simd, coordinate));
        }
    }
    sum.sum()
}

/// Sets a `column` of the system to Q_S' times that column of `rows`.
#[inline(always)]
fn project<S: Simd>(
    simd: S,
    system: &mut [f64],
    rows: &[f64],
    (left, width): (usize, usize),
    column: usize,
) {
    for j in 0..left / S::F64_LANES {
        let mut sum = Lanes::splat(simd, 0.0);
        for row in rows.chunks_exact(width) {
            sum = sum.plus_product(Lanes::splat(simd, row[column]), Lanes::load(simd, row, j));
        }
        let mut entries = [0.0; WIDTH];
        sum.store(&mut entries, 0);
        for (i, &entry) in entries[..S::F64_LANES].iter().enumerate() {
            system[(j * S::F64_LANES + i) * width + column] = entry;
        }
    }
}

/// With v the end of each row, and e its entry at `residual`: products += e v, and squares += v².
/// The entries before `from` may be left out.
#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    products: &mut [f64],
    squares: &mut [f64],
    rows: &[f64],
    width: usize,
    (from, residual): (usize, usize),
) {
    let start = width - products.len();
    for j in from / S::F64_LANES..products.len() / S::F64_LANES {
        let mut sums = (Lanes::load(simd, products, j), Lanes::load(simd, squares, j));
        for row in rows.chunks_exact(width) {
            let v = Lanes::load(simd, row, start / S::F64_LANES + j);
            let e = Lanes::splat(simd, row[start + residual]);
            sums = (sums.0.plus_product(e, v), sums.1.plus_product(v, v));
        }
        sums.0.store(products, j);
        sums.1.store(squares, j);
    }
}
