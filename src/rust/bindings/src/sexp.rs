//! The parts of R's C interface that extendr lacks, or wraps in a way that copies.
//! Call these on R's own thread only.

use std::ffi::{c_char, c_int, c_void};
use std::{ptr, slice};

use epiprism_core::{Error, Result, memory};
use extendr_api::{GetSexp, Length, Rinternals, Robj, SEXP};

// A SEXP is an opaque pointer; extendr only marks its target as non-exhaustive.
#[allow(improper_ctypes)]
unsafe extern "C" {
    static R_NilValue: SEXP;
    static R_DimSymbol: SEXP;
    fn REAL_RO(x: SEXP) -> *const f64;
    fn REAL(x: SEXP) -> *mut f64;
    fn STRING_PTR_RO(x: SEXP) -> *const SEXP;
    fn VECTOR_ELT(x: SEXP, index: isize) -> SEXP;
    fn TYPEOF(x: SEXP) -> c_int;
    fn XLENGTH(x: SEXP) -> isize;
    fn R_CHAR(x: SEXP) -> *const c_char;
    fn Rf_allocVector(kind: c_int, length: isize) -> SEXP;
    fn Rf_setAttrib(x: SEXP, name: SEXP, value: SEXP) -> SEXP;
    fn Rf_mkCharLenCE(text: *const c_char, length: c_int, encoding: c_int) -> SEXP;
    fn SET_STRING_ELT(x: SEXP, index: isize, value: SEXP);
    fn R_CheckUserInterrupt();
    fn R_gc();
    fn R_ToplevelExec(body: extern "C" fn(*mut c_void), data: *mut c_void) -> c_int;
    fn R_tryCatchError(
        body: extern "C" fn(*mut c_void) -> SEXP,
        data: *mut c_void,
        handler: extern "C" fn(SEXP, *mut c_void) -> SEXP,
        handler_data: *mut c_void,
    ) -> SEXP;
}

const REALSXP: c_int = 14;
const STRSXP: c_int = 16;
const CE_UTF8: c_int = 1;

/// # Safety
/// `x` must stay protected, and unchanged, for `'a`.
unsafe fn borrow_doubles<'a>(x: SEXP) -> Result<&'a [f64]> {
    // SAFETY: the type is checked first, and R's pointer for an empty vector is never read.
    unsafe {
        if TYPEOF(x) != REALSXP {
            return Err(Error::internal("expected a double vector"));
        }
        match XLENGTH(x) as usize {
            0 => Ok(&[]),
            length => Ok(slice::from_raw_parts(REAL_RO(x), length)),
        }
    }
}

/// Borrows a double vector. extendr's accessors ask for a writable pointer, which makes R
/// duplicate a matrix that was just renamed.
pub fn doubles(x: &Robj) -> Result<&[f64]> {
    // SAFETY: `x` protects the vector.
    unsafe { borrow_doubles(x.get()) }
}

/// Borrows each double vector of a list.
pub fn list_of_doubles(list: &Robj) -> Result<Vec<&[f64]>> {
    if !list.is_list() {
        return Err(Error::internal("expected a list"));
    }
    // SAFETY: the list protects its elements, and the index is within it.
    (0..list.len()).map(|i| unsafe { borrow_doubles(VECTOR_ELT(list.get(), i as isize)) }).collect()
}

/// One string of a character vector. Equal ASCII strings have the same address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Text(SEXP);

impl Text {
    pub fn address(&self) -> usize {
        self.0 as usize
    }

    pub fn length(&self) -> usize {
        // SAFETY: a `Text` is only ever borrowed from a live character vector.
        unsafe { XLENGTH(self.0) as usize }
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: as above.
        unsafe { slice::from_raw_parts(R_CHAR(self.0).cast(), self.length()) }
    }
}

/// Borrows a character vector without touching its strings.
pub fn texts(x: &Robj) -> Result<&[Text]> {
    match x.len() {
        0 => Ok(&[]),
        // SAFETY: `x` protects the vector, and `Text` has the layout of `SEXP`.
        length if x.is_string() => unsafe {
            Ok(slice::from_raw_parts(STRING_PTR_RO(x.get()).cast(), length))
        },
        _ => Err(Error::internal("expected a character vector")),
    }
}

