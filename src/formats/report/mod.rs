//! Reports: HTML pages that hold all they need, and so work offline.

mod discovery;
mod page;

pub(super) use discovery::discovery;
