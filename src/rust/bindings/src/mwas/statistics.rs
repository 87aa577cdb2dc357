//! Text tables of genetic data. R recognises the format, and says what each column is.

use std::fs::File;
use std::path::Path;

use epiprism_core::io::{Held, Separator, Table, Wanted, select};
use epiprism_core::mwas::mqtl::{Indexer, disk_error, read_pairs};
use epiprism_core::mwas::records::{Column, Source};
use epiprism_core::mwas::sumstats::{Entry, Roles};
use epiprism_core::mwas::variants::Variants;
use epiprism_core::{Error, Result};
use extendr_api::{Conversions, List, Rinternals, Robj, extendr, extendr_module, list};

use super::variants::{from_tally, harmoniser, pack, strings, unpack};
use super::{field, flag, from_counts, integers};
use crate::convert::{from_indices, indices};
use crate::io::{inputs, make_room, open, seconds};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::{Text, doubles, texts};

/// Runs `work` on R's `list(files, columns, roles)`, in which one of the first two is `NULL`.
fn with_source<T>(
    source: &Robj,
    work: impl FnOnce(&Source, &Roles, f64) -> Result<T>,
) -> Result<T> {
    let (files, roles) = (field(source, "files")?, roles(&field(source, "roles")?)?);
    if !files.is_null() {
        let tables = inputs(&files)?.iter().map(Table::open).collect::<Result<Vec<_>>>()?;
        let time = tables.iter().map(seconds).sum();
        make_room(tables.iter().map(Table::size).sum());
        return work(&Source::Files(tables), &roles, time);
    }
    let list = field(source, "columns")?.as_list().ok_or_else(|| Error::internal("no columns"))?;
    let vectors: Vec<(&str, Robj)> = list.iter().collect();
    let mut columns = Vec::new();
    for (name, x) in &vectors {
        columns.push(match x.is_string() {
            true => (*name, Column::Text(texts(x)?.iter().map(Text::bytes).collect())),
            false => (*name, Column::Numbers(doubles(x)?)),
        });
    }
    let rows = vectors.first().map_or(0, |(_, x)| extendr_api::Length::len(x));
    work(&Source::Memory(columns), &roles, 2e-7 * rows as f64)
}

fn roles(list: &Robj) -> Result<Roles> {
    let role = |name| field(list, name).and_then(|x| indices(&x)).ok()?.first().copied();
    Ok(Roles {
        id: role("id"),
        marker: role("marker"),
        chromosome: role("chromosome"),
        position: role("position"),
        effect: role("effect_allele"),
        other: role("other_allele"),
        alternative: role("alternative"),
        z: role("z"),
        beta: role("beta"),
        odds_ratio: role("odds_ratio"),
        se: role("se"),
        chi_squared: role("chi_squared"),
        p: role("p"),
        log10_p: role("log10_p"),
        n: role("n"),
        n_controls: role("n_controls"),
        test: role("test"),
        low_confidence: role("low_confidence"),
        cpg: role("cpg"),
        cis: role("cis"),
        prefer_p: flag(list, "prefer_p")?,
    })
}

fn wanted_cpgs<'a, Set: FromIterator<&'a [u8]>>(cpgs: &'a Robj) -> Result<Option<Set>> {
    Ok(if cpgs.is_null() { None } else { Some(texts(cpgs)?.iter().map(Text::bytes).collect()) })
}

#[derive(Default)]
struct Statistics {
    variants: Variants,
    z: Vec<f64>,
    n: Vec<f64>,
    low_confidence: Vec<bool>,
    cpg: Vec<Box<[u8]>>,
    cis: Vec<bool>,
    other_tests: usize,
}

impl Statistics {
    /// Columns without a role stay empty.
    fn push(&mut self, entry: &Entry, roles: &Roles) {
        if !entry.additive {
            self.other_tests += 1;
            return;
        }
        self.variants.push(entry.variant);
        self.z.push(entry.z);
        self.n.extend(roles.n.map(|_| entry.n));
        self.low_confidence.extend(roles.low_confidence.map(|_| entry.low_confidence));
        self.cpg.extend(roles.cpg.map(|_| entry.cpg.into()));
        self.cis.extend(roles.cis.map(|_| entry.cis));
    }

    fn append(mut self, other: Self) -> Self {
        self.variants.append(&other.variants);
        self.z.extend(other.z);
        self.n.extend(other.n);
        self.low_confidence.extend(other.low_confidence);
        self.cpg.extend(other.cpg);
        self.cis.extend(other.cis);
        self.other_tests += other.other_tests;
        self
    }
}

/// Variants, each with a few numbers, and `more` bytes, are held now and then copied twice.
fn count_variants(held: Option<&Held>, variants: &Variants, more: usize) -> Result<()> {
    let bytes = variants.text().len() + 32 * variants.len() + more;
    held.map_or(Ok(()), |held| held.add(bytes + bytes / 2, 2 * bytes))
}

