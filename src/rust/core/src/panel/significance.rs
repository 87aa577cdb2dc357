//! The multiple-testing threshold, without a p-value for every probe.
//!
//! Probes are counted in a grid over |t| and the degrees of freedom. p falls as either grows, so
//! the corners of a cell bound the p-values in it, and those bounds bracket the threshold. Only if
//! the bracket leaves a marker in doubt are exact p-values needed, and only in the cells it cuts.

use super::adjustment::{Run, Test};
use super::contrast::Contrast;
use super::moments::TILE;
use crate::stats::tails::t_two_sided;

/// Bins are even steps in the bits of a double from 1 up: 32 for each doubling of |t|, to 256, and
/// 8 for each doubling of the degrees of freedom.
const T_SHIFT: u32 = 47;
const DF_SHIFT: u32 = 49;
const T_BINS: usize = 256;
/// Room for rounding in the tail probability.
const SLACK: f64 = 1e-7;

#[inline(always)]
fn bin(x: f64, shift: u32) -> u32 {
    let x = if x > 1.0 { x } else { 1.0 };
    ((x.to_bits() - 1f64.to_bits()) >> shift) as u32
}

fn edge(bin: usize, shift: u32) -> f64 {
    f64::from_bits(1f64.to_bits() + ((bin as u64) << shift))
}

/// Row 0 is for a t with exactly n - 2 degrees of freedom, and the other rows for fewer.
pub struct Grid {
    most_df: f64,
    rows: usize,
    /// p at the least |t| and degrees of freedom of each cell; NaN until it is needed.
    corners: Vec<f64>,
}

impl Grid {
    pub fn new(most_df: f64, df_varies: bool) -> Self {
        let rows = if df_varies { bin(most_df, DF_SHIFT) as usize + 2 } else { 1 };
        Self { most_df, rows, corners: vec![f64::NAN; rows * T_BINS] }
    }

    pub fn cells(&self) -> usize {
        self.corners.len()
    }

    #[inline(always)]
    pub fn locate(&self, contrast: &Contrast) -> [u32; TILE] {
        let mut cells = [0; TILE];
        for (i, cell) in cells.iter_mut().enumerate() {
            *cell = self.cell(contrast.t[i], contrast.df[i]);
        }
        cells
    }

    /// A NaN t goes in the first column, as if its p-value were large.
    #[inline(always)]
    pub fn cell(&self, t: f64, df: f64) -> u32 {
        let row = if df < self.most_df { bin(df, DF_SHIFT) + 1 } else { 0 };
        row * T_BINS as u32 + bin(t.abs(), T_SHIFT).min(T_BINS as u32 - 1)
    }

    fn corner(&mut self, row: usize, column: usize) -> f64 {
        if column == 0 || column == T_BINS {
            return if column == 0 { 1.0 } else { 0.0 };
        }
        let p = &mut self.corners[row * T_BINS + column];
        if p.is_nan() {
            let df = if row == 0 { self.most_df } else { edge(row - 1, DF_SHIFT) };
            *p = t_two_sided(edge(column, T_SHIFT), df);
        }
        *p
    }

    /// A |t| that a probe must reach for its p-value to be below `level`.
    pub fn least_t(&mut self, level: f64) -> f64 {
        let columns: Vec<usize> = (1..T_BINS).collect();
        match columns.partition_point(|&column| self.corner(0, column) * (1.0 - SLACK) >= level) {
            0 => 0.0,
            column => edge(column, T_SHIFT),
        }
    }

    /// The least and the greatest p-value of a cell.
    fn bounds(&mut self, cell: usize) -> (f64, f64) {
        let (row, column) = (cell / T_BINS, cell % T_BINS);
        let next_row = if row == 0 || row + 1 == self.rows { 0 } else { row + 1 };
        let least = self.corner(next_row, column + 1);
        (least * (1.0 - SLACK), self.corner(row, column) * (1.0 + SLACK))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    Fails,
    /// The exact p-value is needed.
    Open,
}

/// What is known of one type's threshold: it lies from `low` to `high`.
pub struct Bracket {
    pub low: f64,
    pub high: f64,
    verdicts: Vec<Verdict>,
    /// The cells that pass, each at its greatest p-value.
    passing: Vec<Run>,
}

impl Bracket {
    pub fn new(grid: &mut Grid, counts: &[u32], test: Test, tests: usize) -> Self {
        let used = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        let used: Vec<_> = used.map(|(cell, &count)| (cell, grid.bounds(cell), count)).collect();
        let low = test.threshold(used.iter().map(|&(_, p, n)| (p.1, n)).collect(), tests);
        let high = test.threshold(used.iter().map(|&(_, p, n)| (p.0, n)).collect(), tests);
        let (mut verdicts, mut passing) = (vec![Verdict::Open; counts.len()], Vec::new());
        for (cell, (least, greatest), count) in used {
            if test.depends_on_failures() {
                if least >= test.level {
                    verdicts[cell] = Verdict::Fails;
                }
            } else if least >= high {
                verdicts[cell] = Verdict::Fails;
            } else if greatest < low {
                verdicts[cell] = Verdict::Passes;
                passing.push((greatest, count));
            }
        }
        Self { low, high, verdicts, passing }
    }

    #[inline(always)]
    pub fn of_cell(&self, cell: u32) -> Verdict {
        self.verdicts[cell as usize]
    }

    pub fn of_p(&self, p: f64) -> Verdict {
        match (p < self.low, p < self.high) {
            (true, _) => Verdict::Passes,
            (false, true) => Verdict::Open,
            (false, false) => Verdict::Fails,
        }
    }

    pub fn of_t(&self, grid: &Grid, t: f64, df: f64) -> Verdict {
        match self.of_cell(grid.cell(t, df)) {
            Verdict::Open => self.of_p(t_two_sided(t, df)),
            verdict => verdict,
        }
    }

    /// Closes on the threshold itself, given the p-value of every probe in an open cell.
    pub fn close(&mut self, exact: &[f64], test: Test, tests: usize) {
        let runs = self.passing.iter().copied().chain(exact.iter().map(|&p| (p, 1)));
        self.low = test.threshold(runs.collect(), tests);
        self.high = self.low;
    }
}
