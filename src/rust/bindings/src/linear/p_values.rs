//! Genome-wide p-values and their adjustment.

use epiprism_core::stats::fdr::BenjaminiHochberg;
use epiprism_core::stats::tails::t_two_sided_each;
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};

use crate::convert::List;
use crate::reply::routine;
use crate::sexp::{Output, Value};

const PIECE: usize = 4096;

/// Two-sided p-values. `df` is one number, or one for each of `t`.
#[extendr]
fn t_tails(args: Robj) -> Robj {
    routine(&args, |args| {
        let (t, df) = (args.doubles("t")?, args.doubles("df")?);
        let shared = match df {
            _ if df.len() == t.len() => None,
            &[df] => Some(vec![df; PIECE]),
            _ => return Err(Error::internal("t and df differ in length")),
        };
        let mut output = Output::new(t.len())?;
        let pieces = t.chunks(PIECE).zip(output.values().chunks_mut(PIECE)).enumerate();
        args.runtime()?.run(1e-8 * t.len() as f64, |job| {
            job.map(
                pieces,
                || (),
                |(), (number, (t, p))| {
                    let df = shared.as_deref().unwrap_or_else(|| &df[number * PIECE..]);
                    t_two_sided_each(t, &df[..t.len()], p);
                    Ok(())
                },
            )
        })?;
        Ok(output.into_vector())
    })
}

/// The Benjamini-Hochberg adjustment of each vector of a list.
#[extendr]
fn benjamini_hochberg(args: Robj) -> Robj {
    routine(&args, |args| {
        let sets = args.each("sets", Value::doubles)?;
        let mut outputs = sets.iter().map(|p| Output::new(p.len())).collect::<Result<Vec<_>>>()?;
        let pieces: Vec<_> = sets.iter().zip(outputs.iter_mut().map(Output::values)).collect();
        let seconds = 1e-8 * sets.iter().map(|p| p.len()).sum::<usize>() as f64;
        args.runtime()?.run(seconds, |job| {
            job.map(pieces, BenjaminiHochberg::default, |space, (p, out)| {
                space.adjust(p, out);
                Ok(())
            })
        })?;
        Ok(List::from_values(outputs.into_iter().map(Output::into_vector)))
    })
}

extendr_module! {
    mod p_values;
    fn t_tails;
    fn benjamini_hochberg;
}
