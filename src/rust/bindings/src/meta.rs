//! Meta-analysis over rows.

use epiprism_core::meta::{Between, FIELDS, Places, combine_rows, heterogeneity, place_studies};
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Text, Value};

/// A named list of vectors, with an entry for each row of `estimates` and `errors`.
#[extendr]
fn meta_rows(args: Robj) -> Robj {
    routine(&args, |args| {
        let (estimates, errors) = (args.columns("estimates")?, args.columns("errors")?);
        let methods = [
            ("common", (Between::Zero, 5e-9)),
            ("DL", (Between::DerSimonianLaird, 1e-8)),
            ("REML", (Between::Reml, 5e-8)),
        ];
        let (between, per_study) = args.choice("method", &methods)?;
        let rows = estimates.nrows();
        let outputs = FIELDS.iter().map(|_| Output::new(rows));
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        let parts = outputs.iter_mut().map(Output::values).collect();
        args.runtime()?.run(per_study * (rows * estimates.ncols()) as f64, |job| {
            combine_rows(&estimates, &errors, between, parts, job)
        })?;
        let values = outputs.into_iter().map(Output::into_vector);
        Ok(List::from_pairs(FIELDS.into_iter().zip(values)))
    })
}

/// The four values of `heterogeneity` for each row, as separate vectors.
#[extendr]
fn heterogeneity_rows(args: Robj) -> Robj {
    const PIECE: usize = 4096;
    const NAMES: [&str; 4] = ["q_p", "i2", "i2_lower", "i2_upper"];
    routine(&args, |args| {
        let (q, k) = (args.doubles("q")?, args.doubles("k")?);
        let mut outputs =
            NAMES.iter().map(|_| Output::new(q.len())).collect::<Result<Vec<_>, _>>()?;
        let mut chunks: Vec<_> = outputs.iter_mut().map(|x| x.values().chunks_mut(PIECE)).collect();
        let pieces = q
            .chunks(PIECE)
            .zip(k.chunks(PIECE))
            .map(|rows| (rows, chunks.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
        args.runtime()?.run(5e-8 * q.len() as f64, |job| {
            job.map(
                pieces,
                || (),
                |(), ((q, k), mut parts)| {
                    for (row, (&q, &k)) in q.iter().zip(k).enumerate() {
                        let values = heterogeneity(q, k as usize);
                        parts.iter_mut().zip(values).for_each(|(part, value)| part[row] = value);
                    }
                    Ok(())
                },
            )
        })?;
        let values = outputs.into_iter().map(Output::into_vector);
        Ok(List::from_pairs(NAMES.into_iter().zip(values)))
    })
}

/// The `Places` of each study's IDs, which are compared by address. Text outside ASCII must
/// therefore be in one encoding.
#[extendr]
fn place_ids(args: Robj) -> Robj {
    routine(&args, |args| {
        let addresses = |ids: Value| Some(ids.texts()?.iter().map(Text::address).collect());
        let keys: Vec<Vec<usize>> = args.each("ids", addresses)?;
        let seconds = 1e-8 * keys.iter().map(Vec::len).sum::<usize>() as f64;
        let places = args.runtime()?.run(seconds, |job| place_studies(&keys, job))?;
        let numbers = |rows: Vec<u32>| from_indices(rows.into_iter().map(|row| row as usize));
        let as_list = |Places { rows, new, repeats }| {
            list!(rows = rows.map(numbers), new = numbers(new), repeats = repeats)
        };
        Ok(List::from_values(places.into_iter().map(as_list)))
    })
}

extendr_module! {
    mod meta;
    fn meta_rows;
    fn heterogeneity_rows;
    fn place_ids;
}
