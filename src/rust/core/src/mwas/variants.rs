//! Lists of genetic variants, packed so that ten million of them cost little time or memory.

use std::slice::from_ref;

use crate::io::Held;
use crate::{Error, Job, Result};

/// A place on the genome. 0 stands for an unknown chromosome or position.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub chromosome: u32,
    pub position: u32,
}

impl Site {
    pub fn is_known(self) -> bool {
        self.chromosome != 0 && self.position != 0
    }

    /// The site in an ID such as `1:598941:G:A`, `chr1_598941_G_A_b38` or `chr1:598941:SNP`.
    pub fn in_id(id: &[u8]) -> Option<Self> {
        let mut parts = id_parts(id);
        let chromosome = chromosome_number(parts.next()?);
        let site = Self { chromosome, position: whole_number(parts.next()?)? };
        site.is_known().then_some(site)
    }
}

pub fn id_parts(id: &[u8]) -> impl Iterator<Item = &[u8]> {
    id.split(|byte| matches!(byte, b':' | b'_'))
}

fn whole_number(text: &[u8]) -> Option<u32> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| u32::from(byte - b'0'));
    let number = text.iter().try_fold(0u32, |sum, b| sum.checked_mul(10)?.checked_add(digit(b)?));
    number.filter(|&number| number <= i32::MAX as u32)
}

/// PLINK's numbers: X is 23, Y is 24 and the mitochondrion 26. Other contigs are unknown.
pub fn chromosome_number(name: &[u8]) -> u32 {
    Numbering::Plink.chromosome(name)
}

/// Programs differ on what chromosome 25 is.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// The pseudo-autosomal region, which has X's positions.
    #[default]
    Plink,
    /// The mitochondrion.
    GwasSsf,
}

impl Numbering {
    pub fn of_code(self, code: u32) -> u32 {
        match (code, self) {
            (25, Self::Plink) => 23,
            (25, Self::GwasSsf) => 26,
            _ => code,
        }
    }

    pub fn chromosome(self, name: &[u8]) -> u32 {
        let prefixed = name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"chr"));
        let name = if prefixed { &name[3..] } else { name };
        let as_float = || {
            let number: f64 = fast_float2::parse(name).ok()?;
            (number == f64::from(number as u16)).then_some(number as u32)
        };
        match whole_number(name).or_else(as_float) {
            Some(code) => self.of_code(code),
            None => match name.to_ascii_uppercase().as_slice() {
                b"X" | b"XY" | b"PAR1" | b"PAR2" => 23,
                b"Y" => 24,
                b"M" | b"MT" => 26,
                _ => 0,
            },
        }
    }
}

/// An absent ID or allele is empty.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant<'a> {
    pub id: &'a [u8],
    pub site: Site,
    pub effect: &'a [u8],
    pub other: &'a [u8],
}

impl<'a> Variant<'a> {
    pub fn is_named(&self) -> bool {
        !self.id.is_empty() || self.site.is_known()
    }

