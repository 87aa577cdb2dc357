//! A borrowed table of numbers whose columns need not be neighbours in memory.

use crate::{Error, Result};

/// Probes in rows and samples in columns. One view serves a matrix and a data frame alike.
#[derive(Debug, Clone)]
pub struct Columns<'a> {
    rows: usize,
    columns: Vec<&'a [f64]>,
}

impl<'a> Columns<'a> {
    pub fn new(columns: Vec<&'a [f64]>) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.len());
        if columns.iter().any(|column| column.len() != rows) {
            return Err(Error::internal("columns differ in length"));
        }
        Ok(Self { rows, columns })
    }

    /// Views a column-major matrix.
    pub fn from_matrix(values: &'a [f64], rows: usize, columns: usize) -> Self {
        let columns = (0..columns).map(|j| &values[j * rows..(j + 1) * rows]).collect();
        Self { rows, columns }
    }

    pub fn nrows(&self) -> usize {
        self.rows
    }

    pub fn ncols(&self) -> usize {
        self.columns.len()
    }

    pub fn column(&self, index: usize) -> &'a [f64] {
        self.columns[index]
    }

    pub fn as_slice(&self) -> &[&'a [f64]] {
        &self.columns
    }

    /// The same rows of the chosen columns, in the order given.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self { rows: self.rows, columns: indices.iter().map(|&j| self.columns[j]).collect() }
    }
}
