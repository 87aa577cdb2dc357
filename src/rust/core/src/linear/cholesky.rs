//! The steps of Cholesky's method for the small systems of `downdate`, a block of rows at a time.
//!
//! A system is stored by rows, each a whole number of vectors: the upper triangle of a symmetric
//! matrix less its identity, then the right-hand sides. Rows of zeros fill up the last block.

use pulp::Simd;

use super::LEAST_SHARE;
use crate::linalg::lanes::{Lanes, WIDTH, vectors_mut};

/// A pivot this small is the rounding error of a 0.
const ZERO_PIVOT: f64 = 1e-11;

/// `block[a][j] -= Σ row[first + a] row[j]` over `rows`, for j in `first..end`.
#[inline(always)]
pub fn subtract_products<S: Simd>(
    simd: S,
    block: &mut [f64],
    rows: &[f64],
    width: usize,
    (first, end): (usize, usize),
) {
    let block = vectors_mut::<S>(block);
    let stride = block.len() / WIDTH;
    for j in first / S::F64_LANES..end / S::F64_LANES {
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

/// Finishes the rows of a block to the right of its square, which starts at column `first`.
///
/// Gives which rows have a pivot of 0; these are not scaled, and take no part in the later ones.
/// Gives nothing at a pivot that is small but not 0.
#[inline(always)]
pub fn eliminate<S: Simd>(simd: S, block: &mut [f64], first: usize) -> Option<[bool; WIDTH]> {
    let stride = block.len() / WIDTH;
    let mut square = Square { entries: [[0.0; WIDTH]; WIDTH], singular: [false; WIDTH] };
    for (i, row) in square.entries.iter_mut().enumerate() {
        row.copy_from_slice(&block[i * stride + first..][..WIDTH]);
        row[i] += 1.0;
    }
    // As a loop this is not unrolled, and each pivot then waits on memory.
    let scales = [
        square.step::<0>()?,
        square.step::<1>()?,
        square.step::<2>()?,
        square.step::<3>()?,
        square.step::<4>()?,
        square.step::<5>()?,
        square.step::<6>()?,
        square.step::<7>()?,
    ];
    let (factors, scales) = (square.entries, scales.map(f64::sqrt));
    let (block, stride) = (vectors_mut::<S>(block), stride / S::F64_LANES);
    for j in (first + WIDTH) / S::F64_LANES..stride {
        let mut done = [Lanes::splat(simd, 0.0); WIDTH];
        for i in 0..WIDTH {
            let mut x = Lanes(simd, block[i * stride + j]);
            for k in 0..WIDTH {
                if k < i {
                    x = x.plus_product(Lanes::splat(simd, factors[k][i]), done[k]);
                }
            }
            done[i] = x;
            block[i * stride + j] = (x * Lanes::splat(simd, scales[i])).1;
        }
    }
    Some(square.singular)
}

/// The part of a block that lies on the diagonal.
struct Square {
    entries: [[f64; WIDTH]; WIDTH],
    singular: [bool; WIDTH],
}

impl Square {
    /// Takes row `K` out of those below, leaves in it the multiples that were added, and gives the
    /// inverse of its pivot.
    #[inline(always)]
    fn step<const K: usize>(&mut self) -> Option<f64> {
        let row = self.entries[K];
        if row[K] < LEAST_SHARE {
            (self.entries[K], self.singular[K]) = ([0.0; WIDTH], true);
            return (row[K].abs() < ZERO_PIVOT).then_some(1.0);
        }
        let inverse = 1.0 / row[K];
        for i in K + 1..WIDTH {
            self.entries[K][i] = -row[i] * inverse;
            for j in i..WIDTH {
                self.entries[i][j] -= row[i] * row[j] * inverse;
            }
        }
        Some(inverse)
    }
}
