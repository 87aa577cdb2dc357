//! Few predictors: one Gram matrix of them all, from which each fold subtracts its own samples.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatRef, Par};

use super::data::pieces;
use super::fold::{Fold, Problem};
use super::individual::{Course, Step};
use super::{GramPath, Outcome, Solution, Table};
use crate::linalg::kernels::add_scaled;
use crate::{Job, Result};

/// The samples that are copied at a time.
const ROWS: usize = 512;
/// The sums into which the samples are split, for threads to share.
const PARTS: usize = 4;

/// The centred predictors of `samples`, each sample times its `factor`.
fn gather(
    problem: &Problem,
    samples: &[usize],
    factor: impl Fn(usize) -> f64,
    block: &mut Table<f64>,
) {
    let factors: Vec<f64> = samples.iter().map(|&i| factor(i)).collect();
    block.resize(samples.len(), problem.data.x.ncols());
    for (j, out) in block.columns_mut().enumerate() {
        let (column, mean) = (problem.data.x.column(j), problem.data.means[j]);
        for ((out, &i), factor) in out.iter_mut().zip(samples).zip(&factors) {
            *out = (column[i] - mean) * factor;
        }
    }
}

/// The upper triangle of `gram` gains `sign` B'B.
fn add_square(gram: &mut Table<f64>, block: MatRef<f64>, sign: f64) {
    let (half, whole) = (BlockStructure::TriangularUpper, BlockStructure::Rectangular);
    triangular::matmul(
        gram.view_mut(),
        half,
        Accum::Add,
        block.transpose(),
        whole,
        block,
        whole,
        sign,
        Par::Seq,
    );
}

/// The upper triangle of the weighted cross-products over `samples`.
fn cross_products(problem: &Problem, samples: &[usize], job: &Job) -> Result<Table<f64>> {
    let count = problem.data.x.ncols();
    let (mut gram, mut block) = (Table::zeros(count, count), Table::default());
    for samples in samples.chunks(ROWS) {
        job.check()?;
        gather(problem, samples, |i| problem.regression.weights[i].sqrt(), &mut block);
        add_square(&mut gram, block.view(), 1.0);
    }
    Ok(gram)
}

/// The upper triangle of the weighted cross-products over all samples.
pub fn gram(problem: &Problem, job: &Job) -> Result<Table<f64>> {
    let samples: Vec<usize> = (0..problem.y.len()).collect();
    let size = samples.len().div_ceil(PARTS).max(2 * ROWS);
    let mut parts =
        job.map(samples.chunks(size), || (), |(), part| cross_products(problem, part, job))?;
    let mut gram = parts.pop().unwrap_or_default();
    for part in parts {
        gram.columns_mut()
            .enumerate()
            .for_each(|(j, sum)| add_scaled(&mut sum[..=j], 1.0, &part.column(j)[..=j]));
    }
    Ok(gram)
}

pub fn fit(
    problem: &Problem,
    gram: &Table<f64>,
    folds: &[Fold],
    course: &Course,
    job: &Job,
) -> Result<Vec<Vec<Step>>> {
    let leader = follow(problem, gram, &folds[0], course, |steps| course.length(steps), job)?;
    let others = job.map(
        &folds[1..],
        || (),
        |(), fold| follow(problem, gram, fold, course, |_| leader.len(), job),
    )?;
    Ok(std::iter::once(leader).chain(others).collect())
}

/// One fold's path, for as many lambdas as `length` allows.
fn follow(
    problem: &Problem,
    all: &Table<f64>,
    fold: &Fold,
    course: &Course,
    length: impl Fn(&[Step]) -> usize,
    job: &Job,
) -> Result<Vec<Step>> {
    let (regression, count, rank) = (problem.regression, all.ncols(), fold.rank());
    let mut gram = cross_products(problem, &fold.held_out, job)?;
    for (j, column) in gram.columns_mut().enumerate() {
        let scale = fold.scales[j] / fold.share;
        for ((entry, all), other) in column[..=j].iter_mut().zip(all.column(j)).zip(&fold.scales) {
            *entry = (all - *entry) * other * scale;
        }
    }
    let projections = fold.projections(&problem.data, &(0..count).collect::<Vec<_>>(), job)?;
    add_square(&mut gram, MatRef::from_column_major_slice(&projections, rank, count), -1.0);
    gram.mirror(0);

    // A predictor that takes no part has a gradient of 0, and stays out under any finite factor.
    let factors =
        regression.factors.iter().map(|&factor| if factor.is_normal() { factor } else { 1.0 });
    let mut path = GramPath::new(gram.view(), &fold.r, factors, regression.family);
    let (outcome_coordinates, mut steps) = (fold.coordinates(&problem.y), Vec::new());
    while steps.len() < length(&steps) {
        let outcome =
            path.solve(course.lambdas[steps.len()] / fold.y_sd, &regression.limits, job)?;
        let solution =
            Solution { weights: path.non_zero(), converged: outcome == Outcome::Converged };
        let mut coordinates = outcome_coordinates.clone();
        for &(j, weight) in &solution.weights {
            add_scaled(&mut coordinates, -weight * fold.y_sd, &projections[j * rank..][..rank]);
        }
        let fixed = fold.fixed_coefficients(problem, coordinates);
        let explained = fold.explained_at_zero + path.explained();
        steps.push(Step { solution, fixed, explained, errors: Vec::new() });
        job.advance(1);
    }
    add_errors(problem, fold, &mut steps, job)?;
    Ok(steps)
}

fn add_errors(problem: &Problem, fold: &Fold, steps: &mut [Step], job: &Job) -> Result<()> {
    let mut coefficients = Table::zeros(problem.data.x.ncols(), steps.len());
    for (column, step) in coefficients.columns_mut().zip(&*steps) {
        fold.coefficients(&step.solution).into_iter().for_each(|(j, value)| column[j] = value);
    }
    let (mut block, mut fitted) = (Table::default(), Table::default());
    for rows in pieces(fold.held_out.len(), ROWS) {
        job.check()?;
        let samples = &fold.held_out[rows];
        gather(problem, samples, |_| 1.0, &mut block);
        fitted.resize(samples.len(), steps.len());
        matmul(fitted.view_mut(), Accum::Replace, block.view(), coefficients.view(), 1.0, Par::Seq);
        for (k, Step { fixed, errors, .. }) in steps.iter_mut().enumerate() {
            let error = |(&i, fitted)| problem.y[i] - fitted - problem.fixed_part(i, fixed);
            errors.extend(samples.iter().zip(fitted.column(k).iter().copied()).map(error));
        }
    }
    Ok(())
}
