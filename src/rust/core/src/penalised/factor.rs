//! A triangular factor that only ever gains rows: K = L S Lᵀ, where S holds signs.
//!
//! A variable is a row with sign +1. It is taken out again by a further row with sign −1, the
//! constraint that holds it fixed. That reads the factor, where a downdate would rewrite it.

use std::ops::Range;

use faer::Par;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use pulp::Simd;

use super::real::{add_with, dot, dots_with};
use super::{Real, Table};

/// The most rows that `append` takes at once.
pub const BLOCK: usize = 64;
/// From this many new rows on, faer's blocked solve repays its copy of the factor.
const MANY_ROWS: usize = 24;

#[derive(Debug, Default)]
pub struct Factor<T> {
    /// Column i holds row i of L.
    rows: Table<T>,
    inverse_diagonal: Vec<T>,
    signs: Vec<T>,
    incoming: Table<T>,
    /// Whether a pivot was lost in rounding, and was raised to keep K invertible.
    pub singular: bool,
}

impl<T: Real> Factor<T> {
    pub fn order(&self) -> usize {
        self.signs.len()
    }

    pub fn expect(&mut self, order: usize) {
        self.rows.expected = order;
    }

    pub fn clear(&mut self) {
        self.signs.clear();
        self.inverse_diagonal.clear();
        self.singular = false;
    }

    /// Adds up to `count` rows of one sign, and stops before any whose pivot clearly has the other.
    /// `fill` writes each row of K as far as its diagonal; the entries before `first` must be 0.
    pub fn append(
        &mut self,
        count: usize,
        sign: f64,
        first: usize,
        fill: impl Fn(usize, &mut [T]),
    ) {
        let old = self.order();
        self.rows.resize(old + count, old + count);
        let mut incoming = std::mem::take(&mut self.incoming);
        incoming.resize(old + count, count);
        for (index, row) in incoming.columns_mut().enumerate() {
            fill(index, &mut row[..=old + index]);
        }
        if count >= MANY_ROWS && old - first >= BLOCK {
            let lower = self.rows.view().transpose().get(first..old, first..old);
            let sides = incoming.view_mut().subrows_mut(first, old - first);
            solve_lower_triangular_in_place(lower, sides, Par::Seq);
        } else {
            forward(self, &mut incoming.columns_mut().collect::<Vec<_>>(), first, first..old);
        }
        for (at, y) in (old..).zip(incoming.columns_mut()) {
            forward(self, &mut [&mut *y], first, old..at);
            let row = &mut self.rows.column_mut(at)[..=at];
            row.iter_mut().zip(&*y).zip(&self.signs).for_each(|((l, &y), &sign)| *l = y * sign);
            let pivot = sign * (y[at] - dot(&row[..at], &y[..at])).widen();
            if pivot < -T::SMALLEST_PIVOT.sqrt() || !pivot.is_finite() {
                break;
            }
            self.singular |= pivot < T::SMALLEST_PIVOT;
            let diagonal = pivot.abs().max(T::SMALLEST_PIVOT).sqrt();
            row[at] = T::narrow(diagonal);
            self.inverse_diagonal.push(T::narrow(1.0 / diagonal));
            self.signs.push(T::narrow(sign));
        }
        self.incoming = incoming;
    }

    /// Turns b into L⁻¹ b, given that its entries before `from` have been turned already. A short
    /// b takes only the first rows.
    pub fn begin_solve(&self, b: &mut [T], from: usize) {
        let span = from..b.len();
        forward(self, &mut [b], 0, span);
    }

    /// K⁻¹ b, from L⁻¹ b.
    pub fn finish_solve(&self, begun: &[T], x: &mut Vec<T>) {
        x.clear();
        x.extend(begun.iter().zip(&self.signs).map(|(&z, &sign)| z * sign));
        backward(self, x);
    }

    #[inline(always)]
    fn four_rows(&self, i: usize) -> [&[T]; 4] {
        let rows = &self.rows;
        [rows.column(i), rows.column(i + 1), rows.column(i + 2), rows.column(i + 3)]
    }
}

