//! The cross-product behind principal components, and its eigenvalues.

use epiprism_core::components::{CrossProduct, eigen};
use extendr_api::{Robj, extendr, extendr_module};

use crate::args::Args;
use crate::blocks::for_each_block;
use crate::convert::list;
use crate::reply::routine;
use crate::sexp::Output;

/// The cross-product of the chosen `samples` over the `probes` rows that `reader` gives.
/// `covariates` is a matrix with an intercept, or `NULL`.
#[extendr]
fn cross_product(args: Robj) -> Robj {
    routine(&args, |args| {
        let (samples, runtime) = (args.indices("samples")?, args.runtime()?);
        let covariates = args.optional("covariates", Args::columns)?;
        let (count, probes) = (samples.len(), args.count("probes")?);
        let mut output = Output::new(count * count)?;
        let mut product = CrossProduct::new(count, covariates.as_ref(), args.flag("standardise")?);
        for_each_block(&args.object("reader")?, |block, first| {
            runtime.run(product.seconds(block.nrows()), |job| {
                job.expect(probes);
                job.advance(first);
                product.add(&block.select(&samples), job)
            })
        })?;
        let out = output.values();
        runtime.run(3e-9 * out.len() as f64, |job| product.write(out, job))?;
        let seen = product.totals.seen;
        Ok(list!(
            gram = output.into_matrix(count, count)?,
            sums = product.totals.sums,
            probes = product.totals.probes as f64,
            range = vec![seen.low, seen.high],
            infinite = seen.infinite as f64
        ))
    })
}

/// The `values` largest eigenvalues of a symmetric matrix, and the vectors of the first `vectors`.
#[extendr]
fn symmetric_eigen(args: Robj) -> Robj {
    routine(&args, |args| {
        let matrix = args.columns("matrix")?;
        let (n, values, vectors) = (matrix.nrows(), args.count("values")?, args.count("vectors")?);
        let seconds = 2e-10 * (n as f64).powi(3);
        let found = args.runtime()?.run(seconds, |job| eigen(&matrix, values, vectors, job))?;
        let vectors = Output::collect(found.vectors.into_iter())?.into_matrix(n, vectors)?;
        Ok(list!(values = found.values, vectors = vectors))
    })
}

extendr_module! {
    mod components;
    fn cross_product;
    fn symmetric_eigen;
}
