//! The largest tables that are accepted.

use super::DataFault;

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

pub(super) fn check_shape(rows: usize, columns: usize) -> Result<(), DataFault> {
    let problem = if columns > MAX_COLUMNS {
        format!("the table has {columns} columns, and the limit is {MAX_COLUMNS}; keep fewer columns")
    } else if rows > MAX_ROWS {
        format!("the table is past the limit of {MAX_ROWS} rows; take a random sample of them")
    } else if rows.saturating_mul(columns) > MAX_CELLS {
        format!("the table is past the limit of {MAX_CELLS} cells; keep fewer rows or columns")
    } else {
        return Ok(());
    };
    Err(DataFault::TooLarge(problem))
}

pub(super) fn too_many_levels(column: &str) -> DataFault {
    let column = super::names::quote(column);
    DataFault::TooLarge(format!(
        "column {column} is past the limit of {MAX_LEVELS} categories; merge some, or leave it out with \
         --ignore"
    ))
}

/// Makes room in a column, so that running out of memory is an error and not an abort.
pub(super) fn reserve<T>(cells: &mut Vec<T>, more: usize) -> Result<(), DataFault> {
    let problem = "the table does not fit in memory; keep fewer rows or columns";
    cells.try_reserve(more).map_err(|_| DataFault::TooLarge(problem.into()))
}
