//! Inverse-variance meta-analysis of each row of a table of studies.

mod heterogeneity;
mod reml;
mod rows;

pub use self::heterogeneity::heterogeneity;
pub use self::rows::{Places, place_studies};
use crate::stats::MISSING;
use crate::{Columns, Error, Job, Result};

const PIECE: usize = 2048;

/// The names of the outputs of [`combine_rows`], in order.
pub const FIELDS: [&str; 7] = ["k", "common", "common_se", "random", "random_se", "tau2", "q"];

/// How the variance between studies, τ², is estimated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Between {
    /// τ² = 0, for callers who want the common effect alone.
    Zero,
    DerSimonianLaird,
    Reml,
}

/// The usable studies of one row, in units of the smallest standard error, so that no result
/// depends on the units of the effects.
#[derive(Debug, Default)]
struct Studies {
    y: Vec<f64>,
    v: Vec<f64>,
    weights: Vec<f64>,
}

/// A weighted mean, with w = 1 / (v + τ²).
#[derive(Debug, Clone, Copy)]
struct Pooled {
    mean: f64,
    /// Σ w.
    weight: f64,
    /// Σ w².
    squared_weight: f64,
    /// Σ w (y − mean)², which is Cochran's Q at τ² = 0.
    scatter: f64,
    /// Σ w² (y − mean)².
    squared_scatter: f64,
}

impl Pooled {
    /// The trace of the projection that removes the mean: what a unit of τ² adds to the scatter.
    fn trace(&self) -> f64 {
        self.weight - self.squared_weight / self.weight
    }
}

impl Studies {
    fn pool(&mut self, tau2: f64) -> Pooled {
        self.weights.clear();
        self.weights.extend(self.v.iter().map(|v| 1.0 / (v + tau2)));
        let pairs = || self.weights.iter().zip(&self.y);
        let (weight, sum) = pairs().fold((0.0, 0.0), |(a, b), (w, y)| (a + w, b + w * y));
        let mean = sum / weight;
        let (mut squared_weight, mut scatter, mut squared_scatter) = (0.0, 0.0, 0.0);
        for (w, y) in pairs() {
            let weighted = w * (y - mean);
            squared_weight += w * w;
            scatter += weighted * (y - mean);
            squared_scatter += weighted * weighted;
        }
        Pooled { mean, weight, squared_weight, scatter, squared_scatter }
    }

    /// The [`FIELDS`] of one row, from its estimates and standard errors.
    fn combine(&mut self, row: impl Iterator<Item = (f64, f64)>, between: Between) -> [f64; 7] {
        self.y.clear();
        self.v.clear();
        let mut unit = f64::INFINITY;
        for (y, se) in row.filter(|&(y, se)| y.is_finite() && se.is_finite() && se > 0.0) {
            self.y.push(y);
            self.v.push(se);
            unit = unit.min(se);
        }
        let k = self.y.len() as f64;
        match self.y[..] {
            [] => return [k, MISSING, MISSING, MISSING, MISSING, MISSING, MISSING],
            [y] => return [k, y, unit, y, unit, MISSING, 0.0],
            _ => {}
        }
        self.y.iter_mut().for_each(|y| *y /= unit);
        self.v.iter_mut().for_each(|se| *se = (*se / unit).powi(2).min(1e100));
        let common = self.pool(0.0);
        let tau2 = match between {
            Between::Zero => 0.0,
            Between::DerSimonianLaird => ((common.scatter - (k - 1.0)) / common.trace()).max(0.0),
            Between::Reml => reml::maximise(self, common),
        };
        let random = if tau2 == 0.0 { common } else { self.pool(tau2) };
        [
            k,
            unit * common.mean,
            unit / common.weight.sqrt(),
            unit * random.mean,
            unit / random.weight.sqrt(),
            unit * unit * tau2,
            common.scatter,
        ]
    }
}

/// Fills `outputs`, one for each of [`FIELDS`]. Studies are columns; one without a finite estimate
/// and a positive, finite standard error is left out of that row.
pub fn combine_rows(
    estimates: &Columns,
    errors: &Columns,
    between: Between,
    outputs: Vec<&mut [f64]>,
    job: &Job,
) -> Result<()> {
    let rows = estimates.nrows();
    if (errors.nrows(), errors.ncols()) != (rows, estimates.ncols()) {
        return Err(Error::internal("estimates and errors differ in shape"));
    }
    job.expect(rows);
    let mut outputs: Vec<_> = outputs.into_iter().map(|out| out.chunks_mut(PIECE)).collect();
    let pieces = (0..rows).step_by(PIECE).map(|first| {
        let parts: Vec<&mut [f64]> = outputs.iter_mut().filter_map(Iterator::next).collect();
        (first..rows.min(first + PIECE), parts)
    });
    job.map(pieces, Studies::default, |studies, (rows, mut parts)| {
        for (place, row) in rows.clone().enumerate() {
            let pairs = estimates.as_slice().iter().zip(errors.as_slice());
            let fields = studies.combine(pairs.map(|(y, se)| (y[row], se[row])), between);
            parts.iter_mut().zip(fields).for_each(|(part, value)| part[place] = value);
        }
        job.advance(rows.len());
        Ok(())
    })
    .map(drop)
}
