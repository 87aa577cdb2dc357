//! How far the studies of a row disagree (Higgins & Thompson 2002).

use std::f64::consts::FRAC_2_SQRT_PI;

use statrs::function::gamma::checked_gamma_ur;

use crate::stats::tails::t_two_sided;
use crate::stats::{MISSING, or_missing};

/// The 97.5% point of the normal distribution.
const REACH: f64 = 1.959963984540054;

/// From Cochran's Q of `k` studies: its p-value, and I² with the two ends of its 95% interval,
/// which comes from that of ln H.
pub fn heterogeneity(q: f64, k: usize) -> [f64; 4] {
    if k < 2 || q.is_nan() {
        return [MISSING; 4];
    }
    let df = (k - 1) as f64;
    let h_squared = (q / df).max(1.0);
    let error = match k {
        _ if q > k as f64 => h_squared.ln() / 2.0 / ((2.0 * q).sqrt() - (2.0 * df - 1.0).sqrt()),
        2 => MISSING,
        _ => ((1.0 - 1.0 / (3.0 * (df - 1.0).powi(2))) / (2.0 * (df - 1.0))).sqrt(),
    };
    let i2 = |h_squared: f64| or_missing((1.0 - 1.0 / h_squared).clamp(0.0, 1.0));
    let factor = (2.0 * REACH * error).exp();
    [chi_squared_tail(q, k - 1), i2(h_squared), i2(h_squared / factor), i2(h_squared * factor)]
}

/// With x = q/2, Q(a + 1, x) = Q(a, x) + xᵃ e⁻ˣ / Γ(a + 1), from a = 0 or ½.
fn chi_squared_tail(q: f64, df: usize) -> f64 {
    let x = q / 2.0;
    if x > 700.0 {
        return checked_gamma_ur(df as f64 / 2.0, x).unwrap_or(0.0);
    }
    let (mut a, mut sum, mut term) = match df % 2 {
        0 => (0.0, 0.0, (-x).exp()),
        _ => (0.5, t_two_sided(q.sqrt(), f64::INFINITY), FRAC_2_SQRT_PI * x.sqrt() * (-x).exp()),
    };
    for _ in 0..df / 2 {
        sum += term;
        a += 1.0;
        term *= x / a;
    }
    sum.min(1.0)
}
