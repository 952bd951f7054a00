//! Typing a table that is held in parts: which rows decide the types, and reading the others to match.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::{Entry, FEW_NUMBERS, MAX_WORDS, Store};
use super::kind::RARE;
use super::raw::{RawCells, RawColumn};
use super::sheet::Sheet;
use crate::data::choices::choices;
use crate::data::limits::{Limit, MAX_LEVELS};
use crate::data::missing::is_missing_number;
use crate::data::names::tidy;
use crate::data::{Choice, DataError, DataFault, MISSING, ReadOptions, Values, Variable};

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
        let (name, levels) = (&variable.name, &variable.levels);
        if self.cells.len() == 0 {
            let discrete = Values::Discrete { levels: levels.clone(), codes: Vec::new() };
            return Ok(if variable.is_continuous() { Values::Continuous(Vec::new()) } else { discrete });
        }
        let options =
            ReadOptions { remembered: vec![(tidy(&self.name), variable.choice())], ..options.clone() };
        let draft = Sheet::of(vec![self.clone()], &options, false)?.drafts.pop();
        let cells = draft.and_then(|draft| draft.cells).ok_or(DataFault::NoColumns)?;
        if variable.is_continuous() {
            if let Some((cell, row)) = cells.first_stray() {
                let (column, cell) = (name.clone(), cell.into());
                return Err(DataFault::NotANumber { column, cell, may_be_category: false }.at(row as u64 + 1));
            }
            return Ok(Values::Continuous(cells.to_numbers().unwrap_or_default()));
        }
        let Store::Coded(codes) = &cells.store else { return Err(Limit::Levels(name.clone()).into()) };
        let code = |(entry, count): (&Entry, usize)| {
            let text = match entry {
                Entry::Number(number) if count > 0 => &number.to_string(),
                Entry::Word { text, .. } if count > 0 => text,
                _ => return Ok(MISSING),
            };
            match variable.level(text) {
                Ok(level) => Ok(level as u16),
                Err(_) if is_missing_number(text) => Ok(MISSING),
                Err(_) => Err(DataFault::Changed(name.clone(), text.clone())),
            }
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
