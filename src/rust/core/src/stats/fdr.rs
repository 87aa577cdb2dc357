//! The Benjamini-Hochberg (1995) adjustment.
//!
//! The adjusted value of p is the least n q / rank(q) over all q ≥ p. In a genome-wide scan few q
//! can be that least, so the p-values are counted into buckets and only the buckets that may hold
//! such a q are sorted.

use super::MISSING;

/// Scratch space, to be reused from one set of p-values to the next.
#[derive(Debug, Default)]
pub struct BenjaminiHochberg {
    buckets: Vec<Bucket>,
    sorted: Vec<(f64, usize)>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Bucket {
    count: usize,
    /// At first its largest p-value; in the end the adjusted value of a bucket that is not sorted.
    value: f64,
    /// Where its next member goes in `sorted`, if it has to be sorted.
    next: Option<u32>,
}

impl BenjaminiHochberg {
    /// Adjusts `p`, which lie in [0, 1], into `out`. A NaN is not a test, and stays missing.
    pub fn adjust(&mut self, p: &[f64], out: &mut [f64]) {
        // A power of two, so that the bounds of the buckets are exact.
        let scale = (p.len() / 8).next_power_of_two().min(1 << 14);
        let place = |p: f64| ((p * scale as f64) as u32 as usize).min(scale);
        self.buckets.clear();
        self.buckets.resize(scale + 1, Bucket::default());
        for &p in p.iter().filter(|p| !p.is_nan()) {
            let bucket = &mut self.buckets[place(p)];
            bucket.count += 1;
            bucket.value = if p > bucket.value { p } else { bucket.value };
        }
        let tests = self.buckets.iter().map(|bucket| bucket.count).sum();
        self.choose_buckets_to_sort(tests, scale as f64);
        for (index, &p) in p.iter().enumerate().filter(|(_, p)| !p.is_nan()) {
            if let Some(next) = &mut self.buckets[place(p)].next {
                self.sorted[*next as usize] = (p, index);
                *next += 1;
            }
        }
        self.take_running_minimum(tests);
        for (out, &p) in out.iter_mut().zip(p) {
            *out = if p.is_nan() { MISSING } else { self.buckets[place(p)].value };
        }
        for &(adjusted, index) in &self.sorted {
            out[index] = adjusted;
        }
    }

    /// A bucket's largest member has a known rank, which bounds the minimum for all lower buckets.
    fn choose_buckets_to_sort(&mut self, tests: usize, scale: f64) {
        let (mut rank, mut bound, mut length) = (tests, 1.0_f64, 0);
        for (index, bucket) in self.buckets.iter_mut().enumerate().rev() {
            let factor = tests as f64 / rank as f64;
            if bucket.count > 0 && factor * (index as f64 / scale) < bound {
                bucket.next = Some(length as u32);
                length += bucket.count;
                bound = bound.min(factor * bucket.value);
            }
            rank -= bucket.count;
        }
        self.sorted.resize(length, (0.0, 0));
    }

    fn take_running_minimum(&mut self, tests: usize) {
        let (mut rank, mut least) = (tests, 1.0_f64);
        for bucket in self.buckets.iter_mut().rev() {
            if let Some(end) = bucket.next.map(|end| end as usize) {
                let members = &mut self.sorted[end - bucket.count..end];
                // Doubles of one sign sort as their bits do.
                members.sort_unstable_by_key(|(p, _)| p.abs().to_bits());
                for (above, (p, _)) in members.iter_mut().rev().enumerate() {
                    least = least.min(tests as f64 / (rank - above) as f64 * *p);
                    *p = least;
                }
            }
            bucket.value = least;
            rank -= bucket.count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_holds_with_signal_ties_and_gaps() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut space = BenjaminiHochberg::default();
        for case in 0..200 {
            let draw = |_| match (case % 4, random.f64()) {
                (0, u) => u,
                (1, u) => u.powi(20),
                (2, u) => (u * u * 16.0).round() / 16.0,
                (_, u) => (1.2 * u - 0.2).sqrt(),
            };
            let p: Vec<f64> = (0..3 * case).map(draw).collect();
            let mut adjusted = vec![0.0; p.len()];
            space.adjust(&p, &mut adjusted);
            let rank = |q: f64| p.iter().filter(|&&other| other <= q).count() as f64;
            let ratios: Vec<f64> = p.iter().map(|&q| rank(1.0) / rank(q) * q).collect();
            for (&own, &adjusted) in p.iter().zip(&adjusted) {
                let above = p.iter().zip(&ratios).filter(|(q, _)| **q >= own);
                let least = above.fold(1.0_f64, |least, (_, &ratio)| least.min(ratio));
                assert!(if own.is_nan() { adjusted.is_nan() } else { adjusted == least });
            }
        }
    }
}
