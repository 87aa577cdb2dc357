//! Calling R where it may jump.
//!
//! A guard stops the jump before it reaches a Rust frame that owns anything. The routine then ends
//! as a failure, and R's `rust()` lets the jump go on. The caller's handlers therefore see R's own
//! condition, whether an error, a time limit or an interrupt.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::ptr;

use epiprism_core::{Error, Result};
use extendr_api::{GetSexp, Robj};

use super::*;

thread_local! {
    static JUMPED: Cell<bool> = const { Cell::new(false) };
    static IS_R_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Lets this thread call R. An `Robj` cannot be sent, so the thread that holds one is R's.
pub fn mark_r_thread(_proof: &Robj) {
    IS_R_THREAD.set(true);
}

/// Whether a guard has stopped a jump, which R must now resume.
pub fn take_jump() -> bool {
    JUMPED.take()
}

/// The value of `body`, unless R jumps out of it. A `Copy` closure captures nothing to drop.
///
/// # Safety
/// `body` must not panic, nor hold a local with a destructor while it calls R.
unsafe fn attempt<T: Copy, F: FnOnce() -> T + Copy>(body: F) -> Option<T> {
    /// The value leaves through `call`. As the value of the guard it would count as shared, and R
    /// would copy it to give it names.
    extern "C" fn run<T: Copy, F: FnOnce() -> T + Copy>(call: *mut c_void) -> SEXP {
        // SAFETY: the pointer is to `call` below.
        unsafe {
            let (body, value) = &mut *call.cast::<(F, Option<T>)>();
            *value = Some(body());
            R_NilValue
        }
    }
    assert!(IS_R_THREAD.get(), "a worker thread called R");
    let mut call: (F, Option<T>) = (body, None);
    // A further guard would overwrite the jump that is waiting.
    // SAFETY: `run` takes `call`, and the caller vouches for `body`.
    if !JUMPED.get() && unsafe { epiprism_guard(run::<T, F>, ptr::from_mut(&mut call).cast()) } != 0
    {
        JUMPED.set(true);
    }
    call.1
}

/// As `attempt`, but a jump unwinds Rust's frames as far as `routine`.
///
/// # Safety
/// As for `attempt`.
pub(super) unsafe fn guarded<T: Copy>(body: impl FnOnce() -> T + Copy) -> T {
    // SAFETY: the caller vouches for `body`.
    unsafe { attempt(body) }.unwrap_or_else(|| resume_unwind(Box::new("R left the call")))
}

/// Whether Ctrl-C or a time limit has ended the call. The routine must then fail at once.
pub fn interrupt_pending() -> bool {
    // SAFETY: the closure owns nothing.
    unsafe { attempt(|| R_CheckUserInterrupt()) }.is_none()
}

/// Calls an R function with some numbers. If it fails, so must the routine.
pub fn call(function: &Robj, numbers: &[f64]) -> Result<Robj> {
    // SAFETY: the closure owns nothing, and nothing is allocated before its value is protected.
    unsafe {
        let function = function.get();
        let value = attempt(|| evaluate(function, numbers, R_BaseEnv));
        value.map(|value| Robj::from_sexp(value)).ok_or_else(Error::interrupted)
    }
}

/// # Safety
/// It must run within a guard, and `function` and `environment` must be protected.
pub(super) unsafe fn evaluate(function: SEXP, numbers: &[f64], environment: SEXP) -> SEXP {
    // SAFETY: each part of the call is protected while the next is made.
    unsafe {
        let mut arguments = R_NilValue;
        for &number in numbers.iter().rev() {
            arguments = Rf_protect(Rf_cons(Rf_ScalarReal(number), arguments));
        }
        let value = Rf_eval(Rf_protect(Rf_lcons(function, arguments)), environment);
        Rf_unprotect(numbers.len() as c_int + 1);
        value
    }
}
