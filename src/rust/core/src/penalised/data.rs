//! The caller's predictors, centred as they are read, and their combinations.

use std::ops::Range;

use pulp::Simd;

use super::{Table, add_columns};
use crate::linalg::kernels::dot;
use crate::{Columns, Error, Job, Result};

/// The columns of one piece of parallel work.
pub const PIECE: usize = 256;

pub struct Data<'a> {
    pub x: &'a Columns<'a>,
    /// Weighted means over all samples. Removing them keeps a large mean from costing digits.
    pub means: Vec<f64>,
}

pub fn pieces(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

impl<'a> Data<'a> {
    /// `weights` sum to 1.
    pub fn new(x: &'a Columns<'a>, weights: &[f64], job: &Job) -> Result<Self> {
        let mean = |column: &&[f64]| dot(column, weights);
        let means = job.map(
            x.as_slice().chunks(PIECE),
            || (),
            |(), piece| Ok(piece.iter().map(mean).collect::<Vec<_>>()),
        )?;
        let means = means.concat();
        if means.iter().all(|mean| mean.is_finite()) {
            Ok(Self { x, means })
        } else {
            Err(not_finite())
        }
    }

    /// Rows `from..` of centred column j, as many as `out` holds.
    #[inline(always)]
    pub fn centre(&self, j: usize, from: usize, out: &mut [f64]) {
        subtract(out, &self.x.column(j)[from..], self.means[j]);
    }

    /// X b for each sparse b, as the columns of a table. Each column of X is read once.
    pub fn combine(&self, coefficients: &[Vec<(usize, f64)>], job: &Job) -> Result<Table<f64>> {
        const ROWS: usize = 512;
        const GROUP: usize = 8;
        let mut used = vec![false; self.x.ncols()];
        coefficients.iter().flatten().for_each(|&(j, _)| used[j] = true);
        let columns: Vec<usize> = (0..used.len()).filter(|&j| used[j]).collect();
        let mut places = vec![0; used.len()];
        columns.iter().enumerate().for_each(|(place, &j)| places[j] = place);
        let mut terms = vec![Vec::new(); columns.len().div_ceil(GROUP) * coefficients.len()];
        for (target, sparse) in coefficients.iter().enumerate() {
            for &(j, value) in sparse {
                terms[places[j] / GROUP * coefficients.len() + target]
                    .push((places[j] % GROUP, value));
            }
        }
        let blocks = job.map(
            pieces(self.x.nrows(), ROWS),
            || (),
            |(), rows| {
                let mut centred = Table::zeros(rows.len(), GROUP);
                let mut sums = Table::zeros(rows.len(), coefficients.len());
                for (group, terms) in
                    columns.chunks(GROUP).zip(terms.chunks(coefficients.len().max(1)))
                {
                    centre_group(self, group, rows.start, &mut centred);
                    for (sum, terms) in sums.columns_mut().zip(terms) {
                        add_columns(sum, terms, |place| centred.column(place));
                    }
                }
                Ok((rows, sums))
            },
        )?;
        let mut products = Table::zeros(self.x.nrows(), coefficients.len());
        for (rows, sums) in blocks {
            products.view_mut().subrows_mut(rows.start, rows.len()).copy_from(sums.view());
        }
        Ok(products)
    }
}

pub fn not_finite() -> Error {
    Error::new("nonfinite", "`x` has values that are not finite, or are too large to square.")
}

#[pulp::with_simd(subtract = pulp::Arch::new())]
#[inline(always)]
fn subtract_with<S: Simd>(_simd: S, out: &mut [f64], values: &[f64], mean: f64) {
    for (out, value) in out.iter_mut().zip(values) {
        *out = value - mean;
    }
}

/// Reading several columns in turns keeps more requests to memory in flight than one after another.
#[pulp::with_simd(centre_group = pulp::Arch::new())]
#[inline(always)]
fn centre_group_with<S: Simd>(
    _simd: S,
    data: &Data<'_>,
    columns: &[usize],
    from: usize,
    out: &mut Table<f64>,
) {
    const TURN: usize = 16;
    let whole = out.nrows() - out.nrows() % TURN;
    for start in (0..whole).step_by(TURN) {
        for (k, &j) in columns.iter().enumerate() {
            let values: [f64; TURN] =
                *data.x.column(j)[from + start..].first_chunk().expect("a row");
            out.column_mut(k)[start..start + TURN]
                .copy_from_slice(&values.map(|x| x - data.means[j]));
        }
    }
    for (&j, out) in columns.iter().zip(out.columns_mut()) {
        data.centre(j, from + whole, &mut out[whole..]);
    }
}
