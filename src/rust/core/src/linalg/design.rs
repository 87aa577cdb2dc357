//! A tall, thin matrix X that many regressions share.

use pulp::Simd;

use super::Square;
use super::kernels::dot_with;
use super::lanes::{Lanes, Padded, WIDTH, vectors, vectors_mut};
use crate::Columns;

/// X is kept twice: by columns for products with a vector, and by rows for changes to a Gram
/// matrix. Vectors with an entry for each row are [`Padded`].
#[derive(Debug, Clone)]
pub struct Design {
    rows: usize,
    columns: usize,
    by_column: Padded,
    by_row: Padded,
}

impl Design {
    pub fn new(x: &Columns) -> Self {
        let (rows, columns) = (x.nrows(), x.ncols());
        let (height, width) = (rows.next_multiple_of(WIDTH), columns.next_multiple_of(WIDTH));
        let mut by_column = Padded::zeros(height * columns);
        let mut by_row = Padded::zeros(rows * width);
        for (j, column) in x.as_slice().iter().enumerate() {
            by_column[j * height..][..rows].copy_from_slice(column);
            by_row.chunks_exact_mut(width).zip(*column).for_each(|(row, x)| row[j] = *x);
        }
        Self { rows, columns, by_column, by_row }
    }

    pub fn nrows(&self) -> usize {
        self.rows
    }

    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// out = Xᵀ y.
    pub fn project(&self, y: &[f64], out: &mut [f64]) {
        project(self, y, out);
    }

    /// out = y − X coefficients.
    pub fn residuals(&self, y: &[f64], coefficients: &[f64], out: &mut [f64]) {
        residuals(self, y, coefficients, out);
    }

    /// XᵀX, in the lower triangle.
    pub fn gram(&self) -> Square {
        let mut gram = Square::zeros(self.columns);
        self.add_rows(&mut gram, (0..self.rows).map(|row| (row, 1.0, 0.0)));
        gram
    }

    /// For each term (i, w, z), adds w x_i x_iᵀ to the lower triangle of `system` and z x_i to its
    /// right-hand side. The upper triangle becomes undefined.
    pub fn add_rows(
        &self,
        system: &mut Square,
        terms: impl Iterator<Item = (usize, f64, f64)> + Clone,
    ) {
        add_rows(self, system, terms);
    }

    /// For each term (i, z), adds z x_i to the padded vector `sum`.
    pub fn add_multiples(&self, sum: &mut [f64], terms: &[(usize, f64)]) {
        add_multiples(self, sum, terms);
    }
}

#[pulp::with_simd(add_multiples = pulp::Arch::new())]
#[inline(always)]
fn add_multiples_with<S: Simd>(simd: S, x: &Design, sum: &mut [f64], terms: &[(usize, f64)]) {
    let (rows, sum) = (vectors::<S>(&x.by_row), vectors_mut::<S>(sum));
    let width = sum.len();
    // Four rows at a time, so that the sum is loaded and stored a quarter as often.
    for terms in terms.chunks(4) {
        let mut four = [(&rows[..width], Lanes::splat(simd, 0.0)); 4];
        for (slot, &(row, factor)) in four.iter_mut().zip(terms) {
            *slot = (&rows[row * width..][..width], Lanes::splat(simd, factor));
        }
        for (i, sum) in sum.iter_mut().enumerate() {
            let [a, b, c, d] = four;
            let first = (a.1 * Lanes(simd, a.0[i])).plus_product(b.1, Lanes(simd, b.0[i]));
            let second = (c.1 * Lanes(simd, c.0[i])).plus_product(d.1, Lanes(simd, d.0[i]));
            *sum = (Lanes(simd, *sum) + (first + second)).1;
        }
    }
}

#[pulp::with_simd(project = pulp::Arch::new())]
#[inline(always)]
fn project_with<S: Simd>(simd: S, x: &Design, y: &[f64], out: &mut [f64]) {
    for (out, column) in out.iter_mut().zip(x.by_column.chunks_exact(y.len())) {
        *out = dot_with(simd, column, y);
    }
}

#[pulp::with_simd(residuals = pulp::Arch::new())]
#[inline(always)]
fn residuals_with<S: Simd>(simd: S, x: &Design, y: &[f64], coefficients: &[f64], out: &mut [f64]) {
    let (y, out) = (vectors::<S>(y), vectors_mut::<S>(out));
    let (x, coefficients) = (vectors::<S>(&x.by_column), &coefficients[..x.columns]);
    let whole = y.len() - y.len() % 8;
    for start in (0..whole).step_by(8) {
        residual_block::<S, 8>(simd, x, y, coefficients, start, out);
    }
    for start in whole..y.len() {
        residual_block::<S, 1>(simd, x, y, coefficients, start, out);
    }
}

