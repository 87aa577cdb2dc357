//! The beta distribution: its maximum-likelihood shapes, and its tails in logarithms.

use statrs::function::beta::ln_beta;
use statrs::function::gamma::digamma;

/// Shapes beyond this describe a single value, and not a state of many probes.
const LARGEST_SHAPE: f64 = 1e7;

#[derive(Debug, Clone, Copy)]
pub struct Beta {
    pub a: f64,
    pub b: f64,
    /// ln B(a, b).
    pub(super) log_norm: f64,
}

impl Beta {
    pub(super) fn new(a: f64, b: f64) -> Self {
        Self { a, b, log_norm: ln_beta(a, b) }
    }

    pub fn mean(&self) -> f64 {
        self.a / (self.a + self.b)
    }

    /// The distribution of 1 − x.
    pub(super) fn mirrored(&self) -> Self {
        Self { a: self.b, b: self.a, ..*self }
    }

    /// The likelihood depends only on the means of ln x and ln(1 − x), so Newton's method solves
    /// ψ(a) − ψ(a + b) = `log`, ψ(b) − ψ(a + b) = `log_rest` without the data. It starts from the
    /// solution for ψ(x) ≈ ln(x − ½).
    pub(super) fn fit(log: f64, log_rest: f64) -> Option<Self> {
        let slack = 2.0 * (1.0 - log.exp() - log_rest.exp());
        if slack.is_nan() || slack < 1.0 / LARGEST_SHAPE {
            return None;
        }
        let (mut a, mut b) = (0.5 + log.exp() / slack, 0.5 + log_rest.exp() / slack);
        for _ in 0..200 {
            let (total, shared) = (digamma(a + b), trigamma(a + b));
            let (off_a, off_b) = (digamma(a) - total - log, digamma(b) - total - log_rest);
            let (curve_a, curve_b) = (trigamma(a) - shared, trigamma(b) - shared);
            let determinant = curve_a * curve_b - shared * shared;
            let step_a = (curve_b * off_a + shared * off_b) / determinant;
            let step_b = (curve_a * off_b + shared * off_a) / determinant;
            // A step may at most halve a shape.
            let damping = (2.0 * step_a / a).max(2.0 * step_b / b).max(1.0);
            (a, b) = (a - step_a / damping, b - step_b / damping);
            if (step_a / a).abs().max((step_b / b).abs()) < 1e-7 {
                return Some(Self::new(a, b));
            }
        }
        None
    }

    /// logit F(x) as a function of u = logit x, and its derivative. It is nearly linear at both
    /// ends, and keeps its precision in either tail.
    pub(super) fn log_odds(&self, u: f64) -> (f64, f64) {
        let (log, log_rest) = (-log_one_plus_exp(-u), -log_one_plus_exp(u));
        let upper = log.exp() > (self.a + 1.0) / (self.a + self.b + 2.0);
        let (a, b, x) = if upper { (self.b, self.a, log_rest) } else { (self.a, self.b, log) };
        let share = continued_fraction(a, b, x.exp()) / a;
        let log_tail = self.a * log + self.b * log_rest - self.log_norm + share.ln();
        let rest = -log_tail.exp_m1();
        let odds = log_tail - rest.ln();
        (if upper { -odds } else { odds }, 1.0 / (share * rest))
    }

    /// The u at which [`Self::log_odds`] is `target`, and the derivative there, by Newton's method
    /// from `u`, with bisection where that would leave the known bounds.
    pub(super) fn solve(&self, target: f64, mut u: f64) -> (f64, f64) {
        let (mut low, mut high, mut slope) = (f64::NEG_INFINITY, f64::INFINITY, 1.0);
        for _ in 0..100 {
            let value;
            (value, slope) = self.log_odds(u);
            *(if value < target { &mut low } else { &mut high }) = u;
            let next = u - (value - target) / slope;
            if (next - u).abs() < 1e-8 {
                return (next, slope);
            }
            u = if low < next && next < high { next } else { (low + high) / 2.0 };
        }
        (u, slope)
    }
}

fn log_one_plus_exp(u: f64) -> f64 {
    u.max(0.0) + (-u.abs()).exp().ln_1p()
}

/// I_x(a, b) over x^a (1 − x)^b / (a B(a, b)) (DLMF 8.17.22), by Lentz's method. statrs has only
/// the product, which underflows in the tails of a narrow state.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut c, mut d) = (1.0, 1.0 / (1.0 - (a + b) * x / (a + 1.0)));
    let mut value = d;
    for m in (1..10_000).map(f64::from) {
        let (before, centre) = (value, a + 2.0 * m);
        let even = m * (b - m) * x / ((centre - 1.0) * centre);
        let odd = -(a + m) * (a + b + m) * x / (centre * (centre + 1.0));
        for term in [even, odd] {
            (c, d) = (1.0 + term / c, 1.0 / (1.0 + term * d));
            value *= c * d;
        }
        if (value - before).abs() < 1e-14 * value {
            break;
        }
    }
    value
}

/// ψ'(x), by its recurrence and then its asymptotic series.
fn trigamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < 12.0 {
        sum += 1.0 / (x * x);
        x += 1.0;
    }
    let r = 1.0 / (x * x);
    sum + r / 2.0 + (1.0 + r * (1.0 / 6.0 - r * (1.0 / 30.0 - r * (1.0 / 42.0 - r / 30.0)))) / x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_recovered_from_their_expected_logarithms() {
        for (a, b) in [(0.05, 0.3), (1.0, 1.0), (2.0, 40.0), (900.0, 3.0), (5000.0, 8000.0)] {
            let fit = Beta::fit(digamma(a) - digamma(a + b), digamma(b) - digamma(a + b)).unwrap();
            assert!((fit.a / a - 1.0).abs() < 1e-8 && (fit.b / b - 1.0).abs() < 1e-8, "{fit:?}");
        }
        assert!(Beta::fit(0.3_f64.ln(), 0.7_f64.ln()).is_none());
    }
}
