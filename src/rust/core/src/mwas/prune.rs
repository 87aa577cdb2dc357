//! Choosing SNPs that are far enough from each other to serve as separate instruments.

use pulp::Simd;

use super::calls::Calls;

/// The share of a SNP's variance that those already kept must leave unexplained.
const UNEXPLAINED: f64 = 0.1;

pub struct Pruned {
    pub kept: Vec<usize>,
    /// Their correlations, by columns.
    pub ld: Vec<f64>,
}

/// Takes up to `most` SNPs in turn, each with an r² below `max_r2` with all that came before.
#[pulp::with_simd(prune = pulp::Arch::new())]
#[inline(always)]
pub fn prune_with<S: Simd>(_simd: S, calls: &[Calls], max_r2: f64, most: usize) -> Pruned {
    let mut kept: Vec<usize> = Vec::new();
    // The rows of the Cholesky factor of the kept SNPs' correlations.
    let mut factor: Vec<Vec<f64>> = Vec::new();
    'snps: for (index, snp) in calls.iter().enumerate().filter(|(_, snp)| snp.varies()) {
        if kept.len() == most {
            break;
        }
        let mut row = Vec::with_capacity(kept.len() + 1);
        for &other in &kept {
            let r = snp.correlation(&calls[other]);
            if r * r >= max_r2 {
                continue 'snps;
            }
            row.push(r);
        }
        for (i, earlier) in factor.iter().enumerate() {
            let known: f64 = earlier[..i].iter().zip(&row).map(|(a, b)| a * b).sum();
            row[i] = (row[i] - known) / earlier[i];
        }
        let unexplained = 1.0 - row.iter().map(|x| x * x).sum::<f64>();
        if unexplained > UNEXPLAINED {
            row.push(unexplained.sqrt());
            factor.push(row);
            kept.push(index);
        }
    }
    let mut ld = vec![1.0; kept.len() * kept.len()];
    for j in 0..kept.len() {
        for i in 0..j {
            let r = calls[kept[i]].correlation(&calls[kept[j]]);
            (ld[j * kept.len() + i], ld[i * kept.len() + j]) = (r, r);
        }
    }
    Pruned { kept, ld }
}
