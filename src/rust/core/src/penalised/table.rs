//! A column-major matrix that grows, with every column on a cache line's boundary.

use faer::{MatMut, MatRef};

use super::Real;

const LINE_BYTES: usize = 64;

/// Room is taken in large steps as zeroed memory, which costs nothing until it is written.
#[derive(Debug, Default)]
pub struct Table<T> {
    storage: Vec<T>,
    start: usize,
    stride: usize,
    room: usize,
    rows: usize,
    columns: usize,
    /// A size that the table may well reach, and to which it grows in fewer steps.
    pub expected: usize,
}

impl<T: Real> Table<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, ..Self::with_room(rows, columns) }
    }

    fn with_room(rows: usize, room: usize) -> Self {
        let line = LINE_BYTES / size_of::<T>();
        // An odd number of lines spreads a row over all the sets of the cache.
        let stride = (rows.div_ceil(line) | 1) * line;
        let storage = vec![T::default(); stride * room + line];
        let start = storage.as_ptr().align_offset(LINE_BYTES).min(line);
        Self { storage, start, stride, room, rows: 0, columns: 0, expected: 0 }
    }

    pub fn nrows(&self) -> usize {
        self.rows
    }

    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// The room to which the table must move in order to hold this shape, if it must.
    fn room_for(&self, rows: usize, columns: usize) -> Option<(usize, usize)> {
        let grown = |need: usize, have: usize| match self.expected {
            _ if need <= have => have,
            expected if need <= expected => need.max(expected.min(8 * have)),
            _ => need.max(2 * have),
        };
        (rows > self.stride || columns > self.room)
            .then(|| (grown(rows, self.stride), grown(columns, self.room)))
    }

    /// The bytes of fresh memory that this shape would take.
    pub fn growth(&self, rows: usize, columns: usize) -> f64 {
        let within = (rows * columns).saturating_sub(self.rows * self.columns);
        let entries = self.room_for(rows, columns).map_or(within, |(stride, room)| stride * room);
        (entries * size_of::<T>()) as f64
    }

    /// Keeps the entries that both shapes have. The others may hold anything finite.
    pub fn resize(&mut self, rows: usize, columns: usize) {
        if let Some((stride, room)) = self.room_for(rows, columns) {
            let mut larger = Self::with_room(stride, room);
            larger.rows = self.rows;
            (0..self.columns).for_each(|j| larger.column_mut(j).copy_from_slice(self.column(j)));
            *self = Self { expected: self.expected, ..larger };
        }
        (self.rows, self.columns) = (rows, columns);
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> &[T] {
        &self.storage[self.start + index * self.stride..][..self.rows]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.storage[self.start + index * self.stride..][..self.rows]
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let columns = self.storage[self.start..].chunks_mut(self.stride.max(1));
        columns.take(self.columns).map(|column| &mut column[..self.rows])
    }

    pub fn view(&self) -> MatRef<'_, T> {
        let values = &self.storage[self.start..];
        MatRef::from_column_major_slice_with_stride(values, self.rows, self.columns, self.stride)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        let values = &mut self.storage[self.start..][..self.stride * self.columns];
        MatMut::from_column_major_slice_mut(values, self.stride, self.columns)
            .subrows_mut(0, self.rows)
    }

    /// Completes a symmetric matrix whose columns from `first` on are right down to the diagonal.
    pub fn mirror(&mut self, first: usize) {
        const TILE: usize = 64;
        let (values, stride) = (&mut self.storage[self.start..], self.stride);
        for from in (first..self.columns).step_by(TILE) {
            let to = self.columns.min(from + TILE);
            for i in 0..to {
                for j in from.max(i + 1)..to {
                    values[i * stride + j] = values[j * stride + i];
                }
            }
        }
    }

    /// Keeps the columns `kept`, which are in increasing order.
    pub fn keep_columns(&mut self, kept: &[usize]) {
        let (values, stride) = (&mut self.storage[self.start..], self.stride);
        for (to, from) in kept.iter().enumerate() {
            values.copy_within(from * stride..from * stride + self.rows, to * stride);
        }
        self.columns = kept.len();
    }

    /// Keeps the rows `kept`, which are in increasing order.
    pub fn keep_rows(&mut self, kept: &[usize]) {
        for column in self.columns_mut() {
            kept.iter().enumerate().for_each(|(to, &from)| column[to] = column[from]);
        }
        self.rows = kept.len();
    }
}

/// A column of a matrix that is stored by columns.
#[inline(always)]
pub fn column_of<T>(matrix: MatRef<'_, T>, index: usize) -> &[T] {
    matrix.col(index).try_as_col_major().expect("the matrix is column-major").as_slice()
}
