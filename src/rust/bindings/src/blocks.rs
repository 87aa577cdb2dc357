//! Reading a table block by block, for a job that keeps its state in Rust, and the temporary file
//! through which tall chunks become blocks.

use epiprism_core::io::scratch::Part;
use epiprism_core::{Columns, Error, Result};
use extendr_api::{Rinternals, Robj, extendr, extendr_module};

use crate::args::Args;
use crate::reply::routine;
use crate::sexp::{Output, Value, call};

/// Calls `visit` with each block of rows and the index of its first row.
///
/// `reader` comes from R's `run_pass()`: a function from a block's number to its values, or to
/// `NULL` after the last block. A table in memory is one block, and is not copied.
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
        let values = Value::from(&block).columns();
        let values = values.ok_or_else(|| Error::internal("a block is not a table"))?;
        visit(&values, first_row)?;
        first_row += values.nrows();
    }
    Ok(())
}

fn part(args: Args<'_>) -> Result<Part<'_>> {
    Ok(Part {
        path: args.string("path")?,
        height: args.count("height")?,
        rows: args.indices("rows")?,
        columns: args.indices("columns")?,
    })
}

#[extendr]
fn write_scratch(args: Robj) -> Robj {
    routine(&args, |args| {
        let (part, values) = (part(args)?, args.columns("values")?);
        let seconds = 4e-9 * (values.nrows() * values.ncols()) as f64;
        args.runtime()?.run(seconds, |job| part.write(&values, job))
    })
}

#[extendr]
fn read_scratch(args: Robj) -> Robj {
    routine(&args, |args| {
        let part = part(args)?;
        let mut output = Output::new(part.rows.len() * part.columns.len())?;
        let out = output.values();
        args.runtime()?.run(4e-9 * out.len() as f64, |job| part.read(out, job))?;
        output.into_matrix(part.rows.len(), part.columns.len())
    })
}

extendr_module! {
    mod blocks;
    fn write_scratch;
    fn read_scratch;
}
