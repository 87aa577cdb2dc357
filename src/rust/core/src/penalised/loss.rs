//! The quadratic part of the objective, as coordinate descent sees it.

use faer::MatRef;
use pulp::Simd;

use super::real::dots_with;
use super::table::column_of;
use super::{Real, Table, add_columns};

/// A weight's place, and a change to it.
pub type Move = (usize, f64);

/// w'Gw / 2 − w'r, at weights that it follows through their moves.
pub trait Loss<T> {
    /// (r − Gw)_j.
    fn gradient(&mut self, j: usize) -> f64;

    fn gradients(&mut self) -> &[f64];

    fn shift(&mut self, moves: &[Move]);

    /// As `shift`, given some (place, gradient) that should follow.
    fn shift_knowing(&mut self, moves: &[Move], _known: &[(usize, f64)]) {
        self.shift(moves);
    }

    /// Makes the rounding of later moves independent of earlier ones.
    fn settle(&mut self) {}

    /// Marks the present weights. True if `repeat` may be used, within `tolerance`.
    fn mark(&mut self, _tolerance: f64) -> bool {
        false
    }

    /// Shifts by `share` of all the moves between the last two marks, without reading G.
    fn repeat(&mut self, _share: f64) {}

    /// G, where it is held as a matrix.
    fn gram(&self) -> Option<MatRef<'_, T>>;
}

/// Keeps the whole gradient, and changes it by one column of G when a weight moves.
pub struct GramLoss<'a, T> {
    gram: MatRef<'a, T>,
    settled: Vec<f64>,
    /// G times the moves since the gradient was settled. Being small, it loses little in rounding.
    recent: Table<T>,
    /// The gradient at the last two marks, the later first.
    marks: [Vec<f64>; 2],
    /// Whether to take shortcuts whose rounding could show. Only for a caller that checks its solutions.
    pub trusting: bool,
}

impl<'a, T: Real> GramLoss<'a, T> {
    pub fn new(gram: MatRef<'a, T>, gradient: Vec<f64>) -> Self {
        let recent = Table::zeros(gradient.len(), 1);
        Self { gram, recent, settled: gradient, marks: Default::default(), trusting: false }
    }
}

#[pulp::with_simd(settle = pulp::Arch::new())]
#[inline(always)]
fn settle_with<S: Simd, T: Real>(_simd: S, settled: &mut [f64], recent: &mut [T]) {
    for (settled, recent) in settled.iter_mut().zip(recent) {
        *settled -= std::mem::take(recent).widen();
    }
}

#[pulp::with_simd(subtract_products = pulp::Arch::new())]
#[inline(always)]
fn subtract_products_with<S: Simd, T: Real>(
    simd: S,
    gradient: &mut [f64],
    gram: MatRef<'_, T>,
    places: &[usize],
    changes: &[T],
) {
    for some in places.chunks(4) {
        let columns: [_; 4] = std::array::from_fn(|k| column_of(gram, some[k.min(some.len() - 1)]));
        for (&j, product) in some.iter().zip(dots_with(simd, columns, changes)) {
            gradient[j] -= product.widen();
        }
    }
}

impl<T: Real> Loss<T> for GramLoss<'_, T> {
    #[inline(always)]
    fn gradient(&mut self, j: usize) -> f64 {
        self.settled[j] - self.recent.column(0)[j].widen()
    }

    fn gradients(&mut self) -> &[f64] {
        self.settle();
        &self.settled
    }

    fn settle(&mut self) {
        settle(&mut self.settled, self.recent.column_mut(0));
    }

    #[inline(always)]
    fn shift(&mut self, moves: &[Move]) {
        let gram = self.gram;
        add_columns(self.recent.column_mut(0), moves, |j| column_of(gram, j));
    }

    /// G is symmetric, so each of the other gradients takes only its own column.
    fn shift_knowing(&mut self, moves: &[Move], known: &[(usize, f64)]) {
        let size = self.settled.len();
        if !self.trusting || size - known.len() >= moves.len() {
            return self.shift(moves);
        }
        self.settle();
        let (mut changes, mut unknown) = (Table::<T>::zeros(size, 1), vec![true; size]);
        let changes = changes.column_mut(0);
        moves.iter().for_each(|&(j, change)| changes[j] = T::narrow(change));
        for &(j, gradient) in known {
            (self.settled[j], unknown[j]) = (gradient, false);
        }
        let unknown: Vec<usize> = (0..size).filter(|&j| unknown[j]).collect();
        subtract_products(&mut self.settled, self.gram, &unknown, changes);
    }

    fn mark(&mut self, tolerance: f64) -> bool {
        self.settle();
        self.marks.swap(0, 1);
        self.marks[0].clone_from(&self.settled);
        // Repeating the gradient's trend also repeats its rounding, which adds up along a path.
        !self.marks[1].is_empty() && (self.trusting || tolerance > 8.0 * T::ROUNDING)
    }

    fn repeat(&mut self, share: f64) {
        let trend = self.marks[0].iter().zip(&self.marks[1]).map(|(last, earlier)| last - earlier);
        self.settled.iter_mut().zip(trend).for_each(|(settled, trend)| *settled += share * trend);
    }

    fn gram(&self) -> Option<MatRef<'_, T>> {
        Some(self.gram)
    }
}
