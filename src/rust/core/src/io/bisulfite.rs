//! Counts of methylated reads from sequencing, summed over the two strands of each probe's CpG.

use super::sites::Sites;
use super::{Field, Held, Row, Separator, Table};
use crate::{Job, Result};

/// Columns are given here as their makers count them, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    /// Bismark coverage and MethylDackel: chromosome, start, end, percent, methylated, unmethylated.
    Coverage,
    /// Bismark cytosine report: chromosome, position, strand, methylated, unmethylated, context.
    Report,
    /// bedMethyl as ENCODE has it: 0-based start (2), code (4), strand (6), coverage (10) and
    /// percent (11).
    Bed,
    /// bedMethyl from modkit, which adds the modified count (12).
    Modkit,
    /// bedMethyl from modbam2bed: unmodified (12), modified (13), otherwise modified (16).
    Modbam,
}

/// One line's counts.
struct Calls {
    methylated: f64,
    coverage: f64,
}

/// A line at a probe.
struct Hit {
    site: usize,
    /// 1 for the plus strand or both, and 2 for the minus strand.
    strand: u8,
    is_hydroxy: bool,
    calls: Calls,
}

/// A table of counts at genomic positions.
#[derive(Debug)]
pub struct CountTable {
    table: Table,
    format: Format,
}

/// What a file held, from which a mismatch of positions can be explained.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub lines: usize,
    /// The lines that meet a probe if the probes are moved by -1, 0 and 1 bases.
    pub matches: [usize; 3],
    /// The sites that have a line, with reads or without.
    pub sites: usize,
}

