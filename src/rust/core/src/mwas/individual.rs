//! The Wald test of a score in a linear or logistic regression, as R's `glm` makes it.

use super::bed::Bed;
use super::logistic::Logistic;
use super::scores::{Models, Score};
use crate::linalg::kernels::{add_scaled, dot};
use crate::linalg::{Basis, RANK_TOLERANCE};
use crate::{Columns, Job, Result};

const NO_TEST: (f64, f64) = (f64::NAN, f64::NAN);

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
    outcome: Outcome<'a>,
}

enum Outcome<'a> {
    /// What the covariates leave of the trait, and the sum of its squares.
    Continuous(Vec<f64>, f64),
    Binary(Logistic<'a>),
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
        let outcome = if binary {
            Outcome::Binary(Logistic::new(y, covariates.directions().as_slice()))
        } else {
            let mut residual = y.to_vec();
            residualise(&covariates, &mut residual);
            let squares = dot(&residual, &residual);
            Outcome::Continuous(residual, squares)
        };
        Self { people, covariates, outcome }
    }

    /// Taking the covariates out of the score, in either model, leaves its coefficient as it was.
    fn test(&self, score: &[f64]) -> Option<(f64, f64)> {
        let mut x: Vec<f64> = self.people.iter().map(|&person| score[person]).collect();
        let before = dot(&x, &x).sqrt();
        residualise(&self.covariates, &mut x);
        let length = dot(&x, &x).sqrt();
        if length <= RANK_TOLERANCE * before {
            return Some(NO_TEST);
        }
        let scale = length.recip();
        x.iter_mut().for_each(|x| *x *= scale);
        let (estimate, se) = match &self.outcome {
            Outcome::Continuous(y, squares) => {
                let df = y.len().saturating_sub(self.covariates.rank() + 1);
                let estimate = dot(&x, y);
                (estimate, ((squares - estimate * estimate).max(0.0) / df as f64).sqrt())
            }
            Outcome::Binary(model) => model.test(self.covariates.directions().as_slice(), &x)?,
        };
        Some((estimate / length, se / length))
    }
}

/// The result runs through traits within models within CpGs.
pub fn wald_tests(
    models: &Models,
    traits: &[Regression],
    genotypes: &Bed,
    job: &Job,
) -> Result<Vec<Wald>> {
    let per_cpg = models.map(genotypes, job, Score::default, |score, cpg| {
        let mut tests = Vec::with_capacity(cpg.models.len() * traits.len());
        for terms in cpg.models {
            score.compute(&cpg, terms);
            let varies = score.variance().is_some();
            for regression in traits {
                job.check()?;
                let fit = if varies { regression.test(score.values()) } else { Some(NO_TEST) };
                let (estimate, se) = fit.unwrap_or(NO_TEST);
                tests.push(Wald { estimate, se, used: score.used(), converged: fit.is_some() });
            }
        }
        Ok(tests)
    })?;
    Ok(per_cpg.concat())
}
