//! Finding marker rows by ID, and taking them out of the caller's table.

use std::collections::HashMap;
use std::hash::Hash;

use epiprism_core::Result;
use epiprism_core::markers::{MarkerRows, summarise};
use epiprism_core::probe::{Kind, site};
use extendr_api::{List, Robj, extendr, extendr_module, list};
use ndarray::Array2;

use crate::convert::{columns, from_array, from_indices, indices};
use crate::reply::{reply, routine};
use crate::runtime::Runtime;
use crate::sexp::{Output, Text, texts};

/// The positions of a few keys, behind a bit filter that turns most other keys away in a
/// nanosecond. `word` is any cheap number that equal keys share.
struct Lookup<Key, Word> {
    filter: Vec<u64>,
    positions: HashMap<Key, usize>,
    word: Word,
}

impl<Key: Hash + Eq + Copy, Word: Fn(Key) -> u64> Lookup<Key, Word> {
    fn new(keys: impl ExactSizeIterator<Item = Key>, word: Word) -> Self {
        let filter = vec![0; (4 * keys.len()).next_power_of_two()];
        let mut lookup = Self { filter, positions: HashMap::with_capacity(keys.len()), word };
        for (position, key) in keys.enumerate() {
            let (slot, bit) = lookup.place(key);
            lookup.filter[slot] |= bit;
            lookup.positions.entry(key).or_insert(position);
        }
        lookup
    }

    /// Fibonacci hashing (Knuth).
    #[inline]
    fn place(&self, key: Key) -> (usize, u64) {
        let hash = (self.word)(key).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> 34) as usize & (self.filter.len() - 1), 1 << (hash >> 58))
    }

    /// `list(row, id)`: every row whose key is one of ours, with that key's first position.
    fn find(&self, rows: impl Iterator<Item = Option<Key>>) -> List {
        let (mut found, mut positions) = (Vec::new(), Vec::new());
        for (row, key) in rows.enumerate() {
            let Some(key) = key else { continue };
            let (slot, bit) = self.place(key);
            if self.filter[slot] & bit != 0
                && let Some(&position) = self.positions.get(&key)
            {
                found.push(row);
                positions.push(position);
            }
        }
        list!(row = from_indices(found), id = from_indices(positions))
    }
}

/// The rows named exactly as one of `ids`, found by the strings' addresses alone. Text outside
/// ASCII must be in one encoding on both sides.
#[extendr]
fn find_ids(ids: Robj, rows: Robj) -> Robj {
    reply(|| {
        let lookup = Lookup::new(texts(&ids)?.iter().map(Text::address), |address| address as u64);
        Ok(lookup.find(texts(&rows)?.iter().map(|row| Some(row.address()))))
    })
}

/// The rows named as one of `ids` plus an array suffix.
#[extendr]
fn find_sites(ids: Robj, rows: Robj) -> Robj {
    reply(|| {
        let last_bytes = |id: &[u8]| id.last_chunk().map_or(0, |&end| u64::from_be_bytes(end));
        let lookup = Lookup::new(texts(&ids)?.iter().map(Text::bytes), last_bytes);
        // On an array without suffixes, the length alone turns nearly every row away.
        let shortest = texts(&ids)?.iter().map(Text::length).min().unwrap_or(0) + "_TC21".len();
        let rows = texts(&rows)?.iter();
        Ok(lookup.find(rows.map(|row| (row.length() >= shortest).then(|| site(row.bytes()))?)))
    })
}

/// The length in bytes of each ID's array suffix; 0 where it has none.
#[extendr]
fn suffix_lengths(ids: Robj) -> Robj {
    let length = |id: &[u8]| site(id).map_or(0, |site| (id.len() - site.len()) as i32);
    reply(|| Ok(texts(&ids)?.iter().map(|id| length(id.bytes())).collect::<Vec<_>>()))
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
fn all_ascii(ids: Robj) -> Robj {
    reply(|| Ok(texts(&ids)?.iter().all(|id| id.bytes().is_ascii())))
}

#[extendr]
fn gather_markers(values: Robj, rows: Robj, markers: Robj, m_values: bool, runtime: Robj) -> Robj {
    reply(|| {
        let data = columns(&values)?;
        let markers = MarkerRows::new(&indices(&rows)?, &indices(&markers)?);
        let mut output = Output::new(markers.count() * data.ncols())?;
        let out = output.values();
        let seconds = 2e-9 * out.len() as f64;
        Runtime::new(&runtime)?.run(seconds, |job| markers.gather(&data, m_values, out, job))?;
        output.into_matrix(markers.count(), data.ncols())
    })
}

/// A row for each column of `values`, holding the fields of `Summary` in order.
#[extendr]
fn summarise_columns(values: Robj, limit: f64) -> Robj {
    reply(|| {
        let data = columns(&values)?;
        let rows = data.as_slice().iter().map(|column| {
            let s = summarise(column, limit);
            [s.min, s.max, s.finite, s.infinite, s.negative, s.above_limit]
        });
        from_array(Array2::from(rows.collect::<Vec<_>>()).view())
    })
}

/// The columns of a matrix, as a list.
#[extendr]
fn split_matrix(values: Robj) -> Robj {
    reply(|| {
        let copy = |column: &&[f64]| {
            let mut output = Output::new(column.len())?;
            output.values().copy_from_slice(column);
            Ok(output.into_vector())
        };
        let copies: Result<Vec<Robj>> = columns(&values)?.as_slice().iter().map(copy).collect();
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
