//! Other tools' files, and what people read: summaries, drawings and reports.

pub mod bif;
pub mod dagitty;
mod dot;
mod drawing;
mod edge_table;
mod format;
mod hypothesis;
mod markup;
mod matrix;
mod named;
pub mod report;
mod stability;
mod summary;
pub mod tetrad;

pub use format::{Format, render};
pub use named::{AnyGraph, GraphFileError, NamedGraph};
pub use stability::stability_svg;
pub use summary::cautions;
