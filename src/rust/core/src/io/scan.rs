//! A parallel pass over all the rows of a table.

use std::sync::Mutex;

use super::chunks::{Chunk, Chunks, Lines};
use super::layout::Section;
use super::row::Row;
use super::table::Table;
use crate::{Error, Job, Result};

impl Table {
    /// Applies `work` to each run of rows, in parallel, and gives the results in the file's order.
    ///
    /// The runs are the same in every scan. The file is always read to its end, so that damage
    /// anywhere is an error; of several errors, the earliest is returned. `work` should check the
    /// width of the rows that it passes over. For a progress bar, `job.expect(table.size())` first.
    pub fn scan<T: Send>(
        &self,
        job: &Job,
        work: impl Fn(Rows) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let line_bytes = self.first_rows().next().map_or(0, |row| row.length());
        let chunks = Chunks::open(&self.input)?.for_lines_of(line_bytes);
        let feed = Feed { chunks, index: 0, end: None, stopped: false };
        let feed = Mutex::new(feed);
        let lock = || feed.lock().map_err(Error::internal);
        // Each thread reads a chunk in its turn, and parses it while another reads.
        let worker = |chunk: &mut Chunk, _| {
            let mut outcomes = Vec::new();
            loop {
                let Some((index, read)) = lock()?.next(self, chunk, job) else {
                    return Ok(outcomes);
                };
                let rows = |end| Rows { table: self, lines: chunk.lines(), end, index };
                let outcome = read.map(rows).and_then(&work);
                if outcome.is_err() {
                    lock()?.stopped = true;
                }
                outcomes.push((index, outcome));
            }
        };
        let outcomes = job.map(0..job.threads(), Chunk::default, worker)?;
        let mut outcomes: Vec<_> = outcomes.into_iter().flatten().collect();
        outcomes.sort_unstable_by_key(|(index, _)| *index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}

/// One run of rows.
pub struct Rows<'a> {
    table: &'a Table,
    lines: Lines<'a>,
    /// The line that closes the table's section.
    end: usize,
    /// The run's place in the scan, from 0.
    pub index: usize,
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        let mut lines = self.lines.by_ref().take_while(|(number, _)| *number < self.end);
        lines.find_map(|(number, line)| self.table.row(number, line))
    }
}

/// The sequential part of a scan.
struct Feed<'a> {
    chunks: Chunks<'a>,
    index: usize,
    end: Option<usize>,
    stopped: bool,
}

impl Feed<'_> {
    /// Refills `chunk`, and gives its index and the line at which the table ends.
    fn next(
        &mut self,
        table: &Table,
        chunk: &mut Chunk,
        job: &Job,
    ) -> Option<(usize, Result<usize>)> {
        if self.stopped {
            return None;
        }
        let read = job.check().and_then(|()| self.read(table, chunk));
        job.advance(self.chunks.source.progress());
        self.stopped = read != Ok(true);
        self.index += 1;
        (read != Ok(false)).then(|| (self.index - 1, read.map(|_| self.end.unwrap_or(usize::MAX))))
    }

    fn read(&mut self, table: &Table, chunk: &mut Chunk) -> Result<bool> {
        let more = self.chunks.read(chunk)?;
        let Some(section) = table.section else { return Ok(more) };
        for (number, line) in chunk.lines().filter(|(number, _)| *number > table.top_line_number())
        {
            if self.end.is_none() {
                self.end = section.is_closed_by(line).then_some(number);
            } else if Section::opened_by(line) == Some(section) {
                let problem = "a second table starts here. Give each table its own file";
                return Err(table.input.error_at(format_args!("line {number}"), problem));
            }
        }
        if !more && self.end.is_none() && section == Section::Series {
            return Err(table.input.error(
                "is cut short: it has no line !series_matrix_table_end. Download it again",
            ));
        }
        Ok(more)
    }
}
