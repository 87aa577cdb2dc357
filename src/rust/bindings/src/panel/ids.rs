//! One look at all the row names of the sorted cells.

use epiprism_core::lookup::repeats;
use epiprism_core::probe::{Kind, site};
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::{from_indices, list};
use crate::reply::routine;
use crate::sexp::Text;

/// Names are compared by address.
fn repeated_rows(ids: &[Text]) -> Vec<usize> {
    repeats(ids.iter().map(|id| id.address() as u64), |row| Some(ids[row].address())).1
}

/// The `later` rows that measure the same site as an earlier one, and the `first` row of each. The
/// `skipped` rows, in increasing order, take no part.
#[extendr]
fn find_replicates(args: Robj) -> Robj {
    routine(&args, |args| {
        let (ids, skipped) = (args.texts("ids")?, args.indices("skipped")?);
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
fn survey_ids(args: Robj) -> Robj {
    routine(&args, |args| {
        let ids = args.texts("ids")?;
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
