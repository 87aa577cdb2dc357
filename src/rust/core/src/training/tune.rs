//! The search over theta and lambda for one CpG and one family of penalties.

use faer::MatRef;

use super::cohort::Scorer;
use super::walk::{Leg, TIE, Walk};
use crate::penalised::{Family, GramPath, Grid, Limits, Outcome, Real, lambda_grid};
use crate::{Job, Result};

/// The most by which the tolerance is loosened while the grid is searched.
const ROUGHNESS: f64 = 300.0;
/// A rough fit this many tolerances below the best correlation may yet be the best.
const MARGIN: f64 = 200.0;

pub struct Search<'a> {
    /// Their own theta is not used.
    pub families: &'a [Family],
    /// In increasing order.
    pub thetas: &'a [f64],
    pub lambdas: Grid<'a>,
    pub limits: Limits,
    /// A path is left after this many successive fits that are worse than its best. With
    /// `usize::MAX`, every point of the grid is fitted.
    pub patience: usize,
}

#[derive(Debug, Clone)]
pub struct Model {
    /// (SNP, weight), for those that are not 0. Empty if no fit predicts anything.
    pub weights: Vec<(usize, f64)>,
    pub theta: f64,
    pub lambda: f64,
    pub converged: bool,
    /// The fits of the search that did not converge.
    pub failures: usize,
    pub tuning_correlation: f64,
    /// In the validation cohort.
    pub correlation: f64,
}

/// A point of the grid, and roughly its weights and tuning correlation.
struct Candidate {
    theta: f64,
    lambda: f64,
    weights: Vec<(usize, f64)>,
    score: f64,
}

/// One CpG's statistics, under one family of penalties.
pub struct Problem<'a, T> {
    pub ld: MatRef<'a, T>,
    pub r: &'a [f64],
    pub family: Family,
}

impl<T: Real> Problem<'_, T> {
    fn path(&self, theta: f64) -> GramPath<'_, T> {
        GramPath::new(self.ld, self.r, self.r.iter().map(|_| 1.0), Family { theta, ..self.family })
    }
}

impl Search<'_> {
    /// The fit with the largest signed correlation in the tuning cohort. Ties go to the smaller
    /// theta, then the larger lambda. Without such a cohort, the grid must have one point.
    pub fn best<T: Real>(
        &self,
        problem: &Problem<T>,
        mut scorer: Option<Scorer<T>>,
        job: &Job,
    ) -> Result<Model> {
        let mut best = Model {
            weights: Vec::new(),
            theta: f64::NAN,
            lambda: f64::NAN,
            converged: true,
            failures: 0,
            tuning_correlation: f64::NAN,
            correlation: f64::NAN,
        };
        let candidates = match &mut scorer {
            Some(scorer) => self.shortlist(problem, scorer, &mut best.failures, job)?,
            None => {
                let (theta, lambda) = (self.thetas[0], self.grid(problem)[0]);
                vec![Candidate { theta, lambda, weights: Vec::new(), score: f64::NAN }]
            }
        };
        for candidates in candidates.chunk_by(|a, b| a.theta == b.theta) {
            let mut path = problem.path(candidates[0].theta);
            for Candidate { theta, lambda, weights, .. } in candidates {
                path.start_from(weights, *lambda);
                let outcome = path.solve(*lambda, &self.limits, job)?;
                best.failures += usize::from(outcome != Outcome::Converged);
                if outcome == Outcome::Diverged {
                    break;
                }
                let weights = path.non_zero();
                let score = scorer.as_mut().map_or(f64::NAN, |scorer| scorer.correlation(&weights));
                if best.tuning_correlation.is_nan() || score > best.tuning_correlation + TIE {
                    let converged = outcome == Outcome::Converged;
                    best = Model {
                        weights,
                        theta: *theta,
                        lambda: *lambda,
                        converged,
                        tuning_correlation: score,
                        ..best
                    };
                }
            }
        }
        best.converged &= !best.weights.is_empty() || best.failures == 0;
        Ok(best)
    }

    fn grid<T>(&self, problem: &Problem<T>) -> Vec<f64> {
        let largest =
            problem.r.iter().fold(0.0, |most, r| r.abs().max(most)) / problem.family.alpha;
        match self.lambdas {
            Grid::Given(lambdas) => lambdas.to_vec(),
            Grid::Automatic { count, ratio } => lambda_grid(largest, ratio, count),
        }
    }

    /// The points of the grid that may be the best, in its order. Rough fits are enough to tell,
    /// as their errors lie mostly between SNPs in high LD, where they cancel in a prediction.
    fn shortlist<T: Real>(
        &self,
        problem: &Problem<T>,
        scorer: &mut Scorer<T>,
        failures: &mut usize,
        job: &Job,
    ) -> Result<Vec<Candidate>> {
        let lambdas = self.grid(problem);
        let margin = MARGIN * self.limits.tolerance + 2.0 * TIE;
        let (mut candidates, mut highest) = (Vec::new(), f64::NEG_INFINITY);
        for &theta in self.thetas {
            let mut path = problem.path(theta);
            let mut walk = Walk::new(&lambdas, self.patience);
            while let Some(leg) = walk.next_leg(highest) {
                let mut fits = Vec::new();
                for place in leg.places() {
                    let limits = self.rough_limits(problem.family.at(lambdas[place]).l1, &leg);
                    let outcome = path.solve(lambdas[place], &limits, job)?;
                    *failures += usize::from(outcome != Outcome::Converged);
                    if outcome == Outcome::Diverged {
                        walk.end_before(place);
                        break;
                    }
                    fits.push(path.non_zero());
                }
                let scores = scorer.correlations(&Vec::from_iter(fits.iter().map(Vec::as_slice)));
                for ((place, score), weights) in leg.places().zip(scores).zip(fits) {
                    if !walk.reach(place, score, &weights, highest) {
                        let (weights, lambda) = walk.last_fit();
                        path.start_from(weights, lambda);
                        break;
                    }
                    highest = highest.max(score);
                    candidates.push(Candidate { theta, lambda: lambdas[place], weights, score });
                }
                candidates.retain(|candidate| candidate.score >= highest - margin);
            }
        }
        Ok(candidates)
    }

    fn rough_limits(&self, l1: f64, leg: &Leg) -> Limits {
        let exact = self.limits.tolerance;
        let tolerance = (l1 / 5.0).clamp(exact, ROUGHNESS * exact);
        // A stride only has to show that the path is still far below the best.
        Limits { tolerance: if leg.skips() { 2.0 * tolerance } else { tolerance }, ..self.limits }
    }
}
