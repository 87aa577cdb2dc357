//! Packed variants, and their alignment to a panel.

use std::borrow::Cow;
use std::collections::HashMap;

use epiprism_core::mwas::alleles::{Harmoniser, Match, Palindromes, Tally};
use epiprism_core::mwas::lookup::Lookup;
use epiprism_core::mwas::variants::{Site, Variant, Variants, chromosome_number};
use epiprism_core::stats::MISSING;
use epiprism_core::{Error, Result};
use extendr_api::{CanBeNA, Length, List, Raw, Robj, Strings, extendr, extendr_module, list};

use super::{field, flag, from_counts, integers};
use crate::convert::{from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Output, doubles, interrupt_pending, texts};

const NA_INTEGER: i32 = i32::MIN;

fn sites(chromosome: &Robj, position: &Robj) -> Result<Vec<Site>> {
    let site =
        |(&c, &p): (&i32, &i32)| Site { chromosome: c.max(0) as u32, position: p.max(0) as u32 };
    Ok(integers(chromosome)?.iter().zip(integers(position)?).map(site).collect())
}

fn known_or_na(numbers: impl Iterator<Item = u32>) -> Vec<i32> {
    numbers.map(|number| if number == 0 { NA_INTEGER } else { number as i32 }).collect()
}

/// From R's `list(text, chromosome, position)`.
pub fn unpack(packed: &Robj) -> Result<Variants> {
    let text = field(packed, "text")?;
    let text = text.as_raw_slice().ok_or_else(|| Error::internal("expected raw bytes"))?;
    let sites = sites(&field(packed, "chromosome")?, &field(packed, "position")?)?;
    Variants::from_parts(text.to_vec(), sites)
}

pub fn pack(variants: &Variants) -> List {
    let sites = variants.sites().iter();
    list!(
        text = Raw::from_bytes(variants.text()),
        chromosome = known_or_na(sites.clone().map(|site| site.chromosome)),
        position = known_or_na(sites.map(|site| site.position))
    )
}

/// The strings hold no NA.
#[extendr]
fn pack_variants(id: Robj, chromosome: Robj, position: Robj, effect: Robj, other: Robj) -> Robj {
    reply(|| {
        let (id, effect, other) = (texts(&id)?, texts(&effect)?, texts(&other)?);
        let variant = |(i, site): (usize, Site)| {
            Variant::new(id[i].bytes(), site, effect[i].bytes(), other[i].bytes())
        };
        Ok(pack(&sites(&chromosome, &position)?.into_iter().enumerate().map(variant).collect()))
    })
}

/// Bytes that are not UTF-8 are replaced, and what is absent is NA.
pub fn strings<'a>(texts: impl ExactSizeIterator<Item = &'a [u8]>) -> Strings {
    Strings::from_values(texts.map(|text| match String::from_utf8_lossy(text) {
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
fn variant_strings(packed: Robj) -> Robj {
    const PIECE: usize = 1 << 17;
    reply(|| {
        let variants = unpack(&packed)?;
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
fn number_chromosomes(names: Robj) -> Robj {
    reply(|| Ok(known_or_na(texts(&names)?.iter().map(|name| chromosome_number(name.bytes())))))
}

#[extendr]
fn select_variants(packed: Robj, rows: Robj) -> Robj {
    reply(|| {
        let variants = unpack(&packed)?;
        Ok(pack(&indices(&rows)?.into_iter().map(|row| variants.get(row)).collect()))
    })
}

#[extendr]
fn distinct_variants(packed: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let all = unpack(&packed)?;
        let (distinct, places) =
            Runtime::new(&runtime)?.run(2e-7 * all.len() as f64, |job| all.distinct(job))?;
        Ok(list!(variants = pack(&distinct), place = from_indices(places)))
    })
}

/// `rules` is R's `list(ambiguous, use_sites, one_allele)`.
pub fn harmoniser<'a>(panel: &'a Variants, rules: &Robj) -> Result<(Harmoniser<'a>, Palindromes)> {
    let palindromes = match field(rules, "ambiguous")?.as_str() {
        Some("keep") => Palindromes::Keep,
        Some("drop") => Palindromes::Drop,
        _ => Palindromes::Auto,
    };
    let (use_sites, one_allele) = (flag(rules, "use_sites")?, flag(rules, "one_allele")?);
    Ok((Harmoniser { panel: Lookup::new(panel), use_sites, one_allele }, palindromes))
}

pub fn from_tally(tally: &Tally) -> List {
    list!(
        outcomes = tally.outcomes.map(|count| count as f64).to_vec(),
        confirmed = tally.confirmed as f64,
        by_site = tally.by_site as f64,
        by_site_mismatched = tally.by_site_mismatched as f64,
        examples = pack(&tally.examples),
        example_rows = from_indices(tally.example_rows.iter().copied())
    )
}

/// What became of each of `source`, and the tally of that.
fn align(
    source: &Robj,
    values: Option<&[f64]>,
    panel: &Robj,
    rules: &Robj,
    runtime: &Robj,
) -> Result<(Vec<Match>, List)> {
    let (source, panel) = (unpack(source)?, unpack(panel)?);
    let (harmoniser, palindromes) = harmoniser(&panel, rules)?;
    let matches = Runtime::new(runtime)?.run(1e-7 * source.len() as f64, |job| {
        harmoniser.align(&source, values, palindromes, job)
    })?;
    let mut tally = Tally::default();
    matches.iter().enumerate().for_each(|(i, found)| tally.add(found, || source.get(i)));
    Ok((matches, from_tally(&tally)))
}

/// `row` is NA unless the variant was matched. `outcome` counts from 1.
#[extendr]
fn harmonise(source: Robj, panel: Robj, rules: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (matches, tally) = align(&source, None, &panel, &rules, &runtime)?;
        let row = |found: &Match| found.outcome.sign().map_or(0, |_| found.row + 1);
        Ok(list!(
            row = known_or_na(matches.iter().map(row)),
            outcome = from_counts(matches.iter().map(|found| found.outcome as usize + 1)),
            tally = tally
        ))
    })
}

/// For each variant of `panel`: `z`, signed for its counted allele, and the row that it came `from`.
#[extendr]
fn harmonise_z(source: Robj, z: Robj, panel: Robj, rules: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (z, length) = (doubles(&z)?, field(&panel, "position")?.len());
        let (matches, tally) = align(&source, Some(z), &panel, &rules, &runtime)?;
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
