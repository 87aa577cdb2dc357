//! PLINK's text files, and the genetic maps that are written like them.

use super::records::Source;
use super::sumstats::Roles;
use super::variants::Variants;
use crate::io::{Separator, Table};
use crate::{Job, Result};

/// These files have no header, and take spaces and tabs alike.
pub fn headerless(table: &Table) -> Result<Table> {
    let separator =
        if table.separator == Separator::Tab { Separator::Blanks } else { table.separator };
    table.reinterpret(separator, false)
}

/// The variants of a `.bim` file of six columns, and their genetic positions unless all are 0.
pub fn read_bim(table: Table, job: &Job) -> Result<(Variants, Vec<f64>)> {
    let [chromosome, id, genetic, position, effect, other] = [0, 1, 2, 3, 4, 5].map(Some);
    let source = Source::Files(vec![table]);
    let roles = Roles { chromosome, id, position, effect, other, ..Roles::default() };
    let roles = roles.with_allele_codes(&source);
    let held = source.held(true, job);
    let parts = source.scan(job, |records| {
        let (mut variants, mut cm) = (Variants::default(), Vec::new());
        while let Some(record) = records.advance()? {
            variants.push(roles.variant(&record)?);
            cm.push(record.number(genetic)?);
        }
        variants.count_in(held.as_ref(), 0).map(|()| (variants, cm))
    })?;
    let mut variants = Variants::default();
    parts.iter().for_each(|part| variants.append(&part.0));
    let cm = parts.iter().flat_map(|part| part.1.iter().copied());
    Ok((variants, if cm.clone().all(|cm| cm == 0.0) { Vec::new() } else { cm.collect() }))
}
