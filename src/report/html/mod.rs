//! Reports: HTML pages that hold all they need, and so work offline.

mod discovery;
mod document;
mod experiments;
mod plot;

pub use discovery::discovery;
pub use experiments::{comparison, rehearsal, resolution, resolution_svg};
