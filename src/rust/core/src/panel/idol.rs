//! One iteration of IDOL (Koestler et al. 2016): how well a library recovers known mixtures, with
//! and without each of its probes.
//!
//! Leaving out a probe x with residual r moves the positive coefficients by −c H x, where H is the
//! inverse of their Gram matrix and c = r / (1 − xᵀH x). That is the new optimum unless a
//! coefficient turns negative or a zero one gains a positive slope; only then is the fit redone.

use pulp::Simd;

use crate::deconvolve::constrained::{Constraints, Solver, Sum};
use crate::linalg::Square;
use crate::linalg::kernels::{add_scaled, dot};
use crate::{Columns, Job, Result};

mod accuracy;

use accuracy::Tally;

/// The probes that are left out side by side.
const WIDTH: usize = 64;
type Lanes = [f64; WIDTH];

/// With no more than this share of its squared length left, a type counts as collinear.
const COLLINEAR: f64 = 1e-11;

/// NaN stands for a library that cannot tell the types apart.
#[derive(Debug, Clone)]
pub struct Trial {
    pub rmse: f64,
    pub r2: f64,
    pub rmse_without: Vec<f64>,
    pub r2_without: Vec<f64>,
}

impl Trial {
    /// What each probe's chance of being drawn is multiplied by, from 1/2 to 3/2.
    pub fn multipliers(&self) -> Vec<f64> {
        let a = standardise(self.rmse_without.iter().map(|rmse| rmse - self.rmse).collect());
        let b = standardise(self.r2_without.iter().map(|r2| self.r2 - r2).collect());
        let gains = a.iter().zip(b).map(|(a, b)| (a + b) / std::f64::consts::SQRT_2);
        gains.map(|gain| 0.5 + 1.0 / (1.0 + (-gain).exp())).collect()
    }
}

