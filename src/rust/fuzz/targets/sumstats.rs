//! Association statistics: a z is finite or missing, and variants survive packing.

#![no_main]

use epiprism_fuzz::mwas::records::Source;
use epiprism_fuzz::mwas::variants::Variants;
use epiprism_fuzz::{Job, accepted, roles_of, table_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let table = table_of(bytes)?;
    let roles = roles_of(&table)?;
    accepted(roles.scan(&Source::Files(vec![table]), &Job::default(), |entries| {
        assert!(entries.iter().all(|entry| !entry.z.is_infinite()));
        assert!(entries.iter().all(|entry| entry.variant.site.chromosome <= i32::MAX as u32));
        let list: Variants = entries.iter().map(|entry| entry.variant).collect();
        let again = Variants::from_parts(list.text().to_vec(), list.sites().to_vec()).unwrap();
        assert!(again.iter().eq(list.iter()));
        Ok(())
    }))?;
    Some(())
}
