//! Many predictors: the fits advance together, so that one pass over the data checks them all.

use super::cross::Rough;
use super::fold::{Fold, Problem};
use super::individual::{Course, Step};
use super::pool::{Pool, require_memory};
use super::screened::Screened;
use super::{Real, Solution, Table};
use crate::{Job, Result};

/// A pass over the data is bound by memory until it checks about this many solutions.
const SOLUTIONS_IN_A_PASS: usize = 6;
/// Even so, a fit takes this many lambdas between checks, which makes its products less narrow.
const DEPTH: usize = 3;
/// Beyond this many predictors, the shared Gram matrix would take gigabytes.
const LARGEST_POOL: usize = 20_000;

pub fn fit(
    problem: &Problem,
    folds: &[Fold],
    course: &Course,
    job: &Job,
) -> Result<Vec<Vec<Step>>> {
    // Large Gram matrices are bound by memory, so it pays to halve them and polish the result.
    let (x, limits) = (problem.data.x, problem.regression.limits);
    let large = x.nrows() > 1000 && x.ncols() > 2000;
    if (limits.allow_single_precision() || (large && limits.tolerance >= 1e-10))
        && let Some(steps) = fit_in::<f32>(problem, folds, course, job)?
    {
        return Ok(steps);
    }
    Ok(fit_in::<f64>(problem, folds, course, job)?.expect("double precision never gives up"))
}

/// None if the problem is too ill-conditioned for single precision.
fn fit_in<T: Real>(
    problem: &Problem,
    folds: &[Fold],
    course: &Course,
    job: &Job,
) -> Result<Option<Vec<Vec<Step>>>> {
    let everything: Vec<usize> = (0..problem.data.x.ncols()).collect();
    let largest_scale = |&j: &usize| folds.iter().map(|fold| fold.scales[j]).fold(0.0, f64::max);
    let units: Vec<f64> = everything.iter().map(largest_scale).collect();
    let mut fits: Vec<Screened<T>> =
        folds.iter().map(|fold| Screened::new(problem, fold)).collect();
    let mut pool = Pool::new(everything.len());
    loop {
        let so_far: Vec<_> = fits.iter().map(|fit| (fit.fold, fit.steps.as_slice())).collect();
        let lambdas = &course.lambdas[..course.patient_length(&so_far, problem.regression.weights)];
        let mut live: Vec<_> =
            fits.iter_mut().filter(|fit| fit.steps.len() < lambdas.len()).collect();
        if live.is_empty() {
            return Ok(Some(fits.into_iter().map(|fit| fit.steps).collect()));
        }
        job.map(
            &mut live,
            || (),
            |(), fit| {
                fit.screen(lambdas);
                Ok(())
            },
        )?;
        if pool.size() > LARGEST_POOL {
            live.iter_mut().for_each(|fit| fit.give_up_gram());
        }
        // The check takes the exact products first.
        live.sort_by_cached_key(|fit| fit.allows_rough_check());
        pool.admit(problem, live.iter().flat_map(|fit| fit.newcomers()).copied(), job)?;
        require_memory(live.iter().map(|fit| fit.growth()).sum())?;
        let solutions = job.map(&mut live, || (), |(), fit| fit.advance(&pool, lambdas, job))?;
        check(problem, &pool, &mut live, solutions, (&everything, &units), lambdas, job)?;
        if T::SINGLE && live.iter().any(|fit| fit.struggles()) {
            job.expect(fits.iter().map(|fit| fit.steps.len()).sum());
            return Ok(None);
        }
    }
}

/// Takes each solution's residuals and true gradient from the data, for its fit to review.
fn check<T: Real>(
    problem: &Problem,
    pool: &Pool<T>,
    fits: &mut [&mut Screened<T>],
    solutions: Vec<Vec<Solution>>,
    (everything, units): (&[usize], &[f64]),
    lambdas: &[f64],
    job: &Job,
) -> Result<()> {
    let coefficients: Vec<_> = (fits.iter().zip(&solutions))
        .flat_map(|(fit, solutions)| {
            solutions.iter().map(|solution| fit.fold.coefficients(solution))
        })
        .collect();
    let exact_fits = fits.iter().zip(&solutions).filter(|(fit, _)| !fit.allows_rough_check());
    let exact_count = exact_fits.map(|(_, solutions)| solutions.len()).sum();
    let (exact, rough) = coefficients.split_at(exact_count);
    let mut residuals = [problem.data.combine(exact, job)?, pool.combine(problem, rough, job)?];
    let mut steps: Vec<Vec<(Step, usize)>> = Vec::new();
    let mut columns = residuals.iter_mut().flat_map(Table::columns_mut).enumerate();
    for (fit, solutions) in fits.iter().zip(solutions) {
        let step = |(solution, (index, residual)): (Solution, (usize, &mut [f64]))| {
            residual.iter_mut().zip(&problem.y).for_each(|(fitted, y)| *fitted = y - *fitted);
            let fixed = fit.fold.project_out(problem, residual);
            let errors = fit.fold.held_out.iter().map(|&i| residual[i]).collect();
            (Step { solution, fixed, errors, explained: fit.fold.weigh(residual) }, index)
        };
        steps.push(solutions.into_iter().zip(&mut columns).map(step).collect());
    }
    drop(columns);
    let vectors: Vec<&[f64]> =
        residuals.iter().flat_map(|table| (0..table.ncols()).map(|k| table.column(k))).collect();
    let (exact, rough) = vectors.split_at(exact_count);
    let rough = Rough { vectors: rough, units };
    let products = problem.data.cross_both(everything, exact, &rough, job)?;
    let deepest = (SOLUTIONS_IN_A_PASS / fits.len()).max(DEPTH);
    job.map(
        fits.iter_mut().zip(steps),
        || (),
        |(), (fit, steps)| {
            let (fold, before) = (fit.fold, fit.steps.len());
            let with_gradient =
                |(step, index)| (step, fold.gradient(&products[index..], vectors.len()));
            fit.review(steps.into_iter().map(with_gradient), lambdas, deepest, job)?;
            job.advance(fit.steps.len() - before);
            Ok(())
        },
    )?;
    Ok(())
}
