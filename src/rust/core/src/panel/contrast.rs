//! Each cell type against all the other samples, pooled.

use std::ops::Range;

use super::moments::{Lanes, Moments, TILE};
use crate::Columns;

/// Which samples are which type, and how t is computed.
#[derive(Debug, Clone)]
pub struct Design {
    /// The columns of each type: at least two types, none empty. Other columns are ignored.
    pub groups: Vec<Vec<usize>>,
    /// For each type that needs markers, which come first, whether its t is pooled or Welch's.
    pub pooled: Vec<bool>,
    /// Whether Welch's t has Satterthwaite's degrees of freedom, rather than n - 2.
    pub satterthwaite: bool,
    /// Whether to round the data, and then t, to 32 bits, as genefilter's `fastT` does.
    pub single_precision: bool,
}

impl Design {
    pub fn targets(&self) -> usize {
        self.pooled.len()
    }

    pub fn samples(&self) -> usize {
        self.groups.iter().map(Vec::len).sum()
    }

    /// Whether the degrees of freedom of a type differ from probe to probe.
    pub fn df_varies(&self, target: usize) -> bool {
        self.satterthwaite && !self.pooled[target]
    }
}

#[inline(always)]
fn to_single(x: f64) -> f64 {
    f64::from(x as f32)
}

/// a / b, where no difference over no spread is 0, and any other over no spread is infinite.
#[inline(always)]
fn ratio(a: f64, b: f64) -> f64 {
    if a == 0.0 && b == 0.0 { 0.0 } else { a / b }
}

/// One type against the rest. `difference` and `t` are NaN for a probe that is left out.
#[repr(C, align(64))]
pub struct Contrast {
    /// The type's mean minus that of the rest.
    pub difference: Lanes,
    /// The gap specificity scores: min B - max A, and min A - max B.
    pub gap_below: Lanes,
    pub gap_above: Lanes,
    /// The squared deviations of both sides from their own means.
    squares: Lanes,
    pub t: Lanes,
    pub df: Lanes,
    residual_df: f64,
}

impl Contrast {
    /// The gap on the side where the type's mean lies.
    #[inline(always)]
    pub fn gap(&self, i: usize) -> f64 {
        let (below, above) = (self.gap_below[i], self.gap_above[i]);
        if self.difference[i] > 0.0 { above } else { below }
    }

    #[inline(always)]
    pub fn cohen_d(&self, i: usize) -> f64 {
        ratio(self.difference[i], (self.squares[i] * self.residual_df.recip()).sqrt())
    }
}

/// The statistics of up to `TILE` neighbouring probes.
pub struct Tile {
    types: Vec<Moments>,
    /// The union of the types before each type, and of those from each type on.
    before: Vec<Moments>,
    from: Vec<Moments>,
    rest: Box<Moments>,
    contrast: Box<Contrast>,
    /// 0 for a probe in use, and NaN for one that is skipped, incomplete or past the end.
    pub unusable: Lanes,
}

impl Tile {
    pub fn new(design: &Design) -> Self {
        let count = design.groups.len();
        let zeros = [0.0; TILE];
        Self {
            types: vec![Moments::EMPTY; count],
            before: vec![Moments::EMPTY; design.targets()],
            from: vec![Moments::EMPTY; count + 1],
            rest: Box::new(Moments::EMPTY),
            contrast: Box::new(Contrast {
                difference: zeros,
                gap_below: zeros,
                gap_above: zeros,
                squares: zeros,
                t: zeros,
                df: zeros,
                residual_df: design.samples() as f64 - 2.0,
            }),
            unusable: zeros,
        }
    }

    #[inline(always)]
    pub fn load(&mut self, design: &Design, data: &Columns, rows: Range<usize>) {
        for (moments, samples) in self.types.iter_mut().zip(&design.groups) {
            if design.single_precision {
                moments.measure(data, samples, rows.clone(), to_single);
            } else {
                moments.measure(data, samples, rows.clone(), |x| x);
            }
        }
        // The rest is built up by merging. Taking a type off the total would cancel digits.
        for k in (0..self.types.len()).rev() {
            let (head, tail) = self.from.split_at_mut(k + 1);
            head[k].merge(&tail[0], &self.types[k]);
        }
        for k in 1..self.before.len() {
            let (head, tail) = self.before.split_at_mut(k);
            tail[0].merge(&head[k - 1], &self.types[k - 1]);
        }
        for (unusable, mean) in self.unusable.iter_mut().zip(&self.from[0].mean) {
            *unusable = if mean.is_finite() { 0.0 } else { f64::NAN };
        }
        self.unusable[rows.len()..].fill(f64::NAN);
    }

    /// All the samples together.
    pub fn total(&self) -> &Moments {
        &self.from[0]
    }

    #[inline(always)]
    pub fn contrast(&mut self, design: &Design, target: usize) -> &Contrast {
        self.rest.merge(&self.before[target], &self.from[target + 1]);
        self.contrast.fill(design, target, &self.types[target], &self.rest, &self.unusable);
        &self.contrast
    }

    /// SS between types / SS within them, which is the square of Cohen's f.
    #[inline(always)]
    pub fn variance_ratio(&self) -> Lanes {
        let (mut between, mut within) = (self.unusable, [0.0; TILE]);
        let total = self.total();
        for group in &self.types {
            for i in 0..TILE {
                let step = group.mean[i] - total.mean[i];
                between[i] += group.count * step * step;
                within[i] += group.squares[i];
            }
        }
        for i in 0..TILE {
            between[i] = ratio(between[i], within[i]);
        }
        between
    }
}

impl Contrast {
    #[inline(always)]
    fn fill(&mut self, design: &Design, target: usize, a: &Moments, b: &Moments, unusable: &Lanes) {
        let (df_a, df_b, df) = (a.count - 1.0, b.count - 1.0, self.residual_df);
        // The squared standard error is weight_a SS_a + weight_b SS_b under either rule.
        let (weight_a, weight_b) = if design.pooled[target] {
            let weight = (a.count.recip() + b.count.recip()) / df;
            (weight, weight)
        } else {
            ((a.count * df_a).recip(), (b.count * df_b).recip())
        };
        for (i, unusable) in unusable.iter().enumerate() {
            self.difference[i] = a.mean[i] - b.mean[i] + unusable;
            self.gap_below[i] = b.min[i] - a.max[i];
            self.gap_above[i] = a.min[i] - b.max[i];
            self.squares[i] = a.squares[i] + b.squares[i];
            let variance = weight_a * a.squares[i] + weight_b * b.squares[i];
            self.t[i] = ratio(self.difference[i], variance.sqrt());
        }
        if design.single_precision {
            self.t.iter_mut().for_each(|t| *t = to_single(*t));
        }
        if !design.df_varies(target) {
            self.df.fill(df);
            return;
        }
        let (per_df_a, per_df_b) = (df_a.recip(), df_b.recip());
        for i in 0..TILE {
            let (u, v) = (weight_a * a.squares[i], weight_b * b.squares[i]);
            let estimate = (u + v) * (u + v) / (u * u * per_df_a + v * v * per_df_b);
            self.df[i] = if estimate <= df { estimate } else { df };
        }
    }
}
