//! The products of many centred predictors with a few vectors: the pass that checks solutions.

use faer::linalg::matmul::matmul;
use faer::{Accum, Par};
use pulp::Simd;

use super::Table;
use super::data::{Data, PIECE, pieces};
use super::real::split_each;
use crate::{Job, Result};

/// Few enough that a block and the vectors stay in the second-level cache.
const BLOCK_ROWS: usize = 2048;
const BLOCK_COLUMNS: usize = 16;

/// Vectors whose products may be rounded to single precision, which takes half the time.
#[derive(Default)]
pub struct Rough<'a> {
    pub vectors: &'a [&'a [f64]],
    /// What brings each predictor within the range of single precision.
    pub units: &'a [f64],
}

impl Data<'_> {
    /// The products of the centred `columns` with `vectors`: a row of the vectors' for each column.
    pub fn cross(&self, columns: &[usize], vectors: &[&[f64]], job: &Job) -> Result<Vec<f64>> {
        self.cross_both(columns, vectors, &Rough::default(), job)
    }

    /// As `cross`, with the products of the rough vectors at the end of each row.
    pub fn cross_both(
        &self,
        columns: &[usize],
        exact: &[&[f64]],
        rough: &Rough,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let count = exact.len() + rough.vectors.len();
        let rounded = Rounded::new(rough, self.x.nrows());
        let mut products = vec![0.0; columns.len() * count];
        let work = columns.chunks(PIECE).zip(products.chunks_mut(PIECE * count.max(1)));
        job.map(work, <[Table<f32>; 2]>::default, |scratch, (columns, products)| {
            for rows in pieces(self.x.nrows(), BLOCK_ROWS) {
                let rows_of_products = products.chunks_mut(BLOCK_COLUMNS * count);
                for (columns, products) in columns.chunks(BLOCK_COLUMNS).zip(rows_of_products) {
                    let block = Block { data: self, columns, from: rows.start, rows: rows.len() };
                    add_exact(&block, exact, products);
                    if count > exact.len() {
                        rounded.add(&block, products, scratch);
                    }
                }
            }
            Ok(())
        })?;
        Ok(products)
    }
}

struct Block<'a> {
    data: &'a Data<'a>,
    columns: &'a [usize],
    from: usize,
    rows: usize,
}

impl Block<'_> {
    #[inline(always)]
    fn column(&self, j: usize) -> &[f64] {
        &self.data.x.column(j)[self.from..][..self.rows]
    }
}

struct Rounded<'a> {
    /// A row for each vector, divided by its size. In this layout faer copies neither factor.
    vectors: Table<f32>,
    sizes: Vec<f64>,
    units: &'a [f64],
}

impl<'a> Rounded<'a> {
    fn new(rough: &Rough<'a>, rows: usize) -> Self {
        let size = |vector: &&[f64]| vector.iter().fold(f64::MIN_POSITIVE, |a, b| b.abs().max(a));
        let sizes: Vec<f64> = rough.vectors.iter().map(size).collect();
        let mut vectors = Table::zeros(sizes.len(), if sizes.is_empty() { 0 } else { rows });
        for (i, sample) in vectors.columns_mut().enumerate() {
            for ((out, vector), size) in sample.iter_mut().zip(rough.vectors).zip(&sizes) {
                *out = (vector[i] / size) as f32;
            }
        }
        Self { vectors, sizes, units: rough.units }
    }

    fn add(&self, block: &Block, products: &mut [f64], [values, sums]: &mut [Table<f32>; 2]) {
        let (count, width) = (self.sizes.len(), block.columns.len());
        values.resize(block.rows, width);
        sums.resize(count, width);
        for (&j, out) in block.columns.iter().zip(values.columns_mut()) {
            standardise(out, block.column(j), block.data.means[j], self.units[j]);
        }
        let vectors = self.vectors.view().subcols(block.from, block.rows);
        matmul(sums.view_mut(), Accum::Replace, vectors, values.view(), 1.0, Par::Seq);
        let step = products.len() / width;
        for (k, (row, &j)) in products.chunks_mut(step).zip(block.columns).enumerate() {
            let scale = if self.units[j] > 0.0 { 1.0 / self.units[j] } else { 0.0 };
            let terms = sums.column(k).iter().zip(&self.sizes);
            for (product, (&sum, size)) in row[step - count..].iter_mut().zip(terms) {
                *product += f64::from(sum) * size * scale;
            }
        }
    }
}

#[pulp::with_simd(standardise = pulp::Arch::new())]
#[inline(always)]
fn standardise_with<S: Simd>(_simd: S, out: &mut [f32], values: &[f64], mean: f64, unit: f64) {
    for (out, value) in out.iter_mut().zip(values) {
        *out = ((value - mean) * unit) as f32;
    }
}

#[pulp::with_simd(add_exact = pulp::Arch::new())]
#[inline(always)]
fn add_exact_with<S: Simd>(simd: S, block: &Block<'_>, vectors: &[&[f64]], products: &mut [f64]) {
    // As many columns as fill the registers with their sums for three vectors.
    if S::REGISTER_COUNT >= 32 {
        add_tiles::<S, 8>(simd, block, vectors, products);
    } else {
        add_tiles::<S, 4>(simd, block, vectors, products);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const C: usize>(
    simd: S,
    block: &Block,
    vectors: &[&[f64]],
    products: &mut [f64],
) {
    let step = products.len() / block.columns.len();
    for (some, products) in block.columns.chunks(C).zip(products.chunks_mut(C * step)) {
        let some: [usize; C] = std::array::from_fn(|k| some[k.min(some.len() - 1)]);
        let (columns, means) = (some.map(|j| block.column(j)), some.map(|j| block.data.means[j]));
        let tile = Tile { columns, means, from: block.from, step };
        for (first, vectors) in (0..).step_by(3).zip(vectors.chunks(3)) {
            match vectors.len() {
                1 => tile.add::<S, 1>(simd, vectors, &mut products[first..]),
                2 => tile.add::<S, 2>(simd, vectors, &mut products[first..]),
                _ => tile.add::<S, 3>(simd, vectors, &mut products[first..]),
            }
        }
    }
}

/// Some rows of `C` columns, whose products with a few vectors stay in registers.
struct Tile<'a, const C: usize> {
    columns: [&'a [f64]; C],
    means: [f64; C],
    from: usize,
    /// The distance between the products of two columns.
    step: usize,
}

impl<const C: usize> Tile<'_, C> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(&self, simd: S, vectors: &[&[f64]], products: &mut [f64]) {
        let length = self.columns[0].len();
        let (x, x_tails) = split_each::<S, f64, C>(self.columns, length);
        let (v, v_tails) =
            split_each::<S, f64, N>(std::array::from_fn(|c| &vectors[c][self.from..]), length);
        let mut sums = [[simd.splat_f64s(0.0); N]; C];
        for i in 0..x[0].len() {
            for k in 0..C {
                let centred = simd.sub_f64s(x[k][i], simd.splat_f64s(self.means[k]));
                for c in 0..N {
                    sums[k][c] = simd.mul_add_e_f64s(centred, v[c][i], sums[k][c]);
                }
            }
        }
        for (k, products) in products.chunks_mut(self.step).enumerate() {
            for c in 0..N {
                let tail = x_tails[k].iter().zip(v_tails[c]).map(|(x, v)| (x - self.means[k]) * v);
                products[c] += simd.reduce_sum_f64s(sums[k][c]) + tail.sum::<f64>();
            }
        }
    }
}
