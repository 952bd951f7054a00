//! From columns of cells to a dataset of typed columns, with the rest set aside.

mod assemble;
mod calendar;
mod cells;
mod codes;
mod conditions;
mod kind;
mod labels;
mod panel;
mod part;
mod raw;
mod sheet;
mod texts;

pub(super) use cells::QUOTED_NA;
pub use raw::{RawCells, RawColumn};
pub(super) use sheet::{Draft, Sheet};
