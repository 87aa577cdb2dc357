//! The restricted maximum-likelihood estimate of τ².
//!
//! The likelihood can have several peaks when the studies differ much in size, so iterating from
//! one start is not enough. Every peak on a grid is refined, and the highest wins.

use super::{Pooled, Studies};

/// The ratio of neighbouring grid values of 1 + τ².
const GRID_STEP: f64 = 1.5;
/// The relative precision of 1 + τ², the smallest total variance.
const TOLERANCE: f64 = 1e-12;

/// A value of τ² and the slope of the likelihood there.
type Point = (f64, f64);

/// `common` is the pooled fit at τ² = 0.
pub(super) fn maximise(studies: &mut Studies, common: Pooled) -> f64 {
    let limit = last_peak(studies);
    let mut left = (0.0, slope(common));
    let mut best = (left.1 <= 0.0).then_some(0.0);
    while left.0 < limit {
        let tau2 = GRID_STEP * (1.0 + left.0) - 1.0;
        let right = (tau2, slope(studies.pool(tau2)));
        if left.1 > 0.0 && right.1 <= 0.0 {
            let peak = refine(studies, left, right);
            if best.is_none_or(|best| likelihood(studies, peak) > likelihood(studies, best)) {
                best = Some(peak);
            }
        }
        left = right;
    }
    best.unwrap_or(limit.max(0.0))
}

/// Twice the restricted log-likelihood, less a constant.
fn likelihood(studies: &mut Studies, tau2: f64) -> f64 {
    let pooled = studies.pool(tau2);
    studies.weights.iter().map(|w| w.ln()).sum::<f64>() - pooled.weight.ln() - pooled.scatter
}

/// The derivative of the likelihood over Σ w², which is linear in τ² for studies of one size.
fn slope(pooled: Pooled) -> f64 {
    (pooled.squared_scatter - pooled.trace()) / pooled.squared_weight
}

/// With s² = var(y) and u = 1 + τ², the derivative is at most (k − 1)(s²/u² − 1/(u + max v − 1)),
/// which is negative beyond this τ².
fn last_peak(studies: &Studies) -> f64 {
    let k = studies.y.len() as f64;
    let mean = studies.y.iter().sum::<f64>() / k;
    let s2 = studies.y.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / (k - 1.0);
    let range = studies.v.iter().copied().fold(1.0, f64::max) - 1.0;
    ((s2 + (s2 * s2 + 4.0 * s2 * range).sqrt()) / 2.0 - 1.0).min(1e150)
}

/// The root between two points whose slopes differ in sign (Anderson & Björck 1973).
fn refine(studies: &mut Studies, mut far: Point, mut near: Point) -> f64 {
    for _ in 0..100 {
        let tau2 = near.0 - near.1 * (near.0 - far.0) / (near.1 - far.1);
        if (tau2 - near.0).abs() <= TOLERANCE * (1.0 + tau2) {
            return tau2;
        }
        let next = (tau2, slope(studies.pool(tau2)));
        if (next.1 > 0.0) == (near.1 > 0.0) {
            let shrink = 1.0 - next.1 / near.1;
            far.1 *= if shrink > 0.0 { shrink } else { 0.5 };
        } else {
            far = near;
        }
        near = next;
    }
    near.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_point_of_a_fine_grid_is_higher_even_with_studies_of_very_different_sizes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let k = random.usize(2..8);
            let mut v: Vec<f64> = (0..k).map(|_| (12.0 * random.f64()).exp()).collect();
            v[0] = 1.0;
            let y = v.iter().map(|v| v.sqrt() * 8.0 * (random.f64() - 0.5)).collect();
            let mut studies = Studies { y, v, weights: Vec::new() };
            let common = studies.pool(0.0);
            let tau2 = maximise(&mut studies, common);
            let found = likelihood(&mut studies, tau2);
            for step in 0..800 {
                let other = (0.02 * f64::from(step)).exp_m1();
                assert!(likelihood(&mut studies, other) <= found + 1e-3, "{studies:?}");
            }
        }
    }
}
