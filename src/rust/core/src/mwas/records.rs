//! One view of a table's rows, whether it is a file or columns in memory.

use std::f64::consts::LN_10;
use std::ops::Range;

use super::variants::Numbering;
use crate::io::{Decimal, Field, Held, Row, Rows, Table, is_missing};
use crate::{Error, Job, Result};

pub enum Column<'a> {
    Text(Vec<&'a [u8]>),
    Numbers(&'a [f64]),
}

pub enum Source<'a> {
    /// Files with the same columns.
    Files(Vec<Table>),
    /// Named columns of one length.
    Memory(Vec<(&'a str, Column<'a>)>),
}

impl Source<'_> {
    /// What to count the kept rows in. Columns that are in memory already need no such care.
    pub fn held<'j>(&'j self, every_row: bool, job: &'j Job) -> Option<Held<'j>> {
        let Self::Files(tables) = self else { return None };
        let advice = "Free some memory, or read fewer rows at a time.";
        Some(Held::new(&tables.first()?.input, advice).foretold(every_row, job))
    }

    /// The number of rows, or for files a guess from their size.
    pub fn rows(&self) -> usize {
        match self {
            Self::Files(tables) => {
                let row_bytes = |table: &Table| if table.is_compressed() { 15 } else { 60 };
                tables.iter().map(|table| table.size() / row_bytes(table)).sum()
            }
            Self::Memory(columns) => columns.first().map_or(0, |(_, column)| match column {
                Column::Text(values) => values.len(),
                Column::Numbers(values) => values.len(),
            }),
        }
    }

    /// The cells of `columns` in the first rows, without those that are missing.
    pub fn first_texts(&self, columns: &[Option<usize>]) -> Vec<&[u8]> {
        const ROWS: usize = 60;
        let mut texts = Vec::new();
        match self {
            Self::Files(tables) => {
                let mut fields = Vec::new();
                for row in tables.iter().flat_map(Table::first_rows).take(ROWS) {
                    if row.split(&mut fields).is_ok() {
                        texts.extend(columns.iter().map(|&j| Record::File(row, &fields).text(j)));
                    }
                }
            }
            Self::Memory(all) => {
                for row in 0..self.rows().min(ROWS) {
                    texts.extend(columns.iter().map(|&j| Record::Memory(all, row).text(j)));
                }
            }
        }
        texts.retain(|text| !text.is_empty());
        texts
    }

    /// Applies `work` to each run of rows, and gives the results in order.
    pub fn scan<T: Send>(
        &self,
        job: &Job,
        work: impl Fn(&mut Records) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        const RUN: usize = 4096;
        match self {
            Self::Files(tables) => {
                job.expect(tables.iter().map(Table::size).sum());
                let mut results = Vec::new();
                for table in tables {
                    results.extend(table.scan(job, |rows| work(&mut Records::File(rows, vec![])))?);
                }
                Ok(results)
            }
            Self::Memory(columns) => {
                let rows = self.rows();
                job.expect(rows);
                let run = |(): &mut (), start: usize| {
                    job.advance(RUN);
                    work(&mut Records::Memory(columns, start..rows.min(start + RUN)))
                };
                job.map((0..rows).step_by(RUN), || (), run)
            }
        }
    }
}

pub enum Records<'a> {
    File(Rows<'a>, Vec<Field<'a>>),
    Memory(&'a [(&'a str, Column<'a>)], Range<usize>),
}

impl<'a> Records<'a> {
    #[inline]
    pub fn advance(&mut self) -> Result<Option<Record<'a, '_>>> {
        match self {
            Self::File(rows, fields) => match rows.next() {
                Some(row) => row.split(fields).map(|()| Some(Record::File(row, fields))),
                None => Ok(None),
            },
            Self::Memory(columns, rows) => Ok(rows.next().map(|row| Record::Memory(columns, row))),
        }
    }
}

/// One row. A column of `None` is missing throughout.
pub enum Record<'a, 'b> {
    File(Row<'a>, &'b [Field<'a>]),
    Memory(&'a [(&'a str, Column<'a>)], usize),
}

impl<'a> Record<'a, '_> {
    /// The number of its line, or of its row in memory.
    #[inline]
    pub fn place(&self) -> usize {
        match self {
            Self::File(row, _) => row.line,
            Self::Memory(_, row) => *row,
        }
    }

    /// Empty where it is missing, or a number in memory.
    #[inline]
    pub fn text(&self, column: Option<usize>) -> &'a [u8] {
        Some(self.cell(column)).filter(|text| !is_missing(text)).unwrap_or_default()
    }

    /// As `text`, but a gene or a CpG may be called "null". R marks its own missing names.
    #[inline]
    pub fn name(&self, column: Option<usize>) -> &'a [u8] {
        let cell = self.cell(column);
        let is_word = matches!(self, Self::Memory(..)) || cell.eq_ignore_ascii_case(b"null");
        if is_word { cell } else { self.text(column) }
    }

