//! Predicted methylation, X w, for every model of every CpG. Each test is built on this.

use std::ops::Range;

use super::bed::Bed;
use super::dosages::Dosages;
use crate::linalg::kernels::dot;
use crate::{Job, Result, memory};

/// Sparse SNP weights, and where their variants are among the genotypes.
pub struct Models<'a> {
    /// For each CpG, the entries of each of its models.
    pub cpgs: Vec<Vec<Range<usize>>>,
    /// For each entry, its variant (counted from 1, as stored) and its weight.
    pub variant: &'a [i32],
    pub weight: &'a [f64],
    /// For each variant, its row among the genotypes and the sign that aligns it.
    pub aligned: Vec<Option<(u32, f32)>>,
    /// Weights are per allele, rather than per SD of genotype.
    pub per_allele: bool,
}

/// One SNP of one model.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    /// Its row among all genotypes at first, and among those read for the block after that.
    snp: u32,
    pub variant: u32,
    /// Per SD of the counted allele.
    pub weight: f64,
}

/// A CpG's models. Each has its usable terms in order of SNP: those that are aligned, not repeated,
/// and variable among the genotypes.
pub struct Cpg<'a> {
    pub index: usize,
    pub models: &'a [Vec<Term>],
    dosages: &'a Dosages,
}

impl Models<'_> {
    fn terms(&self, entries: &Range<usize>) -> Vec<Term> {
        let mut terms = Vec::with_capacity(entries.len());
        for (&variant, weight) in
            self.variant[entries.clone()].iter().zip(&self.weight[entries.clone()])
        {
            let variant = variant as u32 - 1;
            if let Some((snp, sign)) = self.aligned[variant as usize] {
                terms.push(Term { snp, variant, weight: f64::from(sign) * weight });
            }
        }
        if terms.is_sorted_by(|a, b| a.snp < b.snp) {
            return terms;
        }
        terms.sort_by_key(|term| term.snp);
        let agree = |terms: &&[Term]| terms.iter().all(|term| term.weight == terms[0].weight);
        terms.chunk_by(|a, b| a.snp == b.snp).filter(agree).map(|terms| terms[0]).collect()
    }

    fn some_row(&self, cpg: usize) -> Option<u32> {
        let mut entries = self.cpgs[cpg].iter().flat_map(Range::clone);
        entries.find_map(|entry| Some(self.aligned[self.variant[entry] as usize - 1]?.0))
    }

    /// Applies `work` to every CpG, and gives the results in order. Neighbours go in blocks, and
    /// a block's genotypes are read once.
    pub fn map<Scratch, T: Send>(
        &self,
        bed: &Bed,
        job: &Job,
        scratch: impl Fn() -> Scratch + Sync + Send,
        work: impl Fn(&mut Scratch, Cpg) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        let mut order: Vec<usize> = (0..self.cpgs.len()).collect();
        order.sort_by_cached_key(|&cpg| self.some_row(cpg));
        job.expect(order.len());
        let blocks = order.chunks((40_000 / bed.people().max(1)).clamp(1, 64));
        let results = job.map(blocks, scratch, |space, block| {
            let terms_of =
                |&cpg: &usize| self.cpgs[cpg].iter().map(|model| self.terms(model)).collect();
            let mut cpgs: Vec<Vec<Vec<Term>>> = block.iter().map(terms_of).collect();
            let dosages = self.read_block(&mut cpgs, bed)?;
            let each = block.iter().zip(&cpgs).map(|(&index, models)| {
                job.check()?;
                job.advance(1);
                Ok((index, work(space, Cpg { index, models, dosages: &dosages })?))
            });
            each.collect::<Result<Vec<_>>>()
        })?;
        let mut results: Vec<_> = results.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Reads a block's genotypes, points its terms at them, and drops those of constant SNPs.
    fn read_block(&self, cpgs: &mut [Vec<Vec<Term>>], bed: &Bed) -> Result<Dosages> {
        let rows = RowSet::new(cpgs.iter().flatten());
        let bytes = rows.members.len() as f64 * Dosages::bytes(bed.people());
        memory::require(bytes, "Scoring one CpG", "Use fewer people or fewer `threads`.")?;
        let genotypes = bed.read(&rows.members)?;
        for terms in cpgs.iter_mut().flatten() {
            terms.retain_mut(|term| {
                term.snp = rows.place(term.snp);
                let sd = genotypes.moments(term.snp as usize).sd;
                term.weight *= if self.per_allele { sd } else { 1.0 };
                sd > 0.0
            });
        }
        Ok(Dosages::new(genotypes, rows.members.len()))
    }
}

/// The rows that some models use. A bit for each row of their range finds them without a sort.
struct RowSet {
    members: Vec<usize>,
    first: u32,
    /// For each 64 rows, which are members, and how many members come before.
    words: Vec<(u64, u32)>,
}

impl RowSet {
    fn new<'a>(models: impl Iterator<Item = &'a Vec<Term>> + Clone) -> Self {
        let first = models.clone().filter_map(|terms| Some(terms.first()?.snp)).min().unwrap_or(0);
        let last = models.clone().filter_map(|terms| Some(terms.last()?.snp)).max().unwrap_or(0);
        let mut words = vec![(0_u64, 0); (last - first) as usize / 64 + 1];
        for offset in models.flatten().map(|term| term.snp - first) {
            words[offset as usize / 64].0 |= 1 << (offset % 64);
        }
        let mut members = Vec::new();
        for (index, (bits, before)) in words.iter_mut().enumerate() {
            *before = members.len() as u32;
            let mut left = *bits;
            while left != 0 {
                members.push(first as usize + 64 * index + left.trailing_zeros() as usize);
                left &= left - 1;
            }
        }
        Self { members, first, words }
    }

    fn place(&self, row: u32) -> u32 {
        let offset = row - self.first;
        let (bits, before) = self.words[offset as usize / 64];
        before + (bits & !(u64::MAX << (offset % 64))).count_ones()
    }
}

/// One model's score for each person. It is kept between models for its memory.
#[derive(Default)]
pub struct Score {
    values: Vec<f64>,
    /// (SNP, weight per allele), for the terms that were used.
    terms: Vec<(usize, f64)>,
    squared_weights: f64,
}

impl Score {
    /// Scores everyone on `terms`, which are some of those of one of the CpG's models.
    pub fn compute<'a>(&mut self, cpg: &Cpg, terms: impl IntoIterator<Item = &'a Term>) {
        let genotypes = &cpg.dosages.genotypes;
        self.terms.clear();
        self.squared_weights = 0.0;
        for term in terms {
            let snp = term.snp as usize;
            self.terms.push((snp, term.weight / genotypes.moments(snp).sd));
            self.squared_weights += term.weight * term.weight;
        }
        self.values.resize(cpg.dosages.padded_people(), 0.0);
        cpg.dosages.sum(&self.terms, &mut self.values);
        self.values.truncate(genotypes.people());
    }

    pub fn used(&self) -> usize {
        self.terms.len()
    }

    /// Centred.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// w'Cw, the mean square of the score; `None` if that is zero to rounding.
    pub fn variance(&self) -> Option<f64> {
        let variance = dot(&self.values, &self.values) / self.values.len() as f64;
        (variance > 1e-20 * self.squared_weights).then_some(variance)
    }
}
