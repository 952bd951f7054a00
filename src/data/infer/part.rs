//! Typing a table that is held in parts: which rows decide the types, and reading the others to match.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::{Entry, MAX_WORDS, Store};
use super::kind::{FEW_NUMBERS, RARE, not_a_number};
use super::{Choice, RawCells, RawColumn, choices};
use crate::data::limits::{MAX_LEVELS, too_many_levels};
use crate::data::names::{fold, quote, tidy};
use crate::data::notation::{Blanks, Notation};
use crate::data::{DataError, DataFault, MISSING, ReadOptions, Values, Variable, VariableKind};

impl RawColumn {
    /// The rows, in order, that a sample must hold for its types and levels to be those of the whole: a few of
    /// each value of a column that has few, and those of the extremes.
    pub fn witnesses(columns: &[Self], options: &ReadOptions) -> Result<Vec<usize>, DataError> {
        let names = columns.iter().map(|column| tidy(&column.name)).collect_vec();
        let mut rows = Vec::new();
        for (column, choice) in columns.iter().zip(choices(&names, options)?) {
            match &column.cells {
                _ if choice == Choice::Ignore => {}
                RawCells::Numbers(numbers) => {
                    let observed = || numbers.iter().copied().enumerate().filter(|(_, x)| !x.is_nan());
                    let few = if choice == Choice::Discrete { MAX_LEVELS } else { FEW_NUMBERS };
                    let cells = observed().map(|(row, x)| (row, (x + 0.0).to_bits()));
                    first_rows(cells, few + options.file.missing.len(), &mut rows);
                    let extremes = observed().minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option();
                    rows.extend(extremes.into_iter().flat_map(|(low, high)| [low.0, high.0]));
                }
                RawCells::Text(texts) => first_rows(texts.iter().enumerate(), MAX_WORDS, &mut rows),
                RawCells::CodedText { codes, .. } | RawCells::Categories { codes, .. } => {
                    first_rows(codes.iter().enumerate(), MAX_WORDS, &mut rows)
                }
            }
        }
        Ok(rows.into_iter().sorted_unstable().dedup().collect())
    }

    /// The cells as those of a variable that was inferred from other rows of the same table.
    pub fn read_as(&self, variable: &Variable, options: &ReadOptions) -> Result<Values, DataError> {
        let (name, notation) = (&variable.name, Notation::Known(options.file.decimal.unwrap_or_default()));
        let choice =
            if variable.kind == VariableKind::Continuous { Choice::Continuous } else { Choice::Discrete };
        let mut cells = choice.cells(notation, options, self.cells.len()).expect("the column is not ignored");
        self.cells.pour_into(&mut cells, name)?;
        let is_blank = |text: &str| Blanks::default().has_word_among_numbers(text);
        let Variable { kind: VariableKind::Discrete, levels, .. } = variable else {
            for entry in &cells.entries {
                if let Entry::Word { text, first_row } = entry
                    && !is_blank(text)
                {
                    return Err(not_a_number(name, text, false).at(*first_row as u64 + 1));
                }
            }
            return Ok(Values::Continuous(cells.to_numbers().unwrap_or_default()));
        };
        let Store::Coded(codes) = &cells.store else { return Err(too_many_levels(name).into()) };
        let exact: FxHashMap<&str, u16> = levels.iter().map(String::as_str).zip(0..).collect();
        let code = |(entry, count): (&Entry, usize)| {
            let text = match entry {
                Entry::Number(number) if count > 0 => &number.to_string(),
                Entry::Word { text, .. } if count > 0 => text,
                _ => return Ok(MISSING),
            };
            let joined = || levels.iter().position(|level| fold(level) == fold(text)).map(|at| at as u16);
            exact.get(text.as_str()).copied().or_else(joined).or(is_blank(text).then_some(MISSING)).ok_or_else(|| {
                DataFault::Invalid(format!(
                    "column {} now holds {}, which it did not when first read; keep the data fixed during the run",
                    quote(name),
                    quote(text)
                ))
            })
        };
        let known: Vec<u16> = cells.entries.iter().zip(cells.counts()).map(code).try_collect()?;
        Ok(Values::Discrete {
            levels: levels.clone(),
            codes: codes.iter().map(|&code| known[usize::from(code)]).collect(),
        })
    }
}

/// Adds the first few rows of each value, until the values prove to be more than `few`.
fn first_rows<T: Eq + std::hash::Hash>(
    cells: impl Iterator<Item = (usize, T)>,
    few: usize,
    rows: &mut Vec<usize>,
) {
    let mut seen = FxHashMap::default();
    for (row, cell) in cells {
        let times = seen.entry(cell).or_insert(0);
        *times += 1;
        rows.extend((*times <= RARE).then_some(row));
        if seen.len() > few + 1 {
            break;
        }
    }
}
