//! The R boundary: each routine reads its arguments by name (`args`), runs the core (`runtime`)
//! and returns a plain R value (`convert`) or a failure (`reply`).
//!
//! R has checked the user's input by now. All `unsafe` code is in `sexp`.

use extendr_api::prelude::*;

mod args;
mod blocks;
mod bmiq;
mod components;
mod convert;
mod deconvolve;
mod io;
mod linear;
mod markers;
mod meta;
mod mwas;
mod panel;
mod penalised;
mod population;
mod reply;
mod runtime;
mod sexp;
mod training;

extendr_module! {
    mod epiprism;
    use blocks;
    use bmiq;
    use components;
    use deconvolve;
    use io;
    use linear;
    use markers;
    use meta;
    use mwas;
    use panel;
    use penalised;
    use population;
    use runtime;
    use training;
}
