//! Summaries of each probe over chosen samples, with no copy of the table.

use crate::linalg::kernels::add_scaled;
use crate::{Columns, Job, Result};

/// Fills `out` (probes x `groups`, column-major) with each group's mean.
pub fn group_means(
    data: &Columns,
    groups: &[Vec<usize>],
    out: &mut [f64],
    job: &Job,
) -> Result<()> {
    let average = |(): &mut (), (group, means): (&Vec<usize>, &mut [f64])| {
        means.fill(0.0);
        for &sample in group {
            job.check()?;
            add_scaled(means, 1.0, data.column(sample));
        }
        means.iter_mut().for_each(|mean| *mean /= group.len() as f64);
        Ok(())
    };
    job.map(groups.iter().zip(out.chunks_mut(data.nrows().max(1))), || (), average).map(drop)
}

/// The rows with a value above `limit` in any column.
pub fn rows_above(data: &Columns, limit: f64, job: &Job) -> Result<Vec<usize>> {
    let mut above = vec![false; data.nrows()];
    for column in data.as_slice() {
        job.check()?;
        above.iter_mut().zip(*column).for_each(|(above, &value)| *above |= value > limit);
    }
    Ok((0..above.len()).filter(|&row| above[row]).collect())
}
