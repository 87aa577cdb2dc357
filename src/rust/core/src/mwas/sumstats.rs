//! Rows of association statistics, GWAS or mQTL, from a file or from columns in memory.
//!
//! The caller recognises the format and says which column plays which role.

use statrs::function::erf::erfc_inv;
use std::f64::consts::{LN_10, PI, SQRT_2};

use super::records::{Record, Source};
use super::variants::{Numbering, Site, Variant, id_parts};
use crate::{Job, Result};

type Role = Option<usize>;

#[derive(Debug, Default, Clone)]
pub struct Roles {
    pub id: Role,
    /// A second ID, which may hold the site. With no `effect` column, it is `chr:pos:other:effect`.
    pub marker: Role,
    pub chromosome: Role,
    pub position: Role,
    pub effect: Role,
    pub other: Role,
    /// The other allele where `other` holds the effect allele, as REF can in PLINK 2's files.
    pub alternative: Role,
    pub z: Role,
    pub beta: Role,
    pub odds_ratio: Role,
    pub se: Role,
    pub chi_squared: Role,
    pub p: Role,
    pub log10_p: Role,
    pub n: Role,
    /// Added to `n`.
    pub n_controls: Role,
    pub test: Role,
    pub low_confidence: Role,
    pub cpg: Role,
    pub cis: Role,
    /// A VCF's FORMAT column, and the column of the study whose statistics it lays out.
    pub vcf: Option<(usize, usize)>,
    pub numbering: Numbering,
    /// The alleles 1 to 4 stand for A, C, G and T. See `with_allele_codes`.
    pub numbered_alleles: bool,
    /// Take the size of z from the p-value, where there is one.
    pub prefer_p: bool,
}

/// The statistics of a row as the table gives them, in this order.
pub const REPORTED: [&str; 7] = ["beta", "odds_ratio", "se", "z", "chi_squared", "p", "log10_p"];

/// Rows from all over a table, on which the caller can judge whether its columns agree.
pub type Sample = Vec<[f64; REPORTED.len()]>;

const SAMPLE_ROWS: u64 = 2000;

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub variant: Variant<'a>,
    /// Rows whose test is not `ADD`, or that given other SNPs, are about covariates or other codings.
    pub additive: bool,
    /// NaN where the row gives no finite one for a variant.
    pub z: f64,
    pub n: f64,
    pub low_confidence: bool,
    pub cpg: &'a [u8],
    pub cis: bool,
}

impl Roles {
    /// Applies `work` to each run of rows, and gives the results in the source's order.
    pub fn scan<T: Send>(
        &self,
        source: &Source,
        job: &Job,
        work: impl Fn(&[Entry]) -> Result<T> + Sync + Send,
    ) -> Result<(Vec<T>, Sample)> {
        let roles = self.with_allele_codes(source);
        let limit = (u64::MAX / source.rows().max(1) as u64).saturating_mul(SAMPLE_ROWS);
        // Multiples of the golden ratio fall evenly, and in step with no pattern of rows.
        let is_sampled = |place: usize| (place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) <= limit;
        let runs = source.scan(job, |records| {
            let (mut entries, mut sample) = (Vec::with_capacity(4096), Sample::new());
            while let Some(record) = records.advance()? {
                let entry = roles.entry(&record)?;
                if is_sampled(record.place()) && entry.additive && entry.variant.is_named() {
                    sample.push(roles.reported(&record));
                }
                entries.push(entry);
            }
            Ok((work(&entries)?, sample))
        })?;
        let (results, samples): (Vec<T>, Vec<Sample>) = runs.into_iter().unzip();
        Ok((results, samples.concat()))
    }

    /// METAL and PLINK's `--allele1234` number the bases. Alleles that are only ever 1 and 2 are
    /// PLINK's minor and major allele instead, and stay as they are.
    pub fn with_allele_codes(&self, source: &Source) -> Self {
        let alleles = source.first_texts(&[self.effect, self.other]);
        let numbered_alleles = alleles.iter().any(|allele| matches!(*allele, b"3" | b"4"));
        Self { numbered_alleles, ..self.clone() }
    }

    /// The number in `column`, or under GWAS-VCF's `key`.
    #[inline]
    fn statistic(&self, record: &Record, column: Role, key: &str) -> Result<f64> {
        match self.vcf {
            Some((keys, values)) => record.keyed(keys, values, key),
            None => record.number(column),
        }
    }

    /// A word is taken as missing, since z may not need its column.
    fn reported(&self, record: &Record) -> [f64; REPORTED.len()] {
        [
            self.statistic(record, self.beta, "ES"),
            record.number(self.odds_ratio),
            self.statistic(record, self.se, "SE"),
            self.statistic(record, self.z, "EZ"),
            record.number(self.chi_squared),
            record.number(self.p),
            self.statistic(record, self.log10_p, "LP"),
        ]
        .map(|value| value.unwrap_or(f64::NAN))
    }

