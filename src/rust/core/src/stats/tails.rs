//! Two-sided tail probabilities, to about 1e-11 relative, down to the smallest normal double.
//!
//! With a = df/2 and x = df/(df + t²), P(|T| > |t|) is the incomplete beta ratio I_x(a, ½). It comes
//! from the expansion of DiDonato & Morris (1992, section 9), which is written here in plain
//! arithmetic so that it runs on whole vectors, each lane with its own degrees of freedom.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use pulp::{Scalar, Simd};

use super::MISSING;
use crate::linalg::lanes::Lanes;

/// The expansion holds from this many degrees of freedom, and up to this t²/df.
const LEAST_DF: f64 = 12.0;
const LARGEST_RATIO: f64 = 1.5;

/// P(|T| > |t|) for Student's t. NaN where `t` is NaN or `df` is not positive.
/// `df` may be fractional or infinite.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    if t.is_nan() || df.is_nan() || df <= 0.0 {
        MISSING
    } else if (t * t).is_infinite() {
        0.0
    } else if expansion_holds(t, df) {
        expansion_at(t * t, df)
    } else {
        by_recurrence(t * t / df, df / 2.0)
    }
}

/// [`t_two_sided`] for each pair of `t` and `df`, several times faster.
#[pulp::with_simd(t_two_sided_each = pulp::Arch::new())]
#[inline(always)]
pub fn t_two_sided_each_with<S: Simd>(simd: S, t: &[f64], df: &[f64], p: &mut [f64]) {
    let ((ts, t_tail), (dfs, df_tail)) = (S::as_simd_f64s(t), S::as_simd_f64s(df));
    let (ps, p_tail) = S::as_mut_simd_f64s(p);
    for ((p, &t), &df) in ps.iter_mut().zip(ts).zip(dfs) {
        *p = expansion(Lanes(simd, t) * Lanes(simd, t), Lanes(simd, df)).1;
    }
    let last_t = Lanes(simd, simd.partial_load_f64s(t_tail));
    let last_df = Lanes(simd, simd.partial_load_f64s(df_tail));
    simd.partial_store_f64s(p_tail, expansion(last_t * last_t, last_df).1);
    if !t.iter().zip(df).fold(true, |all, (&t, &df)| all & expansion_holds(t, df)) {
        for ((p, &t), &df) in p.iter_mut().zip(t).zip(df) {
            if !expansion_holds(t, df) {
                *p = t_two_sided(t, df);
            }
        }
    }
}

#[inline(always)]
fn expansion_holds(t: f64, df: f64) -> bool {
    (df >= LEAST_DF) & (t * t < LARGEST_RATIO * df)
}

/// I_x(a, ½) = x^a √(1 − x) / (a B(a, ½)) + I_x(a + 1, ½), applied until the expansion takes over
/// or, for small x, until nothing is left. `ratio` is t²/df.
fn by_recurrence(ratio: f64, mut a: f64) -> f64 {
    let x = 1.0 / (1.0 + ratio);
    let mut term = x.powf(a) * (ratio * x).sqrt() * gamma_ratio(a) / PI.sqrt();
    let mut sum = 0.0;
    while term > 1e-14 * sum {
        sum += term;
        term *= x * (a + 0.5) / (a + 1.0);
        a += 1.0;
        if ratio < LARGEST_RATIO && 2.0 * a >= LEAST_DF {
            return (sum + expansion_at(2.0 * a * ratio, 2.0 * a)).min(1.0);
        }
    }
    if ratio == 0.0 { 1.0 } else { sum }
}

/// Γ(a + ½) / Γ(a + 1). The expansion at t = 0 sums to 1, which gives it for large a.
fn gamma_ratio(mut a: f64) -> f64 {
    let mut factor = 1.0;
    while 2.0 * a < LEAST_DF {
        factor *= (a + 1.0) / (a + 0.5);
        a += 1.0;
    }
    let centre = a - 0.25;
    factor * centre.sqrt() / (a * polynomial(&TOTAL, Lanes(Scalar, centre.powi(-2))).1)
}

