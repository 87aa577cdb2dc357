//! The penalties: their values, derivatives and one-coordinate minimisers.

/// L1 (Tibshirani 1996), MCP (Zhang 2010) or SCAD (Fan and Li 2001). `gamma` must exceed 1 for MCP
/// and 2 for SCAD, which makes each one-coordinate problem convex.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    L1,
    Mcp { gamma: f64 },
    Scad { gamma: f64 },
}

/// A penalty without its lambda. With `alpha` below 1, L1 is the elastic net and MCP is MNet.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    pub shape: Shape,
    pub alpha: f64,
    /// A ridge that does not depend on lambda.
    pub theta: f64,
}

impl Family {
    #[inline(always)]
    pub fn at(&self, lambda: f64) -> Penalty {
        let l2 = self.theta + (1.0 - self.alpha) * lambda;
        Penalty { shape: self.shape, l1: self.alpha * lambda, l2 }
    }
}

/// P(w) = shape(|w|; l1) + l2 w² / 2.
#[derive(Debug, Clone, Copy)]
pub struct Penalty {
    pub shape: Shape,
    pub l1: f64,
    pub l2: f64,
}

/// A stretch of |w| on which the shape is constant + slope |w| − concavity w² / 2.
struct Piece {
    constant: f64,
    slope: f64,
    concavity: f64,
}

impl Penalty {
    #[inline(always)]
    fn piece(&self, size: f64) -> Piece {
        let l1 = self.l1;
        let (constant, slope, concavity) = match self.shape {
            Shape::L1 => (0.0, l1, 0.0),
            Shape::Mcp { gamma } if size <= gamma * l1 => (0.0, l1, 1.0 / gamma),
            Shape::Mcp { gamma } => (gamma * l1 * l1 / 2.0, 0.0, 0.0),
            Shape::Scad { .. } if size <= l1 => (0.0, l1, 0.0),
            Shape::Scad { gamma } if size <= gamma * l1 => {
                let concavity = 1.0 / (gamma - 1.0);
                (-l1 * l1 * concavity / 2.0, gamma * l1 * concavity, concavity)
            }
            Shape::Scad { gamma } => (l1 * l1 * (gamma + 1.0) / 2.0, 0.0, 0.0),
        };
        Piece { constant, slope, concavity }
    }

    #[inline(always)]
    pub fn value(&self, weight: f64) -> f64 {
        let size = weight.abs();
        let piece = self.piece(size);
        piece.constant + size * (piece.slope + size * (self.l2 - piece.concavity) / 2.0)
    }

    /// P′ at a weight that is not 0.
    #[inline(always)]
    pub fn slope(&self, weight: f64) -> f64 {
        let piece = self.piece(weight.abs());
        piece.slope.copysign(weight) + (self.l2 - piece.concavity) * weight
    }

    /// l2 − P″ at a weight that is not 0.
    #[inline(always)]
    pub fn concavity(&self, weight: f64) -> f64 {
        self.piece(weight.abs()).concavity
    }

    /// The minimiser of w² / 2 − u w + P(w). The branch depends on |u| alone (Breheny and Huang
    /// 2011), so negating u negates the answer.
    #[inline(always)]
    pub fn minimise(&self, u: f64) -> f64 {
        let (size, l1, d) = (u.abs(), self.l1, 1.0 + self.l2);
        let (slope, concavity) = match self.shape {
            Shape::L1 => (l1, 0.0),
            Shape::Mcp { gamma } if size <= gamma * l1 * d => (l1, 1.0 / gamma),
            Shape::Scad { .. } if size <= l1 * (1.0 + d) => (l1, 0.0),
            Shape::Scad { gamma } if size <= gamma * l1 * d => {
                let concavity = 1.0 / (gamma - 1.0);
                (gamma * l1 * concavity, concavity)
            }
            _ => (0.0, 0.0),
        };
        let weight = (u - slope.copysign(u)) * (1.0 / (d - concavity));
        if size <= l1 { 0.0 } else { weight }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_minimiser_beats_a_fine_grid_and_is_stationary() {
        let mut random = fastrand::Rng::with_seed(1);
        for shape in [Shape::L1, Shape::Mcp { gamma: 3.0 }, Shape::Scad { gamma: 3.7 }] {
            for _ in 0..200 {
                let penalty = Penalty { shape, l1: 0.3 * random.f64(), l2: random.f64() };
                let u = 2.0 * random.f64() - 1.0;
                let objective = |w: f64| w * w / 2.0 - u * w + penalty.value(w);
                let best = penalty.minimise(u);
                assert!(
                    (-999..999).all(|i| objective(best) <= objective(i as f64 / 999.0) + 1e-15)
                );
                assert!(best == 0.0 || (best - u + penalty.slope(best)).abs() < 1e-14);
                assert_eq!(penalty.minimise(-u), -best);
            }
        }
    }
}
