//! Numbers, correctly rounded, and missing values.

/// Whether a field stands for a missing value, as R, pandas, Excel, SQL, SAS or VCF write one.
#[inline]
pub fn is_missing(field: &[u8]) -> bool {
    const WORDS: [&[u8]; 9] = [b"", b".", b"NA", b"N/A", b"#NA", b"#N/A", b"<NA>", b"NaN", b"null"];
    // The first byte alone clears nearly every allele, chromosome and ID.
    matches!(field, [] | [b'.' | b'#' | b'<' | b'N' | b'n', ..])
        && WORDS.iter().any(|word| field.eq_ignore_ascii_case(word))
}

/// A file's decimal mark. The other mark is accepted too, except where it could group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Decimal {
    Point = b'.',
    Comma = b',',
}

impl Decimal {
    fn other(self) -> u8 {
        if self == Self::Point { b',' } else { b'.' }
    }

    /// The number in a whole field; NaN for a missing value; `None` for any other text.
    #[inline]
    pub fn parse(self, field: &[u8]) -> Option<f64> {
        if let Ok(value) = fast_float2::parse(field) {
            let doubtful =
                self == Self::Comma && may_group_thousands(field) && !field.contains(&b',');
            return (!doubtful).then_some(value);
        }
        if is_missing(field) {
            return Some(f64::NAN);
        }
        self.with_comma(field).or_else(|| self.printed(field))
    }

    fn with_comma(self, field: &[u8]) -> Option<f64> {
        let comma = field.iter().position(|&byte| byte == b',')?;
        if self == Self::Point && may_group_thousands(field) {
            return None;
        }
        let mut buffer = [0; 64];
        let copy = buffer.get_mut(..field.len())?;
        copy.copy_from_slice(field);
        copy[comma] = b'.';
        fast_float2::parse(copy).ok()
    }

    /// A number as a report prints it: `−0.5`, `2.1 × 10⁻⁸`, or a small bound such as `<1E-16`,
    /// which is taken as the value. A bound such as `<0.05` or `<5` says too little.
    #[cold]
    fn printed(self, field: &[u8]) -> Option<f64> {
        if field.is_ascii() && !field.iter().any(|byte| b"<x*".contains(byte)) {
            return None;
        }
        let text = str::from_utf8(field).ok().filter(|text| text.len() < 64)?.trim();
        let ascii = |letter: char| match "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|digit| digit == letter)
        {
            Some(digit) => char::from(b'0' + digit as u8),
            None if "−–‐‑⁻".contains(letter) => '-',
            None => letter,
        };
        let is_bound = text.starts_with('<');
        let mut text = text.trim_start_matches('<').trim_start().to_owned();
        if let Some((mantissa, power)) = text.split_once(['×', 'x', '*']) {
            // Without a sign or a raised exponent, as in 2x100, it is no power of ten.
            let is_power = |rest: &&str| !rest.starts_with(|letter: char| letter.is_ascii_digit());
            let exponent = power.trim_start().strip_prefix("10").filter(is_power)?;
            text = format!("{}e{}", mantissa.trim_end(), exponent.trim_start_matches('^'));
        }
        let text: String = text.chars().map(ascii).collect();
        let is_plain = text.bytes().all(|byte| b"0123456789.,+-eE".contains(&byte));
        let value = is_plain.then(|| self.parse(text.as_bytes()))??;
        (!is_bound || (0.0..=1e-3).contains(&value)).then_some(value)
    }

    /// The number that `bytes` start with and its length, where that is quick to tell.
    #[inline(always)]
    pub fn parse_start(self, bytes: &[u8]) -> Option<(f64, usize)> {
        let general = || match self {
            Self::Point => fast_float2::parse_partial(bytes).ok(),
            Self::Comma => None,
        };
        fraction(bytes, self as u8).or_else(general)
    }
}

