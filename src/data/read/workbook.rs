//! A sheet of an xlsx workbook, rewritten as text so that it takes the same path as any other table.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use itertools::Itertools;

use crate::data::limits::{Limit, MAX_COLUMNS, MAX_FILE_BYTES, MAX_WORKBOOK_BYTES, check_shape};
use crate::data::names::tidy;
use crate::data::notation::is_number;
use crate::data::notes::Skipped;
use crate::data::{DataFault, find_name};
use crate::progress::{self, Stage};
use crate::remedy::{Notes, Setting};

pub(super) const SEPARATOR: u8 = b',';

type Workbook = Xlsx<Cursor<Vec<u8>>>;

impl From<XlsxError> for DataFault {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(Box::new(error))
    }
}

/// The named sheet, or the only one that holds a table, with a line for each of its rows.
pub(super) fn sheet_as_text(
    file: impl Read,
    size: u64,
    sheet: Option<&str>,
    skipped: &mut Notes,
) -> Result<String, DataFault> {
    let mut bytes = Vec::new();
    if size <= MAX_WORKBOOK_BYTES {
        file.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > MAX_WORKBOOK_BYTES {
        return Err(Limit::Workbook.into());
    }
    let mut workbook = Workbook::new(Cursor::new(bytes))?;
    let sheet = match sheet {
        Some(sheet) => {
            find_name(sheet, &workbook.sheet_names())
                .map_err(|names| DataFault::Unknown(Setting::Sheet, names))?;
            sheet.to_owned()
        }
        None => only_sheet(&mut workbook, skipped)?,
    };
    as_text(&mut workbook, &sheet)
}

fn only_sheet(workbook: &mut Workbook, skipped: &mut Notes) -> Result<String, DataFault> {
    let (mut filled, mut tables) = (Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut reader = workbook.worksheet_cells_reader(&sheet.name)?;
            let cells = std::iter::from_fn(|| reader.next_cell().transpose());
            let cells = cells.map_ok(|cell| (cell.get_position().1, spell(cell.get_value())));
            let counts = cells
                .filter_ok(|cell| !cell.1.is_empty())
                .take(3 * MAX_COLUMNS)
                .process_results(|all| all.counts())?;
            // Observations are numbers, or words that recur. Notes are neither, in all but one column.
            let observed = counts.iter().filter(|((_, text), count)| **count > 1 || is_number(text));
            let columns = observed.map(|(cell, &count)| (cell.0, count)).into_grouping_map().sum();
            tables.extend(
                (columns.values().filter(|&&cells| cells > 1).count() > 1).then(|| sheet.name.clone()),
            );
            filled.extend((!counts.is_empty()).then_some(sheet.name));
        }
    }
    match (&filled[..], &tables[..]) {
        ([], _) => Err(DataFault::Empty),
        ([sheet], _) => Ok(sheet.clone()),
        (_, [sheet]) => {
            skipped.push(Skipped::Sheets(sheet.clone()));
            Ok(sheet.clone())
        }
        _ => Err(DataFault::SeveralSheets(filled)),
    }
}

/// By the column and the row at which each starts: its last row, and its text. One cell that is merged across columns
/// is a heading, and stays in the first.
type Merged = BTreeMap<(usize, usize), (usize, String)>;

fn as_text(workbook: &mut Workbook, sheet: &str) -> Result<String, DataFault> {
    let regions = workbook.merge_cells_by_sheet_name(sheet)?.into_iter();
    let mut merged: Merged = regions
        .map(|own| ((own.start.1 as usize, own.start.0 as usize), (own.end.0 as usize, String::new())))
        .collect();
    let fill = |line: &mut String, row: usize, columns: std::ops::Range<usize>, merged: &Merged| {
        for column in columns {
            let above = merged.range((column, 0)..(column, row)).next_back();
            line.extend(above.filter(|(_, own)| own.0 >= row).map(|(_, own)| own.1.as_str()));
            line.push(SEPARATOR.into());
        }
    };
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let steps = progress::begin(Stage::Reading, cells.dimensions().end.0 as usize);
    // Each row's text, and the columns that it has.
    let mut rows: Vec<(String, usize)> = Vec::new();
    let (mut width, mut size) = (0, 0);
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let (row, column, text) = (cell.pos.0 as usize, cell.pos.1 as usize, spell(&cell.value));
        if cell.value == DataRef::Empty && cell.formula.is_some() {
            return Err(DataFault::Uncalculated(row + 1, column + 1));
        }
        if text.is_empty() {
            continue;
        }
        width = width.max(column + 1);
        size += text.len() as u64;
        check_shape(rows.len().max(row + 1), width)?;
        if size > MAX_FILE_BYTES {
            return Err(Limit::File.into());
        }
        steps.take(usize::from(row == rows.len()))?;
        rows.resize(rows.len().max(row + 1), Default::default());
        let (line, reached) = &mut rows[row];
        if column < *reached {
            return Err(DataFault::DisorderedCells);
        }
        fill(line, row, std::mem::replace(reached, column + 1)..column, &merged);
        line.extend(text.chars().chain([SEPARATOR.into()]));
        merged.entry((column, row)).and_modify(|own| own.1 = text);
    }
    let line = |(row, (mut line, reached)): (usize, (String, usize))| {
        fill(&mut line, row, reached..if reached == 0 { 0 } else { width }, &merged);
        line.pop();
        line + "\n"
    };
    Ok(rows.into_iter().enumerate().map(line).collect())
}

fn spell(value: &DataRef) -> String {
    // As a spreadsheet saves it, so that `NA` is as missing as in that file.
    let text = |text: &str| match tidy(text) {
        text if text.contains([',', '"']) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(own) => text(own),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text(own),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            ((time.as_f64() * 86_400_000.0).round() / 1e3).to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = format!(" {hour:02}:{minute:02}:{second:02}");
            format!("{year:04}-{month:02}-{day:02}{}", clock.trim_end_matches(" 00:00:00"))
        }
        DataRef::Error(error) => error.to_string(),
    }
}
