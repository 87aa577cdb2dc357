//! A mixture of three beta distributions, by a few rounds of EM.

use super::beta::Beta;

/// EM is not run to convergence, so these limits and the start are part of the method.
const ROUNDS: usize = 5;
const TOLERANCE: f64 = 0.001;

/// The unmethylated, intermediate and methylated states of one probe type.
#[derive(Debug, Clone)]
pub struct Mixture {
    pub states: [Beta; 3],
    pub shares: [f64; 3],
    /// Midway between the largest probe whose likeliest state is the lower one and the smallest
    /// whose likeliest is the next.
    pub boundaries: [f64; 2],
}

impl Mixture {
    /// Memberships start hard, from two cut points. `None` if a state is empty.
    pub(super) fn fit(values: &[f64], cuts: [f64; 2]) -> Option<Self> {
        let logs: Vec<[f64; 2]> = values.iter().map(|x| [x.ln(), (-x).ln_1p()]).collect();
        let start = |&x: &f64| [x <= cuts[0], x > cuts[0] && x <= cuts[1], x > cuts[1]];
        let hard = values.iter().map(|x| start(x).map(|member| f64::from(u8::from(member))));
        let mut mixture = Self::maximise(&logs, hard)?;
        for _ in 1..ROUNDS {
            let before = mixture.states;
            mixture = Self::maximise(&logs, mixture.log_weights(&logs).map(memberships))?;
            if (0..3).all(|k| (mixture.states[k].mean() - before[k].mean()).abs() < TOLERANCE) {
                break;
            }
        }
        let (mut least, mut most) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for (&x, [low, middle, high]) in values.iter().zip(mixture.log_weights(&logs)) {
            let state = if low >= middle.max(high) { 0 } else { 1 + usize::from(high > middle) };
            (least[state], most[state]) = (least[state].min(x), most[state].max(x));
        }
        mixture.boundaries = [0, 1].map(|k| (most[k] + least[k + 1]) / 2.0);
        let [low, high] = mixture.boundaries;
        (low.is_finite() && high.is_finite() && low < high).then_some(mixture)
    }

    fn maximise(logs: &[[f64; 2]], memberships: impl Iterator<Item = [f64; 3]>) -> Option<Self> {
        let mut sums = [[0.0; 3]; 3];
        for (&[log, log_rest], weights) in logs.iter().zip(memberships) {
            for (sum, w) in sums.iter_mut().zip(weights) {
                *sum = [sum[0] + w, sum[1] + w * log, sum[2] + w * log_rest];
            }
        }
        let [low, middle, high] = sums.map(|[w, log, rest]| Beta::fit(log / w, rest / w));
        Some(Self {
            states: [low?, middle?, high?],
            shares: sums.map(|[w, ..]| w / logs.len() as f64),
            boundaries: [f64::NAN; 2],
        })
    }

    /// For each probe, ln(share × density) of each state.
    fn log_weights(&self, logs: &[[f64; 2]]) -> impl Iterator<Item = [f64; 3]> {
        let terms = [0, 1, 2].map(|k| {
            let state = self.states[k];
            [self.shares[k].ln() - state.log_norm, state.a - 1.0, state.b - 1.0]
        });
        logs.iter().map(move |[log, rest]| terms.map(|[base, a, b]| base + a * log + b * rest))
    }
}

fn memberships(log_weights: [f64; 3]) -> [f64; 3] {
    let top = log_weights[0].max(log_weights[1]).max(log_weights[2]);
    let weights = log_weights.map(|w| (w - top).exp());
    let scale = 1.0 / weights.iter().sum::<f64>();
    weights.map(|w| w * scale)
}
