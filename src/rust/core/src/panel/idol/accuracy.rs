//! IDOL's two measures of accuracy, for several sets of estimates side by side.

use super::{Lanes, WIDTH};
use crate::Columns;

/// Sums over the mixtures for one type. Estimates are taken about `origin` and the truth about its
/// mean, so that no digits cancel.
#[derive(Clone)]
struct Sums {
    origin: f64,
    truth_mean: f64,
    truth_squares: f64,
    estimates: Lanes,
    squares: Lanes,
    products: Lanes,
}

#[derive(Clone)]
pub struct Tally<'a> {
    truth: &'a Columns<'a>,
    types: Vec<Sums>,
    errors: Lanes,
}

impl<'a> Tally<'a> {
    /// `truth` is in percent. `origin` holds a fraction for each type, near its estimates.
    pub fn new(truth: &'a Columns<'a>, origin: &[f64]) -> Self {
        let zeros = [0.0; WIDTH];
        let sums = |(column, origin): (&&[f64], &f64)| {
            let truth_mean = column.iter().sum::<f64>() / column.len() as f64;
            Sums {
                origin: 100.0 * origin,
                truth_mean,
                truth_squares: column.iter().map(|x| (x - truth_mean).powi(2)).sum(),
                estimates: zeros,
                squares: zeros,
                products: zeros,
            }
        };
        Self {
            truth,
            types: truth.as_slice().iter().zip(origin).map(sums).collect(),
            errors: zeros,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, mixture: usize, fractions: &[Lanes]) {
        for (k, (sums, fractions)) in self.types.iter_mut().zip(fractions).enumerate() {
            let truth = self.truth.column(k)[mixture];
            for (i, fraction) in fractions.iter().enumerate() {
                let percent = 100.0 * fraction;
                let shifted = percent - sums.origin;
                self.errors[i] += (percent - truth) * (percent - truth);
                sums.estimates[i] += shifted;
                sums.squares[i] += shifted * shifted;
                sums.products[i] += shifted * (truth - sums.truth_mean);
            }
        }
    }

    /// The root of the squared errors over the number of types (not of estimates), and the mean
    /// over types of the squared correlation, which is 0 for a constant estimate.
    #[inline(always)]
    pub fn rmse_and_r2(&self) -> (Lanes, Lanes) {
        let (types, share) = (self.types.len() as f64, (self.truth.nrows() as f64).recip());
        let mut total = [0.0; WIDTH];
        for sums in &self.types {
            for (i, total) in total.iter_mut().enumerate() {
                let spread = sums.squares[i] - sums.estimates[i] * sums.estimates[i] * share;
                let r2 = sums.products[i] * sums.products[i] / (spread * sums.truth_squares);
                *total += if spread <= 1e-13 * sums.squares[i] { 0.0 } else { r2 };
            }
        }
        (self.errors.map(|errors| (errors / types).sqrt()), total.map(|total| total / types))
    }
}
