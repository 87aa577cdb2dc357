//! Tables of methylation values: an ID, and for each sample a value or two signals.

use ndarray::{ArrayViewMut2, Axis};
use std::sync::Mutex;

use super::{Field, Held, Row, Rows, Table, Texts, Use, Wanted};
use crate::{Error, Job, Result};

/// Where the values are. Columns count from 0, and each list of them is empty or has an entry for
/// every value of a row.
#[derive(Debug)]
pub struct Plan {
    /// The ID; or a chromosome and a position, which are joined by a colon.
    pub id: Vec<usize>,
    /// Beta values, or methylated signals.
    pub values: Vec<usize>,
    /// Unmethylated signals. With these, beta = M / (M + U + offset).
    pub unmethylated: Vec<usize>,
    pub offset: f64,
    /// Detection p-values. A value whose p is above `threshold` is missing.
    pub detection: Vec<usize>,
    pub threshold: f64,
    /// Columns that were left out for the words at their top. This list may be of any length.
    pub watched: Vec<usize>,
    /// What to store for a missing value.
    pub missing: f64,
}

/// The kept rows of one run, row after row.
#[derive(Debug, Default)]
pub struct Block {
    pub ids: Texts,
    pub values: Vec<f64>,
    /// How many rows were not wanted.
    pub passed: usize,
}

pub struct Reader<'a> {
    table: &'a Table,
    plan: &'a Plan,
    wanted: &'a Wanted<'a>,
    /// What to do with each column, up to the last that is used.
    uses: Vec<Use>,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'a Table, plan: &'a Plan, wanted: &'a Wanted<'a>) -> Self {
        let columns = plan.values.iter().chain(&plan.unmethylated).chain(&plan.detection);
        let last = columns.clone().chain(&plan.watched).max();
        let mut uses = vec![Use::Skip; last.map_or(0, |last| last + 1)];
        plan.watched.iter().for_each(|&column| uses[column] = Use::Watch);
        columns.for_each(|&column| uses[column] = Use::Parse);
        Self { table, plan, wanted, uses }
    }

    /// One pass that holds the kept rows, for `copy_blocks`.
    pub fn blocks(&self, job: &Job) -> Result<Vec<Block>> {
        job.expect(self.table.size());
        let held = self.held(job);
        self.table.scan(job, |rows| {
            let mut block = self.parse(rows, Vec::new())?;
            block.values.shrink_to_fit();
            let bytes = size_of_val(block.values.as_slice());
            held.add(bytes, bytes).and_then(|()| block.ids.count_in(&held)).map(|()| block)
        })
    }

    fn held<'j>(&'j self, job: &'j Job) -> Held<'j> {
        let advice = "Ask for fewer rows with `probes`. A gzip file needs half as much unpacked.";
        Held::new(&self.table.input, advice).foretold(matches!(self.wanted, Wanted::All), job)
    }

    /// The rows in each run. Where a second pass is cheap, counting first lets `fill` put every
    /// value straight in its place.
    pub fn count(&self, job: &Job) -> Result<Vec<usize>> {
        self.table.scan(job, |rows| Ok(rows.count()))
    }

    /// Parses all the rows that `count` found into `out` (rows x values), and gives their IDs.
    pub fn fill(&self, counts: &[usize], out: ArrayViewMut2<f64>, job: &Job) -> Result<Vec<Block>> {
        let changed = || self.table.input.error("changed while it was being read. Try again");
        let parts: Vec<_> = split_rows(out, counts.iter().copied()).map(Mutex::new).collect();
        let (spare, held) = (Mutex::new(Vec::new()), self.held(job));
        job.expect(self.table.size());
        let blocks = self.table.scan(job, |rows| {
            let mut part =
                parts.get(rows.index).ok_or_else(changed)?.lock().map_err(Error::internal)?;
            let buffer = spare.lock().map_err(Error::internal)?.pop().unwrap_or_default();
            let mut block = self.parse(rows, buffer)?;
            if block.values.len() != part.len() {
                return Err(changed());
            }
            place(&block.values, part.view_mut());
            spare.lock().map_err(Error::internal)?.push(std::mem::take(&mut block.values));
            block.ids.count_in(&held).map(|()| block)
        })?;
        if blocks.len() == counts.len() { Ok(blocks) } else { Err(changed()) }
    }

    fn parse(&self, rows: Rows, mut values: Vec<f64>) -> Result<Block> {
        values.clear();
        let mut block = Block { values, ..Block::default() };
        let (mut fields, mut cells) = (Vec::new(), Vec::new());
        let leading = self.plan.id.iter().max().map_or(0, |last| last + 1);
        let id_first = self.uses.iter().position(|&task| task != Use::Skip) >= Some(leading);
        let (mut id, signals) = (String::new(), !self.plan.unmethylated.is_empty());
        for row in rows {
            let rest = row.split_first(leading, &mut fields)?;
            self.read_id(&row, &fields, &mut id)?;
            if self.wanted.contains(id.as_bytes()) {
                cells.resize(self.uses.len(), 0.0);
                // The fields up to the ID need no second pass, unless values are among them.
                let (fields, taken) = if id_first { (rest, leading) } else { (row.fields(), 0) };
                row.numbers(fields, taken, &self.uses, signals, &mut cells)?;
                block.ids.push(&id);
                self.push_values(&cells, &mut block.values);
            } else {
                row.finish(rest, leading)?;
                block.passed += 1;
            }
        }
        Ok(block)
    }

    fn read_id<'r>(&self, row: &Row<'r>, fields: &[Field<'r>], id: &mut String) -> Result<()> {
        id.clear();
        for &column in &self.plan.id {
            if fields[column].bytes.is_empty() {
                return Err(row.error(column, "the row has no ID. Name it or remove it"));
            }
            if !id.is_empty() {
                id.push(':');
                if let Some(position) = self.table.marks.grouped(fields[column].bytes) {
                    id.push_str(&position.to_string());
                    continue;
                }
            }
            id.push_str(&row.text(column, fields[column])?);
        }
        Ok(())
    }

    fn push_values(&self, cells: &[f64], out: &mut Vec<f64>) {
        let Plan { values, unmethylated, offset, detection, threshold, missing, .. } = self.plan;
        let start = out.len();
        out.extend(values.iter().map(|&column| cells[column]));
        let out = &mut out[start..];
        for (value, &column) in out.iter_mut().zip(unmethylated) {
            *value = beta_from_signals(*value, cells[column], *offset);
        }
        for (value, &column) in out.iter_mut().zip(detection) {
            if cells[column] > *threshold {
                *value = f64::NAN;
            }
        }
        for value in out {
            *value = if value.is_nan() { *missing } else { *value };
        }
    }
}

