//! Packed variants, and their alignment to a panel.

use std::borrow::Cow;
use std::collections::HashMap;

use epiprism_core::mwas::alleles::{Harmoniser, Match, Outcome, Palindromes, Tally};
use epiprism_core::mwas::lookup::Lookup;
use epiprism_core::mwas::variants::{Site, Variant, Variants, chromosome_number};
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Result};
use extendr_api::{CanBeNA, Robj, extendr, extendr_module};

use crate::args::Args;
use crate::convert::{List, from_indices, from_strings, list};
use crate::reply::routine;
use crate::sexp::{Output, interrupt_pending};

const NA_INTEGER: i32 = i32::MIN;

fn sites(args: Args) -> Result<Vec<Site>> {
    let site =
        |(&c, &p): (&i32, &i32)| Site { chromosome: c.max(0) as u32, position: p.max(0) as u32 };
    Ok(args.integers("chromosome")?.iter().zip(args.integers("position")?).map(site).collect())
}

fn known_or_na(numbers: impl Iterator<Item = u32>) -> Vec<i32> {
    numbers.map(|number| if number == 0 { NA_INTEGER } else { number as i32 }).collect()
}

/// From R's `list(text, chromosome, position)`.
pub fn unpack(packed: Args) -> Result<Variants> {
    Variants::from_parts(packed.bytes("text")?.to_vec(), sites(packed)?)
}

pub fn pack(variants: &Variants) -> List {
    let sites = variants.sites().iter();
    list!(
        text = variants.text(),
        chromosome = known_or_na(sites.clone().map(|site| site.chromosome)),
        position = known_or_na(sites.map(|site| site.position))
    )
}

/// The strings hold no NA.
#[extendr]
fn pack_variants(args: Robj) -> Robj {
    routine(&args, |args| {
        let (id, effect, other) = (args.texts("id")?, args.texts("effect")?, args.texts("other")?);
        let variant = |(i, site): (usize, Site)| {
            Variant::new(id[i].bytes(), site, effect[i].bytes(), other[i].bytes())
        };
        Ok(pack(&sites(args)?.into_iter().enumerate().map(variant).collect()))
    })
}

/// Bytes that are not UTF-8 are replaced, and what is absent is NA.
pub fn strings<'a>(texts: impl ExactSizeIterator<Item = &'a [u8]>) -> Robj {
    from_strings(texts.map(|text| match String::from_utf8_lossy(text) {
        _ if text.is_empty() => Cow::Borrowed(<&str>::na()),
        lossy if text.contains(&0) => lossy.replace('\0', "\u{fffd}").into(),
        lossy => lossy,
    }))
}

/// A few alleles repeat millions of times, so each becomes an R string once.
fn repeated_strings<'a>(texts: impl Iterator<Item = &'a [u8]>) -> List {
    let (mut levels, mut seen) = (Vec::new(), HashMap::new());
    let mut code = |text: &'a [u8]| {
        levels.iter().take(8).position(|level| *level == text).unwrap_or_else(|| {
            *seen.entry(text).or_insert_with(|| {
                levels.push(text);
                levels.len() - 1
            })
        })
    };
    let codes = from_indices(texts.map(&mut code));
    list!(levels = strings(levels.into_iter()), codes = codes)
}

/// R takes seconds over millions of new strings, so the IDs come in pieces, with room for Ctrl-C.
#[extendr]
fn variant_strings(args: Robj) -> Robj {
    const PIECE: usize = 1 << 17;
    routine(&args, |args| {
        let variants = unpack(args.list("variants")?)?;
        let all = || (0..variants.len()).map(|row| variants.get(row));
        let mut ids = Vec::new();
        for first in (0..variants.len()).step_by(PIECE) {
            if first > 0 && interrupt_pending() {
                return Err(Error::interrupted());
            }
            let rows = first..variants.len().min(first + PIECE);
            ids.push(strings(rows.map(|row| variants.get(row).id)));
        }
        Ok(list!(
            id = List::from_values(ids),
            effect_allele = repeated_strings(all().map(|variant| variant.effect)),
            other_allele = repeated_strings(all().map(|variant| variant.other))
        ))
    })
}

