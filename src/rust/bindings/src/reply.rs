//! Errors cross the boundary as values, and R's `rust()` raises them.
//!
//! extendr would use an error's text as a printf format, and could not give it a class.

use std::panic::{AssertUnwindSafe, catch_unwind};

use epiprism_core::{Error, Result};
use extendr_api::{Attributes, List, Robj, list};

use crate::args::Args;
use crate::convert::IntoR;
use crate::sexp::{mark_r_thread, take_jump};

/// The body of every routine: its value, or a list of class `epiprism_failure`.
pub fn routine<'a, T: IntoR>(args: &'a Robj, body: impl FnOnce(Args<'a>) -> Result<T>) -> Robj {
    mark_r_thread(args);
    let outcome = catch_unwind(AssertUnwindSafe(|| body(Args::new(args)).map(T::into_r)))
        .unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(Error::internal(
                text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"),
            ))
        });
    if take_jump() {
        return failure(Error::new("jump", "R left the call."));
    }
    outcome.unwrap_or_else(failure)
}

/// This small list is made without a guard, which would overwrite a jump that is waiting.
fn failure(error: Error) -> Robj {
    // An R string cannot hold a NUL, which text quoted from a file may have.
    let mut value: List = list!(kind = error.kind, message = error.message.replace('\0', "\\0"));
    value.set_class(["epiprism_failure"]).expect("a list takes any class");
    value.into()
}
