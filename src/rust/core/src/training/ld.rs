//! Correlations between SNPs, shrunk by genetic distance (Wen and Stephens 2010).

use pulp::Simd;

use crate::mwas::calls::Calls;
use crate::penalised::{Real, Table};
use crate::{Job, Result};

/// A correlation is multiplied by exp(−rate × cM), or by 0 where that is below `cutoff`.
#[derive(Debug, Clone, Copy)]
pub struct Shrinkage {
    rate: f64,
    cutoff: f64,
}

impl Shrinkage {
    /// From the effective population size and the number of people behind the genetic map. The
    /// estimator's distances are in Morgans.
    pub fn new(effective_size: f64, map_size: f64, cutoff: f64) -> Self {
        Self { rate: 2.0 * effective_size / map_size / 100.0, cutoff }
    }

    #[inline(always)]
    fn at(&self, cm: f64) -> f64 {
        let factor = (-self.rate * cm.abs()).exp();
        if factor < self.cutoff { 0.0 } else { factor }
    }
}

pub fn shrunken_ld<T: Real>(
    calls: &[Calls],
    cm: &[f64],
    shrinkage: Shrinkage,
    job: &Job,
) -> Result<Table<T>> {
    let mut ld = Table::zeros(calls.len(), calls.len());
    job.map(
        ld.columns_mut().enumerate(),
        || (),
        |(), (j, column)| {
            fill_column(&mut column[..=j], calls, cm, shrinkage);
            Ok(())
        },
    )?;
    ld.mirror(0);
    Ok(ld)
}

/// A column as far as the diagonal. The instruction set brings the processor's own count of bits.
#[pulp::with_simd(fill_column = pulp::Arch::new())]
#[inline(always)]
fn fill_column_with<S: Simd, T: Real>(
    _simd: S,
    column: &mut [T],
    calls: &[Calls],
    cm: &[f64],
    shrinkage: Shrinkage,
) {
    let j = column.len() - 1;
    for i in 0..j {
        let factor = shrinkage.at(cm[i] - cm[j]);
        if factor > 0.0 {
            column[i] = T::narrow(factor * calls[i].correlation(&calls[j]));
        }
    }
    column[j] = T::narrow(1.0);
}
