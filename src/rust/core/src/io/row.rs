//! One row of a table. Every error names the file and the line, and the column where it has one.

use std::borrow::Cow;
use std::fmt::Display;

use super::fields::{Field, Fields};
use super::number::may_group_thousands;
use super::table::Table;
use crate::{Error, Result};

/// What a reader does with a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Skip,
    Parse,
    /// Its first cells are words. A fraction further down shows that it holds values after all.
    Watch,
}

#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    /// The line's number in the file, from 1.
    pub line: usize,
    bytes: &'a [u8],
}

impl<'a> Row<'a> {
    pub(super) fn new(table: &'a Table, line: usize, bytes: &'a [u8]) -> Self {
        Self { table, line, bytes }
    }

    pub(super) fn length(&self) -> usize {
        self.bytes.len()
    }

    /// The fields, unchecked. End with `finish` to check their number.
    #[inline]
    pub fn fields(&self) -> Fields<'a> {
        self.table.separator.split(self.bytes)
    }

    /// Checks the row's width, given what is left of its `fields` after `taken` of them.
    #[inline]
    pub fn finish(&self, mut fields: Fields, taken: usize) -> Result<()> {
        let fits = taken + fields.skip_rest() == self.table.width() && !fields.unclosed();
        if fits { Ok(()) } else { Err(self.ragged()) }
    }

    pub fn check_width(&self) -> Result<()> {
        self.finish(self.fields(), 0)
    }

    /// Replaces `out` with all the fields, and checks their number.
    #[inline]
    pub fn split(&self, out: &mut Vec<Field<'a>>) -> Result<()> {
        // A line that is far too long must not be split whole.
        let plain = self.bytes.len() < 4096 && self.table.separator.split_plain(self.bytes, out);
        if plain && out.len() == self.table.width() {
            return Ok(());
        }
        self.split_first(self.table.width(), out).and_then(|rest| self.finish(rest, out.len()))
    }

    /// Replaces `out` with the first `count` fields, and gives the rest.
    #[inline]
    pub fn split_first(&self, count: usize, out: &mut Vec<Field<'a>>) -> Result<Fields<'a>> {
        let mut fields = self.fields();
        out.clear();
        out.extend(fields.by_ref().take(count));
        if out.len() == count { Ok(fields) } else { Err(self.ragged()) }
    }

    /// Parses the columns that `uses` wants, each into its place in `out`, and checks the row's width. This is
    /// the quick way through a long row of numbers. `fields` are what is left after `taken`.
    pub fn numbers(
        &self,
        mut fields: Fields,
        taken: usize,
        uses: &[Use],
        amounts: bool,
        out: &mut [f64],
    ) -> Result<()> {
        let decimal = self.table.marks.decimal;
        // Where commas separate, a decimal comma can only be inside quotes.
        let direct = decimal as u8 != self.table.separator as u8;
        for (column, (&task, out)) in uses.iter().zip(out).enumerate().skip(taken) {
            if task == Use::Parse
                && direct
                && let Some(value) = fields.next_if(|b| decimal.parse_start(b))
            {
                *out = value;
                continue;
            }
            let field = fields.next().ok_or_else(|| self.ragged())?;
            match task {
                Use::Parse if amounts => *out = self.amount(column, field)?,
                Use::Parse => *out = self.number(column, field)?,
                Use::Watch => self.watch(column, field)?,
                Use::Skip => {}
            }
        }
        self.finish(fields, uses.len())
    }

    fn watch(&self, column: usize, field: Field) -> Result<()> {
        if !self.table.marks.decimal.parse(field.bytes).is_some_and(|x| x.fract().abs() > 0.0) {
            return Ok(());
        }
        let problem = "is a value, but its column starts with words. Write NA in their place or, if \
                       the column is no sample, name the samples in `columns`";
        Err(self.bad_field(column, field, problem))
    }

    /// The number in `field`, which is this row's `column`; NaN if it is missing.
    #[inline]
    pub fn number(&self, column: usize, field: Field) -> Result<f64> {
        self.table.marks.decimal.parse(field.bytes).ok_or_else(|| self.not_a_number(column, field))
    }

    /// As `number`, for a signal, a position or a count, whose thousands may be grouped.
    #[inline]
    pub fn amount(&self, column: usize, field: Field) -> Result<f64> {
        self.table.marks.amount(field.bytes).ok_or_else(|| self.not_a_number(column, field))
    }

    /// The text in `field`, which is this row's `column`.
    #[inline]
    pub fn text(&self, column: usize, field: Field<'a>) -> Result<Cow<'a, str>> {
        let problem = "is not UTF-8 text. Save the file as UTF-8, or give its `encoding`";
        field.text().ok_or_else(|| self.bad_field(column, field, problem))
    }

    /// `problem` continues a sentence that starts with the quoted field.
    #[cold]
    pub fn bad_field(&self, column: usize, field: Field, problem: impl Display) -> Error {
        let text = field.lossy();
        let shown: String = text.chars().take(40).collect();
        let more = if shown.len() < text.len() { "..." } else { "" };
        self.error(column, format_args!("{shown:?}{more} {problem}"))
    }

    /// An error at `column`, counted from 0. A ragged row is reported as such instead, since its
    /// columns are not what they seem.
    #[cold]
    pub fn error(&self, column: usize, problem: impl Display) -> Error {
        if let Err(ragged) = self.check_width() {
            return ragged;
        }
        let name = self.table.names().and_then(|mut names| names.nth(column));
        let name =
            name.filter(|name| !name.is_empty()).map_or(String::new(), |n| format!(" ({n})"));
        self.table
            .input
            .error_at(format_args!("line {}, column {}{name}", self.line, column + 1), problem)
    }

    #[cold]
    fn not_a_number(&self, column: usize, field: Field) -> Error {
        let problem = if may_group_thousands(field.bytes) {
            "could have a decimal mark or a thousands separator. Give the decimal mark as `dec`, or \
             save the file without thousands separators"
        } else {
            "is not a number. Correct it, or write NA for a missing value"
        };
        self.bad_field(column, field, problem)
    }

    #[cold]
    fn ragged(&self) -> Error {
        let mut fields = self.fields();
        let (count, width) = (fields.skip_rest(), self.table.width());
        let (column, problem) = if fields.unclosed() {
            let problem = "a quote opens here and the line ends before it closes. Remove the \
                           quote, or the line break inside the field";
            (count, problem.to_owned())
        } else {
            let cause = match count < width {
                true => "The file may be cut short, or this line may not belong to the table",
                false => "Look for a separator inside a value, or a name missing from the header",
            };
            let plural = if count == 1 { "" } else { "s" };
            let problem = format!("the line has {count} field{plural}, but the table has {width}");
            let way = "If the layout was misjudged, give `sep` or `skip`";
            (count.min(width) + 1, format!("{problem}. {cause}. {way}"))
        };
        self.table.input.error_at(format_args!("line {}, column {column}", self.line), problem)
    }
}