fn expansion_at(t_squared: f64, df: f64) -> f64 {
    expansion(Lanes(Scalar, t_squared), Lanes(Scalar, df)).1
}

/// With T = a − ¼ and w = −ln x, I_x(a, ½) is proportional to Σ c_k Γ(2k + ½, T w) / T^2k.
#[inline(always)]
fn expansion<S: Simd>(t_squared: Lanes<S>, df: Lanes<S>) -> Lanes<S> {
    let simd = df.0;
    let one = Lanes::splat(simd, 1.0);
    let per_df = one / df;
    let ratio = t_squared * per_df;
    // ln(1 + r) = 2 atanh(r / (2 + r)). Dividing it by r keeps T w finite for infinite df.
    let scale = one / (Lanes::splat(simd, 2.0) + ratio);
    let s = ratio * scale;
    let log_per_ratio = scale * polynomial(&TWICE_ATANH, s * s);
    let centre_per_df = Lanes::splat(simd, 0.5) - Lanes::splat(simd, 0.25) * per_df;
    let u = (t_squared * log_per_ratio * centre_per_df).min(Lanes::splat(simd, 800.0));
    let (w, per_centre) = (ratio * log_per_ratio, per_df / centre_per_df);
    let root = Lanes(simd, simd.sqrt_f64s(u.1));

    // Γ(s + 1, u) = s Γ(s, u) + u^s e^−u, from Γ(½, u) = √π erfc(√u), with e^−u √π taken out.
    let mut gamma = scaled_erfc(root);
    let mut power = root * Lanes::splat(simd, FRAC_2_SQRT_PI / 2.0);
    let mut sum = gamma;
    for (k, &c) in SERIES.iter().enumerate().skip(1) {
        for s in [2.0 * k as f64 - 1.5, 2.0 * k as f64 - 0.5] {
            gamma = (per_centre * power).plus_product(per_centre * Lanes::splat(simd, s), gamma);
            power = power * w;
        }
        sum = sum.plus_product(Lanes::splat(simd, c), gamma);
    }
    (sum / polynomial(&TOTAL, per_centre * per_centre) * exp_of_minus(u)).min(one)
}

/// e^(z²) erfc(z), for z from 0 to 28.3.
#[inline(always)]
fn scaled_erfc<S: Simd>(z: Lanes<S>) -> Lanes<S> {
    let knee = Lanes::splat(z.0, 3.75);
    let scale = Lanes::splat(z.0, 1.0) / (z + knee);
    scale * polynomial(&ERFC, (z - knee) * scale)
}

/// e^−u for u from 0 to 800, as a Taylor series at u/1024 squared ten times.
#[inline(always)]
fn exp_of_minus<S: Simd>(u: Lanes<S>) -> Lanes<S> {
    let mut value = polynomial(&EXP, u * Lanes::splat(u.0, -1.0 / 1024.0));
    for _ in 0..10 {
        value = value * value;
    }
    value
}

/// Horner's rule on the even and the odd powers side by side, which halves the wait for a result.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(coefficients: &[f64; N], x: Lanes<S>) -> Lanes<S> {
    let square = x * x;
    let (mut even, mut odd) = (Lanes::splat(x.0, 0.0), Lanes::splat(x.0, 0.0));
    for &[a, b] in coefficients.as_chunks().0.iter().rev() {
        even = Lanes::splat(x.0, a).plus_product(even, square);
        odd = Lanes::splat(x.0, b).plus_product(odd, square);
    }
    even.plus_product(odd, x)
}

/// A constant array whose element `k` is `term`, which may use the earlier ones.
macro_rules! series {
    ($length:expr, $first:expr, |$earlier:ident, $k:ident| $term:expr) => {{
        let mut $earlier = [$first; $length];
        let mut $k = 1;
        while $k < $length {
            $earlier[$k] = $term;
            $k += 1;
        }
        $earlier
    }};
}

const EXP: [f64; 18] = series!(18, 1.0, |c, k| c[k - 1] / k as f64);

