//! Gzip and text encodings: any bytes are safe, and packed text comes back as it went in.

#![no_main]

use std::io::Write;

use epiprism_fuzz::io::{Input, lines};
use epiprism_fuzz::{Job, accepted, file_of};
use flate2::{Compression, write::GzEncoder};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});

fn check(bytes: &[u8]) -> Option<()> {
    let read =
        |bytes: &[u8], label| accepted(lines(&Input::new(file_of(bytes)).encoded(label).unwrap()));
    read(bytes, ["windows-1252", "UTF-16BE", "Shift_JIS", "gb18030"][bytes.len() % 4]);
    accepted(Input::new(file_of(bytes)).unpacked_size(&Job::default()));
    let plain = read(bytes, "UTF-8")?;
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\0', '\u{feff}']))?;
    let unix = text.replace("\r\n", "\n").replace('\r', "\n");
    assert!(plain.iter().eq(unix.lines().map(str::as_bytes)));
    let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&wide.collect::<Vec<_>>()).unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(read(&packed, "UTF-8"), Some(plain));
    assert_eq!(read(&packed[..packed.len() - 1 - bytes.len() % 16], "UTF-8"), None);
    Some(())
}
