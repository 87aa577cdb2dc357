//! Numbers against the standard library, and the positions and suffixes in IDs.

#![no_main]

use epiprism_fuzz::io::sites::{Sites, parse_position};
use epiprism_fuzz::io::{Decimal, Marks};
use epiprism_fuzz::mwas::variants::{Site, chromosome_number};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    if let Some((chromosome, position)) = parse_position(bytes) {
        let sites = Sites::new([(chromosome, 1)].into_iter());
        assert_eq!(sites.cursor().near(chromosome, position).count(), usize::from(position <= 3));
    }
    _ = (Site::in_id(bytes), chromosome_number(bytes), epiprism_fuzz::probe::site(bytes));
    let standard = |bytes: &[u8]| str::from_utf8(bytes).ok()?.replace(',', ".").parse::<f64>().ok();
    let same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
    for decimal in [Decimal::Point, Decimal::Comma] {
        // Printed forms, such as `<1E-16`, have no standard reading.
        let is_plain = bytes.is_ascii() && !bytes.iter().any(|byte| b"<x*".contains(byte));
        if let Some(value) = decimal.parse(bytes).filter(|_| is_plain) {
            assert!(same(value, standard(bytes).unwrap_or(f64::NAN)));
        }
        if let Some((value, length)) = decimal.parse_start(bytes) {
            assert!(same(value, standard(&bytes[..length]).unwrap()));
        }
    }
    let marks = Marks::of([bytes].into_iter());
    let value = marks.grouped(bytes)?.abs();
    let kept = |byte: &u8| byte.is_ascii_digit() || *byte == marks.decimal as u8;
    assert_eq!(Some(value), standard(&bytes.iter().copied().filter(kept).collect::<Vec<_>>()));
    Some(())
}
