//! Telling, from a file's first lines, what separates its fields and where its table starts.

use super::fields::{Field, Separator, trim};
use super::number::Decimal;
use crate::probe::Kind;

/// A line's number and text.
pub(super) type Line = (usize, Vec<u8>);

/// What is known of a file beforehand. Whatever is `None` is judged from its first lines.
#[derive(Debug, Clone, Default)]
pub struct Dialect {
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    /// The number of lines above the table.
    pub skip: Option<usize>,
    /// Names that only a header holds, in lower case and without punctuation.
    pub header_words: Vec<String>,
    /// Further names of a first column that holds row IDs.
    pub id_words: Vec<String>,
}

/// A line is judged by this many fields, however wide it is.
const JUDGED_FIELDS: usize = 256;

/// A table that marker lines fence off from the rest of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    /// A GEO series matrix, which must have its closing marker.
    Series,
    /// An Illumina sheet, manifest or report, which ends at the next `[Title]`, if any.
    Illumina,
}

impl Section {
    pub fn opened_by(line: &[u8]) -> Option<Self> {
        let line = marker(line);
        let is = |title: &[u8]| line.eq_ignore_ascii_case(title);
        if is(b"!series_matrix_table_begin") {
            return Some(Self::Series);
        }
        // GenomeStudio's reports, and sheets of version 2, as in `[BCLConvert_Data]`.
        let titled = line.starts_with(b"[")
            && (line.ends_with(b" Methylation Profile]") || line.ends_with(b"_Data]"));
        (titled || is(b"[Data]") || is(b"[Assay]")).then_some(Self::Illumina)
    }

    pub fn is_closed_by(self, line: &[u8]) -> bool {
        match self {
            Self::Series => marker(line).eq_ignore_ascii_case(b"!series_matrix_table_end"),
            Self::Illumina => {
                matches!(marker(line), [b'[', title @ .., b']'] if !title.contains(&b']'))
            }
        }
    }
}

/// A line without the quotes and separators that a spreadsheet adds to it.
fn marker(mut line: &[u8]) -> &[u8] {
    while let [..=b' ' | b'"', rest @ ..] | [rest @ .., ..=b' ' | b'"' | b',' | b';'] = line {
        line = rest;
    }
    line
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(marker(line), [] | [b'#' | b'!', ..])
}

/// The separator that splits most lines into one number of fields. Ties go to the one that is
/// rarer inside fields, so semicolons win over decimal commas.
pub(super) fn separator(lines: &[Line]) -> Separator {
    // The heading of a single column may hold a space or a comma.
    let is_single = |(_, line): &Line| !trim(line).iter().any(|byte| b" \t,;".contains(byte));
    if lines.len() > 2 && lines[1..].iter().all(is_single) {
        return Separator::Tab;
    }
    let support = |separator: Separator| {
        let counts = lines.iter().map(|(_, line)| separator.split(line).skip_rest());
        mode(&counts.filter(|&count| count > 1).collect::<Vec<_>>()).1
    };
    let ranked = [Separator::Comma, Separator::Semicolon, Separator::Tab].map(|s| (support(s), s));
    let (most, best) = ranked.into_iter().max_by_key(|pair| pair.0).unwrap_or(ranked[0]);
    // Spaces are common inside fields, so they separate only where nothing else does.
    let spaced = 2 * most <= lines.len() && support(Separator::Blanks) > most;
    if spaced { Separator::Blanks } else { best }
}

/// The commonest count, the later on a tie, and how often it occurs.
fn mode(counts: &[usize]) -> (usize, usize) {
    if let [first, rest @ ..] = counts
        && rest.iter().all(|count| count == first)
    {
        return (*first, counts.len());
    }
    let tally = |&count: &usize| (count, counts.iter().filter(|&&other| other == count).count());
    counts.iter().map(tally).max_by_key(|pair| pair.1).unwrap_or((0, 0))
}

