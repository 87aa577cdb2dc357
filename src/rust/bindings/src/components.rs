//! The cross-product behind principal components, and its eigenvalues.

use epiprism_core::components::{CrossProduct, eigen};
use extendr_api::{Rinternals, Robj, extendr, extendr_module, list};

use crate::blocks::for_each_block;
use crate::convert::{columns, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// The cross-product of the chosen `samples` over the `probes` rows that `reader` gives.
/// `covariates` is a matrix with an intercept, or `NULL`.
#[extendr]
fn cross_product(
    reader: Robj,
    probes: i32,
    samples: Robj,
    covariates: Robj,
    standardise: bool,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let (samples, runtime) = (indices(&samples)?, Runtime::new(&runtime)?);
        let covariates = (!covariates.is_null()).then(|| columns(&covariates)).transpose()?;
        let count = samples.len();
        let mut output = Output::new(count * count)?;
        let mut product = CrossProduct::new(count, covariates.as_ref(), standardise);
        for_each_block(&reader, |block, first| {
            runtime.run(product.seconds(block.nrows()), |job| {
                job.expect(probes as usize);
                job.advance(first);
                product.add(&block.select(&samples), job)
            })
        })?;
        let out = output.values();
        runtime.run(3e-9 * out.len() as f64, |job| product.write(out, job))?;
        Ok(list!(
            gram = output.into_matrix(count, count)?,
            sums = product.totals.sums,
            probes = product.totals.probes as f64,
            infinite = product.totals.infinite as f64
        ))
    })
}

/// The `values` largest eigenvalues of a symmetric matrix, and the vectors of the first `vectors`.
#[extendr]
fn symmetric_eigen(matrix: Robj, values: i32, vectors: i32, runtime: Robj) -> Robj {
    reply(|| {
        let matrix = columns(&matrix)?;
        let (n, values, vectors) = (matrix.nrows(), values as usize, vectors as usize);
        let seconds = 2e-10 * (n as f64).powi(3);
        let found =
            Runtime::new(&runtime)?.run(seconds, |job| eigen(&matrix, values, vectors, job))?;
        let mut output = Output::new(found.vectors.len())?;
        output.values().copy_from_slice(&found.vectors);
        Ok(list!(values = found.values, vectors = output.into_matrix(n, vectors)?))
    })
}

extendr_module! {
    mod components;
    fn cross_product;
    fn symmetric_eigen;
}
