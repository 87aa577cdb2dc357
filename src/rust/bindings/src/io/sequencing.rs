//! Genomic positions, and counts from sequencing.

use epiprism_core::io::bisulfite::{CountColumns, CountTable, Tally};
use epiprism_core::io::sites::{Sites, parse_position};
use epiprism_core::io::{Input, Table};
use epiprism_core::{Error, Job, Result};
use extendr_api::{Robj, extendr, extendr_module};

use super::{inputs, missing, seconds, with_names};
use crate::args::Args;
use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::Output;

/// From a manifest, which has a `chromosome` and a `position` for each probe.
pub fn sites(manifest: Args) -> Result<Sites> {
    let (chromosomes, positions) = (manifest.texts("chromosome")?, manifest.doubles("position")?);
    Ok(Sites::new(chromosomes.iter().zip(positions).map(|(name, &at)| (name.bytes(), at as i64))))
}

#[extendr]
fn are_positions(args: Robj) -> Robj {
    routine(&args, |args| {
        let ids = args.texts("ids")?.iter();
        Ok(ids.map(|id| parse_position(id.bytes()).is_some()).collect::<Vec<_>>())
    })
}

/// `list(row, site, offset)`: each of `ids` that names a position at or beside a site.
#[extendr]
fn find_positions(args: Robj) -> Robj {
    routine(&args, |args| {
        let sites = sites(args.list("manifest")?)?;
        let (mut cursor, mut found) = (sites.cursor(), Vec::new());
        for (row, id) in args.texts("ids")?.iter().enumerate() {
            if let Some((chromosome, position)) = parse_position(id.bytes()) {
                found.extend(cursor.near(chromosome, position).map(|hit| (row, hit)));
            }
        }
        Ok(list!(
            row = from_indices(found.iter().map(|(row, _)| *row)),
            site = from_indices(found.iter().map(|(_, (site, _))| *site)),
            offset = found.iter().map(|(_, (_, offset))| *offset as i32).collect::<Vec<_>>()
        ))
    })
}

/// `layout` has the place of each role that the file has, or is empty for a standard format.
fn open_counts(input: &Input, layout: Args) -> Result<CountTable> {
    let table = Table::open(input)?;
    let at = |role| layout.optional(role, Args::count).map(|at| at.map(|place| place - 1));
    let Some((chromosome, position)) = at("chromosome")?.zip(at("position")?) else {
        return CountTable::recognise(&table).ok_or_else(|| Error::internal("expected counts"));
    };
    let columns = CountColumns {
        chromosome,
        position,
        methylated: at("methylated")?,
        unmethylated: at("unmethylated")?,
        coverage: at("coverage")?,
        level: at("percent")?.or(at("beta")?),
        in_percent: at("percent")?.is_some(),
    };
    Ok(CountTable::with_columns(table, columns))
}

/// What R's `check_placing()` takes.
fn describe(file: &CountTable, tally: Tally) -> List {
    list!(
        lines = tally.lines as f64,
        matches = tally.matches.map(|count| count as f64).to_vec(),
        found = tally.sites as f64,
        examples = file.first_place(),
        shares_chromosome = tally.known > 0,
        has_coverage = file.has_coverage()
    )
}

/// `beta` is probes x files; so are `methylated` and `coverage`, which without `counts` are `NULL`.
/// `tallies` describe each file.
#[extendr]
fn read_counts(args: Robj) -> Robj {
    routine(&args, |args| {
        let sites = sites(args.list("manifest")?)?;
        let (min_coverage, hydroxymethyl) =
            (args.number("min_coverage")?, args.flag("hydroxymethyl")?);
        let inputs = inputs(&args.object("files")?)?;
        let opened = inputs.iter().zip(args.lists("layouts")?);
        let tables =
            opened.map(|(input, layout)| open_counts(input, layout)).collect::<Result<Vec<_>>>()?;
        let (rows, kept) = (sites.count(), if args.flag("counts")? { tables.len() } else { 0 });
        let mut beta = Output::new(rows * tables.len())?;
        let (mut methylated, mut coverage) = (Output::new(rows * kept)?, Output::new(rows * kept)?);
        let wanted = methylated.values().chunks_mut(rows).zip(coverage.values().chunks_mut(rows));
        let wanted = wanted.map(Some).chain(std::iter::repeat_with(|| None));
        let pieces: Vec<_> =
            tables.iter().zip(beta.values().chunks_mut(rows)).zip(wanted).collect();
        let (time, missing) = (tables.iter().map(|file| seconds(file.table())).sum(), missing());

        let read_all = |job: &Job| {
            job.expect(tables.iter().map(|file| file.table().size()).sum());
            job.map(pieces, Vec::new, |reads, ((file, beta), wanted)| {
                reads.clear();
                reads.resize(rows, 0.0);
                let tally = file.add_counts(&sites, hydroxymethyl, (beta, reads), job)?;
                if let Some((methylated, coverage)) = wanted {
                    methylated.copy_from_slice(beta);
                    coverage.copy_from_slice(reads);
                }
                let fewest = if file.has_coverage() { min_coverage } else { 1.0 };
                for (value, &reads) in beta.iter_mut().zip(reads.iter()) {
                    *value = if reads >= fewest { *value / reads } else { missing };
                }
                Ok(tally)
            })
        };
        let tallies = args.runtime()?.run(time, read_all)?;
        let (probes, samples) = (args.list("manifest")?.object("probe")?, args.object("samples")?);
        let named = |values: Output, columns| match columns {
            0 => Ok(Robj::from(())),
            _ => with_names(values.into_matrix(rows, columns)?, probes.clone(), samples.clone()),
        };
        Ok(list!(
            beta = named(beta, tables.len())?,
            methylated = named(methylated, kept)?,
            coverage = named(coverage, kept)?,
            tallies = List::from_values(tables.iter().zip(tallies).map(|(f, t)| describe(f, t)))
        ))
    })
}

extendr_module! {
    mod sequencing;
    fn are_positions;
    fn find_positions;
    fn read_counts;
}