impl CountTable {
    /// `None` if the first rows are not in one of the formats.
    pub fn recognise(table: &Table) -> Option<Self> {
        let top = table.top_line();
        // Older modkit puts spaces between its later columns.
        let spaced = table.separator == Separator::Tab && table.width() == 10;
        let separator = if spaced { Separator::Blanks } else { table.separator };
        let has_header = separator.split(top).skip(1).take(4).all(|f| whole(f).is_none());
        let unnamed_end = separator.split(top).take(20).last().is_some_and(|f| f.bytes.is_empty());
        let width = separator.split(top).skip_rest() - usize::from(unnamed_end);
        let format = match width {
            6 => Format::Coverage,
            7 => Format::Report,
            11 => Format::Bed,
            14..=16 => Format::Modbam,
            12 | 13 | 17 | 18 => Format::Modkit,
            _ => return None,
        };
        let counts = Self { table: table.reinterpret(separator, has_header).ok()?, format };
        let rows = counts.table.first_rows();
        let fitting = rows.clone().filter(|row| {
            let mut fields = Vec::new();
            // Under a header, three samples' whole percentages could pass for counts.
            row.split(&mut fields).is_ok()
                && counts.has_shape(&fields)
                && (!has_header || counts.calls(row, &fields).is_ok())
        });
        let recognised = 2 * fitting.count() > rows.count();
        recognised.then_some(counts)
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    fn has_shape(&self, fields: &[Field]) -> bool {
        let whole_at = |columns: &[usize]| columns.iter().all(|&i| whole(fields[i]).is_some());
        let strand_at = |column: usize| matches!(fields[column].bytes, b"+" | b"-" | b".");
        let span = whole(fields[2]).zip(whole(fields[1])).map(|(end, start)| end - start);
        match self.format {
            Format::Coverage => whole_at(&[4, 5]) && matches!(span, Some(0..=2)),
            Format::Report => whole_at(&[1, 3, 4]) && strand_at(2),
            _ => matches!(span, Some(1..=2)) && strand_at(5) && whole_at(&[9]),
        }
    }

    /// Adds the file's reads to `methylated` and `coverage`, which have a place for each site.
    /// With `hydroxymethyl`, 5hmC counts as methylated, as it does after bisulfite conversion.
    pub fn add_counts(
        &self,
        sites: &Sites,
        hydroxymethyl: bool,
        (methylated, coverage): (&mut [f64], &mut [f64]),
        job: &Job,
    ) -> Result<Tally> {
        let leading = match self.format {
            Format::Coverage => 3,
            _ => 6,
        };
        let held = Held::new(&self.table.input, "Check that its lines do not repeat.");
        let parts = self.table.scan(job, |rows| {
            let (mut found, mut tally) = (Vec::new(), Tally::default());
            let (mut fields, mut cursor) = (Vec::new(), sites.cursor());
            for row in rows {
                row.finish(row.split_first(leading, &mut fields)?, leading)?;
                let Some(is_hydroxy) = self.modification(&fields) else {
                    self.check_context(&row, &fields)?;
                    continue;
                };
                let (position, reach) = self.place(&row, &fields)?;
                tally.lines += usize::from(!is_hydroxy);
                for (site, offset) in cursor.near(fields[0].bytes, position) {
                    for (count, shift) in tally.matches.iter_mut().zip(-1..) {
                        *count +=
                            usize::from(!is_hydroxy && (0..=reach).contains(&(offset - shift)));
                    }
                    if (0..=reach).contains(&offset) && (hydroxymethyl || !is_hydroxy) {
                        row.split(&mut fields)?;
                        let calls = self.calls(&row, &fields)?;
                        let minus = offset == 1 || fields[5].bytes == b"-";
                        found.push(Hit { site, strand: 1 << u8::from(minus), is_hydroxy, calls });
                    }
                }
            }
            held.add(2 * size_of_val(found.as_slice()), 0).map(|()| (found, tally))
        })?;
        let hits = || parts.iter().flat_map(|(found, _)| found);
        let mut strands = vec![0; sites.count()];
        for hit in hits().filter(|hit| !hit.is_hydroxy) {
            strands[hit.site] |= hit.strand;
            methylated[hit.site] += hit.calls.methylated;
            coverage[hit.site] += hit.calls.coverage;
        }
        // A 5hmC line is about the reads of its 5mC line, and says nothing without that.
        for hit in hits().filter(|hit| hit.is_hydroxy && strands[hit.site] & hit.strand != 0) {
            methylated[hit.site] += hit.calls.methylated;
            // Counts that come from two rounded percentages can pass the reads by one.
            let excess = methylated[hit.site] - coverage[hit.site];
            methylated[hit.site] -= excess.max(0.0);
            if excess > f64::from(self.format == Format::Bed) {
                return Err(self.table.input.error(
                    "gives a CpG more 5mC and 5hmC calls than reads. Check that its lines come \
                     from one run, or set hydroxymethyl = FALSE",
                ));
            }
        }
        let met = strands.iter().filter(|&&strands| strands != 0).count();
        let mut total = Tally { sites: met, ..Tally::default() };
        for (_, tally) in &parts {
            total.lines += tally.lines;
            total.matches.iter_mut().zip(tally.matches).for_each(|(all, part)| *all += part);
        }
        Ok(total)
    }

    /// Whether a line counts 5hmC rather than 5mC. `None` for other bases, marks and contexts.
    fn modification(&self, fields: &[Field]) -> Option<bool> {
        match self.format {
            Format::Coverage => Some(false),
            Format::Report => matches!(fields[5].bytes, b"CG" | b"CpG").then_some(false),
            // ENCODE has a name in place of a code, and modkit may add a motif, as in `m,CG,0`.
            _ => match fields[3].bytes.strip_suffix(b",CG,0").unwrap_or(fields[3].bytes) {
                b"h" | b"5hmC" => Some(true),
                b"m" | b"5mC" | b"C" => Some(false),
                b"a" | b"6mA" | b"4mC" | b"5fC" | b"5caC" => None,
                _ => (self.format == Format::Bed).then_some(false),
            },
        }
    }

    /// A line of a report that is passed over must be in another context, and not a spoilt CpG.
    fn check_context(&self, row: &Row, fields: &[Field]) -> Result<()> {
        if self.format != Format::Report
            || matches!(
                fields[5].bytes,
                [b'C', b'A'..=b'Z']
                    | [b'C', b'A'..=b'Z', b'A'..=b'Z']
                    | b"GCH"
                    | b"GC"
                    | b"Unknown"
            )
        {
            return Ok(());
        }
        Err(row.bad_field(5, fields[5], "is not a context. Use CG, CHG or CHH"))
    }

    /// The line's position from 1, moved to the plus strand, and how far beyond a CpG's cytosine
    /// that can be: 1 where the strand is not given.
    fn place(&self, row: &Row, fields: &[Field]) -> Result<(i64, i64)> {
        let at = |column: usize| count(row, fields, column).map(|position| position as i64);
        let (position, column) = match self.format {
            // The end is on the CpG whether starts count from 0 or 1, and strands are merged or not.
            Format::Coverage => return Ok((at(2)?, 1)),
            Format::Report => (at(1)?, 2),
            _ => (at(1)? + 1, 5),
        };
        match fields[column].bytes {
            b"+" => Ok((position, 0)),
            b"-" => Ok((position - 1, 0)),
            b"." => Ok((position, 1)),
            _ => Err(row.bad_field(column, fields[column], "is not a strand. Use +, - or a dot")),
        }
    }

    fn calls(&self, row: &Row, fields: &[Field]) -> Result<Calls> {
        let at = |column| count(row, fields, column);
        let (methylated, coverage, percent_column) = match self.format {
            Format::Report => return Ok(Calls { methylated: at(3)?, coverage: at(3)? + at(4)? }),
            Format::Coverage => (at(4)?, at(4)? + at(5)?, 3),
            Format::Bed => ((at(9)? * row.number(10, fields[10])? / 100.0).round(), at(9)?, 10),
            Format::Modkit => (at(11)?, at(9)?, 10),
            Format::Modbam => {
                let other =
                    fields.get(15).filter(|f| !f.bytes.is_empty()).map_or(Ok(0.0), |_| at(15))?;
                (at(12)?, at(11)? + at(12)? + other, 10)
            }
        };
        if coverage == 0.0 {
            return Ok(Calls { methylated: 0.0, coverage });
        }
        let percent = row.number(percent_column, fields[percent_column])?;
        // Some programs cut the percentage to a whole number.
        let agrees =
            self.format == Format::Bed || (100.0 * methylated / coverage - percent).abs() <= 1.0;
        if agrees && (0.0..=coverage).contains(&methylated) {
            return Ok(Calls { methylated, coverage });
        }
        let problem = format_args!(
            "is not the percentage for {methylated} methylated reads of {coverage}. \
             Check that the columns are as the program wrote them"
        );
        Err(row.bad_field(percent_column, fields[percent_column], problem))
    }
}

/// A field of digits alone, or with the `.0` that pandas adds.
#[inline]
fn whole(field: Field) -> Option<i64> {
    let digits = field.bytes.strip_suffix(b".0").unwrap_or(field.bytes);
    let digits = Some(digits).filter(|bytes| (1..16).contains(&bytes.len()))?;
    digits
        .iter()
        .try_fold(0, |sum, &byte| byte.is_ascii_digit().then(|| 10 * sum + i64::from(byte - b'0')))
}

/// A count or a position, which R may have written as `1e+05`.
#[inline]
fn count(row: &Row, fields: &[Field], column: usize) -> Result<f64> {
    let field = fields[column];
    let other =
        || row.number(column, field).ok().filter(|x| (0.0..1e15).contains(x) && x.fract() == 0.0);
    whole(field).map(|value| value as f64).or_else(other).ok_or_else(|| {
        row.bad_field(column, field, "is not a whole number. Correct or remove the line")
    })
}
