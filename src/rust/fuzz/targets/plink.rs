//! The same bytes as a `.bim` or `.fam` file, and as a `.bed` file against a plain decoder.

#![no_main]

use epiprism_fuzz::io::{Wanted, select};
use epiprism_fuzz::mwas::bed::Bed;
use epiprism_fuzz::mwas::plink::{headerless, read_bim};
use epiprism_fuzz::{Job, accepted, file_of, table_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    check_text(bytes);
    let ([people, extra], bytes) = bytes.split_first_chunk()?;
    let people = usize::from(*people) + 1;
    let width = people.div_ceil(4);
    let variants = bytes.len().saturating_sub(3) / width + usize::from(*extra == 0);
    let bed = accepted(Bed::open([(file_of(bytes), variants)], people))?;
    let rows: Vec<usize> = (0..variants).map(|i| i * usize::from(*extra) % variants).collect();
    let (genotypes, mut counts) = (bed.read(&rows).unwrap(), vec![0.0; people]);
    for (index, row) in rows.iter().enumerate() {
        let code = |person: usize| bytes[3 + row * width + person / 4] >> (2 * (person % 4)) & 3;
        genotypes.counts(index, -1.0, &mut counts);
        assert!((0..people).all(|i| counts[i] == [2.0, -1.0, 1.0, 0.0][usize::from(code(i))]));
        genotypes.standardised(index, &mut counts);
        assert!(counts.iter().sum::<f64>().abs() < 1e-9);
    }
    Some(())
}

fn check_text(bytes: &[u8]) -> Option<()> {
    let table = accepted(headerless(&table_of(bytes)?))?;
    (table.width() == 6).then_some(())?;
    accepted(select(&table, &[0, 1, 2, 3, 4, 5], &[], &Wanted::All, &Job::default()));
    accepted(read_bim(table, &Job::default())).map(drop)
}
