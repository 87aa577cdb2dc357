//! Probe IDs: the one rule for what names a probe, and for the suffixes of newer arrays.

/// What a probe measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `cg00000029`. The mouse array also has CpGs called `mu` (mapped to several places), `rp`
    /// (in repeats) and `uk` (not mapped).
    Cpg,
    /// A cytosine outside a CpG: `ch.1.839062R`, or `ch` and eight digits.
    Cph,
    /// `rs10033147`.
    Snp,
    /// A somatic variant: `nv-GRCh38-chr1-114713908-114713908-T-C`, in which R may have turned the
    /// hyphens into dots.
    Variant,
    /// `ctl_10609447_NEGATIVE`.
    Control,
}

impl Kind {
    /// The kind of probe that `id` names, with or without a suffix. Samples are often called `ch1`
    /// or `uk12`, so those prefixes count only before eight digits.
    #[inline]
    pub fn of(id: &[u8]) -> Option<Self> {
        let numbered = || id.get(2..10).is_some_and(|code| code.iter().all(u8::is_ascii_digit));
        match id {
            [b'c', b'g', b'0'..=b'9', ..] => Some(Self::Cpg),
            [b'm', b'u', ..] | [b'r', b'p', ..] | [b'u', b'k', ..] if numbered() => Some(Self::Cpg),
            [b'c', b'h', b'.', b'0'..=b'9' | b'X' | b'Y' | b'M', ..] => Some(Self::Cph),
            [b'c', b'h', ..] if numbered() => Some(Self::Cph),
            [b'r', b's', b'0'..=b'9', ..] => Some(Self::Snp),
            _ if id.starts_with(b"nv-") || id.starts_with(b"nv.GRC") => Some(Self::Variant),
            _ if id.starts_with(b"ctl_") => Some(Self::Control),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpg => "cpg",
            Self::Cph => "cph",
            Self::Snp => "snp",
            Self::Variant => "variant",
            Self::Control => "control",
        }
    }
}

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
    use super::{Kind, site};

    #[test]
    fn each_prefix_has_its_kind() {
        let cases = [
            ("cg00000029 cg00000029_TC21 mu00012345_BC11 rp00012345 uk00012345", Some(Kind::Cpg)),
            ("ch.1.839062R ch.X.97129969R_BC21 ch12345678_TC21", Some(Kind::Cph)),
            ("rs10033147 rs10033147_BC11", Some(Kind::Snp)),
            ("nv-GRCh38-chr1-100-100-T-C_BC11 nv.GRCh38.chr1.100.100.T.C", Some(Kind::Variant)),
            ("ctl_10609447 ctl_10609447_NEGATIVE", Some(Kind::Control)),
            ("cg cgi chr1:100 ch1 uk12 mu1 rsid nv.1 control_1 NA ", None),
        ];
        for (ids, kind) in cases {
            ids.split(' ').for_each(|id| assert_eq!(Kind::of(id.as_bytes()), kind, "{id}"));
        }
    }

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