#[extendr]
fn number_chromosomes(args: Robj) -> Robj {
    routine(&args, |args| {
        Ok(known_or_na(args.texts("names")?.iter().map(|name| chromosome_number(name.bytes()))))
    })
}

#[extendr]
fn select_variants(args: Robj) -> Robj {
    routine(&args, |args| {
        let variants = unpack(args.list("variants")?)?;
        Ok(pack(&args.indices("rows")?.into_iter().map(|row| variants.get(row)).collect()))
    })
}

#[extendr]
fn distinct_variants(args: Robj) -> Robj {
    routine(&args, |args| {
        let all = unpack(args.list("variants")?)?;
        let (distinct, places) =
            args.runtime()?.run(2e-7 * all.len() as f64, |job| all.distinct(job))?;
        Ok(list!(variants = pack(&distinct), place = from_indices(places)))
    })
}

/// `rules` is R's `list(ambiguous, use_sites, one_allele)`.
pub fn harmoniser<'a>(panel: &'a Variants, rules: Args) -> Result<(Harmoniser<'a>, Palindromes)> {
    use Palindromes::{Auto, Drop, Keep};
    let palindromes =
        rules.choice("ambiguous", &[("auto", Auto), ("keep", Keep), ("drop", Drop)])?;
    let (use_sites, one_allele) = (rules.flag("use_sites")?, rules.flag("one_allele")?);
    Ok((Harmoniser { panel: Lookup::new(panel), use_sites, one_allele }, palindromes))
}

pub fn from_tally(tally: &Tally) -> List {
    list!(
        outcomes = from_strings(Outcome::NAMES),
        counts = tally.outcomes.map(|count| count as f64).to_vec(),
        confirmed = tally.confirmed as f64,
        by_site = tally.by_site as f64,
        by_site_mismatched = tally.by_site_mismatched as f64,
        examples = pack(&tally.examples),
        example_rows = from_indices(tally.example_rows.iter().copied())
    )
}

/// What became of each of `source`, and the tally of that.
fn align(args: Args, values: Option<&[f64]>) -> Result<(Vec<Match>, List)> {
    let (source, panel) = (unpack(args.list("variants")?)?, unpack(args.list("panel")?)?);
    let (harmoniser, palindromes) = harmoniser(&panel, args.list("rules")?)?;
    let matches = args.runtime()?.run(1e-7 * source.len() as f64, |job| {
        harmoniser.align(&source, values, palindromes, job)
    })?;
    let mut tally = Tally::default();
    matches.iter().enumerate().for_each(|(i, found)| tally.add(found, || source.get(i)));
    Ok((matches, from_tally(&tally)))
}

/// `row` is NA unless the variant was matched. `outcome` is a place in the tally's `outcomes`.
#[extendr]
fn harmonise(args: Robj) -> Robj {
    routine(&args, |args| {
        let (matches, tally) = align(args, None)?;
        let row = |found: &Match| found.outcome.sign().map_or(0, |_| found.row + 1);
        Ok(list!(
            row = known_or_na(matches.iter().map(row)),
            sign = matches
                .iter()
                .map(|found| found.outcome.sign().unwrap_or(MISSING))
                .collect::<Vec<_>>(),
            outcome = from_indices(matches.iter().map(|found| found.outcome as usize)),
            tally = tally
        ))
    })
}

/// For each variant of `panel`: `z`, signed for its counted allele, and the row that it came `from`.
#[extendr]
fn harmonise_z(args: Robj) -> Robj {
    routine(&args, |args| {
        let (z, length) = (args.doubles("z")?, args.list("panel")?.integers("position")?.len());
        let (matches, tally) = align(args, Some(z))?;
        let (mut signed, mut from) = (Output::new(length)?, vec![NA_INTEGER; length]);
        let values = signed.values();
        values.fill(MISSING);
        for ((row, found), z) in (1..).zip(&matches).zip(z) {
            if let Some(sign) = found.outcome.sign() {
                (values[found.row as usize], from[found.row as usize]) = (sign * z, row);
            }
        }
        Ok(list!(z = signed.into_vector(), from = from, tally = tally))
    })
}

extendr_module! {
    mod variants;
    fn pack_variants;
    fn variant_strings;
    fn number_chromosomes;
    fn select_variants;
    fn distinct_variants;
    fn harmonise;
    fn harmonise_z;
}
