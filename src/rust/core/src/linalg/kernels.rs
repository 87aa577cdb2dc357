//! Vector kernels, with the instruction set chosen at run time.
//!
//! `name_with` takes the instruction set, for use inside a larger kernel; `name` chooses it.

use pulp::Simd;

#[pulp::with_simd(dot = pulp::Arch::new())]
#[inline(always)]
pub fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    debug_assert_eq!(a.len(), b.len());
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for i in 0..4 {
            sums[i] = simd.mul_add_e_f64s(a[i], b[i], sums[i]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.mul_add_e_f64s(a, b, sums[0]);
    }
    let (a, b) = (simd.partial_load_f64s(a_tail), simd.partial_load_f64s(b_tail));
    sums[1] = simd.mul_add_e_f64s(a, b, sums[1]);
    let halves = (simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    simd.reduce_sum_f64s(simd.add_f64s(halves.0, halves.1))
}

/// y += factor x.
#[pulp::with_simd(add_scaled = pulp::Arch::new())]
#[inline(always)]
pub fn add_scaled_with<S: Simd>(simd: S, y: &mut [f64], factor: f64, x: &[f64]) {
    debug_assert_eq!(y.len(), x.len());
    let ((y, y_tail), (x, x_tail)) = (S::as_mut_simd_f64s(y), S::as_simd_f64s(x));
    let factors = simd.splat_f64s(factor);
    for (y, &x) in y.iter_mut().zip(x) {
        *y = simd.mul_add_e_f64s(factors, x, *y);
    }
    for (y, x) in y_tail.iter_mut().zip(x_tail) {
        *y += factor * x;
    }
}
