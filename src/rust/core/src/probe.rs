//! Probe IDs.

/// The site that an EPICv2 or MSA probe measures: `cg00000029` for `cg00000029_TC21`.
///
/// The suffix is the strand (`T`, `B`), the conversion (`C`, `O`), the design type (1, 2) and a
/// replicate number. Any other ID gives `None`.
#[inline]
pub fn site(id: &[u8]) -> Option<&[u8]> {
    let digits = id.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match id.split_at(id.len() - digits) {
        ([site @ .., b'_', b'T' | b'B', b'C' | b'O'], [b'1' | b'2', _, ..]) if !site.is_empty() => {
            Some(site)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::site;

    #[test]
    fn only_array_suffixes_are_cut() {
        assert_eq!(site(b"cg00000029_TC21"), Some(&b"cg00000029"[..]));
        assert_eq!(site(b"cg06373096_TC110"), Some(&b"cg06373096"[..]));
        assert_eq!(site(b"ch.1.5_BO11"), Some(&b"ch.1.5"[..]));
        for id in ["cg00000029", "chr1_100_200", "R_17", "x_TC31", "x_TC2", "_TC21", "", "21"] {
            assert_eq!(site(id.as_bytes()), None, "{id}");
        }
    }
}
