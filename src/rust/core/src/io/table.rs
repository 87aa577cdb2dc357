//! A table in a file: its first lines, read once, and what they show of its layout.

use super::chunks::Chunks;
use super::fields::Separator;
use super::head::{HEAD_LINES, Head};
use super::layout::{self, Header, Layout, Line, Section};
use super::limits::{MAX_COLUMNS, MAX_SHEET_COLUMNS, R_STRING_BYTES};
use super::number::Marks;
use super::row::Row;
use super::source::Input;
use crate::Result;

#[derive(Debug, Clone)]
pub struct Table {
    pub input: Input,
    pub separator: Separator,
    pub marks: Marks,
    /// The lines above the table, without the empty ones.
    preamble: Vec<Line>,
    /// The table's first lines, its header among them.
    head: Vec<Line>,
    header: Header,
    width: usize,
    pub(super) section: Option<Section>,
    size: usize,
    compressed: bool,
}

impl Table {
    /// Reads the first lines and works out the layout.
    pub fn open(input: &Input) -> Result<Self> {
        Self::from_head(input, false)
    }

    /// Reads a small table whole, so that `first_rows` gives every row. A scan would refuse a
    /// line break in a quoted field, which this allows. Of a GEO series matrix, only the first rows are read even so.
    pub fn open_whole(input: &Input) -> Result<Self> {
        Self::from_head(input, true)
    }

    fn from_head(input: &Input, whole: bool) -> Result<Self> {
        let mut chunks = Chunks::open(input)?;
        let Head { mut lines, comments, section, .. } = Head::read(input, &mut chunks, whole)?;
        let judged = &lines[..lines.len().min(comments + HEAD_LINES)];
        let dialect = &input.dialect;
        let separator = dialect.separator.unwrap_or_else(|| layout::separator(&judged[comments..]));
        let Layout { start, header, width } = Layout::of(judged, comments, separator, dialect);
        let head = lines.split_off(start);
        let cells =
            head.iter().take(HEAD_LINES).flat_map(|(_, line)| separator.split(line).take(32));
        let table = Self {
            input: input.clone(),
            separator,
            marks: dialect.decimal.map_or_else(|| Marks::of(cells.map(|f| f.bytes)), Marks::given),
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
        table.check_size(whole && !table.is_series_matrix())?;
        table.first_rows().try_for_each(|row| row.check_width())?;
        Ok(table)
    }

    /// Each column costs a name, a profile and a place in a row, and in a sheet each cell a string.
    fn check_size(&self, sheet: bool) -> Result<()> {
        let (most, limit) = match sheet {
            true => (MAX_SHEET_COLUMNS, "20,000 for a table of samples"),
            false => (MAX_COLUMNS, "2,000,000"),
        };
        let widths = self.preamble.iter().map(|(_, line)| self.separator.split(line).skip_rest());
        let (widest, above) = widths.fold((self.width, 0), |(w, sum), n| (w.max(n), sum + n));
        if widest > most {
            return Err(self.input.error(format_args!(
                "has {widest} columns, over the limit of {limit}. Check its line ends, or split it"
            )));
        }
        let strings = above + self.width * if sheet { self.head.len() + 4 } else { 4 };
        self.input.require((strings * R_STRING_BYTES) as f64, "Free some memory.")
    }

    /// Judges the marks again by `columns` of signals, which are often in the thousands.
    pub fn expect_signals(&mut self, columns: &[usize]) {
        self.expect_amounts(columns, 20);
    }

    /// The same for positions, of which even one is neither small nor a fraction.
    pub fn expect_positions(&mut self, columns: &[usize]) {
        self.expect_amounts(columns, 1);
    }

    fn expect_amounts(&mut self, columns: &[usize], enough: usize) {
        let mut cells = Vec::new();
        for row in self.first_rows() {
            let fields: Vec<_> = row.fields().collect();
            cells.extend(columns.iter().take(32).filter_map(|&j| Some(fields.get(j)?.bytes)));
        }
        self.marks = self.marks.or_of_amounts(&cells, enough);
    }

    /// The same table split another way, or with a reader's own view of whether it has a header.
    pub fn reinterpret(&self, separator: Separator, has_header: bool) -> Result<Self> {
        let header = if has_header { Header::Aligned } else { Header::Absent };
        let width = separator.split(self.top_line()).skip_rest();
        let table = Self { separator, header, width, ..self.clone() };
        table.check_size(false).map(|()| table)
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

    /// Whether marker lines or the user, and no guess, told where the table starts.
    pub fn is_fenced(&self) -> bool {
        self.section.is_some() || self.input.dialect.skip.is_some()
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed
    }

    /// The bytes on disk. Each scan advances its job by this many units.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The last value of a plain file that may have been cut inside it: no line end follows it, and
    /// it is shorter than nineteen in twenty of the first values of its column. Two
    /// values are evidence enough if they all have the same three or more decimals.
    pub fn doubtful_end(&self) -> Option<String> {
        let unchecked = !self.compressed && !self.is_series_matrix();
        let end = unchecked.then(|| self.input.last_bytes(32).ok())??;
        let ends_field = |&byte: &u8| byte == self.separator as u8 || byte == b'\t';
        let last = &end[end.iter().rposition(ends_field)? + 1..];
        if !last.iter().all(|byte| b"0123456789.,-+eE".contains(byte)) {
            return None;
        }
        let cells = self.first_rows().filter_map(|row| row.fields().last());
        let present =
            cells.filter(|cell| last.is_empty() || cell.bytes.iter().any(u8::is_ascii_digit));
        let cells: Vec<&[u8]> = present.map(|cell| cell.bytes).collect();
        let longer = cells.iter().filter(|cell| cell.len() > last.len()).count();
        let decimals = |cell: &[u8]| {
            cell.iter().rev().position(|&byte| byte == self.marks.decimal as u8).unwrap_or(0)
        };
        // In a short file, the last value is itself among the first.
        let usual = decimals(cells.first()?);
        let alike = cells.iter().filter(|cell| decimals(cell) == usual).count();
        let is_fixed = usual >= 3 && alike >= 2.max(cells.len() - 1) && decimals(last) < usual;
        (is_fixed || (longer >= 8 && 20 * (longer + 1) >= 19 * cells.len()))
            .then(|| String::from_utf8_lossy(last).into())
    }

    /// The rows that `open` saw, from which a reader can tell what the columns hold.
    pub fn first_rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.head.iter().filter_map(|(number, line)| self.row(*number, line))
    }

    /// `None` for what is above the rows, an empty row or a comment.
    #[inline]
    pub(super) fn row<'a>(&'a self, number: usize, line: &'a [u8]) -> Option<Row<'a>> {
        let skipped = number < self.first_row_number()
            || self.separator.is_empty_row(line)
            || (line[0] == b'#' && self.separator.split(line).skip_rest() != self.width);
        (!skipped).then_some(Row::new(self, number, line))
    }

    fn first_row_number(&self) -> usize {
        self.top_line_number() + usize::from(self.header != Header::Absent)
    }
}
