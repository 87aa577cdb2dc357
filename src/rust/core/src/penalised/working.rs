//! One fit's Gram matrix of its working set.
//!
//! Each fold takes the products over all samples from the [`Pool`], and subtracts its held-out
//! samples and its unpenalised directions, which costs a tenth as much.

use super::fold::{Fold, Problem};
use super::pool::{Pool, Standardised, add_products};
use super::{Real, Table};
use crate::{Job, Result};

/// Room is asked of the system whether or not it is used, so beyond this a table only doubles.
const LARGEST_LEAP: usize = 4096;

pub struct WorkingGram<T> {
    pub gram: Table<T>,
    /// What each predictor has in the held-out samples and on the unpenalised directions.
    removed: Table<T>,
    /// Where there are no folds, there is nothing to share through a pool.
    own: Option<Standardised<T>>,
}

impl<T: Real> WorkingGram<T> {
    pub fn new(problem: &Problem) -> Self {
        let own = problem.regression.folds.is_empty().then(Standardised::default);
        Self { gram: Table::default(), removed: Table::default(), own }
    }

    /// Those of `predictors` that need a place in the pool.
    pub fn newcomers<'a>(&self, predictors: &'a [usize]) -> &'a [usize] {
        if self.own.is_some() { &[] } else { &predictors[self.gram.ncols()..] }
    }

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
        self.gram.expected = (3 * fold.weights.len() / 2).min(LARGEST_LEAP);
        self.removed.resize(held + fold.rank(), size);
        let projections = fold.projections(&problem.data, &predictors[old..], job)?;
        for (k, projection) in (old..size).zip(projections.chunks(fold.rank())) {
            let directions = &mut self.removed.column_mut(k)[held..];
            directions.iter_mut().zip(projection).for_each(|(out, &value)| *out = T::narrow(value));
        }
        match &mut self.own {
            Some(own) => own.extend(problem, &predictors[old..], &mut self.gram, job)?,
            None => self.take_from(pool, fold, predictors),
        }
        add_products(self.gram.view_mut(), self.removed.view(), old, -1.0, job)?;
        self.gram.mirror(old);
        Ok(())
    }

    /// The new predictors' products and held-out values, on the fold's scale.
    fn take_from(&mut self, pool: &Pool<T>, fold: &Fold, predictors: &[usize]) {
        let (old, size) = (self.gram.ncols(), predictors.len());
        let places: Vec<usize> = predictors.iter().map(|&j| pool.places[j]).collect();
        let unit = 1.0 / fold.share.sqrt();
        let scale = |(&j, &place): (&usize, &usize)| {
            T::narrow(pool.data.lengths[place] * fold.scales[j] * unit)
        };
        let scales: Vec<T> = predictors.iter().zip(&places).map(scale).collect();
        self.gram.resize(size, size);
        for k in old..size {
            let (column, own) = (pool.data.columns.column(places[k]), scales[k]);
            let samples = self.removed.column_mut(k).iter_mut().zip(&fold.held_out);
            samples.for_each(|(out, &i)| *out = column[i] * own);
            let shared = pool.gram.column(places[k]);
            for ((out, &place), &scale) in
                self.gram.column_mut(k).iter_mut().zip(&places).zip(&scales)
            {
                *out = shared[place] * scale * own;
            }
        }
    }

    /// The coordinates of predictor `k` on the unpenalised directions.
    pub fn projection(&self, fold: &Fold, k: usize) -> &[T] {
        &self.removed.column(k)[fold.held_out.len()..]
    }

    pub fn keep(&mut self, kept: &[usize]) {
        if let Some(own) = &mut self.own {
            own.columns.keep_columns(kept);
            own.lengths = kept.iter().map(|&k| own.lengths[k]).collect();
        }
        self.removed.keep_columns(kept);
        self.gram.keep_columns(kept);
        self.gram.keep_rows(kept);
    }
}
