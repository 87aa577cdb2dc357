//! An mQTL table: its index holds each CpG's pairs together, in order and once.

#![no_main]

use std::fs::File;

use epiprism_fuzz::mwas::alleles::{Harmoniser, Palindromes};
use epiprism_fuzz::mwas::lookup::Lookup;
use epiprism_fuzz::mwas::mqtl::{Indexer, read_pairs};
use epiprism_fuzz::mwas::records::Source;
use epiprism_fuzz::mwas::variants::{Site, Variant, Variants};
use epiprism_fuzz::{Job, accepted, roles_of, scratch, table_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let table = table_of(bytes)?;
    let roles = roles_of(&table)?;
    let variant = |(position, (id, other)): (u32, (&'static str, &'static str))| {
        Variant::new(id.as_bytes(), Site { chromosome: 1, position }, b"A", other.as_bytes())
    };
    let snps = [("rs1", "G"), ("rs2", "T"), ("rs3", "C"), ("rs3", "AT")];
    let panel: Variants = (1..).zip(snps).map(variant).collect();
    let one_allele = roles.other.is_none();
    let harmoniser = Harmoniser { panel: Lookup::new(&panel), use_sites: true, one_allele };
    let indexer = Indexer { harmoniser, palindromes: Palindromes::Auto, wanted: None, n: None };
    let (source, path) = (Source::Files(vec![table]), scratch("index"));
    let index = indexer.run((&source, &roles), &path, &scratch("unsorted"), &Job::default());
    let cpgs = accepted(index)?.cpgs;
    let owners: Vec<usize> = (0..cpgs.len()).flat_map(|i| vec![i; cpgs[i].pairs]).collect();
    let pairs = read_pairs(&File::open(path).unwrap(), 0..owners.len()).unwrap();
    assert!(pairs.iter().map(|pair| pair.cpg()).eq(owners));
    assert!(pairs.is_sorted_by(|a, b| (a.cpg(), a.row()) < (b.cpg(), b.row())));
    // An infinite sample size stays in the index, for the caller to report as no sample size.
    assert!(pairs.iter().all(|pair| pair.z.is_finite() && pair.n > 2.0));
    Some(())
}
