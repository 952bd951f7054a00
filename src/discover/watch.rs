//! Watching a run, and stopping it early.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// The parts of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Drawing values for the missing cells.
    Imputation,
    /// Looking for separations within sets of this many variables.
    Skeleton(usize),
    /// Scoring the neighbourhood of each edge for causal statements.
    Statements,
    /// Searching for the optimal uDAG over all variables.
    Search,
    /// Trying hidden causes of many variables.
    Hubs,
    /// Sampling causal graphs, in this round counted from 1.
    Sampling(usize),
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Imputation => write!(f, "drawing the missing cells"),
            Self::Skeleton(size) => write!(f, "scoring sets of {size} variables"),
            Self::Statements => write!(f, "weighing causal statements"),
            Self::Search => write!(f, "searching for the best DAG"),
            Self::Hubs => write!(f, "looking for hidden causes of many variables"),
            Self::Sampling(round) => write!(f, "sampling causal graphs, round {round}"),
        }
    }
}

/// Follows a run. Both methods are called often and from several threads, so they should be quick.
pub trait Observer: Sync {
    /// `done` of the `total` steps of `stage` are finished.
    fn progress(&self, _stage: Stage, _done: usize, _total: usize) {}

    /// Whether to stop, and return the best result so far.
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// An observer together with the deadline.
pub(super) struct Watch<'a> {
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    stopped: AtomicBool,
}

impl<'a> Watch<'a> {
    pub fn new(observer: &'a dyn Observer, deadline: Option<Instant>) -> Self {
        Self { observer, deadline, stopped: AtomicBool::new(false) }
    }

    /// Whether the caller should skip its remaining work. Once true it stays so, and the result is incomplete.
    pub fn should_stop(&self) -> bool {
        if !self.was_stopped()
            && (self.observer.cancelled() || self.deadline.is_some_and(|end| Instant::now() >= end))
        {
            self.stopped.store(true, Relaxed);
        }
        self.was_stopped()
    }

    pub fn was_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub fn begin(&self, stage: Stage, total: usize) -> Steps<'_> {
        self.observer.progress(stage, 0, total);
        Steps { watch: self, stage, total, done: AtomicUsize::new(0) }
    }
}

/// The count of one stage's steps.
pub(super) struct Steps<'a> {
    watch: &'a Watch<'a>,
    stage: Stage,
    total: usize,
    done: AtomicUsize,
}

impl Steps<'_> {
    /// Whether to take another step, which is then counted.
    pub fn proceed(&self) -> bool {
        let done = self.done.fetch_add(1, Relaxed);
        self.watch.observer.progress(self.stage, done.min(self.total), self.total);
        !self.should_stop()
    }

    pub fn should_stop(&self) -> bool {
        self.watch.should_stop()
    }

    /// A watch for the stages inside one step, which stops with this one and reports no progress.
    pub fn silent(&self) -> Watch<'_> {
        Watch::new(self, None)
    }
}

impl Observer for Steps<'_> {
    fn cancelled(&self) -> bool {
        self.should_stop()
    }
}
