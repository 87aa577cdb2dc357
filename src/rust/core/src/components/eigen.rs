//! Eigenvalues and leading eigenvectors of a symmetric matrix, in steps short enough to cancel.
//!
//! The decompositions of LAPACK and faer are single calls, which take minutes for a large cohort.
//! Here the matrix is made tridiagonal by blocked Householder reflections (Dongarra, Sorensen and
//! Hammarling 1989), a column at a time.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::tridiagonal::Tridiagonal;
use crate::linalg::kernels::{add_scaled, add_scaled_with, dot, dot_with};
use crate::{Columns, Job, Result};

/// The reflections that are gathered before the rest of the matrix is updated.
const BLOCK: usize = 32;
/// The columns in one piece of work.
const PIECE: usize = 128;

pub struct Eigen {
    /// From the largest down.
    pub values: Vec<f64>,
    /// The unit vectors of the first values, one after another.
    pub vectors: Vec<f64>,
}

/// The `values` largest eigenvalues of a finite matrix, and the vectors of the first `vectors`.
pub fn eigen(matrix: &Columns, values: usize, vectors: usize, job: &Job) -> Result<Eigen> {
    let n = matrix.nrows();
    job.expect(n);
    let mut work = Vec::with_capacity(n * n);
    for column in matrix.as_slice() {
        job.check()?;
        work.extend_from_slice(column);
    }
    let tridiagonal = reduce(&mut work, n, job)?;
    let values = tridiagonal.values(values, job)?;
    let mut vectors = tridiagonal.vectors(&values[..vectors], job)?;
    let reflect_back = |(): &mut (), vectors: &mut [f64]| {
        for (j, column) in work.chunks(n).enumerate().rev() {
            job.check()?;
            let v = &column[j + 1..];
            for x in vectors.chunks_mut(n).map(|x| &mut x[j + 1..]) {
                add_scaled(x, -dot(v, x), v);
            }
        }
        Ok(())
    };
    job.map(vectors.chunks_mut(16 * n), || (), reflect_back)?;
    Ok(Eigen { values, vectors })
}

/// Reads the lower triangle of `a`, and leaves each reflection's v below the diagonal.
fn reduce(a: &mut [f64], n: usize, job: &Job) -> Result<Tridiagonal> {
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    for first in (0..n).step_by(BLOCK) {
        let end = n.min(first + BLOCK);
        // Within a block the matrix is A − L R', where L has columns v, w and R has w, v.
        let (mut left, mut right) = (Vec::<f64>::new(), Vec::<f64>::new());
        for j in first..end {
            let (column, rest) = a[j * n..].split_at_mut(n);
            for (l, r) in left.chunks(n).zip(right.chunks(n)) {
                add_scaled(&mut column[j..], -r[j], &l[j..]);
            }
            diagonal.push(column[j]);
            column[..=j].fill(0.0);
            beside.push(reflection(&mut column[j + 1..]));
            let mut w = trailing_product(rest, column, job)?;
            let (v, below) = (&column[j + 1..], &mut w[j + 1..]);
            for (l, r) in left.chunks(n).zip(right.chunks(n)) {
                add_scaled(below, -dot(&r[j + 1..], v), &l[j + 1..]);
            }
            add_scaled(below, -0.5 * dot(below, v), v);
            left.extend(column.iter().chain(&w));
            right.extend(w.iter().chain(&*column));
        }
        let [left, right] =
            [&left, &right].map(|x| MatRef::from_column_major_slice(x, n, x.len() / n));
        let update = |(): &mut (), (from, piece): (usize, &mut [f64])| {
            let width = piece.len() / n;
            let out = MatMut::from_column_major_slice_mut(piece, n, width).get_mut(from.., ..);
            let (l, r) = (left.get(from.., ..), right.subrows(from, width));
            matmul(out, Accum::Add, l, r.transpose(), -1.0, Par::Seq);
            Ok(())
        };
        job.map((end..).step_by(PIECE).zip(a[end * n..].chunks_mut(PIECE * n)), || (), update)?;
        job.advance(end - first);
    }
    Ok(Tridiagonal::new(diagonal, beside))
}

/// Turns x into the v for which (I − v v') x is 0 but for its first entry, and gives that entry.
fn reflection(x: &mut [f64]) -> f64 {
    let norm = dot(x, x).sqrt();
    if norm < 1e-140 {
        x.fill(0.0);
        return 0.0;
    }
    let entry = -norm.copysign(x[0]);
    x[0] -= entry;
    let scale = (norm * x[0].abs()).sqrt().recip();
    x.iter_mut().for_each(|x| *x *= scale);
    entry
}

/// A v, for the symmetric A whose last columns have their lower parts in `columns`.
fn trailing_product(columns: &[f64], v: &[f64], job: &Job) -> Result<Vec<f64>> {
    let n = v.len();
    let pieces = (n - columns.len() / n..).step_by(PIECE).zip(columns.chunks(PIECE * n));
    let parts =
        job.map(pieces, || (), |(), (first, piece)| Ok(piece_product(piece, &v[first..], n)))?;
    let mut product = vec![0.0; n];
    for part in parts {
        add_scaled(&mut product[n - part.len()..], 1.0, &part);
    }
    Ok(product)
}

#[pulp::with_simd(piece_product = pulp::Arch::new())]
#[inline(always)]
fn piece_product_with<S: pulp::Simd>(simd: S, piece: &[f64], v: &[f64], n: usize) -> Vec<f64> {
    let mut part = vec![0.0; v.len()];
    for (j, column) in piece.chunks(n).enumerate() {
        let lower = &column[n - v.len() + j..];
        part[j] += dot_with(simd, lower, &v[j..]);
        add_scaled_with(simd, &mut part[j + 1..], v[j], &lower[1..]);
    }
    part
}
