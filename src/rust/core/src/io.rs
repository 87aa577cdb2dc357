//! Streaming readers of text tables.
//!
//! The lower layer knows nothing of methylation, and every reader goes through it:
//!
//! | Module | Job |
//! |---|---|
//! | `source` | Opens a file, and undoes gzip (bgzip too) and the text encoding |
//! | `chunks` | Cuts that stream into numbered runs of whole lines |
//! | `fields` | Splits a line at its separator, minding quotes |
//! | `number` | Parses numbers and missing values, with either decimal mark |
//! | `head`, `layout` | Find the separator, the preamble and the header, unless a [`Dialect`] gives them |
//! | `profile` | [`Profile`]: what the first cells of a column hold, in a file or in memory |
//! | `limits` | Bounds lines and columns; [`Held`] stops a scan before memory runs out |
//! | `table`, `scan` | [`Table`]: what was found, and a parallel scan of all its rows |
//! | `row` | [`Row`]: typed access to one line, with errors that name file, line and column |
//! | `select` | [`Wanted`] IDs, and chosen columns of text and numbers for those IDs |
//!
//! A reader opens a [`Table`], picks columns by [`Table::names`], and scans:
//!
//! ```no_run
//! # use epiprism_core::{Job, Result, io::{Input, Table}};
//! # fn main() -> Result<()> {
//! let table = Table::open(&Input::new("effects.tsv.gz"))?;
//! let sums = table.scan(&Job::default(), |rows| {
//!     let (mut fields, mut sum) = (Vec::new(), 0.0);
//!     for row in rows {
//!         row.split(&mut fields)?;
//!         sum += row.number(2, fields[2])?;
//!     }
//!     Ok(sum)
//! })?;
//! # Ok(()) }
//! ```
//!
//! Above it, [`beta`] reads tables of probes by samples and [`bisulfite`] reads counts from
//! sequencing, which [`sites`] places on the probes.

mod chunks;
mod fields;
mod head;
mod layout;
mod limits;
mod number;
mod profile;
mod row;
mod scan;
mod select;
mod source;
mod table;

pub mod beta;
pub mod bisulfite;
pub mod scratch;
pub mod sites;

#[cfg(test)]
mod tests;

pub use chunks::lines;
pub use fields::{Field, Fields, Separator};
pub use layout::Dialect;
pub use limits::{Held, R_STRING_BYTES};
pub use number::{Decimal, Marks, is_missing};
pub use profile::Profile;
pub use row::{Row, Use};
pub use scan::Rows;
pub use select::{Selection, Texts, Wanted, select};
pub use source::Input;
pub use table::Table;
