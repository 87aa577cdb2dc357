//! Paths and cross-validation from samples, with glmnet's conventions (Friedman et al. 2010).

use super::fold::{Fold, Problem};
use super::{Family, Limits, Shape, Solution, lambda_grid, tall, wide};
use crate::{Columns, Error, Job, Result, memory};

/// Fits that advance together. More would share more passes over the data, but hold more memory.
const FITS_AT_ONCE: usize = 16;

pub enum Grid<'a> {
    /// In decreasing order.
    Given(&'a [f64]),
    /// From the smallest lambda that selects nothing down to `ratio` times that.
    Automatic { count: usize, ratio: f64 },
}

pub struct Regression<'a> {
    /// Samples in rows.
    pub x: &'a Columns<'a>,
    pub y: &'a [f64],
    /// They sum to 1.
    pub weights: &'a [f64],
    /// Each predictor's multiple of lambda: 0 leaves it unpenalised, and infinity leaves it out.
    pub factors: &'a [f64],
    pub family: Family,
    pub limits: Limits,
    pub grid: Grid<'a>,
    /// The samples of each fold; empty for no cross-validation.
    pub folds: &'a [Vec<usize>],
    /// The path ends this many lambdas after the smallest cross-validated error so far.
    pub patience: usize,
}

#[derive(Debug, Default)]
pub struct RegressionPath {
    pub lambdas: Vec<f64>,
    pub intercepts: Vec<f64>,
    /// On the scale of the data.
    pub solutions: Vec<Solution>,
    pub explained: Vec<f64>,
    /// Samples x lambdas, by columns: the outcome less its prediction from the other folds.
    pub errors: Vec<f64>,
    pub folds_converged: Vec<bool>,
}

/// One fit at one lambda.
pub struct Step {
    pub solution: Solution,
    /// The intercept and the unpenalised coefficients, for centred data.
    pub fixed: Vec<f64>,
    pub explained: f64,
    /// The residuals of the held-out samples.
    pub errors: Vec<f64>,
}

/// The lambdas to solve for, and the rules that end a path before the last.
pub struct Course {
    pub lambdas: Vec<f64>,
    /// The places of the lambdas to report. The others only bridge wide gaps.
    reported: Vec<usize>,
    /// Whether the first fit is of all samples, and may end the path.
    stops_early: bool,
    /// Other paths stand still between one predictor and the next, which is no sign of their end.
    convex: bool,
    patience: usize,
}

impl Course {
    fn new(regression: &Regression, all: &Fold) -> Result<Self> {
        let scores = all.r.iter().zip(regression.factors).map(|(r, factor)| r.abs() / factor);
        let score = scores.fold(0.0, f64::max);
        let largest = score * all.y_sd / regression.family.alpha.max(1e-3);
        let wanted = match regression.grid {
            Grid::Given(lambdas) => lambdas.to_vec(),
            Grid::Automatic { count, ratio } if score > 1e-13 => lambda_grid(largest, ratio, count),
            Grid::Automatic { .. } => {
                let message = "No penalised predictor can improve the fit: they are constant, or \
                               the unpenalised ones explain them or `y` exactly. Check `x`.";
                return Err(Error::new("constant", message));
            }
        };
        let (mut lambdas, mut reported, mut last) = (Vec::new(), Vec::new(), largest);
        for lambda in wanted {
            while 0.7 * last > lambda.max(1e-4 * largest) {
                last *= 0.8;
                lambdas.push(last);
            }
            reported.push(lambdas.len());
            lambdas.push(lambda);
            last = last.min(lambda);
        }
        let stops_early = matches!(regression.grid, Grid::Automatic { .. });
        let convex = regression.family.shape == Shape::L1;
        Ok(Self { lambdas, reported, stops_early, convex, patience: regression.patience })
    }

    /// The number of lambdas to solve for, given the steps of the leading fit so far.
    pub fn length(&self, leader: &[Step]) -> usize {
        let stops = |pair: &&[usize]| {
            let (before, now) = (leader[pair[0]].explained, leader[pair[1]].explained);
            now > 0.999 || (self.convex && now - before < 1e-5 * now)
        };
        let pairs = self.reported.windows(2).skip(3).take_while(|pair| pair[1] < leader.len());
        let stop = pairs.take_while(|_| self.stops_early).find(stops);
        stop.map_or(self.lambdas.len(), |pair| pair[1] + 1)
    }

