//! Splitting a line into fields.
//!
//! A field that starts with a double quote runs to the quote before the next separator, and `""`
//! inside it is one quote (RFC 4180). Blanks around a field are not part of it.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    Bar = b'|',
    /// Any run of spaces and tabs.
    Blanks = b' ',
}

impl Separator {
    pub fn split(self, line: &[u8]) -> Fields<'_> {
        let line = if self == Self::Blanks { trim(line) } else { line };
        Fields { rest: Some(line), separator: self, unclosed: false }
    }

    /// Replaces `out` with the fields of a line that has no quotes and no padding, as most have not.
    /// False for any other line. Eight bytes are searched at a time (Warren, "Hacker's Delight").
    #[inline]
    pub(super) fn split_plain<'a>(self, line: &'a [u8], out: &mut Vec<Field<'a>>) -> bool {
        const EACH: u64 = u64::MAX / 255;
        let below =
            |word: u64, limit: u64| !(((word & (EACH * 0x7f)) + EACH * (0x80 - limit)) | word);
        let Some(last) = line.last_chunk::<8>() else { return false };
        let (words, rest) = line.as_chunks::<8>();
        // The rest of the line, padded with bytes that are never marked.
        let last = !(!u64::from_le_bytes(*last)).unbounded_shr(64 - 8 * rest.len() as u32);
        let mut start = 0;
        out.clear();
        for (index, word) in
            words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]).enumerate()
        {
            let separators = below(word ^ (EACH * self as u64), 1);
            let mut marks = (separators | below(word, u64::from(b'"') + 1)) & (EACH * 0x80);
            while marks != 0 {
                let end = 8 * index + marks.trailing_zeros() as usize / 8;
                if !self.is(line[end]) || (self == Self::Blanks && end == start) {
                    return false;
                }
                out.push(Field { bytes: &line[start..end], quoted: false });
                (start, marks) = (end + 1, marks & (marks - 1));
            }
        }
        out.push(Field { bytes: &line[start..], quoted: false });
        self != Self::Blanks || start < line.len()
    }

    /// Whether a line holds only blanks, separators and quotes, as a spreadsheet's empty rows do.
    #[inline]
    pub fn is_empty_row(self, line: &[u8]) -> bool {
        line.iter().all(|&byte| byte <= b' ' || byte == self as u8 || byte == b'"')
    }

    #[inline]
    fn is(self, byte: u8) -> bool {
        byte == self as u8 || (self == Self::Blanks && byte == b'\t')
    }

    /// `bytes` without the leading blanks that do not separate.
    #[inline]
    fn skip_padding(self, bytes: &[u8]) -> &[u8] {
        let padding = |byte: u8| byte <= b' ' && (self != Self::Tab || byte != b'\t');
        &bytes[bytes.iter().position(|&byte| !padding(byte)).unwrap_or(bytes.len())..]
    }
}

/// Control characters count as blanks, since fixed-width exports pad with NUL.
#[inline]
pub(super) fn trim(mut bytes: &[u8]) -> &[u8] {
    while let [..=b' ', rest @ ..] | [rest @ .., ..=b' '] = bytes {
        bytes = rest;
    }
    bytes
}

/// One field, without its quotes and outer blanks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Field<'a> {
    pub bytes: &'a [u8],
    quoted: bool,
}

impl<'a> Field<'a> {
    /// The text, or `None` if it is not UTF-8 or holds a NUL.
    #[inline]
    pub fn text(self) -> Option<Cow<'a, str>> {
        let text = str::from_utf8(self.bytes).ok().filter(|_| !self.bytes.contains(&0))?;
        let escaped = self.quoted && self.bytes.contains(&b'"');
        Some(if escaped { text.replace("\"\"", "\"").into() } else { text.into() })
    }

    /// The text, with U+FFFD for whatever `text` would refuse.
    pub fn lossy(self) -> Cow<'a, str> {
        let replaced = || String::from_utf8_lossy(self.bytes).replace('\0', "\u{fffd}").into();
        self.text().unwrap_or_else(replaced)
    }
}

/// The fields of a line that have not been taken yet.
#[derive(Debug, Clone)]
pub struct Fields<'a> {
    rest: Option<&'a [u8]>,
    separator: Separator,
    unclosed: bool,
}

impl<'a> Fields<'a> {
    /// Whether a field taken so far opened a quote that the line does not close.
    pub fn unclosed(&self) -> bool {
        self.unclosed
    }

    /// Takes the remaining fields and counts them, many times faster than one by one.
    pub fn skip_rest(&mut self) -> usize {
        match self.rest {
            Some(rest) if self.separator != Separator::Blanks && memchr(b'"', rest).is_none() => {
                self.rest = None;
                memchr_iter(self.separator as u8, rest).count() + 1
            }
            _ => self.count(),
        }
    }

    /// Takes the next field if `parse`, which gives a value and its length, reads just that field.
    /// This spares a search for the separator.
    #[inline(always)]
    pub(super) fn next_if<T>(&mut self, parse: impl Fn(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        let rest = self.rest?;
        let (value, length) = parse(rest)?;
        match rest.get(length) {
            Some(&byte) if byte != self.separator as u8 => return None,
            Some(_) => self.rest = Some(&rest[length + 1..]),
            None => self.rest = None,
        }
        Some(value)
    }

    fn next_quoted(&mut self, inside: &'a [u8]) -> Field<'a> {
        let mut next = 0;
        while let Some(offset) = inside[next..].iter().position(|&byte| byte == b'"') {
            let (quote, after) = (next + offset, &inside[next + offset + 1..]);
            let adjacent = after.first().is_some_and(|&byte| self.separator.is(byte));
            match if adjacent { after } else { self.separator.skip_padding(after) } {
                [] => self.rest = None,
                [byte, rest @ ..] if self.separator.is(*byte) => self.rest = Some(rest),
                _ => {
                    next = quote + 1 + usize::from(after[0] == b'"');
                    continue;
                }
            }
            return Field { bytes: trim(&inside[..quote]), quoted: true };
        }
        (self.rest, self.unclosed) = (None, true);
        Field { bytes: inside, quoted: true }
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    #[inline]
    fn next(&mut self) -> Option<Field<'a>> {
        let rest = self.separator.skip_padding(self.rest?);
        if let [b'"', inside @ ..] = rest {
            return Some(self.next_quoted(inside));
        }
        // Most fields are too short to repay a call to memchr.
        let end = rest.iter().position(|&byte| self.separator.is(byte));
        self.rest = end.map(|end| &rest[end + 1..]);
        Some(Field { bytes: trim(&rest[..end.unwrap_or(rest.len())]), quoted: false })
    }
}
