//! Reading files. R looks at a table's first lines, decides what its columns are, and asks for them.

use epiprism_core::io::{Input, Table, Texts, Wanted};
use epiprism_core::{Error, Result};
use extendr_api::prelude::{CanBeNA, Robj, Strings, extendr_module};
use extendr_api::symbol::dimnames_symbol;
use extendr_api::{Attributes, Conversions, List, Rinternals};

use crate::sexp::{Text, texts};

mod sequencing;
mod tables;

extendr_module! {
    mod io;
    use sequencing;
    use tables;
}

/// The files in what R's `as_files()` made: `list(paths, encoding)`.
pub fn inputs(files: &Robj) -> Result<Vec<Input>> {
    let parts = parts(files)?;
    let encoding = parts[1].as_str().ok_or_else(|| Error::internal("expected an encoding"))?;
    texts(&parts[0])?.iter().map(|path| Input::new(native_path(path)).encoded(encoding)).collect()
}

/// A path is in the session's own encoding, which on Windows is UTF-8.
fn native_path(path: &Text) -> std::path::PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.bytes()).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(path.bytes()).into_owned().into();
}

pub fn open(file: &Robj) -> Result<Table> {
    Table::open(&inputs(file)?[0])
}

fn parts(list: &Robj) -> Result<List> {
    list.as_list().ok_or_else(|| Error::internal("expected a list"))
}

/// These IDs, or every row for `NULL`.
fn wanted_ids(ids: &Robj) -> Result<Wanted<'_>> {
    Ok(if ids.is_null() { Wanted::All } else { Wanted::ids(texts(ids)?.iter().map(Text::bytes)) })
}

pub fn strings(texts: &Texts) -> Robj {
    Strings::from_values(texts.iter()).into()
}

fn collect_strings<T: AsRef<str>>(values: impl Iterator<Item = T>) -> Robj {
    let mut texts = Texts::default();
    values.for_each(|value| texts.push(value.as_ref()));
    strings(&texts)
}

/// Naming a large matrix in R would copy it.
fn with_names(mut matrix: Robj, rows: Robj, columns: Robj) -> Result<Robj> {
    let names = List::from_values([rows, columns]);
    matrix.set_attrib(dimnames_symbol(), names).map_err(Error::internal)?;
    Ok(matrix)
}

fn missing() -> f64 {
    f64::na()
}

/// A rough time for one scan.
pub fn seconds(table: &Table) -> f64 {
    table.size() as f64 * if table.is_compressed() { 1e-8 } else { 2e-9 }
}
