//! Borrowing R's vectors. extendr's accessors ask for a writable pointer, which makes R duplicate a
//! matrix that was just renamed.

use std::marker::PhantomData;
use std::slice;

use extendr_api::{GetSexp, Robj};

use super::guard::guarded;
use super::*;

/// An R value that something else protects for `'a`: an `Robj`, or a list that holds the value.
#[derive(Clone, Copy)]
pub struct Value<'a>(SEXP, PhantomData<&'a Robj>);

impl<'a> From<&'a Robj> for Value<'a> {
    fn from(x: &'a Robj) -> Self {
        // SAFETY: `x` protects the value.
        Self(unsafe { x.get() }, PhantomData)
    }
}

impl From<Value<'_>> for Robj {
    fn from(x: Value) -> Self {
        // SAFETY: the value is alive.
        unsafe { Robj::from_sexp(x.0) }
    }
}

impl<'a> Value<'a> {
    pub fn is_null(self) -> bool {
        // SAFETY: R never changes this.
        self.0 == unsafe { R_NilValue }
    }

    pub fn length(self) -> usize {
        // SAFETY: any live value has a length.
        unsafe { Rf_xlength(self.0) as usize }
    }

    fn is(self, kind: c_int) -> bool {
        // SAFETY: any live value has a type.
        unsafe { TYPEOF(self.0) == kind }
    }

    /// # Safety
    /// `T` must have the layout of the elements of a vector of `kind`.
    unsafe fn slice<T>(self, kind: c_int) -> Option<&'a [T]> {
        let x = self.0;
        // SAFETY: the type is checked first, and R's pointer for an empty vector is never read.
        self.is(kind).then(|| unsafe {
            match self.length() {
                0 => &[][..],
                // R allocates the elements of a lazy vector, such as 1:n, when they are first read.
                length if ALTREP(x) != 0 => {
                    slice::from_raw_parts(guarded(|| DATAPTR_RO(x)).cast(), length)
                }
                length => slice::from_raw_parts(DATAPTR_RO(x).cast(), length),
            }
        })
    }

    pub fn doubles(self) -> Option<&'a [f64]> {
        // SAFETY: the layouts agree.
        unsafe { self.slice(REALSXP) }
    }

    pub fn integers(self) -> Option<&'a [i32]> {
        // SAFETY: the layouts agree.
        unsafe { self.slice(INTSXP) }
    }

    /// 0 for `FALSE` and 1 for `TRUE`.
    pub fn logicals(self) -> Option<&'a [i32]> {
        // SAFETY: the layouts agree.
        unsafe { self.slice(LGLSXP) }
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: the layouts agree.
        unsafe { self.slice(RAWSXP) }
    }

    /// The strings of a character vector, without touching them. `NULL` has none.
    pub fn texts(self) -> Option<&'a [Text<'a>]> {
        // SAFETY: `Text` has the layout of `SEXP`.
        if self.is_null() { Some(&[]) } else { unsafe { self.slice(STRSXP) } }
    }

    pub fn elements(self) -> Option<impl Iterator<Item = Self>> {
        // SAFETY: the list protects its elements, and the index is within it.
        let element = move |i| Self(unsafe { VECTOR_ELT(self.0, i as isize) }, PhantomData);
        self.is(VECSXP).then(|| (0..self.length()).map(element))
    }

    /// The names of a vector or a list. Any other value has none.
    pub fn names(self) -> &'a [Text<'a>] {
        let stored = [LGLSXP, INTSXP, REALSXP, STRSXP, VECSXP].iter().any(|&kind| self.is(kind));
        // SAFETY: such a value holds its names, so R does not have to make them.
        let names = stored.then(|| unsafe { Rf_getAttrib(self.0, R_NamesSymbol) });
        names.and_then(|names| Self(names, PhantomData).texts()).unwrap_or_default()
    }

    pub fn dim(self) -> Option<&'a [i32]> {
        // SAFETY: a value holds its dimensions, so R does not have to make them.
        Self(unsafe { Rf_getAttrib(self.0, R_DimSymbol) }, PhantomData).integers()
    }
}

/// One string of a character vector that lives for `'a`. Equal ASCII strings have the same address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Text<'a>(SEXP, PhantomData<&'a Robj>);

impl<'a> Text<'a> {
    pub fn address(&self) -> usize {
        self.0 as usize
    }

    pub fn length(&self) -> usize {
        // SAFETY: the vector protects the string for `'a`.
        unsafe { XLENGTH(self.0) as usize }
    }

    pub fn bytes(&self) -> &'a [u8] {
        // SAFETY: as above.
        unsafe { slice::from_raw_parts(R_CHAR(self.0).cast(), self.length()) }
    }
}
