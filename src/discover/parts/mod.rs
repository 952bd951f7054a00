//! Discovery on a table that is held in parts, perhaps on many machines.
//!
//! Each step reduces every part to a summary. Summaries merge exactly, in any order, and can be serialised.
//! Where the parts are and who visits them is the caller's business.
//!
//! ```text
//! a sample of the rows                -> Encoding    types, levels and the columns set aside
//! each part -> Census, until settled  -> Encoding    the scales, curves and products; then the ranks
//! each part -> Part -> Scatter        -> discovery   if any column is scored as a number
//!                   -> DistinctRows   -> discovery   if none is; through a Remote if they stay apart
//! ```

mod encoding;
mod ranks;
mod remote;

pub use encoding::{Census, Encoding, Part};
pub use remote::Remote;
