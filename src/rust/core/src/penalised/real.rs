//! The two precisions in which a Gram matrix is held, and vector kernels for both.
//!
//! Single precision halves the memory and its traffic. It only ever multiplies a change of the
//! weights: weights and gradients themselves are doubles.

use std::ops::{Add, Mul, Sub};

use faer::traits::RealField;
use pulp::Simd;

pub trait Real:
    'static + RealField + Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    type Vector<S: Simd>: Copy;
    /// A Cholesky pivot below this is taken to be rounding error.
    const SMALLEST_PIVOT: f64;
    const ROUNDING: f64;
    const SINGLE: bool = size_of::<Self>() == 4;

    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;
    fn split<S: Simd>(values: &[Self]) -> (&[Self::Vector<S>], &[Self]);
    fn split_mut<S: Simd>(values: &mut [Self]) -> (&mut [Self::Vector<S>], &mut [Self]);
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> Self::Vector<S>;
    fn store_tail<S: Simd>(simd: S, tail: &mut [Self], vector: Self::Vector<S>);
    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> Self;
    /// a b + c.
    fn fused<S: Simd>(simd: S, abc: [Self::Vector<S>; 3]) -> Self::Vector<S>;
}

macro_rules! real {
    ($type:ty, $vector:ident, $pivot:expr, $split:ident, $split_mut:ident, $splat:ident,
     $load:ident, $store:ident, $total:ident, $fused:ident) => {
        impl Real for $type {
            type Vector<S: Simd> = S::$vector;
            const SMALLEST_PIVOT: f64 = $pivot;
            const ROUNDING: f64 = <$type>::EPSILON as f64;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn split<S: Simd>(values: &[Self]) -> (&[S::$vector], &[Self]) {
                S::$split(values)
            }
            #[inline(always)]
            fn split_mut<S: Simd>(values: &mut [Self]) -> (&mut [S::$vector], &mut [Self]) {
                S::$split_mut(values)
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            #[inline(always)]
            fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> S::$vector {
                simd.$load(tail)
            }
            #[inline(always)]
            fn store_tail<S: Simd>(simd: S, tail: &mut [Self], vector: S::$vector) {
                simd.$store(tail, vector)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, vector: S::$vector) -> Self {
                simd.$total(vector)
            }
            #[inline(always)]
            fn fused<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$fused(a, b, c)
            }
        }
    };
}

real! {
    f32, f32s, 2e-5, as_simd_f32s, as_mut_simd_f32s, splat_f32s,
    partial_load_f32s, partial_store_f32s, reduce_sum_f32s, mul_add_e_f32s
}
real! {
    f64, f64s, 1e-10, as_simd_f64s, as_mut_simd_f64s, splat_f64s,
    partial_load_f64s, partial_store_f64s, reduce_sum_f64s, mul_add_e_f64s
}

/// The first `length` values of each column, as whole vectors and a tail.
#[inline(always)]
#[allow(clippy::type_complexity)]
pub fn split_each<S: Simd, T: Real, const N: usize>(
    columns: [&[T]; N],
    length: usize,
) -> ([&[T::Vector<S>]; N], [&[T]; N]) {
    let (mut heads, mut tails) = ([&[][..]; N], [&[][..]; N]);
    for k in 0..N {
        (heads[k], tails[k]) = T::split::<S>(&columns[k][..length]);
    }
    (heads, tails)
}

/// The product of `y` with the start of each column.
#[inline(always)]
pub fn dots_with<S: Simd, T: Real, const N: usize>(simd: S, columns: [&[T]; N], y: &[T]) -> [T; N] {
    let (heads, tails) = split_each::<S, T, N>(columns, y.len());
    let (y, y_tail) = T::split::<S>(y);
    let mut sums = [T::splat(simd, T::default()); N];
    for (i, &y) in y.iter().enumerate() {
        for k in 0..N {
            sums[k] = T::fused(simd, [heads[k][i], y, sums[k]]);
        }
    }
    if !y_tail.is_empty() {
        let y = T::load_tail(simd, y_tail);
        for k in 0..N {
            sums[k] = T::fused(simd, [T::load_tail(simd, tails[k]), y, sums[k]]);
        }
    }
    let mut totals = [T::default(); N];
    for k in 0..N {
        totals[k] = T::total(simd, sums[k]);
    }
    totals
}

#[pulp::with_simd(dot = pulp::Arch::new())]
#[inline(always)]
pub fn dot_with<S: Simd, T: Real>(simd: S, column: &[T], y: &[T]) -> T {
    dots_with(simd, [column], y)[0]
}

/// y += Σ factor × the start of its column.
#[inline(always)]
pub fn add_with<S: Simd, T: Real, const N: usize>(
    simd: S,
    y: &mut [T],
    factors: [T; N],
    columns: [&[T]; N],
) {
    let (heads, tails) = split_each::<S, T, N>(columns, y.len());
    let (y, y_tail) = T::split_mut::<S>(y);
    let mut splats = [T::splat(simd, T::default()); N];
    for k in 0..N {
        splats[k] = T::splat(simd, factors[k]);
    }
    for (i, y) in y.iter_mut().enumerate() {
        let mut sum = *y;
        for k in 0..N {
            sum = T::fused(simd, [splats[k], heads[k][i], sum]);
        }
        *y = sum;
    }
    if !y_tail.is_empty() {
        let mut sum = T::load_tail(simd, y_tail);
        for k in 0..N {
            sum = T::fused(simd, [splats[k], T::load_tail(simd, tails[k]), sum]);
        }
        T::store_tail(simd, y_tail, sum);
    }
}

/// y += Σ factor × column(index), over the (index, factor) of `terms`.
pub fn add_columns<'a, T: Real>(
    y: &mut [T],
    terms: &[(usize, f64)],
    column: impl Fn(usize) -> &'a [T],
) {
    add_terms(y, terms, &column);
}

#[pulp::with_simd(add_terms = pulp::Arch::new())]
#[inline(always)]
fn add_terms_with<'a, S: Simd, T: Real, F: Fn(usize) -> &'a [T]>(
    simd: S,
    y: &mut [T],
    terms: &[(usize, f64)],
    column: &F,
) {
    let (fours, rest) = terms.as_chunks::<4>();
    for &[a, b, c, d] in fours {
        let factors = [T::narrow(a.1), T::narrow(b.1), T::narrow(c.1), T::narrow(d.1)];
        add_with(simd, y, factors, [column(a.0), column(b.0), column(c.0), column(d.0)]);
    }
    for &(index, factor) in rest {
        add_with(simd, y, [T::narrow(factor)], [column(index)]);
    }
}
