//! A table's first lines, its beta values, and chosen columns.

use epiprism_core::io::beta::{Plan, Reader, copy_blocks};
use epiprism_core::io::bisulfite::CountTable;
use epiprism_core::io::{Field, Table, Texts, Wanted, may_group_thousands, select};
use epiprism_core::{Error, Result};
use extendr_api::{Attributes, List, Rinternals, Robj, extendr, extendr_module, list};
use ndarray::{ArrayViewMut2, ShapeBuilder};

use super::sequencing::sites;
use super::{
    collect_strings, inputs, make_room, missing, open, parts, seconds, strings, wanted_ids,
    with_names,
};
use crate::convert::indices;
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// Up to this size, holding the values twice for a moment is cheaper than a second pass.
const SMALL_FILE_BYTES: usize = 1 << 20;

/// What a column holds in the first rows.
#[derive(Clone, Default)]
struct Profile {
    numbers: i32,
    words: i32,
    largest: f64,
    fractional: bool,
    grouped: bool,
}

/// A table's names and a profile of each column. `text` has the first cells of the `text_columns`:
/// the first two, and those with words or whole numbers, which may be IDs or positions.
#[extendr]
fn peek_table(file: Robj) -> Robj {
    reply(|| {
        let table = open(&file)?;
        let mut profiles = vec![Profile::default(); table.width()];
        for row in table.first_rows() {
            for (profile, field) in profiles.iter_mut().zip(row.fields()) {
                match table.marks.decimal.parse(field.bytes) {
                    None => {
                        profile.words += 1;
                        profile.grouped = profile.grouped
                            || may_group_thousands(field.bytes)
                            || table.marks.grouped(field.bytes).is_some();
                    }
                    Some(value) if value.is_nan() => {}
                    Some(value) => {
                        profile.numbers += 1;
                        profile.largest = profile.largest.max(value.abs());
                        profile.fractional |= value != value as i64 as f64;
                    }
                }
            }
        }
        let is_text = |p: &Profile| p.words > p.numbers;
        let is_whole = |p: &Profile| !p.fractional && p.largest > 1.0;
        let shown = |&j: &usize| j < 2 || is_text(&profiles[j]) || !profiles[j].fractional;
        let shown: Vec<usize> = (0..table.width()).filter(shown).take(1000).collect();
        let mut cells = vec![Texts::default(); shown.len()];
        let mut fields = Vec::new();
        for row in table.first_rows() {
            row.split_first(shown[shown.len() - 1] + 1, &mut fields)?;
            cells.iter_mut().zip(&shown).for_each(|(out, &j)| out.push(&fields[j].lossy()));
        }
        let flags = |test: &dyn Fn(&Profile) -> bool| profiles.iter().map(test).collect::<Vec<_>>();
        let skipped = if table.is_fenced() { 0 } else { table.preamble().len() };
        Ok(list!(
            names = table.names().map_or(Robj::from(()), collect_strings),
            line = table.top_line_number() as f64,
            rows = table.first_rows().count() as i32,
            skipped = skipped as i32,
            doubtful_end = table.doubtful_end().map_or(Robj::from(()), Robj::from),
            is_series = table.is_series_matrix(),
            is_counts = CountTable::recognise(&table).is_some(),
            is_text = flags(&is_text),
            is_whole = flags(&is_whole),
            is_grouped = flags(&|p| p.grouped),
            is_empty = flags(&|p| p.words + p.numbers == 0),
            largest = profiles.iter().map(|p| p.largest).collect::<Vec<_>>(),
            text_columns = crate::convert::from_indices(shown),
            text = List::from_values(cells.iter().map(strings))
        ))
    })
}

