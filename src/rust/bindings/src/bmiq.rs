//! BMIQ.

use epiprism_core::bmiq::{Draws, Failure, Fit, ProbeTypes};
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Result};
use extendr_api::symbol::dimnames_symbol;
use extendr_api::{Attributes, Conversions, Robj, extendr, extendr_module, list};

use crate::convert::{columns, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// For each type: the shapes a and b and the share of each state, and two boundaries. Then the
/// stretch.
const FIT_LENGTH: usize = 2 * (3 * 3 + 2) + 1;

fn index_sets(list: &Robj) -> Result<Vec<Vec<usize>>> {
    let list = list.as_list().ok_or_else(|| Error::internal("expected a list"))?;
    list.values().map(|set| indices(&set)).collect()
}

fn probe_types(rows: &Robj) -> Result<ProbeTypes> {
    index_sets(rows)?.try_into().map(ProbeTypes).map_err(|_| Error::internal("expected two types"))
}

/// The finite values of type I, then of type II, for each sample in turn.
#[extendr]
fn count_by_type(values: Robj, rows: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (data, types) = (columns(&values)?, probe_types(&rows)?);
        let seconds = 2e-9 * (data.nrows() * data.ncols()) as f64;
        let counts = Runtime::new(&runtime)?.run(seconds, |job| types.observed(&data, job))?;
        Ok(counts.into_iter().flatten().map(|count| count as i32).collect::<Vec<_>>())
    })
}

/// `chosen` says which of `draws` serves each type of each sample, in the order of the counts.
#[extendr]
fn normalise_types(
    values: Robj,
    rows: Robj,
    draws: Robj,
    chosen: Robj,
    names: Robj,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let (data, types, draws) = (columns(&values)?, probe_types(&rows)?, index_sets(&draws)?);
        let chosen = indices(&chosen)?;
        let pairs = chosen.as_chunks().0.iter();
        let draws: Vec<Draws> = pairs.map(|pair| pair.map(|draw| draws[draw].as_slice())).collect();
        let mut output = Output::new(data.nrows() * data.ncols())?;
        let out = output.values();
        let seconds = 2e-8 * out.len() as f64 + 3e-3 * data.ncols() as f64;
        let fits =
            Runtime::new(&runtime)?.run(seconds, |job| types.normalise(&data, &draws, out, job))?;
        let failure = |fit: &std::result::Result<Fit, Failure>| match fit {
            Ok(_) => 0,
            Err(Failure::EmptyState(kind)) => 1 + *kind as i32,
            Err(Failure::Crossed) => 3,
        };
        let numbers =
            fits.iter().map(|fit| fit.as_ref().map_or(vec![MISSING; FIT_LENGTH], flatten));
        // Once it is in a list, R would copy the matrix to name it.
        let mut matrix = output.into_matrix(data.nrows(), data.ncols())?;
        matrix.set_attrib(dimnames_symbol(), names).map_err(Error::internal)?;
        Ok(list!(
            values = matrix,
            failure = fits.iter().map(failure).collect::<Vec<_>>(),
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
