//! Making R's vectors.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use epiprism_core::{Error, Result, memory};
use extendr_api::{GetSexp, Length, Robj};

use super::guard::{evaluate, guarded};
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
            let bytes = length as f64 * if kind == INTSXP { 4.0 } else { 8.0 };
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

pub fn integers_from(values: impl ExactSizeIterator<Item = i32>) -> Robj {
    let (length, vector) = (values.len(), allocate(INTSXP, values.len()));
    if length > 0 {
        // SAFETY: the vector is new, so nothing else refers to it.
        let places = unsafe { slice::from_raw_parts_mut(INTEGER(vector.get()).cast(), length) };
        write_all(places, values);
    }
    vector
}

/// A character vector of `length`, from texts without a NUL and their places, in any order.
pub fn strings_at<'a>(length: usize, mut texts: impl Iterator<Item = (usize, &'a str)>) -> Robj {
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
                for &(index, text) in &batch {
                    let text = Rf_mkCharLenCE(text.as_ptr().cast(), text.len() as c_int, CE_UTF8);
                    SET_STRING_ELT(strings, index as isize, text);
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

    /// extendr's `set_attrib` would leave the matrix counted as shared, so that R copied it later.
    pub fn into_matrix(self, rows: usize, columns: usize) -> Result<Robj> {
        let (Ok(height), Ok(width)) = (i32::try_from(rows), i32::try_from(columns)) else {
            return Err(Error::new("limit", "The result has more rows or columns than R allows."));
        };
        if rows * columns != self.0.len() {
            return Err(Error::internal("a matrix does not fit its values"));
        }
        let dim = integers_from([height, width].into_iter());
        // SAFETY: both vectors are protected, and the closure owns nothing.
        unsafe { guarded(|| Rf_setAttrib(self.0.get(), R_DimSymbol, dim.get())) };
        Ok(self.0)
    }
}

const ZERO: MaybeUninit<f64> = MaybeUninit::new(0.0);

/// Sets `places` to zero. Writing to fresh memory would take all its page faults here, on one
/// thread. Linux clears such pages anyway as the job first touches them, once it is told that
/// their contents are not needed.
#[cfg(target_os = "linux")]
fn clear(places: &mut [MaybeUninit<f64>]) {
    let worth_asking = size_of_val(places) >= 1 << 17;
    let (before, pages, after) = whole_pages(places);
    let mut resident = 0;
    // SAFETY: the pages are ours, and private. A system with larger pages refuses both calls, or
    // rounds them up, so the size of a page is checked first.
    let cleared = worth_asking
        && unsafe {
            libc::sysconf(libc::_SC_PAGESIZE) == size_of::<Page>() as libc::c_long
                && libc::mincore(
                    ptr::from_mut(&mut pages[pages.len() / 2]).cast(),
                    1,
                    &mut resident,
                ) == 0
                && resident & 1 == 0
                && libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_DONTNEED)
                    == 0
        };
    if cleared {
        before.fill(ZERO);
        after.fill(ZERO);
    } else {
        places.fill(ZERO);
    }
}

#[cfg(not(target_os = "linux"))]
fn clear(places: &mut [MaybeUninit<f64>]) {
    places.fill(ZERO);
}

#[cfg(target_os = "linux")]
#[repr(align(4096))]
struct Page(#[allow(dead_code)] MaybeUninit<[u8; 4096]>);

#[cfg(target_os = "linux")]
fn whole_pages<T>(
    places: &mut [MaybeUninit<T>],
) -> (&mut [MaybeUninit<T>], &mut [Page], &mut [MaybeUninit<T>]) {
    // SAFETY: any bytes make a valid `Page`.
    unsafe { places.align_to_mut() }
}

/// Filling fresh memory is mostly page faults, and huge pages need 512 times fewer.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(places: &mut [MaybeUninit<f64>]) {
    if size_of_val(places) >= 1 << 22 {
        let pages = whole_pages(places).1;
        // SAFETY: the advice changes no contents.
        unsafe {
            libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [MaybeUninit<f64>]) {}
