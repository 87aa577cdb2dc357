//! The coefficient of one more column in a logistic regression, by Newton's method.
//!
//! Most columns explain little, so each starts from the fit of the covariates alone. That takes two
//! or three passes over the people, where `glm`'s start takes six or more.

use crate::linalg::Square;
use crate::linalg::kernels::{add_scaled, dot};

/// A fit has converged when its next step is shorter than this many standard errors.
const TOLERANCE: f64 = 1e-5;
const MOST_WARM_STEPS: usize = 8;
const MOST_COLD_STEPS: usize = 40;
/// With a column of unit length, an SE is near 2 unless the column separates the two groups.
const SEPARATED: f64 = 1e3;

/// The likelihood's quadratic approximation at the linear predictor `eta`.
struct Linearised {
    eta: Vec<f64>,
    weights: Vec<f64>,
    /// y less its fitted mean.
    residuals: Vec<f64>,
    /// For each column so far, its weighted products with those up to itself, and its score.
    information: Vec<Vec<f64>>,
    scores: Vec<f64>,
}

impl Linearised {
    fn new(eta: Vec<f64>, y: &[f64], columns: &[&[f64]]) -> Self {
        let mut weights: Vec<f64> = eta.iter().map(|eta| eta.clamp(-36.0, 36.0).exp()).collect();
        let mut residuals = y.to_vec();
        for (weight, residual) in weights.iter_mut().zip(&mut residuals) {
            let against = (1.0 + *weight).recip();
            *residual -= *weight * against;
            *weight *= against * against;
        }
        let mut at = Self { eta, weights, residuals, information: Vec::new(), scores: Vec::new() };
        for count in 1..=columns.len() {
            let (products, score) = at.of_last(&columns[..count]);
            at.information.push(products);
            at.scores.push(score);
        }
        at
    }

    fn of_last(&self, columns: &[&[f64]]) -> (Vec<f64>, f64) {
        let last = columns[columns.len() - 1];
        let weighted: Vec<f64> = last.iter().zip(&self.weights).map(|(x, w)| x * w).collect();
        (columns.iter().map(|column| dot(column, &weighted)).collect(), dot(last, &self.residuals))
    }

    /// `columns` may have one more than this was made with.
    fn step(&self, columns: &[&[f64]]) -> Option<Step> {
        let k = columns.len();
        let (extra, score) = (k > self.scores.len()).then(|| self.of_last(columns)).unzip();
        let mut gram = Square::zeros(k);
        for (i, products) in self.information.iter().chain(&extra).enumerate() {
            products.iter().enumerate().for_each(|(j, product)| gram.column_mut(j)[i] = *product);
        }
        if !gram.factor(0.0) {
            return None;
        }
        let scores: Vec<f64> = self.scores.iter().copied().chain(score).collect();
        let (mut changes, mut last) = (scores.clone(), vec![0.0; k]);
        last[k - 1] = 1.0;
        gram.solve(&mut changes);
        gram.solve(&mut last);
        Some(Step { length: dot(&changes, &scores).abs().sqrt(), changes, inverse: last })
    }

    /// The last coefficient's SE at the end of a short step, to first order. That saves a pass, as
    /// a weight w moves by w (1 − 2 mean) Δeta, and the variance by −Σ Δw (x' inverse)².
    fn se_after(&self, step: &Step, y: &[f64], columns: &[&[f64]]) -> f64 {
        let zeros = || vec![0.0; y.len()];
        let moves = plus_columns(zeros(), columns, &step.changes);
        let loadings = plus_columns(zeros(), columns, &step.inverse);
        let people = self.weights.iter().zip(y.iter().zip(&self.residuals)).zip(moves);
        let changes = people.map(|((w, (y, residual)), by)| w * (1.0 - 2.0 * (y - residual)) * by);
        let fall: f64 = changes.zip(loadings).map(|(change, h)| change * h * h).sum();
        (step.inverse[columns.len() - 1] - fall).sqrt()
    }
}

fn plus_columns(mut sum: Vec<f64>, columns: &[&[f64]], factors: &[f64]) -> Vec<f64> {
    columns.iter().zip(factors).for_each(|(column, factor)| add_scaled(&mut sum, *factor, column));
    sum
}

struct Step {
    changes: Vec<f64>,
    /// In standard errors.
    length: f64,
    /// The last column of the information's inverse.
    inverse: Vec<f64>,
}

struct Fit {
    /// The last column's coefficient.
    estimate: f64,
    se: f64,
    /// `None` if the start was the fit.
    at: Option<Linearised>,
}

pub struct Logistic<'a> {
    y: &'a [f64],
    /// The fit of the covariates alone, if they have one.
    null: Option<Linearised>,
}

impl<'a> Logistic<'a> {
    /// `covariates` are orthonormal, and span the intercept.
    pub fn new(y: &'a [f64], covariates: &[&[f64]]) -> Self {
        let mut model = Self { y, null: None };
        model.null = model.cold_fit(covariates).and_then(|fit| fit.at);
        model
    }

    /// The estimate and its SE, for an `x` that is orthonormal with the same `covariates`.
    pub fn test(&self, covariates: &[&[f64]], x: &[f64]) -> Option<(f64, f64)> {
        let columns: Vec<&[f64]> = covariates.iter().copied().chain([x]).collect();
        let warm = self.null.as_ref().and_then(|null| self.fit(null, &columns, MOST_WARM_STEPS));
        let fit = warm.or_else(|| self.cold_fit(&columns))?;
        (fit.se < SEPARATED).then_some((fit.estimate, fit.se))
    }

    /// From coefficients of 0, where the weights are at their largest, so that no step overshoots.
    fn cold_fit(&self, columns: &[&[f64]]) -> Option<Fit> {
        let start = Linearised::new(vec![0.0; self.y.len()], self.y, columns);
        let fit = self.fit(&start, columns, MOST_COLD_STEPS)?;
        Some(Fit { at: fit.at.or(Some(start)), ..fit })
    }

    /// At `start`, the last column's coefficient is 0.
    fn fit(&self, start: &Linearised, columns: &[&[f64]], most_steps: usize) -> Option<Fit> {
        let (mut estimate, mut at) = (0.0, None);
        for _ in 0..most_steps {
            let here: &Linearised = at.as_ref().unwrap_or(start);
            let step = here.step(columns)?;
            estimate += step.changes[columns.len() - 1];
            if step.length < TOLERANCE {
                return Some(Fit { estimate, se: here.se_after(&step, self.y, columns), at });
            }
            let eta = plus_columns(here.eta.clone(), columns, &step.changes);
            at = Some(Linearised::new(eta, self.y, columns));
        }
        None
    }
}
