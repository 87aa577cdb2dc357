//! The Wald test of a score in a linear or logistic regression, as R's `glm` makes it.

use super::bed::Bed;
use super::scores::{Models, Scores};
use crate::linalg::kernels::{add_scaled, dot};
use crate::linalg::{Basis, RANK_TOLERANCE, Square};
use crate::{Columns, Job, Result};

/// The estimate and its SE are NaN where there is no test.
#[derive(Debug, Clone, Copy)]
pub struct Wald {
    pub estimate: f64,
    pub se: f64,
    pub used: usize,
    pub converged: bool,
}

/// A trait and its covariates, for those of the genotyped people who have them.
pub struct Regression<'a> {
    people: Vec<usize>,
    covariates: Basis,
    y: &'a [f64],
    /// What the covariates leave of a continuous trait; `None` for a binary one.
    residual: Option<Vec<f64>>,
}

fn residualise(basis: &Basis, x: &mut [f64]) {
    for direction in basis.directions().as_slice() {
        add_scaled(x, -dot(direction, x), direction);
    }
}

impl<'a> Regression<'a> {
    /// `covariates` includes the intercept.
    pub fn new(people: Vec<usize>, covariates: &Columns, y: &'a [f64], binary: bool) -> Self {
        let covariates = Basis::new(covariates);
        let mut residual = (!binary).then(|| y.to_vec());
        residual.iter_mut().for_each(|y| residualise(&covariates, y));
        Self { people, covariates, y, residual }
    }

    pub fn residual_df(&self) -> usize {
        self.y.len().saturating_sub(self.covariates.rank() + 1)
    }

    /// The result runs through models within CpGs.
    pub fn test_all(&self, models: &Models, genotypes: &Bed, job: &Job) -> Result<Vec<Wald>> {
        let per_cpg = models.map(genotypes, job, Scores::default, |scores, cpg| {
            scores.compute(&cpg, |_| true);
            let test = |model| {
                let fit = match scores.variance(model) {
                    Some(_) => self.test(scores.model(model)),
                    None => Some((f64::NAN, f64::NAN)),
                };
                let (estimate, se) = fit.unwrap_or((f64::NAN, f64::NAN));
                Wald { estimate, se, used: scores.used[model], converged: fit.is_some() }
            };
            (0..cpg.models).map(test).collect::<Vec<_>>()
        })?;
        Ok(per_cpg.concat())
    }

    /// Taking the covariates out of the score, in either model, leaves its coefficient as it was.
    fn test(&self, score: &[f64]) -> Option<(f64, f64)> {
        let mut x: Vec<f64> = self.people.iter().map(|&person| score[person]).collect();
        let before = dot(&x, &x).sqrt();
        residualise(&self.covariates, &mut x);
        let length = dot(&x, &x).sqrt();
        if length <= RANK_TOLERANCE * before {
            return Some((f64::NAN, f64::NAN));
        }
        x.iter_mut().for_each(|x| *x /= length);
        let (estimate, se) = match &self.residual {
            Some(y) => {
                let estimate = dot(&x, y);
                let squares = (dot(y, y) - estimate * estimate).max(0.0);
                (estimate, (squares / self.residual_df() as f64).sqrt())
            }
            None => self.logistic(&x)?,
        };
        Some((estimate / length, se / length))
    }

    /// Reweighted least squares with `glm`'s start, stopping rule and limit. `glm` takes its SE from
    /// the weights of the step before it stops; one more step gives the SE at the estimate.
    fn logistic(&self, x: &[f64]) -> Option<(f64, f64)> {
        /// With `x` of unit length, an SE is near 2 unless the score separates the two groups.
        const SEPARATED: f64 = 1e3;
        let directions = self.covariates.directions();
        let columns: Vec<&[f64]> = directions.as_slice().iter().copied().chain([x]).collect();
        let (n, k) = (x.len(), columns.len());
        let mut eta: Vec<f64> = self.y.iter().map(|y| (2.0 * y - 1.0) * 3f64.ln()).collect();
        let (mut weights, mut targets, mut weighted) = (vec![0.0; n], vec![0.0; n], vec![0.0; n]);
        let mut deviance = self.linearise(&eta, &mut weights, &mut targets);
        let mut gram = Square::zeros(k);
        let mut settled = false;
        for _ in 0..=25 {
            for (j, column) in columns.iter().enumerate() {
                weighted.iter_mut().zip(&weights).zip(*column).for_each(|((o, w), x)| *o = w * x);
                (j..k).for_each(|i| gram.column_mut(j)[i] = dot(&weighted, columns[i]));
            }
            if !gram.factor(0.0) {
                return None;
            }
            let mut beta: Vec<f64> = columns.iter().map(|column| dot(column, &targets)).collect();
            gram.solve(&mut beta);
            if settled {
                let mut last = vec![0.0; k];
                last[k - 1] = 1.0;
                gram.solve(&mut last);
                let se = last[k - 1].sqrt();
                return (se < SEPARATED).then_some((beta[k - 1], se));
            }
            eta.fill(0.0);
            columns.iter().zip(&beta).for_each(|(column, b)| add_scaled(&mut eta, *b, column));
            let earlier = deviance;
            deviance = self.linearise(&eta, &mut weights, &mut targets);
            settled = (deviance - earlier).abs() < 1e-8 * (deviance + 0.1);
        }
        None
    }

    /// Fills in the weights and the weighted working response at `eta`, and gives the deviance.
    fn linearise(&self, eta: &[f64], weights: &mut [f64], targets: &mut [f64]) -> f64 {
        // Likelihoods are multiplied for as long as that is safe, which saves most logarithms.
        let (mut log_likelihood, mut product) = (0.0, 1.0f64);
        for (((&eta, &y), weight), target) in eta.iter().zip(self.y).zip(weights).zip(targets) {
            let odds = eta.clamp(-36.0, 36.0).exp();
            let against = (1.0 + odds).recip();
            let mean = odds * against;
            *weight = mean * against;
            *target = *weight * eta + y - mean;
            product *= y * mean + (1.0 - y) * against;
            if product < 1e-250 {
                log_likelihood += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        -2.0 * (log_likelihood + product.ln())
    }
}
