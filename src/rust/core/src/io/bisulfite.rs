//! Counts of methylated reads from sequencing, summed over the two strands of each probe's CpG.

use super::sites::Sites;
use super::{Field, Held, Row, Separator, Table};
use crate::{Job, Result};

mod format;

pub use format::CountColumns;
use format::{Format, whole};

/// What one line says. A line without a coverage stands for one read.
#[derive(Clone, Copy)]
struct Calls {
    /// The methylated reads, or the level in a file that does not count them.
    amount: f64,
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
    columns: CountColumns,
}

/// What a file held, from which a mismatch of positions can be explained.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub lines: usize,
    /// The lines on a chromosome that has probes.
    pub known: usize,
    /// The lines that meet a probe if the probes are moved by -1, 0 and 1 bases.
    pub matches: [usize; 3],
    /// The sites that have a line, with reads or without.
    pub sites: usize,
}

/// How many levels speak for each unit, in a file that has no counts to check them against.
#[derive(Default)]
struct Levels {
    above_one: usize,
    /// Those above 0 and up to 1.
    small: usize,
    /// Those that, as a percentage, would be less than half a read.
    below_a_read: usize,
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
        // Under a header, so few columns are samples unless their names say otherwise.
        if width > 18 || (has_header && width < 6) {
            return None;
        }
        let table = table.reinterpret(separator, has_header).ok()?;
        let format = Format::of(width, table.first_rows())?;
        let counts = Self { table, format, columns: format.columns() };
        let rows = counts.table.first_rows();
        let fitting = rows.clone().filter(|row| {
            let mut fields = Vec::new();
            // Under a header, three samples' whole percentages could pass for counts.
            row.split(&mut fields).is_ok()
                && format.fits(&fields)
                && ((!has_header && width >= 6) || counts.calls(row, &fields).is_ok())
        });
        let recognised = 2 * fitting.count() > rows.count();
        recognised.then_some(counts)
    }

    /// `columns` must be within the table, and give a level or the methylated reads.
    pub fn with_columns(table: Table, columns: CountColumns) -> Self {
        Self { table, format: Format::Named, columns }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Whether the file says how many reads a line stands for.
    pub fn has_coverage(&self) -> bool {
        self.columns.coverage.or(self.columns.unmethylated).is_some()
    }

    /// The first line's chromosome and position, as in `chr1:15865`.
    pub fn first_place(&self) -> String {
        let row = self.table.first_rows().next();
        let cell = |column| row.and_then(|row| row.fields().nth(column)).map(Field::lossy);
        let CountColumns { chromosome, position, .. } = self.columns;
        format!("{}:{}", cell(chromosome).unwrap_or_default(), cell(position).unwrap_or_default())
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
        let held = Held::new(&self.table.input, "Check that its lines do not repeat.");
        let parts = self.table.scan(job, |rows| {
            let part = self.find_hits(rows, sites, hydroxymethyl)?;
            held.add(2 * size_of_val(part.0.as_slice()), 0).map(|()| part)
        })?;
        let unit = self.unit(parts.iter().map(|(_, _, levels)| levels))?;
        let hits = || parts.iter().flat_map(|(found, ..)| found);
        let mut strands = vec![0; sites.count()];
        for hit in hits().filter(|hit| !hit.is_hydroxy) {
            // Reads can be summed, but in an unknown layout the lines could be of anything.
            let summable = self.format != Format::Named && self.has_coverage();
            if strands[hit.site] & hit.strand != 0 && !summable {
                return Err(self.table.input.error(
                    "has several lines for one position, which may be of different samples or \
                     modifications. Give each a file of its own",
                ));
            }
            strands[hit.site] |= hit.strand;
            methylated[hit.site] += self.methylated_reads(hit.calls, unit)?;
            coverage[hit.site] += hit.calls.coverage;
        }
        // A 5hmC line is about the reads of its 5mC line, and says nothing without that.
        for hit in hits().filter(|hit| hit.is_hydroxy && strands[hit.site] & hit.strand != 0) {
            methylated[hit.site] += self.methylated_reads(hit.calls, unit)?;
            // Counts that come from two rounded percentages can pass the reads by one.
            let excess = methylated[hit.site] - coverage[hit.site];
            methylated[hit.site] = methylated[hit.site].min(coverage[hit.site]);
            if excess > f64::from(unit.is_some()) {
                return Err(self.table.input.error(
                    "gives a CpG more 5mC and 5hmC calls than reads. Check that its lines come \
                     from one run, or set hydroxymethyl = FALSE",
                ));
            }
        }
        let met = strands.iter().filter(|&&strands| strands != 0).count();
        let mut total = Tally { sites: met, ..Tally::default() };
        for (_, tally, _) in &parts {
            total.lines += tally.lines;
            total.known += tally.known;
            total.matches.iter_mut().zip(tally.matches).for_each(|(all, part)| *all += part);
        }
        if total.lines == 0 {
            return Err(self.table.input.error(
                "has no lines of 5mC at CpGs, only of other modifications or contexts. Give the \
                 file that has them",
            ));
        }
        Ok(total)
    }

    fn find_hits<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        sites: &'a Sites,
        hydroxymethyl: bool,
    ) -> Result<(Vec<Hit>, Tally, Levels)> {
        let CountColumns { chromosome, position, methylated, .. } = self.columns;
        let strand = self.format.strand();
        let leading = if strand.is_some() { 6 } else { chromosome.max(position) + 1 };
        let (mut found, mut tally, mut levels) = (Vec::new(), Tally::default(), Levels::default());
        let (mut fields, mut cursor) = (Vec::new(), sites.cursor());
        for row in rows {
            row.finish(row.split_first(leading, &mut fields)?, leading)?;
            let Some(is_hydroxy) = self.format.modification(&fields) else {
                self.check_context(&row, &fields)?;
                continue;
            };
            // Percentages show themselves within a few lines, and the others need not be parsed.
            if methylated.is_none() && !is_hydroxy && levels.above_one < 64 {
                row.split(&mut fields)?;
                self.calls(&row, &fields).into_iter().for_each(|calls| levels.add(calls));
            }
            let (position, reach) = self.place(&row, &fields, strand)?;
            for (site, offset) in cursor.near(fields[chromosome].bytes, position) {
                for (count, shift) in tally.matches.iter_mut().zip(-1..) {
                    *count += usize::from(!is_hydroxy && (0..=reach).contains(&(offset - shift)));
                }
                if (0..=reach).contains(&offset) && (hydroxymethyl || !is_hydroxy) {
                    row.split(&mut fields)?;
                    let calls = self.calls(&row, &fields)?;
                    let minus = offset == 1 || strand.is_some_and(|j| fields[j].bytes == b"-");
                    found.push(Hit { site, strand: 1 << u8::from(minus), is_hydroxy, calls });
                }
            }
            tally.lines += usize::from(!is_hydroxy);
            tally.known += usize::from(cursor.knows_chromosome());
        }
        Ok((found, tally, levels))
    }

    /// The level of a fully methylated CpG, 1 or 100. `None` if the file counts methylated reads.
    fn unit<'a>(&self, parts: impl Iterator<Item = &'a Levels> + Clone) -> Result<Option<f64>> {
        let sum = |count: fn(&Levels) -> usize| parts.clone().map(count).sum::<usize>();
        let (above_one, small) = (sum(|l| l.above_one), sum(|l| l.small));
        if self.columns.methylated.is_some() {
            Ok(None)
        } else if 20 * above_one >= small {
            Ok(Some(100.0))
        } else if !self.columns.in_percent || sum(|l| l.below_a_read) > 0 {
            Ok(Some(1.0))
        } else if self.format == Format::Named {
            Ok(Some(100.0))
        } else {
            Err(self.table.input.error(
                "has percentages of 1 at most, which could be fractions. If they are, give \
                 columns = c(chromosome = 1, position = 3, coverage = 10, beta = 11), and if not, \
                 the same with percent = 11",
            ))
        }
    }

    fn methylated_reads(&self, calls: Calls, unit: Option<f64>) -> Result<f64> {
        let Some(unit) = unit else { return Ok(calls.amount) };
        if calls.amount > unit {
            return Err(self.table.input.error(format_args!(
                "has levels of methylation from 0 to 1, but also {}. Put them all on one scale",
                calls.amount
            )));
        }
        let reads = calls.coverage * (calls.amount / unit);
        // A level is a ratio of whole numbers, cut to two digits or more, unless it is modelled.
        let is_ratio =
            self.has_coverage() && (reads - reads.round()).abs() <= calls.coverage / 100.0;
        Ok(if is_ratio { reads.round() } else { reads })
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
    #[inline]
    fn place(&self, row: &Row, fields: &[Field], strand: Option<usize>) -> Result<(i64, i64)> {
        let position = count(row, fields, self.columns.position)? as i64;
        let Some(column) = strand else { return Ok((position, 1)) };
        let position = position + i64::from(self.format.is_bed_methyl());
        match fields[column].bytes {
            b"+" => Ok((position, 0)),
            b"-" => Ok((position - 1, 0)),
            b"." => Ok((position, 1)),
            _ => Err(row.bad_field(column, fields[column], "is not a strand. Use +, - or a dot")),
        }
    }

    /// The methylated reads, if they are counted, and all the reads that have a call.
    fn reads(&self, row: &Row, fields: &[Field]) -> Result<(Option<f64>, f64)> {
        let at = |column: usize| match fields[column].bytes {
            // A table of several samples has a line wherever any of them has reads.
            b"NA" if self.format == Format::Named => Ok(0.0),
            _ => count(row, fields, column),
        };
        let methylated = self.columns.methylated.map(at).transpose()?;
        let coverage = match (methylated, self.columns.unmethylated) {
            (Some(methylated), Some(column)) => methylated + at(column)?,
            _ => self.columns.coverage.map_or(Ok(1.0), at)?,
        };
        let coverage = match self.format {
            Format::Modbam if fields.get(15).is_some_and(|f| !f.bytes.is_empty()) => {
                coverage + at(15)?
            }
            Format::ShortModbam => (coverage * at(4)? / 1000.0).round(),
            _ => coverage,
        };
        Ok((methylated, coverage))
    }

    fn calls(&self, row: &Row, fields: &[Field]) -> Result<Calls> {
        let none = Calls { amount: 0.0, coverage: 0.0 };
        let (methylated, coverage) = self.reads(row, fields)?;
        if let Some((column, reads)) = self.columns.methylated.zip(methylated)
            && reads > coverage
        {
            let problem = format_args!("is more than the line's {coverage} reads. {CHECK_COLUMNS}");
            return Err(row.bad_field(column, fields[column], problem));
        }
        let Some(column) = self.columns.level.filter(|_| coverage > 0.0) else {
            return Ok(methylated.map_or(none, |amount| Calls { amount, coverage }));
        };
        let level = row.number(column, fields[column])?;
        // Some programs cut a percentage to a whole number, and some write a fraction in its place.
        let agrees = |share: f64| {
            (100.0 * share - level).abs() <= 1.0 || (100.0 * (share - level)).abs() <= 1.0
        };
        let problem = match methylated {
            Some(amount) if agrees(amount / coverage) => return Ok(Calls { amount, coverage }),
            Some(amount) => format!("the percentage for {amount} methylated reads of {coverage}"),
            None if (0.0..=100.0).contains(&level) => return Ok(Calls { amount: level, coverage }),
            None if level.is_nan() => return Ok(none),
            None => "a fraction or a percentage".to_owned(),
        };
        Err(row.bad_field(
            column,
            fields[column],
            format_args!("is not {problem}. {CHECK_COLUMNS}"),
        ))
    }
}

const CHECK_COLUMNS: &str = "If the file has another layout, give its `columns`";

impl Levels {
    fn add(&mut self, Calls { amount: level, coverage }: Calls) {
        let small = level > 0.0 && level <= 1.0;
        self.above_one += usize::from(level > 1.0);
        self.small += usize::from(small);
        self.below_a_read += usize::from(small && coverage * level < 50.0);
    }
}

/// A count or a position, which R may have written as `1e+05`.
#[inline]
fn count(row: &Row, fields: &[Field], column: usize) -> Result<f64> {
    let field = fields[column];
    let other =
        || row.number(column, field).ok().filter(|x| (0.0..1e15).contains(x) && x.fract() == 0.0);
    whole(field).map(|value| value as f64).or_else(other).ok_or_else(|| {
        let problem = format_args!("is not a whole number. Correct the line. {CHECK_COLUMNS}");
        row.bad_field(column, field, problem)
    })
}
