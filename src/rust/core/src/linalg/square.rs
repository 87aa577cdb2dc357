//! A small square system A x = b, with two ways to solve it in place.

use pulp::Simd;

use super::lanes::{Lanes, Padded, WIDTH, vectors, vectors_mut};

/// A matrix of order n, stored by columns, and its right-hand side as column n.
#[derive(Debug, Clone)]
pub struct Square {
    order: usize,
    stride: usize,
    values: Padded,
}

impl Square {
    pub fn zeros(order: usize) -> Self {
        let stride = order.next_multiple_of(WIDTH);
        Self { order, stride, values: Padded::zeros(stride * (order + 1)) }
    }

    pub fn identity(order: usize) -> Self {
        let mut square = Self::zeros(order);
        (0..order).for_each(|i| square.column_mut(i)[i] = 1.0);
        square
    }

    #[inline(always)]
    pub fn order(&self) -> usize {
        self.order
    }

    /// A column, padded with zeros.
    #[inline(always)]
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn rhs(&self) -> &[f64] {
        self.column(self.order)
    }

    #[inline(always)]
    pub fn rhs_mut(&mut self) -> &mut [f64] {
        self.column_mut(self.order)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.values.copy_from_slice(&other.values);
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Copies the lower triangle to the upper.
    pub fn mirror(&mut self) {
        let values = &mut *self.values;
        for j in 0..self.order {
            for i in 0..j {
                values[j * self.stride + i] = values[i * self.stride + j];
            }
        }
    }

    /// Factors the lower triangle of a symmetric matrix as L D Lᵀ, for `solve`. False if a pivot
    /// is not above `floor`. The right-hand side is left alone.
    pub fn factor(&mut self, floor: f64) -> bool {
        self.eliminate(self.order, floor)
    }

    /// As `factor`, for the first `count` unknowns only. The rest of the lower triangle becomes the
    /// matrix of the other unknowns (the Schur complement).
    pub fn eliminate(&mut self, count: usize, floor: f64) -> bool {
        eliminate(self, count, floor)
    }

    /// After `factor`, x becomes A⁻¹ x.
    pub fn solve(&self, x: &mut [f64]) {
        self.forward(x, self.order);
        self.backward(x, self.order);
    }

    /// After `eliminate`, makes the rest of x the right-hand side of the other unknowns.
    pub fn forward(&self, x: &mut [f64], count: usize) {
        // Column k holds 1 / d_k on the diagonal and d_k l_k below it.
        for k in 0..count {
            let column = &self.column(k)[..self.order];
            let scaled = x[k] * column[k];
            x[k + 1..].iter_mut().zip(&column[k + 1..]).for_each(|(x, a)| *x -= scaled * a);
        }
    }

    /// After `forward`, and with the other unknowns put into x, finds the eliminated ones.
    pub fn backward(&self, x: &mut [f64], count: usize) {
        for k in (0..count).rev() {
            let column = &self.column(k)[..self.order];
            let later = column[k + 1..].iter().zip(&x[k + 1..self.order]).rev();
            x[k] = later.fold(x[k], |rest, (a, x)| rest - a * x) * column[k];
        }
    }

    /// Reads the system as y = b + A x, and exchanges the roles of x_k and y_k (a principal pivot).
    /// Doing it twice changes nothing; doing it for every k inverts A.
    pub fn exchange(&mut self, k: usize) {
        exchange(self, k);
    }
}

/// y += factor x, on padded columns.
#[inline(always)]
fn add_column<S: Simd>(simd: S, y: &mut [f64], factor: f64, x: &[f64]) {
    let factor = Lanes::splat(simd, factor);
    for (y, &x) in vectors_mut::<S>(y).iter_mut().zip(vectors::<S>(x)) {
        *y = Lanes(simd, *y).plus_product(factor, Lanes(simd, x)).1;
    }
}

#[pulp::with_simd(eliminate = pulp::Arch::new())]
#[inline(always)]
fn eliminate_with<S: Simd>(simd: S, square: &mut Square, count: usize, floor: f64) -> bool {
    let (order, stride) = (square.order, square.stride);
    let mut rest = &mut square.values[..order * stride];
    for k in 0..count {
        let (pivot_column, later) = rest.split_at_mut(stride);
        if pivot_column[k] <= floor || !pivot_column[k].is_finite() {
            return false;
        }
        let inverse = 1.0 / pivot_column[k];
        for j in k + 1..order {
            let from = j - j % WIDTH;
            let column = &mut later[(j - k - 1) * stride..][from..stride];
            add_column(simd, column, -pivot_column[j] * inverse, &pivot_column[from..]);
        }
        pivot_column[k] = inverse;
        rest = later;
    }
    true
}

#[pulp::with_simd(exchange = pulp::Arch::new())]
#[inline(always)]
fn exchange_with<S: Simd>(simd: S, square: &mut Square, k: usize) {
    let (order, stride) = (square.order, square.stride);
    let (before, rest) = square.values.split_at_mut(k * stride);
    let (pivot_column, after) = rest.split_at_mut(stride);
    let inverse = 1.0 / pivot_column[k];
    for (part, count) in [(before, k), (after, order - k)] {
        for j in 0..count {
            let column = &mut part[j * stride..][..stride];
            let factor = -column[k] * inverse;
            add_column(simd, column, factor, pivot_column);
            column[k] = factor;
        }
    }
    for x in vectors_mut::<S>(pivot_column) {
        *x = (Lanes(simd, *x) * Lanes::splat(simd, inverse)).1;
    }
    pivot_column[k] = inverse;
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;

    #[test]
    fn factoring_and_exchanging_both_solve_the_system() {
        let mut random = fastrand::Rng::with_seed(2);
        for order in [1, 3, 8, 13, 21] {
            let x = Array2::from_shape_fn((50, order), |_| random.f64() - 0.5);
            let (gram, truth) = (x.t().dot(&x), Array1::from_shape_fn(order, |_| random.f64()));
            let mut b = gram.dot(&truth).to_vec();
            let mut factored = Square::zeros(order);
            gram.indexed_iter().for_each(|((i, j), a)| factored.column_mut(j)[i] = *a);
            factored.rhs_mut()[..order].copy_from_slice(&b);
            let mut exchanged = factored.clone();
            assert!(factored.factor(0.0));
            factored.solve(&mut b);
            (0..order).for_each(|k| exchanged.exchange(k));
            for k in 0..order {
                assert!((b[k] - truth[k]).abs() < 1e-12);
                assert!((exchanged.rhs()[k] + truth[k]).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn a_singular_matrix_is_refused() {
        let mut square = Square::zeros(2);
        (0..2).for_each(|j| square.column_mut(j)[..2].fill(1.0));
        assert!(!square.factor(1e-12));
    }
}
