//! A sheet of an xlsx workbook, rewritten as text so that it takes the same path as any other table.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::data::limits::{Limit, MAX_FILE_BYTES, MAX_WORKBOOK_BYTES, check_shape};
use crate::data::names::tidy;
use crate::data::{DataFault, find_name};
use crate::progress::{self, Stage};
use crate::remedy::Setting;

pub(super) const SEPARATOR: u8 = b',';

type Workbook = Xlsx<Cursor<Vec<u8>>>;

impl From<XlsxError> for DataFault {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(Box::new(error))
    }
}

/// The named sheet, or the only one that holds anything, with a line for each of its rows.
pub(super) fn sheet_as_text(file: impl Read, size: u64, sheet: Option<&str>) -> Result<String, DataFault> {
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
        None => only_sheet(&mut workbook)?,
    };
    as_text(&mut workbook, &sheet)
}

fn only_sheet(workbook: &mut Workbook) -> Result<String, DataFault> {
    let mut filled = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
            while let Some(cell) = cells.next_cell()? {
                if *cell.get_value() != DataRef::Empty {
                    filled.push(sheet.name);
                    break;
                }
            }
        }
    }
    match &filled[..] {
        [sheet] => Ok(sheet.clone()),
        [] => Err(DataFault::Empty),
        _ => Err(DataFault::SeveralSheets(filled)),
    }
}

fn as_text(workbook: &mut Workbook, sheet: &str) -> Result<String, DataFault> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let steps = progress::begin(Stage::Reading, cells.dimensions().end.0 as usize);
    // Each row's text, and the column that it has reached.
    let mut rows: Vec<(String, usize)> = Vec::new();
    let (mut width, mut size) = (0, 0);
    while let Some(cell) = cells.next_cell()? {
        let text = spell(cell.get_value());
        if text.is_empty() {
            continue;
        }
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        width = width.max(column + 1);
        size += text.len() as u64;
        check_shape(rows.len().max(row + 1), width)?;
        if size > MAX_FILE_BYTES {
            return Err(Limit::File.into());
        }
        steps.take(usize::from(row == rows.len()))?;
        rows.resize(rows.len().max(row + 1), Default::default());
        let (line, reached) = &mut rows[row];
        if column <= *reached && !line.is_empty() {
            return Err(DataFault::DisorderedCells);
        }
        line.extend(std::iter::repeat_n(char::from(SEPARATOR), column - *reached));
        line.push_str(&text);
        *reached = column;
    }
    let mut text = String::new();
    for (line, reached) in rows {
        let padding = if line.is_empty() { 0 } else { width - 1 - reached };
        text.extend(line.chars().chain(std::iter::repeat_n(char::from(SEPARATOR), padding)).chain(['\n']));
    }
    Ok(text)
}

fn spell(value: &DataRef) -> String {
    let quoted = |text: &str| format!("\"{}\"", tidy(text).replace('"', "\"\""));
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quoted(text),
        DataRef::DateTime(time) if time.is_duration() => time.as_f64().to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = format!(" {hour:02}:{minute:02}:{second:02}");
            format!("{year:04}-{month:02}-{day:02}{}", clock.trim_end_matches(" 00:00:00"))
        }
        DataRef::Error(error) => error.to_string(),
    }
}
