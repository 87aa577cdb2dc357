//! One look at all the row names of the sorted cells.

use std::collections::HashMap;
use std::hash::Hash;

use epiprism_core::probe::{Kind, site};
use extendr_api::{Robj, extendr, extendr_module, list};

use crate::convert::{from_indices, indices};
use crate::reply::reply;
use crate::sexp::{Text, texts};

/// The first and the later row of each repeat of a `key`; a row with none is passed over. Equal
/// keys have equal `words`. A bit table of those finds the few rows that might repeat, several
/// times faster than a hash table of them all would.
fn repeats<Key: Hash + Eq>(
    words: impl ExactSizeIterator<Item = u64> + Clone,
    key: impl Fn(usize) -> Option<Key>,
) -> (Vec<usize>, Vec<usize>) {
    let slots = (words.len() / 4).next_power_of_two();
    let places = words.map(|word| {
        let hash = word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> 32) as usize & (slots - 1), 1u64 << (hash >> 58) | 1 << (hash >> 26 & 63))
    });
    let (mut seen, mut again) = (vec![0u64; slots], vec![0u64; slots]);
    for (slot, bits) in places.clone() {
        if seen[slot] & bits == bits {
            again[slot] |= bits;
        }
        seen[slot] |= bits;
    }
    let mut met = HashMap::new();
    let suspects = places.enumerate().filter(|&(_, (slot, bits))| again[slot] & bits == bits);
    suspects
        .filter_map(|(row, _)| Some((*met.entry(key(row)?).or_insert(row), row)))
        .filter(|(first, row)| first != row)
        .unzip()
}

/// Names are compared by address.
fn repeated_rows(ids: &[Text]) -> Vec<usize> {
    repeats(ids.iter().map(|id| id.address() as u64 >> 3), |row| Some(ids[row].address())).1
}

/// The `later` rows that measure the same site as an earlier one, and the `first` row of each. The
/// `skipped` rows, in increasing order, take no part.
#[extendr]
fn find_replicates(ids: Robj, skipped: Robj) -> Robj {
    reply(|| {
        let (ids, skipped) = (texts(&ids)?, indices(&skipped)?);
        let site_of = |row: usize| site(ids[row].bytes()).unwrap_or(ids[row].bytes());
        let mix = |word: u64, &byte: &u8| word.wrapping_mul(131).wrapping_add(byte.into());
        let words: Vec<_> = (0..ids.len()).map(|row| site_of(row).iter().fold(0, mix)).collect();
        let key = |row| skipped.binary_search(&row).is_err().then(|| site_of(row));
        let (first, later) = repeats(words.iter().copied(), key);
        Ok(list!(first = from_indices(first), later = from_indices(later)))
    })
}

/// The rows that are `repeated`, `unnamed` or `non_cpg` (probes of another kind), how many IDs
/// are `suffixed`, and whether all are `ascii`. If not, `repeated` needs them in one encoding.
#[extendr]
fn survey_ids(ids: Robj) -> Robj {
    reply(|| {
        let ids = texts(&ids)?;
        let (mut unnamed, mut non_cpg) = (Vec::new(), Vec::new());
        let (mut suffixed, mut ascii) = (0, true);
        for (row, id) in ids.iter().map(Text::bytes).enumerate() {
            if id.is_empty() {
                unnamed.push(row);
            } else if Kind::of(id).is_some_and(|kind| kind != Kind::Cpg) {
                non_cpg.push(row);
            }
            suffixed += i32::from(site(id).is_some());
            ascii &= id.is_ascii();
        }
        Ok(list!(
            repeated = from_indices(repeated_rows(ids)),
            unnamed = from_indices(unnamed),
            non_cpg = from_indices(non_cpg),
            suffixed = suffixed,
            ascii = ascii
        ))
    })
}

extendr_module! {
    mod ids;
    fn find_replicates;
    fn survey_ids;
}
