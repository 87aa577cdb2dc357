//! A matrix in a temporary file, column after column, of which any rows and columns can be written
//! or read. It holds data that arrive in one order and are needed in another.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use pulp::bytemuck::{cast_slice, cast_slice_mut};

use crate::{Columns, Error, Job, Result};

/// Some `rows` and `columns` of the matrix of `height` rows at `path`.
pub struct Part<'a> {
    pub path: &'a str,
    pub height: usize,
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

impl Part<'_> {
    pub fn write(&self, values: &Columns, job: &Job) -> Result<()> {
        let file = File::options().write(true).create(true).truncate(false).open(self.path);
        self.each_run(file, job, |file, column, rows| {
            file.write_all(cast_slice(&values.column(column)[rows]))
        })
    }

    /// Fills `out`, column after column.
    pub fn read(&self, out: &mut [f64], job: &Job) -> Result<()> {
        self.each_run(File::open(self.path), job, |file, column, rows| {
            file.read_exact(cast_slice_mut(&mut out[column * self.rows.len()..][rows]))
        })
    }

    /// Moves the file to each run of consecutive rows, and gives the run's place in the part.
    fn each_run(
        &self,
        file: io::Result<File>,
        job: &Job,
        mut visit: impl FnMut(&mut File, usize, Range<usize>) -> io::Result<()>,
    ) -> Result<()> {
        let mut file = file.map_err(|cause| self.failure(&cause))?;
        let runs: Vec<_> = self.rows.chunk_by(|a, b| a + 1 == *b).collect();
        for (place, &column) in self.columns.iter().enumerate() {
            job.check()?;
            let mut first = 0;
            for run in &runs {
                let offset = 8 * (column as u64 * self.height as u64 + run[0] as u64);
                file.seek(SeekFrom::Start(offset))
                    .and_then(|_| visit(&mut file, place, first..first + run.len()))
                    .map_err(|cause| self.failure(&cause))?;
                first += run.len();
            }
        }
        Ok(())
    }

    fn failure(&self, cause: &io::Error) -> Error {
        let message = format!(
            "Cannot keep unpacked data in the temporary file {} ({cause}). Start R with TMPDIR on \
             a disk that has room for 8 bytes a value, or store the data in smaller chunks.",
            self.path
        );
        Error::new("file", message)
    }
}
