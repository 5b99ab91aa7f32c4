//! The threads that work on one job.
//!
//! A job always has the thread that it runs on, so it never waits behind another's tasks. It
//! borrows helpers for each step from an allowance that all jobs share.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::Duration;
use std::{panic, thread};

use super::cancel::Cancel;
use crate::error::Result;

/// The cores that this process may use.
pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// A long list is shared out in tasks of this many items.
const ITEMS_PER_TASK: usize = 1 << 14;

/// The helpers that are at work in this process. There is never more than one for each core.
static HELPERS: AtomicUsize = AtomicUsize::new(0);

/// A place among [`HELPERS`], which is given back when dropped.
struct Helper;

impl Helper {
    fn borrow() -> Option<Self> {
        let one_more = |count| (count < cores()).then_some(count + 1);
        HELPERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
        Some(Self)
    }

    /// Starts `work` on a thread of its own, if there is a place and the system gives one.
    fn spawn<'scope, R: Send + 'scope>(
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() -> R + Send + 'scope,
    ) -> Option<ScopedJoinHandle<'scope, R>> {
        let place = Self::borrow()?;
        let work_in_place = move || {
            let _place = place;
            work()
        };
        thread::Builder::new().spawn_scoped(scope, work_in_place).ok()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        HELPERS.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(crate) struct Workers {
    pub threads: usize,
    cancel: Cancel,
    /// The limit on the work of the whole job.
    pub max_work: Duration,
}

impl Workers {
    pub fn new(threads: usize, cancel: Cancel) -> Self {
        Self { threads, cancel, max_work: Duration::MAX }
    }

    /// For the client's own short steps, which nothing cancels.
    #[cfg(feature = "cli")]
    pub fn on_every_core() -> Self {
        Self::new(cores(), Cancel::default())
    }

    /// The calling thread alone, for work inside a task.
    pub fn alone(&self) -> Self {
        Self { threads: 1, cancel: self.cancel.clone(), ..*self }
    }

    /// Fails once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        self.cancel.check()
    }

    /// Deals `tasks` out to the threads, each with a state of its own, and returns those states.
    pub fn fold<T, S: Send>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        start: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, T) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let tasks = tasks.into_iter();
        let (_, max_tasks) = tasks.size_hint();
        let threads = self.threads.min(max_tasks.unwrap_or(usize::MAX));

        let tasks = Mutex::new(tasks);
        let next = || tasks.lock().expect("taking a task does not panic").next();
        let work = || {
            let mut state = start();
            while let Some(task) = next() {
                self.check()?;
                step(&mut state, task)?;
            }
            Ok(state)
        };

        thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map_while(|_| Helper::spawn(scope, work)).collect();
            let mut states = vec![work()];
            for helper in helpers {
                states.push(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            states.into_iter().collect()
        })
    }

    /// Runs every task, lending each thread scratch space. The results keep the tasks' order.
    pub fn map_with<T, S: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        scratch: impl Fn() -> S + Sync,
        run: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let states = self.fold(
            tasks.into_iter().enumerate(),
            || (scratch(), Vec::new()),
            |(scratch, results), (position, task)| {
                results.push((position, run(scratch, task)?));
                Ok(())
            },
        )?;
        let mut results: Vec<_> = states.into_iter().flat_map(|(_, results)| results).collect();
        results.sort_unstable_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs every task. The results keep the tasks' order.
    pub fn map<T, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        run: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(tasks, || (), |(), task| run(task))
    }

    /// Runs every task, where a task is short and cannot fail.
    pub fn for_each<T>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        run: impl Fn(T) + Sync,
    ) -> Result<()> {
        let step = |(): &mut (), task| {
            run(task);
            Ok(())
        };
        self.fold(tasks, || (), step)?;
        Ok(())
    }

    /// Calls `update` with each item's index and the item.
    pub fn update_each<T: Send>(
        &self,
        items: &mut [T],
        update: impl Fn(usize, &mut T) + Sync,
    ) -> Result<()> {
        self.for_each(items.chunks_mut(ITEMS_PER_TASK).enumerate(), |(task, items)| {
            for (index, item) in (task * ITEMS_PER_TASK..).zip(items) {
                update(index, item);
            }
        })
    }

    /// The value at each index below `count`.
    pub fn tabulate<T: Clone + Default + Send>(
        &self,
        count: usize,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = vec![T::default(); count];
        self.update_each(&mut values, |index, slot| *slot = value(index))?;
        Ok(values)
    }
}

#[cfg(test)]
impl Workers {
    pub fn for_tests() -> Self {
        Self::new(3, Cancel::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_jobs_together_have_one_helper_a_core_and_each_still_ends() {
        let jobs = 4;
        let busy = AtomicUsize::new(0);
        let most = AtomicUsize::new(0);
        let task = |number: usize| {
            most.fetch_max(busy.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            thread::sleep(std::time::Duration::from_millis(1));
            busy.fetch_sub(1, Ordering::SeqCst);
            Ok(number)
        };
        let job = || {
            assert_eq!(
                Workers::new(999, Cancel::default()).map(0..200, task),
                Ok(Vec::from_iter(0..200))
            )
        };
        thread::scope(|scope| {
            for _ in 0..jobs {
                scope.spawn(job);
            }
        });
        assert!(most.into_inner() <= jobs + cores());
    }
}
