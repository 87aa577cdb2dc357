//! Cutting a stream into runs of whole lines. The cuts depend only on the file.

#![allow(unexpected_cfgs)]

use memchr::{memchr, memchr_iter, memrchr2};

use super::limits::{MAX_LINE_BYTES, Unstreamed};
use super::source::{Input, Source};
use crate::{Error, Result};

/// Small enough to stay in a core's own cache between reading and parsing.
const CHUNK_BYTES: usize = 1 << 18;
/// The first chunks are smaller, so that a look at the first lines costs little.
/// A fuzzer's small files must be cut too.
const FIRST_CHUNK_BYTES: usize = if cfg!(fuzzing) { 16 } else { 1 << 14 };
/// With fewer rows in a chunk, threads that fill a matrix by columns share its cache lines.
const CHUNK_LINES: usize = 24;
const LONGEST_CHUNK_BYTES: usize = 1 << 22;

/// Whole lines, each ended by LF or CRLF but perhaps the file's last.
#[derive(Default)]
pub(super) struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    first_line: usize,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines { rest: self.bytes(), number: self.first_line }
    }
}

/// Each line with its number, counted from 1, and without its line end.
pub(super) struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr(b'\n', self.rest).unwrap_or(self.rest.len());
        let line = &self.rest[..end];
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        self.number += 1;
        Some((self.number - 1, line.strip_suffix(b"\r").unwrap_or(line)))
    }
}

pub(super) struct Chunks<'a> {
    input: &'a Input,
    pub source: Source,
    /// The start of a line that the last chunk did not finish.
    carried: Vec<u8>,
    next_line: usize,
    step: usize,
    full_step: usize,
}

impl<'a> Chunks<'a> {
    pub fn open(input: &'a Input) -> Result<Self> {
        let source = Source::open(input)?;
        let (step, full_step) = (FIRST_CHUNK_BYTES, CHUNK_BYTES);
        Ok(Self { input, source, carried: Vec::new(), next_line: 1, step, full_step })
    }

    /// Larger chunks, where lines are about this long.
    pub fn for_lines_of(self, bytes: usize) -> Self {
        Self { full_step: (CHUNK_LINES * bytes).clamp(CHUNK_BYTES, LONGEST_CHUNK_BYTES), ..self }
    }

    /// Refills `chunk`. False at the end of the file.
    pub fn read(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let buffer = &mut chunk.buffer;
        let mut filled = self.carried.len();
        grow(buffer, filled, self.input)?;
        buffer[..filled].copy_from_slice(&self.carried);
        let length = loop {
            let (start, end) = (filled, filled + self.step);
            self.step = self.full_step.min(2 * self.step);
            grow(buffer, end, self.input)?;
            let read = self.source.fill(&mut buffer[start..end]);
            filled += read.map_err(|cause| self.unreadable(&cause))?;
            if self.next_line == 1 {
                self.input.check_text(&buffer[..filled])?;
            }
            if filled < end {
                break filled;
            }
            // A CR in the last place may be half of a CRLF, so it waits for the next round.
            let (from, to) = (start.saturating_sub(1), end - usize::from(buffer[end - 1] == b'\r'));
            if let Some(last) = memrchr2(b'\n', b'\r', &buffer[from..to]) {
                break from + last + 1;
            }
            if filled > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(self.input.error_at(
                    format_args!("line {}", self.next_line),
                    format_args!("it is longer than the limit of {limit} MB. Is this a table?"),
                ));
            }
        };
        self.carried.clear();
        self.carried.extend_from_slice(&buffer[length..filled]);
        replace_lone_returns(&mut buffer[..length]);
        (chunk.length, chunk.first_line) = (length, self.next_line);
        self.next_line += memchr_iter(b'\n', chunk.bytes()).count();
        Ok(length > 0)
    }

    fn unreadable(&self, cause: &std::io::Error) -> Error {
        let state =
            if self.source.compressed { "is cut short or damaged" } else { "cannot be read" };
        let line = self.next_line;
        self.input.error(format_args!(
            "{state} at or after line {line} ({cause}). Copy or download it again"
        ))
    }
}

/// Every line of a small file that is not a table, without its line end.
pub fn lines(input: &Input) -> Result<Vec<Vec<u8>>> {
    let (mut chunks, mut chunk, mut lines) = (Chunks::open(input)?, Chunk::default(), Vec::new());
    let mut bounds = Unstreamed::new(input);
    while chunks.read(&mut chunk)? {
        for (number, line) in chunk.lines() {
            bounds.admit(number, line)?;
            lines.push(line.to_vec());
        }
    }
    Ok(lines)
}

fn grow(buffer: &mut Vec<u8>, length: usize, input: &Input) -> Result<()> {
    if buffer.capacity() < length && length > LONGEST_CHUNK_BYTES {
        input.require(2.0 * length as f64, "Free some memory.")?;
    }
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    Ok(())
}

/// Excel on a Mac can end lines with CR alone.
fn replace_lone_returns(bytes: &mut [u8]) {
    let mut next = 0;
    while let Some(offset) = memchr(b'\r', &bytes[next..]) {
        next += offset + 1;
        if bytes.get(next) != Some(&b'\n') {
            bytes[next - 1] = b'\n';
        }
    }
}
