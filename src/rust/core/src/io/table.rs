//! A table in a file: its first lines, read once, and a parallel scan of all its rows.

use std::sync::Mutex;

use super::chunks::{Chunk, Chunks, Lines};
use super::fields::Separator;
use super::head::{HEAD_LINES, Head};
use super::layout::{self, Header, Layout, Line, Section};
use super::number::Decimal;
use super::row::Row;
use super::source::Input;
use crate::{Error, Job, Result};

#[derive(Debug, Clone)]
pub struct Table {
    pub input: Input,
    pub separator: Separator,
    pub decimal: Decimal,
    /// The lines above the table, without the empty ones.
    preamble: Vec<Line>,
    /// The table's first lines, its header among them.
    head: Vec<Line>,
    header: Header,
    width: usize,
    section: Option<Section>,
    size: usize,
    compressed: bool,
}

impl Table {
    /// Reads the first lines and works out the layout.
    pub fn open(input: &Input) -> Result<Self> {
        Self::from_head(input, false)
    }

    /// Reads a small table whole, so that `first_rows` gives every row. Only here may a quoted
    /// field hold a line break. Of a GEO series matrix, only the first rows are read even so.
    pub fn open_whole(input: &Input) -> Result<Self> {
        Self::from_head(input, true)
    }

    fn from_head(input: &Input, whole: bool) -> Result<Self> {
        let mut chunks = Chunks::open(input)?;
        let Head { mut lines, comments, section, .. } = Head::read(input, &mut chunks, whole)?;
        let judged = &lines[..lines.len().min(comments + HEAD_LINES)];
        let separator = layout::separator(&judged[comments..]);
        let Layout { start, header, width } = Layout::of(judged, comments, separator);
        let head = lines.split_off(start);
        let cells =
            head.iter().take(HEAD_LINES).flat_map(|(_, line)| separator.split(line).take(32));
        let table = Self {
            input: input.clone(),
            separator,
            decimal: Decimal::of(cells.map(|field| field.bytes)),
            preamble: lines,
            head,
            header,
            width,
            section,
            size: chunks.source.size,
            compressed: chunks.source.compressed,
        };
        if header == Header::Doubtful {
            return Err(input.error_at(
                format_args!("line {}", table.head[0].0),
                "the header is one name short and the rows end with an empty field, so the names \
                 could belong to either column. Name the first column ID_REF",
            ));
        }
        table.first_rows().try_for_each(|row| row.check_width())?;
        Ok(table)
    }

    /// The same table split another way, or with a reader's own view of whether it has a header.
    pub fn reinterpret(&self, separator: Separator, has_header: bool) -> Self {
        let header = if has_header { Header::Aligned } else { Header::Absent };
        let width = separator.split(self.top_line()).skip_rest();
        Self { separator, header, width, ..self.clone() }
    }

    /// The header, or the first row where there is none.
    pub fn top_line(&self) -> &[u8] {
        &self.head[0].1
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// A name for each column, empty where the header has none, and with U+FFFD for any bytes that
    /// are not UTF-8. `None` without a header.
    pub fn names(&self) -> Option<impl Iterator<Item = std::borrow::Cow<'_, str>>> {
        let line = self.top_line();
        let given = self.separator.split(line).map(|name| name.lossy());
        let unnamed = (self.header == Header::Short).then(Default::default);
        let names = unnamed.into_iter().chain(given).chain([Default::default()]);
        (self.header != Header::Absent).then(|| names.take(self.width))
    }

    /// The number of the line that `top_line` gives.
    pub fn top_line_number(&self) -> usize {
        self.head[0].0
    }

    /// The titles, comments and metadata above the table, with their line numbers.
    pub fn preamble(&self) -> impl ExactSizeIterator<Item = (usize, &[u8])> {
        self.preamble.iter().map(|(number, line)| (*number, line.as_slice()))
    }

    pub fn is_series_matrix(&self) -> bool {
        self.section == Some(Section::Series)
    }

    /// Whether marker lines, and no guess, told where the table starts.
    pub fn is_fenced(&self) -> bool {
        self.section.is_some()
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed
    }

    /// The bytes on disk. Each scan advances its job by this many units.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The last value of a plain file that may have been cut inside it: no line end follows it, and
    /// it is shorter than nineteen in twenty of the first values of its column.
    pub fn doubtful_end(&self) -> Option<String> {
        let unchecked = !self.compressed && !self.is_series_matrix();
        let end: [u8; 32] = unchecked.then(|| self.input.last_bytes().ok())??;
        let last = &end[end.iter().rposition(|&byte| byte == self.separator as u8)? + 1..];
        if !last.iter().all(|byte| b"0123456789.,-+eE".contains(byte)) {
            return None;
        }
        let cells = self.first_rows().filter_map(|row| row.fields().last());
        let present =
            cells.filter(|cell| last.is_empty() || cell.bytes.iter().any(u8::is_ascii_digit));
        let lengths: Vec<usize> = present.map(|cell| cell.bytes.len()).collect();
        let longer = lengths.iter().filter(|&&length| length > last.len()).count();
        // In a short file, the last value is itself among the first.
        (longer >= 8 && 20 * (longer + 1) >= 19 * lengths.len())
            .then(|| String::from_utf8_lossy(last).into())
    }

    /// The rows that `open` saw, from which a reader can tell what the columns hold.
    pub fn first_rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.head.iter().filter_map(|(number, line)| self.row(*number, line))
    }

    /// `None` for what is above the rows, an empty row or a comment.
    #[inline]
    fn row<'a>(&'a self, number: usize, line: &'a [u8]) -> Option<Row<'a>> {
        let skipped = number < self.first_row_number()
            || self.separator.is_empty_row(line)
            || (line[0] == b'#' && self.separator.split(line).skip_rest() != self.width);
        (!skipped).then_some(Row::new(self, number, line))
    }

    fn first_row_number(&self) -> usize {
        self.top_line_number() + usize::from(self.header != Header::Absent)
    }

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
        let feed = Feed { chunks: Chunks::open(&self.input)?, index: 0, end: None, stopped: false };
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
