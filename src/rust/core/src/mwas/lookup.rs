//! Finding a panel's variants by site or by ID.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use super::variants::{Site, Variants};

pub struct Lookup<'a> {
    pub variants: &'a Variants,
    /// The known sites in order, and their rows.
    sites: Vec<u64>,
    rows: Vec<u32>,
    /// The last of every `STRIDE` sites. This stays in cache when sites are asked for at random.
    signposts: Vec<u64>,
    /// Built on first need: most variants are found, with their ID, at their site.
    ids: OnceLock<IdTable>,
}

const STRIDE: usize = 64;

fn key(site: Site) -> u64 {
    u64::from(site.chromosome) << 32 | u64::from(site.position)
}

impl<'a> Lookup<'a> {
    pub fn new(variants: &'a Variants) -> Self {
        let site = |&row: &u32| variants.sites()[row as usize];
        let mut rows: Vec<u32> = (0..variants.len() as u32).collect();
        rows.retain(|row| site(row).is_known());
        rows.sort_by_key(|row| key(site(row)));
        let sites: Vec<u64> = rows.iter().map(|row| key(site(row))).collect();
        let signposts = sites.chunks_exact(STRIDE).map(|run| run[STRIDE - 1]).collect();
        Self { variants, sites, rows, signposts, ids: OnceLock::new() }
    }

    pub fn at_site(&self, site: Site) -> &[u32] {
        if !site.is_known() {
            return &[];
        }
        let before = |other: &u64| *other < key(site);
        let start = self.signposts.partition_point(before) * STRIDE;
        let first = start + self.sites[start..].iter().take(STRIDE).filter(|s| before(s)).count();
        let count = self.sites[first..].iter().take_while(|&&other| other == key(site)).count();
        &self.rows[first..first + count]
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
