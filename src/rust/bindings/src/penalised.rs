//! Penalised paths, from samples or from summary statistics.

use epiprism_core::Result;
use epiprism_core::penalised::{
    Family, Grid, Limits, Regression, Shape, Solution, correlation_faults, fit_regression,
    summary_path,
};
use extendr_api::{Robj, extendr, extendr_module};
use faer::MatRef;

use crate::args::Args;
use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::Value;

/// Weights per standard deviation that are longer than this have diverged.
pub const MAX_NORM: f64 = 100.0;

/// From R's `penalty_family()`.
pub fn family(penalty: Args) -> Result<Family> {
    let gamma = penalty.number("gamma")?;
    let shapes =
        [("l1", Shape::L1), ("mcp", Shape::Mcp { gamma }), ("scad", Shape::Scad { gamma })];
    Ok(Family {
        shape: penalty.choice("shape", &shapes)?,
        alpha: penalty.number("alpha")?,
        theta: penalty.number("theta")?,
    })
}

/// `limits` comes from R's `solver_limits()`.
pub fn limits(args: Args, max_norm: f64) -> Result<Limits> {
    let limits = args.list("limits")?;
    let (tolerance, max_passes) = (limits.number("tolerance")?, limits.count("max_passes")?);
    Ok(Limits { tolerance, max_passes, max_norm })
}

/// If `lambda` is empty, `grid` has the `count` of lambdas and the `ratio` of the last to the first.
pub fn lambdas(args: Args) -> Result<Grid> {
    let grid = args.list("grid")?;
    Ok(match args.doubles("lambda")? {
        [] => Grid::Automatic { count: grid.count("count")?, ratio: grid.number("ratio")? },
        given => Grid::Given(given),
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
fn fit_penalised(args: Robj) -> Robj {
    routine(&args, |args| {
        let x = args.columns("x")?;
        let folds = args.each("folds", Value::indices)?;
        let regression = Regression {
            x: &x,
            y: args.doubles("y")?,
            weights: args.doubles("weights")?,
            factors: args.doubles("factors")?,
            family: family(args.list("penalty")?)?,
            limits: limits(args, f64::INFINITY)?,
            grid: lambdas(args)?,
            folds: &folds,
            patience: args.count("patience")?,
        };
        let seconds = 1e-7 * (x.nrows() * x.ncols() * (1 + folds.len())) as f64;
        let path = args.runtime()?.run(seconds, |job| fit_regression(&regression, job))?;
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

fn square(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len().isqrt(), values.len().isqrt())
}

#[extendr]
fn fit_penalised_summary(args: Robj) -> Robj {
    routine(&args, |args| {
        let (r, ld, lambdas) =
            (args.doubles("r")?, square(args.doubles("ld")?), args.doubles("lambda")?);
        let (family, limits) = (family(args.list("penalty")?)?, limits(args, MAX_NORM)?);
        let seconds = 5e-9 * (r.len() * r.len() * lambdas.len()) as f64;
        let solutions = args
            .runtime()?
            .run(seconds, |job| summary_path(ld, r, family, lambdas, &limits, job))?;
        Ok(sparse(&solutions))
    })
}

/// The counts of entries that are not finite, that differ from their mirror image, that lie on the
/// diagonal and are not 1, and that lie outside -1 to 1.
#[extendr]
fn find_correlation_faults(args: Robj) -> Robj {
    routine(&args, |args| {
        let counts = correlation_faults(square(args.doubles("ld")?), args.number("tolerance")?);
        let [nonfinite, asymmetric, diagonal, outside] = counts.map(|count| count as f64);
        Ok(list!(
            nonfinite = nonfinite,
            asymmetric = asymmetric,
            diagonal = diagonal,
            outside = outside
        ))
    })
}

extendr_module! {
    mod penalised;
    fn fit_penalised;
    fn fit_penalised_summary;
    fn find_correlation_faults;
}
