//! Means, sums of squares and extremes of groups of samples, for a tile of probes at a time.
//!
//! The loops run across probes, and are inlined into a caller that has chosen the instruction set.

use std::ops::Range;

use crate::Columns;

/// Probes in a tile: enough for long reads of each column, few enough to stay in cache.
pub const TILE: usize = 256;

pub type Lanes = [f64; TILE];

#[derive(Clone)]
#[repr(C, align(64))]
pub struct Moments {
    pub mean: Lanes,
    /// The sum of squared deviations from the mean.
    pub squares: Lanes,
    pub min: Lanes,
    pub max: Lanes,
    pub count: f64,
}

/// Unlike `f64::min`, this is one instruction. A NaN in `x` is passed over.
#[inline(always)]
fn lower(bound: f64, x: f64) -> f64 {
    if x < bound { x } else { bound }
}

#[inline(always)]
fn higher(bound: f64, x: f64) -> f64 {
    if x > bound { x } else { bound }
}

impl Moments {
    pub const EMPTY: Self = Self {
        mean: [0.0; TILE],
        squares: [0.0; TILE],
        min: [f64::INFINITY; TILE],
        max: [f64::NEG_INFINITY; TILE],
        count: 0.0,
    };

    /// Sums are taken about the first sample, so that a constant group has exactly no variance.
    /// `round` applies to the moments, and not to the extremes.
    #[inline(always)]
    pub fn measure(
        &mut self,
        data: &Columns,
        samples: &[usize],
        rows: Range<usize>,
        round: impl Fn(f64) -> f64,
    ) {
        let len = rows.len().min(TILE);
        let first = &data.column(samples[0])[rows.start..][..len];
        for (i, &x) in first.iter().enumerate() {
            (self.mean[i], self.squares[i]) = (0.0, 0.0);
            (self.min[i], self.max[i]) = (lower(f64::INFINITY, x), higher(f64::NEG_INFINITY, x));
        }
        for &sample in &samples[1..] {
            let values = &data.column(sample)[rows.start..][..len];
            for i in 0..len {
                let shifted = round(values[i]) - round(first[i]);
                self.mean[i] += shifted;
                self.squares[i] += shifted * shifted;
                self.min[i] = lower(self.min[i], values[i]);
                self.max[i] = higher(self.max[i], values[i]);
            }
        }
        self.count = samples.len() as f64;
        let share = self.count.recip();
        for (i, &x) in first.iter().enumerate() {
            let sum = self.mean[i];
            self.squares[i] = higher(0.0, self.squares[i] - sum * sum * share);
            self.mean[i] = round(x) + sum * share;
        }
    }

    /// Becomes the union of two groups, of which one may be empty (Chan, Golub & LeVeque 1979).
    #[inline(always)]
    pub fn merge(&mut self, a: &Self, b: &Self) {
        self.count = a.count + b.count;
        let share = b.count / self.count;
        let weight = a.count * share;
        for i in 0..TILE {
            let step = b.mean[i] - a.mean[i];
            self.mean[i] = a.mean[i] + step * share;
            self.squares[i] = a.squares[i] + b.squares[i] + step * step * weight;
            self.min[i] = lower(a.min[i], b.min[i]);
            self.max[i] = higher(a.max[i], b.max[i]);
        }
    }
}
