//! The R boundary: each routine borrows its arguments, runs the core and returns a plain R value.
//!
//! R has checked the user's input by now. All `unsafe` code is in `sexp`.

use extendr_api::prelude::*;

mod blocks;
mod convert;
mod deconvolve;
mod io;
mod linear;
mod markers;
mod mwas;
mod panel;
mod penalised;
mod reply;
mod runtime;
mod sexp;
mod training;

extendr_module! {
    mod epiprism;
    use deconvolve;
    use io;
    use linear;
    use markers;
    use mwas;
    use panel;
    use penalised;
    use runtime;
    use training;
}
