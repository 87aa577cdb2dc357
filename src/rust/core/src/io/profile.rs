//! What the first cells of a column hold, whether it is in a file or in memory.

use super::number::{Marks, may_group_thousands};

#[derive(Debug, Clone, Copy, Default)]
pub struct Profile {
    numbers: usize,
    words: usize,
    fractional: bool,
    /// The size of the largest number.
    pub largest: f64,
}

impl Profile {
    /// Counts a cell of text, and gives its number: NaN for a missing value or a word.
    pub fn add_text(&mut self, cell: &[u8], marks: Marks) -> f64 {
        // Whichever mark `1,234` has, it is a number, and reading its column will report the doubt.
        let doubtful = || {
            let digits = cell.iter().filter(|byte| byte.is_ascii_digit());
            let grouped = digits.fold(0.0, |sum, digit| 10.0 * sum + f64::from(digit - b'0'));
            may_group_thousands(cell).then_some(grouped)
        };
        let value = marks.amount(cell).or_else(doubtful);
        self.words += usize::from(value.is_none());
        self.add(value.unwrap_or(f64::NAN))
    }

    /// Counts a number, and gives it back.
    pub fn add(&mut self, value: f64) -> f64 {
        if !value.is_nan() {
            self.numbers += 1;
            self.largest = self.largest.max(value.abs());
            self.fractional |= value != value as i64 as f64;
        }
        value
    }

    pub fn is_text(&self) -> bool {
        self.words > self.numbers
    }

    /// Whether the numbers could count something. Calls of 0 and 1 do not.
    pub fn is_whole(&self) -> bool {
        !self.fractional && self.largest > 1.0
    }

    pub fn is_empty(&self) -> bool {
        self.words + self.numbers == 0
    }

    /// Whether the cells may be IDs or positions, whose spelling matters.
    pub fn may_name(&self) -> bool {
        self.words > 0 || !self.fractional
    }
}
