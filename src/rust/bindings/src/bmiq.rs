//! BMIQ.

use epiprism_core::bmiq::{Draws, Failure, Fit, ProbeTypes};
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};

use crate::args::Args;
use crate::convert::{from_strings, list};
use crate::reply::routine;
use crate::sexp::{Output, Value, set_attribute};

/// For each type: the shapes a and b and the share of each state, and two boundaries. Then the
/// stretch.
const FIT_LENGTH: usize = 2 * (3 * 3 + 2) + 1;

/// `rows` has those of type I, and then those of type II.
fn probe_types(args: Args) -> Result<ProbeTypes> {
    let rows = args.each("rows", Value::indices)?.try_into();
    rows.map(ProbeTypes).map_err(|_| Error::internal("expected two types"))
}

/// Why a sample failed, or nothing.
fn describe(fit: &std::result::Result<Fit, Failure>) -> &'static str {
    match fit {
        Ok(_) => "",
        Err(Failure::EmptyState(0)) => "a state of type I is empty",
        Err(Failure::EmptyState(_)) => "a state of type II is empty",
        Err(Failure::Crossed) => "the mapped states cross",
    }
}

/// The finite values of type I, then of type II, for each sample in turn.
#[extendr]
fn count_by_type(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, types) = (args.columns("values")?, probe_types(args)?);
        let seconds = 2e-9 * (data.nrows() * data.ncols()) as f64;
        let counts = args.runtime()?.run(seconds, |job| types.observed(&data, job))?;
        Ok(counts.into_iter().flatten().map(|count| count as i32).collect::<Vec<_>>())
    })
}

/// `chosen` says which of `draws` serves each type of each sample, in the order of the counts.
#[extendr]
fn normalise_types(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, types) = (args.columns("values")?, probe_types(args)?);
        let (draws, chosen) = (args.each("draws", Value::indices)?, args.indices("chosen")?);
        let pairs = chosen.as_chunks().0.iter();
        let draws: Vec<Draws> = pairs.map(|pair| pair.map(|draw| draws[draw].as_slice())).collect();
        let mut output = Output::new(data.nrows() * data.ncols())?;
        let out = output.values();
        let seconds = 2e-8 * out.len() as f64 + 3e-3 * data.ncols() as f64;
        let fits = args.runtime()?.run(seconds, |job| types.normalise(&data, &draws, out, job))?;
        let numbers =
            fits.iter().map(|fit| fit.as_ref().map_or(vec![MISSING; FIT_LENGTH], flatten));
        // Once it is in a list, R would copy the matrix to name it.
        let mut matrix = output.into_matrix(data.nrows(), data.ncols())?;
        set_attribute(&mut matrix, c"dimnames", &args.object("names")?);
        Ok(list!(
            values = matrix,
            failure = from_strings(fits.iter().map(describe)),
            fits = numbers.flatten().collect::<Vec<_>>()
        ))
    })
}

fn flatten(fit: &Fit) -> Vec<f64> {
    let mut numbers = Vec::with_capacity(FIT_LENGTH);
    for mixture in &fit.mixtures {
        numbers.extend(mixture.states.map(|state| state.a));
        numbers.extend(mixture.states.map(|state| state.b));
        numbers.extend(mixture.shares.into_iter().chain(mixture.boundaries));
    }
    numbers.push(fit.stretch);
    numbers
}

extendr_module! {
    mod bmiq;
    fn count_by_type;
    fn normalise_types;
}
