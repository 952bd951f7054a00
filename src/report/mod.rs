//! What people read: every summary, picture and page.

mod dialect;
mod drawing;
mod edges;
mod escaper;
mod format;
pub mod html;
mod methods;
mod outline;
mod summary;
mod text;

pub use dialect::Dialect;
pub use drawing::stability_svg;
pub use format::{Format, Framing, Render, Writer, render};
pub use summary::setting::cautions;
pub use text::{Page, Summary};
