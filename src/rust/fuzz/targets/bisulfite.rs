//! Counts from sequencing: no more reads are methylated than were read.

#![no_main]

use epiprism_fuzz::io::bisulfite::CountTable;
use epiprism_fuzz::io::sites::Sites;
use epiprism_fuzz::{Job, accepted, table_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let table = CountTable::recognise(&table_of(bytes)?)?;
    let sites = Sites::new([1, 5, 5, 10].into_iter().map(|position| (&b"1"[..], position)));
    let (mut methylated, mut coverage) = ([0.0; 4], [0.0; 4]);
    let (counts, hydroxymethyl) = ((&mut methylated[..], &mut coverage[..]), bytes.len() % 2 == 1);
    accepted(table.add_counts(&sites, hydroxymethyl, counts, &Job::default()))?;
    assert!(methylated.iter().zip(coverage).all(|(reads, all)| (0.0..=all).contains(reads)));
    Some(())
}
