//! A QR factorisation that keeps the order of the columns, as R's `lm` does.

use ndarray::{Array2, ShapeBuilder};

use super::kernels::{add_scaled, dot};
use crate::Columns;

/// A column is dependent when less than this share of its length lies outside the columns before
/// it. The value is `lm`'s.
pub const RANK_TOLERANCE: f64 = 1e-7;

/// X[, kept] = Q R, where `kept` are the columns that do not depend on those before them.
///
/// faer pivots by size, so it could not say that the later of two aliased columns is the one to
/// drop. Gram-Schmidt applied twice is as accurate as Householder's method (Giraud et al. 2005).
#[derive(Debug, Clone)]
pub struct Basis {
    /// Rows x rank, orthonormal and column-major.
    pub q: Array2<f64>,
    /// Rank x rank, upper triangular.
    pub r: Array2<f64>,
    pub kept: Vec<usize>,
}

impl Basis {
    pub fn new(design: &Columns) -> Self {
        let (rows, columns) = (design.nrows(), design.ncols());
        let mut q: Vec<f64> = Vec::with_capacity(rows * columns);
        let mut r = Array2::zeros((columns, columns));
        let mut kept = Vec::new();
        for (index, column) in design.as_slice().iter().enumerate() {
            let rank = kept.len();
            let mut rest = column.to_vec();
            r.column_mut(rank).fill(0.0);
            for earlier in (0..rank).chain(0..rank) {
                let direction = &q[earlier * rows..(earlier + 1) * rows];
                let share = dot(direction, &rest);
                add_scaled(&mut rest, -share, direction);
                r[[earlier, rank]] += share;
            }
            let length = dot(&rest, &rest).sqrt();
            if length > RANK_TOLERANCE * dot(column, column).sqrt() {
                q.extend(rest.iter().map(|x| x / length));
                r[[rank, rank]] = length;
                kept.push(index);
            }
        }
        let rank = kept.len();
        Self {
            q: Array2::from_shape_vec((rows, rank).f(), q).expect("one column per kept index"),
            r: r.slice(ndarray::s![..rank, ..rank]).to_owned(),
            kept,
        }
    }

    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    /// The columns of Q.
    pub fn directions(&self) -> Columns<'_> {
        let values = self.q.as_slice_memory_order().expect("Q is contiguous");
        Columns::from_matrix(values, self.q.nrows(), self.rank())
    }

    /// Turns coordinates on Q into coefficients of the kept columns: x becomes R⁻¹ x.
    pub fn solve(&self, x: &mut [f64]) {
        for i in (0..self.rank()).rev() {
            let known: f64 = (i + 1..self.rank()).map(|j| self.r[[i, j]] * x[j]).sum();
            x[i] = (x[i] - known) / self.r[[i, i]];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_later_of_aliased_columns_is_dropped_and_the_rest_are_reproduced() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut columns: Vec<Vec<f64>> =
            (0..5).map(|_| (0..37).map(|_| random.f64()).collect()).collect();
        columns[2] = columns[0].iter().zip(&columns[1]).map(|(a, b)| a - 2.0 * b).collect();
        let basis = Basis::new(&Columns::new(columns.iter().map(Vec::as_slice).collect()).unwrap());
        assert_eq!(basis.kept, [0, 1, 3, 4]);
        let identity = basis.q.t().dot(&basis.q) - Array2::<f64>::eye(4);
        assert!(identity.iter().all(|x| x.abs() < 1e-14));
        for ((i, j), x) in basis.q.dot(&basis.r).indexed_iter() {
            assert!((x - columns[basis.kept[j]][i]).abs() < 1e-14);
        }
    }
}