/// How a file writes its numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Marks {
    pub decimal: Decimal,
    /// Whether some fields show `decimal` beyond doubt, and none the other mark.
    pub certain: bool,
}

impl Marks {
    pub fn given(decimal: Decimal) -> Self {
        Self { decimal, certain: true }
    }

    /// The decimal mark is the one that most of `fields` use beyond doubt.
    pub fn of<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Self {
        let (mut points, mut commas) = (0, 0);
        for field in fields.filter(|field| !may_group_thousands(field) && !is_missing(field)) {
            let is_number = Decimal::Point.parse(field).is_some();
            let shows = |decimal: Decimal| match is_number {
                true => field.contains(&(decimal as u8)),
                false => {
                    field.contains(&decimal.other()) && without_groups(field, decimal).is_some()
                }
            };
            points += usize::from(shows(Decimal::Point));
            commas += usize::from(shows(Decimal::Comma));
        }
        let decimal = if commas > points { Decimal::Comma } else { Decimal::Point };
        Self { decimal, certain: (points == 0) != (commas == 0) }
    }

    /// Of `enough` amounts with three decimals some would pass 1,000, which settles the mark. Where
    /// none does, that mark groups thousands.
    pub fn or_of_amounts(self, amounts: &[&[u8]], enough: usize) -> Self {
        let own = Self::of(amounts.iter().copied());
        let groups = |decimal: &Decimal| {
            let marked = amounts.iter().filter(|field| field.contains(&decimal.other()));
            marked.clone().count() >= enough
                && marked.clone().all(|field| may_group_thousands(field))
        };
        match [Decimal::Point, Decimal::Comma].into_iter().find(groups) {
            _ if self.certain => self,
            _ if own.certain => own,
            Some(decimal) => Self { decimal, certain: true },
            None => self,
        }
    }

    /// As [`Decimal::parse`], but thousands may be grouped.
    #[inline]
    pub fn amount(self, field: &[u8]) -> Option<f64> {
        self.decimal.parse(field).or_else(|| self.grouped(field))
    }

    /// A number with its thousands grouped, unless the mark could be a decimal one.
    pub fn grouped(self, field: &[u8]) -> Option<f64> {
        without_groups(field, self.decimal).filter(|_| self.certain || !may_group_thousands(field))
    }
}

