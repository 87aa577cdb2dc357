//! A checksum at the end of a file, which shows whether it was cut short or changed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Crc;

use crate::{Error, Job, Result};

/// The CRC-32 of the next `length` bytes. It stops early if the job is cancelled.
fn checksum(file: &File, length: u64, job: &Job) -> io::Result<[u8; 4]> {
    let (mut crc, mut body, mut buffer) = (Crc::new(), file.take(length), vec![0; 1 << 18]);
    while job.check().is_ok() {
        match body.read(&mut buffer)? {
            0 => break,
            read => crc.update(&buffer[..read]),
        }
    }
    Ok(crc.sum().to_le_bytes())
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::new("file", format!("Cannot use {} ({cause}). Check the file.", path.display()))
}

/// Appends the checksum, and waits until the file is on disk.
pub fn seal(path: &Path, job: &Job) -> Result<()> {
    let append = || {
        let mut file = File::options().read(true).append(true).open(path)?;
        let sum = checksum(&file, file.metadata()?.len(), job)?;
        file.write_all(&sum)?;
        file.sync_all()
    };
    append().map_err(|cause| failure(path, cause)).and_then(|()| job.check())
}

pub fn is_intact(path: &Path, job: &Job) -> Result<bool> {
    let compare = || {
        let file = File::open(path)?;
        let sum = checksum(&file, file.metadata()?.len().saturating_sub(4), job)?;
        let mut stored = Vec::new();
        file.take(5).read_to_end(&mut stored)?;
        Ok(stored == sum)
    };
    let intact = compare().map_err(|cause| failure(path, cause))?;
    job.check().map(|()| intact)
}
