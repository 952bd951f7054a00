//! A progress bar on a terminal, and Ctrl-C.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::progress::{Observer, Stage};

/// A shorter run shows no bar.
const QUIET_FOR: Duration = Duration::from_millis(400);
/// What shells report for a process that Ctrl-C ended.
const INTERRUPTED_EXIT: i32 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Progress {
    /// `None` unless standard error is a terminal.
    bar: Option<ProgressBar>,
    shown: Mutex<Option<Stage>>,
}

impl Progress {
    /// From here on, Ctrl-C asks for the best result so far, and a second one ends the process.
    pub fn start() -> Self {
        // This fails only if a handler is set already, and then Ctrl-C is that handler's business.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Relaxed) {
                std::process::exit(INTERRUPTED_EXIT);
            }
        });
        let style = ProgressStyle::with_template("{elapsed:>4} {bar:30} {percent:>3}% {msg}")
            .expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar: (!bar.is_hidden()).then_some(bar), shown: Mutex::new(None) }
    }
}

impl Observer for Progress {
    fn progress(&self, stage: Stage, done: usize, total: usize) {
        let Some(bar) = self.bar.as_ref().filter(|bar| bar.elapsed() > QUIET_FOR) else { return };
        // If another thread is drawing, this update can wait for the next.
        let Ok(mut shown) = self.shown.try_lock() else { return };
        if shown.replace(stage) != Some(stage) {
            bar.set_length(total as u64);
            bar.set_message(stage.to_string());
        }
        bar.set_position(done as u64);
    }

    fn cancelled(&self) -> bool {
        INTERRUPTED.load(Relaxed)
    }
}
