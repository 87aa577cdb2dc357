//! Making R's vectors.

use std::borrow::Cow;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use epiprism_core::{Error, Result, memory};
use extendr_api::{CanBeNA, GetSexp, Length, Robj};

use super::guard::{evaluate, guarded};
use super::pages::{ask_for_huge_pages, clear};
use super::*;

/// As [`memory::require`], but R's garbage does not count as used.
pub fn require_memory(bytes: f64, what: &str, advice: &str) -> Result<()> {
    memory::require(bytes, what, advice).or_else(|_| {
        // SAFETY: everything in use is protected, as it must be for any allocation.
        unsafe { guarded(|| R_gc()) };
        memory::require(bytes, what, advice)
    })
}

/// A new vector, whose numbers are not initialised. If R cannot allocate it, the call ends with
/// the error of R's `abort_allocation()`.
fn allocate(kind: c_int, length: usize) -> Robj {
    extern "C" fn body(request: *mut c_void) -> SEXP {
        // SAFETY: the pointer is to `request` below.
        unsafe {
            let (kind, length) = *request.cast::<(c_int, usize)>();
            Rf_allocVector(kind, length as isize)
        }
    }
    extern "C" fn refuse(_: SEXP, request: *mut c_void) -> SEXP {
        // SAFETY: as above. The jump ends in the guard, and restores R's stack of protected values.
        unsafe {
            let (kind, length) = *request.cast::<(c_int, usize)>();
            let bytes = length as f64
                * match kind {
                    RAWSXP => 1.0,
                    INTSXP | LGLSXP => 4.0,
                    _ => 8.0,
                };
            let package = R_FindNamespace(Rf_protect(Rf_mkString(c"epiprism".as_ptr())));
            evaluate(Rf_install(c"abort_allocation".as_ptr()), &[bytes], package)
        }
    }
    let mut request = (kind, length);
    let request = ptr::from_mut(&mut request).cast();
    // SAFETY: neither function owns anything, and the vector is protected at once.
    unsafe {
        Robj::from_sexp(guarded(|| R_withCallingErrorHandler(body, request, refuse, request)))
    }
}

/// Writes every one of `places`, with zeros after the end of `values`.
fn write_all<T: Copy + Default>(places: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) {
    let written =
        places.iter_mut().zip(values).map(|(place, value)| _ = place.write(value)).count();
    places[written..].fill(MaybeUninit::new(T::default()));
}

/// What an atomic vector holds.
///
/// # Safety
/// `Stored` and `DATA` must be those of a vector of `KIND`.
pub unsafe trait Element: Copy {
    type Stored: Copy + Default + From<Self>;
    const KIND: c_int;
    const DATA: unsafe extern "C" fn(SEXP) -> *mut Self::Stored;
}

macro_rules! elements {
    ($($element:ty: $stored:ty, $kind:ident, $data:ident;)*) => {$(
        // SAFETY: these are R's own types.
        #[allow(improper_ctypes_definitions)]
        unsafe impl Element for $element {
            type Stored = $stored;
            const KIND: c_int = $kind;
            const DATA: unsafe extern "C" fn(SEXP) -> *mut $stored = $data;
        }
    )*};
}

elements! {
    f64: f64, REALSXP, REAL;
    i32: i32, INTSXP, INTEGER;
    bool: i32, LGLSXP, LOGICAL;
    u8: u8, RAWSXP, RAW;
}

pub fn vector_of<T: Element>(values: &[T]) -> Robj {
    let vector = allocate(T::KIND, values.len());
    if !values.is_empty() {
        // SAFETY: the vector is new, so nothing else refers to it.
        let places =
            unsafe { slice::from_raw_parts_mut(T::DATA(vector.get()).cast(), values.len()) };
        write_all(places, values.iter().map(|&value| T::Stored::from(value)));
    }
    vector
}

pub fn list_of(values: &[Robj]) -> Robj {
    let list = allocate(VECSXP, values.len());
    for (index, value) in (0..).zip(values) {
        // SAFETY: the index is within the list, and nothing is allocated.
        unsafe { SET_VECTOR_ELT(list.get(), index, value.get()) };
    }
    list
}

