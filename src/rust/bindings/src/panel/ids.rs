//! One look at all the row names of the sorted cells.

use std::collections::HashSet;

use epiprism_core::probe::site;
use extendr_api::{Robj, extendr, extendr_module, list};

use crate::convert::from_indices;
use crate::reply::reply;
use crate::sexp::{Text, texts};

/// The rows whose name an earlier row has. Names are compared by address. A bit table finds the few
/// that might repeat, several times faster than a hash table of them all would.
fn repeated_rows(ids: &[Text]) -> Vec<usize> {
    let words = (ids.len() / 4).next_power_of_two();
    let place = |id: &Text| {
        let hash = (id.address() as u64 >> 3).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> 32) as usize & (words - 1), 1u64 << (hash >> 58) | 1 << (hash >> 26 & 63))
    };
    let (mut seen, mut again) = (vec![0u64; words], vec![0u64; words]);
    for (word, bits) in ids.iter().map(place) {
        if seen[word] & bits == bits {
            again[word] |= bits;
        }
        seen[word] |= bits;
    }
    let mut met = HashSet::new();
    let repeats = |&row: &usize| {
        let (word, bits) = place(&ids[row]);
        again[word] & bits == bits && !met.insert(ids[row].address())
    };
    (0..ids.len()).filter(repeats).collect()
}

/// The rows that are `repeated`, `unnamed` or `non_cpg` (CpH and SNP probes), how many IDs are
/// `suffixed`, and whether all are `ascii`. If not, `repeated` needs them in one encoding.
#[extendr]
fn survey_ids(ids: Robj) -> Robj {
    reply(|| {
        let ids = texts(&ids)?;
        let (mut unnamed, mut non_cpg) = (Vec::new(), Vec::new());
        let (mut suffixed, mut ascii) = (0, true);
        for (row, id) in ids.iter().map(Text::bytes).enumerate() {
            match id {
                [] => unnamed.push(row),
                [b'c', b'h', b'.', ..] | [b'r', b's', b'0'..=b'9', ..] => non_cpg.push(row),
                _ => {}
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
    fn survey_ids;
}
