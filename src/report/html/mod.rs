//! Reports: HTML pages that hold all they need, and so work offline.

mod discovery;
mod document;
mod effects;
mod experiments;
mod explorer;
mod plot;
mod tables;
mod terms;

pub use discovery::discovery;
pub use effects::effect;
pub use experiments::{comparison, rehearsal, resolution, resolution_svg};
