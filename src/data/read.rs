//! From a file to what discovery starts from.

use std::path::Path;

use itertools::Itertools;

use super::{Column, Data, DataError, MISSING, ReadOptions, Table, Values, read_text};

/// Reads a table and infers its columns' types. `-` is standard input.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data, DataError> {
    let text = read_text(path, &options.file)?;
    let columns = text.columns.iter().filter(|column| !options.ignore.contains(&column.name)).map(|column| {
        let levels: Vec<String> =
            column.values.iter().filter(|v| !text.is_missing(v)).cloned().sorted().collect();
        let numeric = levels.iter().all(|level| text.number(level).is_some())
            && !options.discrete.contains(&column.name)
            && (levels.len() > 4 || options.continuous.contains(&column.name));
        let cells = (0..text.rows()).map(|row| column.cell(row));
        let values = if numeric {
            Values::Continuous(cells.map(|cell| text.number(cell).unwrap_or(f64::NAN)).collect())
        } else {
            let code = |cell| levels.binary_search_by(|l| l.as_str().cmp(cell)).map_or(MISSING, |i| i as u16);
            Values::Discrete { codes: cells.map(code).collect(), levels }
        };
        Column { name: column.name.clone(), values }
    });
    Table::new(columns.collect()).map(Data::Table)
}
