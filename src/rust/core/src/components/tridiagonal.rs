//! The eigenvalues of a symmetric tridiagonal matrix by bisection, and its eigenvectors by inverse
//! iteration (Golub and Van Loan, Matrix Computations, section 8.4).

use crate::linalg::kernels::{add_scaled, dot};
use crate::{Job, Result};

/// The eigenvalues that are bisected side by side.
const LANES: usize = 32;
/// Vectors whose values are nearer than this share of the norm are made orthogonal explicitly.
const CLUSTER: f64 = 1e-4;

/// The entries are divided by `norm`, so the eigenvalues lie in [−1, 1].
pub struct Tridiagonal {
    diagonal: Vec<f64>,
    /// The entry below each of the diagonal. The last is 0.
    beside: Vec<f64>,
    norm: f64,
}

impl Tridiagonal {
    pub fn new(mut diagonal: Vec<f64>, mut beside: Vec<f64>) -> Self {
        let largest = |x: &[f64]| x.iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
        let norm = largest(&diagonal) + 2.0 * largest(&beside);
        diagonal.iter_mut().chain(&mut beside).for_each(|x| *x /= norm);
        Self { diagonal, beside, norm }
    }

    /// The `count` largest eigenvalues, from the largest down.
    pub fn values(&self, count: usize, job: &Job) -> Result<Vec<f64>> {
        let groups = job.map((0..count).step_by(LANES), || (), |(), rank| Ok(self.bisect(rank)))?;
        Ok(groups.iter().flatten().take(count).map(|value| value * self.norm).collect())
    }

    /// T − x I has as many positive pivots as T has eigenvalues above x.
    fn bisect(&self, first_rank: usize) -> [f64; LANES] {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut x = [0.0; LANES];
                for halvings in 1..=56 {
                    let (mut pivots, mut above, mut square) = ([1.0; LANES], [0.0; LANES], 0.0);
                    for (diagonal, beside) in self.diagonal.iter().zip(&self.beside) {
                        for i in 0..LANES {
                            pivots[i] = diagonal - x[i] - square / pivots[i];
                            above[i] += if pivots[i] >= 0.0 { 1.0 } else { 0.0 };
                        }
                        // After a pivot of 0 the next must be infinite, and not 0 / 0.
                        square = f64::max(beside * beside, 1e-100);
                    }
                    let step = 0.5_f64.powi(halvings);
                    for i in 0..LANES {
                        x[i] += if above[i] > (first_rank + i) as f64 { step } else { -step };
                    }
                }
                x
            },
        )
    }

    /// The unit eigenvectors of `values`, which are in order, one after another.
    pub fn vectors(&self, values: &[f64], job: &Job) -> Result<Vec<f64>> {
        let n = self.diagonal.len();
        let mut vectors = Vec::with_capacity(n * values.len());
        for (k, value) in values.iter().enumerate() {
            let near = values.partition_point(|larger| larger - value > CLUSTER * self.norm);
            // Any start will do that differs between vectors and is orthogonal to none.
            let mut x: Vec<f64> = (1..=n).map(|i| ((k * n + i) as f64).powi(2).sin()).collect();
            for _ in 0..3 {
                job.check()?;
                self.solve(value / self.norm, &mut x);
                // One sweep leaves rounding error, which matters where it removes nearly all.
                for _ in 0..2 {
                    for other in vectors[near * n..].chunks(n) {
                        let overlap = dot(other, &x);
                        add_scaled(&mut x, -overlap, other);
                    }
                }
                let length = dot(&x, &x).sqrt();
                x.iter_mut().for_each(|x| *x /= length);
            }
            vectors.extend(x);
        }
        Ok(vectors)
    }

    /// x becomes (T − shift I)⁻¹ x, by elimination with row exchanges. No pivot is left below ε.
    fn solve(&self, shift: f64, x: &mut [f64]) {
        let n = x.len();
        let floored =
            |[pivot, b, c]: [f64; 3]| [pivot.abs().max(f64::EPSILON).copysign(pivot), b, c];
        let mut upper = Vec::with_capacity(n);
        let mut row = [self.diagonal[0] - shift, self.beside[0], 0.0];
        for i in 1..n {
            let mut next = [self.beside[i - 1], self.diagonal[i] - shift, self.beside[i]];
            if next[0].abs() > row[0].abs().max(f64::EPSILON) {
                std::mem::swap(&mut row, &mut next);
                x.swap(i - 1, i);
            }
            row = floored(row);
            upper.push(row);
            let factor = next[0] / row[0];
            x[i] -= factor * x[i - 1];
            row = [next[1] - factor * row[1], next[2] - factor * row[2], 0.0];
        }
        upper.push(floored(row));
        let mut later = (0.0, 0.0);
        for (x, row) in x.iter_mut().zip(upper).rev() {
            *x = (*x - row[1] * later.0 - row[2] * later.1) / row[0];
            later = (*x, later.0);
        }
    }
}
