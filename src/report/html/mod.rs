//! Reports: HTML pages that hold all they need, and so work offline.

mod discovery;
mod experiments;
mod page;

pub use discovery::discovery;
pub use experiments::{comparison, rehearsal, resolution, resolution_svg};
