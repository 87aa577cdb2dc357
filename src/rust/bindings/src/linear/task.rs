//! Running the linear model over data that may come in blocks.

use epiprism_core::linalg::Basis;
use epiprism_core::linear::{Design, Fits, Model, Seen};
use epiprism_core::{Columns, Error, Result};

use crate::args::Args;
use crate::blocks::for_each_block;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// The `task` that R's `linear_task()` made, for the `probes` rows that `reader` gives.
pub struct Task<'a> {
    args: Args<'a>,
    pub probes: usize,
    /// The columns of the data that the rows of the design describe.
    pub samples: Vec<usize>,
    pub design: Design<'a>,
}

pub struct Scanned {
    pub model: Model,
    pub seen: Seen,
}

pub fn design(task: Args<'_>) -> Result<Design<'_>> {
    Ok(Design {
        columns: task.columns("design")?,
        terms: task.indices("terms")?,
        protected: task.count("protected")?,
        protect_saturated: task.flag("protect_saturated")?,
        outcomes: task.columns("outcomes")?,
    })
}

pub fn factorise(design: &Design, runtime: &Runtime) -> Result<Model> {
    runtime.run(Basis::seconds(&design.columns), |job| Model::new(design, job))
}

impl<'a> Task<'a> {
    pub fn new(args: Args<'a>) -> Result<Self> {
        let (task, probes) = (args.list("task")?, args.count("probes")?);
        Ok(Self { args, probes, samples: task.indices("samples")?, design: design(task)? })
    }

    /// A vector for each of `widths`, with that many values for every probe.
    pub fn outputs(&self, widths: impl IntoIterator<Item = usize>) -> Result<Vec<Output>> {
        widths.into_iter().map(|width| Output::new(width * self.probes)).collect()
    }

    /// Fits every probe. Each of `outputs` has a place for each probe, and `write` fills a tile's
    /// part of them, given the design, the block of data and the fits.
    pub fn scan(
        &self,
        mut outputs: Vec<&mut [f64]>,
        write: impl Fn(&Design, &Columns, &Fits, &mut [&mut [f64]]) + Sync,
    ) -> Result<Scanned> {
        let (design, runtime, probes) = (&self.design, self.args.runtime()?, self.probes);
        let model = factorise(design, &runtime)?;
        let (mut seen, mut read) = (Seen::default(), 0);
        for_each_block(&self.args.object("reader")?, |block, first| {
            let data = block.select(&self.samples);
            read = first + data.nrows();
            let parts = outputs.iter_mut().map(|out| &mut out[first..read]).collect();
            seen = seen.and(runtime.run(model.seconds(data.nrows()), |job| {
                job.expect(probes);
                job.advance(first);
                model.scan(design, &data, parts, job, |fits, parts| {
                    write(design, &data, fits, parts)
                })
            })?);
            Ok(())
        })?;
        if read != probes {
            return Err(Error::internal("the blocks do not cover the data"));
        }
        Ok(Scanned { model, seen })
    }
}
