//! Training models of methylation from mQTL statistics (Melton et al. 2024; Zhang et al. 2022).
//!
//! Neighbouring CpGs share most of their SNPs, so they go in blocks, for which LD is computed and
//! genotypes are decoded once. No model depends on the block that it is in.

mod cohort;
mod ld;
mod tune;
mod walk;

pub use cohort::Cohort;
pub use ld::Shrinkage;
pub use tune::{Model, Search};

use self::cohort::{CohortBlock, Scorer};
use self::ld::shrunken_ld;
use self::tune::Problem;
use crate::mwas::bed::Bed;
use crate::mwas::calls::Calls;
use crate::penalised::{Real, Table};
use crate::{Job, Result, memory};

/// The most SNPs of a block of several CpGs, whose LD then takes 64 MB.
const LARGEST_BLOCK: usize = 4096;

/// One CpG's SNPs, in the order of their positions, and their correlations with it.
pub struct Cpg<'a> {
    pub snps: &'a [usize],
    pub r: &'a [f64],
}

/// SNPs are numbered by their places in `rows` and `cm`.
pub struct Training<'a> {
    pub cpgs: Vec<Cpg<'a>>,
    pub panel: &'a Bed,
    /// Each SNP's row of the panel, and its genetic position.
    pub rows: &'a [usize],
    pub cm: &'a [f64],
    pub shrinkage: Shrinkage,
    pub search: Search<'a>,
    pub tuning: Option<Cohort<'a>>,
    pub validation: Option<Cohort<'a>>,
}

pub struct Trained {
    /// The CpG's SNPs that vary in the panel.
    pub n_snps: usize,
    /// One for each family of penalties, unless there is no such SNP.
    pub models: Vec<Model>,
}

/// Consecutive CpGs, and all their SNPs in increasing order.
#[derive(Default)]
struct Block {
    cpgs: Vec<usize>,
    snps: Vec<usize>,
}

/// A CpG joins the block before it if the LD that it adds is no more than its own.
fn blocks(cpgs: &[Cpg]) -> Vec<Block> {
    let union = |a: &[usize], b: &[usize]| {
        let mut snps = [a, b].concat();
        snps.sort();
        snps.dedup();
        snps
    };
    let mut blocks: Vec<Block> = Vec::new();
    for (index, cpg) in cpgs.iter().enumerate() {
        if let Some(last) = blocks.last_mut() {
            let snps = union(&last.snps, cpg.snps);
            let added = snps.len().pow(2) - last.snps.len().pow(2);
            if added == 0 || (added <= cpg.snps.len().pow(2) && snps.len() <= LARGEST_BLOCK) {
                last.snps = snps;
                last.cpgs.push(index);
                continue;
            }
        }
        blocks.push(Block { cpgs: vec![index], snps: union(&[], cpg.snps) });
    }
    blocks
}

impl Training<'_> {
    pub fn run(&self, job: &Job) -> Result<Vec<Trained>> {
        job.expect(self.cpgs.len() * self.search.families.len());
        let single = self.search.limits.allow_single_precision();
        let blocks = blocks(&self.cpgs);
        self.require_memory(&blocks, if single { 4.0 } else { 8.0 }, job.threads())?;
        let train = |(): &mut (), block: Block| {
            if single { self.block::<f32>(&block, job) } else { self.block::<f64>(&block, job) }
        };
        Ok(job.map(blocks, || (), train)?.into_iter().flatten().collect())
    }

    /// Each thread may hold a block, and one CpG's part of its LD.
    fn require_memory(&self, blocks: &[Block], number_bytes: f64, threads: usize) -> Result<()> {
        let cohorts = [&self.tuning, &self.validation].into_iter().flatten();
        let people = cohorts.map(|cohort| cohort.people.len()).sum::<usize>() as f64;
        let block_bytes = |snps: usize| {
            let snps = snps as f64;
            snps * (number_bytes * (snps + people) + Calls::bytes(self.panel.people()))
        };
        let widest = blocks.iter().map(|block| block.snps.len()).max().unwrap_or(0);
        let most = self.cpgs.iter().map(|cpg| cpg.snps.len()).max().unwrap_or(0);
        let own = number_bytes * (most as f64).powi(2);
        let bytes = block_bytes(widest) * threads.min(blocks.len()) as f64
            + own * threads.min(self.cpgs.len()) as f64;
        let what = format!("Training a CpG of {most} SNPs");
        memory::require(bytes, &what, "Narrow the `window`, or use fewer `threads`.")
    }

    fn block<T: Real>(&self, block: &Block, job: &Job) -> Result<Vec<Trained>> {
        let rows: Vec<usize> = block.snps.iter().map(|&snp| self.rows[snp]).collect();
        let cm: Vec<f64> = block.snps.iter().map(|&snp| self.cm[snp]).collect();
        let calls = Calls::read(self.panel, &rows, job)?;
        let shared: Table<T> = shrunken_ld(&calls, &cm, self.shrinkage, job)?;
        let tuning =
            self.tuning.as_ref().map(|c| CohortBlock::read(c, &block.snps, job)).transpose()?;
        let validation =
            self.validation.as_ref().map(|c| CohortBlock::read(c, &block.snps, job)).transpose()?;
        job.map(
            &block.cpgs,
            || (),
            |(), &index| {
                let Cpg { snps, r } = self.cpgs[index];
                let places = snps.iter().map(|snp| block.snps.partition_point(|other| other < snp));
                let varying =
                    places.zip(r.iter().copied()).filter(|&(place, _)| calls[place].varies());
                let (places, r): (Vec<usize>, Vec<f64>) = varying.unzip();
                let own = (!places.iter().copied().eq(0..rows.len()))
                    .then(|| submatrix(&shared, &places, job))
                    .transpose()?;
                let ld = own.as_ref().unwrap_or(&shared).view();
                let families = if places.is_empty() { &[] } else { self.search.families };
                job.advance(self.search.families.len() - families.len());
                let models = job.map(
                    families,
                    || (),
                    |(), &family| {
                        let scorer = |cohort| Scorer::new(cohort, index, &places);
                        let mut model = self.search.best(
                            &Problem { ld, r: &r, family },
                            tuning.as_ref().map(scorer),
                            job,
                        )?;
                        if let Some(mut scorer) = validation.as_ref().map(scorer) {
                            model.correlation = scorer.correlation(&model.weights);
                        }
                        model
                            .weights
                            .iter_mut()
                            .for_each(|(snp, _)| *snp = block.snps[places[*snp]]);
                        job.advance(1);
                        Ok(model)
                    },
                )?;
                Ok(Trained { n_snps: places.len(), models })
            },
        )
    }
}

fn submatrix<T: Real>(matrix: &Table<T>, places: &[usize], job: &Job) -> Result<Table<T>> {
    let mut part = Table::zeros(places.len(), places.len());
    for (out, &j) in part.columns_mut().zip(places) {
        job.check()?;
        let column = matrix.column(j);
        out.iter_mut().zip(places).for_each(|(out, &i)| *out = column[i]);
    }
    Ok(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpgs_share_a_block_only_if_they_share_most_snps() {
        let windows = [0..100, 5..110, 20..90, 100..200, 300..310].map(Vec::from_iter);
        let cpgs: Vec<Cpg> = windows.iter().map(|snps| Cpg { snps, r: &[] }).collect();
        let blocks = blocks(&cpgs);
        let members: Vec<&[usize]> = blocks.iter().map(|block| block.cpgs.as_slice()).collect();
        assert_eq!(members, [&[0, 1, 2][..], &[3], &[4]]);
        assert_eq!(blocks[0].snps, Vec::from_iter(0..110));
    }
}