    fn entry<'a>(&self, record: &Record<'a, '_>) -> Result<Entry<'a>> {
        let controls =
            if self.n_controls.is_some() { record.amount(self.n_controls)? } else { 0.0 };
        let is_test = |name: &[u8]| record.text(self.test).eq_ignore_ascii_case(name);
        let additive = self.test.is_none() || is_test(b"ADD") || is_test(b"ADD-CONDTL");
        let variant = self.variant(record)?;
        let n = match self.vcf {
            Some((keys, values)) => record.keyed(keys, values, "SS")?,
            None => record.amount(self.n)? + controls,
        };
        Ok(Entry {
            variant,
            additive,
            z: if additive && variant.is_named() { self.z(record)? } else { f64::NAN },
            n,
            low_confidence: record.flag(self.low_confidence)?.unwrap_or(false),
            cpg: record.name(self.cpg),
            cis: record.flag(self.cis)?.unwrap_or(self.cis.is_none()),
        })
    }

    pub fn variant<'a>(&self, record: &Record<'a, '_>) -> Result<Variant<'a>> {
        let (id, marker) = (record.text(self.id), record.text(self.marker));
        let mut site = Site {
            chromosome: record.chromosome(self.chromosome, self.numbering),
            position: record.position(self.position)?,
        };
        if !site.is_known() {
            site = Site::in_id(marker).unwrap_or(site);
        }
        let (mut effect, mut other) = (record.text(self.effect), record.text(self.other));
        if self.effect.is_none() {
            let mut alleles = id_parts(marker).skip(2);
            other = alleles.next().unwrap_or_default();
            effect = alleles.next().unwrap_or_default();
        } else if self.alternative.is_some() && other.eq_ignore_ascii_case(effect) {
            other = record.text(self.alternative);
        }
        if self.numbered_alleles {
            (effect, other) = (base_of_code(effect), base_of_code(other));
        }
        Ok(Variant::new(if id.is_empty() { marker } else { id }, site, effect, other))
    }

    #[inline]
    fn effect(&self, record: &Record) -> Result<f64> {
        let beta = self.statistic(record, self.beta, "ES")?;
        Ok(if beta.is_nan() { record.number(self.odds_ratio)?.ln() } else { beta })
    }

    /// From z itself, else the effect over its SE, else the effect's sign and chi-squared or p.
    /// A row whose z and effect clearly point in opposite directions has none.
    fn z(&self, record: &Record) -> Result<f64> {
        let given = self.statistic(record, self.z, "EZ")?;
        let ratio_of = |effect: f64| -> Result<f64> {
            let se = self.statistic(record, self.se, "SE")?;
            Ok(if se > 0.0 && se.is_finite() { effect / se } else { f64::NAN })
        };
        if given.is_finite() && !self.prefer_p {
            let is_opposed = |effect: f64| {
                effect * given < 0.0 && ratio_of(effect).is_ok_and(|ratio| ratio.abs() > 1.0)
            };
            let opposed = given.abs() > 1.0 && self.effect(record).is_ok_and(is_opposed);
            return Ok(if opposed { f64::NAN } else { given });
        }
        let effect = self.effect(record)?;
        let ratio = ratio_of(effect)?;
        if ratio.is_finite() && !self.prefer_p {
            return Ok(ratio);
        }
        let direction = if given.is_nan() { effect } else { given };
        let sign = if direction == 0.0 { 0.0 } else { direction.signum() };
        let from_chi_squared = sign * record.number(self.chi_squared)?.sqrt();
        // Programs disagree on the sign of a column called LOG10P; a p-value is never above 1.
        let mut log_p = -LN_10 * self.statistic(record, self.log10_p, "LP")?.abs();
        if log_p.is_nan() {
            log_p = record.logarithm(self.p)?;
        }
        let from_p = sign * z_of_log_p(log_p);
        let routes = match self.prefer_p {
            true => [from_p, given, ratio, from_chi_squared],
            false => [given, ratio, from_chi_squared, from_p],
        };
        Ok(routes.into_iter().find(|z| z.is_finite()).unwrap_or(f64::NAN))
    }
}

fn base_of_code(allele: &[u8]) -> &[u8] {
    match allele {
        b"1" => b"A",
        b"2" => b"C",
        b"3" => b"G",
        b"4" => b"T",
        other => other,
    }
}

/// |z| for the natural log of a two-sided p-value.
fn z_of_log_p(log_p: f64) -> f64 {
    if log_p > 0.0 || !log_p.is_finite() {
        return f64::NAN;
    }
    if log_p > -650.0 {
        return SQRT_2 * erfc_inv(log_p.exp());
    }
    // p = sqrt(2 / pi) exp(-z² / 2) / z (1 - 1/z² + 3/z⁴ - 15/z⁶), Abramowitz and Stegun 26.2.12.
    (0..6).fold((-2.0 * log_p).sqrt(), |z, _| {
        let u = z.powi(-2);
        let series = 1.0 - u * (1.0 - 3.0 * u * (1.0 - 5.0 * u));
        (2.0 * (((2.0 / PI).sqrt() * series / z).ln() - log_p)).sqrt()
    })
}
