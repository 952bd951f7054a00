//! What people read: every summary, picture and page.

mod dialect;
mod drawing;
mod escaper;
mod format;
pub mod html;
mod summary;
mod text;

pub use dialect::Dialect;
pub use drawing::stability_svg;
pub use format::{Format, Render, Writer, render};
pub use summary::discovery::cautions;
pub use text::{Page, Summary};