    #[inline]
    fn cell(&self, column: Option<usize>) -> &'a [u8] {
        match (self, column) {
            (_, None) => &[],
            (Self::File(_, fields), Some(column)) => fields[column].bytes,
            (Self::Memory(columns, row), Some(column)) => match &columns[column].1 {
                Column::Text(values) => values[*row].trim_ascii(),
                Column::Numbers(_) => &[],
            },
        }
    }

    #[inline]
    fn stored_number(&self, column: Option<usize>) -> Option<f64> {
        let Self::Memory(columns, row) = self else { return None };
        let Column::Numbers(values) = columns[column?].1 else { return None };
        Some(values[*row])
    }

    #[inline]
    pub fn number(&self, column: Option<usize>) -> Result<f64> {
        let Some(index) = column else { return Ok(f64::NAN) };
        match self {
            Self::File(row, fields) => row.number(index, fields[index]),
            Self::Memory(..) => self
                .stored_number(column)
                .or_else(|| Decimal::Point.parse(self.cell(column)))
                .ok_or_else(|| self.error(index, "is not a number")),
        }
    }

    /// A VCF's number under `key`, where `keys` holds such as `ES:SE` and `values` `0.1:0.05`.
    pub fn keyed(&self, keys: usize, values: usize, key: &str) -> Result<f64> {
        let parts = |column| self.text(Some(column)).split(|&byte| byte == b':');
        match parts(keys).zip(parts(values)).find(|(own, _)| *own == key.as_bytes()) {
            Some((_, text)) => Decimal::Point.parse(text).ok_or_else(|| {
                self.error(values, &format!("does not have one number for its {key}"))
            }),
            None => Ok(f64::NAN),
        }
    }

    /// As `number`, for a position or a count, whose thousands may be grouped.
    #[inline]
    pub fn amount(&self, column: Option<usize>) -> Result<f64> {
        match (self, column) {
            (Self::File(row, fields), Some(index)) => row.amount(index, fields[index]),
            _ => self.number(column),
        }
    }

    /// The natural log of a number, which as text may be too small for a double: `1e-400`.
    pub fn logarithm(&self, column: Option<usize>) -> Result<f64> {
        let value = self.number(column)?;
        let by_parts = || {
            let mut parts = self.text(column).split(|byte| matches!(byte, b'e' | b'E'));
            let mantissa = String::from_utf8_lossy(parts.next()?).replace(',', ".");
            Some(mantissa.parse::<f64>().ok()?.ln() + LN_10 * Decimal::Point.parse(parts.next()?)?)
        };
        Ok((value < f64::MIN_POSITIVE).then(by_parts).flatten().unwrap_or_else(|| value.ln()))
    }

    /// 0 where it is not known.
    #[inline]
    pub fn chromosome(&self, column: Option<usize>, numbering: Numbering) -> u32 {
        match self.stored_number(column) {
            Some(number) => numbering.of_code(number as u32),
            None => numbering.chromosome(self.text(column)),
        }
    }

    /// 0 where it is not known.
    #[inline]
    pub fn position(&self, column: Option<usize>) -> Result<u32> {
        let position = self.amount(column)?;
        match (position as i32, column) {
            (whole, Some(column)) if f64::from(whole) != position && !position.is_nan() => {
                Err(self.error(column, "is not a position in bases"))
            }
            (whole, _) => Ok(whole.max(0) as u32),
        }
    }

    #[inline]
    pub fn flag(&self, column: Option<usize>) -> Result<Option<bool>> {
        let (text, Some(index)) = (self.text(column), column) else { return Ok(None) };
        let among =
            |words: [&str; 5]| words.iter().any(|w| text.eq_ignore_ascii_case(w.as_bytes()));
        if text.is_empty() {
            Ok(self.stored_number(column).filter(|x| !x.is_nan()).map(|x| x != 0.0))
        } else if among(["true", "t", "1", "yes", "cis"]) {
            Ok(Some(true))
        } else if among(["false", "f", "0", "no", "trans"]) {
            Ok(Some(false))
        } else {
            Err(self.error(index, "is neither true nor false"))
        }
    }

    #[cold]
    fn error(&self, column: usize, problem: &str) -> Error {
        let problem = format!("{problem}. Correct it, or choose another column");
        match self {
            Self::File(row, fields) => row.bad_field(column, fields[column], problem),
            Self::Memory(columns, row) => {
                let text = || String::from_utf8_lossy(self.text(Some(column))).into_owned();
                let value = self.stored_number(Some(column)).map_or_else(text, |x| x.to_string());
                let (row, name) = (row + 1, columns[column].0);
                Error::new("columns", format!("In row {row} of `{name}`, {value:?} {problem}."))
            }
        }
    }
}
