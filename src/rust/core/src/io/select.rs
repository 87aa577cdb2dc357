//! Keeping only some rows and columns of a table.

use foldhash::HashSet;

use super::limits::{Held, R_STRING_BYTES};
use super::sites::{Sites, parse_position};
use super::table::Table;
use crate::probe::site;
use crate::{Job, Result};

/// Many short strings in one allocation.
#[derive(Debug, Default, Clone)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| end + self.joined.len()));
        self.joined.push_str(&other.joined);
    }

    /// The texts are held now, and will be joined to others and then copied to R.
    pub(super) fn count_in(&self, held: &Held) -> Result<()> {
        let bytes = self.joined.capacity() + 8 * self.ends.capacity();
        held.add(bytes, 2 * bytes + R_STRING_BYTES * self.ends.len())
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}

/// The rows to keep, by their ID.
#[derive(Debug)]
pub enum Wanted<'a> {
    All,
    /// The IDs, and the sites of those that have an array suffix.
    Ids(HashSet<&'a [u8]>, HashSet<&'a [u8]>),
    /// IDs such as `chr1:15865` at or beside one of these positions.
    Near(&'a Sites),
}

impl<'a> Wanted<'a> {
    /// A plain ID also keeps its suffixed rows, and a suffixed ID its plain row.
    pub fn ids(ids: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        Self::Ids(ids.clone().collect(), ids.filter_map(site).collect())
    }

    #[inline]
    pub fn contains(&self, id: &[u8]) -> bool {
        match self {
            Self::All => true,
            Self::Ids(ids, sites) => {
                ids.contains(id) || site(id).map_or_else(|| sites.contains(id), |s| ids.contains(s))
            }
            Self::Near(sites) => parse_position(id).is_some_and(|(chromosome, position)| {
                sites.cursor().near(chromosome, position).next().is_some()
            }),
        }
    }
}

/// Columns of text and of numbers, in the order asked for.
#[derive(Debug, Clone)]
pub struct Selection {
    pub texts: Vec<Texts>,
    pub numbers: Vec<Vec<f64>>,
}

/// The columns `texts` and `numbers` of the rows whose first of `texts` is wanted.
pub fn select(
    table: &Table,
    texts: &[usize],
    numbers: &[usize],
    wanted: &Wanted,
    job: &Job,
) -> Result<Selection> {
    let empty = Selection {
        texts: vec![Texts::default(); texts.len()],
        numbers: vec![Vec::new(); numbers.len()],
    };
    let needed = texts.iter().chain(numbers).max().map_or(0, |last| last + 1);
    job.expect(table.size());
    let held = Held::new(&table.input, "Free some memory, or give a file of fewer rows.")
        .foretold(matches!(wanted, Wanted::All), job);
    let parts = table.scan(job, |rows| {
        let (mut part, mut fields) = (empty.clone(), Vec::new());
        for row in rows {
            row.finish(row.split_first(needed, &mut fields)?, needed)?;
            if texts.first().is_some_and(|&id| !wanted.contains(fields[id].bytes)) {
                continue;
            }
            for (out, &column) in part.texts.iter_mut().zip(texts) {
                out.push(&row.text(column, fields[column])?);
            }
            for (out, &column) in part.numbers.iter_mut().zip(numbers) {
                out.push(row.amount(column, fields[column])?);
            }
        }
        let bytes = part.numbers.iter().map(|x| size_of_val(x.as_slice())).sum::<usize>();
        held.add(2 * bytes, 3 * bytes)?;
        part.texts.iter().try_for_each(|texts| texts.count_in(&held))?;
        Ok(part)
    })?;
    Ok(parts.into_iter().fold(empty, |mut all, part| {
        all.texts.iter_mut().zip(&part.texts).for_each(|(all, part)| all.append(part));
        all.numbers.iter_mut().zip(&part.numbers).for_each(|(all, part)| all.extend(part));
        all
    }))
}
