//! The time that one submission may take, over all of its builds and runs.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A build, which knows the CPU time that it took when it was first made.
pub trait Timed {
    fn cpu(&self) -> Duration;
}

pub struct Budget {
    left: Mutex<Duration>,
    builds_paid: Mutex<HashSet<Duration>>,
}

impl Budget {
    pub fn new(seconds: u64) -> Self {
        Self { left: Mutex::new(Duration::from_secs(seconds)), builds_paid: Mutex::default() }
    }

    pub(super) fn spend(&self, time: Duration) {
        let mut left = lock(&self.left);
        *left = left.saturating_sub(time);
    }

    /// A build costs what it took when it was first made, so the cache changes no result.
    /// One that this submission asks for again is known by that time, and is free.
    pub fn pay_for<Built: Timed>(&self, built: Built) -> Built {
        if lock(&self.builds_paid).insert(built.cpu()) {
            self.spend(built.cpu());
        }
        built
    }

    /// Does some of the grader's own work, unless the budget is spent. Odd code can make that slow too.
    pub fn pay_for_work<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let started = Instant::now();
        let done = (!self.is_spent()).then(work);
        // The first second is free, so that a busy machine charges ordinary code nothing.
        self.spend(started.elapsed().saturating_sub(Duration::from_secs(1)));
        done
    }

    pub(super) fn left(&self) -> Duration {
        *lock(&self.left)
    }

    pub fn is_spent(&self) -> bool {
        self.left().is_zero()
    }
}
