//! PLINK 1 `.bed` files, read a few variants at a time.
//!
//! After three magic bytes, each variant takes one byte for every four people, from the low bits
//! up. The two-bit value 0 is two copies of the counted allele, 1 missing, 2 one copy and 3 none.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::{Error, Result, memory};

const MAGIC: [u8; 3] = [0x6c, 0x1b, 0x01];
/// Reading through a gap of this many bytes costs less than another system call.
const GAP: usize = 8 << 10;
const LONGEST_READ: usize = 1 << 20;

/// One or more files on the same people. Rows count on from one file to the next.
pub struct Bed {
    paths: Vec<PathBuf>,
    ends: Vec<usize>,
    people: usize,
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::new("file", format!("Cannot read {} ({cause}). Check the file.", path.display()))
}

fn damaged(path: &Path, what: String) -> Error {
    Error::new("damaged", format!("{} {what}", path.display()))
}

impl Bed {
    /// `files` gives each path with its number of variants.
    pub fn open(files: impl IntoIterator<Item = (PathBuf, usize)>, people: usize) -> Result<Self> {
        let mut bed = Self { paths: Vec::new(), ends: Vec::new(), people };
        for (path, variants) in files {
            check_file(&path, variants, people)?;
            bed.ends.push(bed.variants() + variants);
            bed.paths.push(path);
        }
        Ok(bed)
    }

    pub fn people(&self) -> usize {
        self.people
    }

    pub fn variants(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Reads `rows`, in any order, though rising order is quickest.
    pub fn read(&self, rows: &[usize]) -> Result<Genotypes> {
        let width = self.people.div_ceil(4);
        memory::require((rows.len() * width) as f64, "Reading genotypes", "Use fewer variants.")?;
        let mut bytes = Vec::with_capacity(rows.len() * width);
        let mut buffer = Vec::new();
        let file_of = |row: usize| self.ends.partition_point(|&end| end <= row);
        for rows in rows.chunk_by(|&a, &b| file_of(a) == file_of(b)) {
            let index = file_of(rows[0]);
            let path = self.paths.get(index).ok_or_else(|| Error::internal("no such variant"))?;
            let first = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            let mut file = File::open(path).map_err(|cause| unreadable(path, cause))?;
            let window = |row: usize| row * width / LONGEST_READ;
            let near = |&a: &usize, &b: &usize| {
                a <= b && (b - a) * width <= GAP + width && window(a) == window(b)
            };
            for run in rows.chunk_by(near) {
                buffer.resize((run[run.len() - 1] - run[0] + 1) * width, 0);
                file.seek(SeekFrom::Start((MAGIC.len() + (run[0] - first) * width) as u64))
                    .and_then(|_| file.read_exact(&mut buffer))
                    .map_err(|cause| unreadable(path, cause))?;
                for row in run {
                    bytes.extend_from_slice(&buffer[(row - run[0]) * width..][..width]);
                }
            }
        }
        Ok(Genotypes::new(bytes, self.people))
    }
}

fn check_file(path: &Path, variants: usize, people: usize) -> Result<()> {
    let width = people.div_ceil(4);
    let mut start = Vec::new();
    let size = File::open(path)
        .and_then(|file| {
            (&file).take(3 + LONGEST_READ as u64 / 16).read_to_end(&mut start)?;
            Ok(file.metadata()?.len())
        })
        .map_err(|cause| unreadable(path, cause))?;
    if !start.starts_with(&MAGIC) {
        let found = &start[..start.len().min(3)];
        let what = format!(
            "starts with the bytes {found:02x?}, but a variant-major PLINK .bed file starts with \
             {MAGIC:02x?}. Write it again with `plink --make-bed`."
        );
        return Err(damaged(path, what));
    }
    let expected = (MAGIC.len() + variants * width) as u64;
    if size != expected {
        let what = format!(
            "has {size} bytes, but the {variants} variants of its .bim and the {people} people of \
             its .fam need {expected}. It is cut short, or the three files do not belong together."
        );
        return Err(damaged(path, what));
    }
    // The size cannot show that up to three people are missing from the .fam; their calls can.
    if !people.is_multiple_of(4) {
        let unused = |variant: &[u8]| variant[width - 1] >> (2 * (people % 4));
        let mut spare = start[MAGIC.len()..].chunks_exact(width).map(unused);
        if spare.next().is_some_and(|first| spare.any(|bits| bits != first)) {
            let what = format!(
                "holds genotypes for more people than the {people} of its .fam. Restore the .fam, \
                 and remove people with `plink --remove`."
            );
            return Err(damaged(path, what));
        }
    }
    Ok(())
}

/// The mean and SD of a variant's allele counts, once missing calls are replaced by the mean.
/// The SD has the divisor n, and is exactly 0 for a constant variant.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    pub mean: f64,
    pub sd: f64,
    pub missing: usize,
}

