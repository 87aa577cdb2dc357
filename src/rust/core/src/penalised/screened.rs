//! One fit that descends on a working set, and whose solutions stand only once the optimality
//! conditions have been checked on every predictor.

use std::mem::{replace, take};

use super::descent::{Descent, SINGLE_TOLERANCE};
use super::direct::DirectLoss;
use super::face::Bookmark;
use super::fold::{Fold, Problem};
use super::individual::{Regression, Step};
use super::loss::{GramLoss, Loss};
use super::polish::{Checked, polish};
use super::pool::Pool;
use super::working::WorkingGram;
use super::{Limits, Outcome, Real, Shape, Solution};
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
    /// What `descent` works to. A fold only gives errors, so single precision is enough for it.
    limits: Limits,
    /// Follows `descent` with the caller's limits, where those are stricter.
    polisher: Option<Descent<T>>,
    /// For the polisher: the face of each solution that awaits its check.
    bookmarks: Vec<Bookmark>,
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
        let (regression, wanted) = (problem.regression, problem.regression.limits);
        let floor = if T::SINGLE { SINGLE_TOLERANCE } else { 0.0 };
        let polishes = fold.held_out.is_empty() && wanted.tolerance < floor;
        // Polishing is dear if a predictor has yet to enter, which a closer search makes rare.
        let floor = if polishes { floor / 10.0 } else { floor };
        Self {
            problem,
            fold,
            predictors: Vec::new(),
            working: vec![false; fold.r.len()],
            gram: Some(WorkingGram::new(problem)),
            descent: Descent::new(regression.family),
            limits: Limits { tolerance: wanted.tolerance.max(floor), ..impatient::<T>(regression) },
            polisher: polishes.then(|| Descent::new(regression.family)),
            bookmarks: Vec::new(),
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
        self.gram.as_ref().map_or(&[], |gram| gram.newcomers(&self.predictors))
    }

    /// The bytes that the working set's growth will take: a Gram matrix's, and as many for a factor.
    pub fn growth(&self) -> f64 {
        let size = self.predictors.len();
        self.gram.as_ref().map_or(0.0, |gram| 2.0 * gram.gram.growth(size, size))
    }

    pub fn give_up_gram(&mut self) {
        self.gram = None;
        let wanted = self.problem.regression.limits;
        let polished = self.polisher.take().is_some();
        self.limits =
            if polished { wanted } else { Limits { tolerance: self.limits.tolerance, ..wanted } };
    }

    /// Whether the check may take this fit's gradient in single precision. Its error is then about
    /// 1e-7 of the largest gradient.
    pub fn allows_rough_check(&self) -> bool {
        T::SINGLE
            && !self.fold.held_out.is_empty()
            && self.gram.is_some()
            && self.refinements == 0
            && self.gradient.iter().all(|gradient| gradient.abs() < 0.3)
    }

    /// Whether rounding may be what holds this fit back.
    pub fn struggles(&self) -> bool {
        let failed = self.steps.iter().any(|step| !step.solution.converged);
        self.gram.is_some() && (failed || self.refinements > 2 || self.descent.face.is_singular())
    }

    fn descents(&mut self) -> impl Iterator<Item = &mut Descent<T>> {
        std::iter::once(&mut self.descent).chain(&mut self.polisher)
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
        // A gradient is expected to go on as it has, give or take a fifth of the step in lambda.
        let (share, doubt) = match (furthest - self.lambda) / (self.lambda - earlier_lambda) {
            share if share > 0.0 && share < 20.0 => (share, 0.2),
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
        if self.failures == 0 && size - kept.len() > 64 + size / 16 {
            self.predictors.iter().for_each(|&j| self.working[j] = false);
            self.predictors = kept.iter().map(|&k| self.predictors[k]).collect();
            self.descents().for_each(|descent| descent.keep(&kept));
            self.gram.iter_mut().for_each(|gram| gram.keep(&kept));
        }
        self.descents().for_each(|descent| descent.extend(entering.iter().map(|&j| factors[j])));
        self.predictors.extend(entering);
        self.predictors.iter().for_each(|&j| self.working[j] = true);
        if self.predictors.len() > (3 * self.fold.weights.len()).clamp(1500, 12_000) {
            self.give_up_gram();
        }
    }

    /// Solves for the next lambdas on the working set.
    pub fn advance(&mut self, pool: &Pool<T>, lambdas: &[f64], job: &Job) -> Result<Vec<Solution>> {
        let (problem, fold, ahead) = (self.problem, self.fold, self.ahead(lambdas));
        let gradient = self.predictors.iter().map(|&j| self.gradient[j]).collect();
        let Some(mut gram) = self.gram.take() else {
            let predictors = self.predictors.clone();
            let loss = DirectLoss::new(&problem.data, fold, &predictors, gradient, job)?;
            return self.solve_each(loss, &ahead, job);
        };
        gram.extend(problem, fold, pool, &self.predictors, job)?;
        let mut loss = GramLoss::new(gram.gram.view(), gradient);
        loss.trusting = self.refinements == 0;
        let solutions = self.solve_each(loss, &ahead, job);
        self.gram = Some(gram);
        solutions
    }

    fn solve_each(
        &mut self,
        mut loss: impl Loss<T>,
        lambdas: &[f64],
        job: &Job,
    ) -> Result<Vec<Solution>> {
        self.bookmarks.clear();
        self.descent.face.pinned = false;
        let solve = |&lambda: &f64| {
            let outcome = self.descent.solve(&mut loss, lambda, &self.limits.halved(), job)?;
            if self.polisher.is_some() {
                self.bookmarks.push(self.descent.face.bookmark());
            }
            let weights = non_zero(&self.descent, &self.predictors);
            Ok(Solution { weights, converged: outcome == Outcome::Converged })
        };
        lambdas.iter().map(solve).collect()
    }

    /// Accepts steps until one fails the check on its true gradient, and goes back to that one.
    pub fn review(
        &mut self,
        checked: impl Iterator<Item = (Step, Vec<f64>)>,
        lambdas: &[f64],
        deepest: usize,
        job: &Job,
    ) -> Result<()> {
        let before = self.steps.len();
        let mut all_weights = vec![0.0; self.gradient.len()];
        for (index, (mut step, gradient)) in checked.enumerate() {
            let lambda = lambdas[self.steps.len()] / self.fold.y_sd;
            let replaced =
                (replace(&mut self.lambda, lambda), replace(&mut self.gradient, gradient));
            if replaced.0 != lambda {
                self.earlier = replaced;
            }
            step.solution.weights.iter().for_each(|&(j, weight)| all_weights[j] = weight);
            let mut weights: Vec<f64> =
                self.predictors.iter().map(|&j| take(&mut all_weights[j])).collect();
            let missing = self.misses_predictor(0.0);
            let rough = !missing
                && step.solution.converged
                && self.is_rough(index, &mut weights, &mut step, job)?;
            if missing || (rough && self.refinements < REFINEMENTS) {
                self.failures += 1;
                self.refinements += usize::from(rough);
                self.depth = (self.steps.len() - before).max(1);
                self.descent.return_to(weights, lambda);
                return Ok(());
            }
            step.solution.converged &= !rough;
            if !self.fold.held_out.is_empty() {
                step.solution.weights = Vec::new();
            }
            self.steps.push(step);
            (self.failures, self.refinements) = (0, 0);
        }
        // While solving costs next to nothing beside a pass, it pays to risk more of it.
        let size = self.predictors.len();
        let cheap = 400 * size * size < self.gradient.len() * self.fold.weights.len();
        self.depth = if cheap { 2 * deepest.min(self.depth) } else { deepest.min(self.depth + 1) };
        Ok(())
    }

    /// How far a coordinate step would move predictor `j`.
    fn movement(&self, j: usize, weight: f64, gradient: f64) -> f64 {
        let regression = self.problem.regression;
        let penalty = regression.family.at(self.lambda * regression.factors[j]);
        (penalty.minimise(gradient + weight) - weight).abs()
    }

    /// Whether a predictor outside the working set would enter, were its gradient `doubt` larger.
    fn misses_predictor(&self, doubt: f64) -> bool {
        let regression = self.problem.regression;
        let limits = if self.polisher.is_some() { regression.limits } else { self.limits };
        let bound = regression.family.alpha * self.lambda;
        self.gradient.iter().map(|gradient| gradient.abs() + doubt).enumerate().any(|(j, size)| {
            size > bound * regression.factors[j]
                && !self.working[j]
                && self.fold.scales[j] > 0.0
                && self.movement(j, 0.0, size) >= limits.tolerance
        })
    }

    /// Polishes solution `index` if this fit does so, and tells whether it needs another check.
    fn is_rough(
        &mut self,
        index: usize,
        weights: &mut Vec<f64>,
        step: &mut Step,
        job: &Job,
    ) -> Result<bool> {
        let (Some(polisher), Some(gram)) = (&mut self.polisher, &self.gram) else {
            let moves = |(&j, &weight): (&usize, &f64)| {
                let movement = self.movement(j, weight, self.gradient[j]);
                movement >= self.limits.tolerance || !weight.is_finite()
            };
            return Ok(self.predictors.iter().zip(&*weights).any(moves));
        };
        let gradient = self.predictors.iter().map(|&j| self.gradient[j]).collect();
        let found = (&self.descent, &self.bookmarks[index]);
        let start = Checked { lambda: self.lambda, weights: take(weights), gradient, found };
        let moved = polish((self.problem, self.fold, gram), polisher, start, step, job)?;
        weights.clone_from(&polisher.point.weights);
        step.solution.weights = non_zero(polisher, &self.predictors);
        let rough = moved.too_far || self.misses_predictor(moved.fitted);
        if rough {
            // The descent goes back to the polished weights, and needs their gradient.
            self.predictors.iter().zip(moved.gradient).for_each(|(&j, now)| self.gradient[j] = now);
        }
        Ok(rough)
    }
}

/// Single precision gets few passes: a fit that needs more is better done again in double.
pub fn impatient<T: Real>(regression: &Regression) -> Limits {
    let (limits, convex) = (regression.limits, regression.family.shape == Shape::L1);
    let most = if convex { 500 } else { 2000 };
    Limits {
        max_passes: if T::SINGLE { limits.max_passes.min(most) } else { limits.max_passes },
        ..limits
    }
}

/// (predictor, weight).
fn non_zero<T: Real>(descent: &Descent<T>, predictors: &[usize]) -> Vec<(usize, f64)> {
    descent.point.non_zero().into_iter().map(|(k, weight)| (predictors[k], weight)).collect()
}
