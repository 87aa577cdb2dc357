//! Coordinate descent at one penalty (Friedman et al. 2010), started from the previous solutions.
//!
//! Every accepted move lowers the objective, and a fit has converged when no coordinate would move
//! by as much as the tolerance. Newton steps stand in for sweeps wherever they are the cheaper.

use super::conjugate::{MOST_ITERATIONS, conjugate_step};
use super::face::Face;
use super::loss::{Loss, Move};
use super::{Family, Penalty, Real, Shape};
use crate::{Job, Result};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub tolerance: f64,
    pub max_passes: usize,
    /// Weights longer than this have diverged.
    pub max_norm: f64,
}

impl Limits {
    /// Whether rounding a Gram matrix to single precision is lost within the tolerance.
    pub fn allow_single_precision(&self) -> bool {
        self.tolerance >= 1e-7
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Converged,
    OutOfPasses,
    Diverged,
}

/// Weights, and the penalty on each.
#[derive(Debug)]
pub struct Point {
    pub family: Family,
    pub lambda: f64,
    pub weights: Vec<f64>,
    /// Each weight's multiple of lambda.
    pub factors: Vec<f64>,
}

impl Point {
    #[inline(always)]
    pub fn penalty(&self, j: usize) -> Penalty {
        self.family.at(self.lambda * self.factors[j])
    }

    /// Where a coordinate step takes weight j. It assumes a curvature of 1, which is exact on a
    /// unit diagonal and cautious on a smaller one.
    #[inline(always)]
    fn target(&self, j: usize, gradient: f64) -> f64 {
        self.penalty(j).minimise(gradient + self.weights[j])
    }

    /// A move that stops at 0.
    fn clipped(&self, j: usize, change: f64) -> Move {
        let weight = self.weights[j];
        (j, if (weight + change) * weight > 0.0 { change } else { -weight })
    }

    fn is_within(&self, norm: f64) -> bool {
        self.weights.iter().map(|w| w * w).sum::<f64>() <= norm * norm
    }
}

#[derive(Debug)]
pub struct Descent<T> {
    pub point: Point,
    /// The solution before the present one, and its lambda.
    earlier: Vec<f64>,
    earlier_lambda: f64,
    face: Face<T>,
    /// The sweeps that a fit took, or would have taken, when they were last tried.
    sweeps_needed: f64,
}

impl<T: Real> Descent<T> {
    pub fn new(family: Family) -> Self {
        let point = Point { family, lambda: f64::NAN, weights: Vec::new(), factors: Vec::new() };
        let face = Face::default();
        Self { point, earlier: Vec::new(), earlier_lambda: f64::NAN, face, sweeps_needed: 0.0 }
    }

    /// Adds weights of 0 with these penalty factors.
    pub fn extend(&mut self, factors: impl IntoIterator<Item = f64>) {
        self.point.factors.extend(factors);
        self.point.weights.resize(self.point.factors.len(), 0.0);
        self.earlier.resize(self.point.factors.len(), 0.0);
    }

    /// Keeps the weights `kept`, which are in increasing order and include all that are not 0.
    pub fn keep(&mut self, kept: &[usize]) {
        for values in [&mut self.point.weights, &mut self.point.factors, &mut self.earlier] {
            *values = kept.iter().map(|&j| values[j]).collect();
        }
        self.face.keep(kept);
    }

    /// Goes back to an earlier solution.
    pub fn return_to(&mut self, weights: Vec<f64>, lambda: f64) {
        if lambda != self.point.lambda {
            self.earlier_lambda = f64::NAN;
        }
        (self.point.weights, self.point.lambda) = (weights, lambda);
    }

    pub fn solve(
        &mut self,
        loss: &mut impl Loss<T>,
        lambda: f64,
        limits: &Limits,
        job: &Job,
    ) -> Result<Outcome> {
        self.extrapolate(loss, lambda);
        let tolerance = limits.tolerance;
        let (mut passes, mut wait_until, mut steps) = (0.0, 0.0, 0);
        let mut history: Vec<f64> = Vec::new();
        let mut newton = self.newton_pays(loss, self.sweeps_needed);
        while passes < limits.max_passes as f64 {
            job.check()?;
            // A Newton step needs only the weights that enter, unless such steps have stalled.
            let entering_only = newton && steps < 12;
            let change = self.sweep(loss, entering_only, tolerance);
            passes += 1.0;
            let mut converged = !entering_only && change < tolerance;
            if newton && !converged {
                steps += 1;
                if steps % 16 == 0 {
                    self.face.clear();
                }
                let (cost, success) = self.newton_step(loss, job)?;
                passes += cost.min(20.0);
                converged = success && self.largest_move(loss) < tolerance;
                if !success {
                    (newton, wait_until) = (false, 1.5 * passes + cost);
                    history.clear();
                }
            } else if converged {
                self.sweeps_needed = passes;
            } else {
                history.push(change);
                if let [.., before, _, last] = history[..]
                    && passes >= wait_until
                    && history.len().is_multiple_of(3)
                {
                    let left = 2.0 * (tolerance / last).ln() / (last / before).min(0.99).ln();
                    newton = self.newton_pays(loss, left);
                    self.sweeps_needed = passes + left;
                }
            }
            if (converged || change > 0.1 || newton) && !self.point.is_within(limits.max_norm) {
                return Ok(Outcome::Diverged);
            }
            if converged {
                return Ok(Outcome::Converged);
            }
        }
        Ok(if self.point.is_within(limits.max_norm) {
            Outcome::OutOfPasses
        } else {
            Outcome::Diverged
        })
    }