/// 2 atanh(s) / s, in powers of s².
const TWICE_ATANH: [f64; 20] = series!(20, 2.0, |c, k| 2.0 / (2 * k + 1) as f64);

/// The c_k: (sinh(v/2) / (v/2))^−½ in powers of v², by the recurrence for a power of a series.
const SERIES: [f64; 8] = series!(8, 1.0, |c, k| {
    let (mut j, mut sum) = (1, 0.0);
    while j <= k {
        sum += (0.5 * j as f64 - k as f64) * EXP[2 * j + 1] / (1 << (2 * j)) as f64 * c[k - j];
        j += 1;
    }
    sum / k as f64
});

/// c_k Γ(2k + ½) / √π: the expansion at t = 0, in powers of 1/T².
const TOTAL: [f64; 8] = series!(8, 1.0, |c, k| {
    c[k - 1] * SERIES[k] / SERIES[k - 1] * (2.0 * k as f64 - 1.5) * (2.0 * k as f64 - 0.5)
});

/// (z + 3.75) e^(z²) erfc(z) in powers of (z − 3.75)/(z + 3.75): a least-squares fit at 400
/// Chebyshev points, with a relative error under 3e-13.
const ERFC: [f64; 18] = [
    1.0919229095627905,
    -0.958741576652199,
    0.7363189252202901,
    -0.49047029125923236,
    0.2790620491003137,
    -0.13195540009530168,
    0.04911877761357998,
    -0.012535890394115018,
    0.0009863447934632123,
    0.0007948767067723296,
    -0.0003486689847642443,
    1.0431584605530704e-05,
    3.7505427060502285e-05,
    -8.610290258823859e-06,
    -3.2996732751720236e-06,
    1.348733017037444e-06,
    2.5035046558277535e-07,
    -9.492348759957443e-08,
];

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, StudentsT};

    use super::*;

    #[test]
    fn closed_forms_are_reproduced() {
        for t in [1e-9_f64, 0.3, 1.0, 1.3, 2.0, 50.0, 1e6] {
            let cauchy = 2.0 / PI * t.recip().atan();
            let root = (2.0 + t * t).sqrt();
            assert!((t_two_sided(t, 1.0) / cauchy - 1.0).abs() < 1e-11, "{t}");
            assert!((t_two_sided(-t, 2.0) * root * (root + t) / 2.0 - 1.0).abs() < 1e-11, "{t}");
        }
        assert!((t_two_sided(1.959963984540054, f64::INFINITY) - 0.05).abs() < 1e-13);
    }

    #[test]
    fn one_at_a_time_and_whole_vectors_agree_with_statrs() {
        let mut random = fastrand::Rng::with_seed(1);
        let t: Vec<f64> = (0..5003).map(|_| 0.05 * 700_f64.powf(random.f64())).collect();
        let df: Vec<f64> = t.iter().map(|_| 0.3 * 1e4_f64.powf(random.f64())).collect();
        let mut p = vec![0.0; t.len()];
        t_two_sided_each(&t, &df, &mut p);
        for ((&t, &df), &p) in t.iter().zip(&df).zip(&p) {
            let expected = 2.0 * StudentsT::new(0.0, 1.0, df).unwrap().sf(t);
            assert!((p / expected - 1.0).abs() < 1e-9, "{t} {df}");
            assert!((t_two_sided(t, df) / p - 1.0).abs() < 1e-11, "{t} {df}");
        }
    }

    #[test]
    fn the_edges_of_the_domain_have_answers() {
        let (inf, nan) = (f64::INFINITY, f64::NAN);
        let mut p = [0.5; 8];
        let t = [0.0, inf, -inf, 1e3, 1e3, nan, 1.0, 1.0];
        t_two_sided_each(&t, &[3.0, 3.0, inf, inf, 1e4, 20.0, 0.0, nan], &mut p);
        assert_eq!(p[..5], [1.0, 0.0, 0.0, 0.0, 0.0]);
        assert!(p[5..].iter().all(|p| p.is_nan()));
    }
}
