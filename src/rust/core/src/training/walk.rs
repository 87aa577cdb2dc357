//! Which lambdas of one path are fitted, given how its fits tune.
//!
//! A path is left once it has tuned worse than its own peak for long enough. While it is far below
//! the best fit of any path it goes in strides, as the correlation of a fit with many weights changes
//! smoothly with lambda. A stride that ends near that best is taken again in single steps.

/// Correlations this close are tied, as are those of all fits with the same single SNP.
pub const TIE: f64 = 1e-6;
/// The fall in correlation that counts as far.
const FAR: f64 = 1e-3;
const STRIDE: usize = 3;
/// A stride may lower lambda to this share at most, so that a coarse grid is fitted whole.
const LONGEST_STRIDE: f64 = 0.75;
/// With fewer weights than this, one more can change the correlation at a stroke.
const SMOOTH_WEIGHTS: usize = 20;
/// The fits that are scored together.
const LEG: usize = 4;

/// Some places on the grid, to be fitted in turn.
pub struct Leg {
    places: std::ops::Range<usize>,
    stride: usize,
}

impl Leg {
    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        self.places.clone().skip(self.stride - 1).step_by(self.stride)
    }

    pub fn skips(&self) -> bool {
        self.stride > 1
    }
}

pub struct Walk<'a> {
    /// In decreasing order.
    lambdas: &'a [f64],
    patience: usize,
    /// The places reached so far, and the score and weights at the last of them.
    reached: usize,
    score: f64,
    weights: Vec<(usize, f64)>,
    peak: f64,
    /// The places since the score was last at its peak.
    worse: usize,
    /// No stride starts before this many places are reached.
    careful_until: usize,
}

impl<'a> Walk<'a> {
    pub fn new(lambdas: &'a [f64], patience: usize) -> Self {
        Self {
            lambdas,
            patience,
            reached: 0,
            score: f64::NAN,
            weights: Vec::new(),
            peak: f64::NEG_INFINITY,
            worse: 0,
            careful_until: if patience == usize::MAX { usize::MAX } else { 1 },
        }
    }

    /// `highest` is the best score of any path so far. `None` at the path's end.
    pub fn next_leg(&self, highest: f64) -> Option<Leg> {
        let from = self.reached;
        let leg = |stride: usize| {
            let fits = self.patience.saturating_sub(self.worse).div_ceil(stride).min(LEG);
            Leg { places: from..self.lambdas.len().min(from + fits * stride), stride }
        };
        let far = self.score < highest - FAR && self.weights.len() >= SMOOTH_WEIGHTS;
        let is_short = |to: usize| self.lambdas[to] >= LONGEST_STRIDE * self.lambdas[to - STRIDE];
        let strides = (far && from >= self.careful_until).then(|| leg(STRIDE));
        let strides = strides.filter(|leg| leg.places().all(is_short));
        strides.into_iter().chain([leg(1)]).find(|leg| leg.places().next().is_some())
    }

    /// Takes in the fit at `place`. False if it ends a stride that must be taken again.
    pub fn reach(
        &mut self,
        place: usize,
        score: f64,
        weights: &[(usize, f64)],
        highest: f64,
    ) -> bool {
        let steps = place + 1 - self.reached;
        if steps > 1 && score >= highest - FAR {
            self.careful_until = place + 1;
            return false;
        }
        self.peak = self.peak.max(score);
        // A tie does not count: a strong SNP stays alone long before a second enters.
        self.worse = if score < self.peak - TIE { self.worse + steps } else { 0 };
        (self.reached, self.score) = (place + 1, score);
        weights.clone_into(&mut self.weights);
        true
    }

    /// The weights and lambda of the last fit that was taken in.
    pub fn last_fit(&self) -> (&[(usize, f64)], f64) {
        (&self.weights, self.lambdas[self.reached - 1])
    }

    /// For a fit that diverged: the path goes no further than the fit before it.
    pub fn end_before(&mut self, place: usize) {
        self.lambdas = &self.lambdas[..place];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::penalised::lambda_grid;

    /// The places taken in, on a path whose score peaks at `peak` at place 50.
    fn visited(count: usize, patience: usize, peak: f64, mut highest: f64) -> Vec<usize> {
        let lambdas = lambda_grid(1.0, 1e-3, count);
        let (mut walk, mut places) = (Walk::new(&lambdas, patience), Vec::new());
        while let Some(leg) = walk.next_leg(highest) {
            for place in leg.places() {
                let score = peak - 1e-4 * (place as f64 - 50.0).powi(2);
                if !walk.reach(place, score, &[(0, 1.0); 30], highest) {
                    break;
                }
                highest = highest.max(score);
                places.push(place);
            }
        }
        places
    }

    #[test]
    fn only_places_far_below_the_best_are_passed_over() {
        let winning = visited(100, 15, 0.3, 0.299);
        assert!((46..=53).all(|place| winning.contains(&place)) && winning.len() < 40);
        let losing = visited(100, 15, 0.3, 0.4);
        assert!(losing.len() < 30 && (64..=68).contains(losing.last().unwrap()));
    }

    #[test]
    fn a_coarse_grid_or_endless_patience_misses_nothing() {
        assert_eq!(visited(25, 15, 0.3, 0.4), Vec::from_iter(0..25));
        assert_eq!(visited(100, usize::MAX, 0.3, 0.4), Vec::from_iter(0..100));
    }
}