/// A named matrix. `columns` is `list(id, values, unmethylated, detection, names)`. `keep` is
/// `NULL`, IDs, or `list(chromosome, position)`, which adds the count of all rows as the attribute
/// `lines`. With `transposed`, the file's rows become columns.
#[extendr]
fn read_values(
    file: Robj,
    columns: Robj,
    offset: f64,
    threshold: f64,
    keep: Robj,
    transposed: bool,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let (mut table, runtime, columns) =
            (open(&file)?, Runtime::new(&runtime)?, parts(&columns)?);
        let [id, values, unmethylated, detection] = [0, 1, 2, 3].map(|i| indices(&columns[i]));
        let (id, values, unmethylated, detection) = (id?, values?, unmethylated?, detection?);
        let plan =
            Plan { id, values, unmethylated, offset, detection, threshold, missing: missing() };
        let near = (keep.is_list() && !keep.is_null())
            .then(|| sites(crate::args::Args::new(&keep)))
            .transpose()?;
        let wanted = near.as_ref().map_or_else(|| wanted_ids(&keep), |s| Ok(Wanted::Near(s)))?;
        if !plan.unmethylated.is_empty() {
            table.expect_signals(&[plan.values.as_slice(), &plan.unmethylated].concat());
        }
        table.expect_positions(plan.id.get(1..).unwrap_or_default());
        let reader = Reader::new(&table, &plan, &wanted);
        let (width, time) = (plan.values.len(), seconds(&table));

        let in_place = keep.is_null() && !table.is_compressed() && table.size() > SMALL_FILE_BYTES;
        let (blocks, rows, output) = if in_place {
            let counts = runtime.run(time / 8.0, |job| reader.count(job))?;
            let rows = counts.iter().sum();
            let mut output = Output::new(rows * width)?;
            let out = by_file_rows(&mut output, rows, width, transposed)?;
            (runtime.run(time, |job| reader.fill(&counts, out, job))?, rows, output)
        } else {
            make_room(if keep.is_null() { table.size() } else { 0 });
            let mut blocks = runtime.run(time, |job| reader.blocks(job))?;
            let rows = blocks.iter().map(|block| block.ids.iter().len()).sum();
            let mut output = Output::new(rows * width)?;
            let out = by_file_rows(&mut output, rows, width, transposed)?;
            runtime.run(2e-9 * out.len() as f64, |job| copy_blocks(&mut blocks, out, job))?;
            (blocks, rows, output)
        };
        let mut ids = Texts::default();
        blocks.iter().for_each(|block| ids.append(&block.ids));
        let ids = if plan.id.is_empty() { Robj::from(()) } else { strings(&ids) };
        let mut matrix = if transposed {
            with_names(output.into_matrix(width, rows)?, columns[4].clone(), ids)?
        } else {
            with_names(output.into_matrix(rows, width)?, ids, columns[4].clone())?
        };
        if near.is_some() {
            let lines = rows + blocks.iter().map(|block| block.passed).sum::<usize>();
            matrix.set_attrib("lines", lines as f64).map_err(Error::internal)?;
        }
        Ok(matrix)
    })
}

/// The result's memory, indexed by the file's row and then its column.
fn by_file_rows(
    output: &mut Output,
    rows: usize,
    width: usize,
    transposed: bool,
) -> Result<ArrayViewMut2<'_, f64>> {
    ArrayViewMut2::from_shape((rows, width).set_f(!transposed), output.values())
        .map_err(Error::internal)
}

/// `list(texts, numbers)`: those columns, for the rows whose first text is one of `ids`.
/// One of `numbers` that is named `position` counts bases.
#[extendr]
fn read_columns(file: Robj, texts: Robj, numbers: Robj, ids: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (mut table, wanted) = (open(&file)?, wanted_ids(&ids)?);
        let position = numbers.names().and_then(|mut names| names.position(|n| n == "position"));
        let (texts, numbers) = (indices(&texts)?, indices(&numbers)?);
        table.expect_positions(position.map(|i| numbers[i]).as_slice());
        let found = Runtime::new(&runtime)?
            .run(seconds(&table), |job| select(&table, &texts, &numbers, &wanted, job))?;
        Ok(list!(
            texts = List::from_values(found.texts.iter().map(strings)),
            numbers = List::from_values(found.numbers)
        ))
    })
}

/// A small table: its names, each column as text and, where every cell is one, as numbers. For a
/// GEO series matrix, the fields of each `!Sample_` line instead.
#[extendr]
fn read_small_table(file: Robj) -> Robj {
    reply(|| {
        let table = Table::open_whole(&inputs(&file)?[0])?;
        if table.is_series_matrix() {
            let split = |(number, line)| (number as f64, table.separator.split(line));
            let about_samples = table.preamble().map(split).filter(|(_, fields)| {
                fields.clone().next().is_some_and(|key| key.bytes.starts_with(b"!Sample_"))
            });
            let (lines, cells): (Vec<_>, Vec<_>) = about_samples
                .map(|(number, fields)| (number, collect_strings(fields.map(Field::lossy))))
                .unzip();
            return Ok(list!(series = List::from_values(cells), lines = lines));
        }
        let mut texts = vec![Texts::default(); table.width()];
        let mut numbers = vec![Some(Vec::new()); table.width()];
        for row in table.first_rows() {
            for (column, field) in row.fields().enumerate() {
                texts[column].push(&row.text(column, field)?);
                match (table.marks.decimal.parse(field.bytes), &mut numbers[column]) {
                    (Some(x), Some(values)) => values.push(if x.is_nan() { missing() } else { x }),
                    (_, values) => *values = None,
                }
            }
        }
        Ok(list!(
            names = table.names().map_or(Robj::from(()), collect_strings),
            line = table.top_line_number() as f64,
            skipped = if table.is_fenced() { 0 } else { table.preamble().len() as i32 },
            texts = List::from_values(texts.iter().map(strings)),
            numbers =
                List::from_values(numbers.into_iter().map(|x| x.map_or(().into(), Robj::from)))
        ))
    })
}

extendr_module! {
    mod tables;
    fn peek_table;
    fn read_values;
    fn read_columns;
    fn read_small_table;
}
