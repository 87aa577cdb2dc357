//! The allele harmoniser: every source of variants is aligned to a panel here.

use super::lookup::Lookup;
use super::variants::{Site, Variant, Variants};
use crate::{Job, Result};

/// What became of one of a source's variants. The first four are matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Same,
    Swapped,
    Strand,
    StrandSwapped,
    /// An A/T or C/G pair whose strand is not known.
    Ambiguous,
    Mismatch,
    Indel,
    NoAllele,
    NoValue,
    Absent,
    /// The panel has this ID at another site.
    Moved,
    Repeated,
    Conflicting,
}

impl Outcome {
    pub const COUNT: usize = Self::Conflicting as usize + 1;
    /// In the order of the variants.
    pub const NAMES: [&str; Self::COUNT] = [
        "same",
        "swapped",
        "strand",
        "strand_swapped",
        "ambiguous",
        "mismatch",
        "indel",
        "no_allele",
        "no_value",
        "absent",
        "moved",
        "repeated",
        "conflicting",
    ];

    /// What turns the source's effect into that of the panel's counted allele.
    pub fn sign(self) -> Option<f64> {
        match self {
            Self::Same | Self::Strand => Some(1.0),
            Self::Swapped | Self::StrandSwapped => Some(-1.0),
            _ => None,
        }
    }
}

/// What to do with A/T and C/G pairs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Palindromes {
    /// Keep them if the source's other SNPs show that it is on the panel's strand.
    Auto,
    Keep,
    Drop,
}

impl Palindromes {
    /// `informative` SNPs showed their strand, and `complemented` of those the other one.
    pub fn kept(self, informative: usize, complemented: usize) -> bool {
        match self {
            Self::Auto => informative >= 100 && complemented * 100 < informative,
            Self::Keep => true,
            Self::Drop => false,
        }
    }
}

/// How a variant was found. A source from another genome build shows in the counts of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    None,
    Id,
    IdAndSite,
    Site,
}

#[derive(Debug, Clone, Copy)]
pub struct Match {
    /// The panel's row, unless the route is `None`.
    pub row: u32,
    pub outcome: Outcome,
    pub route: Route,
    pub palindromic: bool,
    /// The alleles fit the panel's other strand only.
    pub complemented: bool,
}

impl Match {
    pub fn dropped(outcome: Outcome) -> Self {
        Self { row: 0, outcome, route: Route::None, palindromic: false, complemented: false }
    }

    /// Whether the alleles say which strand the source is on.
    pub fn shows_strand(&self) -> bool {
        !self.palindromic && (self.complemented || self.outcome.sign().is_some())
    }
}

/// A, C, G and T as 0 to 3, so that the complement of a base is 3 minus it.
fn base(allele: &[u8]) -> Option<u8> {
    // A table, as no processor could predict a branch on a base.
    static BASES: [Option<u8>; 256] = {
        let (mut table, mut i) = ([None; 256], 0);
        while i < 8 {
            table[b"ACGTacgt"[i] as usize] = Some(i as u8 % 4);
            i += 1;
        }
        table
    };
    if let [letter] = allele { BASES[usize::from(*letter)] } else { None }
}

pub struct Harmoniser<'a> {
    pub panel: Lookup<'a>,
    /// False for a source on another genome build.
    pub use_sites: bool,
    /// The source names no other allele, as PLINK 1's regressions do.
    pub one_allele: bool,
}

impl Harmoniser<'_> {
    /// Palindromic pairs are matched as written: their fate needs the whole source.
    pub fn find(&self, variant: Variant) -> Match {
        if variant.effect.is_empty() || (variant.other.is_empty() && !self.one_allele) {
            return Match::dropped(Outcome::NoAllele);
        }
        let other = base(variant.other);
        let Some(effect) = base(variant.effect).filter(|_| other.is_some() || self.one_allele)
        else {
            return Match::dropped(Outcome::Indel);
        };
        let panel = self.panel.variants;
        let has_id =
            |row: &u32| !variant.id.is_empty() && panel.get(*row as usize).id == variant.id;
        let here = if self.use_sites { self.panel.at_site(variant.site) } else { &[] };
        let named;
        let (route, rows) = if here.iter().any(has_id) {
            (Route::IdAndSite, here)
        } else if !here.is_empty() && Site::in_id(variant.id) == Some(variant.site) {
            (Route::Site, here)
        } else if let Some(row) = self.panel.with_id(variant.id) {
            named = [row];
            let site = panel.sites()[row as usize];
            let compared = self.use_sites && site.is_known() && variant.site.is_known();
            if compared && site != variant.site {
                return Match { row, route: Route::Id, ..Match::dropped(Outcome::Moved) };
            }
            let rows = if site.is_known() { self.panel.at_site(site) } else { &named };
            (if compared { Route::IdAndSite } else { Route::Id }, rows)
        } else {
            (Route::Site, here)
        };
        let compare = |&row: &u32| compare(effect, other, panel.get(row as usize), row, route);
        match rows {
            [] => Match::dropped(Outcome::Absent),
            [row] => compare(row),
            // One allele cannot choose between the variants of a site; only an ID can.
            _ if self.one_allele => {
                let any_named = rows.iter().any(has_id);
                let named = rows.iter().filter(|row| !any_named || has_id(row));
                let mut fitting = named.map(compare).filter(|found| found.outcome.sign().is_some());
                match (fitting.next(), fitting.next()) {
                    (Some(found), None) => found,
                    _ => Match::dropped(Outcome::Mismatch),
                }
            }
            _ => {
                let rank = |found: &Match| (found.outcome as u8 / 2, !has_id(&found.row));
                rows.iter().map(compare).min_by_key(rank).expect("there are rows")
            }
        }
    }

    /// Aligns a whole source. With `values` (its z-scores), rows without a finite one are dropped,
    /// and of several rows for one variant, one is kept if they agree and none otherwise.
    pub fn align(
        &self,
        source: &Variants,
        values: Option<&[f64]>,
        palindromes: Palindromes,
        job: &Job,
    ) -> Result<Vec<Match>> {
        const PIECE: usize = 1 << 15;
        let mut matches = vec![Match::dropped(Outcome::NoValue); source.len()];
        job.expect(source.len());
        let find_piece = |(): &mut (), (piece, out): (usize, &mut [Match])| {
            job.advance(out.len());
            for (index, found) in (piece * PIECE..).zip(out) {
                if values.is_none_or(|values| values[index].is_finite()) {
                    *found = self.find(source.get(index));
                }
            }
            Ok(())
        };
        job.map(matches.chunks_mut(PIECE).enumerate(), || (), find_piece)?;
        let mut strands = Strands::new(self.panel.variants.len());
        matches.iter().for_each(|found| strands.add(found));
        if !strands.keeps(palindromes) {
            let pairs = matches.iter_mut().filter(|found| found.palindromic);
            pairs.for_each(|found| found.outcome = Outcome::Ambiguous);
        }
        if let Some(values) = values {
            settle_repeats(&mut matches, values, self.panel.variants.len());
        }
        Ok(matches)
    }
}