/// `N` vectors of residuals, which stay in registers while the columns go by.
#[inline(always)]
fn residual_block<S: Simd, const N: usize>(
    simd: S,
    x: &[S::f64s],
    y: &[S::f64s],
    coefficients: &[f64],
    start: usize,
    out: &mut [S::f64s],
) {
    let mut block = [y[start]; N];
    block.copy_from_slice(&y[start..start + N]);
    for (j, coefficient) in coefficients.iter().enumerate() {
        let factor = Lanes::splat(simd, -coefficient);
        for (sum, &x) in block.iter_mut().zip(&x[j * y.len() + start..][..N]) {
            *sum = Lanes(simd, *sum).plus_product(factor, Lanes(simd, x)).1;
        }
    }
    out[start..start + N].copy_from_slice(&block);
}

/// Works on tiles of one vector by `WIDTH` columns, each held in registers over all the terms.
#[pulp::with_simd(add_rows = pulp::Arch::new())]
#[inline(always)]
fn add_rows_with<S: Simd, Terms: Iterator<Item = (usize, f64, f64)> + Clone>(
    simd: S,
    x: &Design,
    system: &mut Square,
    terms: Terms,
) {
    let (lines, _) = x.by_row.as_chunks::<WIDTH>();
    let lines_per_row = x.columns.div_ceil(WIDTH);
    let vectors_per_line = WIDTH / S::F64_LANES;
    for vector in 0..x.columns.div_ceil(S::F64_LANES) {
        let (line, part) = (vector / vectors_per_line, vector % vectors_per_line);
        for tile in 0..=line {
            let mut sums = [Lanes::splat(simd, 0.0); WIDTH];
            let mut rhs = Lanes::splat(simd, 0.0);
            for (row, weight, target) in terms.clone() {
                let values = Lanes::load(simd, &lines[row * lines_per_row + line], part);
                let weighted = values * Lanes::splat(simd, weight);
                for (sum, &other) in sums.iter_mut().zip(&lines[row * lines_per_row + tile]) {
                    *sum = sum.plus_product(weighted, Lanes::splat(simd, other));
                }
                rhs = rhs.plus_product(values, Lanes::splat(simd, target));
            }
            for (offset, sum) in sums.into_iter().enumerate() {
                if tile * WIDTH + offset < x.columns {
                    let column = system.column_mut(tile * WIDTH + offset);
                    (Lanes::load(simd, column, vector) + sum).store(column, vector);
                }
            }
            if tile == 0 {
                (Lanes::load(simd, system.rhs(), vector) + rhs).store(system.rhs_mut(), vector);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2, ShapeBuilder};

    use super::*;

    fn check_products(simd: impl Simd) {
        let mut random = fastrand::Rng::with_seed(3);
        for (rows, columns) in [(5, 2), (77, 8), (131, 19)] {
            let x = Array2::from_shape_fn((rows, columns).f(), |_| random.f64());
            let (y, w) = [(); 2].map(|()| Array1::from_shape_fn(rows, |_| random.f64())).into();
            let values = x.as_slice_memory_order().unwrap();
            let design = Design::new(&Columns::from_matrix(values, rows, columns));
            let (mut padded, mut rest) = (Padded::zeros(rows), Padded::zeros(rows));
            padded[..rows].copy_from_slice(y.as_slice().unwrap());

            let (mut system, mut projected) = (Square::zeros(columns), vec![0.0; columns]);
            add_rows_with(simd, &design, &mut system, (0..rows).map(|i| (i, w[i], y[i])));
            system.mirror();
            project_with(simd, &design, &padded, &mut projected);
            residuals_with(simd, &design, &padded, &projected, &mut rest);
            let mut sum = Padded::zeros(columns);
            let terms: Vec<_> = y.iter().copied().enumerate().collect();
            add_multiples_with(simd, &design, &mut sum, &terms);

            let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-10, "{a} and {b}");
            for ((i, j), a) in (&x.t() * &w).dot(&x).indexed_iter() {
                close(system.column(j)[i], *a);
            }
            for (j, a) in x.t().dot(&y).indexed_iter() {
                close(system.rhs()[j], *a);
                close(projected[j], *a);
                close(sum[j], *a);
            }
            for (i, r) in (&y - x.dot(&x.t().dot(&y))).indexed_iter() {
                close(rest[i], *r);
            }
        }
    }

    #[test]
    fn products_agree_with_ndarray_on_every_instruction_set() {
        check_products(pulp::Scalar::new());
        #[cfg(target_arch = "x86_64")]
        {
            pulp::x86::V3::try_new().into_iter().for_each(check_products);
            pulp::x86::V4::try_new().into_iter().for_each(check_products);
        }
    }
}
