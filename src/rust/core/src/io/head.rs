//! Collecting a file's first lines, from which its layout is judged.

use super::chunks::{Chunk, Chunks};
use super::fields::Separator;
use super::layout::{self, Line, Section};
use super::limits::{MAX_LINE_BYTES, MAX_PREAMBLE_LINES, Unstreamed};
use super::source::Input;
use crate::Result;

/// The layout is judged from this many lines, or from fewer if they are long.
pub(super) const HEAD_LINES: usize = 64;
const HEAD_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Head {
    whole: bool,
    skip: Option<usize>,
    pub lines: Vec<Line>,
    /// How many of `lines` are known to be above the table.
    pub comments: usize,
    pub section: Option<Section>,
    /// The size of the other lines, and how many came after that passed `HEAD_BYTES`.
    bytes: usize,
    long_lines: usize,
    in_quotes: bool,
}

impl Head {
    /// With `whole`, every line is taken. A quoted field may run over several lines.
    pub fn read(input: &Input, chunks: &mut Chunks, whole: bool) -> Result<Self> {
        let mut head = Self { whole, skip: input.dialect.skip, ..Self::default() };
        let (mut chunk, mut bounds) = (Chunk::default(), Unstreamed::new(input));
        'file: while chunks.read(&mut chunk)? {
            for (number, line) in chunk.lines() {
                bounds.admit(number, line)?;
                if !head.take(number, line) {
                    break 'file;
                }
                if head.comments > MAX_PREAMBLE_LINES {
                    return Err(
                        input.error("has no table within the limit of 10,000 comment lines")
                    );
                }
                if whole && head.bytes > MAX_LINE_BYTES {
                    return Err(input.error("is over the limit of 64 MB for a table of samples"));
                }
            }
        }
        if head.lines.len() == head.comments {
            if let Some(skip @ 1..) = head.skip {
                return Err(
                    input.error(format_args!("has no table after line {skip}. Check `skip`"))
                );
            }
            let what = if head.lines.is_empty() { "is empty" } else { "holds only comments" };
            return Err(input.error(format_args!("{what}. Export or download it again")));
        }
        Ok(head)
    }

    /// False once there are enough.
    fn take(&mut self, number: usize, line: &[u8]) -> bool {
        if let (true, Some((_, record))) = (self.in_quotes, self.lines.last_mut()) {
            record.push(b'\n');
            record.extend_from_slice(line);
            self.bytes += line.len();
            self.in_quotes = has_odd_quotes(line) != self.in_quotes;
            return self.whole || self.bytes <= HEAD_BYTES;
        }
        if line.iter().all(|byte| b" \t,;\"\0".contains(byte)) {
            return true;
        }
        let skipped = self.skip.is_some_and(|skip| number <= skip);
        if !skipped && self.section.is_some_and(|section| section.is_closed_by(line)) {
            return false;
        }
        self.lines.push((number, line.to_vec()));
        let opened =
            (skipped || self.section.is_none()).then(|| Section::opened_by(line)).flatten();
        let leading = self.skip.is_none()
            && self.section.is_none()
            && self.comments + 1 == self.lines.len()
            && layout::is_comment(line);
        if skipped || leading || opened.is_some() {
            self.section = opened.or(self.section);
            (self.comments, self.bytes, self.long_lines) = (self.lines.len(), 0, 0);
            return true;
        }
        self.bytes += line.len();
        self.long_lines += usize::from(self.bytes > HEAD_BYTES);
        let opens = |separator: Separator| {
            let mut fields = separator.split(line);
            fields.skip_rest() > 0 && fields.unclosed()
        };
        self.in_quotes = has_odd_quotes(line)
            && [Separator::Comma, Separator::Semicolon, Separator::Tab].into_iter().any(opens);
        let enough = self.lines.len() >= self.comments + HEAD_LINES || self.long_lines >= 3;
        !enough || self.in_quotes || (self.whole && self.section != Some(Section::Series))
    }
}

fn has_odd_quotes(line: &[u8]) -> bool {
    memchr::memchr_iter(b'"', line).count() % 2 == 1
}
