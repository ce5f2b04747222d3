//! The time that one submission may take, over all of its builds and runs.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::toolchain::Built;
use crate::languages::cpp::assignment::ClassAssignment;

/// The solution gets a fifth of a call's time, so that what it answers leaves a student's slower code room.
pub fn solution_call_time(assignment: &ClassAssignment) -> Duration {
    Duration::from_secs(assignment.run_limits.cpu_seconds) / 5
}

pub struct Budget {
    left: Cell<Duration>,
    builds_paid: RefCell<HashSet<Duration>>,
}

impl Budget {
    pub fn new(seconds: u64) -> Self {
        Self { left: Cell::new(Duration::from_secs(seconds)), builds_paid: RefCell::default() }
    }

    pub fn spend(&self, time: Duration) {
        self.left.set(self.left.get().saturating_sub(time));
    }

    /// A build costs what it took when it was first made, so the cache changes no result.
    /// One that this submission asks for again is known by that time, and is free.
    pub fn pay_for(&self, built: Built) -> Built {
        if self.builds_paid.borrow_mut().insert(built.cpu) {
            self.spend(built.cpu);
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

    pub fn left(&self) -> Duration {
        self.left.get()
    }

    pub fn is_spent(&self) -> bool {
        self.left().is_zero()
    }
}
