//! Predicted methylation, X w, for every model of every CpG. Each test is built on this.

use std::ops::Range;

use pulp::Simd;

use super::bed::{Bed, Genotypes};
use crate::linalg::kernels::add_scaled_with;
use crate::{Job, Result};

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
    pub model: u32,
    pub variant: u32,
    /// Per SD of the counted allele.
    pub weight: f64,
}

/// A CpG's usable terms, in order of SNP: aligned, not repeated, and variable among the genotypes.
pub struct Cpg<'a> {
    pub index: usize,
    pub models: usize,
    pub terms: &'a [Term],
    genotypes: &'a Genotypes,
}

impl Models<'_> {
    fn terms(&self, cpg: usize) -> Vec<Term> {
        let mut terms = Vec::with_capacity(self.cpgs[cpg].iter().map(Range::len).sum());
        for (model, entries) in (0..).zip(&self.cpgs[cpg]) {
            for entry in entries.clone() {
                let variant = self.variant[entry] as u32 - 1;
                if let Some((snp, sign)) = self.aligned[variant as usize] {
                    let weight = f64::from(sign) * self.weight[entry];
                    terms.push(Term { snp, model, variant, weight });
                }
            }
        }
        terms.sort_by_key(|term| term.snp);
        let repeat = |a: &Term, b: &Term| (a.snp, a.model) == (b.snp, b.model);
        if terms.windows(2).any(|pair| repeat(&pair[0], &pair[1])) {
            let agree = |terms: &&[Term]| terms.iter().all(|term| term.weight == terms[0].weight);
            terms = terms.chunk_by(repeat).filter(agree).map(|terms| terms[0]).collect();
        }
        terms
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
        work: impl Fn(&mut Scratch, Cpg) -> T + Sync + Send,
    ) -> Result<Vec<T>> {
        let mut order: Vec<usize> = (0..self.cpgs.len()).collect();
        order.sort_by_cached_key(|&cpg| self.some_row(cpg));
        job.expect(order.len());
        let blocks = order.chunks((40_000 / bed.people().max(1)).clamp(1, 64));
        let results = job.map(blocks, scratch, |space, block| {
            let mut terms: Vec<_> = block.iter().map(|&cpg| self.terms(cpg)).collect();
            let snps = terms.iter().flat_map(|terms| terms.chunk_by(|a, b| a.snp == b.snp));
            let mut rows: Vec<usize> = snps.map(|terms| terms[0].snp as usize).collect();
            rows.sort_unstable();
            rows.dedup();
            let genotypes = bed.read(&rows)?;
            let each = block.iter().zip(&mut terms).map(|(&index, terms)| {
                job.check()?;
                self.place(terms, &rows, &genotypes);
                job.advance(1);
                let models = self.cpgs[index].len();
                Ok((index, work(space, Cpg { index, models, terms, genotypes: &genotypes })))
            });
            each.collect::<Result<Vec<_>>>()
        })?;
        let mut results: Vec<_> = results.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Points the terms at the block's genotypes, and drops those of constant SNPs.
    fn place(&self, terms: &mut Vec<Term>, rows: &[usize], genotypes: &Genotypes) {
        let mut at = terms.first().map_or(0, |t| rows.partition_point(|&row| row < t.snp as usize));
        terms.retain_mut(|term| {
            while rows[at] < term.snp as usize {
                at += 1;
            }
            let sd = genotypes.moments(at).sd;
            term.snp = at as u32;
            term.weight *= if self.per_allele { sd } else { 1.0 };
            sd > 0.0
        });
    }
}

/// The scores of one CpG's models. It is kept between CpGs for its memory.
#[derive(Default)]
pub struct Scores {
    values: Vec<f64>,
    /// Where the first column starts, and the distance between columns. Both keep columns on
    /// cache lines, as a vector that straddles two takes twice as long to store.
    start: usize,
    stride: usize,
    people: usize,
    /// For each model, the SNPs used and the sum of their squared weights.
    pub used: Vec<usize>,
    squared_weights: Vec<f64>,
}

impl Scores {
    /// Scores everyone on the terms for which `include`, given a term's place, is true.
    pub fn compute(&mut self, cpg: &Cpg, include: impl Fn(usize) -> bool) {
        self.people = cpg.genotypes.people();
        self.stride = self.people.next_multiple_of(8);
        self.values.clear();
        self.values.resize((cpg.models + 1) * self.stride + 8, 0.0);
        self.start = self.values.as_ptr().align_offset(64).min(8);
        self.used.clear();
        self.used.resize(cpg.models, 0);
        self.squared_weights.clear();
        self.squared_weights.resize(cpg.models, 0.0);
        accumulate(self, cpg, &include);
    }

    /// Centred.
    pub fn model(&self, model: usize) -> &[f64] {
        &self.values[self.start + (model + 1) * self.stride..][..self.people]
    }

    /// w'Cw, the mean square of the score; `None` if that is zero to rounding.
    pub fn variance(&self, model: usize) -> Option<f64> {
        let score = self.model(model);
        let variance = crate::linalg::kernels::dot(score, score) / self.people as f64;
        (variance > 1e-20 * self.squared_weights[model]).then_some(variance)
    }
}

/// Decodes each SNP once for all the models that weight it. As X w = G (w / sd) - mean'(w / sd),
/// centring is left to the end.
#[pulp::with_simd(accumulate = pulp::Arch::new())]
#[inline(always)]
fn accumulate_with<S: Simd>(
    simd: S,
    scores: &mut Scores,
    cpg: &Cpg<'_>,
    include: &dyn Fn(usize) -> bool,
) {
    let stride = scores.stride;
    let (counts, sums) = scores.values[scores.start..].split_at_mut(stride);
    let mut means = vec![0.0; cpg.models];
    let mut decoded = None;
    for (_, term) in cpg.terms.iter().enumerate().filter(|(place, _)| include(*place)) {
        let (snp, model) = (term.snp as usize, term.model as usize);
        let moments = cpg.genotypes.moments(snp);
        if decoded.replace(snp) != Some(snp) {
            cpg.genotypes.counts(snp, moments.mean, counts);
        }
        let per_allele = term.weight / moments.sd;
        add_scaled_with(simd, &mut sums[model * stride..][..stride], per_allele, counts);
        means[model] += per_allele * moments.mean;
        scores.used[model] += 1;
        scores.squared_weights[model] += term.weight * term.weight;
    }
    for (sums, mean) in sums.chunks_exact_mut(stride).zip(means) {
        sums.iter_mut().for_each(|sum| *sum -= mean);
    }
}
