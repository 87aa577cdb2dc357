//! The layouts of sequencing files, and telling them apart by their first rows.

use crate::io::{Field, Row};

/// The columns that hold each part of a line, counted from 0.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct CountColumns {
    pub chromosome: usize,
    pub position: usize,
    pub methylated: Option<usize>,
    pub unmethylated: Option<usize>,
    pub coverage: Option<usize>,
    /// The share of reads that are methylated, as a fraction or a percentage.
    pub level: Option<usize>,
    /// Whether the level is meant to be a percentage.
    pub in_percent: bool,
}

/// Columns are given here as their makers count them, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// Columns that a header or the user names. Positions count from 1, on either strand.
    Named,
    /// Chromosome, start, end and level.
    BedGraph,
    /// The same and the coverage, as from BISCUIT.
    Biscuit,
    /// Bismark coverage and MethylDackel: chromosome, start, end, percent, methylated, unmethylated.
    Coverage,
    /// Bismark cytosine report: chromosome, position, strand, methylated, unmethylated, context.
    Report,
    /// bedMethyl as ENCODE has it: 0-based start (2), name (4), strand (6), coverage (10) and
    /// percent (11). gemBS adds two contexts and a quality.
    Encode,
    /// bedMethyl from modkit, which has a code in column 4 and adds the modified count (12).
    Modkit,
    /// bedMethyl from modbam2bed: unmodified (12), modified (13), otherwise modified (16).
    Modbam,
    /// The same without counts. Column 10 includes the reads that have no call, and column 5 says
    /// how many in a thousand have one.
    ShortModbam,
}

impl Format {
    /// The only format that rows of `width` fields could be in.
    pub fn of<'a>(width: usize, rows: impl Iterator<Item = Row<'a>>) -> Option<Self> {
        let rows: Vec<Vec<Field>> = rows.map(|row| row.fields().take(width).collect()).collect();
        let any = |test: fn(&[Field]) -> bool| rows.iter().any(|r| r.len() == width && test(r));
        Some(match width {
            // Other whole numbers in column 4 could be counts of reads.
            4 if any(|r| has_decimals(r[3]) || matches!(whole(r[3]), Some(0 | 100))) => {
                Self::BedGraph
            }
            5 if any(|r| has_decimals(r[3]) && whole(r[3]).is_none()) => Self::Biscuit,
            6 => Self::Coverage,
            7 => Self::Report,
            // ENCODE's column 5 is the coverage, capped at 1000.
            11 if any(|r| matches!(r[3].bytes, b"5mC" | b"5hmC") && whole(r[4]) > whole(r[9])) => {
                Self::ShortModbam
            }
            11 => Self::Encode,
            12..=18 if !any(|r| whole(r[11]).is_some()) => Self::Encode,
            14..=16 => Self::Modbam,
            12..=18 => Self::Modkit,
            _ => return None,
        })
    }

    pub fn columns(self) -> CountColumns {
        // The end is on the CpG whether starts count from 0 or 1, and strands are merged or not.
        let graph = CountColumns { position: 2, level: Some(3), ..CountColumns::default() };
        let bed = CountColumns { position: 1, level: Some(10), in_percent: true, ..graph };
        let counts = |methylated, unmethylated, others| CountColumns {
            methylated: Some(methylated),
            unmethylated: Some(unmethylated),
            ..others
        };
        match self {
            Self::Named | Self::BedGraph => graph,
            Self::Biscuit => CountColumns { coverage: Some(4), ..graph },
            Self::Coverage => counts(4, 5, graph),
            Self::Report => counts(3, 4, CountColumns { position: 1, level: None, ..graph }),
            Self::Encode | Self::ShortModbam => CountColumns { coverage: Some(9), ..bed },
            Self::Modkit => CountColumns { coverage: Some(9), methylated: Some(11), ..bed },
            Self::Modbam => counts(12, 11, bed),
        }
    }

    pub fn is_bed_methyl(self) -> bool {
        matches!(self, Self::Encode | Self::Modkit | Self::Modbam | Self::ShortModbam)
    }

    /// The column of the strand.
    pub fn strand(self) -> Option<usize> {
        if self == Self::Report { Some(2) } else { self.is_bed_methyl().then_some(5) }
    }

    /// Whether a row has positions, strands and counts where the format has them.
    pub fn fits(self, fields: &[Field]) -> bool {
        let whole_at = |columns: &[usize]| columns.iter().all(|&i| whole(fields[i]).is_some());
        let span = whole(fields[2]).zip(whole(fields[1])).map(|(end, start)| end - start);
        let has_strand =
            self.strand().is_some_and(|column| matches!(fields[column].bytes, b"+" | b"-" | b"."));
        match self {
            Self::Report => whole_at(&[1, 3, 4]) && has_strand,
            _ if self.is_bed_methyl() => {
                matches!(span, Some(1..=2)) && has_strand && whole_at(&[9])
            }
            Self::Coverage => matches!(span, Some(0..=2)) && whole_at(&[4, 5]),
            // Three samples can all be 0 or 1, and so pass for a start, an end and a level.
            _ => matches!(span, Some(0..=2)) && whole(fields[2]) > Some(1),
        }
    }

    /// Whether a line counts 5hmC rather than 5mC. `None` for other bases, marks and contexts.
    #[inline]
    pub fn modification(self, fields: &[Field]) -> Option<bool> {
        if self == Self::Report {
            return matches!(fields[5].bytes, b"CG" | b"CpG").then_some(false);
        }
        if !self.is_bed_methyl() {
            return Some(false);
        }
        // ENCODE has a name in place of a code, and modkit may add a motif, as in `m,CG,0`.
        match fields[3].bytes.strip_suffix(b",CG,0").unwrap_or(fields[3].bytes) {
            b"h" | b"5hmC" => Some(true),
            b"m" | b"5mC" | b"C" => Some(false),
            b"a" | b"6mA" | b"4mC" | b"5fC" | b"5caC" => None,
            _ => (self == Self::Encode).then_some(false),
        }
    }
}

fn has_decimals(field: Field) -> bool {
    field.bytes.windows(2).any(|pair| matches!(pair, [b'.' | b',', b'0'..=b'9']))
}

/// A field of digits alone, or with the `.0` that pandas adds.
#[inline]
pub(super) fn whole(field: Field) -> Option<i64> {
    let digits = field.bytes.strip_suffix(b".0").unwrap_or(field.bytes);
    let digits = Some(digits).filter(|bytes| (1..16).contains(&bytes.len()))?;
    digits
        .iter()
        .try_fold(0, |sum, &byte| byte.is_ascii_digit().then(|| 10 * sum + i64::from(byte - b'0')))
}
