//! The pass over all probes that fills the ranked lists.
//!
//! The first pass keeps spare candidates and counts t statistics. That settles most lists. For a
//! type where it does not, a second pass finds the exact threshold and admits only probes that can
//! meet it. Counts and shortlists merge exactly, so it does not matter which thread saw which rows.

use std::ops::Range;
use std::sync::Mutex;

use pulp::Simd;

use super::adjustment::Test;
use super::contrast::{Contrast, Design, Tile};
use super::moments::TILE;
use super::shortlist::{Candidate, Request, Shortlist, Statistic};
use super::significance::{Bracket, Grid, Verdict};
use crate::stats::tails::t_two_sided;
use crate::{Columns, Job, Result};

const PIECE: usize = 32 * TILE;

/// The probes that were not skipped.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Census {
    pub complete: usize,
    /// Those with a value that is missing or infinite.
    pub incomplete: usize,
    pub infinite: usize,
    /// The least and the greatest of 0 and the values of the complete probes.
    pub low: f64,
    pub high: f64,
}

/// Rows appended to the table, from row `first` on, and ranked in the places of earlier `rows`.
/// So a few rows can be given other values with no copy of the table.
#[derive(Debug, Clone, Copy, Default)]
pub struct StandIns<'a> {
    pub first: usize,
    pub rows: &'a [usize],
}

impl StandIns<'_> {
    #[inline(always)]
    fn place(&self, row: usize) -> usize {
        row.checked_sub(self.first).and_then(|i| self.rows.get(i)).copied().unwrap_or(row)
    }
}

/// What one thread has found for one type.
struct Findings {
    /// One for each request.
    lists: Vec<Shortlist>,
    counts: Vec<u32>,
    exact: Vec<f64>,
}

struct Worker {
    tile: Tile,
    types: Vec<Findings>,
    census: Census,
    places: Vec<usize>,
}

pub struct Scan<'a> {
    design: &'a Design,
    requests: &'a [Request],
    test: Test,
    /// The rows to leave out, in increasing order.
    skipped: &'a [usize],
    stand_ins: StandIns<'a>,
    grid: Grid,
    /// No smaller |t| is significant, even before adjustment.
    least_t: f64,
    /// Empty in the first pass. In the second, a bracket for each type that is still open.
    brackets: Vec<Option<Bracket>>,
    workers: Mutex<Vec<Worker>>,
    /// The chosen rows, by request and then by type. The one list of F is with the first type.
    pub chosen: Vec<Vec<Vec<usize>>>,
    pub census: Census,
}

impl<'a> Scan<'a> {
    pub fn new(design: &'a Design, requests: &'a [Request], test: Test, skip: &'a [usize]) -> Self {
        let df_varies = (0..design.targets()).any(|target| design.df_varies(target));
        let mut grid = Grid::new(design.samples() as f64 - 2.0, df_varies);
        Self {
            design,
            requests,
            test,
            skipped: skip,
            stand_ins: StandIns::default(),
            least_t: grid.least_t(test.level),
            grid,
            brackets: Vec::new(),
            workers: Mutex::default(),
            chosen: vec![vec![Vec::new(); design.targets()]; requests.len()],
            census: Census::default(),
        }
    }

    /// The rows that they stand for must be among those skipped.
    pub fn with_stand_ins(self, stand_ins: StandIns<'a>) -> Self {
        Self { stand_ins, ..self }
    }

    fn first_pass(&self) -> bool {
        self.brackets.is_empty()
    }

    fn tested(&self) -> bool {
        self.requests.iter().any(|request| request.tested)
    }

    fn new_worker(&self) -> Worker {
        let counted = self.first_pass() && self.tested();
        let shortlist = |request: &Request| {
            let spare = if counted && request.tested { request.size.min(500) * 3 + 100 } else { 0 };
            Shortlist::new(request.size.saturating_add(spare))
        };
        let findings = |_| Findings {
            lists: self.requests.iter().map(shortlist).collect(),
            counts: vec![0; if counted { self.grid.cells() } else { 0 }],
            exact: Vec::new(),
        };
        Worker {
            tile: Tile::new(self.design),
            types: (0..self.design.targets()).map(findings).collect(),
            census: Census::default(),
            places: Vec::new(),
        }
    }