fn compare(effect: u8, other: Option<u8>, counted: Variant, row: u32, route: Route) -> Match {
    let mut found = Match { row, route, ..Match::dropped(Outcome::Mismatch) };
    let (Some(a1), Some(a2)) = (base(counted.effect), base(counted.other)) else { return found };
    let fits = |a: u8, b: u8| effect == a && other.is_none_or(|other| other == b);
    if fits(a1, a2) || fits(a2, a1) {
        found.outcome = if effect == a1 { Outcome::Same } else { Outcome::Swapped };
        found.palindromic = a1 + a2 == 3;
    } else if fits(3 - a1, 3 - a2) || fits(3 - a2, 3 - a1) {
        found.complemented = true;
        if other.is_some() {
            found.outcome = if effect == 3 - a1 { Outcome::Strand } else { Outcome::StrandSwapped };
        }
    }
    found
}

/// The strand on which a source gave each of the panel's SNPs, however often it gave them.
pub struct Strands(Vec<u8>);

impl Strands {
    pub fn new(panel_rows: usize) -> Self {
        Self(vec![0; panel_rows])
    }

    pub fn add(&mut self, found: &Match) {
        if found.shows_strand() {
            self.0[found.row as usize] |= 1 << u8::from(found.complemented);
        }
    }

    pub fn keeps(&self, palindromes: Palindromes) -> bool {
        let count = |least: u8| self.0.iter().filter(|&&seen| seen >= least).count();
        palindromes.kept(count(1), count(2))
    }
}

fn settle_repeats(matches: &mut [Match], values: &[f64], panel_rows: usize) {
    const UNSEEN: u32 = u32::MAX;
    let mut first = vec![UNSEEN; panel_rows];
    let mut conflicts = vec![false; panel_rows];
    for index in 0..matches.len() {
        let signed = |index: usize| matches[index].outcome.sign().map(|sign| sign * values[index]);
        let (Some(value), row) = (signed(index), matches[index].row as usize) else { continue };
        if first[row] == UNSEEN {
            first[row] = index as u32;
        } else {
            conflicts[row] |= signed(first[row] as usize) != Some(value);
            matches[index].outcome = Outcome::Repeated;
        }
    }
    let matched = |outcome: Outcome| outcome.sign().is_some() || outcome == Outcome::Repeated;
    for found in matches.iter_mut().filter(|m| matched(m.outcome) && conflicts[m.row as usize]) {
        found.outcome = Outcome::Conflicting;
    }
}

/// The outcomes of a source, and the evidence on its genome build.
#[derive(Debug, Default, Clone)]
pub struct Tally {
    pub outcomes: [usize; Outcome::COUNT],
    /// Variants whose ID the panel has at the same site.
    pub confirmed: usize,
    /// Variants found by their site alone, and those of them whose alleles do not fit.
    pub by_site: usize,
    pub by_site_mismatched: usize,
    /// A few variants that speak of another build, with the panel's rows for them.
    pub examples: Variants,
    pub example_rows: Vec<usize>,
}

impl Tally {
    #[inline]
    pub fn add<'a>(&mut self, found: &Match, variant: impl FnOnce() -> Variant<'a>) {
        let misfit = found.route == Route::Site && found.outcome == Outcome::Mismatch;
        self.outcomes[found.outcome as usize] += 1;
        self.confirmed += usize::from(found.route == Route::IdAndSite);
        self.by_site += usize::from(found.route == Route::Site);
        self.by_site_mismatched += usize::from(misfit);
        let moved = found.outcome == Outcome::Moved;
        if (moved && self.outcomes[Outcome::Moved as usize] <= 3)
            || (misfit && self.by_site_mismatched <= 3)
        {
            self.examples.push(variant());
            self.example_rows.push(found.row as usize);
        }
    }
}