/// Forward substitution for the entries `span` of each side, whose entries before `first` are 0.
#[pulp::with_simd(forward = pulp::Arch::new())]
#[inline(always)]
fn forward_with<S: Simd, T: Real>(
    simd: S,
    factor: &Factor<T>,
    sides: &mut [&mut [T]],
    first: usize,
    span: Range<usize>,
) {
    let first = first - first % 16;
    let mut i = span.start;
    while i + 4 <= span.end {
        let [a, b, c, d] = factor.four_rows(i);
        for y in &mut *sides {
            let sums =
                dots_with(simd, [&a[first..], &b[first..], &c[first..], &d[first..]], &y[first..i]);
            let (y, inverse) = (&mut y[i..i + 4], &factor.inverse_diagonal[i..i + 4]);
            y[0] = (y[0] - sums[0]) * inverse[0];
            y[1] = (y[1] - sums[1] - b[i] * y[0]) * inverse[1];
            y[2] = (y[2] - sums[2] - c[i] * y[0] - c[i + 1] * y[1]) * inverse[2];
            y[3] = (y[3] - sums[3] - d[i] * y[0] - d[i + 1] * y[1] - d[i + 2] * y[2]) * inverse[3];
        }
        i += 4;
    }
    for i in i..span.end {
        for y in &mut *sides {
            let [sum] = dots_with(simd, [&factor.rows.column(i)[first..]], &y[first..i]);
            y[i] = (y[i] - sum) * factor.inverse_diagonal[i];
        }
    }
}

/// x becomes L⁻ᵀ x.
#[pulp::with_simd(backward = pulp::Arch::new())]
#[inline(always)]
fn backward_with<S: Simd, T: Real>(simd: S, factor: &Factor<T>, x: &mut [T]) {
    let (zero, whole) = (T::default(), x.len() - x.len() % 4);
    for i in (whole..x.len()).rev() {
        x[i] *= factor.inverse_diagonal[i];
        let minus = [zero - x[i]];
        add_with(simd, &mut x[..i], minus, [factor.rows.column(i)]);
    }
    for i in (0..whole).step_by(4).rev() {
        let rows @ [_, b, c, d] = factor.four_rows(i);
        let ((rest, x), inverse) = (x[..i + 4].split_at_mut(i), &factor.inverse_diagonal[i..i + 4]);
        x[3] *= inverse[3];
        x[2] = (x[2] - d[i + 2] * x[3]) * inverse[2];
        x[1] = (x[1] - d[i + 1] * x[3] - c[i + 1] * x[2]) * inverse[1];
        x[0] = (x[0] - d[i] * x[3] - c[i] * x[2] - b[i] * x[1]) * inverse[0];
        add_with(simd, rest, [zero - x[0], zero - x[1], zero - x[2], zero - x[3]], rows);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;

    #[test]
    fn constrained_variables_take_their_values_and_the_rest_solve_their_equations() {
        let mut random = fastrand::Rng::with_seed(3);
        let x = Array2::from_shape_fn((300, 101), |_| random.f64() - 0.5);
        let (gram, mut factor) = (x.t().dot(&x), Factor::<f64>::default());
        for count in [3, 64, 2, 32] {
            let old = factor.order();
            factor.append(count, 1.0, 0, |r, row| {
                row.iter_mut().enumerate().for_each(|(c, entry)| *entry = gram[[old + r, c]]);
            });
        }
        let fixed = [20, 21, 37, 50, 77, 90, 100];
        factor.append(fixed.len(), -1.0, 20, |r, row| {
            row.fill(0.0);
            row[fixed[r]] = 1.0;
        });
        let b: Vec<f64> = (0..108).map(|_| random.f64()).collect();
        let (mut begun, mut solution) = (b.clone(), Vec::new());
        factor.begin_solve(&mut begun, 0);
        factor.finish_solve(&begun, &mut solution);
        let product = gram.dot(&Array1::from(solution[..101].to_vec()));
        for j in 0..101 {
            let error = match fixed.iter().position(|&k| k == j) {
                Some(r) => solution[j] - b[101 + r],
                None => product[j] - b[j],
            };
            assert!(error.abs() < 1e-11);
        }
    }
}
