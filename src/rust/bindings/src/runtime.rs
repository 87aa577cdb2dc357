//! Running a job: a thread pool for the call, Ctrl-C and progress.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use epiprism_core::{Error, Job, Result};
use extendr_api::{Robj, extendr, extendr_module};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::args::Args;
use crate::reply::routine;
use crate::sexp::{self, interrupt_pending};

/// A pool costs 0.1 to 0.2 ms to start, so a job this short runs on R's own thread.
const INLINE_SECONDS: f64 = 1e-3;
/// With one thread, a pool only serves Ctrl-C, which a job this short does not need.
const INLINE_SECONDS_ON_ONE_THREAD: f64 = 0.05;
const POLL: Duration = Duration::from_millis(100);

/// What R's `runtime()` made: a thread count, and a function of (done, total) or `NULL`.
pub struct Runtime {
    threads: usize,
    progress: Option<Robj>,
}

impl Runtime {
    pub fn read(runtime: Args) -> Result<Self> {
        let progress = runtime.optional("progress", Args::object)?;
        Ok(Self { threads: runtime.count("threads")?.max(1), progress })
    }

    /// Runs `work`, which must not call R. `seconds` is a rough guess of its time on one thread.
    ///
    /// The pool lives for this call only: a lasting one would hang children of a later fork.
    pub fn run<T: Send>(
        &self,
        seconds: f64,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<T> {
        let short = if self.threads == 1 { INLINE_SECONDS_ON_ONE_THREAD } else { INLINE_SECONDS };
        if seconds < short {
            return work(&Job::default());
        }
        ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build_scoped(|thread| thread.run(), |pool| self.watch(pool, work))
            .map_err(|cause| {
                let count = self.threads;
                Error::new("threads", format!("Cannot start {count} threads ({cause}). Use fewer."))
            })?
    }

    /// Waits on R's thread while the pool works, passing on progress. Ctrl-C, a time limit or an
    /// error in the progress function cancels the job.
    fn watch<T: Send>(
        &self,
        pool: &ThreadPool,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<T> {
        let job = &Job::default();
        let (sender, receiver) = channel();
        let outcome = pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(job))));
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(outcome) => return outcome,
                    // The worker panicked, and the scope passes that on as it ends.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::interrupted()),
                    Err(RecvTimeoutError::Timeout) => {
                        if interrupt_pending() || !self.report(job) {
                            job.cancel();
                        }
                    }
                }
            }
        });
        // An interrupt that came as the work ended must not be lost.
        job.check().and(outcome)
    }

    /// False if R left the progress function early.
    fn report(&self, job: &Job) -> bool {
        let (done, total) = job.progress();
        let call = |progress| sexp::call(progress, &[done as f64, total as f64]).is_ok();
        self.progress.as_ref().is_none_or(call)
    }
}

/// The cores that this process may use, after CPU affinity and container limits.
#[extendr]
fn available_cores(args: Robj) -> Robj {
    routine(&args, |_| Ok(std::thread::available_parallelism().map_or(1, |n| n.get() as i32)))
}

/// Fails unless `bytes` more memory can be had.
#[extendr]
fn require_memory(args: Robj) -> Robj {
    routine(&args, |args| {
        sexp::require_memory(args.number("bytes")?, args.string("what")?, args.string("advice")?)
    })
}

extendr_module! {
    mod runtime;
    fn available_cores;
    fn require_memory;
}
