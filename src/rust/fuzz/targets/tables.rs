//! Beta tables, series matrices and sheets: the quick paths must agree with the plain one.

#![no_main]

use epiprism_fuzz::io::beta::{Plan, Reader, copy_blocks};
use epiprism_fuzz::io::{Table, Wanted, select};
use epiprism_fuzz::{Job, accepted, table_of};
use ndarray::{Array2, ShapeBuilder};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let (mut table, job) = (table_of(bytes)?, Job::default());
    table.doubtful_end();
    assert!(table.names().is_none_or(|names| names.count() == table.width()));
    if let Some(sheet) = accepted(Table::open_whole(&table.input)) {
        assert!(sheet.first_rows().all(|row| row.fields().count() == sheet.width()));
    }
    let mut fields = Vec::new();
    for row in table.first_rows() {
        row.split(&mut fields).unwrap();
        assert!(fields.iter().map(|field| field.bytes).eq(row.fields().map(|field| field.bytes)));
    }
    let values: Vec<usize> = (1..table.width()).collect();
    let signals = values.len() > 1 && bytes.len().is_multiple_of(3);
    let unmethylated = if signals { values.iter().rev().copied().collect() } else { Vec::new() };
    table.expect_signals(&unmethylated);
    let (id, detection, watched) = (vec![0], Vec::new(), Vec::new());
    let (offset, threshold, missing) = (100.0, 1.0, f64::NAN);
    let plan = Plan { id, values, unmethylated, offset, detection, threshold, watched, missing };
    let reader = Reader::new(&table, &plan, &Wanted::All);
    let mut blocks = accepted(reader.blocks(&job))?;
    let counts = reader.count(&job).unwrap();
    let mut copied = Array2::zeros((counts.iter().sum(), plan.values.len()).f());
    let mut filled = copied.clone();
    copy_blocks(&mut blocks, copied.view_mut(), &job).unwrap();
    reader.fill(&counts, filled.view_mut(), &job).unwrap();
    let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
    assert!(copied.iter().zip(&filled).all(same));
    let plain = select(&table, &[0], &plan.values, &Wanted::All, &job).unwrap();
    assert!(blocks.iter().flat_map(|block| block.ids.iter()).eq(plain.texts[0].iter()));
    assert!(signals || plain.numbers.iter().flatten().zip(copied.t()).all(same));
    Some(())
}
