//! The model store's checksum, which must notice any changed byte. R reads the sections.

#![no_main]

use epiprism_fuzz::mwas::seal::{is_intact, seal};
use epiprism_fuzz::{Job, file_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let (path, job) = (file_of(bytes), Job::default());
    is_intact(&path, &job).unwrap();
    seal(&path, &job).unwrap();
    assert!(is_intact(&path, &job).unwrap());
    let mut sealed = std::fs::read(path).unwrap();
    let [place, change] = bytes.first_chunk()?;
    sealed[usize::from(*place) % (bytes.len() + 4)] ^= change.max(&1);
    assert!(!is_intact(&file_of(&sealed), &job).unwrap());
    Some(())
}
