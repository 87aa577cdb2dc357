//! Counts from sequencing: no more reads are methylated than were read.

#![no_main]

use epiprism_fuzz::io::bisulfite::{CountColumns, CountTable};
use epiprism_fuzz::io::sites::Sites;
use epiprism_fuzz::{Job, accepted, table_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let table = table_of(bytes)?;
    let table = CountTable::recognise(&table).or_else(|| {
        let (methylated, coverage) = ((bytes.len() % 3 == 0).then_some(2), Some(3));
        let level = methylated.is_none().then_some(2);
        let columns =
            CountColumns { position: 1, methylated, coverage, level, ..CountColumns::default() };
        (table.width() > 3).then(|| CountTable::with_columns(table, columns))
    })?;
    let sites = Sites::new([1, 5, 5, 10].into_iter().map(|position| (&b"1"[..], position)));
    let (mut methylated, mut coverage) = ([0.0; 4], [0.0; 4]);
    let (counts, hydroxymethyl) = ((&mut methylated[..], &mut coverage[..]), bytes.len() % 2 == 1);
    accepted(table.add_counts(&sites, hydroxymethyl, counts, &Job::default()))?;
    assert!(methylated.iter().zip(coverage).all(|(reads, all)| (0.0..=all).contains(reads)));
    Some(())
}
