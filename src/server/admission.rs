//! One budget of jobs and memory for the whole server, and the running of jobs under it.
//!
//! A tiny job runs at once on the calling thread. A short one has a lane of its own, so that it
//! never waits behind a long one. A job's thread holds its place and memory, so a caller who
//! leaves frees neither until the work has really stopped.

use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use futures_util::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::call::Call;
use super::config::Capacity;
use super::pool::{Lease, Pool};
use super::runners::Runners;
use super::status::Refusal;
use crate::budget::workers::cores;
use crate::budget::{Cancel, Grant, Workers};
use crate::error::Error;

/// Up to here a job costs little more than handing it to another thread.
const TINY_WORK: Duration = Duration::from_micros(500);
const TINY_BYTES: u64 = 2 << 20;

/// Up to here a job takes the short lane.
const SHORT_WORK: Duration = Duration::from_millis(100);

/// A lane runs a job for each core by default, but no more than this.
const MAX_DEFAULT_JOBS: usize = 128;

/// A priced job, with all that it needs to make its reply.
pub(super) struct Task<F> {
    pub grant: Grant,
    pub solve: F,
}

/// The work of a [`Task`].
pub(super) trait Solve<T>: FnOnce(&Workers) -> Result<T, Error> + Send + 'static {}
impl<T, F: FnOnce(&Workers) -> Result<T, Error> + Send + 'static> Solve<T> for F {}

pub(super) struct Admission {
    short: Lane,
    long: Lane,
}

/// What the jobs are using now.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Load {
    pub running: usize,
    pub queued: usize,
    pub memory_bytes: u64,
}

impl Admission {
    pub fn new(capacity: &Capacity) -> Result<Self, String> {
        let each = capacity.limits().memory_bytes;
        let all = capacity.job_memory.map_or(each.saturating_add(each / 2), |size| size.as_u64());
        if all < each {
            return Err(format!(
                "--job-memory ({}) is less than --max-memory ({})",
                ByteSize(all),
                ByteSize(each)
            ));
        }

        // The short lane gets an eighth of the memory, if that leaves room for the largest job.
        let short_bytes = (all / 8).min(all - each);
        let jobs = capacity.max_jobs.unwrap_or_else(|| cores().min(MAX_DEFAULT_JOBS));
        let lane = |bytes| Lane::new(jobs, capacity.max_queue as usize, bytes);
        Ok(Self { short: lane(short_bytes)?, long: lane(all - short_bytes)? })
    }

    /// Runs the task when its turn comes. Dropping the future cancels it.
    pub async fn run<T: Send + 'static>(
        &self,
        task: Task<impl Solve<T>>,
        call: Arc<Call>,
    ) -> Result<T, Refusal> {
        let Task { grant, solve } = task;
        call.set_grant(grant);
        let cancel = CancelOnDrop(Cancel::default());
        let workers = grant.workers(&cancel.0)?;
        if grant.work <= TINY_WORK && grant.memory_bytes <= TINY_BYTES {
            return Ok(solve(&workers)?);
        }

        let lane = self.lane_for(&grant);
        let (place, memory) = lane.enter(grant.memory_bytes).await?;
        call.hold_job_memory(memory);
        let job = lane.runners.run(lane.running(), move || {
            let _held_until_the_work_stops = (place, call);
            solve(&workers)
        });
        let solved = job.await.map_err(|_| Refusal::Panicked)?;
        Ok(solved?)
    }

    fn lane_for(&self, grant: &Grant) -> &Lane {
        let is_short =
            grant.work <= SHORT_WORK && grant.memory_bytes <= self.short.memory.capacity_bytes();
        if is_short { &self.short } else { &self.long }
    }

    pub fn load(&self) -> Load {
        let Self { short, long } = self;
        Load {
            running: short.running() + long.running(),
            queued: short.queued() + long.queued(),
            memory_bytes: short.memory.leased_bytes() + long.memory.leased_bytes(),
        }
    }
}