/// What one line looks like.
#[derive(Debug, Clone, Copy)]
struct Shape {
    count: usize,
    filled: usize,
    /// The fields up to the last that is filled.
    extent: usize,
    starts_empty: bool,
    ends_empty: bool,
    /// No field is a number or a missing value.
    all_words: bool,
    has_numbers: bool,
    /// It has a fraction, or it has values after a probe ID or a chromosome.
    is_data: bool,
    has_header_word: bool,
    starts_with_id_word: bool,
    /// The first of its leading fields that is a probe ID.
    probe_at: Option<usize>,
    /// Its first field could be a row name that `write.table` put before a column of IDs.
    has_row_name: bool,
}

impl Shape {
    fn of(line: &[u8], separator: Separator, dialect: &Dialect) -> Self {
        let mut rest = separator.split(line);
        let fields: Vec<Field> = rest.by_ref().take(JUDGED_FIELDS).collect();
        let among = |words: &[String], field: &Field| {
            let letters = field.bytes.iter().filter(|byte| byte.is_ascii_alphanumeric());
            words.iter().any(|word| letters.clone().map(u8::to_ascii_lowercase).eq(word.bytes()))
        };
        let is_word = |field: &&Field| !field.bytes.first().is_none_or(u8::is_ascii_digit);
        let has_header_word =
            fields.iter().take(16).filter(is_word).any(|field| among(&dialect.header_words, field));
        let probe_at = fields.iter().take(8).position(|field| Kind::of(field.bytes).is_some());
        let named_as_row = probe_at == Some(0)
            || matches!(fields[0].bytes, [b'c', b'h', b'r', b'0'..=b'9' | b'X' | b'Y', ..]);
        let has_values = fields
            .iter()
            .any(|field| !field.bytes.is_empty() && Decimal::Point.parse(field.bytes).is_some());
        let values = || fields.iter().filter_map(|field| Decimal::Point.parse(field.bytes));
        let has_fraction = values().any(|x| x != 0.0 && x.abs() < 1.0);
        let has_row_name = matches!(fields.as_slice(), [name, id, ..]
            if (line[0] == b'"' || name.bytes == id.bytes || name.bytes.iter().all(u8::is_ascii_digit))
                && Decimal::Point.parse(id.bytes).is_none_or(|x| x.fract() == 0.0));
        let end = line.iter().rev().find(|&&byte| byte != b' ' && byte != b'"');
        Self {
            count: fields.len() + rest.skip_rest(),
            filled: fields.iter().filter(|field| !field.bytes.is_empty()).count(),
            extent: fields.iter().rposition(|field| !field.bytes.is_empty()).map_or(0, |i| i + 1),
            starts_empty: fields[0].bytes.is_empty(),
            ends_empty: end == Some(&(separator as u8)),
            all_words: values().next().is_none(),
            has_numbers: has_values,
            is_data: !has_header_word && (has_fraction || (named_as_row && has_values)),
            has_header_word,
            starts_with_id_word: among(&dialect.id_words, &fields[0])
                || among(&dialect.header_words, &fields[0]),
            probe_at,
            has_row_name,
        }
    }
}

/// Where the table starts among the first lines, and how its header lines up with its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Layout {
    /// The index of the table's first line.
    pub start: usize,
    pub header: Header,
    /// The fields that every row must have.
    pub width: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Header {
    Absent,
    /// Its first name is over the first column.
    Aligned,
    /// It has no name for the first column, as `write.table` leaves it.
    Short,
    /// It is one name short, and the rows end with an empty field: either of the above.
    Doubtful,
}