    /// Takes the site from the ID where it is not given, and drops placeholders.
    pub fn new(id: &'a [u8], site: Site, effect: &'a [u8], other: &'a [u8]) -> Self {
        let given = |text: &'a [u8]| if matches!(text, b"." | b"0") { &[] } else { text };
        let site = if site.is_known() { site } else { Site::in_id(id).unwrap_or(site) };
        Self { id: given(id), site, effect: given(effect), other: given(other) }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Variants {
    /// The ID, the effect allele and the other allele of each variant, each ended by a NUL.
    text: Vec<u8>,
    ends: Vec<usize>,
    sites: Vec<Site>,
}

impl Variants {
    /// The inverse of `text` and `sites`.
    pub fn from_parts(text: Vec<u8>, sites: Vec<Site>) -> Result<Self> {
        let ends = third_nuls(&text, sites.len());
        if ends.len() != sites.len() {
            return Err(Error::new("format", "A list of variants is damaged. Read it in again."));
        }
        Ok(Self { text, ends, sites })
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    pub fn len(&self) -> usize {
        self.sites.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// These variants, each with a few numbers, and `more` bytes are held now and then copied twice.
    pub fn count_in(&self, held: Option<&Held>, more: usize) -> Result<()> {
        let bytes = self.text.len() + 32 * self.len() + more;
        held.map_or(Ok(()), |held| held.add(bytes + bytes / 2, 2 * bytes))
    }

    /// Alleles are stored in upper case.
    pub fn push(&mut self, variant: Variant) {
        self.text.extend(variant.id.iter().map(|&byte| byte.max(1)));
        for allele in [variant.effect, variant.other] {
            self.text.push(0);
            self.text.extend(allele.iter().map(|byte| byte.to_ascii_uppercase().max(1)));
        }
        self.text.push(0);
        self.ends.push(self.text.len());
        self.sites.push(variant.site);
    }

    pub fn append(&mut self, other: &Self) {
        let offset = self.text.len();
        self.text.extend_from_slice(&other.text);
        self.ends.extend(other.ends.iter().map(|end| end + offset));
        self.sites.extend_from_slice(&other.sites);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Variant<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let (text, site) = (&self.text[start..self.ends[index] - 1], self.sites[index]);
        if let [id @ .., 0, effect, 0, other] = text {
            return Variant { id, site, effect: from_ref(effect), other: from_ref(other) };
        }
        // From the end, as alleles are shorter than IDs.
        let mut parts = text.rsplitn(3, |&byte| byte == 0);
        let mut next = || parts.next().unwrap_or_default();
        let (other, effect, id) = (next(), next(), next());
        Variant { id, site, effect, other }
    }

    pub fn iter(&self) -> impl Iterator<Item = Variant<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The different variants in order of appearance, and the place of each variant among them.
    pub fn distinct(&self, job: &Job) -> Result<(Self, Vec<usize>)> {
        let mut seen = foldhash::HashMap::default();
        seen.reserve(self.len().min(1 << 22));
        let mut distinct = Self::default();
        let place = |variant| {
            job.check()?;
            Ok(*seen.entry(variant).or_insert_with(|| {
                distinct.push(variant);
                distinct.len() - 1
            }))
        };
        let places = self.iter().map(place).collect::<Result<_>>()?;
        Ok((distinct, places))
    }
}

/// The place after every third NUL, of which about `expected` are looked for.
fn third_nuls(text: &[u8], expected: usize) -> Vec<usize> {
    const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    // A bit for each of eight bytes, set if it is 0 (Warren, Hacker's Delight, section 6-1).
    let nuls_in = |bytes: &[u8; 8]| {
        let word = u64::from_le_bytes(*bytes);
        let high_bits = !(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
        (high_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    let (lines, rest) = text.as_chunks::<64>();
    let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(1));
    let (mut ends, mut seen) = (vec![0; expected + 1], 0);
    for (index, line) in lines.iter().chain([&last]).enumerate() {
        let mut nuls = line.as_chunks().0.iter().rfold(0, |nuls, bytes| nuls << 8 | nuls_in(bytes));
        while nuls != 0 {
            ends[expected.min(seen / 3)] = 64 * index + nuls.trailing_zeros() as usize + 1;
            (nuls, seen) = (nuls & (nuls - 1), seen + 1);
        }
    }
    ends.truncate(seen / 3);
    ends
}

impl<'a> FromIterator<Variant<'a>> for Variants {
    fn from_iter<I: IntoIterator<Item = Variant<'a>>>(variants: I) -> Self {
        let mut list = Self::default();
        variants.into_iter().for_each(|variant| list.push(variant));
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_found_in_every_usual_form_of_id() {
        for id in ["1:598941:G:A", "chr1_598941_G_A_b38", "chr1:598941_G_A", "Chr1:598941:SNP"] {
            assert_eq!(Site::in_id(id.as_bytes()), Some(Site { chromosome: 1, position: 598941 }));
        }
        assert_eq!(Site::in_id(b"X:5"), Site::in_id(b"23:5"));
        for id in ["rs123", "snp_12", "1:", "1:99999999999", ""] {
            assert_eq!(Site::in_id(id.as_bytes()), None);
        }
    }

    #[test]
    fn packed_variants_come_back_as_they_went_in() {
        let site = Site { chromosome: 2, position: 7 };
        let given = [Variant::new(b"rs1", site, b"AT", b"A"), Variant::new(b".", site, b"C", b"")];
        let list: Variants = given.into_iter().collect();
        let again = Variants::from_parts(list.text().to_vec(), list.sites().to_vec()).unwrap();
        assert!(again.iter().eq(given));
    }
}
