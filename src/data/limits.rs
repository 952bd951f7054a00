//! The largest tables that are accepted.

use super::names::quote;

/// The most columns.
pub const MAX_COLUMNS: usize = 10_000;
/// The most rows.
pub const MAX_ROWS: usize = 50_000_000;
/// The most cells.
pub const MAX_CELLS: usize = 1_000_000_000;
/// The most categories in a discrete column.
pub const MAX_LEVELS: usize = 1_000;
/// The most text in a file, after decompression.
pub const MAX_FILE_BYTES: u64 = 20_000_000_000;
/// The most text in one row.
pub const MAX_ROW_BYTES: usize = 16_000_000;
/// The largest workbook.
pub const MAX_WORKBOOK_BYTES: u64 = 500_000_000;

/// The most different cells in a column that is kept as text.
pub const MAX_TEXTS: usize = 65_000;

/// A limit that a table is past.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum Limit {
    #[error("the table has {0} columns, and the limit is {MAX_COLUMNS}; keep fewer columns")]
    Columns(usize),
    #[error("the table is past the limit of {MAX_ROWS} rows; take a random sample of them")]
    Rows,
    #[error("the table is past the limit of {MAX_CELLS} cells; keep fewer rows or columns")]
    Cells,
    #[error("column {} is past the limit of {MAX_LEVELS} categories; merge some", quote(.0))]
    Levels(String),
    #[error("column {} is past the limit of {MAX_TEXTS} different texts; split the table", quote(.0))]
    Texts(String),
    #[error("the file is past the limit of {} GB; keep fewer rows", MAX_FILE_BYTES / 1_000_000_000)]
    File,
    #[error("a row is past the limit of {} MB; is this a table, and is every quote closed?", MAX_ROW_BYTES / 1_000_000)]
    Row,
    #[error("the workbook is past the limit of {} MB; save it as CSV", MAX_WORKBOOK_BYTES / 1_000_000)]
    Workbook,
    #[error("the table does not fit in memory; keep fewer rows or columns")]
    Memory,
}

pub(super) fn check_shape(rows: usize, columns: usize) -> Result<(), Limit> {
    match () {
        () if columns > MAX_COLUMNS => Err(Limit::Columns(columns)),
        () if rows > MAX_ROWS => Err(Limit::Rows),
        () if rows.saturating_mul(columns) > MAX_CELLS => Err(Limit::Cells),
        () => Ok(()),
    }
}
