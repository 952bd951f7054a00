//! Several tables with the same columns, as one.

use itertools::Itertools;

use crate::data::{
    Column, DO_COLUMN, DataError, DataFault, Dataset, RawCells, RawColumn, ReadOptions, Values,
};

/// The rows of all these tables of text, typed together. One that lacks the `do` column or the context has it empty.
pub fn stack(tables: &[Dataset], options: &ReadOptions) -> Result<Dataset, DataError> {
    let names =
        tables.iter().flat_map(|table| table.names().chain(table.set_aside().iter().map(|c| &*c.name)));
    let conditions = [Some(options.do_column.as_deref().unwrap_or(DO_COLUMN)), options.context.as_deref()];
    let stacked = |name: &str| {
        let mut cells = Vec::new();
        for table in tables {
            let may_lack = conditions.contains(&Some(name))
                || options.ignore.iter().chain(&options.index).any(|own| own == name);
            // Free text is set aside in one table, and must be so in all.
            let is_text = table.set_aside().iter().any(|column| column.name == name);
            match table.columns().iter().find(|column| column.name == name) {
                Some(column) => cells.extend((0..table.rows()).map(|row| Some(cell(table, column, row)))),
                None if is_text => {
                    cells.extend((cells.len()..).take(table.rows()).map(|row| Some(format!("text {row}"))))
                }
                None if may_lack => cells.resize(cells.len() + table.rows(), None),
                None => return Err(table.origin.error(None, DataFault::NotInEveryTable(name.into()))),
            }
        }
        let mut declared =
            tables.iter().filter_map(|table| table.origin.columns.get(name)).map(|own| own.declared);
        let Ok(Some(is_ordered)) = declared.all_equal_value() else {
            return Ok(RawColumn { name: name.into(), cells: RawCells::Text(cells) });
        };
        let columns = tables.iter().flat_map(Dataset::columns).filter(|column| column.name == name);
        let levels = columns.flat_map(|column| column.variable().levels).unique().collect_vec();
        let code = |cell: Option<String>| {
            levels.iter().position(|level| Some(level) == cell.as_ref()).map(|at| at as u32)
        };
        let codes = cells.into_iter().map(code).collect();
        Ok(RawColumn { name: name.into(), cells: RawCells::Categories { levels, codes, is_ordered } })
    };
    // Each table's numbers were read with its own decimal mark.
    let mut written = options.clone();
    written.file.decimal = None;
    let mut table = Dataset::infer(names.unique().map(stacked).try_collect()?, &written)
        .map_err(|error| placed(error, tables))?;
    table.origin.reading.file = options.file.clone();
    tables.iter().for_each(|part| table.origin.skipped.append(part.skipped()));
    Ok(table)
}

/// An error in some row of the whole, at its own table and line.
fn placed(error: DataError, tables: &[Dataset]) -> DataError {
    let mut rows = tables.iter().flat_map(|table| (0..table.rows()).map(move |row| (table, row)));
    match error.line.and_then(|line| rows.nth(line as usize - 1)) {
        Some((table, row)) => table.origin.error(Some(row), error.fault),
        None => error,
    }
}

fn cell(table: &Dataset, column: &Column, row: usize) -> String {
    let text = column.cell(row);
    let is_declared = table.origin.columns.get(&column.name).is_some_and(|own| own.declared.is_some());
    table
        .number(&column.name, &text)
        .filter(|_| !is_declared && matches!(column.values, Values::Discrete { .. }))
        .map_or_else(|| text.to_string(), |x| x.to_string())
}
