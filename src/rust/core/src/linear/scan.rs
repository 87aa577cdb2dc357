//! Fitting every probe, a tile at a time.

use std::sync::OnceLock;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatRef, Par};

use super::downdate::{Downdate, Gaps, SampleRows};
use super::model::Fit;
use super::project::{Projection, Seen, tile, tile_mut};
use super::refit::Refit;
use super::{Design, Fits, LEAST_SHARE, Model, STRIDE, TILE};
use crate::linalg::kernels::add_scaled;
use crate::stats::or_missing;
use crate::{Columns, Error, Job, Result};

/// What all tiles share. A probe is y = z + shift, so its fit is that of z plus `shift` times that
/// of a constant 1, whether or not the design has an intercept.
struct Scan<'a> {
    design: &'a Design<'a>,
    model: &'a Model,
    data: &'a Columns<'a>,
    ones: Fit,
    ones_coordinates: Vec<f64>,
    ones_residual: Vec<f64>,
    sample_rows: OnceLock<SampleRows>,
}

struct Space {
    projection: Projection,
    fits: Fits,
    downdate: Downdate,
    refit: Refit,
    fit: Fit,
}

impl Model {
    /// Fits every row of `data`, whose columns are the samples of `design`; non-finite values are
    /// missing. `write` gets each tile's fits, and the same rows of every one of `outputs`.
    pub fn scan(
        &self,
        design: &Design,
        data: &Columns,
        outputs: Vec<&mut [f64]>,
        job: &Job,
        write: impl Fn(&Fits, &mut [&mut [f64]]) + Sync,
    ) -> Result<Seen> {
        if data.ncols() != self.samples || outputs.iter().any(|out| out.len() != data.nrows()) {
            return Err(Error::internal("the data, design and outputs differ in size"));
        }
        let mut ones_residual = vec![1.0; self.samples];
        let scan = Scan {
            design,
            model: self,
            data,
            ones_coordinates: self.take_out_design(&mut ones_residual.clone()),
            ones: self.fit_directly(&mut ones_residual),
            ones_residual,
            sample_rows: OnceLock::new(),
        };
        let mut outputs: Vec<_> = outputs.into_iter().map(|out| out.chunks_mut(TILE)).collect();
        let tiles = (0..data.nrows()).step_by(TILE).map(|first| {
            let parts: Vec<&mut [f64]> = outputs.iter_mut().filter_map(Iterator::next).collect();
            (first..data.nrows().min(first + TILE), parts)
        });
        let space = || Space {
            projection: Projection::new(self),
            fits: Fits::new(self),
            downdate: Downdate::new(self),
            refit: Refit::default(),
            fit: scan.ones.clone(),
        };
        let seen = job.map(tiles, space, |space, (rows, mut parts)| {
            let seen = space.projection.fill(self, data, rows.clone(), job)?;
            space.fits.rows = rows;
            scan.fit_as_complete(&space.projection, &mut space.fits);
            scan.correct(space, job)?;
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || space.fits.finish(self.terms),
            );
            write(&space.fits, &mut parts);
            job.advance(space.fits.rows.len());
            Ok(seen)
        })?;
        Ok(seen.into_iter().fold(Seen::default(), Seen::and))
    }
}

