//! Gram matrices of the predictors that screening lets in.
//!
//! The products over all samples are taken once, in a [`Pool`]. Each fold subtracts its held-out
//! samples and its unpenalised directions, which costs a tenth as much.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::data::pieces;
use super::fold::{Fold, Problem};
use super::{Real, Table};
use crate::linalg::kernels::dot;
use crate::{Job, Result};

const ABSENT: usize = usize::MAX;

/// The columns of `gram` from `first` on gain `sign` B'B, at least down to the diagonal.
fn add_products<T: Real>(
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

/// The correlations, over all samples, of every predictor that any fit has let in.
pub struct Pool<T> {
    places: Vec<usize>,
    /// Centred, times the root weights, and of length 1.
    columns: Table<T>,
    lengths: Vec<f64>,
    gram: Table<T>,
}

impl<T: Real> Pool<T> {
    pub fn new(predictors: usize) -> Self {
        let (columns, gram) = (Table::default(), Table::default());
        Self { places: vec![ABSENT; predictors], columns, lengths: Vec::new(), gram }
    }

    pub fn size(&self) -> usize {
        self.lengths.len()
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
        let roots: Vec<f64> =
            problem.regression.weights.iter().map(|weight| weight.sqrt()).collect();
        let size = old + new.len();
        self.gram.expected = self.places.len().min(4 * roots.len());
        self.columns.expected = self.gram.expected;
        self.columns.resize(roots.len(), size);
        self.gram.resize(size, size);
        let work =
            new.into_iter().zip(self.columns.columns_mut().zip(self.gram.columns_mut()).skip(old));
        let lengths = job.map(
            work,
            || vec![0.0; roots.len()],
            |values, (j, (column, products))| {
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
        add_products(self.gram.view_mut(), self.columns.view(), old, 1.0, job)?;
        self.gram.mirror(old);
        Ok(())
    }
}

/// One fit's Gram matrix of its working set.
#[derive(Default)]
pub struct WorkingGram<T> {
    pub gram: Table<T>,
    /// What each predictor has in the held-out samples and on the unpenalised directions.
    removed: Table<T>,
}

impl<T: Real> WorkingGram<T> {
    /// Grows to cover `predictors`, which begin with those that it has.
    pub fn extend(
        &mut self,
        problem: &Problem,
        fold: &Fold,
        pool: &Pool<T>,
        predictors: &[usize],
        job: &Job,
    ) -> Result<()> {
        let (old, size, held) = (self.gram.ncols(), predictors.len(), fold.held_out.len());
        let places: Vec<usize> = predictors.iter().map(|&j| pool.places[j]).collect();
        let unit = 1.0 / fold.share.sqrt();
        let scale =
            |(&j, &place): (&usize, &usize)| T::narrow(pool.lengths[place] * fold.scales[j] * unit);
        let scales: Vec<T> = predictors.iter().zip(&places).map(scale).collect();
        let projections = fold.projections(&problem.data, &predictors[old..], job)?;
        self.gram.expected = 3 * fold.weights.len() / 2;
        self.removed.resize(held + fold.rank(), size);
        self.gram.resize(size, size);
        for (k, projection) in (old..size).zip(projections.chunks(fold.rank())) {
            let (samples, directions) = self.removed.column_mut(k).split_at_mut(held);
            let column = pool.columns.column(places[k]);
            samples
                .iter_mut()
                .zip(&fold.held_out)
                .for_each(|(out, &i)| *out = column[i] * scales[k]);
            directions.iter_mut().zip(projection).for_each(|(out, &value)| *out = T::narrow(value));
            let (shared, own) = (pool.gram.column(places[k]), scales[k]);
            for ((out, &place), &scale) in
                self.gram.column_mut(k).iter_mut().zip(&places).zip(&scales)
            {
                *out = shared[place] * scale * own;
            }
        }
        add_products(self.gram.view_mut(), self.removed.view(), old, -1.0, job)?;
        self.gram.mirror(old);
        Ok(())
    }

    pub fn keep(&mut self, kept: &[usize]) {
        self.removed.keep_columns(kept);
        self.gram.keep_columns(kept);
        self.gram.keep_rows(kept);
    }
}
