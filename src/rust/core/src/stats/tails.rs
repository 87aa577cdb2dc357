//! Tail probabilities.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// P(|T| > |t|) for Student's t. NaN where `t` is NaN or `df` is not positive.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, df) {
        Ok(_) if t.is_infinite() => 0.0,
        Ok(student) if !t.is_nan() => 2.0 * student.sf(t.abs()),
        _ => f64::NAN,
    }
}
