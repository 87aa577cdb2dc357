//! The primal of linear ν-SVR, by Mehrotra's (1992) predictor-corrector method.
//!
//! With residuals r = u − X θ over m rows, minimise ½ θᵀP θ + ν m e + Σ ξ, subject to e ≥ 0 and to
//! three slacks for each row: s₀ = ξ + e − r, s₁ = ξ + e + r and s₂ = ξ, all non-negative. Their
//! multipliers λ sum to 1, and τ is that of e. Eliminating each row's unknowns from the Newton
//! system leaves one of the size of θ, bordered by e, so a step costs one weighted Gram matrix.
//! Below, d = λ / s, p = d₀ + d₁, q = d₀ − d₁ and D = p + d₂.

use pulp::Simd;

use crate::deconvolve::row_buffers;
use crate::linalg::kernels::dot;
use crate::linalg::lanes::{Lanes, Padded};
use crate::linalg::{Design, Square};

const MAX_STEPS: usize = 100;
/// The duality gap, for each row, at which to stop.
const GAP: f64 = 1e-11;
/// The gap that will do if rounding error ends the steps sooner.
const ACCEPTABLE_GAP: f64 = 1e-8;
const SHARE_OF_LONGEST_STEP: f64 = 0.995;

pub struct Problem<'a> {
    pub design: &'a Design,
    pub response: &'a [f64],
    /// 1 for a row that counts, and 0 for a missing or padding row, which never moves.
    pub observed: &'a [f64],
    /// The diagonal of P.
    pub penalty: &'a [f64],
    pub nu: f64,
}

/// The three constraints of as many rows as a vector has lanes.
#[derive(Clone, Copy)]
struct Constraints<S: Simd> {
    slack: [Lanes<S>; 3],
    multiplier: [Lanes<S>; 3],
}

/// A point or a step: each row's slacks and multipliers, then θ, e and τ.
struct Variables {
    slack: [Padded; 3],
    multiplier: [Padded; 3],
    theta: Vec<f64>,
    tube: f64,
    tube_multiplier: f64,
}

impl Variables {
    fn new(design: &Design) -> Self {
        let (slack, multiplier) = (row_buffers(design), row_buffers(design));
        Self {
            slack,
            multiplier,
            theta: vec![0.0; design.ncols()],
            tube: 0.0,
            tube_multiplier: 0.0,
        }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, i: usize) -> Constraints<S> {
        Constraints {
            slack: load3(simd, &self.slack, i),
            multiplier: load3(simd, &self.multiplier, i),
        }
    }

    /// Σ s λ over the observed rows, plus e τ. At a point, this is the duality gap.
    #[inline(always)]
    fn complementarity<S: Simd>(&self, simd: S, observed: &[f64]) -> f64 {
        let mut sum = Lanes::splat(simd, 0.0);
        for i in 0..observed.len() / S::F64_LANES {
            let Constraints { slack: s, multiplier: l } = self.load(simd, i);
            let row = s[0] * l[0] + s[1] * l[1] + s[2] * l[2];
            sum = sum.plus_product(row, Lanes::load(simd, observed, i));
        }
        sum.sum() + self.tube * self.tube_multiplier
    }

    fn clear(&mut self) {
        self.slack.iter_mut().for_each(|slack| slack.fill(0.0));
        self.tube = 0.0;
    }

    #[inline(always)]
    fn advance(&mut self, length: f64, step: &Self) {
        let rows = self.slack.iter_mut().chain(&mut self.multiplier);
        for (values, change) in rows.zip(step.slack.iter().chain(&step.multiplier)) {
            values.iter_mut().zip(change.iter()).for_each(|(x, change)| *x += length * change);
        }
        self.theta.iter_mut().zip(&step.theta).for_each(|(x, change)| *x += length * change);
        self.tube += length * step.tube;
        self.tube_multiplier += length * step.tube_multiplier;
    }
}

#[inline(always)]
fn load3<S: Simd>(simd: S, rows: &[Padded; 3], i: usize) -> [Lanes<S>; 3] {
    [Lanes::load(simd, &rows[0], i), Lanes::load(simd, &rows[1], i), Lanes::load(simd, &rows[2], i)]
}

pub struct InteriorPoint {
    point: Variables,
    step: Variables,
    inverse_slack: [Padded; 3],
    /// `observed` / D.
    inverse_total: Padded,
    /// The change that each multiplier would make if its slack stood still.
    drift: [Padded; 3],
    buffers: [Padded; 2],
    zeros: Padded,
    /// The factored Newton matrix for θ. Its right-hand side is the border that e adds.
    system: Square,
    solved_border: Vec<f64>,
    tube_pivot: f64,
}

