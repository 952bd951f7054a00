//! Columns from another program's memory, which take the same path as a file's.

use itertools::Itertools;

use super::{Cells, Choice, Draft, assemble, choices};
use crate::data::dataset::common_length;
use crate::data::limits::check_shape;
use crate::data::names::tidy;
use crate::data::notation::Notation;
use crate::data::{DataError, DataFault, Dataset, ReadOptions};

/// A column before its type is inferred.
#[derive(Clone, Debug, PartialEq)]
pub struct RawColumn {
    /// Its name.
    pub name: String,
    /// Its cells.
    pub cells: RawCells,
}

/// Cells as a data frame holds them.
#[derive(Clone, Debug, PartialEq)]
pub enum RawCells {
    /// Numbers, with NaN for a missing cell.
    Numbers(Vec<f64>),
    /// Text, read as a file's cells are.
    Text(Vec<Option<String>>),
    /// The same, with each distinct text stored once.
    CodedText {
        /// The distinct texts, in any order.
        texts: Vec<String>,
        /// Each cell's index in `texts`.
        codes: Vec<Option<u32>>,
    },
    /// Declared categories, which are discrete unless the options say otherwise.
    Categories {
        /// The categories, in any order.
        levels: Vec<String>,
        /// Each cell's index in `levels`.
        codes: Vec<Option<u32>>,
    },
}

impl Dataset {
    /// Infers the columns' types and screens them, exactly as [`read`](crate::data::read) does for a file.
    ///
    /// ```
    /// use bccd::data::{RawCells, RawColumn, ReadOptions, Dataset};
    ///
    /// let column = |name: &str, cells: &[f64]| RawColumn { name: name.into(), cells: RawCells::Numbers(cells.into()) };
    /// let columns = vec![column("dose", &[0.5, 1.5, 2.5]), column("lab", &[7.1, 9.4, 8.0]), column("site", &[1.0; 3])];
    /// let table = Dataset::infer(columns, &ReadOptions::default())?;
    /// assert_eq!(table.set_aside()[0].name, "site");
    /// # Ok::<(), bccd::data::DataError>(())
    /// ```
    pub fn infer(columns: Vec<RawColumn>, options: &ReadOptions) -> Result<Self, DataError> {
        let rows = common_length(columns.iter().map(|column| (&column.name, column.cells.len())))?;
        check_shape(rows, columns.len())?;
        let names = columns.iter().map(|column| tidy(&column.name)).collect_vec();
        let choices = choices(&names, options)?;
        let notation = Notation::Known(options.file.decimal.unwrap_or_default());
        let mut drafts = Vec::new();
        for ((name, choice), column) in names.into_iter().zip(choices).zip(columns) {
            let is_declared = choice == Choice::Infer && matches!(column.cells, RawCells::Categories { .. });
            let choice = if is_declared { Choice::Discrete } else { choice };
            let mut cells = choice.cells(notation, options, rows);
            cells.as_mut().map(|cells| column.cells.pour_into(cells, &name)).transpose()?;
            drafts.push(Draft { name, choice, cells });
        }
        assemble(drafts, |row| row as u64 + 1, Vec::new())
    }
}

impl RawCells {
    /// The number of cells.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text(texts) => texts.len(),
            Self::CodedText { codes, .. } | Self::Categories { codes, .. } => codes.len(),
        }
    }

    pub(super) fn pour_into(&self, cells: &mut Cells, name: &str) -> Result<(), DataFault> {
        if let Self::Categories { levels, .. } = self {
            levels.iter().for_each(|level| cells.declare(level));
        }
        match self {
            Self::Numbers(numbers) => numbers.iter().try_for_each(|&number| match number.is_infinite() {
                true => cells.push_text(&number.to_string()).map(drop),
                false => cells.push_number(number + 0.0).map(drop),
            }),
            Self::Text(texts) => {
                texts.iter().try_for_each(|text| cells.push_text(text.as_deref().unwrap_or("")).map(drop))
            }
            Self::CodedText { texts: levels, codes } | Self::Categories { levels, codes } => {
                codes.iter().try_for_each(|code| {
                    let level = code.map_or(Some(""), |code| levels.get(code as usize).map(String::as_str));
                    cells.push_text(level.ok_or_else(|| crate::data::dataset::bad_code(name))?).map(drop)
                })
            }
        }
    }
}
