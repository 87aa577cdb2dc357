//! Filling fresh memory is mostly page faults. These steps keep them few, and leave them to the job.

use std::mem::MaybeUninit;

const ZERO: MaybeUninit<f64> = MaybeUninit::new(0.0);

#[cfg(target_os = "linux")]
#[repr(align(4096))]
struct Page(#[allow(dead_code)] MaybeUninit<[u8; 4096]>);

/// Sets `places` to zero. Writing to fresh memory would take all its page faults here, on one
/// thread. Linux clears such pages as the job first touches them, so they are only discarded.
pub fn clear(places: &mut [MaybeUninit<f64>]) {
    #[cfg(target_os = "linux")]
    if size_of_val(places) >= 1 << 17 {
        // SAFETY: any bytes make a valid `Page`.
        let (before, pages, after) = unsafe { places.align_to_mut() };
        if discard_if_fresh(pages) {
            before.fill(ZERO);
            return after.fill(ZERO);
        }
    }
    places.fill(ZERO);
}

/// Whether the pages were discarded, and so read as zeros. Memory that is already resident, as
/// judged by its middle page, is quicker to overwrite than to fault in again.
#[cfg(target_os = "linux")]
fn discard_if_fresh(pages: &mut [Page]) -> bool {
    let mut resident = 0;
    // SAFETY: the pages are ours, and private. A system with larger pages would round the range up,
    // so the size of a page is checked first.
    unsafe {
        libc::sysconf(libc::_SC_PAGESIZE) == size_of::<Page>() as libc::c_long
            && libc::mincore(pages.as_mut_ptr().add(pages.len() / 2).cast(), 1, &mut resident) == 0
            && resident & 1 == 0
            && libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_DONTNEED)
                == 0
    }
}

/// Huge pages need 512 times fewer faults.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn ask_for_huge_pages(places: &mut [MaybeUninit<f64>]) {
    #[cfg(target_os = "linux")]
    if size_of_val(places) >= 1 << 22 {
        // SAFETY: any bytes make a valid `Page`, and the advice changes no contents.
        unsafe {
            let (_, pages, _) = places.align_to_mut::<Page>();
            libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE);
        }
    }
}
