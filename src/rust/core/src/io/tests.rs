//! The table layer, from bytes on disk to fields.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use flate2::{Compression, GzBuilder};

use super::*;
use crate::{Job, Result};

struct Scratch(PathBuf);

impl Scratch {
    fn new(bytes: impl AsRef<[u8]>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("epiprism-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let path = std::env::temp_dir().join(name);
        std::fs::write(&path, bytes).unwrap();
        Self(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

/// The header and then each row, with `|` between the fields.
fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    read_as(bytes, Dialect::default())
}

fn read_as(bytes: impl AsRef<[u8]>, dialect: Dialect) -> Result<Vec<String>> {
    let file = Scratch::new(bytes);
    let mut input = Input::new(&file.0);
    input.dialect = Dialect { id_words: vec!["id".into(), "chrom".into()], ..dialect };
    let table = Table::open(&input)?;
    let runs = table.scan(&Job::default(), |rows| {
        let mut fields = Vec::new();
        let join =
            |fields: &[Field]| fields.iter().map(|f| f.lossy()).collect::<Vec<_>>().join("|");
        rows.map(|row| row.split(&mut fields).map(|()| join(&fields))).collect::<Result<Vec<_>>>()
    })?;
    let header = table.names().map(|names| names.collect::<Vec<_>>().join("|"));
    Ok(header.into_iter().chain(runs.into_iter().flatten()).collect())
}

fn gzip(text: &[u8], builder: GzBuilder) -> Vec<u8> {
    let mut encoder = builder.write(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn long_table(end: &str) -> String {
    let rows = (0..60_000).map(|i| format!("rs{i} {} 0.5{end}", "A".repeat(1 + i % 7)));
    format!("snp allele p{end}") + &rows.collect::<String>()
}

#[test]
fn every_dialect_gives_the_same_fields() {
    for text in [
        "snp,a 1,p\nrs1,A,0.5\nrs2,C,0.25\n",
        "\u{feff}\"snp\",\"a 1\",\"p\"\r\n\"rs1\",\"A\",0.5\r\n\r\nrs2 , C ,0.25",
        "## made by a tool\nA title;;\n;;\nsnp;a 1;p\rrs1;A;0.5\rrs2;C;0.25\r;;\r",
        "  snp   \"a 1\" p\n  rs1 A\t0.5\n  rs2   C 0.25 \n",
        "[Header],\nDate,today\n[Data],,\nsnp,a 1,p\nrs1,A,0.5\nrs2,C,0.25\n[Controls]\n1,2\n",
    ] {
        assert_eq!(read(text).unwrap(), ["snp|a 1|p", "rs1|A|0.5", "rs2|C|0.25"], "{text}");
    }
}

#[test]
fn a_header_may_be_short_commented_or_absent() {
    assert_eq!(read("a\tb\nx\t0.1\t0.2\n").unwrap(), ["|a|b", "x|0.1|0.2"]);
    assert_eq!(read("#id\tb\nx\t0.1\n").unwrap(), ["#id|b", "x|0.1"]);
    assert_eq!(read("x,0.1\ny,0.2\n").unwrap(), ["x|0.1", "y|0.2"]);
    assert!(read("a,b\nx,0.1,\ny,0.2,\n").unwrap_err().message.contains("one name short"));
}

#[test]
fn row_names_may_stand_before_a_column_of_ids() {
    assert_eq!(read("id p\n1 x 0.1\n2 y 0.2\n").unwrap(), ["|id|p", "1|x|0.1", "2|y|0.2"]);
    assert_eq!(read("\"x\"\n\"1\" \"a\"\n\"2\" \"b\"\n").unwrap(), ["|x", "1|a", "2|b"]);
    for name_missing in ["id a\nx 0.1 0.2\ny 0.1 0.2\n", "id a\n1 100 0.2\n1 200 0.2\n"] {
        assert!(read(name_missing).unwrap_err().message.contains("has 3 fields"));
    }
}

#[test]
fn a_dialect_overrules_the_first_lines() {
    let dialect = Dialect { separator: Some(Separator::Bar), skip: Some(2), ..Dialect::default() };
    assert_eq!(read_as("a|b\n\n#id|c,d\nx|1,2\n", dialect).unwrap(), ["#id|c,d", "x|1,2"]);
}

#[test]
fn a_commented_header_may_end_with_separators() {
    assert_eq!(read("#CHROM\tP\t\t\n1\t0.5\t\t\n").unwrap(), ["#CHROM|P||", "1|0.5||"]);
    assert_eq!(read("#CHROM,P,\n1,0.5\n2,0.5\n").unwrap()[0], "#CHROM|P");
    assert_eq!(read("#CHROM,P\n1,0.5,\n2,0.5,\n").unwrap()[0], "#CHROM|P|");
    assert_eq!(read("# A title,,\nx,0.1,\ny,0.2,\n").unwrap(), ["x|0.1|", "y|0.2|"]);
}

#[test]
fn quotes_protect_separators_and_quotes() {
    assert_eq!(read("id,b\n\"x,\"\"y\"\",z\",5\" disc\n").unwrap()[1], "x,\"y\",z|5\" disc");
    assert!(read("id,b\nx,1\ny,\"2\nz,3\n").unwrap_err().message.contains("line 3, column 2"));
}

#[test]
fn neither_threads_nor_line_ends_change_rows_or_errors() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let expected = read(long_table("\n")).unwrap();
    assert_eq!(expected.len(), 60_001);
    for end in ["\n", "\r\n", "\r"] {
        let text = long_table(end);
        assert_eq!(pool.install(|| read(&text)).unwrap(), expected);
        let ragged = text.replace("rs41000 ", "").replace("rs59000 ", "");
        assert!(pool.install(|| read(&ragged)).unwrap_err().message.contains("line 41002,"));
    }
}

#[test]
fn gzip_members_join_and_a_cut_stream_is_refused() {
    let text = long_table("\n");
    let members = text.as_bytes().chunks(50_001).map(|part| gzip(part, GzBuilder::new()));
    let packed = members.flatten().collect::<Vec<_>>();
    assert_eq!(read(&packed), read(&text));
    for cut in [1, 9, packed.len() / 2] {
        assert!(read(&packed[..packed.len() - cut]).unwrap_err().message.contains("cut short"));
    }
}

#[test]
fn bgzip_needs_its_last_block() {
    let mut packed = gzip(b"id,p\nx,0.5\n", GzBuilder::new().extra(*b"BC\x02\0\0\0"));
    assert!(read(&packed).unwrap_err().message.contains("bgzip"));
    packed.extend(b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0");
    assert_eq!(read(&packed).unwrap(), ["id|p", "x|0.5"]);
}

#[test]
fn a_line_over_the_limit_is_refused() {
    assert!(read(vec![b'a'; 65 << 20]).unwrap_err().message.contains("limit of 64 MB"));
}

#[test]
fn endless_columns_and_empty_lines_are_refused() {
    assert!(read("1,".repeat(2_000_000)).unwrap_err().message.contains("2000001 columns"));
    assert!(read("\n".repeat(2_000_001)).unwrap_err().message.contains("2,000,000 lines"));
}

#[test]
fn no_jumble_of_bytes_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces =
        [",", "\t", ";", " ", "\"", "\n", "\n", "\r", "#", "0.5", "cg1", "[Data]", "\0", "é"];
    let mut read_some = 0;
    for _ in 0..5000 {
        let text: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..14)]).collect();
        read_some += usize::from(read(text).is_ok());
    }
    assert!(read_some > 100);
}