/// Variants as the file packs them, in the order asked for.
pub struct Genotypes {
    bytes: Vec<u8>,
    people: usize,
    moments: Vec<Moments>,
}

/// The allele counts in each possible byte, with NaN for a missing call.
static COUNTS: [[f64; 4]; 256] = {
    let mut table = [[0.0; 4]; 256];
    let mut cell = 0;
    while cell < 1024 {
        let (byte, person) = (cell / 4, cell % 4);
        table[byte][person] = [2.0, f64::NAN, 1.0, 0.0][(byte >> (2 * person)) & 3];
        cell += 1;
    }
    table
};

impl Genotypes {
    fn new(mut bytes: Vec<u8>, people: usize) -> Self {
        // Unused bits become calls of no copies, which add nothing to the sums.
        let unused = if people.is_multiple_of(4) { 0 } else { 0xff << (2 * (people % 4)) };
        let summarise = |variant: &mut [u8]| {
            variant[variant.len() - 1] |= unused;
            moments(variant, people)
        };
        let moments = bytes.chunks_exact_mut(people.div_ceil(4).max(1)).map(summarise).collect();
        Self { bytes, people, moments }
    }

    pub fn people(&self) -> usize {
        self.people
    }

    pub fn moments(&self, index: usize) -> Moments {
        self.moments[index]
    }

    /// A variant's bytes, in which unused bits are calls of no copies.
    #[inline(always)]
    pub fn packed(&self, index: usize) -> &[u8] {
        let width = self.people.div_ceil(4);
        &self.bytes[index * width..][..width]
    }

    /// Each person's allele count, or `missing`.
    #[inline(always)]
    pub fn counts(&self, index: usize, missing: f64, out: &mut [f64]) {
        let bytes = self.packed(index);
        let (fours, rest) = out[..self.people].as_chunks_mut::<4>();
        for (four, &byte) in fours.iter_mut().zip(bytes) {
            *four = COUNTS[usize::from(byte)];
        }
        rest.iter_mut().zip(COUNTS[usize::from(bytes[bytes.len() - 1])]).for_each(|(x, n)| *x = n);
        if self.moments[index].missing > 0 {
            out.iter_mut().for_each(|x| *x = if x.is_nan() { missing } else { *x });
        }
    }

    /// Centred and divided by the SD. A missing call is 0, as is all of a constant variant.
    pub fn standardised(&self, index: usize, out: &mut [f64]) {
        let Moments { mean, sd, .. } = self.moments[index];
        let scale = if sd > 0.0 { sd.recip() } else { 0.0 };
        self.counts(index, mean, out);
        out.iter_mut().for_each(|x| *x = (*x - mean) * scale);
    }
}

fn moments(bytes: &[u8], people: usize) -> Moments {
    const LOW: u64 = 0x5555_5555_5555_5555;
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0xff; 8];
    last[..rest.len()].copy_from_slice(rest);
    let (mut twos, mut ones, mut missing) = (0u64, 0u64, 0u64);
    for word in words.iter().chain([&last]).map(|bytes| u64::from_le_bytes(*bytes)) {
        let (low, high) = (word & LOW, (word >> 1) & LOW);
        twos += u64::from((LOW & !low & !high).count_ones());
        ones += u64::from((high & !low).count_ones());
        missing += u64::from((low & !high).count_ones());
    }
    let (called, sum) = ((people as u64 - missing).max(1), ones + 2 * twos);
    let squares = (called * (ones + 4 * twos) - sum * sum) as f64 / called as f64;
    let (mean, sd) = (sum as f64 / called as f64, (squares / people as f64).sqrt());
    Moments { mean, sd, missing: missing as usize }
}
