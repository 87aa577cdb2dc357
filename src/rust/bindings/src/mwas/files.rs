//! The binary files: PLINK genotypes and the model store's checksum.

use std::path::Path;

use epiprism_core::Result;
use epiprism_core::mwas::bed::Bed;
use epiprism_core::mwas::seal::{is_intact, seal};
use extendr_api::{Robj, extendr, extendr_module};

use crate::args::Args;
use crate::io::native_path;
use crate::reply::routine;
use crate::sexp::Output;

/// From R's `list(paths, variants, people)`, the `bed` field of a PLINK file set.
pub fn open_bed(bed: Args) -> Result<Bed> {
    let paths = bed.texts("paths")?.iter().map(native_path);
    let variants = bed.integers("variants")?.iter().map(|&count| count as usize);
    Bed::open(paths.zip(variants), bed.count("people")?)
}

#[extendr]
fn check_bed(args: Robj) -> Robj {
    routine(&args, |args| open_bed(args.list("bed")?).map(drop))
}

/// People x variants: allele counts with NaN for a missing call, or standardised genotypes.
#[extendr]
fn read_bed(args: Robj) -> Robj {
    const PIECE: usize = 1024;
    routine(&args, |args| {
        let (bed, rows) = (open_bed(args.list("bed")?)?, args.indices("rows")?);
        let (people, standardised) = (bed.people(), args.flag("standardised")?);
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
        args.runtime()?.run(seconds, |job| job.map(pieces, || (), decode))?;
        output.into_matrix(people, rows.len())
    })
}

#[extendr]
fn seal_file(args: Robj) -> Robj {
    routine(&args, |args| {
        let path = Path::new(args.string("path")?);
        args.runtime()?.run(1.0, |job| seal(path, job))
    })
}

#[extendr]
fn file_is_intact(args: Robj) -> Robj {
    routine(&args, |args| {
        let path = Path::new(args.string("path")?);
        args.runtime()?.run(1.0, |job| is_intact(path, job))
    })
}

extendr_module! {
    mod files;
    fn check_bed;
    fn read_bed;
    fn seal_file;
    fn file_is_intact;
}
