//! Reading a table block by block, for a job that keeps its state in Rust.

use epiprism_core::{Columns, Error, Result};
use extendr_api::{Attributes, Rinternals, Robj};

use crate::convert::columns;
use crate::sexp::call;

/// Calls `visit` with each block of rows and the index of its first row.
///
/// `reader` is what R's `block_reader()` made: a function from a block's number to its values,
/// to `NULL` after the last block, or to the message of a failed read. A table in memory is one
/// block, and is not copied.
pub fn for_each_block(
    reader: &Robj,
    mut visit: impl FnMut(&Columns, usize) -> Result<()>,
) -> Result<()> {
    let mut first_row = 0;
    for number in 1.. {
        let block = call(reader, &[f64::from(number)])?;
        if block.is_null() {
            break;
        }
        if block.inherits("epiprism_unreadable") {
            let kind = if block.inherits("epiprism_memory") { "memory" } else { "file" };
            return Err(Error::new(kind, block.as_str().unwrap_or_default()));
        }
        let values = columns(&block)?;
        visit(&values, first_row)?;
        first_row += values.nrows();
    }
    Ok(())
}
