//! Constrained projection (CP; Houseman et al. 2012): least squares without an intercept.

use super::constrained::{Constraints, Solver};
use super::{Estimator, PIVOT_FLOOR, Sample, Status};
use crate::linalg::{Design, Square};
use crate::{Columns, Job, Result};

pub struct Projection {
    design: Design,
    gram: Square,
    floor: f64,
    /// Ready for a sample with no missing marker; `None` if the panel is singular in practice.
    complete: Option<Solver>,
    constraints: Constraints,
}

pub struct Scratch {
    complete: Option<Solver>,
    partial: Solver,
    gram: Square,
}

impl Projection {
    pub fn new(panel: &Columns, constraints: Constraints) -> Self {
        let design = Design::new(panel);
        let gram = design.gram();
        let shortest = (0..gram.order()).map(|k| gram.column(k)[k]).fold(f64::INFINITY, f64::min);
        let mut solver = Solver::new(panel.ncols(), constraints);
        let complete = solver.set_gram(&mut gram.clone(), 0.0).then_some(solver);
        Self { design, gram, floor: PIVOT_FLOOR * shortest, complete, constraints }
    }
}

impl Estimator for Projection {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        Scratch {
            complete: self.complete.clone(),
            partial: Solver::new(self.design.ncols(), self.constraints),
            gram: self.gram.clone(),
        }
    }

    fn has_intercept(&self) -> bool {
        false
    }

    fn seconds_per_value(&self) -> f64 {
        2e-10
    }

    fn fit(
        &self,
        sample: &mut Sample,
        work: &mut Scratch,
        out: &mut [f64],
        _: &Job,
    ) -> Result<Status> {
        let solver = if sample.is_complete() {
            work.complete.as_mut()
        } else {
            work.gram.copy_from(&self.gram);
            sample.remove_missing(&self.design, &mut work.gram);
            work.partial.set_gram(&mut work.gram, self.floor).then_some(&mut work.partial)
        };
        let Some(solver) = solver else { return Ok(Status::Collinear) };
        self.design.project(sample.values(), out);
        Ok(Status::from_convergence(solver.solve(out)))
    }
}
