//! Work on other threads, while the calling thread stays free to answer Ctrl-C.
//!
//! Only the calling thread runs Python. The work sends it whatever needs the interpreter, so an abandoned job
//! can wind down safely even while Python exits.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bccd::progress::{Observer, Stage};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::Outcome;

/// How often the calling thread looks for signals and reports progress.
const POLL: Duration = Duration::from_millis(50);

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The work's link to the thread that waits for it.
pub struct Caller {
    /// `None` says that the work is done.
    errands: Sender<Option<Errand>>,
    has_left: AtomicBool,
    progress: Mutex<Option<(Stage, usize, usize)>>,
}

impl Caller {
    /// Runs `errand` on the calling thread. If it raises, so does the call, and the work gets `None`.
    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        self.errands.send(Some(Box::new(move |py| errand(py).map(|value| drop(reply.send(value)))))).ok()?;
        answer.recv().ok()
    }
}

impl Observer for Caller {
    fn progress(&self, stage: Stage, done: usize, total: usize) {
        if let Ok(mut latest) = self.progress.try_lock() {
            *latest = Some((stage, done, total));
        }
    }

    fn cancelled(&self) -> bool {
        self.has_left.load(Relaxed)
    }
}

/// How a job is run.
#[derive(Default, FromPyObject)]
pub struct Job {
    threads: Option<usize>,
    /// Called with (stage, done, total). It stops the job by raising.
    progress: Option<Py<PyAny>>,
}

impl Job {
    /// Runs `work` without the GIL. Each job has its own pool, since a global one would not survive a fork.
    pub fn run<T: Send + 'static>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Arc<Caller>) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let ((errands, mut inbox), (reply, outcome)) = (mpsc::channel(), mpsc::channel());
        let caller = Arc::new(Caller { errands, has_left: false.into(), progress: None.into() });
        let link = Arc::clone(&caller);
        let pool = bccd::progress::pool(self.threads, caller.clone());
        let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        pool.spawn(move || {
            // Either fails only if the caller has left.
            let _ = reply.send(catch_unwind(AssertUnwindSafe(|| work(&link))));
            let _ = link.errands.send(None);
        });
        let mut wait = || loop {
            let inbox = &mut inbox;
            match py.detach(move || inbox.recv_timeout(POLL)) {
                Ok(None) => return PyResult::Ok(()),
                Ok(Some(errand)) => errand(py)?,
                Err(_) => {}
            }
            py.check_signals()?;
            let latest = caller.progress.lock().ok().and_then(|latest| *latest);
            if let Some((report, (stage, done, total))) = self.progress.as_ref().zip(latest) {
                report.call1(py, (stage.to_string(), done, total))?;
            }
        };
        wait().inspect_err(|_| caller.has_left.store(true, Relaxed))?;
        let outcome = outcome.recv().expect("the outcome is sent before the news of it");
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))?)
    }
}

/// Runs `work` as a job with the default settings.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    Job::default().run(py, |_| work())
}
