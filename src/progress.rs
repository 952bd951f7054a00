//! Watching long work, and stopping it early.
//!
//! The library works on the threads of the current rayon pool. A [`pool`] also carries an [`Observer`], which
//! every long loop on those threads reports to and obeys.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// A part of some long work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum Stage {
    #[display("reading the table")]
    Reading,
    #[display("choosing the columns' scales")]
    Design,
    #[display("fitting curves")]
    Mechanisms,
    #[display("drawing the missing cells")]
    Imputation,
    #[display("scoring sets of {_0} variables")]
    Skeleton(usize),
    #[display("weighing causal statements")]
    Statements,
    #[display("searching for the best DAG")]
    Search,
    #[display("looking for hidden causes of many variables")]
    HiddenFactors,
    #[display("sampling causal graphs, round {_0}")]
    Sampling(usize),
    #[display("looking for each mark's best rival")]
    Rivals,
    #[display("looking for an adjustment set")]
    Identifying,
    #[display("estimating the effect")]
    Estimating,
    #[display("auditing the rules")]
    Auditing,
    #[display("simulating")]
    Simulating,
    #[display("planning experiments")]
    Planning,
    #[display("fitting the equations")]
    Fitting,
    #[display("checking the graph")]
    Checking,
    #[display("counting the local tables")]
    Counting,
    #[display("comparing the systems")]
    Comparing,
    #[display("answering queries")]
    Querying,
}

/// Follows the work. Both methods are called often and from several threads, so they should be quick.
pub trait Observer: Send + Sync {
    /// `done` of the `total` steps of `stage` are finished.
    fn progress(&self, _stage: Stage, _done: usize, _total: usize) {}

    /// Whether to stop. Discovery then returns its best result so far, and other work fails with [`Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// The observer asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

impl crate::remedy::Problem for Cancelled {}

thread_local!(static OBSERVER: OnceCell<Arc<dyn Observer>> = const { OnceCell::new() });

/// A pool of so many threads, or one for each processor, whose work `observer` follows.
pub fn pool(threads: Option<usize>, observer: Arc<dyn Observer>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let adopt = move |_| OBSERVER.with(|own| drop(own.set(Arc::clone(&observer))));
    // As much stack as a main thread has, since a whole command runs here.
    ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(8 << 20)
        .start_handler(adopt)
        .build()
}

/// Starts a stage of work that has no deadline.
pub(crate) fn begin(stage: Stage, total: usize) -> Steps {
    Watch::new(None).begin(stage, total)
}

/// The pool's observer together with a deadline.
#[derive(Clone)]
pub(crate) struct Watch {
    observer: Option<Arc<dyn Observer>>,
    deadline: Option<Instant>,
    stopped: Arc<AtomicBool>,
    is_silent: bool,
}

impl Watch {
    pub fn new(deadline: Option<Instant>) -> Self {
        let observer = OBSERVER.with(|own| own.get().cloned());
        Self { observer, deadline, stopped: Arc::default(), is_silent: false }
    }

    /// Whether the caller should skip its remaining work. Once true it stays so.
    pub fn should_stop(&self) -> bool {
        if !self.was_stopped()
            && (self.observer.as_ref().is_some_and(|observer| observer.cancelled())
                || self.deadline.is_some_and(|end| Instant::now() >= end))
        {
            self.stopped.store(true, Relaxed);
        }
        self.was_stopped()
    }

    pub fn was_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub fn begin(&self, stage: Stage, total: usize) -> Steps {
        let steps = Steps { watch: self.clone(), stage, total, done: AtomicUsize::new(0) };
        steps.advance(0);
        steps
    }
}

/// The count of one stage's steps.
pub(crate) struct Steps {
    watch: Watch,
    stage: Stage,
    total: usize,
    done: AtomicUsize,
}

impl Steps {
    /// Whether to take another step, which is then counted.
    pub fn proceed(&self) -> bool {
        self.advance(1);
        !self.should_stop()
    }

    /// The same for so many steps, in work that has no use for a partial result.
    pub fn take(&self, steps: usize) -> Result<(), Cancelled> {
        self.advance(steps);
        if self.should_stop() { Err(Cancelled) } else { Ok(()) }
    }

    pub fn should_stop(&self) -> bool {
        self.watch.should_stop()
    }

    /// A watch for the stages inside one step, which stops with this one and reports no progress.
    pub fn silent(&self) -> Watch {
        Watch { is_silent: true, ..self.watch.clone() }
    }

    fn advance(&self, steps: usize) {
        if let Some(observer) = self.watch.observer.as_ref().filter(|_| !self.watch.is_silent) {
            observer.progress(self.stage, self.done.fetch_add(steps, Relaxed).min(self.total), self.total);
        }
    }
}
