//! A point of a path, and the coordinate steps that lead from it.

use pulp::Simd;

use super::loss::Move;
use super::{Family, Penalty, Shape, dot};

/// Weights, and the penalty on each.
#[derive(Debug)]
pub struct Point {
    pub family: Family,
    pub lambda: f64,
    pub weights: Vec<f64>,
    /// Each weight's multiple of lambda.
    pub factors: Vec<f64>,
}

impl Point {
    #[inline(always)]
    pub fn penalty(&self, j: usize) -> Penalty {
        self.family.at(self.lambda * self.factors[j])
    }

    /// Where a coordinate step takes weight j. It assumes a curvature of 1, which is exact on a
    /// unit diagonal and cautious on a smaller one.
    #[inline(always)]
    pub fn target(&self, j: usize, gradient: f64) -> f64 {
        self.penalty(j).minimise(gradient + self.weights[j])
    }

    pub fn active(&self) -> usize {
        self.weights.iter().map(|&weight| usize::from(weight != 0.0)).sum()
    }

    /// (place, weight). No branch depends on a weight, as no processor could predict it.
    pub fn non_zero(&self) -> Vec<(usize, f64)> {
        let (mut found, mut count) = (vec![(0, 0.0); self.weights.len()], 0);
        for (j, &weight) in self.weights.iter().enumerate() {
            found[count] = (j, weight);
            count += usize::from(weight != 0.0);
        }
        found[..count].to_vec()
    }

    /// A move that stops at 0.
    pub fn clipped(&self, j: usize, change: f64) -> Move {
        let weight = self.weights[j];
        (j, if (weight + change) * weight > 0.0 { change } else { -weight })
    }

    pub fn is_within(&self, norm: f64) -> bool {
        dot(&self.weights, &self.weights) <= norm * norm
    }
}

/// The size of every coordinate's step. One that takes a weight to 0 counts as at least `least`.
#[pulp::with_simd(step_sizes = pulp::Arch::new())]
#[inline(always)]
pub fn step_sizes_with<S: Simd>(
    _simd: S,
    point: &Point,
    gradients: &[f64],
    least: f64,
    sizes: &mut [f64],
) {
    // With the shape known, each loop has no branch, and is compiled to vector instructions.
    #[inline(always)]
    fn fill(shape: Shape, point: &Point, gradients: &[f64], least: f64, sizes: &mut [f64]) {
        let (family, lambda) = (Family { shape, ..point.family }, point.lambda);
        let coordinates = point.weights.iter().zip(&point.factors).zip(gradients);
        for (size, ((&weight, factor), gradient)) in sizes.iter_mut().zip(coordinates) {
            let target = family.at(lambda * factor).minimise(gradient + weight);
            let change = (target - weight).abs();
            *size = if (target == 0.0) & (weight != 0.0) { change + least } else { change };
        }
    }
    match point.family.shape {
        Shape::L1 => fill(Shape::L1, point, gradients, least, sizes),
        Shape::Mcp { gamma } => fill(Shape::Mcp { gamma }, point, gradients, least, sizes),
        Shape::Scad { gamma } => fill(Shape::Scad { gamma }, point, gradients, least, sizes),
    }
}