impl Layout {
    /// `lines` are not empty rows. The first `comments` of them are comments, and some are not.
    pub fn of(lines: &[Line], comments: usize, separator: Separator, dialect: &Dialect) -> Self {
        // Only the last comment can be a header.
        let offset = comments.saturating_sub(1);
        let shape = |(_, line): &Line| Shape::of(line, separator, dialect);
        let mut shapes: Vec<_> = lines[offset..].iter().map(shape).collect();
        // A column of probe IDs has no header if its first cell is one too.
        for i in comments - offset + 1..shapes.len() {
            let (above, below) = (shapes[i - 1], shapes[i]);
            let alike = (above.probe_at, above.count) == (below.probe_at, below.count);
            shapes[i - 1].is_data |= alike && above.probe_at.is_some() && !above.has_header_word;
        }
        let start = match dialect.skip {
            Some(_) => comments - offset,
            None => first_line(&shapes, comments - offset, separator),
        };
        let (top, rows) = (shapes[start], &shapes[start + 1..]);
        let usual = mode(&rows.iter().map(|row| row.count).collect::<Vec<_>>()).0;
        let (header, width) = if top.is_data {
            (Header::Absent, top.count)
        } else if usual == top.count + 1 {
            // Unless the rows have names, a name of IDs is over the first column, and another name
            // is missing. Row names differ, as chromosomes do not.
            let mut firsts = lines[offset + start + 1..]
                .iter()
                .map(|(_, line)| separator.split(line).next().map(|field| field.bytes));
            let has_row_names =
                rows.iter().all(|row| row.has_row_name) && firsts.next() != firsts.next();
            match (rows.iter().all(|row| row.ends_empty), top.starts_with_id_word) {
                (false, true) if has_row_names => (Header::Short, usual),
                (true, true) => (Header::Aligned, usual),
                (true, false) => (Header::Doubtful, usual),
                (false, true) => (Header::Aligned, top.count),
                (false, false) => (Header::Short, usual),
            }
        } else if top.ends_empty && (top.filled..top.count).contains(&usual) {
            let names = separator.split(&lines[offset + start].1);
            let spare = names.skip(usual).all(|name| name.bytes.is_empty());
            (Header::Aligned, if spare { usual } else { top.count })
        } else {
            (Header::Aligned, top.count)
        };
        Self { start: offset + start, header, width }
    }
}

/// The header, or the first row where there is none. Lines before `from` are comments.
fn first_line(shapes: &[Shape], from: usize, separator: Separator) -> usize {
    let width = mode(&shapes[from..].iter().map(|shape| shape.count).collect::<Vec<_>>()).0;
    let fits = |shape: &Shape| shape.count.abs_diff(width) <= 1;
    let mut above_data = shapes.iter().enumerate().take_while(|(i, s)| *i < from || !s.is_data);
    let known =
        |&(i, s): &(usize, &Shape)| s.has_header_word && fits(s) && (i >= from || s.count == width);
    if let Some((index, _)) = above_data.find(known) {
        return index;
    }
    // As in `#CHROM POS`, a comment that names every column of rows with values is their header.
    if let [comment, next, ..] = shapes
        && from == 1
        && (comment.count == width || comment.ends_empty || next.ends_empty)
        && comment.filled == comment.extent
        && (next.extent..=width).contains(&comment.extent)
        && !comment.has_numbers
        && next.has_numbers
        && (next.is_data || !next.starts_with_id_word)
    {
        return 0;
    }
    // Titles and export details fill few of the columns.
    let most = shapes[from..].iter().map(|shape| shape.filled).max().unwrap_or(0);
    let full =
        |s: &Shape| s.is_data || 2 * s.filled > most || (s.starts_empty && s.filled + 1 == most);
    let mut start = from + shapes[from..].iter().position(full).unwrap_or(0);
    while let [this, next, after, ..] = &shapes[start..]
        && !this.is_data
        && !this.starts_empty
        && this.filled < next.filled
        && next.all_words
        && after.is_data
    {
        start += 1;
    }
    // A line of names just above the data is their header even if it does not fit, so that the
    // mismatch is reported.
    let this = shapes[start];
    let heads = |above: &Shape| above.filled > 1 || above.count + 1 == width;
    // So is the one name that `write.table` puts over row names and a column.
    let is_plain = this.has_numbers || separator == Separator::Blanks;
    let is_row = this.is_data || (width == 2 && this.has_row_name && is_plain);
    start - usize::from(is_row && start > from && heads(&shapes[start - 1]))
}
