//! Penalised paths, from samples or from summary statistics.

use epiprism_core::penalised::{
    Family, Grid, Limits, Regression, Shape, Solution, correlation_faults, fit_regression,
    summary_path,
};
use epiprism_core::{Error, Result};
use extendr_api::{List, Robj, extendr, extendr_module, list};
use faer::MatRef;

use crate::convert::{columns, from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::doubles;

/// Weights per standard deviation that are longer than this have diverged.
pub const MAX_NORM: f64 = 100.0;

/// From R's `penalty_code()`: the shape's number, alpha, gamma and theta.
pub fn family(code: &[f64]) -> Result<Family> {
    let (shape, alpha, theta) = match *code {
        [1.0, alpha, _, theta] => (Shape::L1, alpha, theta),
        [2.0, alpha, gamma, theta] => (Shape::Mcp { gamma }, alpha, theta),
        [3.0, alpha, gamma, theta] => (Shape::Scad { gamma }, alpha, theta),
        _ => return Err(Error::internal("unknown penalty")),
    };
    Ok(Family { shape, alpha, theta })
}

/// From R's `solver_limits()`.
pub fn limits(code: &Robj, max_norm: f64) -> Result<Limits> {
    match *doubles(code)? {
        [tolerance, passes] => Ok(Limits { tolerance, max_passes: passes as usize, max_norm }),
        _ => Err(Error::internal("expected a tolerance and a number of passes")),
    }
}

/// If none are `given`, `grid` has their number and the ratio of the last to the first.
pub fn lambdas<'a>(given: &'a Robj, grid: &Robj) -> Result<Grid<'a>> {
    Ok(match (doubles(given)?, doubles(grid)?) {
        ([], &[count, ratio]) => Grid::Automatic { count: count as usize, ratio },
        (given, _) => Grid::Given(given),
    })
}

/// The non-zero weights of one fit after another.
fn sparse(solutions: &[Solution]) -> List {
    let weights = solutions.iter().flat_map(|solution| &solution.weights);
    list!(
        row = from_indices(weights.clone().map(|&(j, _)| j)),
        value = weights.map(|&(_, value)| value).collect::<Vec<_>>(),
        count = solutions.iter().map(|fit| fit.weights.len() as i32).collect::<Vec<_>>(),
        converged = solutions.iter().map(|fit| fit.converged).collect::<Vec<_>>()
    )
}

#[extendr]
#[allow(clippy::too_many_arguments)]
fn fit_penalised(
    x: Robj,
    y: Robj,
    weights: Robj,
    factors: Robj,
    penalty: Robj,
    lambda: Robj,
    grid: Robj,
    solver: Robj,
    folds: List,
    patience: f64,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let x = columns(&x)?;
        let folds: Vec<_> = folds.values().map(|fold| indices(&fold)).collect::<Result<_>>()?;
        let regression = Regression {
            x: &x,
            y: doubles(&y)?,
            weights: doubles(&weights)?,
            factors: doubles(&factors)?,
            family: family(doubles(&penalty)?)?,
            limits: limits(&solver, f64::INFINITY)?,
            grid: lambdas(&lambda, &grid)?,
            folds: &folds,
            patience: patience as usize,
        };
        let seconds = 1e-7 * (x.nrows() * x.ncols() * (1 + folds.len())) as f64;
        let path = Runtime::new(&runtime)?.run(seconds, |job| fit_regression(&regression, job))?;
        Ok(list!(
            lambda = path.lambdas,
            intercept = path.intercepts,
            weights = sparse(&path.solutions),
            explained = path.explained,
            errors = path.errors,
            folds_converged = path.folds_converged
        ))
    })
}

fn square(values: &Robj) -> Result<MatRef<'_, f64>> {
    let values = doubles(values)?;
    Ok(MatRef::from_column_major_slice(values, values.len().isqrt(), values.len().isqrt()))
}

#[extendr]
fn fit_penalised_summary(
    r: Robj,
    ld: Robj,
    penalty: Robj,
    lambda: Robj,
    solver: Robj,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let (r, ld, lambdas) = (doubles(&r)?, square(&ld)?, doubles(&lambda)?);
        let (family, limits) = (family(doubles(&penalty)?)?, limits(&solver, MAX_NORM)?);
        let seconds = 5e-9 * (r.len() * r.len() * lambdas.len()) as f64;
        let solutions = Runtime::new(&runtime)?
            .run(seconds, |job| summary_path(ld, r, family, lambdas, &limits, job))?;
        Ok(sparse(&solutions))
    })
}

/// The counts of entries that are not finite, that differ from their mirror image, that lie on the
/// diagonal and are not 1, and that lie outside -1 to 1.
#[extendr]
fn find_correlation_faults(ld: Robj, tolerance: f64) -> Robj {
    reply(|| Ok(correlation_faults(square(&ld)?, tolerance).map(|count| count as f64).to_vec()))
}

extendr_module! {
    mod penalised;
    fn fit_penalised;
    fn fit_penalised_summary;
    fn find_correlation_faults;
}
