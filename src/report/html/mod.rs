//! Reports: HTML pages that hold all they need, and so work offline.

mod discovery;
mod document;
mod experiments;

pub use discovery::discovery;
pub use experiments::{comparison, rehearsal, resolution, resolution_svg};
