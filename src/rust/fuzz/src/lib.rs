//! The core's parsers, without its engines, and what the targets share.

use std::path::PathBuf;

#[path = "../../core/src"]
mod parsers {
    pub mod columns;
    pub mod error;
    pub mod io;
    pub mod job;
    pub mod memory;
    pub mod probe;
    pub mod mwas {
        pub mod alleles;
        pub mod bed;
        pub mod lookup;
        pub mod mqtl;
        pub mod plink;
        pub mod records;
        pub mod seal;
        pub mod sumstats;
        pub mod variants;
    }
}

pub use parsers::columns::Columns;
pub use parsers::error::{Error, Result};
pub use parsers::job::Job;
pub use parsers::{io, memory, mwas, probe};

use io::{Input, Table};
use mwas::sumstats::Roles;

/// A free path of this process's own. Removing a file is far quicker than writing over it.
pub fn scratch(name: &str) -> PathBuf {
    let path = std::env::temp_dir().join(format!("epiprism-fuzz-{}.{name}", std::process::id()));
    _ = std::fs::remove_file(&path);
    path
}

pub fn file_of(bytes: &[u8]) -> PathBuf {
    let path = scratch("input");
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn table_of(bytes: &[u8]) -> Option<Table> {
    let mut input = Input::new(file_of(bytes));
    input.dialect.header_words = vec!["idref".into(), "samplename".into()];
    input.dialect.id_words = vec![String::new(), "id".into(), "chr".into()];
    accepted(Table::open(&input))
}

/// Any refusal will do but one that blames the package.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert_ne!(error.kind, "internal", "{error}")).ok()
}

/// The roles of a table whose header calls each by one letter.
pub fn roles_of(table: &Table) -> Option<Roles> {
    let names: Vec<_> = table.names()?.collect();
    let at = |name: &str| names.iter().position(|own| own == name);
    Some(Roles {
        id: at("i"),
        marker: at("m"),
        chromosome: at("c"),
        position: at("x"),
        effect: at("e"),
        other: at("o"),
        alternative: at("a"),
        z: at("z"),
        beta: at("b"),
        odds_ratio: at("r"),
        se: at("s"),
        chi_squared: at("q"),
        p: at("p"),
        log10_p: at("l"),
        n: at("n"),
        n_controls: at("k"),
        test: at("t"),
        low_confidence: at("w"),
        cpg: at("g"),
        cis: at("d"),
        vcf: at("F").zip(at("V")),
        prefer_p: at("P").is_some(),
        ..Roles::default()
    })
}
