//! The map from one beta distribution's quantiles to another's, as a table.
//!
//! Near 0 the map is a power of x, so the knots are spaced as doubles are: evenly within each power
//! of two. A value's leading bits then give its interval, in which the map is the cubic that has
//! the exact values and slopes at both ends.

use super::beta::Beta;

/// The bits below those that choose an interval, which leaves 64 intervals to a power of two.
const SHIFT: u32 = 46;
/// The table goes no further than this. The rare values beyond are mapped exactly.
const COVERED: [f64; 2] = [1e-12, 0.875];

pub(super) struct QuantileMap {
    from: Beta,
    to: Beta,
    /// The least and the greatest value of the sample, and their exact images.
    ends: [(f64, f64); 2],
    first: u64,
    cubics: Vec<[f64; 4]>,
}

impl QuantileMap {
    pub fn new(from: Beta, to: Beta, range: [f64; 2]) -> Self {
        let ends = range.map(|x| (x, exact(&from, &to, x)));
        let [first, last] = range.map(|x| x.clamp(COVERED[0], COVERED[1]).to_bits() >> SHIFT);
        // The logits of the last knot and its image, and the slope between them, start the next.
        let (mut u, mut v, mut slope) = (0.0, 0.0, 0.0);
        let knots: Vec<[f64; 3]> = (first..=last + 1)
            .map(|knot| {
                let x = f64::from_bits(knot << SHIFT);
                let (target, rise) = from.log_odds(logit(x));
                let (image, image_rise) = to.solve(target, v + slope * (logit(x) - u));
                (u, v, slope) = (logit(x), image, rise / image_rise);
                let y = logistic(v);
                [x, y, slope * y * (1.0 - y) / (x * (1.0 - x))]
            })
            .collect();
        let cubic = |pair: &[[f64; 3]]| {
            let ([x0, y0, slope0], [x1, y1, slope1]) = (pair[0], pair[1]);
            let (rise, d0, d1) = (y1 - y0, slope0 * (x1 - x0), slope1 * (x1 - x0));
            [y0, d0, 3.0 * rise - 2.0 * d0 - d1, d0 + d1 - 2.0 * rise]
        };
        Self { from, to, ends, first, cubics: knots.windows(2).map(cubic).collect() }
    }

    #[inline(always)]
    pub fn at(&self, x: f64) -> f64 {
        if let Some(&(_, image)) = self.ends.iter().find(|end| end.0 == x) {
            return image;
        }
        let interval = (x.to_bits() >> SHIFT).wrapping_sub(self.first);
        let Some([a, b, c, d]) = self.cubics.get(interval as usize) else {
            return exact(&self.from, &self.to, x);
        };
        let t = (x.to_bits() & ((1 << SHIFT) - 1)) as i64 as f64 / (1_u64 << SHIFT) as f64;
        a + t * (b + t * (c + t * d))
    }
}

#[cold]
fn exact(from: &Beta, to: &Beta, x: f64) -> f64 {
    logistic(to.solve(from.log_odds(logit(x)).0, logit(x)).0)
}

fn logit(x: f64) -> f64 {
    (x / (1.0 - x)).ln()
}

fn logistic(u: f64) -> f64 {
    1.0 / (1.0 + (-u).exp())
}

#[cfg(test)]
mod tests {
    use statrs::function::beta::beta_reg;

    use super::*;

    #[test]
    fn the_table_keeps_each_value_at_its_quantile() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut shapes = || Beta::new(0.5 + 12.0 * random.f64(), 8.0 + 150.0 * random.f64());
            let (from, to) = (shapes(), shapes());
            let map = QuantileMap::new(from, to, [1e-20, 0.95]);
            for _ in 0..200 {
                let x = 0.6 * random.f64().powi(3) + 1e-20;
                let y = map.at(x);
                assert!((y - exact(&from, &to, x)).abs() < 1e-8, "{from:?} {to:?} {x}");
                assert!((beta_reg(to.a, to.b, y) - beta_reg(from.a, from.b, x)).abs() < 1e-7);
            }
        }
    }
}
