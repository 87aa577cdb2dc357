//! One fit's view of the data: all samples, or all but a fold.
//!
//! As in glmnet, each fit standardises the predictors and the outcome on its own samples. The
//! intercept and the unpenalised predictors are projected out, which leaves the same minimiser.

use super::data::{Data, PIECE, not_finite, pieces};
use super::individual::Regression;
use super::{Solution, Table};
use crate::linalg::Basis;
use crate::linalg::kernels::{add_scaled, dot};
use crate::{Columns, Job, Result};

pub struct Fold {
    pub held_out: Vec<usize>,
    /// The share of all the weight that the other samples have.
    pub share: f64,
    /// 0 for the held-out samples. They sum to 1.
    pub weights: Vec<f64>,
    pub y_sd: f64,
    /// 1 / SD for each penalised predictor that varies, and 0 for the others.
    pub scales: Vec<f64>,
    /// The gradient of the standardised problem at weights of 0.
    pub r: Vec<f64>,
    /// The share of the outcome's variance that the unpenalised part explains.
    pub explained_at_zero: f64,
    basis: Basis,
    /// The basis times the root weights: a vector's products with these are its coordinates.
    duals: Table<f64>,
}

/// The standard deviation, from the first two moments about any point; 0 if it is lost in rounding.
fn spread(first: f64, second: f64) -> f64 {
    let variance = second - first * first;
    if variance > 1e-13 * second { variance.sqrt() } else { 0.0 }
}

/// What all fits share.
pub struct Problem<'a> {
    pub regression: &'a Regression<'a>,
    pub data: Data<'a>,
    /// The predictors with a penalty factor of 0.
    pub unpenalised: Vec<usize>,
    /// A column of ones, then those predictors, centred.
    fixed: Table<f64>,
    pub y_mean: f64,
    /// The centred outcome.
    pub y: Vec<f64>,
}

impl<'a> Problem<'a> {
    pub fn new(regression: &'a Regression<'a>, job: &Job) -> Result<Self> {
        let Regression { x, y, weights, factors, .. } = regression;
        let data = Data::new(x, weights, job)?;
        let unpenalised: Vec<usize> = (0..x.ncols()).filter(|&j| factors[j] == 0.0).collect();
        let mut fixed = Table::zeros(x.nrows(), 1 + unpenalised.len());
        fixed.column_mut(0).fill(1.0);
        fixed.columns_mut().skip(1).zip(&unpenalised).for_each(|(out, &j)| data.centre(j, 0, out));
        let y_mean = dot(y, weights);
        let y = y.iter().map(|y| y - y_mean).collect();
        Ok(Self { regression, data, unpenalised, fixed, y_mean, y })
    }

    /// A fold for each set of held-out samples, from two passes over the data.
    pub fn folds(&self, held_out: &[Vec<usize>], job: &Job) -> Result<Vec<Fold>> {
        let (rows, count) = (self.y.len(), self.data.x.ncols());
        let mut folds = job.map(held_out, || (), |(), held_out| Ok(Fold::new(self, held_out)))?;
        let scales = job
            .map(
                pieces(count, PIECE),
                || Table::zeros(rows, 1),
                |scratch, piece| {
                    let (values, mut scales) = (scratch.column_mut(0), Vec::new());
                    for j in piece {
                        self.data.centre(j, 0, values);
                        let start = scales.len();
                        scales.extend(folds.iter().map(|fold| dot(&fold.weights, values)));
                        values.iter_mut().for_each(|value| *value *= *value);
                        let penalised = self.regression.factors[j].is_normal();
                        for (scale, fold) in scales[start..].iter_mut().zip(&folds) {
                            let second = dot(&fold.weights, values);
                            if !second.is_finite() {
                                return Err(not_finite());
                            }
                            let sd = spread(*scale, second);
                            *scale = if penalised && sd > 0.0 { 1.0 / sd } else { 0.0 };
                        }
                    }
                    Ok(scales)
                },
            )?
            .concat();
        let mut residuals = vec![self.y.clone(); folds.len()];
        for (fold, residual) in folds.iter_mut().zip(&mut residuals) {
            fold.project_out(self, residual);
            fold.explained_at_zero = fold.weigh(residual);
        }
        let vectors: Vec<&[f64]> = residuals.iter().map(Vec::as_slice).collect();
        let products = self.data.cross(&(0..count).collect::<Vec<_>>(), &vectors, job)?;
        for (index, fold) in folds.iter_mut().enumerate() {
            fold.scales = scales[index..].iter().step_by(held_out.len()).copied().collect();
            fold.r = fold.gradient(&products[index..], held_out.len());
        }
        Ok(folds)
    }