    /// As `length`, given the steps of all fits so far.
    pub fn patient_length(&self, fits: &[(&Fold, &[Step])], weights: &[f64]) -> usize {
        let length = self.length(fits[0].1);
        if self.patience >= self.reported.len() {
            return length;
        }
        let done = fits.iter().map(|(_, steps)| steps.len()).fold(length, usize::min);
        let mut best = (0, f64::INFINITY);
        for (rank, &k) in self.reported.iter().enumerate().take_while(|&(_, &k)| k < done) {
            let errors =
                fits.iter().flat_map(|(fold, steps)| fold.held_out.iter().zip(&steps[k].errors));
            let loss: f64 = errors.map(|(&i, error)| weights[i] * error * error).sum();
            if loss < best.1 {
                best = (rank, loss);
            } else if rank - best.0 >= self.patience {
                return k + 1;
            }
        }
        length
    }

    fn truncate(&mut self, length: usize) {
        self.lambdas.truncate(length);
        self.reported.retain(|&k| k < length);
        self.stops_early = false;
    }
}

pub fn fit_regression(regression: &Regression, job: &Job) -> Result<RegressionPath> {
    let problem = Problem::new(regression, job)?;
    let (rows, columns) = (regression.x.nrows(), regression.x.ncols());
    // Each error is held by its step, by the path and then by the caller.
    let count = match regression.grid {
        Grid::Given(lambdas) => lambdas.len(),
        Grid::Automatic { count, .. } => count,
    };
    let errors = if regression.folds.is_empty() { 0 } else { 3 * rows * count };
    let vectors = 8 * FITS_AT_ONCE.min(1 + regression.folds.len()) * (rows + 2 * columns);
    let advice = "Use fewer lambdas, folds or predictors.";
    memory::require(8.0 * (errors + vectors) as f64, "The fit", advice)?;
    let held_out = [&[Vec::new()], regression.folds].concat();
    let mut groups = held_out.chunks(FITS_AT_ONCE);
    let mut folds = problem.folds(groups.next().unwrap_or_default(), job)?;
    let mut course = Course::new(regression, &folds[0])?;
    if groups.len() > 0 {
        course.patience = usize::MAX;
    }
    job.expect(held_out.len() * course.lambdas.len());
    let gram =
        if columns <= rows.clamp(200, 2000) { Some(tall::gram(&problem, job)?) } else { None };
    let mut path = RegressionPath::default();
    loop {
        let steps = match &gram {
            Some(gram) => tall::fit(&problem, gram, &folds, &course, job)?,
            None => wide::fit(&problem, &folds, &course, job)?,
        };
        let fits: Vec<(&Fold, &[Step])> =
            folds.iter().zip(steps.iter().map(Vec::as_slice)).collect();
        course.truncate(course.patient_length(&fits, regression.weights));
        fits.iter().for_each(|(fold, steps)| path.record(&problem, &course, fold, steps));
        let Some(group) = groups.next() else { return Ok(path) };
        folds = problem.folds(group, job)?;
    }
}

impl RegressionPath {
    /// The fit of all samples comes first.
    fn record(&mut self, problem: &Problem, course: &Course, fold: &Fold, steps: &[Step]) {
        let rows = problem.y.len();
        for (index, &k) in course.reported.iter().enumerate() {
            let Step { solution, fixed, explained, errors } = &steps[k];
            if !fold.held_out.is_empty() {
                self.errors.resize(rows * course.reported.len(), 0.0);
                fold.held_out
                    .iter()
                    .zip(errors)
                    .for_each(|(i, &error)| self.errors[index * rows + i] = error);
                self.folds_converged[index] &= solution.converged;
                continue;
            }
            let mut weights = fold.coefficients(solution);
            let unpenalised = problem.unpenalised.iter().copied().zip(fixed[1..].iter().copied());
            weights.extend(unpenalised.filter(|&(_, value)| value != 0.0));
            let centre: f64 = weights.iter().map(|&(j, value)| value * problem.data.means[j]).sum();
            self.lambdas.push(course.lambdas[k]);
            self.intercepts.push(problem.y_mean + fixed[0] - centre);
            self.solutions.push(Solution { weights, converged: solution.converged });
            self.explained.push(*explained);
            self.folds_converged.push(true);
        }
    }
}
