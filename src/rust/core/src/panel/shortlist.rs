//! What to rank probes by, and the best of them so far.

use std::cmp::Ordering;

use super::contrast::Contrast;
use super::moments::{Lanes, TILE};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    Gap,
    T,
    CohenD,
    Difference,
    /// ANOVA's F, which gives one list for all the types and takes no test.
    F,
}

/// Which end of the statistic comes first. `Either` ranks by its size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Hypo,
    Hyper,
    Either,
}

/// One ranked list for each type.
#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub statistic: Statistic,
    pub direction: Direction,
    pub size: usize,
    /// Whether the type's mean must differ from the rest, in that direction.
    pub signed: bool,
    /// Whether a probe must be significant.
    pub tested: bool,
    pub min_gap: f64,
}

impl Request {
    /// The higher the better; NaN for a probe that may not enter.
    #[inline(always)]
    pub fn scores(&self, contrast: &Contrast) -> Lanes {
        match self.direction {
            Direction::Hypo => self.oriented(contrast, |x| -x),
            Direction::Hyper => self.oriented(contrast, |x| x),
            Direction::Either => self.oriented(contrast, f64::abs),
        }
    }

    #[inline(always)]
    fn oriented(&self, contrast: &Contrast, orient: impl Fn(f64) -> f64) -> Lanes {
        match self.statistic {
            Statistic::T => self.admit(contrast, &orient, |i| orient(contrast.t[i])),
            Statistic::CohenD => self.admit(contrast, &orient, |i| orient(contrast.cohen_d(i))),
            Statistic::Gap => self.admit(contrast, &orient, |i| contrast.gap(i)),
            _ => self.admit(contrast, &orient, |i| orient(contrast.difference[i])),
        }
    }

    #[inline(always)]
    fn admit(
        &self,
        contrast: &Contrast,
        orient: impl Fn(f64) -> f64,
        score: impl Fn(usize) -> f64,
    ) -> Lanes {
        let least = if self.signed { 0.0 } else { f64::NEG_INFINITY };
        let mut scores = [0.0; TILE];
        for (i, out) in scores.iter_mut().enumerate() {
            let score = score(i);
            let fits = (orient(contrast.difference[i]) > least) & (contrast.gap(i) >= self.min_gap);
            *out = if fits { score } else { f64::NAN };
        }
        scores
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub score: f64,
    pub row: usize,
    pub t: f64,
    pub df: f64,
}

/// Best first, and ties in row order. Scores are never NaN.
fn rank_order(a: &Candidate, b: &Candidate) -> Ordering {
    b.score.partial_cmp(&a.score).unwrap_or(Ordering::Equal).then(a.row.cmp(&b.row))
}

/// The best `size` candidates, whatever the order in which they come.
pub struct Shortlist {
    size: usize,
    kept: Vec<Candidate>,
    /// Candidates that may yet prove not significant, and so must push no other out.
    doubtful: Vec<Candidate>,
    /// No lower score can enter.
    floor: f64,
}

impl Shortlist {
    pub fn new(size: usize) -> Self {
        Self { size: size.max(1), kept: Vec::new(), doubtful: Vec::new(), floor: f64::NEG_INFINITY }
    }

    /// The places in `scores` that could enter.
    #[inline(always)]
    pub fn contenders(&self, scores: &Lanes, places: &mut Vec<usize>) {
        const GROUP: usize = 32;
        places.clear();
        for (number, group) in scores.as_chunks::<GROUP>().0.iter().enumerate() {
            if group.iter().fold(false, |any, &score| any | (score >= self.floor)) {
                let all = number * GROUP..(number + 1) * GROUP;
                places.extend(all.filter(|&i| scores[i] >= self.floor));
            }
        }
    }

    pub fn offer(&mut self, candidate: Candidate) {
        self.kept.push(candidate);
        if self.kept.len() / 2 >= self.size {
            self.trim();
        }
    }

    pub fn offer_doubtful(&mut self, candidate: Candidate) {
        self.doubtful.push(candidate);
    }

    fn trim(&mut self) {
        if self.kept.len() >= self.size {
            self.floor = self.kept.select_nth_unstable_by(self.size - 1, rank_order).1.score;
            self.kept.truncate(self.size);
        }
    }

    /// The rows that have not been pushed out yet.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let live = self.kept.iter().chain(&self.doubtful);
        live.map(|candidate| candidate.row)
    }

    pub fn absorb(&mut self, other: Self) {
        self.kept.extend(other.kept);
        self.doubtful.extend(other.doubtful);
    }

    /// The candidates in rank order, and whether any may have been turned away.
    pub fn ranked(mut self) -> (Vec<Candidate>, bool) {
        self.trim();
        let full = self.kept.len() == self.size;
        self.kept.append(&mut self.doubtful);
        self.kept.sort_unstable_by(rank_order);
        (self.kept, full)
    }
}
