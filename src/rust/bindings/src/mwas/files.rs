//! The binary files: PLINK genotypes and the model store's checksum.

use std::path::{Path, PathBuf};

use epiprism_core::mwas::bed::Bed;
use epiprism_core::mwas::seal::{is_intact, seal};
use epiprism_core::{Error, Result};
use extendr_api::{AsStrIter, Robj, extendr, extendr_module};

use super::{field, integers};
use crate::convert::indices;
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

/// From R's `list(paths, variants, people)`, the `bed` field of a PLINK file set.
pub fn open_bed(bed: &Robj) -> Result<Bed> {
    let (paths, variants) = (field(bed, "paths")?, field(bed, "variants")?);
    let paths = paths.as_str_iter().ok_or_else(|| Error::internal("expected paths"))?;
    let variants = integers(&variants)?.iter().map(|&count| count as usize);
    let people = integers(&field(bed, "people")?)?[0] as usize;
    Bed::open(paths.map(PathBuf::from).zip(variants), people)
}

#[extendr]
fn check_bed(bed: Robj) -> Robj {
    reply(|| open_bed(&bed).map(drop))
}

/// People x variants: allele counts with NaN for a missing call, or standardised genotypes.
#[extendr]
fn read_bed(bed: Robj, rows: Robj, standardised: bool, runtime: Robj) -> Robj {
    const PIECE: usize = 1024;
    reply(|| {
        let (bed, rows) = (open_bed(&bed)?, indices(&rows)?);
        let people = bed.people();
        let mut output = Output::new(people * rows.len())?;
        let pieces = rows.chunks(PIECE).zip(output.values().chunks_mut(PIECE * people));
        let decode = |(): &mut (), (rows, out): (&[usize], &mut [f64])| {
            let genotypes = bed.read(rows)?;
            for (index, out) in out.chunks_exact_mut(people).enumerate() {
                if standardised {
                    genotypes.standardised(index, out);
                } else {
                    genotypes.counts(index, f64::NAN, out);
                }
            }
            Ok(())
        };
        let seconds = 2e-9 * (people * rows.len()) as f64;
        Runtime::new(&runtime)?.run(seconds, |job| job.map(pieces, || (), decode))?;
        output.into_matrix(people, rows.len())
    })
}

#[extendr]
fn seal_file(path: &str, runtime: Robj) -> Robj {
    reply(|| Runtime::new(&runtime)?.run(1.0, |job| seal(Path::new(path), job)))
}

#[extendr]
fn file_is_intact(path: &str, runtime: Robj) -> Robj {
    reply(|| Runtime::new(&runtime)?.run(1.0, |job| is_intact(Path::new(path), job)))
}

extendr_module! {
    mod files;
    fn check_bed;
    fn read_bed;
    fn seal_file;
    fn file_is_intact;
}
