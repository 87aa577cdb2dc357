//! Beta-mixture quantile normalisation (Teschendorff et al. 2013), one sample at a time.
//!
//! Each probe type is fitted as a mixture of unmethylated, intermediate and methylated probes. The
//! type II probes of the outer states take the quantiles of the type I states, and those between
//! are stretched to fill the gap.

mod beta;
mod mixture;
mod mode;
mod quantiles;

use crate::stats::MISSING;
use crate::{Columns, Job, Result};
pub use mixture::Mixture;
use quantiles::QuantileMap;

/// The cut points from which the type I mixture starts.
const TYPE_ONE_START: [f64; 2] = [0.2, 0.75];
/// The outer type II modes are sought below and above these.
const TYPE_TWO_SIDES: [f64; 2] = [0.4, 0.6];

/// The rows of the type I and the type II probes.
pub struct ProbeTypes(pub [Vec<usize>; 2]);

/// For each type, the places among a sample's observed probes of those to fit.
pub type Draws<'a> = [&'a [usize]; 2];

/// Why a sample cannot be normalised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// A state of this type (0 or 1) has no probes, or only one value.
    EmptyState(usize),
    /// The mapped outer states cross, so the order of the probes would be lost.
    Crossed,
}

#[derive(Debug, Clone)]
pub struct Fit {
    pub mixtures: [Mixture; 2],
    /// The slope of the map between the outer states.
    pub stretch: f64,
}

type Outcome<T> = std::result::Result<T, Failure>;

#[derive(Default)]
struct Space {
    values: [Vec<f64>; 2],
    side: Vec<f64>,
}

impl ProbeTypes {
    /// The finite values of each type in each sample.
    pub fn observed(&self, data: &Columns, job: &Job) -> Result<Vec<[usize; 2]>> {
        let count = |(): &mut (), sample: &&[f64]| {
            let finite =
                |rows: &Vec<usize>| rows.iter().filter(|&&i| sample[i].is_finite()).count();
            Ok(self.0.each_ref().map(finite))
        };
        job.map(data.as_slice(), || (), count)
    }

    /// Fills `out`, which has the shape of `data`. A sample that fails is missing throughout.
    pub fn normalise(
        &self,
        data: &Columns,
        draws: &[Draws],
        out: &mut [f64],
        job: &Job,
    ) -> Result<Vec<Outcome<Fit>>> {
        job.expect(data.ncols());
        let pieces = data.as_slice().iter().zip(draws).zip(out.chunks_mut(data.nrows()));
        job.map(pieces, Space::default, |space, ((sample, draws), out)| {
            let fit = self.normalise_sample(sample, draws, out, space);
            if fit.is_err() {
                out.fill(MISSING);
            }
            job.advance(1);
            Ok(fit)
        })
    }

    fn normalise_sample(
        &self,
        sample: &[f64],
        draws: &Draws,
        out: &mut [f64],
        Space { values, side }: &mut Space,
    ) -> Outcome<Fit> {
        for (values, rows) in values.iter_mut().zip(&self.0) {
            keep(rows.iter().map(|&row| sample[row]), f64::is_finite, values);
            move_inside(values);
        }
        let mixtures = fit_types(values, draws, side)?;
        let stretch = map_type_two(&mut values[1], &mixtures)?;
        for (out, &x) in out.iter_mut().zip(sample) {
            *out = if x.is_finite() { x } else { MISSING };
        }
        for (values, rows) in values.iter().zip(&self.0) {
            let observed = rows.iter().filter(|&&row| sample[row].is_finite());
            observed.zip(values).for_each(|(&row, &value)| out[row] = value);
        }
        Ok(Fit { mixtures, stretch })
    }
}

/// A filter without a branch, as half of the values may pass.
fn keep(values: impl ExactSizeIterator<Item = f64>, test: impl Fn(f64) -> bool, to: &mut Vec<f64>) {
    to.resize(values.len(), 0.0);
    let mut count = 0;
    for x in values {
        to[count] = x;
        count += usize::from(test(x));
    }
    to.truncate(count);
}