/// Adds an attribute. extendr's `set_attrib` would leave `x` counted as shared, so that R copied it
/// later.
///
/// # Panics
/// If `x` has the attribute already, as a clone of `x` may have lent it out as a `Value`.
pub fn set_attribute(x: &mut Robj, name: &CStr, value: &Robj) {
    // SAFETY: both values are protected, as a symbol always is, and the closures own nothing.
    unsafe {
        let (x, value) = (x.get(), value.get());
        let name = guarded(|| Rf_install(name.as_ptr()));
        assert!(guarded(|| Rf_getAttrib(x, name)) == R_NilValue, "an attribute was set twice");
        guarded(|| Rf_setAttrib(x, name, value));
    }
}

/// A character vector of `length`, from texts without a NUL and their places, in any order.
/// extendr's `<&str>::na()` gives `NA`.
pub fn strings_at<'a>(
    length: usize,
    texts: impl Iterator<Item = (usize, impl Into<Cow<'a, str>>)>,
) -> Robj {
    let mut texts = texts.map(|(index, text)| (index, text.into()));
    let na = <&str>::na().as_ptr();
    // The iterator may own memory or panic, so it runs outside the guard, a batch at a time.
    const BATCH: usize = 64;
    let (vector, mut batch) = (allocate(STRSXP, length), Vec::with_capacity(BATCH));
    loop {
        batch.clear();
        batch.extend(texts.by_ref().take(BATCH));
        // SAFETY: `vector` protects each string, and R checks the index.
        unsafe {
            let strings = vector.get();
            guarded(|| {
                for (index, text) in &batch {
                    let text = match text.as_ptr() {
                        start if start == na && !text.is_empty() => R_NaString,
                        start => Rf_mkCharLenCE(start.cast(), text.len() as c_int, CE_UTF8),
                    };
                    SET_STRING_ELT(strings, *index as isize, text);
                }
            });
        }
        if batch.len() < BATCH {
            return vector;
        }
    }
}

/// A new double vector for a job to fill in place.
pub struct Output(Robj);

impl Output {
    /// Zeros.
    pub fn new(length: usize) -> Result<Self> {
        Self::written_by(length, clear)
    }

    /// A copy of `values`.
    pub fn collect(values: impl ExactSizeIterator<Item = f64>) -> Result<Self> {
        Self::written_by(values.len(), |places| write_all(places, values))
    }

    /// `write` initialises every place.
    fn written_by(length: usize, write: impl FnOnce(&mut [MaybeUninit<f64>])) -> Result<Self> {
        const ADVICE: &str = "Free some memory, or work on fewer rows or samples at a time.";
        require_memory(8.0 * length as f64, "The result", ADVICE)?;
        let vector = allocate(REALSXP, length);
        if length > 0 {
            // SAFETY: the vector is new, so nothing else refers to it.
            let places = unsafe { slice::from_raw_parts_mut(REAL(vector.get()).cast(), length) };
            ask_for_huge_pages(places);
            write(places);
        }
        Ok(Self(vector))
    }

    pub fn values(&mut self) -> &mut [f64] {
        match self.0.len() {
            0 => &mut [],
            // SAFETY: the vector is initialised, and nothing else refers to it.
            length => unsafe { slice::from_raw_parts_mut(REAL(self.0.get()), length) },
        }
    }

    pub fn into_vector(self) -> Robj {
        self.0
    }

    pub fn into_matrix(mut self, rows: usize, columns: usize) -> Result<Robj> {
        let (Ok(height), Ok(width)) = (i32::try_from(rows), i32::try_from(columns)) else {
            return Err(Error::new("limit", "The result has more rows or columns than R allows."));
        };
        if rows * columns != self.0.len() {
            return Err(Error::internal("a matrix does not fit its values"));
        }
        set_attribute(&mut self.0, c"dim", &vector_of(&[height, width]));
        Ok(self.0)
    }
}
