//! The quadratic part of the objective, as coordinate descent sees it.

use faer::MatRef;

use super::table::column_of;
use super::{Real, Table, add_columns};

/// A weight's place, and a change to it.
pub type Move = (usize, f64);

/// w'Gw / 2 − w'r, at weights that it follows through their moves.
pub trait Loss<T> {
    /// (r − Gw)_j.
    fn gradient(&mut self, j: usize) -> f64;

    fn shift(&mut self, moves: &[Move]);

    /// G, where it is held as a matrix.
    fn gram(&self) -> Option<MatRef<'_, T>>;
}

/// Keeps the whole gradient, and changes it by one column of G when a weight moves.
pub struct GramLoss<'a, T> {
    gram: MatRef<'a, T>,
    settled: Vec<f64>,
    /// G times the moves since the gradient was settled. Being small, it loses little in rounding.
    recent: Table<T>,
}

impl<'a, T: Real> GramLoss<'a, T> {
    pub fn new(gram: MatRef<'a, T>, gradient: Vec<f64>) -> Self {
        Self { gram, recent: Table::zeros(gradient.len(), 1), settled: gradient }
    }

    /// The whole gradient.
    pub fn settle(&mut self) -> &[f64] {
        for (settled, recent) in self.settled.iter_mut().zip(self.recent.column_mut(0)) {
            *settled -= std::mem::take(recent).widen();
        }
        &self.settled
    }
}

impl<T: Real> Loss<T> for GramLoss<'_, T> {
    #[inline(always)]
    fn gradient(&mut self, j: usize) -> f64 {
        self.settled[j] - self.recent.column(0)[j].widen()
    }

    #[inline(always)]
    fn shift(&mut self, moves: &[Move]) {
        let (gram, many) = (self.gram, moves.len() > 1);
        if many {
            self.settle();
        }
        add_columns(self.recent.column_mut(0), moves, |j| column_of(gram, j));
        if many {
            self.settle();
        }
    }

    fn gram(&self) -> Option<MatRef<'_, T>> {
        Some(self.gram)
    }
}
