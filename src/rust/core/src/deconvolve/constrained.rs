//! Least squares with non-negative coefficients, a bound on their sum, or both.
//!
//! With H = (XᵀX)⁻¹ and the constraints written N w + b ≥ 0, the optimum is w = H Xᵀy + H Nᵀλ, where
//! the slacks s = N H Xᵀy + b + N H Nᵀλ and the multipliers λ are non-negative and s λ = 0. The
//! matrix N H Nᵀ is shared by all samples, and each constraint that binds costs one pivot.

use super::NEGLIGIBLE;
use crate::linalg::Square;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sum {
    Free,
    AtMostOne,
    One,
}

#[derive(Debug, Clone, Copy)]
pub struct Constraints {
    pub nonnegative: bool,
    pub sum: Sum,
}

#[derive(Debug, Clone)]
pub struct Solver {
    constraints: Constraints,
    /// N H Nᵀ. Rows 0..K are the coefficients' signs, and row K is 1 − Σw.
    shared: Square,
    tableau: Square,
    binding: Vec<bool>,
}

impl Solver {
    pub fn new(types: usize, constraints: Constraints) -> Self {
        let shared = Square::zeros(types + 1);
        Self { constraints, tableau: shared.clone(), shared, binding: vec![false; types + 1] }
    }

    /// Takes XᵀX, given in the lower triangle and destroyed. False if some column keeps no more
    /// than `floor` of squared length outside those before it.
    pub fn set_gram(&mut self, gram: &mut Square, floor: f64) -> bool {
        let types = gram.order();
        gram.mirror();
        for k in 0..types {
            if gram.column(k)[k] <= floor {
                return false;
            }
            gram.exchange(k);
        }
        let mut total = 0.0;
        for k in 0..types {
            let inverse = &gram.column(k)[..types];
            let sum: f64 = inverse.iter().sum();
            self.shared.column_mut(k)[..types].copy_from_slice(inverse);
            self.shared.column_mut(k)[types] = -sum;
            self.shared.column_mut(types)[k] = -sum;
            total += sum;
        }
        self.shared.column_mut(types)[types] = total;
        true
    }

    /// Turns Xᵀy into the optimal coefficients, in place. Those at a bound are exactly 0.
    /// False if rounding error kept the pivots from ending.
    pub fn solve(&mut self, x: &mut [f64]) -> bool {
        let types = x.len();
        self.tableau.copy_from(&self.shared);
        let slack = self.tableau.rhs_mut();
        slack[types] = 1.0;
        for (k, product) in x.iter().enumerate() {
            slack.iter_mut().zip(self.shared.column(k)).for_each(|(s, h)| *s += product * h);
        }
        let noise = NEGLIGIBLE * slack[..types].iter().fold(0.0, |top: f64, w| top.max(w.abs()));
        self.binding.fill(false);
        if self.constraints.sum == Sum::One {
            self.pivot(types);
        }
        let converged = self.pivot_until_optimal(noise);
        for ((x, &w), &binding) in x.iter_mut().zip(self.tableau.rhs()).zip(&self.binding) {
            let at_bound = binding || (self.constraints.nonnegative && w <= noise);
            *x = if at_bound { 0.0 } else { w };
        }
        converged
    }

    /// The right-hand side holds a binding constraint's multiplier and any other's slack, and the
    /// optimum has none negative. Taking the worst is quick; taking the first cannot cycle
    /// (Murty 1974), so it takes over if the quick rule has not finished.
    fn pivot_until_optimal(&mut self, noise: f64) -> bool {
        let types = self.binding.len() - 1;
        let first = if self.constraints.nonnegative { 0 } else { types };
        let end = types + usize::from(self.constraints.sum == Sum::AtMostOne);
        for step in 0..1000 * (types + 1) {
            let (mut chosen, mut worst) = (None, 0.0);
            for k in first..end {
                let value = self.tableau.rhs()[k];
                let allowed = if self.binding[k] { 0.0 } else { -noise };
                if value < allowed && value < worst {
                    (chosen, worst) = (Some(k), value);
                    if step > 3 * types {
                        break;
                    }
                }
            }
            match chosen {
                Some(k) => self.pivot(k),
                None => return true,
            }
        }
        false
    }

    fn pivot(&mut self, k: usize) {
        self.tableau.exchange(k);
        self.binding[k] = !self.binding[k];
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;

    #[test]
    fn solutions_meet_the_optimality_conditions() {
        let mut random = fastrand::Rng::with_seed(5);
        for trial in 0..3000 {
            let types = random.usize(1..20);
            let sum = [Sum::Free, Sum::AtMostOne, Sum::One][trial % 3];
            let x = Array2::from_shape_fn((types + random.usize(2..30), types), |_| random.f64());
            let level = 3.0 * random.f64() - 0.5;
            let y = Array1::from_shape_fn(x.nrows(), |_| level * random.f64());
            let mut gram = Square::zeros(types);
            x.t().dot(&x).indexed_iter().for_each(|((i, j), a)| gram.column_mut(j)[i] = *a);
            let mut solver = Solver::new(types, Constraints { nonnegative: true, sum });
            let mut w = x.t().dot(&y);
            assert!(solver.set_gram(&mut gram, 0.0));
            assert!(solver.solve(w.as_slice_mut().unwrap()));

            // The gradient is level over the positive coefficients, and no steeper elsewhere.
            let slope = x.t().dot(&(&y - x.dot(&w)));
            let on_sum = sum != Sum::Free && (w.sum() - 1.0).abs() < 1e-9;
            let level = if on_sum { slope.dot(&w) } else { 0.0 };
            assert!(on_sum || sum == Sum::Free || (sum == Sum::AtMostOne && w.sum() < 1.0));
            assert!(sum == Sum::One || level > -1e-8);
            for (w, slope) in w.iter().zip(&slope) {
                assert!(*w >= 0.0 && slope - level < 1e-8);
                assert!(*w == 0.0 || (slope - level).abs() < 1e-8);
            }
        }
    }
}
