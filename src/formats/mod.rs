//! Other tools' files, and what people read: summaries, drawings and reports.

pub mod dagitty;
mod format;
mod summary;
pub mod tetrad;

pub use format::{Format, render};
