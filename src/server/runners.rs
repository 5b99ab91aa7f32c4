//! The threads that run a lane's jobs.
//!
//! Tokio's pool for blocking work would do, but where the system refuses it a thread, a job may
//! wait there for good. Here the first thread is started with the server, and serves in any case.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::{io, thread};

use tokio::sync::oneshot;

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Runners {
    send: mpsc::Sender<Job>,
    jobs: Arc<Mutex<mpsc::Receiver<Job>>>,
    threads: AtomicUsize,
}

impl Runners {
    pub fn new() -> io::Result<Self> {
        let (send, jobs) = mpsc::channel();
        let runners = Self { send, jobs: Arc::new(Mutex::new(jobs)), threads: AtomicUsize::new(1) };
        runners.start_thread()?;
        Ok(runners)
    }

    /// The threads end when this is dropped.
    fn start_thread(&self) -> io::Result<()> {
        let jobs = Arc::clone(&self.jobs);
        let next = move || jobs.lock().ok()?.recv().ok();
        thread::Builder::new().spawn(move || {
            while let Some(job) = next() {
                job();
            }
        })?;
        Ok(())
    }

    /// Starts one more thread if there are fewer than `wanted`, and the system allows it.
    fn grow_towards(&self, wanted: usize) {
        let one_more = |threads| (threads < wanted).then_some(threads + 1);
        let is_needed =
            self.threads.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok();
        if is_needed && self.start_thread().is_err() {
            self.threads.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// Runs one of the `running` jobs that have a place. Gives nothing if it panics.
    pub fn run<T: Send + 'static>(
        &self,
        running: usize,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        self.grow_towards(running);

        let (give, result) = oneshot::channel();
        let job = move || {
            if let Ok(value) = panic::catch_unwind(AssertUnwindSafe(job)) {
                // The caller may have left.
                let _ = give.send(value);
            }
        };
        self.send.send(Box::new(job)).expect("this holds the receiver too");
        result
    }
}
