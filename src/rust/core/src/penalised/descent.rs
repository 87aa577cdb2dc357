//! Coordinate descent at one penalty (Friedman et al. 2010), started from the previous solutions.
//!
//! Every accepted move lowers the objective, and a fit has converged when no coordinate would move
//! by as much as the tolerance. Newton steps stand in for sweeps wherever they are the cheaper.

use super::conjugate::{MOST_ITERATIONS, conjugate_step};
use super::face::{Bookmark, Face};
use super::loss::{Loss, Move};
use super::point::{Point, step_sizes};
use super::{Family, Real, Shape};
use crate::{Job, Result};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub tolerance: f64,
    pub max_passes: usize,
    /// Weights longer than this have diverged.
    pub max_norm: f64,
}

/// The tolerance within which the rounding of a Gram matrix to single precision is lost.
pub const SINGLE_TOLERANCE: f64 = 1e-7;

impl Limits {
    pub fn allow_single_precision(&self) -> bool {
        self.tolerance >= SINGLE_TOLERANCE
    }

    /// Leaves the other half of the tolerance for rounding.
    pub fn halved(&self) -> Self {
        Self { tolerance: self.tolerance / 2.0, ..*self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Converged,
    OutOfPasses,
    Diverged,
}

/// What is known about some moves, that spares the loss from reading G for each.
enum Shortcut<'a> {
    None,
    /// They are this share of the loss's trend, and some further moves.
    Trend(f64, &'a [Move]),
    /// They lead to these (place, gradient).
    Gradients(&'a [(usize, f64)]),
}

#[derive(Debug)]
pub struct Descent<T> {
    pub point: Point,
    /// The solution before the present one, and its lambda.
    earlier: Vec<f64>,
    earlier_lambda: f64,
    pub face: Face<T>,
    /// The sweeps that a fit took, or would have taken, when they were last tried.
    sweeps_needed: f64,
    /// Each coordinate's step at the last survey, and those that are worth taking.
    sizes: Vec<f64>,
    order: Vec<usize>,
    scrambler: u64,
}

impl<T: Real> Descent<T> {
    pub fn new(family: Family) -> Self {
        let point = Point { family, lambda: f64::NAN, weights: Vec::new(), factors: Vec::new() };
        let face = Face::default();
        Self {
            point,
            earlier: Vec::new(),
            earlier_lambda: f64::NAN,
            face,
            sweeps_needed: 0.0,
            order: Vec::new(),
            sizes: Vec::new(),
            scrambler: 1,
        }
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

    /// Takes Newton steps with the factor that `other` had at `bookmark`, while that serves.
    pub fn step_like(
        &mut self,
        (other, bookmark): (&Self, &Bookmark),
        loss: &mut impl Loss<T>,
        tolerance: f64,
    ) {
        for _ in 0..3 {
            if self.survey(loss, tolerance) < tolerance {
                break;
            }
            let moves = other.face.step_at(bookmark, &self.point, |j| loss.gradient(j));
            if !moves.is_some_and(|moves| self.try_moves(loss, moves, Shortcut::None)) {
                break;
            }
        }
    }

    pub fn solve(
        &mut self,
        loss: &mut impl Loss<T>,
        lambda: f64,
        limits: &Limits,
        job: &Job,
    ) -> Result<Outcome> {
        let tolerance = limits.tolerance;
        self.extrapolate(loss, lambda, tolerance);
        // `spent` and `wait_until` are in full sweeps.
        let (mut spent, mut wait_until, mut steps) = (0.0, 0.0, 0);
        let mut history: Vec<f64> = Vec::new();
        let mut newton = self.newton_pays(loss, self.sweeps_needed);
        let mut passes = 0;
        loop {
            job.check()?;
            let largest = self.survey(loss, tolerance);
            let done = largest < tolerance || passes >= limits.max_passes;
            if (done || largest > 0.1 || newton) && !self.point.is_within(limits.max_norm) {
                return Ok(Outcome::Diverged);
            }
            if done {
                if steps == 0 {
                    self.sweeps_needed = spent;
                }
                return Ok(if largest < tolerance {
                    Outcome::Converged
                } else {
                    Outcome::OutOfPasses
                });
            }
            // A Newton step needs only the weights that enter, unless such steps have stalled.
            let cost = self.sweep(loss, newton && steps < 12);
            (spent, passes) = (spent + cost, passes + 1);
            if newton {
                steps += 1;
                if steps % 16 == 0 {
                    self.face.clear();
                }
                let (cost, success) = self.newton_step(loss, job)?;
                (spent, passes) = (spent + cost, passes + cost.min(20.0) as usize);
                if !success {
                    (newton, wait_until) = (false, 1.5 * spent);
                    history.clear();
                }
                continue;
            }
            history.push(largest);
            if let [.., before, _, _, last] = history[..]
                && spent >= wait_until
                && history.len().is_multiple_of(4)
            {
                // A slow start often speeds up, so no more is foreseen than a multiple of the past.
                let passes_left = 3.0 * (tolerance / last).ln() / (last / before).min(0.99).ln();
                let left = (cost * passes_left).min(5.0 * spent);
                newton = self.newton_pays(loss, left);
                self.sweeps_needed = spent + left;
            }
        }
    }

    /// Lists the coordinates that would move by much of the tolerance, and gives the largest move.
    fn survey(&mut self, loss: &mut impl Loss<T>, tolerance: f64) -> f64 {
        self.sizes.resize(self.point.weights.len(), 0.0);
        step_sizes(&self.point, loss.gradients(), tolerance, &mut self.sizes);
        let threshold = tolerance / 2.0;
        self.order.resize(self.sizes.len(), 0);
        let (mut count, order) = (0, &mut self.order[..]);
        for (j, &size) in self.sizes.iter().enumerate() {
            order[count] = j;
            count += usize::from(size > threshold);
        }
        self.order.truncate(count);
        self.order
            .iter()
            .fold(0.0, |largest, &j| if self.sizes[j] > largest { self.sizes[j] } else { largest })
    }

    /// Steps along each listed coordinate, and gives the cost as a share of a full sweep.
    ///
    /// Among highly correlated predictors, an order that changes is quicker than a fixed one. It
    /// stays fixed where it would also choose between local minima.
    fn sweep(&mut self, loss: &mut impl Loss<T>, entering_only: bool) -> f64 {
        let point = &mut self.point;
        if entering_only {
            self.order.retain(|&j| point.weights[j] == 0.0);
        }
        if point.family.shape == Shape::L1 {
            scramble(&mut self.order, &mut self.scrambler);
        }
        for &j in &self.order {
            let target = point.target(j, loss.gradient(j));
            let change = target - std::mem::replace(&mut point.weights[j], target);
            if change != 0.0 {
                loss.shift(&[(j, change)]);
            }
        }
        self.sweep_cycles(self.order.len()) / self.sweep_cycles(self.point.active())
    }

    /// Goes to `lambda` along the line through the last two solutions, on which a lasso path stays
    /// until a weight enters or leaves.
    fn extrapolate(&mut self, loss: &mut impl Loss<T>, lambda: f64, tolerance: f64) {
        let point = &mut self.point;
        let last = std::mem::replace(&mut point.lambda, lambda);
        if last == lambda {
            return;
        }
        let share = (lambda - last) / (last - std::mem::replace(&mut self.earlier_lambda, last));
        let earlier = std::mem::replace(&mut self.earlier, point.weights.clone());
        let repeats = loss.mark(tolerance);
        if !(share > 0.0 && share < 2.0) {
            return;
        }
        // The line takes some weights through 0 or away from it, and `cuts` undo that much.
        let (mut moves, mut cuts) = (Vec::with_capacity(earlier.len()), Vec::new());
        for (j, (weight, earlier)) in point.weights.iter().zip(earlier).enumerate() {
            let along = share * (weight - earlier);
            if along != 0.0 {
                let (_, change) = point.clipped(j, along);
                moves.push((j, change));
                if change != along {
                    cuts.push((j, change - along));
                }
            }
        }
        self.try_moves(
            loss,
            moves,
            if repeats { Shortcut::Trend(share, &cuts) } else { Shortcut::None },
        );
    }

    /// Makes the moves if together they lower the objective.
    fn try_moves(
        &mut self,
        loss: &mut impl Loss<T>,
        mut moves: Vec<Move>,
        shortcut: Shortcut,
    ) -> bool {
        let point = &mut self.point;
        if !moves.iter().all(|(_, change)| change.abs() < 1e15) {
            return false;
        }
        loss.settle();
        let mut rise: f64 = moves.iter().map(|&(j, change)| -change * loss.gradient(j) / 2.0).sum();
        match shortcut {
            Shortcut::None => loss.shift(&moves),
            Shortcut::Trend(share, further) => {
                loss.repeat(share);
                loss.shift(further);
            }
            Shortcut::Gradients(known) => loss.shift_knowing(&moves, known),
        }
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
        loss.settle();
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
                self.try_moves(loss, moves.collect(), Shortcut::None)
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
            if let Some(moves) = moves {
                let known = self.face.gradients_after(&self.point, &moves);
                if self.try_moves(loss, moves, Shortcut::Gradients(&known)) {
                    return Ok((cost, true));
                }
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

    /// Multiplications in the factor, as a number of full sweeps.
    fn in_sweeps(&self, work: f64) -> f64 {
        let active = self.point.active().max(1);
        work * (1.5 / Self::LANES + 60.0 / active as f64) / self.sweep_cycles(active)
    }

    const LANES: f64 = (64 / size_of::<T>()) as f64;

    /// Roughly the processor cycles of a sweep. They only choose between two ways to one answer.
    fn sweep_cycles(&self, moves: usize) -> f64 {
        let all = self.point.weights.len() as f64;
        moves as f64 * (50.0 + 2.0 * all / Self::LANES) + 4.0 * all + 1.0
    }
}

/// Puts `order` in the next of a fixed series of unrelated orders.
fn scramble(order: &mut [usize], state: &mut u64) {
    for i in 1..order.len() {
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        order.swap(i, (((*state >> 32) * (i as u64 + 1)) >> 32) as usize);
    }
}
