//! A path on a Gram matrix that is held whole: summary statistics, or data with few predictors.

use faer::MatRef;

use super::data::pieces;
use super::descent::Descent;
use super::loss::{GramLoss, Loss};
use super::table::column_of;
use super::{Family, Limits, Outcome, Real, Table};
use crate::{Job, Result, memory};

/// The non-zero weights of one fit, as (predictor, weight).
#[derive(Debug, Clone)]
pub struct Solution {
    pub weights: Vec<(usize, f64)>,
    pub converged: bool,
}

/// `count` values from `largest` down to `ratio` times that, evenly spaced in their logarithm.
pub fn lambda_grid(largest: f64, ratio: f64, count: usize) -> Vec<f64> {
    (0..count).map(|k| largest * ratio.powf(k as f64 / (count - 1).max(1) as f64)).collect()
}

/// Solves w'Gw / 2 − w'r + Σ P(w_j) for one lambda after another.
pub struct GramPath<'a, T> {
    r: &'a [f64],
    loss: GramLoss<'a, T>,
    descent: Descent<T>,
}

impl<'a, T: Real> GramPath<'a, T> {
    pub fn new(
        gram: MatRef<'a, T>,
        r: &'a [f64],
        factors: impl IntoIterator<Item = f64>,
        family: Family,
    ) -> Self {
        let mut descent = Descent::new(family);
        descent.extend(factors);
        Self { r, loss: GramLoss::new(gram, r.to_vec()), descent }
    }

    pub fn solve(&mut self, lambda: f64, limits: &Limits, job: &Job) -> Result<Outcome> {
        self.descent.solve(&mut self.loss, lambda, limits, job)
    }

    pub fn non_zero(&self) -> Vec<(usize, f64)> {
        self.descent.point.non_zero()
    }

    /// Moves to these non-zero weights, as a start at `lambda`.
    pub fn start_from(&mut self, start: &[(usize, f64)], lambda: f64) {
        let mut weights = vec![0.0; self.r.len()];
        start.iter().for_each(|&(j, weight)| weights[j] = weight);
        let changes = weights.iter().zip(&self.descent.point.weights).map(|(to, from)| to - from);
        self.loss
            .shift(&changes.enumerate().filter(|&(_, change)| change != 0.0).collect::<Vec<_>>());
        self.descent.return_to(weights, lambda);
    }

    /// 2 w'r − w'Gw: the variance of the outcome that the weights explain.
    pub fn explained(&mut self) -> f64 {
        let (gradient, weights) = (self.loss.gradients(), &self.descent.point.weights);
        weights.iter().zip(self.r).zip(gradient).map(|((w, r), g)| w * (r + g)).sum()
    }
}

/// The fits of correlations `r` on the correlation matrix `ld`. They end early if one diverges.
pub fn summary_path(
    ld: MatRef<f64>,
    r: &[f64],
    family: Family,
    lambdas: &[f64],
    limits: &Limits,
    job: &Job,
) -> Result<Vec<Solution>> {
    let bytes = 2.0 * (size_of_val(r) * r.len()) as f64;
    memory::require(bytes, "The path", "Fit each block of LD on its own.")?;
    if !limits.allow_single_precision() {
        return follow(ld, r, family, lambdas, limits, job);
    }
    let mut single = Table::zeros(r.len(), r.len());
    for (j, column) in single.columns_mut().enumerate() {
        column.iter_mut().zip(column_of(ld, j)).for_each(|(out, &value)| *out = value as f32);
    }
    follow(single.view(), r, family, lambdas, &limits.halved(), job)
}

fn follow<T: Real>(
    ld: MatRef<T>,
    r: &[f64],
    family: Family,
    lambdas: &[f64],
    limits: &Limits,
    job: &Job,
) -> Result<Vec<Solution>> {
    job.expect(lambdas.len());
    let mut path = GramPath::new(ld, r, r.iter().map(|_| 1.0), family);
    let mut solutions = Vec::new();
    for &lambda in lambdas {
        let outcome = path.solve(lambda, limits, job)?;
        if outcome == Outcome::Diverged {
            break;
        }
        let converged = outcome == Outcome::Converged;
        solutions.push(Solution { weights: path.non_zero(), converged });
        job.advance(1);
    }
    Ok(solutions)
}

/// The entries of `ld` that are not finite, that differ from their mirror image, that lie on the
/// diagonal and are not 1, and that lie outside −1 to 1.
pub fn correlation_faults(ld: MatRef<f64>, tolerance: f64) -> [usize; 4] {
    let mut faults = [0; 4];
    for rows in pieces(ld.nrows(), 64) {
        for j in rows.start..ld.ncols() {
            for i in rows.start..rows.end.min(j + 1) {
                let (upper, lower) = (ld[(i, j)], ld[(j, i)]);
                if upper == lower && upper.abs() <= 1.0 && i < j {
                    continue;
                }
                faults[0] +=
                    usize::from(!upper.is_finite()) + usize::from(i < j && !lower.is_finite());
                faults[1] += usize::from((upper - lower).abs() > tolerance);
                faults[2] += usize::from(i == j && (upper - 1.0).abs() > tolerance);
                faults[3] += usize::from(upper.abs() > 1.0 + tolerance);
            }
        }
    }
    faults
}
