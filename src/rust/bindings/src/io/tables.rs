//! A table's first lines, its beta values, and chosen columns.

use epiprism_core::io::beta::{Plan, Reader, copy_blocks};
use epiprism_core::io::bisulfite::CountTable;
use epiprism_core::io::{Field, Profile, Table, Texts, Wanted, select};
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};
use ndarray::{ArrayViewMut2, ShapeBuilder};

use super::cells::profile_list;
use super::sequencing::sites;
use super::{collect_strings, inputs, make_room, missing, open, seconds, strings, with_names};
use crate::args::Args;
use crate::convert::{IntoR, List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Text, set_attribute};

/// Up to this size, holding the values twice for a moment is cheaper than a second pass.
const SMALL_FILE_BYTES: usize = 1 << 20;

/// A table's names and the `profile` of its columns. `text` has the first cells of the
/// `text_columns`: the first two, and those that may be IDs or positions.
#[extendr]
fn peek_table(args: Robj) -> Robj {
    routine(&args, |args| {
        let table = open(&args.object("file")?)?;
        let (rows, width) = (table.first_rows().count(), table.width());
        let mut profiles = vec![Profile::default(); width];
        let mut numbers = Output::new(rows * width)?;
        let out = numbers.values();
        for (i, row) in table.first_rows().enumerate() {
            for (j, (profile, field)) in profiles.iter_mut().zip(row.fields()).enumerate() {
                out[j * rows + i] = profile.add_text(field.bytes, table.marks);
            }
        }
        let shown = (0..width).filter(|&j| j < 2 || profiles[j].may_name());
        let shown: Vec<usize> = shown.take(1000).collect();
        let mut cells = vec![Texts::default(); shown.len()];
        let mut fields = Vec::new();
        for row in table.first_rows() {
            row.split_first(shown[shown.len() - 1] + 1, &mut fields)?;
            cells.iter_mut().zip(&shown).for_each(|(out, &j)| out.push(&fields[j].lossy()));
        }
        let skipped = if table.is_fenced() { 0 } else { table.preamble().len() };
        Ok(list!(
            profile = profile_list(&profiles, numbers, rows)?,
            names = table.names().map(collect_strings),
            line = table.top_line_number() as f64,
            skipped = skipped as i32,
            doubtful_end = table.doubtful_end(),
            is_series = table.is_series_matrix(),
            is_counts = CountTable::recognise(&table).is_some(),
            text_columns = from_indices(shown),
            text = List::from_values(cells.iter().map(strings))
        ))
    })
}

/// The rows of `ids`, or every row without them.
fn wanted_ids<'a>(args: &Args<'a>) -> Result<Wanted<'a>> {
    let ids = args.optional("ids", Args::texts)?;
    Ok(ids.map_or(Wanted::All, |ids| Wanted::ids(ids.iter().map(Text::bytes))))
}

/// A named matrix, by the `plan` of R's `plan_betas()`. `ids` or `sites` choose the rows, and
/// `sites` adds the count of all rows as the attribute `lines`. In a transposed plan, the file's
/// rows become columns.
#[extendr]
fn read_values(args: Robj) -> Robj {
    routine(&args, |args| {
        let (mut table, runtime) = (open(&args.object("file")?)?, args.runtime()?);
        let given = args.list("plan")?;
        let columns = |name| given.optional(name, Args::indices).map(Option::unwrap_or_default);
        let plan = Plan {
            id: columns("id")?,
            values: columns("values")?,
            unmethylated: columns("unmethylated")?,
            offset: args.number("offset")?,
            detection: columns("detection")?,
            threshold: given.optional("threshold", Args::number)?.unwrap_or(1.0),
            watched: columns("watched")?,
            missing: missing(),
        };
        let transposed = given.flag("transposed")?;
        let names = given.optional("names", Args::object)?.unwrap_or_else(|| ().into());
        let near = args.optional("sites", Args::list)?.map(sites).transpose()?;
        let wanted = near.as_ref().map_or_else(|| wanted_ids(&args), |s| Ok(Wanted::Near(s)))?;
        let every_row = matches!(wanted, Wanted::All);
        if !plan.unmethylated.is_empty() {
            table.expect_signals(&[plan.values.as_slice(), &plan.unmethylated].concat());
        }
        table.expect_positions(plan.id.get(1..).unwrap_or_default());
        let reader = Reader::new(&table, &plan, &wanted);
        let (width, time) = (plan.values.len(), seconds(&table));

        let in_place = every_row && !table.is_compressed() && table.size() > SMALL_FILE_BYTES;
        let (blocks, rows, output) = if in_place {
            let counts = runtime.run(time / 8.0, |job| reader.count(job))?;
            let rows = counts.iter().sum();
            let mut output = Output::new(rows * width)?;
            let out = by_file_rows(&mut output, rows, width, transposed)?;
            (runtime.run(time, |job| reader.fill(&counts, out, job))?, rows, output)
        } else {
            make_room(if every_row { table.size() } else { 0 });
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
            with_names(output.into_matrix(width, rows)?, names, ids)?
        } else {
            with_names(output.into_matrix(rows, width)?, ids, names)?
        };
        if near.is_some() {
            let lines = rows + blocks.iter().map(|block| block.passed).sum::<usize>();
            set_attribute(&mut matrix, c"lines", &(lines as f64).into_r());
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
/// Those of `numbers` that are also in `positions` count bases.
#[extendr]
fn read_columns(args: Robj) -> Robj {
    routine(&args, |args| {
        let (mut table, wanted) = (open(&args.object("file")?)?, wanted_ids(&args)?);
        let (texts, numbers) = (args.indices("texts")?, args.indices("numbers")?);
        table.expect_positions(&args.indices("positions")?);
        let found = args
            .runtime()?
            .run(seconds(&table), |job| select(&table, &texts, &numbers, &wanted, job))?;
        Ok(list!(
            texts = List::from_values(found.texts.iter().map(strings)),
            numbers = List::from_values(found.numbers)
        ))
    })
}

/// A small table: each column as text, and its decimal mark if that is beyond doubt. For a GEO
/// series matrix, the fields of each `!Sample_` line instead.
#[extendr]
fn read_small_table(args: Robj) -> Robj {
    routine(&args, |args| {
        let table = Table::open_whole(&inputs(&args.object("file")?)?[0])?;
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
        for row in table.first_rows() {
            for (column, field) in row.fields().enumerate() {
                texts[column].push(&row.text(column, field)?);
            }
        }
        let dec = table.marks.certain.then(|| char::from(table.marks.decimal as u8).to_string());
        Ok(list!(texts = List::from_values(texts.iter().map(strings)), dec = dec))
    })
}

extendr_module! {
    mod tables;
    fn peek_table;
    fn read_values;
    fn read_columns;
    fn read_small_table;
}
