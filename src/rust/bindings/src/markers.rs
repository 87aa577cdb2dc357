//! Finding marker rows by ID, and taking them out of the caller's table.

use epiprism_core::Result;
use epiprism_core::lookup::find;
use epiprism_core::markers::{MarkerRows, summarise};
use epiprism_core::probe::{Kind, site};
use extendr_api::{Robj, extendr, extendr_module};
use ndarray::Array2;

use crate::convert::{List, from_array, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Text};

/// Each `row` that was found, and the first position of its `id`.
fn hits((rows, ids): (Vec<usize>, Vec<usize>)) -> List {
    list!(row = from_indices(rows), id = from_indices(ids))
}

/// The rows named exactly as one of `ids`, found by the strings' addresses alone. Text outside
/// ASCII must be in one encoding on both sides.
#[extendr]
fn find_ids(args: Robj) -> Robj {
    routine(&args, |args| {
        let ids = args.texts("ids")?.iter().map(Text::address);
        let rows = args.texts("rows")?.iter().map(|row| Some(row.address()));
        Ok(hits(find(ids, rows, |address| address as u64)))
    })
}

/// The rows named as one of `ids` plus an array suffix.
#[extendr]
fn find_sites(args: Robj) -> Robj {
    routine(&args, |args| {
        let last_bytes = |id: &[u8]| id.last_chunk().map_or(0, |&end| u64::from_be_bytes(end));
        let (ids, rows) = (args.texts("ids")?.iter(), args.texts("rows")?.iter());
        // On an array without suffixes, the length alone turns nearly every row away.
        let shortest = ids.clone().map(Text::length).min().unwrap_or(0) + "_TC21".len();
        let sites = rows.map(|row| (row.length() >= shortest).then(|| site(row.bytes()))?);
        Ok(hits(find(ids.map(Text::bytes), sites, last_bytes)))
    })
}

/// The length in bytes of each ID's array suffix; 0 where it has none.
#[extendr]
fn suffix_lengths(args: Robj) -> Robj {
    let length = |id: &[u8]| site(id).map_or(0, |site| (id.len() - site.len()) as i32);
    routine(&args, |args| {
        Ok(args.texts("ids")?.iter().map(|id| length(id.bytes())).collect::<Vec<_>>())
    })
}

/// Whether each of `ids` names a probe of one of `kinds`.
#[extendr]
fn are_probes(args: Robj) -> Robj {
    routine(&args, |args| {
        let kinds = args.texts("kinds")?;
        let wanted = |kind: Kind| kinds.iter().any(|name| name.bytes() == kind.name().as_bytes());
        let ids = args.texts("ids")?.iter();
        Ok(ids.map(|id| Kind::of(id.bytes()).is_some_and(wanted)).collect::<Vec<_>>())
    })
}

#[extendr]
fn all_ascii(args: Robj) -> Robj {
    routine(&args, |args| Ok(args.texts("ids")?.iter().all(|id| id.bytes().is_ascii())))
}

#[extendr]
fn gather_markers(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, m_values) = (args.columns("values")?, args.flag("m_values")?);
        let markers = MarkerRows::new(&args.indices("rows")?, &args.indices("markers")?);
        let mut output = Output::new(markers.count() * data.ncols())?;
        let out = output.values();
        let seconds = 2e-9 * out.len() as f64;
        args.runtime()?.run(seconds, |job| markers.gather(&data, m_values, out, job))?;
        output.into_matrix(markers.count(), data.ncols())
    })
}

/// A row for each column of `values`, holding the fields of `Summary` in order.
#[extendr]
fn summarise_columns(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, limit) = (args.columns("values")?, args.number("limit")?);
        let rows = data.as_slice().iter().map(|column| {
            let s = summarise(column, limit);
            [s.min, s.max, s.finite, s.infinite, s.negative, s.above_limit]
        });
        from_array(Array2::from(rows.collect::<Vec<_>>()).view())
    })
}

/// The columns of a matrix, as a list.
#[extendr]
fn split_matrix(args: Robj) -> Robj {
    routine(&args, |args| {
        let copy =
            |column: &&[f64]| Output::collect(column.iter().copied()).map(Output::into_vector);
        let copies: Result<Vec<Robj>> =
            args.columns("values")?.as_slice().iter().map(copy).collect();
        copies.map(List::from_values)
    })
}

extendr_module! {
    mod markers;
    fn find_ids;
    fn find_sites;
    fn suffix_lengths;
    fn are_probes;
    fn all_ascii;
    fn gather_markers;
    fn summarise_columns;
    fn split_matrix;
}
