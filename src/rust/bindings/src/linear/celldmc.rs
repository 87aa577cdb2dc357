//! The tests and calls of `CellDMC`.

use epiprism_core::linear::{TESTS_PER_TERM, call_directions, write_tests};
use extendr_api::{Robj, extendr, extendr_module};

use super::task::{Task, design, factorise};
use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Value};

/// The estimate, standard error, t and p of each term in turn, as separate vectors; how many of
/// each term's estimates lie `outside` [−1, 1]; and the `range` of the data.
#[extendr]
fn test_interactions(args: Robj) -> Robj {
    routine(&args, |args| {
        let task = Task::new(args)?;
        let mut outputs = task.outputs(vec![1; TESTS_PER_TERM * task.design.terms.len()])?;
        let all = outputs.iter_mut().map(Output::values).collect();
        let scanned = task.scan(all, |_, _, fits, parts| write_tests(fits, parts))?;
        let outside = |x: &mut Output| x.values().iter().filter(|x| x.abs() > 1.0).count() as f64;
        let outside: Vec<f64> = outputs.iter_mut().step_by(TESTS_PER_TERM).map(outside).collect();
        Ok(list!(
            values = List::from_values(outputs.into_iter().map(Output::into_vector)),
            outside = outside,
            range = vec![scanned.seen.low, scanned.seen.high],
            infinite = scanned.seen.infinite as f64
        ))
    })
}

/// Whether each term can be estimated when no value is missing, and the columns that are kept.
#[extendr]
fn examine_design(args: Robj) -> Robj {
    routine(&args, |args| {
        let model = factorise(&design(args.list("task")?)?, &args.runtime()?)?;
        let kept = from_indices(model.kept().iter().copied());
        Ok(list!(estimable = model.estimable().collect::<Vec<_>>(), kept = kept))
    })
}

#[extendr]
fn call_cell_types(args: Robj) -> Robj {
    routine(&args, |args| {
        let estimates = args.each("estimates", Value::doubles)?;
        let adjusted = args.each("adjusted", Value::doubles)?;
        let threshold = args.number("threshold")?;
        let (rows, columns) = (estimates[0].len(), 1 + estimates.len());
        let mut output = Output::new(rows * columns)?;
        let out = output.values();
        args.runtime()?.run(3e-9 * out.len() as f64, |job| {
            call_directions(&estimates, &adjusted, threshold, out, job)
        })?;
        output.into_matrix(rows, columns)
    })
}

extendr_module! {
    mod celldmc;
    fn test_interactions;
    fn examine_design;
    fn call_cell_types;
}
