//! The caller's predictors, centred as they are read, and the products that pass over them all.

use std::ops::Range;

use pulp::Simd;

use super::real::split_each;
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

    /// The products of the centred `columns` with `vectors`: a row of the vectors' for each column.
    pub fn cross(&self, columns: &[usize], vectors: &[&[f64]], job: &Job) -> Result<Vec<f64>> {
        let mut products = vec![0.0; columns.len() * vectors.len()];
        let work = columns.chunks(PIECE).zip(products.chunks_mut(PIECE * vectors.len().max(1)));
        job.map(
            work,
            || (),
            |(), (columns, products)| {
                cross_piece(self, columns, vectors, products);
                Ok(())
            },
        )?;
        Ok(products)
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
                    group
                        .iter()
                        .zip(centred.columns_mut())
                        .for_each(|(&j, out)| self.centre(j, rows.start, out));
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

#[pulp::with_simd(cross_piece = pulp::Arch::new())]
#[inline(always)]
fn cross_piece_with<S: Simd>(
    simd: S,
    data: &Data<'_>,
    columns: &[usize],
    vectors: &[&[f64]],
    products: &mut [f64],
) {
    // Few enough rows that the vectors stay in the second-level cache.
    const ROWS: usize = 4096;
    let (count, most) = (vectors.len(), if S::REGISTER_COUNT >= 32 { 5 } else { 2 });
    for rows in pieces(data.x.nrows(), ROWS) {
        for (four, products) in columns.chunks(4).zip(products.chunks_mut(4 * count)) {
            let four: [usize; 4] = std::array::from_fn(|k| four[k.min(four.len() - 1)]);
            let tile = Tile {
                columns: four.map(|j| &data.x.column(j)[rows.clone()]),
                means: four.map(|j| data.means[j]),
                from: rows.start,
                count,
            };
            for some in pieces(count, most) {
                let (vectors, products) = (&vectors[some.clone()], &mut products[some.start..]);
                match some.len() {
                    1 => tile.add::<S, 1>(simd, vectors, products),
                    2 => tile.add::<S, 2>(simd, vectors, products),
                    3 => tile.add::<S, 3>(simd, vectors, products),
                    4 => tile.add::<S, 4>(simd, vectors, products),
                    _ => tile.add::<S, 5>(simd, vectors, products),
                }
            }
        }
    }
}

/// Some rows of four columns, whose products with up to five vectors stay in registers.
struct Tile<'a> {
    columns: [&'a [f64]; 4],
    means: [f64; 4],
    from: usize,
    /// The distance between the products of two columns.
    count: usize,
}

impl Tile<'_> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(&self, simd: S, vectors: &[&[f64]], products: &mut [f64]) {
        let length = self.columns[0].len();
        let (x, x_tails) = split_each::<S, f64, 4>(self.columns, length);
        let (v, v_tails) =
            split_each::<S, f64, N>(std::array::from_fn(|c| &vectors[c][self.from..]), length);
        let mut sums = [[simd.splat_f64s(0.0); N]; 4];
        for i in 0..x[0].len() {
            for k in 0..4 {
                let centred = simd.sub_f64s(x[k][i], simd.splat_f64s(self.means[k]));
                for c in 0..N {
                    sums[k][c] = simd.mul_add_e_f64s(centred, v[c][i], sums[k][c]);
                }
            }
        }
        for (k, products) in products.chunks_mut(self.count).enumerate() {
            let centred =
                simd.sub_f64s(simd.partial_load_f64s(x_tails[k]), simd.splat_f64s(self.means[k]));
            for c in 0..N {
                let sum =
                    simd.mul_add_e_f64s(centred, simd.partial_load_f64s(v_tails[c]), sums[k][c]);
                products[c] += simd.reduce_sum_f64s(sum);
            }
        }
    }
}
