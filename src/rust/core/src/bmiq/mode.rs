//! The peak of a Gaussian kernel density, on the grid of R's `density()`.

use super::extremes;
use crate::linalg::kernels::dot;

const POINTS: usize = 512;

/// Reorders `values`, which must lie in (0, 1). `None` if they do not vary.
pub(super) fn of(values: &mut [f64]) -> Option<f64> {
    let [least, most] = extremes(values, 0.0, 1.0);
    if least >= most {
        return None;
    }
    let width = bandwidth(values);
    let gaps = (POINTS - 1) as f64;

    // Values are shared between the two nearest nodes of a grid 7 bandwidths wider on each side.
    let (origin, span) = (least - 7.0 * width, most - least + 14.0 * width);
    let (mut bins, per_unit) = ([[0.0; 2]; POINTS], gaps / span);
    for x in values.iter() {
        let place = (x - origin) * per_unit;
        let bin = &mut bins[(place as u32 as usize).min(POINTS - 1)];
        *bin = [bin[0] + 1.0, bin[1] + place];
    }
    let mut mass = [0.0; POINTS + 1];
    for (node, [count, places]) in bins.into_iter().enumerate() {
        let passed_on = places - count * node as f64;
        mass[node] += count - passed_on;
        mass[node + 1] += passed_on;
    }
    // The extra half gap is that of `density()` in R 4.2, under which the numbers are ChAMP's.
    let step = span / ((gaps + 0.5) * width);
    let at_offset = |i: usize| (-0.5 * ((i as f64 - gaps) * step).powi(2)).exp();
    let kernel: Vec<f64> = (0..2 * POINTS - 1).map(at_offset).collect();
    let at_node = |node: usize| dot(&mass[..POINTS], &kernel[POINTS - 1 - node..][..POINTS]);
    let density: Vec<f64> = (0..POINTS).map(at_node).collect();

    // The density is reported on a grid that reaches 3 bandwidths beyond the values.
    let reported = (0..POINTS).map(|i| {
        let x = least - 3.0 * width + (most - least + 6.0 * width) * i as f64 / gaps;
        let place = (x - origin) * per_unit;
        let node = (place as usize).min(POINTS - 2);
        (x, density[node] + (place - node as f64) * (density[node + 1] - density[node]))
    });
    reported.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(x, _)| x)
}

/// Silverman's rule of thumb, as `bw.nrd0`.
fn bandwidth(values: &mut [f64]) -> f64 {
    let n = values.len() as f64;
    let shift = values[0];
    let add =
        |(sum, square): (f64, f64), x: &f64| (sum + (x - shift), square + (x - shift).powi(2));
    let (sum, square) = values.iter().fold((0.0, 0.0), add);
    let sd = ((square - sum * sum / n) / (n - 1.0)).sqrt();
    let (lower, upper) = (0.25 * (n - 1.0), 0.75 * (n - 1.0));
    let third = order_statistic(values, upper);
    let leading = (upper as usize + 1).max(2);
    let first = order_statistic(&mut values[..leading], lower);
    let spread = if third > first { sd.min((third - first) / 1.34) } else { sd };
    0.9 * spread * n.powf(-0.2)
}

/// The value at a fractional rank, counted from 0. The values up to that rank end up first.
fn order_statistic(values: &mut [f64], rank: f64) -> f64 {
    // Positive doubles are in the order of their bits.
    let (_, &mut at, above) = values.select_nth_unstable_by_key(rank as usize, |x| x.to_bits());
    at + rank.fract() * (extremes(above, 0.0, 1.0)[0] - at)
}