    /// One pass over the coordinates, which gives the largest change.
    fn sweep(&mut self, loss: &mut impl Loss<T>, entering_only: bool, tolerance: f64) -> f64 {
        let (point, mut largest) = (&mut self.point, 0.0_f64);
        for j in 0..point.weights.len() {
            let weight = point.weights[j];
            if entering_only && weight != 0.0 {
                continue;
            }
            let target = point.target(j, loss.gradient(j));
            let change = target - weight;
            if change.abs() > 0.1 * tolerance || (target == 0.0 && weight != 0.0) {
                point.weights[j] = target;
                loss.shift(&[(j, change)]);
                largest = largest.max(change.abs());
            }
        }
        largest
    }

    fn largest_move(&self, loss: &mut impl Loss<T>) -> f64 {
        let point = &self.point;
        let change = |j| (point.target(j, loss.gradient(j)) - point.weights[j]).abs();
        (0..point.weights.len()).map(change).fold(0.0, f64::max)
    }

    /// Goes to `lambda` along the line through the last two solutions, on which a lasso path stays
    /// until a weight enters or leaves.
    fn extrapolate(&mut self, loss: &mut impl Loss<T>, lambda: f64) {
        let point = &mut self.point;
        let last = std::mem::replace(&mut point.lambda, lambda);
        if last == lambda {
            return;
        }
        let share = (lambda - last) / (last - std::mem::replace(&mut self.earlier_lambda, last));
        let mut moves = Vec::new();
        if share > 0.0 && share < 2.0 {
            let pairs = point.weights.iter().zip(&self.earlier).enumerate();
            let active = pairs.filter(|(_, (weight, _))| **weight != 0.0);
            moves.extend(
                active.map(|(j, (now, earlier))| point.clipped(j, share * (now - earlier))),
            );
        }
        self.earlier.copy_from_slice(&point.weights);
        self.try_moves(loss, moves);
    }

    /// Makes the moves if together they lower the objective.
    fn try_moves(&mut self, loss: &mut impl Loss<T>, mut moves: Vec<Move>) -> bool {
        let point = &mut self.point;
        if !moves.iter().all(|(_, change)| change.abs() < 1e15) {
            return false;
        }
        let mut rise: f64 = moves.iter().map(|&(j, change)| -change * loss.gradient(j) / 2.0).sum();
        loss.shift(&moves);
        let mut rounding = 0.0;
        for &(j, change) in &moves {
            let (penalty, weight) = (point.penalty(j), point.weights[j]);
            let before = penalty.value(weight);
            rise += penalty.value(weight + change) - before - change * loss.gradient(j) / 2.0;
            rounding += 1e-15 * before;
        }
        if rise <= rounding {
            moves.iter().for_each(|&(j, change)| point.weights[j] += change);
            return true;
        }
        moves.iter_mut().for_each(|(_, change)| *change = -*change);
        loss.shift(&moves);
        false
    }

    /// The cost in sweeps, and whether the objective fell.
    fn newton_step(&mut self, loss: &mut impl Loss<T>, job: &Job) -> Result<(f64, bool)> {
        if loss.gram().is_none() {
            let step = conjugate_step(&self.point, loss, job)?;
            let success = [1.0, 0.5, 0.2, 0.05].into_iter().any(|share| {
                let moves = step.iter().map(|&(j, change)| self.point.clipped(j, share * change));
                self.try_moves(loss, moves.collect())
            });
            return Ok((MOST_ITERATIONS as f64 / 2.0, success));
        }
        let mut cost = 0.0;
        for bold in [true, false] {
            let changes = self.face.changes(&self.point);
            cost += self.in_sweeps(changes.work) + 2.0;
            let Some(gram) = loss.gram() else { break };
            if !self.face.update(changes, &self.point, gram, job)? {
                break;
            }
            let moves = self.face.step(&self.point, |j| loss.gradient(j), bold, job)?;
            if moves.is_some_and(|moves| self.try_moves(loss, moves)) {
                return Ok((cost, true));
            }
            if self.point.family.shape != Shape::L1 {
                break;
            }
        }
        Ok((cost, false))
    }

    /// Whether about three Newton steps cost less than this many sweeps.
    fn newton_pays(&self, loss: &impl Loss<T>, sweeps: f64) -> bool {
        const STEPS_IN_SWEEPS: f64 = 8.0;
        if loss.gram().is_none() {
            return sweeps > 2.0 * MOST_ITERATIONS as f64;
        }
        if sweeps <= STEPS_IN_SWEEPS {
            return false;
        }
        // Only the lasso's factor serves for many lambdas.
        let family = self.point.family;
        let share = if family.shape == Shape::L1 && family.alpha == 1.0 { 0.2 } else { 1.0 };
        STEPS_IN_SWEEPS + share * self.in_sweeps(self.face.changes(&self.point).work) < sweeps
    }

    /// Multiplications in the factor, as a number of sweeps. The constants are measured cycles.
    fn in_sweeps(&self, work: f64) -> f64 {
        let (all, lanes) = (self.point.weights.len() as f64, (64 / size_of::<T>()) as f64);
        let active = self.point.weights.iter().filter(|&&w| w != 0.0).count().max(1) as f64;
        work * (1.0 / lanes + 45.0 / active) / (active * (50.0 + 2.0 * all / lanes) + 4.0 * all)
    }
}
