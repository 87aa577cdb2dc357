//! The loss read straight from the samples, for a working set too large for a Gram matrix.

use faer::MatRef;

use super::data::Data;
use super::fold::Fold;
use super::loss::{Loss, Move};
use crate::linalg::kernels::{add_scaled, dot};
use crate::{Job, Result};

pub struct DirectLoss<'a> {
    data: &'a Data<'a>,
    fold: &'a Fold,
    predictors: &'a [usize],
    projections: Vec<f64>,
    /// The gradient before any move.
    start: Vec<f64>,
    gradients: Vec<f64>,
    /// The weighted change of the fitted values, and its coordinates on the unpenalised directions.
    fitted: Vec<f64>,
    coordinates: Vec<f64>,
    /// The centred predictor that was read last, and its place.
    column: Vec<f64>,
    loaded: Option<usize>,
}

impl<'a> DirectLoss<'a> {
    pub fn new(
        data: &'a Data,
        fold: &'a Fold,
        predictors: &'a [usize],
        start: Vec<f64>,
        job: &Job,
    ) -> Result<Self> {
        let projections = fold.projections(data, predictors, job)?;
        let (fitted, coordinates) = (vec![0.0; data.x.nrows()], vec![0.0; fold.rank()]);
        let column = fitted.clone();
        Ok(Self {
            data,
            fold,
            predictors,
            projections,
            start,
            gradients: Vec::new(),
            fitted,
            coordinates,
            column,
            loaded: None,
        })
    }

    /// Reads a predictor, and gives its scale.
    fn load(&mut self, place: usize) -> f64 {
        if self.loaded.replace(place) != Some(place) {
            self.data.centre(self.predictors[place], 0, &mut self.column);
        }
        self.fold.scales[self.predictors[place]]
    }
}

impl<T> Loss<T> for DirectLoss<'_> {
    fn gradient(&mut self, j: usize) -> f64 {
        let (scale, rank) = (self.load(j), self.coordinates.len());
        let projected = dot(&self.projections[j * rank..][..rank], &self.coordinates);
        self.start[j] - scale * dot(&self.column, &self.fitted) + projected
    }

    fn gradients(&mut self) -> &[f64] {
        self.gradients = (0..self.start.len()).map(|j| Loss::<T>::gradient(self, j)).collect();
        &self.gradients
    }

    fn shift(&mut self, moves: &[Move]) {
        for &(j, change) in moves {
            let (factor, rank) = (change * self.load(j), self.coordinates.len());
            for ((fitted, x), weight) in
                self.fitted.iter_mut().zip(&self.column).zip(&self.fold.weights)
            {
                *fitted += factor * x * weight;
            }
            add_scaled(&mut self.coordinates, change, &self.projections[j * rank..][..rank]);
        }
    }

    fn gram(&self) -> Option<MatRef<'_, T>> {
        None
    }
}
