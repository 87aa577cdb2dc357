//! Parallel loops, cancellation and progress for one call.
//!
//! This is the only place that hands work to rayon. It does so only from inside a pool, because
//! rayon would otherwise start its global pool, which hangs a process forked afterwards.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Job {
    cancelled: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Job {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Fails once the job is cancelled. Call it at least every tenth of a second.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Announces more units of work, in whatever unit `advance` will count.
    pub fn expect(&self, units: usize) {
        self.total.fetch_add(units, Relaxed);
    }

    pub fn advance(&self, units: usize) {
        self.done.fetch_add(units, Relaxed);
    }

    /// The units done and the units announced.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// The threads that `map` will use.
    pub fn threads(&self) -> usize {
        rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
    }

    /// Applies `work` to every piece, with scratch space from `scratch`, and keeps their order.
    ///
    /// Cancellation is checked before each piece. Of several errors, the first piece's is returned.
    pub fn map<Piece: Send, Scratch, Output: Send>(
        &self,
        pieces: impl IntoIterator<Item = Piece>,
        scratch: impl Fn() -> Scratch + Sync + Send,
        work: impl Fn(&mut Scratch, Piece) -> Result<Output> + Sync + Send,
    ) -> Result<Vec<Output>> {
        let step = |space: &mut Scratch, piece| self.check().and_then(|()| work(space, piece));
        if self.threads() == 1 {
            let mut space = scratch();
            return pieces.into_iter().map(|piece| step(&mut space, piece)).collect();
        }
        let pieces: Vec<Piece> = pieces.into_iter().collect();
        let outputs: Vec<_> = pieces.into_par_iter().map_init(scratch, step).collect();
        outputs.into_iter().collect()
    }

    /// Runs two steps, side by side where there are threads for it.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.threads() == 1 { (first(), second()) } else { rayon::join(first, second) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fail_from_ten(job: &Job) -> Result<Vec<usize>> {
        job.map(0..1000, || (), |(), i| if i < 10 { Ok(i) } else { Err(Error::internal(i)) })
    }

    #[test]
    fn the_first_error_wins_on_any_number_of_threads() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert_eq!(fail_from_ten(&Job::default()), Err(Error::internal(10)));
        assert_eq!(pool.install(|| fail_from_ten(&Job::default())), Err(Error::internal(10)));
    }

    #[test]
    fn a_cancelled_job_does_no_more_work() {
        let job = Job::default();
        let outcome = job.map(
            0..100,
            || (),
            |(), _| {
                job.advance(1);
                job.cancel();
                Ok(())
            },
        );
        assert_eq!(outcome, Err(Error::interrupted()));
        assert_eq!(job.progress().0, 1);
    }
}
