//! A QR factorisation that keeps the order of the columns, as R's `lm` does.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ShapeBuilder};

use super::kernels::{add_scaled, dot};
use crate::{Columns, Job, Result};

/// A column is dependent when less than this share of its length lies outside the columns before
/// it. The value is `lm`'s.
pub const RANK_TOLERANCE: f64 = 1e-7;

/// The columns that are taken off the earlier directions together, by matrix products.
const PANEL: usize = 48;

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
        Self::within(design, &Job::default()).expect("nothing can cancel the job")
    }

    /// A rough guess of the seconds that it takes.
    pub fn seconds(design: &Columns) -> f64 {
        3e-10 * design.nrows() as f64 * (design.ncols() as f64).powi(2)
    }

    /// As `new`, for a design that may be wide enough to need cancelling.
    pub fn within(design: &Columns, job: &Job) -> Result<Self> {
        let (rows, columns) = (design.nrows(), design.ncols());
        let mut q: Vec<f64> = Vec::with_capacity(rows * columns);
        let mut r = Array2::zeros((columns, columns));
        let mut kept = Vec::new();
        for (first, panel) in (0..).step_by(PANEL).zip(design.as_slice().chunks(PANEL)) {
            let (before, mut rests) = (kept.len(), panel.concat());
            let shares = take_out_twice(&q, before, &mut rests, panel.len(), job)?;
            for (j, column) in panel.iter().enumerate() {
                let (rank, rest) = (kept.len(), &mut rests[j * rows..][..rows]);
                let mut own = r.column_mut(rank);
                own.fill(0.0);
                own.iter_mut().zip(&shares[j * before..][..before]).for_each(|(r, s)| *r = *s);
                let mut sweep = |rest: &mut [f64], from: usize| {
                    for earlier in from..rank {
                        let direction = &q[earlier * rows..][..rows];
                        let share = dot(direction, rest);
                        add_scaled(rest, -share, direction);
                        own[earlier] += share;
                    }
                };
                let entering = if before > 0 { dot(rest, rest) } else { 0.0 };
                sweep(rest, before);
                // Where little is left, its rounding error along the earlier panels matters.
                let little = before > 0 && dot(rest, rest) < 1e-2 * entering;
                sweep(rest, if little { 0 } else { before });
                let length = dot(rest, rest).sqrt();
                if length > RANK_TOLERANCE * dot(column, column).sqrt() {
                    q.extend(rest.iter().map(|x| x / length));
                    own[rank] = length;
                    kept.push(first + j);
                }
                job.check()?;
            }
        }
        let rank = kept.len();
        Ok(Self {
            q: Array2::from_shape_vec((rows, rank).f(), q).expect("one column per kept index"),
            r: r.slice(ndarray::s![..rank, ..rank]).to_owned(),
            kept,
        })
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

/// Turns the `width` columns of `rests` into their residuals on the `rank` columns of `q`, and
/// gives their coordinates.
fn take_out_twice(
    q: &[f64],
    rank: usize,
    rests: &mut [f64],
    width: usize,
    job: &Job,
) -> Result<Vec<f64>> {
    let (rows, mut shares) = (rests.len() / width, vec![0.0; rank * width]);
    let q = MatRef::from_column_major_slice(q, rows, rank);
    let mut rests = MatMut::from_column_major_slice_mut(rests, rows, width);
    for _ in (0..2).filter(|_| rank > 0) {
        job.check()?;
        let found = q.transpose() * &rests;
        matmul(&mut rests, Accum::Add, q, &found, -1.0, Par::Seq);
        let mut total = MatMut::from_column_major_slice_mut(&mut shares, rank, width);
        total += found;
    }
    Ok(shares)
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

    #[test]
    fn a_wide_design_stays_orthonormal_where_its_columns_nearly_repeat() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut columns: Vec<Vec<f64>> =
            (0..130).map(|_| (0..203).map(|_| random.f64()).collect()).collect();
        for (j, earlier, noise) in [(60, 59, 1e-6), (70, 3, 1e-6), (99, 50, 0.0), (101, 100, 0.0)] {
            columns[j] = columns[earlier].iter().map(|x| x + noise * random.f64()).collect();
        }
        let basis = Basis::new(&Columns::new(columns.iter().map(Vec::as_slice).collect()).unwrap());
        assert!(basis.kept.iter().copied().eq((0..130).filter(|j| ![99, 101].contains(j))));
        let identity = basis.q.t().dot(&basis.q) - Array2::<f64>::eye(128);
        assert!(identity.iter().all(|x| x.abs() < 1e-13));
        for ((i, j), x) in basis.q.dot(&basis.r).indexed_iter() {
            assert!((x - columns[basis.kept[j]][i]).abs() < 1e-13);
        }
    }
}
