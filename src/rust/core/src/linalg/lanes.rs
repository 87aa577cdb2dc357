//! SIMD vectors with arithmetic operators, and storage that is a whole number of them.
//!
//! `min`, `max`, `smallest` and `largest` must never see NaN, which Arm spreads and x86 may drop.

use std::ops::{Add, Deref, DerefMut, Div, Mul, Sub};

use pulp::Simd;

/// The doubles in the widest vector, which is also a cache line.
pub const WIDTH: usize = 8;

/// Zero-filled doubles, aligned and lengthened to a multiple of [`WIDTH`], so that kernels need no
/// loop for a tail.
#[derive(Debug)]
pub struct Padded {
    storage: Vec<f64>,
    start: usize,
}

impl Padded {
    pub fn zeros(length: usize) -> Self {
        let length = length.next_multiple_of(WIDTH);
        let mut storage = vec![0.0; length + WIDTH];
        let start = storage.as_ptr().align_offset(WIDTH * size_of::<f64>()).min(WIDTH);
        storage.truncate(start + length);
        Self { storage, start }
    }
}

impl Clone for Padded {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Padded {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Padded {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}

/// Padded doubles as vectors.
#[inline(always)]
pub fn vectors<S: Simd>(values: &[f64]) -> &[S::f64s] {
    debug_assert_eq!(values.len() % WIDTH, 0);
    S::as_simd_f64s(values).0
}

#[inline(always)]
pub fn vectors_mut<S: Simd>(values: &mut [f64]) -> &mut [S::f64s] {
    debug_assert_eq!(values.len() % WIDTH, 0);
    S::as_mut_simd_f64s(values).0
}

/// A vector together with its instruction set, so that formulas read as formulas.
#[derive(Debug, Clone, Copy)]
pub struct Lanes<S: Simd>(pub S, pub S::f64s);

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $trait for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    /// The `index`th vector of padded doubles.
    #[inline(always)]
    pub fn load(simd: S, values: &[f64], index: usize) -> Self {
        Self(simd, vectors::<S>(values)[index])
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64], index: usize) {
        vectors_mut::<S>(values)[index] = self.1;
    }

    /// self + a b, fused where the processor can.
    #[inline(always)]
    pub fn plus_product(self, a: Self, b: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(a.1, b.1, self.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f64s(self.1, other.1))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max_f64s(self.1, other.1))
    }

    /// `below` in the lanes where self < limit, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_below(self, limit: Self, below: Self, otherwise: Self) -> Self {
        let mask = self.0.less_than_f64s(self.1, limit.1);
        Self(self.0, self.0.select_f64s(mask, below.1, otherwise.1))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }

    #[inline(always)]
    pub fn smallest(self) -> f64 {
        self.0.reduce_min_f64s(self.1)
    }

    #[inline(always)]
    pub fn largest(self) -> f64 {
        self.0.reduce_max_f64s(self.1)
    }
}
