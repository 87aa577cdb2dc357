//! The values of the probes that are still in the running.
//!
//! Fetching scattered rows from a file afterwards would cost as much as another pass.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::{Columns, memory};

#[derive(Debug, Default)]
pub struct Held {
    rows: BTreeMap<usize, Vec<f64>>,
}

impl Held {
    /// Lets go of all but the `wanted` rows, which are in increasing order.
    pub fn retain(&mut self, wanted: &[usize]) {
        self.rows.retain(|row, _| wanted.binary_search(row).is_ok());
    }

    /// Takes the `wanted` rows of a block that starts at `first_row`, if memory allows. A row that
    /// is not held can still be fetched.
    pub fn take(&mut self, wanted: &[usize], block: &Columns, first_row: usize) {
        let from = |row| wanted.partition_point(|&other| other < row);
        let inside = &wanted[from(first_row)..from(first_row + block.nrows())];
        // `into_matrix` and R each make a copy.
        let bytes = 3.0 * 8.0 * (self.rows.len() + inside.len()) as f64 * block.ncols() as f64;
        if memory::require(bytes, "", "").is_ok() {
            for &row in inside {
                let values = block.as_slice().iter().map(|column| column[row - first_row]);
                self.rows.entry(row).or_insert_with(|| values.collect());
            }
        }
    }

    /// The numbers of the rows, and their values by samples.
    pub fn into_matrix(self) -> (Vec<usize>, Array2<f64>) {
        let samples = self.rows.values().next().map_or(0, Vec::len);
        let (rows, values): (Vec<_>, Vec<_>) = self.rows.into_iter().unzip();
        let values = Array2::from_shape_fn((rows.len(), samples), |(i, j)| values[i][j]);
        (rows, values)
    }
}
