//! The genome-wide passes of the moderated t-test (Smyth 2004).

use super::tails::t_two_sided_each;
use super::{MISSING, or_missing};
use crate::{Job, Result};

const PIECE: usize = 4096;
/// A variance counts as at least this share of the median, so that a 0 has a logarithm.
const FLOOR: f64 = 1e-5;

/// Of the probes that have a residual variance s², with e = ln s² less its bias.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    pub count: f64,
    pub mean: f64,
    /// Σ (e − mean)².
    pub scatter: f64,
    /// The part of that which sampling alone would give, and Σ s².
    pub sampling: f64,
    pub variances: f64,
}

impl Moments {
    /// Chan, Golub and LeVeque's (1983) update.
    fn and(self, other: Self) -> Self {
        let (count, gap) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count.max(1.0);
        Self {
            count,
            mean: self.mean + gap * share,
            scatter: self.scatter + other.scatter + gap * gap * self.count * share,
            sampling: self.sampling + other.sampling,
            variances: self.variances + other.variances,
        }
    }
}

/// `bias` and `sampling` are the mean and variance of ln(χ²/df), for df from 1 up.
pub fn log_variance_moments(
    sigma: &[f64],
    df: &[f64],
    bias: &[f64],
    sampling: &[f64],
    job: &Job,
) -> Result<Moments> {
    let floor = variance_floor(sigma);
    let pieces = sigma.chunks(PIECE).zip(df.chunks(PIECE));
    let parts = job.map(pieces, Vec::new, |logs, (sigma, df)| {
        let mut part = Moments::default();
        logs.clear();
        for (sigma, &df) in sigma.iter().zip(df).filter(|(sigma, _)| !sigma.is_nan()) {
            let (variance, place) = (floor.max(sigma * sigma), df as usize - 1);
            logs.push(variance.ln() - bias[place]);
            part.sampling += sampling[place];
            part.variances += variance;
        }
        part.count = logs.len() as f64;
        part.mean = logs.iter().sum::<f64>() / part.count.max(1.0);
        part.scatter = logs.iter().map(|e| (e - part.mean).powi(2)).sum();
        Ok(part)
    })?;
    Ok(parts.into_iter().fold(Moments::default(), Moments::and))
}

fn variance_floor(sigma: &[f64]) -> f64 {
    // If over half of the variances are near the least, the floor is below them all.
    let least = sigma.iter().fold(f64::INFINITY, |least, &s| if s < least { s } else { least });
    let limit = least / FLOOR.sqrt();
    if sigma.iter().filter(|&&s| s < limit).count() > sigma.len() / 2 {
        return 0.0;
    }
    let mut known: Vec<f64> = sigma.iter().filter(|s| !s.is_nan()).map(|s| s * s).collect();
    let (count, half) = (known.len(), known.len() / 2);
    if count == 0 {
        return 0.0;
    }
    let (below, &mut upper, _) = known.select_nth_unstable_by(half, f64::total_cmp);
    let lower = if count % 2 == 0 { below.iter().copied().fold(0.0, f64::max) } else { upper };
    FLOOR * if upper > 0.0 { lower.midpoint(upper) } else { 1.0 }
}

/// A scaled inverse chi-squared prior. With no degrees of freedom, the test is the ordinary one.
#[derive(Debug, Clone, Copy)]
pub struct Prior {
    pub variance: f64,
    pub df: f64,
    /// No test has more degrees of freedom than all probes together.
    pub most_df: f64,
}

impl Prior {
    fn posterior(&self, sigma: f64, df: f64) -> f64 {
        match self.df {
            0.0 => sigma * sigma,
            f64::INFINITY => self.variance,
            _ if sigma.is_nan() => self.variance,
            _ => (self.df * self.variance + df * sigma * sigma) / (self.df + df),
        }
    }

    /// From each probe's estimate, unscaled error, sigma and df, its standard error, t and p.
    pub fn test(&self, fits: [&[f64]; 4], outputs: [&mut [f64]; 3], job: &Job) -> Result<()> {
        let [se, t, p] = outputs.map(|output| output.chunks_mut(PIECE));
        let pieces = (0..).step_by(PIECE).zip(se.zip(t.zip(p)));
        let space = || vec![MISSING; PIECE];
        job.map(pieces, space, |total_df, (first, (se, (t, p)))| {
            let [estimate, unscaled, sigma, df] = fits.map(|fit| &fit[first..][..se.len()]);
            for i in 0..se.len() {
                se[i] = or_missing(unscaled[i] * self.posterior(sigma[i], df[i]).sqrt());
                t[i] = or_missing(estimate[i] / se[i]);
                total_df[i] = self.most_df.min(df[i] + self.df);
            }
            t_two_sided_each(t, &total_df[..t.len()], p);
            Ok(())
        })
        .map(drop)
    }
}
