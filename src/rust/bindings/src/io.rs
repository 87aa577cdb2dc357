//! Reading files. R looks at a table's first lines, decides what its columns are, and asks for them.

use epiprism_core::Result;
use epiprism_core::io::{Decimal, Dialect, Input, Separator, Table, Texts};
use extendr_api::prelude::{CanBeNA, Robj, extendr, extendr_module};

use crate::args::Args;
use crate::convert::{IntoR, List};
use crate::reply::routine;
use crate::sexp::{Text, require_memory, set_attribute, strings_at};

mod cells;
mod sequencing;
mod tables;

extendr_module! {
    mod io;
    use cells;
    use sequencing;
    use tables;
    fn check_packed;
}

/// Fails if a gzip file among `files` is damaged, or unpacks to more than memory holds. R's own
/// gzip connections check neither what they read nor what they write.
#[extendr]
fn check_packed(args: Robj) -> Robj {
    routine(&args, |args| {
        let inputs = args.texts("paths")?.iter().map(native_path).map(Input::new);
        let inputs: Vec<Input> = inputs.collect();
        args.runtime()?.run(1e-6 * args.number("bytes")?, |job| {
            inputs.iter().try_for_each(|input| input.unpacked_size(job).and_then(|_| job.check()))
        })
    })
}

/// The files in what R's `as_files()` made.
pub fn inputs(files: &Robj) -> Result<Vec<Input>> {
    let files = Args::new(files);
    let words = |name| {
        let text = |word: &Text| String::from_utf8_lossy(word.bytes()).into_owned();
        files.texts(name).map(|words| words.iter().map(text).collect())
    };
    let dialect = Dialect {
        separator: files.optional("sep", |files, name| files.choice(name, &SEPARATORS))?,
        decimal: decimal(&files)?,
        skip: files.optional("skip", Args::count)?,
        header_words: words("header_words")?,
        id_words: words("id_words")?,
    };
    let input = |(path, source)| {
        let mut input = Input::new(native_path(path)).copied_to(native_path(source));
        input.dialect = dialect.clone();
        input.encoded(files.string("encoding")?)
    };
    files.texts("paths")?.iter().zip(files.texts("sources")?).map(input).collect()
}

const SEPARATORS: [(&str, Separator); 6] = [
    ("\t", Separator::Tab),
    (",", Separator::Comma),
    (";", Separator::Semicolon),
    ("|", Separator::Bar),
    (" ", Separator::Blanks),
    ("", Separator::Blanks),
];

fn decimal(args: &Args) -> Result<Option<Decimal>> {
    let marks = [(".", Decimal::Point), (",", Decimal::Comma)];
    args.optional("dec", |args, name| args.choice(name, &marks))
}

/// A path is in the session's own encoding, which on Windows is UTF-8.
pub fn native_path(path: &Text) -> std::path::PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.bytes()).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(path.bytes()).into_owned().into();
}

pub fn open(file: &Robj) -> Result<Table> {
    Table::open(&inputs(file)?[0])
}

pub fn strings(texts: &Texts) -> Robj {
    let length = texts.iter().len();
    // A column such as the chromosome has few strings, which are in the cache as it is.
    if length < BUCKETS || (1..16).any(|i| texts.get(i) == texts.get(i - 1)) {
        return strings_at(length, texts.iter().enumerate());
    }
    let order = by_bucket(texts);
    // Fetching a batch before making its strings lets the reads of memory overlap.
    let batches = order.chunks(64).flat_map(|batch| {
        let found: Vec<_> = batch.iter().map(|&i| (i as usize, texts.get(i as usize))).collect();
        std::hint::black_box(found.iter().filter_map(|(_, text)| text.bytes().next()).max());
        found
    });
    strings_at(length, batches)
}

/// The least size of R's table of strings, which only ever doubles.
const BUCKETS: usize = 1 << 16;

/// R looks up each new string in a chained hash table (djb2), and for probe IDs the chains are long.
/// In this order a chain is walked while it is in the cache. Only speed depends on it: 900,000
/// rows of real IDs are read in 0.29 s, against 0.42 s in the file's order.
fn by_bucket(texts: &Texts) -> Vec<u32> {
    let hash =
        |text: &str| text.bytes().fold(5381u16, |h, b| h.wrapping_mul(33).wrapping_add(b.into()));
    let buckets: Vec<u16> = texts.iter().map(hash).collect();
    let mut next = vec![0u32; BUCKETS];
    buckets.iter().for_each(|&bucket| next[bucket as usize] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut order = vec![0; buckets.len()];
    for (index, &bucket) in (0..).zip(&buckets) {
        order[next[bucket as usize] as usize] = index;
        next[bucket as usize] += 1;
    }
    order
}

fn collect_strings<T: AsRef<str>>(values: impl Iterator<Item = T>) -> Robj {
    let mut texts = Texts::default();
    values.for_each(|value| texts.push(value.as_ref()));
    strings(&texts)
}

/// Naming a large matrix in R would copy it.
fn with_names(mut matrix: Robj, rows: Robj, columns: Robj) -> Result<Robj> {
    let names = List::from_values([rows, columns]);
    set_attribute(&mut matrix, c"dimnames", &names.into_r());
    Ok(matrix)
}

fn missing() -> f64 {
    f64::na()
}

/// A rough time for one scan.
pub fn seconds(table: &Table) -> f64 {
    table.size() as f64 * if table.is_compressed() { 1e-8 } else { 2e-9 }
}

/// A scan cannot call R, so R's garbage is collected first if a file of `size` might not fit.
pub fn make_room(size: usize) {
    _ = require_memory(8.0 * size as f64, "", "");
}
