//! Running the linear model over data that may come in blocks.

use epiprism_core::linalg::Basis;
use epiprism_core::linear::{Design, Fits, Model, Seen};
use epiprism_core::{Columns, Error, Result};
use extendr_api::{Conversions, Robj};

use crate::blocks::for_each_block;
use crate::convert::{columns, indices};
use crate::runtime::Runtime;
use crate::sexp::Output;

/// What R's `linear_task()` made.
pub struct Task {
    reader: Robj,
    pub probes: usize,
    /// The columns of the data that the rows of the design describe.
    pub samples: Vec<usize>,
    design: Robj,
    terms: Vec<usize>,
    protected: usize,
    outcomes: Robj,
}

pub struct Scanned {
    pub model: Model,
    pub seen: Seen,
}

impl Task {
    pub fn new(task: &Robj) -> Result<Self> {
        let malformed = || Error::internal("expected a linear task");
        let count = |x: &Robj| x.as_integer().map(|count| count as usize).ok_or_else(malformed);
        let parts: Vec<Robj> = task.as_list().ok_or_else(malformed)?.values().collect();
        let [reader, probes, samples, design, terms, protected, outcomes] =
            parts.try_into().map_err(|_| malformed())?;
        Ok(Self {
            reader,
            probes: count(&probes)?,
            samples: indices(&samples)?,
            design,
            terms: indices(&terms)?,
            protected: count(&protected)?,
            outcomes,
        })
    }

    pub fn design(&self) -> Result<Design<'_>> {
        Ok(Design {
            columns: columns(&self.design)?,
            terms: self.terms.clone(),
            protected: self.protected,
            outcomes: columns(&self.outcomes)?,
        })
    }

    pub fn model(&self, runtime: &Runtime) -> Result<Model> {
        let design = self.design()?;
        runtime.run(Basis::seconds(&design.columns), |job| Model::new(&design, job))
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
        runtime: &Robj,
        write: impl Fn(&Design, &Columns, &Fits, &mut [&mut [f64]]) + Sync,
    ) -> Result<Scanned> {
        let (design, runtime, probes) = (self.design()?, Runtime::new(runtime)?, self.probes);
        let model = self.model(&runtime)?;
        let (mut seen, mut read) = (Seen::default(), 0);
        for_each_block(&self.reader, |block, first| {
            let data = block.select(&self.samples);
            read = first + data.nrows();
            let parts = outputs.iter_mut().map(|out| &mut out[first..read]).collect();
            seen = seen.and(runtime.run(model.seconds(data.nrows()), |job| {
                job.expect(probes);
                job.advance(first);
                model.scan(&design, &data, parts, job, |fits, parts| {
                    write(&design, &data, fits, parts)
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
