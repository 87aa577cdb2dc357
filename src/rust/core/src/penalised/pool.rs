//! The products, over all samples, of the predictors that screening lets in.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::data::pieces;
use super::fold::Problem;
use super::{Real, Table};
use crate::linalg::kernels::dot;
use crate::{Job, Result, memory};

const ABSENT: usize = usize::MAX;
/// As for a working set, of which the pool holds several.
const LARGEST_LEAP: usize = 10_000;

pub fn require_memory(bytes: f64) -> Result<()> {
    let advice = "End the path sooner, with a larger `lambda_ratio`, or use fewer predictors.";
    memory::require(bytes, "The next step of the path", advice)
}

/// The columns of `gram` from `first` on gain `sign` B'B, at least down to the diagonal.
pub fn add_products<T: Real>(
    gram: MatMut<T>,
    block: MatRef<T>,
    first: usize,
    sign: f64,
    job: &Job,
) -> Result<()> {
    const SIDE: usize = 384;
    let (mut tiles, mut right) = (Vec::new(), gram.split_at_col_mut(first).1);
    for columns in pieces(right.ncols(), SIDE) {
        let (mut below, columns) = {
            let (strip, rest) = right.split_at_col_mut(columns.len());
            right = rest;
            (strip, first + columns.start..first + columns.end)
        };
        for rows in pieces(columns.end, SIDE) {
            let (tile, rest) = below.split_at_row_mut(rows.len());
            below = rest;
            tiles.push((tile, block.get(.., rows), block.get(.., columns.clone())));
        }
    }
    job.map(
        tiles,
        || (),
        |(), (tile, left, right)| {
            matmul(tile, Accum::Add, left.transpose(), right, T::narrow(sign), Par::Seq);
            Ok(())
        },
    )?;
    Ok(())
}

/// Predictors over all samples: centred, times the root weights, and of length 1.
#[derive(Default)]
pub struct Standardised<T> {
    pub columns: Table<T>,
    pub lengths: Vec<f64>,
}

impl<T: Real> Standardised<T> {
    /// Adds the `new` predictors, and their correlations to `gram`, down to its diagonal.
    pub fn extend(
        &mut self,
        problem: &Problem,
        new: &[usize],
        gram: &mut Table<T>,
        job: &Job,
    ) -> Result<()> {
        let roots: Vec<f64> =
            problem.regression.weights.iter().map(|weight| weight.sqrt()).collect();
        let (old, size) = (self.lengths.len(), self.lengths.len() + new.len());
        self.columns.expected = gram.expected;
        require_memory(self.columns.growth(roots.len(), size))?;
        self.columns.resize(roots.len(), size);
        gram.resize(size, size);
        let work = new.iter().zip(self.columns.columns_mut().zip(gram.columns_mut()).skip(old));
        let lengths = job.map(
            work,
            || vec![0.0; roots.len()],
            |values, (&j, (column, products))| {
                problem.data.centre(j, 0, values);
                values.iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
                let length = dot(values, values).sqrt();
                let unit = 1.0 / length;
                column
                    .iter_mut()
                    .zip(&*values)
                    .for_each(|(out, value)| *out = T::narrow(value * unit));
                products.fill(T::default());
                Ok(length)
            },
        )?;
        self.lengths.extend(lengths);
        add_products(gram.view_mut(), self.columns.view(), old, 1.0, job)
    }
}

/// The correlations, over all samples, of every predictor that any fit has let in.
pub struct Pool<T> {
    pub places: Vec<usize>,
    pub data: Standardised<T>,
    pub gram: Table<T>,
}

impl<T: Real> Pool<T> {
    pub fn new(predictors: usize) -> Self {
        let (data, gram) = (Standardised::default(), Table::default());
        Self { places: vec![ABSENT; predictors], data, gram }
    }

    pub fn size(&self) -> usize {
        self.data.lengths.len()
    }

    pub fn admit(
        &mut self,
        problem: &Problem,
        predictors: impl Iterator<Item = usize>,
        job: &Job,
    ) -> Result<()> {
        let (old, mut new) = (self.size(), Vec::new());
        for j in predictors {
            if self.places[j] == ABSENT {
                self.places[j] = old + new.len();
                new.push(j);
            }
        }
        self.gram.expected = self.places.len().min(4 * problem.y.len()).min(LARGEST_LEAP);
        let size = old + new.len();
        require_memory(self.gram.growth(size, size))?;
        self.data.extend(problem, &new, &mut self.gram, job)?;
        self.gram.mirror(old);
        Ok(())
    }

    /// As `Data::combine`, in the pool's precision. A sample of no weight gets 0.
    pub fn combine(
        &self,
        problem: &Problem,
        coefficients: &[Vec<(usize, f64)>],
        job: &Job,
    ) -> Result<Table<f64>> {
        const ROWS: usize = 512;
        let (rows, count) = (problem.y.len(), coefficients.len());
        let unit = problem.y.iter().fold(0.0, |largest, y| y.abs().max(largest));
        let mut dense = Table::<T>::zeros(self.size(), count);
        for (column, sparse) in dense.columns_mut().zip(coefficients) {
            for &(j, value) in sparse {
                column[self.places[j]] =
                    T::narrow(value * self.data.lengths[self.places[j]] / unit);
            }
        }
        let blocks = job.map(
            pieces(rows, ROWS),
            || (),
            |(), rows| {
                let mut sums = Table::<T>::zeros(rows.len(), count);
                let columns = self.data.columns.view().get(rows, ..);
                matmul(
                    sums.view_mut(),
                    Accum::Add,
                    columns,
                    dense.view(),
                    T::narrow(1.0),
                    Par::Seq,
                );
                Ok(sums)
            },
        )?;
        let scale = |&weight: &f64| if weight > 0.0 { unit / weight.sqrt() } else { 0.0 };
        let scales: Vec<f64> = problem.regression.weights.iter().map(scale).collect();
        let mut products = Table::zeros(rows, count);
        for (k, column) in products.columns_mut().enumerate() {
            let sums = blocks.iter().flat_map(|sums| sums.column(k)).zip(&scales);
            column.iter_mut().zip(sums).for_each(|(out, (sum, scale))| *out = sum.widen() * scale);
        }
        Ok(products)
    }
}