    /// The fitted value of the unpenalised part, for one sample.
    pub fn fixed_part(&self, sample: usize, coefficients: &[f64]) -> f64 {
        coefficients.iter().enumerate().map(|(k, b)| b * self.fixed.column(k)[sample]).sum()
    }
}

impl Fold {
    fn new(problem: &Problem, held_out: &[usize]) -> Self {
        let mut weights = problem.regression.weights.to_vec();
        held_out.iter().for_each(|&i| weights[i] = 0.0);
        let share: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= share);
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let rooted = |column: &[f64]| -> Vec<f64> {
            column.iter().zip(&roots).map(|(x, root)| x * root).collect()
        };
        let (fixed, y) = (&problem.fixed, rooted(&problem.y));
        let design: Vec<f64> = (0..fixed.ncols()).flat_map(|k| rooted(fixed.column(k))).collect();
        let basis = Basis::new(&Columns::from_matrix(&design, roots.len(), fixed.ncols()));
        let mut duals = Table::zeros(roots.len(), basis.rank());
        for (dual, direction) in duals.columns_mut().zip(basis.directions().as_slice()) {
            dual.copy_from_slice(&rooted(direction));
        }
        // A constant outcome leaves nothing to fit, on any scale.
        let y_sd = Some(spread(dot(&y, &roots), dot(&y, &y))).filter(|&sd| sd > 0.0).unwrap_or(1.0);
        let (held_out, scales, r) = (held_out.to_vec(), Vec::new(), Vec::new());
        Self { held_out, share, weights, y_sd, scales, r, explained_at_zero: 0.0, basis, duals }
    }

    /// The number of unpenalised directions.
    pub fn rank(&self) -> usize {
        self.basis.rank()
    }

    /// A vector's coordinates on the unpenalised directions.
    pub fn coordinates(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.rank()).map(|k| dot(self.duals.column(k), vector)).collect()
    }

    /// The coordinates of standardised predictors, one predictor after another.
    pub fn projections(&self, data: &Data, predictors: &[usize], job: &Job) -> Result<Vec<f64>> {
        let duals: Vec<&[f64]> = (0..self.rank()).map(|k| self.duals.column(k)).collect();
        let mut products = data.cross(predictors, &duals, job)?;
        for (row, &j) in products.chunks_mut(self.rank()).zip(predictors) {
            row.iter_mut().for_each(|product| *product *= self.scales[j]);
        }
        Ok(products)
    }

    /// The intercept and the unpenalised coefficients that have these coordinates. A predictor
    /// that depends on earlier ones gets 0.
    pub fn fixed_coefficients(&self, problem: &Problem, mut coordinates: Vec<f64>) -> Vec<f64> {
        self.basis.solve(&mut coordinates);
        let mut coefficients = vec![0.0; problem.fixed.ncols()];
        self.basis.kept.iter().zip(coordinates).for_each(|(&k, value)| coefficients[k] = value);
        coefficients
    }

    /// Takes the unpenalised fit out of `residual`, held-out samples too, and gives its coefficients.
    pub fn project_out(&self, problem: &Problem, residual: &mut [f64]) -> Vec<f64> {
        let coefficients = self.fixed_coefficients(problem, self.coordinates(residual));
        for (k, coefficient) in coefficients.iter().enumerate() {
            add_scaled(residual, -coefficient, problem.fixed.column(k));
        }
        coefficients
    }

    /// Multiplies a residual by the weights, and gives the share of variance explained.
    pub fn weigh(&self, residual: &mut [f64]) -> f64 {
        let mut left = 0.0;
        for (residual, weight) in residual.iter_mut().zip(&self.weights) {
            left += weight * *residual * *residual;
            *residual *= weight;
        }
        1.0 - left / (self.y_sd * self.y_sd)
    }

    /// The standardised gradient, from every `step`th product of predictors and a weighed residual.
    pub fn gradient(&self, products: &[f64], step: usize) -> Vec<f64> {
        let unit = 1.0 / self.y_sd;
        products
            .iter()
            .step_by(step)
            .zip(&self.scales)
            .map(|(product, scale)| product * scale * unit)
            .collect()
    }

    /// Standardised weights as coefficients on the scale of the data.
    pub fn coefficients(&self, solution: &Solution) -> Vec<(usize, f64)> {
        solution
            .weights
            .iter()
            .map(|&(j, weight)| (j, weight * self.scales[j] * self.y_sd))
            .collect()
    }
}
