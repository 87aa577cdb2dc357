//! Taking marker rows out of a large table, and summarising them for the scale check.

use pulp::Simd;

use crate::{Columns, Job, Result};

/// Where each marker's values are: one row, or several replicate probes to average.
#[derive(Debug)]
pub struct MarkerRows {
    first: Vec<usize>,
    replicated: Vec<(usize, Vec<usize>)>,
}

impl MarkerRows {
    /// `rows[i]` measures `markers[i]`. Markers count up from 0, with replicates side by side.
    pub fn new(rows: &[usize], markers: &[usize]) -> Self {
        let (mut first, mut replicated) = (Vec::new(), Vec::new());
        let mut start = 0;
        for run in markers.chunk_by(|a, b| a == b) {
            if run.len() > 1 {
                replicated.push((first.len(), rows[start..start + run.len()].to_vec()));
            }
            first.push(rows[start]);
            start += run.len();
        }
        Self { first, replicated }
    }

    pub fn count(&self) -> usize {
        self.first.len()
    }

    /// Fills `out` (markers x samples, column-major). Replicates give the mean of their finite
    /// values. M-values become beta values before they are averaged.
    pub fn gather(&self, data: &Columns, m_values: bool, out: &mut [f64], job: &Job) -> Result<()> {
        let pieces = data.as_slice().iter().zip(out.chunks_mut(self.count().max(1)));
        job.map(
            pieces,
            || (),
            |(), (column, out)| {
                if m_values {
                    self.gather_sample(out, |row| beta_from_m(column[row]));
                } else {
                    self.gather_sample(out, |row| column[row]);
                }
                Ok(())
            },
        )
        .map(drop)
    }

    fn gather_sample(&self, out: &mut [f64], value: impl Fn(usize) -> f64) {
        for (out, &row) in out.iter_mut().zip(&self.first) {
            *out = value(row);
        }
        for (marker, rows) in &self.replicated {
            let finite = rows.iter().map(|&row| value(row)).filter(|x| x.is_finite());
            let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
            if count > 0.0 {
                out[*marker] = sum / count;
            }
        }
    }
}

/// 2^M / (1 + 2^M), in a form that takes the infinities to 0 and 1.
pub fn beta_from_m(m: f64) -> f64 {
    1.0 / (1.0 + (-m).exp2())
}

/// The range of one sample's finite values, and counts of the values that hint at its scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summary {
    pub min: f64,
    pub max: f64,
    pub finite: f64,
    pub infinite: f64,
    pub negative: f64,
    pub above_limit: f64,
}

#[pulp::with_simd(summarise = pulp::Arch::new())]
#[inline(always)]
pub fn summarise_with<S: Simd>(simd: S, values: &[f64], limit: f64) -> Summary {
    let [zero, one, limit, top, bottom] =
        [0.0, 1.0, limit, f64::INFINITY, f64::NEG_INFINITY].map(|x| simd.splat_f64s(x));
    let (head, tail) = S::as_simd_f64s(values);
    let mut last = [simd.splat_f64s(f64::NAN)];
    pulp::bytemuck::cast_slice_mut(&mut last)[..tail.len()].copy_from_slice(tail);
    let (mut min, mut max) = (top, bottom);
    let [mut finite, mut infinite, mut negative, mut above] = [zero; 4];
    for part in [head, &last] {
        for &x in part {
            let is_finite = simd.less_than_f64s(simd.abs_f64s(x), top);
            let (low, high) =
                (simd.select_f64s(is_finite, x, top), simd.select_f64s(is_finite, x, bottom));
            min = simd.min_f64s(min, low);
            max = simd.max_f64s(max, high);
            for (count, holds) in [
                (&mut finite, is_finite),
                (&mut infinite, simd.equal_f64s(simd.abs_f64s(x), top)),
                (&mut negative, simd.less_than_f64s(low, zero)),
                (&mut above, simd.greater_than_f64s(high, limit)),
            ] {
                *count = simd.select_f64s(holds, simd.add_f64s(*count, one), *count);
            }
        }
    }
    Summary {
        min: simd.reduce_min_f64s(min),
        max: simd.reduce_max_f64s(max),
        finite: simd.reduce_sum_f64s(finite),
        infinite: simd.reduce_sum_f64s(infinite),
        negative: simd.reduce_sum_f64s(negative),
        above_limit: simd.reduce_sum_f64s(above),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replicates_average_their_finite_values() {
        let values = [0.1, 0.3, f64::NAN, 0.8, f64::NAN];
        let markers = MarkerRows::new(&[3, 0, 1, 2, 2, 4], &[0, 1, 1, 1, 2, 2]);
        let mut out = [0.0; 3];
        let data = Columns::from_matrix(&values, 5, 1);
        markers.gather(&data, false, &mut out, &Job::default()).unwrap();
        assert_eq!(out[..2], [0.8, 0.2]);
        assert!(out[2].is_nan());
    }

    #[test]
    fn the_summary_leaves_out_what_is_not_finite() {
        let mut values = vec![0.5; 14];
        values.extend([f64::NAN, -0.25, f64::INFINITY, 7.0, f64::NEG_INFINITY]);
        let expected = Summary {
            min: -0.25,
            max: 7.0,
            finite: 16.0,
            infinite: 2.0,
            negative: 1.0,
            above_limit: 1.0,
        };
        assert_eq!(summarise(&values, 1.1), expected);
    }
}