/// Illumina's formula, in which a negative signal counts as 0. No signal at all is no measurement.
fn beta_from_signals(methylated: f64, unmethylated: f64, offset: f64) -> f64 {
    let [m, u] = [methylated, unmethylated].map(|signal| if signal < 0.0 { 0.0 } else { signal });
    if m + u > 0.0 { m / (m + u + offset) } else { f64::NAN }
}

/// Moves the values of `blocks` into `out` (rows x values), freeing them on the way.
pub fn copy_blocks(blocks: &mut [Block], out: ArrayViewMut2<f64>, job: &Job) -> Result<()> {
    let counts: Vec<usize> = blocks.iter().map(|block| block.ids.iter().len()).collect();
    let pieces = blocks.iter_mut().zip(split_rows(out, counts.into_iter()));
    let copy = |(): &mut (), (block, part): (&mut Block, _)| {
        place(&std::mem::take(&mut block.values), part);
        Ok(())
    };
    job.map(pieces, || (), copy).map(drop)
}

fn split_rows(
    out: ArrayViewMut2<f64>,
    counts: impl Iterator<Item = usize>,
) -> impl Iterator<Item = ArrayViewMut2<f64>> {
    counts.scan(Some(out), |rest, count| {
        let (part, later) = rest.take()?.split_at(Axis(0), count);
        *rest = Some(later);
        Some(part)
    })
}

/// Copies values that are stored row after row, writing in the order of `out`'s memory.
fn place(values: &[f64], mut out: ArrayViewMut2<f64>) {
    if let Some(out) = out.as_slice_mut() {
        return out.copy_from_slice(values);
    }
    let width = out.ncols();
    for (index, mut column) in out.columns_mut().into_iter().enumerate() {
        column.iter_mut().zip(values.chunks_exact(width)).for_each(|(out, row)| *out = row[index]);
    }
}
