//! An mQTL table of any size and order, aligned to a panel and sorted by CpG on disk.
//!
//! One pass over the table writes 24 bytes for each matched row. A second deals those out to
//! buckets of neighbouring CpGs, and each bucket is then sorted in memory. Memory therefore grows
//! with the number of CpGs, but not with the number of rows.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::alleles::{Harmoniser, Match, Outcome, Palindromes, Strands, Tally};
use super::records::Source;
use super::sumstats::{Entry, Roles, Sample};
use super::variants::Variants;
use crate::{Error, Job, Result, memory};

const PAIR_BYTES: usize = 24;
const BUCKET_PAIRS: usize = if cfg!(test) { 50 } else { 1 << 20 };

/// One CpG and one of the panel's SNPs, with z signed for the panel's counted allele.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    /// From the top: 28 bits of CpG, 32 of row, 2 of outcome, then "cis" and "palindromic".
    key: u64,
    pub z: f64,
    pub n: f64,
}

impl Pair {
    const MOST_CPGS: usize = 1 << 28;

    fn new(cpg: usize, found: &Match, sign: f64, entry: &Entry) -> Self {
        let flags = (found.outcome as u64) << 2 | u64::from(entry.cis) << 1;
        let key = u64::from(found.row) << 4 | flags | u64::from(found.palindromic);
        Self { key, z: sign * entry.z, n: entry.n }.of_cpg(cpg)
    }

    fn of_cpg(self, cpg: usize) -> Self {
        Self { key: (cpg as u64) << 36 | self.key << 28 >> 28, ..self }
    }

    pub fn cpg(&self) -> usize {
        (self.key >> 36) as usize
    }

    pub fn row(&self) -> usize {
        (self.key >> 4) as u32 as usize
    }

    pub fn is_cis(&self) -> bool {
        self.key & 2 != 0
    }

    fn is_palindromic(&self) -> bool {
        self.key & 1 != 0
    }

    fn outcome(&self) -> usize {
        (self.key >> 2 & 3) as usize
    }

    fn write_to(&self, bytes: &mut Vec<u8>) {
        let words = [self.key, self.z.to_bits(), self.n.to_bits()];
        bytes.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
    }
}

/// The pairs at `places` of an indexed file.
pub fn read_pairs(mut file: &File, places: Range<usize>) -> Result<Vec<Pair>> {
    let (what, advice) = ("One CpG of the mQTL table", "Check that its rows do not repeat.");
    memory::require((3 * places.len() * PAIR_BYTES) as f64, what, advice)?;
    let mut bytes = vec![0; places.len() * PAIR_BYTES];
    file.seek(SeekFrom::Start((places.start * PAIR_BYTES) as u64)).map_err(disk_error)?;
    file.read_exact(&mut bytes).map_err(disk_error)?;
    let pair = |words: &[[u8; 8]]| Pair {
        key: u64::from_le_bytes(words[0]),
        z: f64::from_le_bytes(words[1]),
        n: f64::from_le_bytes(words[2]),
    };
    Ok(bytes.as_chunks::<8>().0.chunks_exact(3).map(pair).collect())
}

/// Writes and empties `bytes`, and moves `place` past them.
fn write_pairs(mut file: &File, place: &mut usize, bytes: &mut Vec<u8>) -> Result<()> {
    file.seek(SeekFrom::Start((*place * PAIR_BYTES) as u64)).map_err(disk_error)?;
    file.write_all(bytes).map_err(disk_error)?;
    *place += bytes.len() / PAIR_BYTES;
    bytes.clear();
    Ok(())
}

pub fn disk_error(cause: io::Error) -> Error {
    let advice = "It needs 48 bytes for each row of the table: check the folder and its free space";
    Error::new("file", format!("Cannot use the index of the mQTL table ({cause}). {advice}."))
}

#[derive(Debug, Clone)]
pub struct IndexedCpg {
    pub name: Vec<u8>,
    pub pairs: usize,
    /// (trans, palindromic, row) of its first SNP, preferring those that are neither.
    pub anchor: Option<(bool, bool, usize)>,
}

/// The file holds the pairs of `cpgs` in this order, and each CpG's in order of row.
pub struct Index {
    pub cpgs: Vec<IndexedCpg>,
    pub tally: Tally,
    /// The table's first variants, for messages.
    pub first: Variants,
    pub sample: Sample,
}

struct Spill {
    file: BufWriter<File>,
    numbers: HashMap<Vec<u8>, usize>,
    cpgs: Vec<IndexedCpg>,
    strands: Strands,
    tally: Tally,
}

pub struct Indexer<'a> {
    pub harmoniser: Harmoniser<'a>,
    pub palindromes: Palindromes,
    /// The CpGs to keep, if not all. The others still show the table's strand and build.
    pub wanted: Option<HashSet<&'a [u8]>>,
    /// The sample size of every row, in place of the table's.
    pub n: Option<f64>,
}