impl InteriorPoint {
    pub fn new(design: &Design) -> Self {
        let [inverse_total, zeros] = row_buffers(design);
        Self {
            point: Variables::new(design),
            step: Variables::new(design),
            inverse_slack: row_buffers(design),
            inverse_total,
            drift: row_buffers(design),
            buffers: row_buffers(design),
            zeros,
            system: Square::zeros(design.ncols()),
            solved_border: vec![0.0; design.ncols()],
            tube_pivot: 0.0,
        }
    }

    /// The optimal θ, and whether it was reached.
    pub fn solve(&mut self, problem: &Problem, start: &[f64]) -> (&[f64], bool) {
        let converged = solve(self, problem, start);
        (&self.point.theta, converged)
    }

    /// A strictly feasible point, about one typical residual away from every bound.
    fn start(&mut self, problem: &Problem, theta: &[f64], rows: f64) {
        let (point, residuals) = (&mut self.point, &mut *self.buffers[0]);
        point.theta.copy_from_slice(theta);
        problem.design.residuals(problem.response, theta, residuals);
        residuals.iter_mut().zip(problem.observed).for_each(|(r, observed)| *r *= observed);
        let typical = (dot(residuals, residuals) / rows).sqrt().max(1e-3);
        point.tube = typical * (1.1 - problem.nu);
        point.tube_multiplier = 0.3 * typical / point.tube;
        let [above, below, excess] = point.slack.each_mut().map(|slack| &mut **slack);
        for (i, r) in residuals.iter().enumerate() {
            excess[i] = (r.abs() - point.tube).max(0.0) + 0.5 * typical;
            above[i] = excess[i] + point.tube - r;
            below[i] = excess[i] + point.tube + r;
        }
        // Multipliers in proportion to 1 / s sum to 1 and are evenly centred.
        let [first, second, third] = point.multiplier.each_mut().map(|values| &mut **values);
        for i in 0..residuals.len() {
            let shares = [below[i] * excess[i], above[i] * excess[i], above[i] * below[i]];
            let scale = 1.0 / (shares[0] + shares[1] + shares[2]);
            [first[i], second[i], third[i]] = shares.map(|share| share * scale);
        }
    }

