//! Text tables of genetic data. R recognises the format, and says what each column is.

use std::fs::File;
use std::path::Path;

use epiprism_core::Result;
use epiprism_core::io::{Table, Wanted, select};
use epiprism_core::mwas::mqtl::{Indexer, disk_error, read_pairs};
use epiprism_core::mwas::plink;
use epiprism_core::mwas::records::{Column, Source};
use epiprism_core::mwas::sumstats::{Entry, REPORTED, Roles, Sample};
use epiprism_core::mwas::variants::{Numbering, Variants};
use extendr_api::{Robj, extendr, extendr_module};

use super::from_counts;
use super::variants::{from_tally, harmoniser, pack, strings, unpack};
use crate::args::Args;
use crate::convert::{List, from_indices, list};
use crate::io::{make_room, open, seconds};
use crate::reply::routine;
use crate::sexp::{Text, Value};

/// Runs `work` on what R's `statistics_source()` made, which has `files` or `columns`.
fn with_source<T>(source: Args, work: impl FnOnce(&Source, &Roles, f64) -> Result<T>) -> Result<T> {
    let roles = roles(source)?;
    if let Some(files) = source.optional("files", |source, name| source.each(name, Some))? {
        let tables =
            files.into_iter().map(|file| open(&file.into())).collect::<Result<Vec<_>>>()?;
        let time = tables.iter().map(seconds).sum();
        make_room(tables.iter().map(Table::size).sum());
        return work(&Source::Files(tables), &roles, time);
    }
    let columns = source.each("columns", |x: Value| match x.doubles() {
        Some(numbers) => Some(Column::Numbers(numbers)),
        None => Some(Column::Text(x.texts()?.iter().map(Text::bytes).collect())),
    })?;
    let names = source.texts("called")?.iter().map(|x| str::from_utf8(x.bytes()).unwrap_or("?"));
    let source = Source::Memory(names.zip(columns).collect());
    work(&source, &roles, 2e-7 * source.rows() as f64)
}

fn roles(source: Args) -> Result<Roles> {
    let places = source.list("roles")?;
    let role = |name| places.indices(name).ok()?.first().copied();
    let numberings = [("plink", Numbering::Plink), ("ssf", Numbering::GwasSsf)];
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
        vcf: role("vcf_keys").zip(role("study")),
        numbering: source.choice("numbering", &numberings)?,
        numbered_alleles: false,
        prefer_p: source.flag("prefer_p")?,
    })
}

fn wanted_cpgs<'a, Set: FromIterator<&'a [u8]>>(args: Args<'a>) -> Result<Option<Set>> {
    Ok(args.optional("cpgs", Args::texts)?.map(|cpgs| cpgs.iter().map(Text::bytes).collect()))
}

/// A column for each kind of statistic.
fn from_sample(sample: &Sample) -> List {
    let column = |j: usize| sample.iter().map(|row| row[j]).collect::<Vec<_>>();
    List::from_pairs(REPORTED.into_iter().zip((0..).map(column)))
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
        self.n.extend((roles.n.is_some() || roles.vcf.is_some()).then_some(entry.n));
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

/// Every row, or those of `cpgs`.
#[extendr]
fn read_statistics(args: Robj) -> Robj {
    routine(&args, |args| {
        let wanted: Option<std::collections::HashSet<_>> = wanted_cpgs(args)?;
        let (all, sample) = with_source(args.list("source")?, |source, roles, time| {
            args.runtime()?.run(time, |job| {
                let held = source.held(wanted.is_none(), job);
                let (parts, sample) = roles.scan(source, job, |entries| {
                    let mut part = Statistics::default();
                    let kept =
                        |entry: &&Entry| wanted.as_ref().is_none_or(|w| w.contains(entry.cpg));
                    entries.iter().filter(kept).for_each(|entry| part.push(entry, roles));
                    let names = part.cpg.iter().map(|name| name.len() + 32).sum();
                    part.variants.count_in(held.as_ref(), names).map(|()| part)
                })?;
                Ok((parts.into_iter().fold(Statistics::default(), Statistics::append), sample))
            })
        })?;
        Ok(list!(
            variants = pack(&all.variants),
            z = all.z,
            n = all.n,
            low_confidence = all.low_confidence,
            cpg = strings(all.cpg.iter().map(AsRef::as_ref)),
            cis = all.cis,
            other_tests = all.other_tests as f64,
            sample = from_sample(&sample)
        ))
    })
}

/// `target` is R's `list(file, scratch, cpgs, n)`.
#[extendr]
fn index_mqtl(args: Robj) -> Robj {
    routine(&args, |args| {
        let (panel, target) = (unpack(args.list("panel")?)?, args.list("target")?);
        let (harmoniser, palindromes) = harmoniser(&panel, args.list("rules")?)?;
        let (wanted, n) = (wanted_cpgs(target)?, target.optional("n", Args::number)?);
        let indexer = Indexer { harmoniser, palindromes, wanted, n };
        let (file, scratch) =
            (Path::new(target.string("file")?), Path::new(target.string("scratch")?));
        let index = with_source(args.list("source")?, |source, roles, time| {
            args.runtime()?.run(time, |job| indexer.run((source, roles), file, scratch, job))
        })?;
        let cpgs = index.cpgs.iter();
        Ok(list!(
            CpG = strings(cpgs.clone().map(|cpg| cpg.name.as_slice())),
            n_snps = from_counts(cpgs.clone().map(|cpg| cpg.pairs)),
            row = from_counts(cpgs.map(|cpg| cpg.anchor.map_or(0, |anchor| anchor.2 + 1))),
            tally = from_tally(&index.tally),
            first = pack(&index.first),
            sample = from_sample(&index.sample)
        ))
    })
}

#[extendr]
fn read_mqtl_index(args: Robj) -> Robj {
    routine(&args, |args| {
        let (file, mut pairs) = (File::open(args.string("file")?).map_err(disk_error)?, Vec::new());
        for (&start, &count) in args.doubles("starts")?.iter().zip(args.integers("counts")?) {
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

fn headerless(args: Args) -> Result<Table> {
    plink::headerless(&open(&args.object("file")?)?)
}

/// The fields of a table's top line, as they are when it has no header.
#[extendr]
fn top_fields(args: Robj) -> Robj {
    routine(&args, |args| {
        let table = headerless(args)?;
        let fields: Vec<_> = table.separator.split(table.top_line()).map(|f| f.bytes).collect();
        Ok(strings(fields.into_iter()))
    })
}

#[extendr]
fn read_headerless(args: Robj) -> Robj {
    routine(&args, |args| {
        let (table, texts, numbers) =
            (headerless(args)?, args.indices("texts")?, args.indices("numbers")?);
        let found = args
            .runtime()?
            .run(seconds(&table), |job| select(&table, &texts, &numbers, &Wanted::All, job))?;
        Ok(list!(
            texts = List::from_values(found.texts.iter().map(crate::io::strings)),
            numbers = List::from_values(found.numbers)
        ))
    })
}

/// The file has six columns. `cm` is empty if they are all 0.
#[extendr]
fn read_bim(args: Robj) -> Robj {
    routine(&args, |args| {
        let table = headerless(args)?;
        let (variants, cm) =
            args.runtime()?.run(seconds(&table), |job| plink::read_bim(table, job))?;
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
