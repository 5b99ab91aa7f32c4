//! The threads that work on one job.
//!
//! Each job starts its own scoped threads. In a shared pool a short job would wait behind the
//! tasks of a long one; here the operating system shares the cores out fairly.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex};
use std::{panic, thread};

use super::cancel::Cancel;
use crate::error::Result;

/// The cores that this process may use.
pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

pub(crate) struct Workers {
    threads: usize,
    cancel: Cancel,
}

impl Workers {
    pub fn new(threads: usize, cancel: Cancel) -> Self {
        Self { threads, cancel }
    }

    /// The calling thread alone, for work inside a task.
    pub fn alone(&self) -> Self {
        Self::new(1, self.cancel.clone())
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
        let threads = self.threads.min(tasks.size_hint().1.unwrap_or(usize::MAX));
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
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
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
        self.fold(tasks, || (), step).map(drop)
    }
}

#[cfg(test)]
impl Workers {
    pub fn for_tests() -> Self {
        Self::new(3, Cancel::default())
    }
}