impl Indexer<'_> {
    /// The caller removes the file `scratch` afterwards.
    pub fn run(
        &self,
        (source, roles): (&Source, &Roles),
        output: &Path,
        scratch: &Path,
        job: &Job,
    ) -> Result<Index> {
        let create = |path| {
            let file =
                File::options().read(true).write(true).create(true).truncate(true).open(path);
            file.map_err(disk_error)
        };
        let spill = Mutex::new(Spill {
            file: BufWriter::new(create(scratch)?),
            numbers: HashMap::default(),
            cpgs: Vec::new(),
            strands: Strands::new(self.harmoniser.panel.variants.len()),
            tally: Tally::default(),
        });
        let held = source.held(false, job);
        let (firsts, sample) = roles.scan(source, job, |entries| {
            let matches: Vec<Match> = entries.iter().map(|entry| self.find(entry)).collect();
            let mut spill = spill.lock().map_err(Error::internal)?;
            let known = spill.cpgs.len();
            self.spill(&mut spill, entries, &matches)?;
            if let Some(held) = &held {
                let bytes = spill.cpgs[known..].iter().map(|cpg| 2 * cpg.name.len() + 256).sum();
                held.add(bytes, bytes)?;
            }
            // Only until something matches, so that these do not grow with the table.
            let shown = if spill.tally.outcomes[..4] == [0; 4] { 1 } else { 0 };
            let first = entries.iter().take(shown).map(|entry| entry.variant);
            Ok((shown > 0).then(|| Box::new(first.collect::<Variants>())))
        })?;
        let first = firsts.iter().flatten().flat_map(|list| list.iter()).take(3).collect();
        let Spill { file, cpgs, strands, tally, .. } =
            spill.into_inner().map_err(Error::internal)?;
        let unsorted = file.into_inner().map_err(|cause| disk_error(cause.into_error()))?;
        let mut index = Index { cpgs, tally, first, sample };
        index.sort(&unsorted, &create(output)?, strands.keeps(self.palindromes), job)?;
        Ok(index)
    }

    fn find(&self, entry: &Entry) -> Match {
        let usable =
            entry.z.is_finite() && self.n.unwrap_or(entry.n) > 2.0 && !entry.cpg.is_empty();
        if usable { self.harmoniser.find(entry.variant) } else { Match::dropped(Outcome::NoValue) }
    }

    fn spill(&self, spill: &mut Spill, entries: &[Entry], matches: &[Match]) -> Result<()> {
        let mut bytes = Vec::with_capacity(entries.len() * PAIR_BYTES);
        for (entry, found) in entries.iter().zip(matches) {
            spill.tally.add(found, || entry.variant);
            spill.strands.add(found);
            if !entry.variant.is_named()
                || entry.cpg.is_empty()
                || self.wanted.as_ref().is_some_and(|w| !w.contains(entry.cpg))
            {
                continue;
            }
            let number = spill.numbers.get(entry.cpg).copied().unwrap_or_else(|| {
                spill.numbers.insert(entry.cpg.to_vec(), spill.cpgs.len());
                spill.cpgs.push(IndexedCpg { name: entry.cpg.to_vec(), pairs: 0, anchor: None });
                spill.cpgs.len() - 1
            });
            let Some(sign) = found.outcome.sign() else { continue };
            let cpg = &mut spill.cpgs[number];
            let anchor = (!entry.cis, found.palindromic, found.row as usize);
            cpg.anchor = Some(cpg.anchor.map_or(anchor, |earlier| earlier.min(anchor)));
            cpg.pairs += 1;
            let entry = Entry { n: self.n.unwrap_or(entry.n), ..*entry };
            Pair::new(number, found, sign, &entry).write_to(&mut bytes);
        }
        if spill.cpgs.len() > Pair::MOST_CPGS {
            let message = "The mQTL table names over 268 million CpGs. Is the right column `cpg`?";
            return Err(Error::new("columns", message));
        }
        spill.file.write_all(&bytes).map_err(disk_error)
    }
}

impl Index {
    fn sort(&mut self, unsorted: &File, sorted: &File, palindromes: bool, job: &Job) -> Result<()> {
        let mut order: Vec<usize> = (0..self.cpgs.len()).collect();
        order.sort_by_key(|&cpg| {
            (self.cpgs[cpg].anchor.map_or(usize::MAX, |anchor| anchor.2), &self.cpgs[cpg].name)
        });
        let mut buckets: Vec<Range<usize>> = Vec::new();
        let mut places = vec![(0, 0); order.len()];
        for (rank, &cpg) in order.iter().enumerate() {
            let pairs = self.cpgs[cpg].pairs;
            match buckets.last_mut() {
                Some(last) if last.len() + pairs <= BUCKET_PAIRS => last.end += pairs,
                last => {
                    let start = last.map_or(0, |last| last.end);
                    buckets.push(start..start + pairs);
                }
            }
            places[cpg] = (rank, buckets.len() - 1);
        }
        deal(unsorted, sorted, &buckets, &places, job)?;
        self.cpgs =
            order.iter().map(|&i| IndexedCpg { pairs: 0, ..self.cpgs[i].clone() }).collect();
        // What is kept of a bucket never reaches past its end, so the file is rewritten in place.
        let (mut end, mut bytes) = (0, Vec::new());
        for bucket in buckets {
            job.check()?;
            let mut pairs = read_pairs(sorted, bucket)?;
            pairs.sort_unstable_by_key(|pair| pair.key);
            for same in pairs.chunk_by(|a, b| a.key >> 4 == b.key >> 4) {
                if let Some(pair) = settle(same, palindromes, &mut self.tally) {
                    self.cpgs[pair.cpg()].pairs += 1;
                    pair.write_to(&mut bytes);
                }
            }
            write_pairs(sorted, &mut end, &mut bytes)?;
        }
        sorted.set_len((end * PAIR_BYTES) as u64).map_err(disk_error)
    }
}

