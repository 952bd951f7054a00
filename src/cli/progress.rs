//! A progress bar on a terminal, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::dialect::Flags;
use crate::progress::{self, Observer, Stage};
use crate::remedy::Notes;
use crate::report::Dialect;

/// A shorter run shows no bar.
const QUIET_FOR: Duration = Duration::from_millis(400);
/// What shells report for a process that Ctrl-C ended.
const INTERRUPTED_EXIT: i32 = 130;
#[cfg(unix)]
const TERMINATED_EXIT: i32 = 143;

/// Hidden unless standard error is a terminal.
static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{elapsed:>4} {bar:30} {percent:>3}% {msg}");
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
});
static HAS_PARTIAL_RESULT: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Runs a command under the bar. Ctrl-C ends the process.
pub fn watch<T: Send>(threads: Option<usize>, command: impl FnOnce() -> T + Send) -> Result<T, String> {
    // This fails only if a handler is set already, and then Ctrl-C is that handler's business.
    let _ = ctrlc::set_handler(|| {
        if !HAS_PARTIAL_RESULT.load(Relaxed) || INTERRUPTED.swap(true, Relaxed) {
            end(INTERRUPTED_EXIT);
        }
    });
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || signals.forever().next().map(|_| end(TERMINATED_EXIT)));
    }
    let terminal = Terminal { is_hidden: BAR.is_hidden(), shown: Mutex::new(None) };
    Ok(progress::pool(threads, Arc::new(terminal)).map_err(|error| error.to_string())?.install(command))
}

fn end(code: i32) {
    crate::file::abandon_writing();
    clear();
    std::process::exit(code);
}

/// During this work, Ctrl-C asks for the best result so far, and only a second one ends the process.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    HAS_PARTIAL_RESULT.store(true, Relaxed);
    let result = work();
    [&HAS_PARTIAL_RESULT, &INTERRUPTED].iter().for_each(|flag| flag.store(false, Relaxed));
    result
}

/// Takes the bar away, so that something can be printed.
pub fn clear() {
    BAR.finish_and_clear();
}

/// Prints a line on standard error.
pub fn note(note: &str) {
    BAR.suspend(|| eprintln!("note: {note}"));
}

pub fn notes(notes: &Notes) {
    <dyn Dialect>::notes(&Flags, notes).iter().for_each(|text| note(text));
}

struct Terminal {
    is_hidden: bool,
    shown: Mutex<Option<Stage>>,
}

impl Observer for Terminal {
    fn progress(&self, stage: Stage, done: usize, total: usize) {
        // If another thread is drawing, this update can wait for the next.
        if !self.is_hidden
            && let Ok(mut shown) = self.shown.try_lock()
            && BAR.elapsed() > QUIET_FOR
        {
            if shown.replace(stage) != Some(stage) || BAR.length() != Some(total as u64) {
                BAR.set_length(total as u64);
                BAR.set_message(stage.to_string());
            }
            BAR.set_position(done as u64);
        }
    }

    fn cancelled(&self) -> bool {
        INTERRUPTED.load(Relaxed)
    }
}
