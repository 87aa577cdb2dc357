//! One fit that descends on a working set, and whose solutions stand only once the optimality
//! conditions have been checked on every predictor, in double precision.

use std::mem::replace;

use super::descent::Descent;
use super::direct::DirectLoss;
use super::fold::{Fold, Problem};
use super::individual::Step;
use super::loss::{GramLoss, Loss};
use super::working::{Pool, WorkingGram};
use super::{Limits, Outcome, Real, Solution};
use crate::{Job, Result};

/// How often a solution is refined when only rounding keeps it from passing the check.
const REFINEMENTS: usize = 8;

pub struct Screened<'a, T> {
    problem: &'a Problem<'a>,
    pub fold: &'a Fold,
    /// The working set, and whether each predictor is in it.
    predictors: Vec<usize>,
    working: Vec<bool>,
    /// None once the working set has outgrown a Gram matrix.
    gram: Option<WorkingGram<T>>,
    descent: Descent<T>,
    /// The gradient of every predictor at the descent's weights.
    gradient: Vec<f64>,
    /// Their lambda, and the lambda and gradient of the solution before.
    lambda: f64,
    earlier: (f64, Vec<f64>),
    /// The lambdas to solve for between two checks, which grows while the checks pass.
    depth: usize,
    /// The checks that the next lambda has failed, and those with no predictor missing.
    failures: usize,
    refinements: usize,
    pub steps: Vec<Step>,
}

impl<'a, T: Real> Screened<'a, T> {
    pub fn new(problem: &'a Problem, fold: &'a Fold) -> Self {
        Self {
            problem,
            fold,
            predictors: Vec::new(),
            working: vec![false; fold.r.len()],
            gram: Some(WorkingGram::default()),
            descent: Descent::new(problem.regression.family),
            gradient: fold.r.clone(),
            lambda: f64::NAN,
            earlier: (f64::NAN, fold.r.clone()),
            depth: 1,
            failures: 0,
            refinements: 0,
            steps: Vec::new(),
        }
    }

    /// The predictors that need a place in the pool.
    pub fn newcomers(&self) -> &[usize] {
        self.gram.as_ref().map_or(&[], |gram| &self.predictors[gram.gram.ncols()..])
    }

    pub fn give_up_gram(&mut self) {
        self.gram = None;
    }

    /// Users see the coefficients of the fit of all samples, so it goes as far as single precision
    /// allows at no cost. A fold only gives errors.
    fn tolerance(&self) -> f64 {
        let limits = self.problem.regression.limits;
        let further = limits.allow_single_precision() && self.fold.held_out.is_empty();
        if further { limits.tolerance / 10.0 } else { limits.tolerance }
    }

    /// The next of `lambdas`, on the standardised scale.
    fn ahead(&self, lambdas: &[f64]) -> Vec<f64> {
        lambdas[self.steps.len()..]
            .iter()
            .take(self.depth)
            .map(|lambda| lambda / self.fold.y_sd)
            .collect()
    }

    /// Renews the working set, by the strong rule (Tibshirani et al. 2012) until there is a trend.
    pub fn screen(&mut self, lambdas: &[f64]) {
        let (regression, ahead) = (self.problem.regression, self.ahead(lambdas));
        let (factors, alpha) = (regression.factors, regression.family.alpha);
        let last = lambdas[self.steps.len().saturating_sub(1)] / self.fold.y_sd;
        let (furthest, (earlier_lambda, earlier)) = (ahead[ahead.len() - 1], &self.earlier);
        // A gradient is expected to go on as it has, give or take a third of the step in lambda.
        let (share, doubt) = match (furthest - self.lambda) / (self.lambda - earlier_lambda) {
            share if share > 0.0 && share < 20.0 => (share, 0.35),
            _ => (0.0, 1.0),
        };
        let bound = alpha * (furthest - doubt * (last - furthest)).max(0.0);
        let gradient = &self.gradient;
        let reach = |j: usize| (gradient[j] + share * (gradient[j] - earlier[j])).abs();
        let score = |j: usize| reach(j) / factors[j];

        let size = self.predictors.len();
        let enters = |&j: &usize| {
            (reach(j) > bound * factors[j] || gradient[j].abs() > alpha * last * factors[j])
                && !self.working[j]
        };
        let mut entering: Vec<usize> = (0..factors.len()).filter(enters).collect();
        let room = 256 + size / 2;
        if entering.len() > room {
            entering.select_nth_unstable_by(room, |&a, &b| score(b).total_cmp(&score(a)));
            entering.truncate(room);
            entering.sort_unstable();
        }

        let weights = &self.descent.point.weights;
        let stays = |&k: &usize| weights[k] != 0.0 || score(self.predictors[k]) > 0.95 * bound;
        let kept: Vec<usize> = (0..size).filter(stays).collect();
        if self.failures == 0 && size - kept.len() > 64 + size / 8 {
            self.predictors.iter().for_each(|&j| self.working[j] = false);
            self.predictors = kept.iter().map(|&k| self.predictors[k]).collect();
            self.descent.keep(&kept);
            self.gram.iter_mut().for_each(|gram| gram.keep(&kept));
        }
        self.descent.extend(entering.iter().map(|&j| factors[j]));
        self.predictors.extend(entering);
        self.predictors.iter().for_each(|&j| self.working[j] = true);
        if self.predictors.len() > (3 * self.fold.weights.len()).clamp(1500, 12_000) {
            self.give_up_gram();
        }
    }

