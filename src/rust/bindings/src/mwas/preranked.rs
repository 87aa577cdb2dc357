//! Pre-ranked gene-set enrichment. R sorts the genes and draws the random sets.

use epiprism_core::io::lines;
use epiprism_core::mwas::enrichment::{compare_with_draws, enrichment_score};
use extendr_api::{Robj, extendr, extendr_module};

use super::from_counts;
use super::variants::strings;
use crate::convert::{from_indices, list};
use crate::io::inputs;
use crate::reply::routine;

/// `members` holds the sorted ranks of one set after another, and `counts` how many each has.
#[extendr]
fn score_gene_sets(args: Robj) -> Robj {
    routine(&args, |args| {
        let (members, sizes) = (args.indices("members")?, args.doubles("sizes")?);
        let mut rest = members.as_slice();
        let score =
            |last: usize| enrichment_score(rest.split_off(..=last).unwrap_or_default(), sizes);
        let (scores, peaks): (Vec<_>, Vec<_>) =
            args.indices("counts")?.into_iter().map(score).unzip();
        Ok(list!(score = scores, peak = from_indices(peaks)))
    })
}

#[extendr]
fn draw_gene_sets(args: Robj) -> Robj {
    routine(&args, |args| {
        let counts = args.indices("counts")?.into_iter().map(|last| last + 1);
        let sets: Vec<_> = counts.zip(args.doubles("scores")?.iter().copied()).collect();
        let (sizes, draws) = (args.doubles("sizes")?, args.indices("draws")?);
        let nulls = args
            .runtime()?
            .run(2e-7 * draws.len() as f64, |job| compare_with_draws(&sets, sizes, &draws, job))?;
        Ok(list!(
            same_sign = from_counts(nulls.iter().map(|null| null.same_sign)),
            as_extreme = from_counts(nulls.iter().map(|null| null.as_extreme)),
            sum = nulls.iter().map(|null| null.sum).collect::<Vec<_>>()
        ))
    })
}

/// A GMT file's lines differ in length, so it is no table. Empty lines are NA.
#[extendr]
fn read_lines(args: Robj) -> Robj {
    routine(&args, |args| {
        Ok(strings(lines(&inputs(&args.object("file")?)?[0])?.iter().map(Vec::as_slice)))
    })
}

extendr_module! {
    mod preranked;
    fn read_lines;
    fn score_gene_sets;
    fn draw_gene_sets;
}
