//! The parts of R's C interface that extendr lacks, or wraps in a way that copies or is unguarded.
//! What allocates or calls R panics on any thread but R's own, which a `Value` cannot leave.
//!
//! | Module | Job |
//! |---|---|
//! | `guard` | Calling R where it may jump: errors, time limits and Ctrl-C |
//! | `value` | Borrowing R's vectors |
//! | `output` | Making new ones |
//! | `pages` | Clearing a large one cheaply |

use std::ffi::{c_char, c_int, c_void};

use extendr_api::SEXP;

mod guard;
mod output;
mod pages;
mod value;

pub use guard::{call, interrupt_pending, mark_r_thread, take_jump};
pub use output::{Element, Output, list_of, require_memory, set_attribute, strings_at, vector_of};
pub use value::{Text, Value};

type Body = extern "C" fn(*mut c_void) -> SEXP;

// A SEXP is an opaque pointer; extendr only marks its target as non-exhaustive.
#[allow(improper_ctypes)]
unsafe extern "C" {
    static R_NilValue: SEXP;
    static R_NaString: SEXP;
    static R_BaseEnv: SEXP;
    static R_DimSymbol: SEXP;
    static R_NamesSymbol: SEXP;
    fn TYPEOF(x: SEXP) -> c_int;
    fn ALTREP(x: SEXP) -> c_int;
    fn Rf_xlength(x: SEXP) -> isize;
    fn XLENGTH(x: SEXP) -> isize;
    fn DATAPTR_RO(x: SEXP) -> *const c_void;
    fn REAL(x: SEXP) -> *mut f64;
    fn INTEGER(x: SEXP) -> *mut i32;
    fn LOGICAL(x: SEXP) -> *mut i32;
    fn RAW(x: SEXP) -> *mut u8;
    fn SET_VECTOR_ELT(x: SEXP, index: isize, value: SEXP) -> SEXP;
    fn VECTOR_ELT(x: SEXP, index: isize) -> SEXP;
    fn R_CHAR(x: SEXP) -> *const c_char;
    fn Rf_getAttrib(x: SEXP, name: SEXP) -> SEXP;
    fn Rf_setAttrib(x: SEXP, name: SEXP, value: SEXP) -> SEXP;
    fn Rf_allocVector(kind: c_int, length: isize) -> SEXP;
    fn Rf_mkCharLenCE(text: *const c_char, length: c_int, encoding: c_int) -> SEXP;
    fn SET_STRING_ELT(x: SEXP, index: isize, value: SEXP);
    fn Rf_ScalarReal(x: f64) -> SEXP;
    fn Rf_mkString(text: *const c_char) -> SEXP;
    fn Rf_install(name: *const c_char) -> SEXP;
    fn Rf_cons(head: SEXP, tail: SEXP) -> SEXP;
    fn Rf_lcons(function: SEXP, arguments: SEXP) -> SEXP;
    fn Rf_protect(x: SEXP) -> SEXP;
    fn Rf_unprotect(count: c_int);
    fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    fn R_FindNamespace(name: SEXP) -> SEXP;
    fn R_CheckUserInterrupt();
    fn R_gc();
    fn R_withCallingErrorHandler(
        body: Body,
        data: *mut c_void,
        handler: extern "C" fn(SEXP, *mut c_void) -> SEXP,
        handler_data: *mut c_void,
    ) -> SEXP;
    /// In `entrypoint.c`.
    fn epiprism_guard(body: Body, data: *mut c_void) -> c_int;
}

const LGLSXP: c_int = 10;
const INTSXP: c_int = 13;
const REALSXP: c_int = 14;
const STRSXP: c_int = 16;
const VECSXP: c_int = 19;
const RAWSXP: c_int = 24;
const CE_UTF8: c_int = 1;
