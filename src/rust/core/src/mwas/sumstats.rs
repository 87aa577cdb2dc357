//! Rows of association statistics, GWAS or mQTL, from a file or from columns in memory.
//!
//! The caller recognises the format and says which column plays which role.

use statrs::function::erf::erfc_inv;
use std::f64::consts::{LN_10, PI, SQRT_2};

use super::records::{Record, Source};
use super::variants::{Site, Variant, id_parts};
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
    /// Take the size of z from the p-value, where there is one.
    pub prefer_p: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub variant: Variant<'a>,
    /// Rows whose test is not `ADD` are about covariates or other codings.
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
    ) -> Result<Vec<T>> {
        source.scan(job, |records| {
            let mut entries = Vec::with_capacity(4096);
            while let Some(record) = records.advance()? {
                entries.push(self.entry(&record)?);
            }
            work(&entries)
        })
    }

    fn entry<'a>(&self, record: &Record<'a, '_>) -> Result<Entry<'a>> {
        let controls =
            if self.n_controls.is_some() { record.amount(self.n_controls)? } else { 0.0 };
        let additive = self.test.is_none() || record.text(self.test).eq_ignore_ascii_case(b"ADD");
        let variant = self.variant(record)?;
        Ok(Entry {
            variant,
            additive,
            z: if additive && variant.is_named() { self.z(record)? } else { f64::NAN },
            n: record.amount(self.n)? + controls,
            low_confidence: record.flag(self.low_confidence)?.unwrap_or(false),
            cpg: record.name(self.cpg),
            cis: record.flag(self.cis)?.unwrap_or(self.cis.is_none()),
        })
    }

    pub fn variant<'a>(&self, record: &Record<'a, '_>) -> Result<Variant<'a>> {
        let (id, marker) = (record.text(self.id), record.text(self.marker));
        let mut site = Site {
            chromosome: record.chromosome(self.chromosome),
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
        Ok(Variant::new(if id.is_empty() { marker } else { id }, site, effect, other))
    }

    /// From z itself, else the effect over its SE, else the effect's sign and chi-squared or p.
    fn z(&self, record: &Record) -> Result<f64> {
        let given = record.number(self.z)?;
        if given.is_finite() && !self.prefer_p {
            return Ok(given);
        }
        let mut effect = record.number(self.beta)?;
        if effect.is_nan() {
            effect = record.number(self.odds_ratio)?.ln();
        }
        let se = record.number(self.se)?;
        let ratio = if se > 0.0 && se.is_finite() { effect / se } else { f64::NAN };
        if ratio.is_finite() && !self.prefer_p {
            return Ok(ratio);
        }
        let direction = if given.is_nan() { effect } else { given };
        let sign = if direction == 0.0 { 0.0 } else { direction.signum() };
        let from_chi_squared = sign * record.number(self.chi_squared)?.sqrt();
        // Programs disagree on the sign of a column called LOG10P; a p-value is never above 1.
        let mut log_p = -LN_10 * record.number(self.log10_p)?.abs();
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