/// Divides by the standard deviation, without centring. A NaN marks a probe that the library cannot
/// do without, which gains as much as any.
fn standardise(mut gains: Vec<f64>) -> Vec<f64> {
    let top = gains.iter().copied().fold(0.0, f64::max);
    gains.iter_mut().filter(|gain| gain.is_nan()).for_each(|gain| *gain = top);
    let count = gains.len() as f64;
    let mean = gains.iter().sum::<f64>() / count;
    let sd = (gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    gains.iter_mut().for_each(|gain| *gain = if sd > 0.0 { *gain / sd } else { 0.0 });
    gains
}

fn nonnegative_solver(types: usize) -> Solver {
    Solver::new(types, Constraints { nonnegative: true, sum: Sum::Free })
}

/// The normal equations of one mixture, with Xᵀy as the right-hand side.
#[derive(Clone)]
struct Normal(Square);

impl Normal {
    fn remove(&mut self, x: &[f64], y: f64) {
        for (k, factor) in x.iter().chain([&y]).enumerate() {
            add_scaled(&mut self.0.column_mut(k)[..x.len()], -factor, x);
        }
    }

    fn solve(mut self, solver: &mut Solver) -> Option<Vec<f64>> {
        let types = self.0.order();
        let longest = (0..types).map(|k| self.0.column(k)[k]).fold(0.0, f64::max);
        let mut weights = self.0.rhs()[..types].to_vec();
        let solved =
            solver.set_gram(&mut self.0, COLLINEAR * longest) && solver.solve(&mut weights);
        solved.then_some(weights)
    }
}

/// One mixture's fit on the whole library.
struct Fit {
    values: Vec<f64>,
    normal: Normal,
    weights: Vec<f64>,
    /// Xᵀ(y − X w), which is 0 where a weight is positive and no more than 0 elsewhere.
    slopes: Vec<f64>,
    /// The Gram matrix, pivoted on the positive weights: their columns hold H in their own rows,
    /// and the regression of each other type on them in the other rows.
    pivoted: Square,
}

impl Fit {
    fn new(library: &[Vec<f64>], gram: &Square, values: Vec<f64>) -> Option<Self> {
        let types = library.len();
        let mut normal = Normal(gram.clone());
        let observed: Vec<_> =
            values.iter().map(|&y| if y.is_finite() { y } else { 0.0 }).collect();
        for (product, column) in normal.0.rhs_mut().iter_mut().zip(library) {
            *product = dot(column, &observed);
        }
        for row in (0..values.len()).filter(|&row| !values[row].is_finite()) {
            normal.remove(&library.iter().map(|column| column[row]).collect::<Vec<_>>(), 0.0);
        }
        let weights = normal.clone().solve(&mut nonnegative_solver(types))?;
        let slope = |k| normal.0.rhs()[k] - dot(&normal.0.column(k)[..types], &weights);
        let slopes = (0..types).map(slope).collect();
        let mut pivoted = normal.0.clone();
        (0..types).filter(|&k| weights[k] > 0.0).for_each(|k| pivoted.exchange(k));
        Some(Self { values, normal, weights, slopes, pivoted })
    }

    /// Fills `weights` with the fit without each probe of `x`, whose values are `y`.
    #[inline(always)]
    fn leave_out(&self, x: &[Lanes], y: &Lanes, weights: &mut [Lanes], solver: &mut Solver) {
        let positive = || (0..x.len()).filter(|&k| self.weights[k] > 0.0);
        for (k, projection) in weights.iter_mut().enumerate() {
            let mut sum = [0.0; WIDTH];
            for l in positive() {
                let factor = self.pivoted.column(l)[k];
                (0..WIDTH).for_each(|i| sum[i] += factor * x[l][i]);
            }
            *projection = sum;
        }
        let (mut step, mut room) = (*y, [1.0; WIDTH]);
        for k in positive() {
            for i in 0..WIDTH {
                step[i] -= self.weights[k] * x[k][i];
                room[i] -= weights[k][i] * x[k][i];
            }
        }
        // Below 0 where the shortcut does not hold, or the probe alone determines a weight.
        let mut margin = room.map(|room| room - 1e-6);
        for i in 0..WIDTH {
            step[i] = if y[i].is_finite() { step[i] / room[i] } else { 0.0 };
        }
        for (k, lanes) in weights.iter_mut().enumerate() {
            let (weight, slope) = (self.weights[k], self.slopes[k]);
            for i in 0..WIDTH {
                let moved = weight - step[i] * lanes[i];
                let slack = if weight > 0.0 { moved } else { moved + step[i] * x[k][i] - slope };
                margin[i] = if slack < margin[i] { slack } else { margin[i] };
                lanes[i] = if weight > 0.0 { moved } else { 0.0 };
            }
        }
        for i in (0..WIDTH).filter(|&i| margin[i] < 0.0 && y[i].is_finite()) {
            let mut normal = self.normal.clone();
            normal.remove(&x.iter().map(|lanes| lanes[i]).collect::<Vec<_>>(), y[i]);
            let refit = normal.solve(solver);
            for (k, lanes) in weights.iter_mut().enumerate() {
                lanes[i] = refit.as_ref().map_or(f64::NAN, |refit| refit[k]);
            }
        }
    }
}

/// Up to `WIDTH` values from `start` on, filled up with `fill`.
#[inline(always)]
fn lanes_from(values: &[f64], start: usize, fill: f64) -> Lanes {
    let mut lanes = [fill; WIDTH];
    let count = WIDTH.min(values.len() - start);
    lanes[..count].copy_from_slice(&values[start..start + count]);
    lanes
}

#[pulp::with_simd(accuracy_without = pulp::Arch::new())]
#[inline(always)]
fn accuracy_without_with<S: Simd>(
    _simd: S,
    library: &[Vec<f64>],
    fits: &[Fit],
    mut tally: Tally<'_>,
    start: usize,
    solver: &mut Solver,
) -> (Lanes, Lanes) {
    let x: Vec<Lanes> = library.iter().map(|column| lanes_from(column, start, 0.0)).collect();
    let mut weights = x.clone();
    for (mixture, fit) in fits.iter().enumerate() {
        fit.leave_out(&x, &lanes_from(&fit.values, start, f64::NAN), &mut weights, solver);
        tally.add(mixture, &weights);
    }
    tally.rmse_and_r2()
}

/// Judges the library of the `drawn` rows of `centroids` and `mixtures`. `truth` is mixtures x
/// types, in percent. A mixture is fitted on the probes where it has a value.
pub fn try_library(
    centroids: &Columns,
    mixtures: &Columns,
    truth: &Columns,
    drawn: &[usize],
    job: &Job,
) -> Result<Trial> {
    let gather = |column: &&[f64]| drawn.iter().map(|&row| column[row]).collect::<Vec<_>>();
    let library: Vec<_> = centroids.as_slice().iter().map(gather).collect();
    let types = library.len();
    let mut gram = Square::zeros(types);
    for j in 0..types {
        (j..types).for_each(|i| gram.column_mut(j)[i] = dot(&library[i], &library[j]));
    }
    gram.mirror();
    let fit = |(): &mut (), column| Ok(Fit::new(&library, &gram, gather(column)));
    let fits = job.map(mixtures.as_slice(), || (), fit)?;
    let Some(fits) = fits.into_iter().collect::<Option<Vec<_>>>() else {
        let unknown = vec![f64::NAN; drawn.len()];
        let (rmse_without, r2_without) = (unknown.clone(), unknown);
        return Ok(Trial { rmse: f64::NAN, r2: f64::NAN, rmse_without, r2_without });
    };

    let empty = Tally::new(truth, &fits[0].weights);
    let mut whole = empty.clone();
    for (mixture, fit) in fits.iter().enumerate() {
        whole.add(mixture, &fit.weights.iter().map(|&w| [w; WIDTH]).collect::<Vec<_>>());
    }
    let (rmse, r2) = whole.rmse_and_r2();
    let without = job.map(
        (0..drawn.len()).step_by(WIDTH),
        || nonnegative_solver(types),
        |solver, start| Ok(accuracy_without(&library, &fits, empty.clone(), start, solver)),
    )?;
    Ok(Trial {
        rmse: rmse[0],
        r2: r2[0],
        rmse_without: without.iter().flat_map(|part| part.0).take(drawn.len()).collect(),
        r2_without: without.iter().flat_map(|part| part.1).take(drawn.len()).collect(),
    })
}
