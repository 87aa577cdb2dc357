//! What a file may hold, and whether what is kept of it fits in memory.
//!
//! A few megabytes of gzip can unpack to any size, so nothing is bounded by the size on disk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::source::Input;
use crate::{Job, Result, memory};

/// A row of a million probes at full precision takes 20 MB.
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;
/// Twice the probes of the largest array.
pub(super) const MAX_COLUMNS: usize = 2_000_000;
pub(super) const MAX_PREAMBLE_LINES: usize = 10_000;
/// A spreadsheet has 16,384.
pub(super) const MAX_SHEET_COLUMNS: usize = 20_000;
/// Twice the rows of a spreadsheet, which may save all its empty ones.
const MAX_UNSTREAMED_LINES: usize = 2_000_000;
const MAX_UNSTREAMED_BYTES: usize = 256 << 20;

/// Bounds the lines that are read in one go: the top of a table, or all of a small file.
pub(super) struct Unstreamed<'a> {
    input: &'a Input,
    bytes: usize,
    held: Held<'a>,
}

impl<'a> Unstreamed<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, bytes: 0, held: Held::new(input, "Free some memory.") }
    }

    /// Call it before keeping the line of this `number`.
    pub fn admit(&mut self, number: usize, line: &[u8]) -> Result<()> {
        self.bytes += line.len();
        if number > MAX_UNSTREAMED_LINES || self.bytes > MAX_UNSTREAMED_BYTES {
            return Err(self.input.error(
                "is over the limit of 2,000,000 lines or 256 MB for what is read in one go: a \
                 sample sheet, gene sets, or the top of a table. Check that it is the right file",
            ));
        }
        self.held.add(line.len() + 64, 2 * line.len() + R_STRING_BYTES)
    }
}

/// What R takes for a string besides its text, with the pointer to it.
pub const R_STRING_BYTES: usize = 80;

/// Counts what a scan has kept, and stops it before memory runs out.
pub struct Held<'a> {
    input: &'a Input,
    advice: &'static str,
    job: Option<&'a Job>,
    total: AtomicUsize,
    later: AtomicUsize,
}

impl<'a> Held<'a> {
    /// The system is asked each time that this much more is counted.
    const STEP: usize = 32 << 20;

    pub fn new(input: &'a Input, advice: &'static str) -> Self {
        Self { input, advice, job: None, total: 0.into(), later: 0.into() }
    }

    /// If every row is kept, the progress of `job` foretells the whole need.
    pub fn foretold(self, every_row: bool, job: &'a Job) -> Self {
        Self { job: every_row.then_some(job), ..self }
    }

    /// `now` bytes were kept, and will take `later` more on their way to R.
    pub fn add(&self, now: usize, later: usize) -> Result<()> {
        let before = self.total.fetch_add(now + later, Relaxed);
        let total = before + now + later;
        let later = self.later.fetch_add(later, Relaxed) + later;
        if total / Self::STEP == before / Self::STEP {
            return Ok(());
        }
        // Only half is believed, as the start of a file may be packed more tightly than the rest.
        let unread = self.job.filter(|_| total > 4 * Self::STEP).map_or(0.0, |job| {
            let (done, size) = job.progress();
            0.5 * total as f64 * size.saturating_sub(done) as f64 / done.max(1) as f64
        });
        self.input.require((later + 2 * Self::STEP) as f64 + unread, self.advice)
    }
}

impl Input {
    /// Fails unless reading this file can have `bytes` more of memory.
    pub fn require(&self, bytes: f64, advice: &str) -> Result<()> {
        memory::require(bytes, &format!("Reading the rest of '{}'", self.name().display()), advice)
    }
}