/// The value of `1,234.5`, `1 234,5` or `1'234`, by its `decimal` mark.
fn without_groups(field: &[u8], decimal: Decimal) -> Option<f64> {
    let text = str::from_utf8(field).ok().filter(|text| text.len() < 64)?;
    let (sign, text) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let (whole, fraction) = text.split_once(decimal as u8 as char).unwrap_or((text, "0"));
    let marks = [decimal.other() as char, ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'];
    let mut groups = whole.split(whole.chars().find(|letter| marks.contains(letter))?);
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next()?;
    let valid = matches!(first.as_bytes(), [b'1'..=b'9', more @ ..] if more.len() <= 2)
        && groups.all(|group| group.len() == 3 && digits(group))
        && digits(first)
        && digits(fraction);
    let plain = valid.then(|| format!("{}.{fraction}", whole.replace(marks, "")))?;
    plain.parse().ok().map(|value: f64| sign * value)
}

/// Whether a field looks like `1,234` or `12.345`.
pub(super) fn may_group_thousands(field: &[u8]) -> bool {
    let digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    match field.strip_prefix(b"-").unwrap_or(field) {
        [b'1'..=b'9', more @ .., b',' | b'.', a, b, c] => {
            more.len() <= 2 && digits(more) && digits(&[*a, *b, *c])
        }
        _ => false,
    }
}

const POWERS: [u64; 16] = {
    let (mut powers, mut i) = ([1; 16], 1);
    while i < powers.len() {
        powers[i] = 10 * powers[i - 1];
        i += 1;
    }
    powers
};

/// `0.` and up to 15 digits, which is nearly every beta value. The digits and the power of ten are
/// both exact doubles, so their quotient is correctly rounded (Clinger 1990).
#[inline(always)]
fn fraction(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let bytes: &[u8; 18] = bytes.first_chunk()?;
    if bytes[..2] != [b'0', mark] {
        return None;
    }
    let (high, count) = leading_digits(bytes[2..10].try_into().ok()?);
    let (digits, scale, count) = if count < 8 {
        (high, 1e8, count)
    } else {
        let (low, more) = leading_digits(bytes[10..].try_into().ok()?);
        (high * POWERS[7] + low / 10, 1e15, 8 + more)
    };
    (count < 16).then_some((digits as i64 as f64 / scale, 2 + count))
}

/// The leading digits of eight bytes, padded on the right with zeros, and how many there are.
/// All eight are converted at once, as in Lemire (2021), "Number parsing at a gigabyte per second".
#[inline(always)]
fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    const EACH: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(bytes) ^ (EACH * 0x30);
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let values = values & ((others & others.wrapping_neg()) >> 7).wrapping_sub(1);
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, others.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_path_rounds_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let digits: String = (0..random.usize(1..20)).map(|_| random.digit(10)).collect();
            let text = format!("0.{digits}");
            let line = format!("{text},0.123456789012345678");
            let expected = (text.parse().unwrap(), text.len());
            assert_eq!(Decimal::Point.parse_start(line.as_bytes()), Some(expected), "{text}");
        }
    }

    #[test]
    fn the_other_mark_is_taken_only_where_it_cannot_group_thousands() {
        assert_eq!(Decimal::Point.parse(b"0,125"), Some(0.125));
        assert_eq!(Decimal::Point.parse(b"1,234"), None);
        assert_eq!(Decimal::Comma.parse(b"1,234"), Some(1.234));
        assert_eq!(Decimal::Comma.parse(b"1.234"), None);
        assert_eq!(Decimal::Comma.parse(b"-1,5e-2"), Some(-0.015));
        assert_eq!(Decimal::Comma.parse(b"1,2,3"), None);
    }

    #[test]
    fn thousands_are_read_where_the_file_leaves_no_doubt() {
        let marks = |text: &str| Marks::of(text.split('|').map(str::as_bytes));
        assert_eq!(marks("12,345|0.01").grouped(b"12,345"), Some(12345.0));
        assert_eq!(marks("12.345|1.234.567").grouped(b"12.345"), Some(12345.0));
        assert_eq!(marks("12,345").grouped(b"12,345"), None);
        assert_eq!(marks("0.5|0,5").grouped(b"12,345"), None);
        assert_eq!(marks("7").grouped(b"-1,234,567.5"), Some(-1234567.5));
        assert_eq!(marks("0,5").grouped("12\u{a0}345,25".as_bytes()), Some(12345.25));
        for text in ["1,23", "1234,567", "0,123", "1,234 567", "1,234.5x", ",123", "12"] {
            assert_eq!(marks("0.5").grouped(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn printed_forms_are_read_and_wide_bounds_are_not() {
        for text in ["2.1E−08", "2.1 × 10⁻⁸", "2,1x10^-8", "2.1×10–8", "< 2.1e-8", "2.1e-8\u{a0}"]
        {
            assert_eq!(Decimal::Point.parse(text.as_bytes()), Some(2.1e-8), "{text}");
        }
        for text in ["<0.05", "<5", "<", "2x100", "2x10", "10–20", "−", "0.01*"] {
            assert_eq!(Decimal::Point.parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn only_the_known_words_are_missing() {
        for word in ["", "NA", "NaN", "nan", "null", "NULL", "n/a", "#N/A", "."] {
            assert!(Decimal::Point.parse(word.as_bytes()).unwrap().is_nan(), "{word}");
        }
        for word in ["-", "None", "0.5x", "#DIV/0!", "1 2"] {
            assert_eq!(Decimal::Point.parse(word.as_bytes()), None, "{word}");
        }
    }
}