/// The least and the greatest of the values strictly between two limits, which are returned
/// crossed if there are none.
fn extremes(values: &[f64], above: f64, below: f64) -> [f64; 2] {
    let widen = |low: &mut f64, high: &mut f64, x: f64| {
        *low = if (x > above) & (x < *low) { x } else { *low };
        *high = if (x < below) & (x > *high) { x } else { *high };
    };
    let (mut lows, mut highs) = ([below; 16], [above; 16]);
    let (whole, tail) = values.as_chunks::<16>();
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for chunk in whole {
                (0..16).for_each(|i| widen(&mut lows[i], &mut highs[i], chunk[i]));
            }
        },
    );
    tail.iter().for_each(|&x| widen(&mut lows[0], &mut highs[0], x));
    [lows.into_iter().fold(below, f64::min), highs.into_iter().fold(above, f64::max)]
}

/// A beta density cannot hold 0, 1 or what lies beyond, so these become the nearest other value.
fn move_inside(values: &mut [f64]) {
    let [low, high] = extremes(values, 0.0, 1.0);
    values.iter_mut().for_each(|x| *x = x.max(low).min(high));
}

/// The type II fit starts from the type I boundaries, each moved as far as the modes are apart.
fn fit_types(values: &[Vec<f64>; 2], draws: &Draws, side: &mut Vec<f64>) -> Outcome<[Mixture; 2]> {
    let fit = |kind: usize, start| {
        let drawn: Vec<f64> = draws[kind].iter().map(|&place| values[kind][place]).collect();
        Mixture::fit(&drawn, start).ok_or(Failure::EmptyState(kind))
    };
    let mut modes = |kind: usize, [below, above]: [f64; 2]| {
        keep(values[kind].iter().copied(), |x| x < below, side);
        let low = mode::of(side);
        keep(values[kind].iter().copied(), |x| x > above, side);
        low.zip(mode::of(side)).ok_or(Failure::EmptyState(kind))
    };
    let one = fit(0, TYPE_ONE_START)?;
    let (from, to) = (modes(0, one.boundaries)?, modes(1, TYPE_TWO_SIDES)?);
    let two = fit(1, [one.boundaries[0] + to.0 - from.0, one.boundaries[1] + to.1 - from.1])?;
    Ok([one, two])
}

/// Replaces the type II values, and gives the slope between the outer states.
fn map_type_two(values: &mut [f64], [one, two]: &[Mixture; 2]) -> Outcome<f64> {
    let (below, above) = (two.boundaries[0], two.boundaries[1].max(two.states[2].mean()));
    let low = extremes(values, 0.0, below);
    let middle = extremes(values, below.next_down(), above.next_up());
    let high = extremes(values, above, 1.0);
    if low[0] > low[1] || middle[0] >= middle[1] || high[0] > high[1] {
        return Err(Failure::EmptyState(1));
    }
    let unmethylated = QuantileMap::new(two.states[0], one.states[0], low);
    let from_top = [1.0 - high[1], 1.0 - high[0]];
    let methylated = QuantileMap::new(two.states[2].mirrored(), one.states[2].mirrored(), from_top);

    // The gaps to the outer states stay as they were.
    let first = unmethylated.at(low[1]) + (middle[0] - low[1]);
    let last = 1.0 - methylated.at(from_top[1]) - (high[0] - middle[1]);
    let stretch = (last - first) / (middle[1] - middle[0]);
    if stretch.is_nan() || stretch <= 0.0 {
        return Err(Failure::Crossed);
    }
    // States come in no order, so each is listed first and then mapped without a branch to guess.
    let mut places = [[0_u16; 1024]; 3];
    for values in values.chunks_mut(1024) {
        let mut counts = [0; 3];
        for (place, &x) in values.iter().enumerate() {
            let member = [x < below, (x >= below) & (x <= above), x > above];
            for state in 0..3 {
                places[state][counts[state]] = place as u16;
                counts[state] += usize::from(member[state]);
            }
        }
        let listed = |state: usize| places[state][..counts[state]].iter().map(|&i| usize::from(i));
        listed(0).for_each(|i| values[i] = unmethylated.at(values[i]));
        listed(1).for_each(|i| values[i] = first + stretch * (values[i] - middle[0]));
        listed(2).for_each(|i| values[i] = 1.0 - methylated.at(1.0 - values[i]));
    }
    Ok(stretch)
}