    /// Factors P + Xᵀ diag(p − q²/D) X, with border Xᵀ(q d₂/D) and corner Σ p d₂/D + τ/e.
    #[inline(always)]
    fn factor<S: Simd>(&mut self, simd: S, problem: &Problem) -> bool {
        let (one, four) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, 4.0));
        let mut corner = Lanes::splat(simd, 0.0);
        let [weight, border] = &mut self.buffers;
        for i in 0..weight.len() / S::F64_LANES {
            let Constraints { slack, multiplier: mut d } = self.point.load(simd, i);
            for j in 0..3 {
                let inverse = one / slack[j];
                inverse.store(&mut self.inverse_slack[j], i);
                d[j] = d[j] * inverse;
            }
            let (p, q) = (d[0] + d[1], d[0] - d[1]);
            let inverse_total = Lanes::load(simd, problem.observed, i) / (p + d[2]);
            inverse_total.store(&mut self.inverse_total, i);
            ((four * d[0] * d[1] + p * d[2]) * inverse_total).store(weight, i);
            (q * d[2] * inverse_total).store(border, i);
            corner = corner.plus_product(p * d[2], inverse_total);
        }
        self.system.clear();
        let terms = weight[..problem.design.nrows()].iter().zip(border.iter()).enumerate();
        problem.design.add_rows(&mut self.system, terms.map(|(row, (&w, &v))| (row, w, v)));
        for (k, penalty) in problem.penalty.iter().enumerate() {
            self.system.column_mut(k)[k] += penalty;
        }
        let regular = self.system.factor(0.0);
        let border = &self.system.rhs()[..problem.penalty.len()];
        self.solved_border.copy_from_slice(border);
        self.system.solve(&mut self.solved_border);
        self.tube_pivot = corner.sum() + self.point.tube_multiplier / self.point.tube
            - dot(border, &self.solved_border);
        regular && self.tube_pivot > 0.0
    }

    /// Replaces `step` by the Newton step towards s λ = `target`, corrected for the second-order
    /// term of the step that it held. Gives the length at which the first variable reaches 0.
    #[inline(always)]
    fn direction<S: Simd>(&mut self, simd: S, problem: &Problem, rows: f64, target: f64) -> f64 {
        let tube_drift = (target - self.step.tube * self.step.tube_multiplier) / self.point.tube;
        let pull_on_tube = self.pulls(simd, problem, target) + tube_drift - problem.nu * rows;

        let (point, step) = (&self.point, &mut self.step);
        problem.design.project(&self.buffers[0], &mut step.theta);
        for ((change, penalty), theta) in
            step.theta.iter_mut().zip(problem.penalty).zip(&point.theta)
        {
            *change -= penalty * theta;
        }
        step.tube = (pull_on_tube - dot(&self.solved_border, &step.theta)) / self.tube_pivot;
        self.system.solve(&mut step.theta);
        step.theta.iter_mut().zip(&self.solved_border).for_each(|(x, b)| *x -= step.tube * b);
        step.tube_multiplier = tube_drift - point.tube_multiplier * (1.0 + step.tube / point.tube);
        problem.design.residuals(&self.zeros, &step.theta, &mut self.buffers[0]);

        let tube_shrink =
            (-step.tube / point.tube).max(-step.tube_multiplier / point.tube_multiplier);
        1.0 / self.row_steps(simd, problem).max(tube_shrink).max(1e-3)
    }

    /// What λ₀ − λ₁ (into a buffer) and Σ(λ₀ + λ₁) would become if θ and e stood still.
    #[inline(always)]
    fn pulls<S: Simd>(&mut self, simd: S, problem: &Problem, target: f64) -> f64 {
        let (one, target) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, target));
        let mut total = Lanes::splat(simd, 0.0);
        for i in 0..problem.observed.len() / S::F64_LANES {
            let (multiplier, last) =
                (load3(simd, &self.point.multiplier, i), self.step.load(simd, i));
            let (inverse, observed) =
                (load3(simd, &self.inverse_slack, i), Lanes::load(simd, problem.observed, i));
            let mut new = inverse;
            for j in 0..3 {
                new[j] = (target - last.slack[j] * last.multiplier[j]) * inverse[j] * observed;
                (new[j] - multiplier[j] * observed).store(&mut self.drift[j], i);
            }
            let (d0, d1) = (multiplier[0] * inverse[0], multiplier[1] * inverse[1]);
            let excess =
                (new[0] + new[1] + new[2] - one) * Lanes::load(simd, &self.inverse_total, i);
            excess.store(&mut self.buffers[1], i);
            (new[0] - new[1] - (d0 - d1) * excess).store(&mut self.buffers[0], i);
            total = total + (new[0] + new[1] - (d0 + d1) * excess);
        }
        total.sum()
    }

    /// Each row's part of the step, given the change in its residual and its own pull on ξ in the
    /// buffers. Gives the largest relative fall of any variable.
    #[inline(always)]
    fn row_steps<S: Simd>(&mut self, simd: S, problem: &Problem) -> f64 {
        let tube = Lanes::splat(simd, self.step.tube);
        let mut lowest = Lanes::splat(simd, 0.0);
        for i in 0..problem.observed.len() / S::F64_LANES {
            let observed = Lanes::load(simd, problem.observed, i);
            let residual = Lanes::load(simd, &self.buffers[0], i);
            let (multiplier, inverse) =
                (load3(simd, &self.point.multiplier, i), load3(simd, &self.inverse_slack, i));
            let (above, below) = ((tube - residual) * observed, (tube + residual) * observed);
            let push = multiplier[0] * inverse[0] * above + multiplier[1] * inverse[1] * below;
            let excess = Lanes::load(simd, &self.buffers[1], i)
                - push * Lanes::load(simd, &self.inverse_total, i);
            let slack = [excess + above, excess + below, excess];
            for j in 0..3 {
                let relative = slack[j] * inverse[j];
                let change = Lanes::load(simd, &self.drift[j], i) - multiplier[j] * relative;
                slack[j].store(&mut self.step.slack[j], i);
                change.store(&mut self.step.multiplier[j], i);
                lowest = lowest.min(relative.min(change / multiplier[j]));
            }
        }
        -lowest.smallest()
    }
}

#[pulp::with_simd(solve = pulp::Arch::new())]
#[inline(always)]
fn solve_with<S: Simd>(
    simd: S,
    solver: &mut InteriorPoint,
    problem: &Problem<'_>,
    start: &[f64],
) -> bool {
    let rows = dot(problem.observed, problem.observed);
    solver.start(problem, start, rows);
    let mut gap = f64::INFINITY;
    for _ in 0..MAX_STEPS {
        gap = solver.point.complementarity(simd, problem.observed);
        if gap <= GAP * rows || !solver.factor(simd, problem) {
            break;
        }
        solver.step.clear();
        let length = solver.direction(simd, problem, rows, 0.0).min(1.0);
        let second_order = solver.step.complementarity(simd, problem.observed);
        let shrink = (1.0 - length + length * length * second_order / gap).clamp(0.0, 1.0);
        let target = shrink.powi(3) * gap / (3.0 * rows + 1.0);
        let length = SHARE_OF_LONGEST_STEP * solver.direction(simd, problem, rows, target);
        solver.point.advance(length.min(1.0), &solver.step);
    }
    gap <= ACCEPTABLE_GAP * rows
}