impl Scan<'_> {
    /// The fits of the probes with their gaps filled in.
    fn fit_as_complete(&self, z: &Projection, fits: &mut Fits) {
        let (model, count) = (self.model, fits.rows.len());
        let (rank, terms) = (model.rank(), model.terms);
        matmul(
            tile_mut(&mut fits.estimates, count, terms),
            Accum::Replace,
            tile(&z.coordinates, count, rank),
            MatRef::from_column_major_slice(&model.weights, rank, terms),
            1.0,
            Par::Seq,
        );
        fits.estimates[terms * STRIDE..].copy_from_slice(&z.coordinates[rank * STRIDE..]);
        let columns = fits.estimates.chunks_mut(STRIDE).zip(fits.spreads.chunks_mut(STRIDE));
        for (readout, (estimates, spreads)) in columns.enumerate() {
            add_scaled(&mut estimates[..TILE], self.ones.products[readout], &z.shift);
            spreads.fill(model.squares[readout]);
        }

        // With u the residual of the constant, RSS = z'z − |Q'z|² + 2 shift u'z + shift² u'u.
        let rss = &mut fits.sigma;
        rss.copy_from_slice(&z.sum_of_squares);
        for column in z.coordinates.chunks(STRIDE).take(rank) {
            rss.iter_mut().zip(column).for_each(|(rss, c)| *rss -= c * c);
        }
        if self.ones.rss > 0.0 {
            let mut overlap = z.sum.to_vec();
            for (column, share) in z.coordinates.chunks(STRIDE).zip(&self.ones_coordinates) {
                add_scaled(&mut overlap, -share, &column[..TILE]);
            }
            for ((rss, shift), overlap) in rss.iter_mut().zip(z.shift.iter()).zip(overlap) {
                *rss += shift * (2.0 * overlap + shift * self.ones.rss);
            }
        }
    }

    /// Takes out the missing samples, and refits where too many digits were lost.
    fn correct(&self, space: &mut Space, job: &Job) -> Result<()> {
        let Space { projection: z, fits, downdate, refit, fit } = space;
        let model = self.model;
        for (probe, row) in fits.rows().enumerate() {
            job.check()?;
            let (missing, shift) = (z.missing[probe].as_slice(), z.shift[probe]);
            let (observed, mut rank) = (model.samples - missing.len(), model.rank());
            let operands = z.sum_of_squares[probe] + shift * shift * self.ones.rss;
            if !operands.is_finite() {
                fits.give_up(probe);
                continue;
            }
            let mut sound = observed > rank;
            if sound && !missing.is_empty() {
                for (readout, product) in fit.products.iter_mut().enumerate() {
                    *product = fits.estimates[readout * STRIDE + probe];
                }
                fit.squares.copy_from_slice(&model.squares);
                fit.rss = fits.sigma[probe];
                let rows =
                    self.sample_rows.get_or_init(|| SampleRows::new(model, &self.ones_residual));
                let coordinates = z.coordinates.iter().skip(probe).step_by(STRIDE).copied();
                sound = downdate.apply(model, rows, Gaps { missing, shift }, coordinates, fit);
                fits.store(probe, fit);
                rank = fit.rank;
            }
            if !sound || fits.sigma[probe] < LEAST_SHARE * operands {
                let y: Vec<f64> = self.data.as_slice().iter().map(|column| column[row]).collect();
                let fit = refit.fit(self.design, model, &y, missing, job)?;
                fits.store(probe, &fit);
                rank = fit.rank;
            }
            fits.df[probe] = (observed - rank) as f64;
            fits.mean[probe] = or_missing(shift + z.sum[probe] / observed as f64);
            fits.constant[probe] = observed > 0 && z.sum_of_squares[probe] == 0.0;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(random: &mut fastrand::Rng, count: usize) -> Vec<f64> {
        (0..count).map(|_| random.f64()).collect()
    }

    #[test]
    fn a_scan_agrees_with_refitting_each_probe_on_its_observed_samples() {
        let mut random = fastrand::Rng::with_seed(1);
        for (probes, samples, width) in [(3, 9, 1), (519, 61, 11), (45, 110, 26)] {
            let (columns, outcome) =
                (draw(&mut random, samples * width), draw(&mut random, samples));
            let design = Design {
                columns: Columns::from_matrix(&columns, samples, width),
                terms: (0..width).collect(),
                protected: 0,
                protect_saturated: true,
                outcomes: Columns::from_matrix(&outcome, samples, 1),
            };
            let mut values = draw(&mut random, probes * samples);
            for (index, value) in values.iter_mut().enumerate() {
                if random.usize(..100) < index % probes % 45 {
                    *value = f64::NAN;
                }
            }
            let job = Job::default();
            let (data, model) = (
                Columns::from_matrix(&values, probes, samples),
                Model::new(&design, &job).unwrap(),
            );
            let compare = |fits: &Fits, _: &mut [&mut [f64]]| {
                for (probe, row) in fits.rows().enumerate() {
                    let y: Vec<f64> = data.as_slice().iter().map(|column| column[row]).collect();
                    let missing: Vec<u32> =
                        (0..).zip(&y).filter(|(_, y)| y.is_nan()).map(|(j, _)| j).collect();
                    let fit = Refit::default().fit(&design, &model, &y, &missing, &job).unwrap();
                    let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-11, "{row}: {a} {b}");
                    close(fits.sigma()[probe].powi(2) * fits.df()[probe], fit.rss);
                    close(fits.estimate(width)[probe], fit.products[width] / fit.rss);
                    for term in 0..width {
                        close(fits.estimate(term)[probe], fit.products[term]);
                        close(fits.spread(term)[probe].powi(2), fit.squares[term]);
                    }
                }
            };
            let expected =
                Seen { high: values.iter().copied().fold(0.0, f64::max), ..Seen::default() };
            assert_eq!(model.scan(&design, &data, Vec::new(), &job, compare), Ok(expected));
            assert_eq!(job.progress().0, probes);
        }
    }
}