struct Lane {
    /// How many jobs may run at once.
    jobs: usize,
    /// Each job that runs holds one of these.
    places: Arc<Semaphore>,
    /// How many jobs may wait.
    queue_length: usize,
    /// Each job that waits holds one of these.
    queue: Semaphore,
    memory: Pool,
    runners: Runners,
}

impl Lane {
    fn new(jobs: usize, queue_length: usize, bytes: u64) -> Result<Self, String> {
        let places = Arc::new(Semaphore::new(jobs));
        let queue = Semaphore::new(queue_length);
        let runners = Runners::new().map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Self { jobs, places, queue_length, queue, memory: Pool::new(bytes), runners })
    }

    fn running(&self) -> usize {
        self.jobs - self.places.available_permits()
    }

    fn queued(&self) -> usize {
        self.queue_length - self.queue.available_permits()
    }

    /// Waits for a place and then for memory, unless the queue is full.
    async fn enter(&self, bytes: u64) -> Result<(OwnedSemaphorePermit, Lease), Refusal> {
        let mut turn = std::pin::pin!(async {
            let place = Arc::clone(&self.places).acquire_owned().await;
            let memory = self.memory.lease(bytes).await;
            (place.expect("a lane is never closed"), memory)
        });
        // Only a job that has to wait joins the queue. Without `unconstrained`, Tokio could make a
        // busy task yield here though a place is free.
        if let Some(at_once) = tokio::task::unconstrained(turn.as_mut()).now_or_never() {
            return Ok(at_once);
        }
        let _waiting = self.queue.try_acquire().map_err(|_| Refusal::Busy("queue of jobs"))?;
        Ok(turn.await)
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::super::config::defaults;
    use super::*;

    const IDLE: Load = Load { running: 0, queued: 0, memory_bytes: 0 };

    fn one_job_and_one_waiting() -> Admission {
        let mut capacity: Capacity = defaults();
        capacity.max_jobs = Some(1);
        capacity.max_queue = 1;
        Admission::new(&capacity).unwrap()
    }

    fn task<F: Solve<u8>>(millis: u64, solve: F) -> Task<F> {
        let work = Duration::from_millis(millis);
        Task {
            grant: Grant { engine: "test", threads: 1, work, max_work: work, memory_bytes: 4096 },
            solve,
        }
    }

    #[tokio::test]
    async fn a_panic_fails_that_job_alone() {
        let admission = one_job_and_one_waiting();
        let failed = admission.run(task(1000, |_: &Workers| panic!("a bug")), Arc::default()).await;
        assert_eq!(tonic::Status::from(failed.unwrap_err()).code(), tonic::Code::Internal);
        assert_eq!(admission.load(), IDLE);
        assert_eq!(
            admission.run(task(1000, |_: &Workers| Ok(7)), Arc::default()).await.unwrap(),
            7
        );
    }

    #[tokio::test]
    async fn a_job_keeps_its_place_until_it_stops_and_short_jobs_pass_it() {
        let admission = one_job_and_one_waiting();
        let (release, released) = mpsc::channel();
        let (report, reported) = mpsc::channel();
        let stubborn = task(1000, move |workers: &Workers| {
            released.recv().unwrap();
            report.send(workers.check()).unwrap();
            Ok(0)
        });
        assert!(admission.run(stubborn, Arc::default()).now_or_never().is_none());

        let run = |millis| admission.run(task(millis, |_: &Workers| Ok(7)), Arc::default());
        let mut waiting = Box::pin(run(1000));
        assert!(waiting.as_mut().now_or_never().is_none());
        assert_eq!(admission.load(), Load { running: 1, queued: 1, memory_bytes: 4096 });
        assert!(matches!(run(1000).await, Err(Refusal::Busy(_))));
        assert_eq!(run(10).await.unwrap(), 7);

        release.send(()).unwrap();
        assert_eq!(waiting.await.unwrap(), 7);
        assert_eq!(reported.recv().unwrap(), Err(Error::Cancelled));
        assert_eq!(admission.load(), IDLE);
    }
}
