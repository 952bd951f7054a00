//! Columns from another program's memory, which take the same path as a file's.

use itertools::Itertools;

use super::cells::QUOTED_NA;
use super::sheet::{Draft, Sheet};
use crate::data::dataset::common_length;
use crate::data::limits::{Limit, MAX_TEXTS, check_shape};
use crate::data::names::tidy;
use crate::data::notation::{Notation, are_long_labels};
use crate::data::origin::Origin;
use crate::data::{Choice, DataError, DataFault, Dataset, ReadOptions};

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
    /// The same, with each distinct text stored once, and as if in quotes: `NA` is a label.
    CodedText {
        /// The distinct texts, in any order.
        texts: Vec<String>,
        /// Each cell's index in `texts`.
        codes: Vec<Option<u32>>,
    },
    /// Declared categories, which keep their labels and their order. They are discrete unless the options say otherwise.
    Categories {
        /// The categories.
        levels: Vec<String>,
        /// Whether their order is that of a scale.
        is_ordered: bool,
        /// Each cell's index in `levels`.
        codes: Vec<Option<u32>>,
    },
}

impl Dataset {
    /// Infers the columns' types and screens them, exactly as [`read`](crate::data::read) does for a file.
    ///
    /// ```
    /// use bccd::data::{RawCells, RawColumn, ReadOptions, Table};
    ///
    /// let column = |name: &str, cells: &[f64]| RawColumn { name: name.into(), cells: RawCells::Numbers(cells.into()) };
    /// let columns = vec![column("dose", &[0.5, 1.5, 2.5]), column("lab", &[7.1, 9.4, 8.0]), column("site", &[1.0; 3])];
    /// let table = Table::infer(columns, &ReadOptions::default())?;
    /// assert_eq!(table.set_aside()[0].name, "site");
    /// # Ok::<(), bccd::data::DataError>(())
    /// ```
    pub fn infer(columns: Vec<RawColumn>, options: &ReadOptions) -> Result<Self, DataError> {
        Sheet::of(columns, options, false)?.infer()
    }

    /// Keeps the cells as they are, for whoever knows what they mean: each distinct text is a level, in order of
    /// appearance, and only an empty cell is missing. A column of more than [`MAX_TEXTS`](crate::data::limits::MAX_TEXTS)
    /// different cells becomes numbers if it can, and is set aside if not.
    pub fn of_text(columns: Vec<RawColumn>, options: &ReadOptions) -> Result<Self, DataError> {
        Sheet::of(columns, options, true)?.into_text()
    }
}

impl Sheet {
    pub(super) fn of(
        columns: Vec<RawColumn>,
        options: &ReadOptions,
        as_text: bool,
    ) -> Result<Self, DataFault> {
        let rows = common_length(columns.iter().map(|column| (&column.name, column.cells.len())))?;
        check_shape(rows, columns.len())?;
        let names = columns.iter().map(|column| tidy(&column.name)).collect_vec();
        let mut options = options.clone();
        let declared = columns
            .iter()
            .zip(&names)
            .filter(|(column, _)| matches!(column.cells, RawCells::Categories { .. }));
        options.remembered.extend(declared.map(|(_, name)| (name.clone(), Choice::Discrete)));
        let notation = |column: &RawColumn| match &column.cells {
            RawCells::CodedText { texts, .. } if are_long_labels(texts.iter().map(String::as_str)) => {
                Notation::Labels
            }
            _ => Notation::Known(options.file.decimal.unwrap_or_default()),
        };
        let mut drafts =
            Draft::for_each(&names, &columns.iter().map(notation).collect_vec(), &options, as_text, rows)?;
        drafts
            .iter_mut()
            .zip(columns)
            .try_for_each(|(draft, column)| column.cells.pour_into(draft, as_text))?;
        Ok(Self { drafts, origin: Origin::new(&options) })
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

    fn pour_into(&self, draft: &mut Draft, as_text: bool) -> Result<(), DataFault> {
        let Some(cells) = &mut draft.cells else { return Ok(()) };
        let bad_code = || DataFault::BadCode(draft.name.clone());
        match self {
            Self::Numbers(numbers) => numbers.iter().try_for_each(|&number| {
                match number.is_infinite() || as_text && !number.is_nan() {
                    true => cells.push_text(&number.to_string()),
                    false => cells.push_number(number + 0.0).map(drop),
                }
            })?,
            Self::Text(texts) => {
                texts.iter().try_for_each(|text| cells.push_text(text.as_deref().unwrap_or("")))?
            }
            Self::CodedText { texts, codes } => {
                for code in codes {
                    let text = code.map_or(Some(""), |code| texts.get(code as usize).map(String::as_str));
                    cells.push_text(
                        text.map(|text| if text == "NA" { QUOTED_NA } else { text }).ok_or_else(bad_code)?,
                    )?;
                }
            }
            Self::Categories { levels, .. } if levels.len() > MAX_TEXTS => {
                return Err(Limit::Levels(draft.name.clone()).into());
            }
            Self::Categories { levels, codes, is_ordered } => {
                let entries =
                    cells.declare_levels(levels, *is_ordered, !as_text && draft.choice == Choice::Continuous);
                for code in codes {
                    let entry = code.map_or_else(
                        || Some(cells.blank(String::new())),
                        |code| entries.get(code as usize).copied(),
                    );
                    cells.push_entry(entry.ok_or_else(bad_code)?);
                }
            }
        }
        Ok(())
    }
}
