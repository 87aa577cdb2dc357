//! A Newton step on the non-zero weights by conjugate gradients, for a loss with no Gram matrix.
//!
//! With far more weights than samples, sweeps are at their slowest, but the Hessian has few
//! distinct eigenvalues, which is where conjugate gradients are at their quickest.

use super::loss::{Loss, Move};
use super::point::Point;
use crate::linalg::kernels::{add_scaled, dot};
use crate::{Job, Result};

pub const MOST_ITERATIONS: usize = 30;
/// The fall in the residual that is enough, as the face will change again.
const REDUCTION: f64 = 1e-2;

/// Moves towards the minimum of the face, whatever signs they change. `loss` is left as it was.
pub fn conjugate_step<T>(point: &Point, loss: &mut impl Loss<T>, job: &Job) -> Result<Vec<Move>> {
    let face: Vec<usize> = (0..point.weights.len()).filter(|&j| point.weights[j] != 0.0).collect();
    let as_moves = |values: &[f64]| -> Vec<Move> {
        face.iter().copied().zip(values.iter().copied()).collect()
    };
    let mut gradient: Vec<f64> = face.iter().map(|&j| loss.gradient(j)).collect();
    let slopes = face.iter().map(|&j| point.penalty(j).slope(point.weights[j]));
    let mut residual: Vec<f64> = gradient.iter().zip(slopes).map(|(g, slope)| g - slope).collect();
    let (mut direction, mut product) = (residual.clone(), residual.clone());
    let (mut step, mut undo) = (vec![0.0; face.len()], vec![0.0; face.len()]);
    let mut squares = dot(&residual, &residual);
    let enough = REDUCTION * REDUCTION * squares;
    for _ in 0..MOST_ITERATIONS {
        job.check()?;
        // G times the direction is the fall in the gradient along it.
        loss.shift(&as_moves(&direction));
        add_scaled(&mut undo, -1.0, &direction);
        for (k, &j) in face.iter().enumerate() {
            let (penalty, now) = (point.penalty(j), loss.gradient(j));
            let curvature = penalty.l2 - penalty.concavity(point.weights[j]);
            product[k] = std::mem::replace(&mut gradient[k], now) - now + curvature * direction[k];
        }
        let length = squares / dot(&direction, &product);
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        add_scaled(&mut step, length, &direction);
        add_scaled(&mut residual, -length, &product);
        let before = std::mem::replace(&mut squares, dot(&residual, &residual));
        if squares < enough {
            break;
        }
        direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + squares / before * *d);
    }
    loss.shift(&as_moves(&undo));
    Ok(as_moves(&step))
}
