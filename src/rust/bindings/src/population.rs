//! Pooling the training samples of population scores, and scoring samples.

use epiprism_core::population::{self, Source, Term};
use epiprism_core::{Error, Result};
use extendr_api::{Conversions, Robj, extendr, extendr_module, list};
use ndarray::Array2;

use crate::convert::{columns, from_array, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Output, doubles};

fn elements(list: &Robj) -> Result<Vec<Robj>> {
    Ok(list.as_list().ok_or_else(|| Error::internal("expected a list"))?.values().collect())
}

fn source<'a>(values: &'a Robj, rows: &Robj, samples: &Robj) -> Result<Source<'a>> {
    Ok(Source { samples: columns(values)?.select(&indices(samples)?), rows: indices(rows)? })
}

/// Whether each of `rows` has a value in any of `samples`.
#[extendr]
fn measured_rows(values: Robj, rows: Robj, samples: Robj) -> Robj {
    reply(|| Ok(source(&values, &rows, &samples)?.measured().collect::<Vec<_>>()))
}

/// `x`, the samples of all cohorts by the CpGs and then the covariates, with each CpG's `mean`
/// and `sd`. The first three arguments are lists with an element for each cohort.
#[extendr]
fn pool_predictors(values: Robj, rows: Robj, samples: Robj, covariates: Robj, run: Robj) -> Robj {
    reply(|| {
        let (values, rows, samples) = (elements(&values)?, elements(&rows)?, elements(&samples)?);
        let sources = (0..values.len()).map(|i| source(&values[i], &rows[i], &samples[i]));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let n: usize = sources.iter().map(|source| source.samples.ncols()).sum();
        let (size, covariates) = (n * sources[0].rows.len(), doubles(&covariates)?);
        let total = size + covariates.len();
        let mut output = Output::new(total)?;
        let (cpgs, rest) = output.values().split_at_mut(size);
        rest.copy_from_slice(covariates);
        let moments = Runtime::new(&run)?
            .run(1e-8 * size as f64, |job| population::fill_predictors(&sources, cpgs, job))?;
        let (mean, sd): (Vec<_>, Vec<_>) = moments.iter().map(|m| (m.mean, m.sd)).unzip();
        Ok(list!(x = output.into_matrix(n, total / n)?, mean = mean, sd = sd))
    })
}

/// Samples by `count` scores, and their coverage. `rows`, `scores` and the columns of `numbers`
/// (weight, fill and share) have an entry for each term.
#[extendr]
fn score_samples(
    values: Robj,
    rows: Robj,
    scores: Robj,
    numbers: Robj,
    count: i32,
    run: Robj,
) -> Robj {
    reply(|| {
        let (data, numbers, count) = (columns(&values)?, columns(&numbers)?, count as usize);
        let mut terms = vec![Vec::new(); count];
        for (i, (row, score)) in indices(&rows)?.into_iter().zip(indices(&scores)?).enumerate() {
            let [weight, fill, share] = [0, 1, 2].map(|j| numbers.column(j)[i]);
            terms[score].push(Term { row, weight, fill, share });
        }
        let seconds = 2e-9 * (numbers.nrows() * data.ncols()) as f64;
        let sums = Runtime::new(&run)?
            .run(seconds, |job| population::score_samples(&data, &terms, job))?;
        let sums = Array2::from_shape_vec((data.ncols(), count), sums).map_err(Error::internal)?;
        Ok(list!(
            scores = from_array(sums.map(|sum| sum.0).view())?,
            coverage = from_array(sums.map(|sum| sum.1).view())?
        ))
    })
}

extendr_module! {
    mod population;
    fn measured_rows;
    fn pool_predictors;
    fn score_samples;
}
