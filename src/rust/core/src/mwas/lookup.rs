//! Finding a panel's variants by site or by ID.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use super::variants::{Site, Variants};

pub struct Lookup<'a> {
    pub variants: &'a Variants,
    /// The rows of the known sites, in order of site.
    rows: Vec<u32>,
    /// Chromosomes are cut into stretches of 2^`shift` bases, which hold a few sites each.
    shift: u32,
    /// Each chromosome in order, and its stretches.
    chromosomes: Vec<(u32, Range<usize>)>,
    /// Where each stretch starts in `rows`.
    starts: Vec<u32>,
    /// Built on first need: most variants are found, with their ID, at their site.
    ids: OnceLock<IdTable>,
}

impl<'a> Lookup<'a> {
    pub fn new(variants: &'a Variants) -> Self {
        let site = |&row: &u32| variants.sites()[row as usize];
        let mut rows: Vec<u32> = (0..variants.len() as u32).collect();
        rows.retain(|row| site(row).is_known());
        rows.sort_by_key(site);
        let runs: Vec<&[u32]> =
            rows.chunk_by(|a, b| site(a).chromosome == site(b).chromosome).collect();
        let end = |run: &[u32]| site(&run[run.len() - 1]);
        let bases: u64 = runs.iter().map(|run| u64::from(end(run).position)).sum();
        let shift = (2 * bases / rows.len().max(1) as u64 + 1).ilog2().min(31);
        let (mut chromosomes, mut starts) = (Vec::new(), vec![0]);
        for run in runs {
            let first = starts.len() - 1;
            let count = (end(run).position >> shift) as usize + 1;
            starts.resize(first + count + 1, 0);
            run.iter()
                .for_each(|row| starts[first + (site(row).position >> shift) as usize + 1] += 1);
            chromosomes.push((end(run).chromosome, first..first + count));
        }
        (1..starts.len()).for_each(|stretch| starts[stretch] += starts[stretch - 1]);
        Self { variants, rows, shift, chromosomes, starts, ids: OnceLock::new() }
    }

    pub fn at_site(&self, site: Site) -> &[u32] {
        let chromosome = self.chromosomes.binary_search_by_key(&site.chromosome, |entry| entry.0);
        let stretches = chromosome.map_or(0..0, |index| self.chromosomes[index].1.clone());
        let stretch = stretches.start + (site.position >> self.shift) as usize;
        if stretch >= stretches.end {
            return &[];
        }
        let rows = &self.rows[self.starts[stretch] as usize..self.starts[stretch + 1] as usize];
        let position = |row: &u32| self.variants.sites()[*row as usize].position;
        let rows = &rows[rows.partition_point(|row| position(row) < site.position)..];
        &rows[..rows.iter().take_while(|row| position(row) == site.position).count()]
    }

    /// A row with this ID, or with one of a comma-separated list. An ID that the panel has at
    /// several sites names none of them.
    pub fn with_id(&self, ids: &[u8]) -> Option<u32> {
        ids.split(|&byte| byte == b',').filter(|id| !id.is_empty()).find_map(|id| {
            let table = self.ids.get_or_init(|| IdTable::new(self.variants));
            let entry = table.0[table.slot(id, self.variants).0];
            (entry != 0 && entry & SCATTERED == 0).then(|| row_of(entry))
        })
    }
}

/// Open addressing. An entry holds 32 bits of the hash, the flag `SCATTERED` and the row plus 1:
/// a third of the memory of a map keyed by slices, and one cache miss for an absent ID.
struct IdTable(Vec<u64>);

const SCATTERED: u64 = 1 << 31;

fn row_of(entry: u64) -> u32 {
    (entry & (SCATTERED - 1)) as u32 - 1
}

impl IdTable {
    fn new(variants: &Variants) -> Self {
        let mut table = Self(vec![0; (variants.len() * 3 / 2 + 1).next_power_of_two()]);
        for (row, variant) in (1..).zip(variants.iter()).filter(|(_, v)| !v.id.is_empty()) {
            let (slot, tag) = table.slot(variant.id, variants);
            let entry = &mut table.0[slot];
            if *entry == 0 {
                *entry = tag | row;
            } else if variants.sites()[row_of(*entry) as usize] != variant.site {
                *entry |= SCATTERED;
            }
        }
        table
    }

    /// The slot that holds `id` or would take it, and the tag of its entry.
    fn slot(&self, id: &[u8], variants: &Variants) -> (usize, u64) {
        let hash = FixedState::default().hash_one(id);
        let (mask, tag) = (self.0.len() - 1, hash >> 32 << 32);
        let mut slot = hash as usize & mask;
        loop {
            let entry = self.0[slot];
            let same = || entry >> 32 << 32 == tag && variants.get(row_of(entry) as usize).id == id;
            if entry == 0 || same() {
                return (slot, tag);
            }
            slot = (slot + 1) & mask;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::variants::Variant;
    use super::*;

    #[test]
    fn a_site_gives_the_rows_that_a_scan_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, longest) in [(0, 9), (1, 9), (300, 40), (300, 5000), (50, i32::MAX as u32)] {
            let mut site =
                || Site { chromosome: random.u32(0..4), position: random.u32(..=longest) };
            let variants: Variants =
                (0..count).map(|_| Variant { site: site(), ..Variant::default() }).collect();
            let (lookup, sites) = (Lookup::new(&variants), variants.sites());
            for wanted in sites.iter().copied().chain((0..300).map(|_| site())) {
                let here = |row: &u32| wanted.is_known() && sites[*row as usize] == wanted;
                assert_eq!(lookup.at_site(wanted), Vec::from_iter((0..count).filter(here)));
            }
        }
    }
}
