//! Iterative refinement, which takes a solution found in single precision to a tolerance that only
//! double precision can tell (Wilkinson 1963).
//!
//! The check has given the solution's true gradient. From there the remaining moves are so small
//! that the rounding of the Gram matrix no longer shows in them.

use super::descent::Descent;
use super::face::Bookmark;
use super::fold::{Fold, Problem};
use super::individual::Step;
use super::loss::{GramLoss, Loss};
use super::screened::impatient;
use super::working::WorkingGram;
use super::{Outcome, Real};
use crate::{Job, Result};

/// A solution on the working set, with its true gradient there.
pub struct Checked<'a, T> {
    pub lambda: f64,
    pub weights: Vec<f64>,
    pub gradient: Vec<f64>,
    /// The descent that found it, and its face then.
    pub found: (&'a Descent<T>, &'a Bookmark),
}

/// How far the weights moved.
pub struct Moved {
    /// The length of the change in the fitted values, which bounds that in any gradient.
    pub fitted: f64,
    /// Whether rounding in so long a move may have exceeded the tolerance.
    pub too_far: bool,
    /// The gradient on the working set, where they ended.
    pub gradient: Vec<f64>,
}

/// Moves `descent` from `start` to the minimum, and brings all of `step` but its weights in line.
pub fn polish<T: Real>(
    (problem, fold, gram): (&Problem, &Fold, &WorkingGram<T>),
    descent: &mut Descent<T>,
    start: Checked<T>,
    step: &mut Step,
    job: &Job,
) -> Result<Moved> {
    let limits = impatient::<T>(problem.regression);
    let mut loss = GramLoss::new(gram.gram.view(), start.gradient.clone());
    descent.return_to(start.weights.clone(), start.lambda);
    descent.step_like(start.found, &mut loss, limits.halved().tolerance);
    let outcome = descent.solve(&mut loss, start.lambda, &limits.halved(), job)?;
    step.solution.converged = outcome == Outcome::Converged;

    let (mut squares, mut fitted) = (0.0, 0.0);
    let mut coordinates = vec![0.0; fold.rank()];
    for (k, (after, before)) in loss.gradients().iter().zip(start.gradient).enumerate() {
        let change = descent.point.weights[k] - start.weights[k];
        squares += change * change;
        fitted += change * (before - after);
        step.explained += change * (before + after);
        for (coordinate, projection) in coordinates.iter_mut().zip(gram.projection(fold, k)) {
            *coordinate += change * fold.y_sd * projection.widen();
        }
    }
    let changes = fold.fixed_coefficients(problem, coordinates);
    step.fixed.iter_mut().zip(changes).for_each(|(fixed, change)| *fixed -= change);
    let too_far = 4.0 * T::ROUNDING * squares.sqrt() > limits.tolerance;
    Ok(Moved { fitted: fitted.abs().sqrt(), too_far, gradient: loss.gradients().to_vec() })
}