/// A character vector of `length`, from texts without a NUL and their places, in any order.
pub fn strings_at<'a>(length: usize, texts: impl Iterator<Item = (usize, &'a str)>) -> Robj {
    // SAFETY: the `Robj` protects the vector, which protects each string; R checks the index.
    unsafe {
        let vector = Robj::from_sexp(Rf_allocVector(STRSXP, length as isize));
        let strings = vector.get();
        for (index, text) in texts {
            let text = Rf_mkCharLenCE(text.as_ptr().cast(), text.len() as c_int, CE_UTF8);
            SET_STRING_ELT(strings, index as isize, text);
        }
        vector
    }
}

/// As [`memory::require`], but R's garbage does not count as used.
pub fn require_memory(bytes: f64, what: &str, advice: &str) -> Result<()> {
    memory::require(bytes, what, advice).or_else(|_| {
        // SAFETY: everything in use is protected, as it must be for any allocation.
        unsafe { R_gc() };
        memory::require(bytes, what, advice)
    })
}

/// A new double vector for a job to fill in place. Every element must be written.
pub struct Output(Robj);

impl Output {
    /// From this length on, running out of memory is caught and huge pages are worth asking for.
    const LARGE: usize = 1 << 19;

    pub fn new(length: usize) -> Result<Self> {
        /// The vector leaves through `request`. As the value of `R_tryCatchError` it would count as
        /// shared, and R would copy it to give it names.
        extern "C" fn allocate(request: *mut c_void) -> SEXP {
            // SAFETY: the pointer is to `request` below. On failure R jumps over this frame before
            // it owns anything.
            unsafe {
                let (length, vector) = &mut *request.cast::<(usize, Option<Robj>)>();
                *vector = Some(Robj::from_sexp(Rf_allocVector(REALSXP, *length as isize)));
                R_NilValue
            }
        }
        extern "C" fn ignore(condition: SEXP, _: *mut c_void) -> SEXP {
            condition
        }
        const ADVICE: &str = "Free some memory, or work on fewer rows or samples at a time.";
        require_memory(8.0 * length as f64, "The result", ADVICE)?;
        let mut request: (usize, Option<Robj>) = (length, None);
        let data = ptr::from_mut(&mut request).cast();
        if length < Self::LARGE {
            allocate(data);
        } else {
            // SAFETY: both functions keep to what R expects of them.
            unsafe { R_tryCatchError(allocate, data, ignore, ptr::null_mut()) };
        }
        let Some(vector) = request.1 else {
            let gigabytes = length as f64 * 8e-9;
            let message =
                format!("The result needs {gigabytes:.1} GB more memory than R can get. {ADVICE}");
            return Err(Error::new("memory", message));
        };
        let mut output = Self(vector);
        if length >= Self::LARGE {
            ask_for_huge_pages(output.values());
        }
        Ok(output)
    }

    pub fn values(&mut self) -> &mut [f64] {
        match self.0.len() {
            0 => &mut [],
            // SAFETY: the vector is new, so nothing else refers to it.
            length => unsafe { slice::from_raw_parts_mut(REAL(self.0.get()), length) },
        }
    }

    pub fn into_vector(self) -> Robj {
        self.0
    }

    /// extendr's `set_attrib` would leave the matrix counted as shared, so that R copied it later.
    pub fn into_matrix(self, rows: usize, columns: usize) -> Result<Robj> {
        let (Ok(height), Ok(width)) = (i32::try_from(rows), i32::try_from(columns)) else {
            return Err(Error::new("limit", "The result has more rows or columns than R allows."));
        };
        if rows * columns != self.0.len() {
            return Err(Error::internal("a matrix does not fit its values"));
        }
        // SAFETY: the dimensions are valid for the vector, so R raises no error.
        unsafe { Rf_setAttrib(self.0.get(), R_DimSymbol, Robj::from([height, width]).get()) };
        Ok(self.0)
    }
}

/// Filling fresh memory is mostly page faults, and huge pages need 512 times fewer.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(values: &mut [f64]) {
    #[repr(align(4096))]
    struct Page(#[allow(dead_code)] [u8; 4096]);
    // SAFETY: any bytes make a valid `Page`, and the advice changes no contents.
    unsafe {
        let (_, pages, _) = values.align_to_mut::<Page>();
        libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [f64]) {}

/// Whether the user has pressed Ctrl-C. This consumes the interrupt, so R must raise it again.
pub fn interrupt_pending() -> bool {
    extern "C" fn check(_: *mut c_void) {
        // SAFETY: R's jump ends in `R_ToplevelExec`, over a frame that owns nothing.
        unsafe { R_CheckUserInterrupt() }
    }
    // SAFETY: `check` ignores its argument.
    unsafe { R_ToplevelExec(check, ptr::null_mut()) == 0 }
}