    /// Solves for the next lambdas on the working set.
    pub fn advance(&mut self, pool: &Pool<T>, lambdas: &[f64], job: &Job) -> Result<Vec<Solution>> {
        let (problem, fold, ahead) = (self.problem, self.fold, self.ahead(lambdas));
        let tolerance = self.tolerance();
        let (predictors, descent) = (&self.predictors, &mut self.descent);
        let gradient = predictors.iter().map(|&j| self.gradient[j]).collect();
        // The rest of the tolerance is left for rounding.
        let limits = Limits { tolerance: tolerance / 2.0, ..problem.regression.limits };
        if let Some(gram) = &mut self.gram {
            gram.extend(problem, fold, pool, predictors, job)?;
            solve_each(
                descent,
                GramLoss::new(gram.gram.view(), gradient),
                predictors,
                &ahead,
                &limits,
                job,
            )
        } else {
            let loss = DirectLoss::new(&problem.data, fold, predictors, gradient, job)?;
            solve_each(descent, loss, predictors, &ahead, &limits, job)
        }
    }

    /// Accepts steps until one fails the check on its true gradient, and goes back to that one.
    pub fn review(
        &mut self,
        checked: impl Iterator<Item = (Step, Vec<f64>)>,
        lambdas: &[f64],
        deepest: usize,
    ) {
        let regression = self.problem.regression;
        let (before, tolerance) = (self.steps.len(), self.tolerance());
        let mut weights = vec![0.0; self.gradient.len()];
        for (mut step, gradient) in checked {
            let lambda = lambdas[self.steps.len()] / self.fold.y_sd;
            let replaced =
                (replace(&mut self.lambda, lambda), replace(&mut self.gradient, gradient));
            if replaced.0 != lambda {
                self.earlier = replaced;
            }
            self.predictors.iter().for_each(|&j| weights[j] = 0.0);
            step.solution.weights.iter().for_each(|&(j, weight)| weights[j] = weight);
            let moves = |j: usize| {
                let penalty = regression.family.at(lambda * regression.factors[j]);
                (penalty.minimise(self.gradient[j] + weights[j]) - weights[j]).abs() >= tolerance
            };
            let bound = regression.family.alpha * lambda;
            let missing = (0..weights.len()).any(|j| {
                self.gradient[j].abs() > bound * regression.factors[j]
                    && !self.working[j]
                    && moves(j)
            });
            let rough =
                !missing && step.solution.converged && self.predictors.iter().any(|&j| moves(j));
            if missing || (rough && self.refinements < REFINEMENTS) {
                self.failures += 1;
                self.refinements += usize::from(rough);
                self.depth = (self.steps.len() - before).max(1);
                self.descent
                    .return_to(self.predictors.iter().map(|&j| weights[j]).collect(), lambda);
                return;
            }
            step.solution.converged &= !rough;
            self.steps.push(step);
            (self.failures, self.refinements) = (0, 0);
        }
        self.depth = deepest.min(self.depth + 1);
    }
}

fn solve_each<T: Real>(
    descent: &mut Descent<T>,
    mut loss: impl Loss<T>,
    predictors: &[usize],
    lambdas: &[f64],
    limits: &Limits,
    job: &Job,
) -> Result<Vec<Solution>> {
    let solve = |&lambda: &f64| {
        let converged = descent.solve(&mut loss, lambda, limits, job)? == Outcome::Converged;
        let weights =
            descent.point.non_zero().into_iter().map(|(k, weight)| (predictors[k], weight));
        Ok(Solution { weights: weights.collect(), converged })
    };
    lambdas.iter().map(solve).collect()
}
