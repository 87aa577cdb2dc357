//! Genomic positions, and counts from sequencing.

use epiprism_core::io::Table;
use epiprism_core::io::bisulfite::CountTable;
use epiprism_core::io::sites::{Sites, parse_position};
use epiprism_core::{Job, Result};
use extendr_api::{Robj, extendr, extendr_module, list};

use super::{collect_strings, inputs, missing, parts, seconds, with_names};
use crate::convert::from_indices;
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Output, doubles, texts};

/// From `list(chromosome, position)`.
pub fn sites(list: &Robj) -> Result<Sites> {
    let parts = parts(list)?;
    let (chromosomes, positions) = (texts(&parts[0])?, doubles(&parts[1])?);
    Ok(Sites::new(chromosomes.iter().zip(positions).map(|(name, &at)| (name.bytes(), at as i64))))
}

#[extendr]
fn are_positions(ids: Robj) -> Robj {
    reply(|| {
        Ok(texts(&ids)?.iter().map(|id| parse_position(id.bytes()).is_some()).collect::<Vec<_>>())
    })
}

/// `list(row, site, offset)`: each of `ids` that names a position at or beside a site.
#[extendr]
fn find_positions(ids: Robj, positions: Robj) -> Robj {
    reply(|| {
        let sites = sites(&positions)?;
        let (mut cursor, mut found) = (sites.cursor(), Vec::new());
        for (row, id) in texts(&ids)?.iter().enumerate() {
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

/// `beta` is sites x files; so are `methylated` and `coverage`, which without `counts` are `NULL`.
/// `names` are their dimnames. `tally` has a column for each file: its lines, its matches at three shifts, and the
/// sites that it met. `examples` are the first position of each.
#[extendr]
fn read_counts(
    files: Robj,
    positions: Robj,
    names: Robj,
    min_coverage: f64,
    hydroxymethyl: bool,
    counts: bool,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let sites = sites(&positions)?;
        let recognise = |input| {
            CountTable::recognise(&Table::open(input)?).ok_or_else(|| {
                input.error(
                    "is not a Bismark coverage file (6 columns), a cytosine report (7) or bedMethyl \
                     (11 to 18), with whole numbers, free of thousands separators, where those programs \
                     write them. For a table of \
                     beta values, use read_beta()",
                )
            })
        };
        let tables = inputs(&files)?.iter().map(recognise).collect::<Result<Vec<_>>>()?;
        let (rows, kept) = (sites.count(), if counts { tables.len() } else { 0 });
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
                beta.fill(0.0);
                reads.clear();
                reads.resize(rows, 0.0);
                let tally = file.add_counts(&sites, hydroxymethyl, (beta, reads), job)?;
                if let Some((methylated, coverage)) = wanted {
                    methylated.copy_from_slice(beta);
                    coverage.copy_from_slice(reads);
                }
                for (value, &reads) in beta.iter_mut().zip(reads.iter()) {
                    *value = if reads >= min_coverage { *value / reads } else { missing };
                }
                Ok([[tally.lines].as_slice(), &tally.matches, &[tally.sites]].concat())
            })
        };
        let tallies = Runtime::new(&runtime)?.run(time, read_all)?;
        let examples = tables.iter().flat_map(|file| file.table().first_rows().next()).map(|row| {
            row.fields().take(2).map(|field| field.lossy()).collect::<Vec<_>>().join(":")
        });
        let names = parts(&names)?;
        let named = |values: Output, columns| match columns {
            0 => Ok(Robj::from(())),
            _ => with_names(values.into_matrix(rows, columns)?, names[0].clone(), names[1].clone()),
        };
        Ok(list!(
            beta = named(beta, tables.len())?,
            methylated = named(methylated, kept)?,
            coverage = named(coverage, kept)?,
            tally = tallies.iter().flatten().map(|&count| count as f64).collect::<Vec<_>>(),
            examples = collect_strings(examples)
        ))
    })
}

extendr_module! {
    mod sequencing;
    fn are_positions;
    fn find_positions;
    fn read_counts;
}
