//! Fitting one probe from scratch, on its observed samples.

use super::model::Fit;
use super::{Design, Model};
use crate::{Columns, Job, Result};

/// The models of the latest patterns of missing samples. Patterns recur, as when one array lacks
/// some probes of another.
#[derive(Default)]
pub(super) struct Refit {
    recent: Vec<(Vec<u32>, Model)>,
}

impl Refit {
    const REMEMBERED: usize = 4;

    pub fn fit(
        &mut self,
        design: &Design,
        model: &Model,
        y: &[f64],
        missing: &[u32],
        job: &Job,
    ) -> Result<Fit> {
        let mut observed = observed_in(y, y);
        if missing.is_empty() {
            return Ok(model.fit_directly(&mut observed));
        }
        let entry = match self.recent.iter().position(|(pattern, _)| pattern == missing) {
            Some(position) => self.recent.remove(position),
            None => (missing.to_vec(), reduced_model(design, y, observed.len(), job)?),
        };
        self.recent.insert(0, entry);
        self.recent.truncate(Self::REMEMBERED);
        Ok(self.recent[0].1.fit_directly(&mut observed))
    }
}

fn observed_in(y: &[f64], column: &[f64]) -> Vec<f64> {
    let mut kept = Vec::with_capacity(y.len());
    kept.extend(column.iter().zip(y).filter(|(_, y)| y.is_finite()).map(|(x, _)| x));
    kept
}

fn reduced_model(design: &Design, y: &[f64], observed: usize, job: &Job) -> Result<Model> {
    let reduce = |table: &Columns| {
        table.as_slice().iter().map(|column| observed_in(y, column)).collect::<Vec<_>>().concat()
    };
    let (columns, outcomes) = (reduce(&design.columns), reduce(&design.outcomes));
    let reduced = Design {
        columns: Columns::from_matrix(&columns, observed, design.columns.ncols()),
        outcomes: Columns::from_matrix(&outcomes, observed, design.outcomes.ncols()),
        terms: design.terms.clone(),
        ..*design
    };
    let model = Model::new(&reduced, job)?;
    if model.rank() == observed && design.protected > 0 && !design.protect_saturated {
        return Model::new(&Design { protected: 0, ..reduced }, job);
    }
    Ok(model)
}