/// Copies each pair to its bucket's part of `sorted`. `places` gives each CpG's rank and bucket.
fn deal(
    unsorted: &File,
    sorted: &File,
    buckets: &[Range<usize>],
    places: &[(usize, usize)],
    job: &Job,
) -> Result<()> {
    const BATCH: usize = 1 << 12;
    let total = buckets.last().map_or(0, |last| last.end);
    let mut pending: Vec<_> = buckets.iter().map(|bucket| (bucket.start, Vec::new())).collect();
    for start in (0..total).step_by(BATCH) {
        job.check()?;
        for pair in read_pairs(unsorted, start..total.min(start + BATCH))? {
            let (rank, bucket) = places[pair.cpg()];
            let (place, bytes) = &mut pending[bucket];
            pair.of_cpg(rank).write_to(bytes);
            if bytes.len() >= BATCH * PAIR_BYTES / 2 {
                write_pairs(sorted, place, bytes)?;
            }
        }
    }
    pending.iter_mut().try_for_each(|(place, bytes)| write_pairs(sorted, place, bytes))
}

/// The pair to keep of those for one CpG and SNP, if any. The others move to their new outcome.
fn settle(same: &[Pair], palindromes: bool, tally: &mut Tally) -> Option<Pair> {
    let first = same[0];
    let agrees =
        |pair: &Pair| (pair.z, pair.n, pair.is_cis()) == (first.z, first.n, first.is_cis());
    let (kept, outcome) = if first.is_palindromic() && !palindromes {
        (0, Outcome::Ambiguous)
    } else if same.iter().all(agrees) {
        (1, Outcome::Repeated)
    } else {
        (0, Outcome::Conflicting)
    };
    for pair in &same[kept..] {
        tally.outcomes[pair.outcome()] -= 1;
        tally.outcomes[outcome as usize] += 1;
    }
    (kept == 1).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::super::lookup::Lookup;
    use super::super::records::Column;
    use super::super::variants::{Site, Variant};
    use super::*;

    #[test]
    fn a_shuffled_table_comes_back_in_order_through_many_buckets() {
        let site = |position| Site { chromosome: 1, position };
        let panel: Variants = (1..=40).map(|p| Variant::new(b"", site(p), b"A", b"G")).collect();
        let mut cells: Vec<(usize, usize)> = (0..1200).map(|i| (i / 40, i % 40)).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut cells);
        let names: Vec<String> = (0..30).map(|cpg| format!("cg{cpg:02}")).collect();
        let numbers = |f: fn(usize, usize) -> usize| -> Vec<f64> {
            cells.iter().map(|&(cpg, row)| f(cpg, row) as f64).collect()
        };
        let (ones, positions) = (numbers(|_, _| 1), numbers(|_, row| row + 1));
        let z = numbers(|cpg, row| 100 * cpg + row);
        let source = Source::Memory(vec![
            ("cpg", Column::Text(cells.iter().map(|cell| names[cell.0].as_bytes()).collect())),
            ("chr", Column::Numbers(&ones)),
            ("pos", Column::Numbers(&positions)),
            ("a1", Column::Text(vec![b"G"; 1200])),
            ("a2", Column::Text(vec![b"A"; 1200])),
            ("z", Column::Numbers(&z)),
        ]);
        let [cpg, chromosome, position, effect, other, z] = [0, 1, 2, 3, 4, 5].map(Some);
        let roles = Roles { cpg, chromosome, position, effect, other, z, ..Roles::default() };
        let harmoniser =
            Harmoniser { panel: Lookup::new(&panel), use_sites: true, one_allele: false };
        let indexer =
            Indexer { harmoniser, palindromes: Palindromes::Auto, wanted: None, n: Some(9.0) };
        let path = |end| std::env::temp_dir().join(format!("mqtl-{}.{end}", std::process::id()));
        let index =
            indexer.run((&source, &roles), &path("a"), &path("b"), &Job::default()).unwrap();
        let pairs = read_pairs(&File::open(path("a")).unwrap(), 0..1200).unwrap();
        for end in ["a", "b"] {
            std::fs::remove_file(path(end)).unwrap();
        }
        assert!(
            index
                .cpgs
                .iter()
                .zip(&names)
                .all(|(c, name)| c.name == name.as_bytes() && c.pairs == 40)
        );
        for (i, pair) in pairs.iter().enumerate() {
            assert_eq!((pair.cpg(), pair.row()), (i / 40, i % 40));
            assert_eq!((pair.z, pair.n), (-((100 * (i / 40) + i % 40) as f64), 9.0));
        }
    }
}
