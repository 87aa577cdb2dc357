//! The rows of a meta-analysis: every key that any study has, in order of first appearance.

use foldhash::{HashMap, HashMapExt};

use crate::{Job, Result};

/// Where a study's own rows go.
#[derive(Debug, Default, PartialEq)]
pub struct Places {
    /// A row for each key; nothing if the study has the keys of the first study, in its order.
    pub rows: Option<Vec<u32>>,
    /// Which of its keys no earlier study has.
    pub new: Vec<u32>,
    /// Whether it has a key twice.
    pub repeats: bool,
}

pub fn place_studies(studies: &[Vec<usize>], job: &Job) -> Result<Vec<Places>> {
    let Some(first) = studies.first() else { return Ok(Vec::new()) };
    let mut known = HashMap::with_capacity(first.len());
    let mut repeats = false;
    for (row, &key) in (0..).zip(first) {
        repeats |= known.insert(key, row).is_some();
    }
    // Most keys are the first study's, and those are found side by side.
    let find = |(): &mut (), keys: &Vec<usize>| {
        let row = |key| known.get(key).copied().unwrap_or(u32::MAX);
        Ok((keys != first).then(|| keys.iter().map(row).collect::<Vec<u32>>()))
    };
    let found = job.map(studies, || (), find)?;
    let mut others = HashMap::new();
    let place = |(keys, rows): (&Vec<usize>, Option<Vec<u32>>)| {
        job.check()?;
        let Some(mut rows) = rows else { return Ok(Places { repeats, ..Places::default() }) };
        let mut places = Places::default();
        let mut taken = vec![false; first.len() + others.len() + keys.len()];
        for (index, (row, &key)) in (0..).zip(rows.iter_mut().zip(keys)) {
            if *row == u32::MAX {
                let next = (first.len() + others.len()) as u32;
                *row = *others.entry(key).or_insert(next);
                places.new.extend((*row == next).then_some(index));
            }
            places.repeats |= std::mem::replace(&mut taken[*row as usize], true);
        }
        Ok(Places { rows: Some(rows), ..places })
    };
    studies.iter().zip(found).map(place).collect()
}