/// Every row, or those of `cpgs`.
#[extendr]
fn read_statistics(source: Robj, cpgs: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let wanted: Option<std::collections::HashSet<_>> = wanted_cpgs(&cpgs)?;
        let all = with_source(&source, |source, roles, time| {
            Runtime::new(&runtime)?.run(time, |job| {
                let held = source.held(wanted.is_none(), job);
                let parts = roles.scan(source, job, |entries| {
                    let mut part = Statistics::default();
                    let kept =
                        |entry: &&Entry| wanted.as_ref().is_none_or(|w| w.contains(entry.cpg));
                    entries.iter().filter(kept).for_each(|entry| part.push(entry, roles));
                    let names = part.cpg.iter().map(|name| name.len() + 32).sum();
                    count_variants(held.as_ref(), &part.variants, names).map(|()| part)
                })?;
                Ok(parts.into_iter().fold(Statistics::default(), Statistics::append))
            })
        })?;
        Ok(list!(
            variants = pack(&all.variants),
            z = all.z,
            n = all.n,
            low_confidence = all.low_confidence,
            cpg = strings(all.cpg.iter().map(AsRef::as_ref)),
            cis = all.cis,
            other_tests = all.other_tests as f64
        ))
    })
}

/// `target` is R's `list(file, scratch, cpgs, n)`.
#[extendr]
fn index_mqtl(source: Robj, panel: Robj, rules: Robj, target: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (panel, cpgs) = (unpack(&panel)?, field(&target, "cpgs")?);
        let (harmoniser, palindromes) = harmoniser(&panel, &rules)?;
        let (wanted, n) = (wanted_cpgs(&cpgs)?, field(&target, "n")?.as_real());
        let indexer = Indexer { harmoniser, palindromes, wanted, n };
        let (file, scratch) = (field(&target, "file")?, field(&target, "scratch")?);
        let [file, scratch] = [&file, &scratch].map(|x| Path::new(x.as_str().unwrap_or_default()));
        let index = with_source(&source, |source, roles, time| {
            Runtime::new(&runtime)?
                .run(time, |job| indexer.run((source, roles), file, scratch, job))
        })?;
        let cpgs = index.cpgs.iter();
        Ok(list!(
            CpG = strings(cpgs.clone().map(|cpg| cpg.name.as_slice())),
            n_snps = from_counts(cpgs.clone().map(|cpg| cpg.pairs)),
            row = from_counts(cpgs.map(|cpg| cpg.anchor.map_or(0, |anchor| anchor.2 + 1))),
            tally = from_tally(&index.tally),
            first = pack(&index.first)
        ))
    })
}

#[extendr]
fn read_mqtl_index(file: &str, starts: Robj, counts: Robj) -> Robj {
    reply(|| {
        let (file, mut pairs) = (File::open(file).map_err(disk_error)?, Vec::new());
        for (&start, &count) in doubles(&starts)?.iter().zip(integers(&counts)?) {
            pairs.extend(read_pairs(&file, start as usize..start as usize + count as usize)?);
        }
        Ok(list!(
            row = from_indices(pairs.iter().map(|pair| pair.row())),
            z = pairs.iter().map(|pair| pair.z).collect::<Vec<_>>(),
            n = pairs.iter().map(|pair| pair.n).collect::<Vec<_>>(),
            cis = pairs.iter().map(|pair| pair.is_cis()).collect::<Vec<_>>()
        ))
    })
}

/// PLINK's files and most maps have no header, and take spaces and tabs alike.
fn headerless(file: &Robj) -> Result<Table> {
    let table = open(file)?;
    let separator =
        if table.separator == Separator::Tab { Separator::Blanks } else { table.separator };
    table.reinterpret(separator, false)
}

/// The fields of a table's top line, as they are when it has no header.
#[extendr]
fn top_fields(file: Robj) -> Robj {
    reply(|| {
        let table = headerless(&file)?;
        let fields: Vec<_> = table.separator.split(table.top_line()).map(|f| f.bytes).collect();
        Ok(strings(fields.into_iter()))
    })
}

#[extendr]
fn read_headerless(file: Robj, texts: Robj, numbers: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (table, texts, numbers) = (headerless(&file)?, indices(&texts)?, indices(&numbers)?);
        let found = Runtime::new(&runtime)?
            .run(seconds(&table), |job| select(&table, &texts, &numbers, &Wanted::All, job))?;
        Ok(list!(
            texts = List::from_values(found.texts.iter().map(crate::io::strings)),
            numbers = List::from_values(found.numbers)
        ))
    })
}

/// The file has six columns. `cm` is empty if they are all 0.
#[extendr]
fn read_bim(file: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let table = headerless(&file)?;
        let time = seconds(&table);
        let [chromosome, id, genetic, position, effect, other] = [0, 1, 2, 3, 4, 5].map(Some);
        let roles = Roles { chromosome, id, position, effect, other, ..Roles::default() };
        let parts = Runtime::new(&runtime)?.run(time, |job| {
            let source = Source::Files(vec![table]);
            let held = source.held(true, job);
            source.scan(job, |records| {
                let (mut variants, mut cm) = (Variants::default(), Vec::new());
                while let Some(record) = records.advance()? {
                    variants.push(roles.variant(&record)?);
                    cm.push(record.number(genetic)?);
                }
                count_variants(held.as_ref(), &variants, 0).map(|()| (variants, cm))
            })
        })?;
        let mut variants = Variants::default();
        parts.iter().for_each(|part| variants.append(&part.0));
        let cm = parts.iter().flat_map(|part| part.1.iter().copied());
        let cm: Vec<f64> = if cm.clone().all(|cm| cm == 0.0) { Vec::new() } else { cm.collect() };
        Ok(list!(variants = pack(&variants), cm = cm))
    })
}

extendr_module! {
    mod statistics;
    fn read_statistics;
    fn index_mqtl;
    fn read_mqtl_index;
    fn top_fields;
    fn read_headerless;
    fn read_bim;
}
