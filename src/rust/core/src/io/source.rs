//! From a path to a stream of UTF-8 bytes.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::layout::Dialect;
use crate::{Error, Job, Result};

const GZIP: &[u8] = b"\x1f\x8b";
/// The empty block that ends every bgzip file (SAM specification, section 4.1.2).
const BGZIP_END: &[u8; 28] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

const SOFT: &str = "in GEO's SOFT format, which is not read. Download the series matrix instead";

/// The first bytes of files that are often taken for text tables.
const OTHER_FORMATS: [(&[u8], &str); 15] = [
    (b"PK\x03\x04", "a zip archive. Unpack it or, if it is a workbook, end its name with .xlsx"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. End its name with .xls, or save the sheet as CSV"),
    (b"^DATABASE =", SOFT),
    (b"^DATASET =", SOFT),
    (b"^SERIES =", SOFT),
    (b"^SAMPLE =", SOFT),
    (b"BZh9", "compressed with bzip2. Unpack it, or compress it with gzip"),
    (b"\xfd7zXZ", "compressed with xz. Unpack it, or use readRDS() or load() if R saved it"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd. Unpack it, or compress it with gzip"),
    (b"X\n\0\0", "an R object. Read it with readRDS(), and pass the result"),
    (b"RDX", "an R workspace. Read it with load(), and pass the object"),
    (b"\x89HDF", "an HDF5 file. Open it with HDF5Array::HDF5Array(), and pass the result"),
    (b"IDAT\x03\0", "an IDAT file of raw intensities. Preprocess it with minfi or sesame"),
    (b"BAM\x01", "a BAM file of reads. Count them with Bismark or modkit"),
    (GZIP, "compressed twice. Unpack it once"),
];

/// A file to read.
#[derive(Debug, Clone)]
pub struct Input {
    path: PathBuf,
    /// What messages call the file.
    name: PathBuf,
    encoding: Option<&'static Encoding>,
    pub dialect: Dialect,
}

impl Input {
    /// A file in UTF-8, or in the encoding that its byte-order mark gives.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { name: path.clone(), path, encoding: None, dialect: Dialect::default() }
    }

    /// Reads a copy, such as a workbook's sheet as text, under this file's name.
    pub fn copied_to(self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// Takes a WHATWG label, such as `latin1` or `UTF-16LE`. A byte-order mark overrules it.
    pub fn encoded(self, label: &str) -> Result<Self> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let known = "Try \"UTF-8\", \"windows-1252\" or \"UTF-16LE\"";
            Error::new("argument", format!("The encoding \"{label}\" is not known. {known}."))
        })?;
        Ok(Self { encoding: (encoding != UTF_8).then_some(encoding), ..self })
    }

    pub(super) fn name(&self) -> &Path {
        &self.name
    }

    /// An error about the whole file. `problem` continues a sentence that starts with its name.
    pub fn error(&self, problem: impl Display) -> Error {
        Error::new("file", format!("The file '{}' {problem}.", self.name.display()))
    }

    /// An error about a place in the file, such as `line 3`.
    pub fn error_at(&self, place: impl Display, problem: impl Display) -> Error {
        Error::new("file", format!("In '{}', {place}: {problem}.", self.name.display()))
    }

    /// The bytes that a file of any kind holds, once a gzip stream has passed its checksum.
    pub fn unpacked_size(&self, job: &Job) -> Result<u64> {
        let failure = |cause| self.error(format_args!("is cut short or damaged ({cause})"));
        let mut file = BufReader::new(File::open(&self.path).map_err(failure)?);
        if !file.fill_buf().map_err(failure)?.starts_with(GZIP) {
            return file.get_ref().metadata().map(|about| about.len()).map_err(failure);
        }
        let (mut bytes, mut size) = (MultiGzDecoder::new(file), 0);
        loop {
            match io::copy(&mut bytes.by_ref().take(1 << 24), &mut io::sink()).map_err(failure)? {
                0 => return Ok(size),
                count => size += count,
            }
            job.check()?;
            self.require(size as f64, "Check that it is the right file.")?;
        }
    }

    /// The end of the file as it is on disk.
    pub(super) fn last_bytes(&self, most: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut end) = (File::open(&self.path)?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
        file.take(most).read_to_end(&mut end).map(|_| end)
    }

    /// Refuses a file whose first decoded bytes are not text.
    pub(super) fn check_text(&self, start: &[u8]) -> Result<()> {
        let start = &start[..start.len().min(512)];
        if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(self.error(format_args!("is {what}")));
        }
        if start.iter().filter(|&&byte| byte == 0).count() * 5 > start.len() {
            return Err(self.error(
                "is not UTF-8 text. If it is a table in UTF-16, save it as UTF-8 or give `encoding`",
            ));
        }
        Ok(())
    }
}

/// The decoded bytes of a file.
pub(super) struct Source {
    reader: Box<dyn Read + Send>,
    consumed: Arc<AtomicUsize>,
    /// The bytes on disk.
    pub size: usize,
    pub compressed: bool,
}

impl Source {
    pub fn open(input: &Input) -> Result<Self> {
        Self::try_open(input).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => input.error("does not exist. Check the path"),
            ErrorKind::UnexpectedEof => input.error(
                "is cut short: it lacks the block that ends a bgzip file. Copy or download it again",
            ),
            _ => input.error(format_args!("cannot be read: {cause}")),
        })
    }

    fn try_open(input: &Input) -> io::Result<Self> {
        // A pipe could not be read twice, and opening one may wait for ever.
        let metadata = input.path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is a folder, a pipe or a device"));
        }
        let size = metadata.len() as usize;
        let consumed = Arc::new(AtomicUsize::new(0));
        let file = Counted { file: File::open(&input.path)?, consumed: consumed.clone() };
        let mut file = BufReader::with_capacity(size.clamp(64, 1 << 16), file);
        let start = file.fill_buf()?;
        let compressed = start.starts_with(GZIP);
        if start.starts_with(&BGZIP_END[..4]) && start.get(12..14) == Some(b"BC") {
            check_bgzip_end(input)?;
        }
        let bytes: Box<dyn Read + Send> =
            if compressed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(input.encoding)
            .bom_override(true)
            .utf8_passthru(input.encoding.is_none())
            .strip_bom(true)
            .build(bytes);
        Ok(Self { reader: Box::new(text), consumed, size, compressed })
    }

    /// Fills `buffer`, or as much of it as the file has left, and gives that length.
    pub fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(filled)
    }

    /// The bytes taken from disk since the last call.
    pub fn progress(&self) -> usize {
        self.consumed.swap(0, Relaxed)
    }
}

/// A bgzip file cut between two blocks is still valid gzip, so only its last block can tell.
fn check_bgzip_end(input: &Input) -> io::Result<()> {
    if input.last_bytes(28).is_ok_and(|end| end == BGZIP_END) {
        Ok(())
    } else {
        Err(ErrorKind::UnexpectedEof.into())
    }
}

struct Counted {
    file: File,
    consumed: Arc<AtomicUsize>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&count| _ = self.consumed.fetch_add(count, Relaxed))
    }
}
