//! Cells of text in R, read by the rules for files, and the profiles of columns.

use epiprism_core::io::{Decimal, Marks, Profile, is_missing};
use epiprism_core::{Error, Result};
use extendr_api::{Robj, extendr, extendr_module};

use super::{decimal, missing};
use crate::args::Args;
use crate::convert::{List, from_indices, list};
use crate::reply::routine;
use crate::sexp::{Output, Text, Value};

/// The decimal mark of a column is judged from this many cells.
const JUDGED_CELLS: usize = 1000;

fn cell<'a>(text: &Text<'a>) -> &'a [u8] {
    text.bytes().trim_ascii()
}

/// The number in each `text`, or NA. `amounts`, if given, is how many cells like `12,345` show that
/// the mark groups thousands.
#[extendr]
fn parse_numbers(args: Robj) -> Robj {
    routine(&args, |args| {
        let cells = args.texts("text")?.iter().map(cell);
        let first: Vec<_> = cells.clone().take(JUDGED_CELLS).collect();
        let marks = decimal(&args)?.map_or_else(|| Marks::of(first.iter().copied()), Marks::given);
        let enough = args.optional("amounts", Args::count)?;
        let marks = enough.map_or(marks, |enough| marks.or_of_amounts(&first, enough));
        let number = |cell| marks.amount(cell).filter(|x| !x.is_nan()).unwrap_or_else(missing);
        Output::collect(cells.map(number)).map(Output::into_vector)
    })
}

#[extendr]
fn are_missing(args: Robj) -> Robj {
    routine(&args, |args| {
        Ok(args.texts("text")?.iter().map(|text| is_missing(cell(text))).collect::<Vec<_>>())
    })
}

/// The places of the cells that are missing or padded, which few are.
#[extendr]
fn untidy_cells(args: Robj) -> Robj {
    routine(&args, |args| {
        let is_untidy = |text: &Text| is_missing(text.bytes()) || cell(text).len() < text.length();
        let cells = args.texts("text")?.iter().enumerate();
        Ok(from_indices(cells.filter(|(_, text)| is_untidy(text)).map(|(i, _)| i)))
    })
}

/// The profile of the first `rows` of `columns`, each of which holds doubles or text.
#[extendr]
fn profile_columns(args: Robj) -> Robj {
    routine(&args, |args| {
        let (columns, rows) = (args.each("columns", Some::<Value>)?, args.count("rows")?);
        let mut profiles = vec![Profile::default(); columns.len()];
        let mut numbers = Output::new(rows * columns.len())?;
        let places = numbers.values().chunks_mut(rows.max(1));
        for ((column, profile), out) in columns.iter().zip(&mut profiles).zip(places) {
            if let Some(values) = column.doubles() {
                out.iter_mut().zip(values).for_each(|(out, &value)| *out = profile.add(value));
            } else {
                let cells = column.texts().ok_or_else(|| Error::internal("expected text"))?;
                let marks = Marks::given(Decimal::Point);
                for (out, text) in out.iter_mut().zip(cells) {
                    *out = profile.add_text(cell(text), marks);
                }
            }
        }
        profile_list(&profiles, numbers, rows)
    })
}

/// The fields that the header of R's `input-table.R` describes.
pub fn profile_list(profiles: &[Profile], numbers: Output, rows: usize) -> Result<List> {
    let flags = |test: fn(&Profile) -> bool| profiles.iter().map(test).collect::<Vec<_>>();
    Ok(list!(
        rows = rows as i32,
        is_text = flags(Profile::is_text),
        is_whole = flags(Profile::is_whole),
        is_empty = flags(Profile::is_empty),
        largest = profiles.iter().map(|profile| profile.largest).collect::<Vec<_>>(),
        numbers = numbers.into_matrix(rows, profiles.len())?
    ))
}

extendr_module! {
    mod cells;
    fn parse_numbers;
    fn are_missing;
    fn untidy_cells;
    fn profile_columns;
}