    /// Takes in a block of rows, of which the first is row `first_row` of the whole table.
    pub fn visit(&self, block: &Columns, first_row: usize, job: &Job) -> Result<()> {
        job.expect(block.nrows());
        let idle = || self.workers.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let visit_piece = |(): &mut (), start: usize| {
            let rows = start..block.nrows().min(start + PIECE);
            let worker = idle().pop();
            let mut worker = worker.unwrap_or_else(|| self.new_worker());
            visit_rows(self, &mut worker, block, rows.clone(), first_row);
            idle().push(worker);
            job.advance(rows.len());
            Ok(())
        };
        job.map((0..block.nrows()).step_by(PIECE), || (), visit_piece).map(drop)
    }

    /// The rows that are chosen or may yet be, in increasing order.
    pub fn contenders(&self) -> Vec<usize> {
        let workers = self.workers.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let lists = workers.iter().flat_map(|worker| &worker.types).flat_map(|found| &found.lists);
        let chosen = self.chosen.iter().flatten().flatten().copied();
        let mut rows: Vec<_> = lists.flat_map(Shortlist::rows).chain(chosen).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// Ends a pass over all the blocks. True if `chosen` is final; false if another is needed.
    pub fn finish_pass(&mut self) -> bool {
        let (first_pass, tested) = (self.first_pass(), self.tested());
        let found = self.merge_workers();
        self.census = found.census;
        self.brackets.resize_with(self.design.targets(), || None);
        for (target, findings) in found.types.into_iter().enumerate() {
            let tests = self.census.complete;
            let mut bracket = self.brackets[target].take();
            match &mut bracket {
                Some(bracket) => bracket.close(&findings.exact, self.test, tests),
                None if !first_pass => continue,
                None if tested => {
                    bracket = Some(Bracket::new(&mut self.grid, &findings.counts, self.test, tests))
                }
                None => {}
            }
            let mut open = false;
            for (index, list) in findings.lists.into_iter().enumerate() {
                let request = &self.requests[index];
                if first_pass || request.tested {
                    let judge = bracket.as_ref().filter(|_| request.tested);
                    let (rows, settled) = self.settle(list, request.size, judge);
                    self.chosen[index][target] = rows;
                    open |= !settled;
                }
            }
            self.brackets[target] = bracket.filter(|_| open && first_pass);
        }
        self.brackets.iter().all(Option::is_none)
    }

    fn merge_workers(&mut self) -> Worker {
        let mut workers = std::mem::take(&mut self.workers).into_inner().unwrap_or_default();
        let mut all = workers.pop().unwrap_or_else(|| self.new_worker());
        for worker in workers {
            all.census.complete += worker.census.complete;
            all.census.incomplete += worker.census.incomplete;
            all.census.infinite += worker.census.infinite;
            all.census.low = all.census.low.min(worker.census.low);
            all.census.high = all.census.high.max(worker.census.high);
            for (sum, part) in all.types.iter_mut().zip(worker.types) {
                sum.counts.iter_mut().zip(part.counts).for_each(|(sum, count)| *sum += count);
                sum.exact.extend(part.exact);
                sum.lists.iter_mut().zip(part.lists).for_each(|(sum, list)| sum.absorb(list));
            }
        }
        all
    }

    /// The best `size` significant rows, and whether they are certain.
    fn settle(&self, list: Shortlist, size: usize, judge: Option<&Bracket>) -> (Vec<usize>, bool) {
        let (ranked, full) = list.ranked();
        let mut rows = Vec::new();
        for Candidate { row, t, df, .. } in ranked {
            if rows.len() == size {
                break;
            }
            match judge.map_or(Verdict::Passes, |bracket| bracket.of_t(&self.grid, t, df)) {
                Verdict::Passes => rows.push(row),
                Verdict::Fails => {}
                Verdict::Open => return (rows, false),
            }
        }
        let settled = rows.len() == size || !full;
        (rows, settled)
    }

    /// Marks the skipped rows of a tile that starts at row `start`, and counts the others.
    #[inline(always)]
    fn take_census(&self, tile: &mut Tile, start: usize, len: usize, census: &mut Census) {
        let from = |row| self.skipped.partition_point(|&skipped| skipped < row);
        let skipped = &self.skipped[from(start)..from(start + len)];
        let total = tile.total();
        let infinite =
            |i: usize| total.min[i] == f64::NEG_INFINITY || total.max[i] == f64::INFINITY;
        census.infinite += (0..len.min(TILE)).filter(|&i| infinite(i)).count();
        census.infinite -= skipped.iter().filter(|&row| infinite(row - start)).count();
        skipped.iter().for_each(|row| tile.unusable[row - start] = f64::NAN);
        let complete = tile.unusable.iter().filter(|&&mark| mark == 0.0).count();
        let total = tile.total();
        for i in 0..len.min(TILE) {
            // A new extreme is rare, so that is tested first.
            let (low, high) = (total.min[i], total.max[i]);
            if (low < census.low || high > census.high) && tile.unusable[i] == 0.0 {
                (census.low, census.high) = (census.low.min(low), census.high.max(high));
            }
        }
        census.complete += complete;
        census.incomplete += len - skipped.len() - complete;
    }

    /// The first pass: count every t, and admit any probe that might be significant.
    #[inline(always)]
    fn survey(&self, contrast: &Contrast, start: usize, found: &mut Findings, at: &mut Vec<usize>) {
        if !found.counts.is_empty() {
            for cell in self.grid.locate(contrast) {
                found.counts[cell as usize] += 1;
            }
        }
        for (request, list) in self.requests.iter().zip(&mut found.lists) {
            if request.statistic != Statistic::F {
                let mut scores = request.scores(contrast);
                if request.tested {
                    for (score, t) in scores.iter_mut().zip(&contrast.t) {
                        *score = if t.abs() < self.least_t { f64::NAN } else { *score };
                    }
                }
                list.contenders(&scores, at);
                at.iter().for_each(|&i| list.offer(self.candidate(contrast, scores[i], start, i)));
            }
        }
    }

    /// The second pass: collect the p-values that the bracket leaves open, and bar what fails.
    #[inline(always)]
    fn resolve(
        &self,
        bracket: &Bracket,
        contrast: &Contrast,
        start: usize,
        found: &mut Findings,
        at: &mut Vec<usize>,
    ) {
        let mut verdicts = [Verdict::Fails; TILE];
        for (i, cell) in self.grid.locate(contrast).into_iter().enumerate() {
            verdicts[i] = bracket.of_cell(cell);
            if verdicts[i] == Verdict::Open && !contrast.t[i].is_nan() {
                let p = t_two_sided(contrast.t[i], contrast.df[i]);
                found.exact.push(p);
                verdicts[i] = bracket.of_p(p);
            }
        }
        for (request, list) in self.requests.iter().zip(&mut found.lists) {
            if request.tested {
                let mut scores = request.scores(contrast);
                for (score, &verdict) in scores.iter_mut().zip(&verdicts) {
                    *score = if verdict == Verdict::Fails { f64::NAN } else { *score };
                }
                list.contenders(&scores, at);
                for &i in at.iter() {
                    let candidate = self.candidate(contrast, scores[i], start, i);
                    match verdicts[i] {
                        Verdict::Passes => list.offer(candidate),
                        _ => list.offer_doubtful(candidate),
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn candidate(&self, contrast: &Contrast, score: f64, start: usize, i: usize) -> Candidate {
        let row = self.stand_ins.place(start + i);
        Candidate { score, row, t: contrast.t[i], df: contrast.df[i] }
    }
}

#[pulp::with_simd(visit_rows = pulp::Arch::new())]
#[inline(always)]
fn visit_rows_with<S: Simd>(
    _simd: S,
    scan: &Scan<'_>,
    worker: &mut Worker,
    block: &Columns<'_>,
    rows: Range<usize>,
    first_row: usize,
) {
    let Worker { tile, types, census, places } = worker;
    let by_type = scan.requests.iter().any(|request| request.statistic != Statistic::F);
    for from in rows.clone().step_by(TILE) {
        let (start, len) = (first_row + from, TILE.min(rows.end - from));
        tile.load(scan.design, block, from..from + len);
        scan.take_census(tile, start, len, census);
        for (target, found) in types.iter_mut().enumerate() {
            if scan.first_pass() && by_type {
                scan.survey(tile.contrast(scan.design, target), start, found, places);
            } else if let Some(Some(bracket)) = scan.brackets.get(target) {
                scan.resolve(bracket, tile.contrast(scan.design, target), start, found, places);
            }
        }
        for (request, list) in scan.requests.iter().zip(&mut types[0].lists) {
            if scan.first_pass() && request.statistic == Statistic::F {
                let scores = tile.variance_ratio().map(|f| if f > 0.0 { f } else { f64::NAN });
                list.contenders(&scores, places);
                for &i in places.iter() {
                    let row = scan.stand_ins.place(start + i);
                    list.offer(Candidate { score: scores[i], row, t: 0.0, df: 0.0 });
                }
            }
        }
    }
}
