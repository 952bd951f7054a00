//! What was set in each row, and the column that lists it.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell::unguard;
use super::column::Column;
use super::error::{DataError, DataFault};
use super::names::{find_name, retyped};
use super::origin::Origin;

/// The usual name of the column that lists the variables set in each row.
pub const DO_COLUMN: &str = "do";

/// The variables that were set in each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regimes {
    /// Each regime's targets, as sorted positions among the columns. Observation has none.
    pub targets: Vec<Vec<usize>>,
    /// Each row's index in `targets`.
    pub of_row: Vec<u32>,
}

impl Regimes {
    /// From the `column` at `at` among these names, which is then to be removed.
    pub(super) fn read(
        names: Vec<&str>,
        at: usize,
        column: &Column,
        origin: &Origin,
    ) -> Result<Self, DataError> {
        let (mut reader, cells) = (TargetNames::new(names), column.variable().levels);
        // Beside a name as it is spelled, another spelling is a slip.
        let pieces = cells.iter().flat_map(|cell| cell.split(['+', ',', ';'])).map(str::trim);
        pieces
            .filter(|piece| reader.columns.contains_key(piece))
            .for_each(|piece| drop(reader.alike.remove(&retyped(piece))));
        let (mut regimes, mut known) =
            (Self { targets: Vec::new(), of_row: Vec::new() }, FxHashMap::default());
        for (row, cell) in (0..column.values.len()).map(|row| (row, column.cell(row))) {
            if !known.contains_key(&cell) {
                let is_blank = origin.blanks.has_word(&cell) && !reader.is_name(&cell);
                let targets = match reader.read(if is_blank { "" } else { &cell }, &column.name) {
                    Ok(targets) if targets.contains(&at) => Err(DataFault::OwnTarget(column.name.clone())),
                    read => read,
                };
                known.insert(cell.clone(), regimes.targets.len() as u32);
                regimes.targets.push(targets.map_err(|fault| origin.error(Some(row), fault))?);
            }
            regimes.of_row.push(known[&cell]);
        }
        let is_flag = |cell: &str| cell.parse() == Ok(1.0) && !reader.is_name(cell);
        let mut setting = known.iter().filter(|entry| !regimes.targets[*entry.1 as usize].is_empty());
        if setting.clone().next().is_some() && setting.all(|entry| is_flag(entry.0)) {
            return Err(origin.error(None, DataFault::FlagOrNumber(column.name.clone())));
        }
        regimes.remove_column(at);
        Ok(regimes)
    }

    pub(super) fn remove_column(&mut self, at: usize) {
        for targets in &mut self.targets {
            targets.retain(|&target| target != at);
            targets.iter_mut().for_each(|target| *target -= usize::from(*target > at));
        }
    }
}

/// Whether a cell of the `do` column is a way to say that nothing was set.
pub(super) fn means_observed(cell: &str) -> bool {
    cell.parse() == Ok(0.0)
        || ["", "none", "obs", "observed", "observational", "control"].contains(&&*cell.to_lowercase())
}

/// Reads and writes cells of the `do` column, such as `dose+diet`, against a table's columns.
pub(super) struct TargetNames<'a> {
    names: Vec<&'a str>,
    columns: FxHashMap<&'a str, usize>,
    /// The same by the names as they may be [`retyped`].
    alike: HashMap<String, Vec<usize>>,
    longest: usize,
}

impl<'a> TargetNames<'a> {
    pub fn new(names: Vec<&'a str>) -> Self {
        let longest = names.iter().map(|name| name.len()).max().unwrap_or(0);
        let alike = (0..names.len()).into_group_map_by(|&at| retyped(names[at]));
        Self { columns: names.iter().copied().zip(0..).collect(), alike, names, longest }
    }

    /// The cell for these columns, with the names in quotes if they could be read in another way.
    pub fn write(&self, columns: &[usize]) -> String {
        let plain = columns.iter().map(|&c| self.names[c]).join("+");
        if self.read(&plain, "").is_ok_and(|read| read == columns) && !matches!(&*plain, "0" | "NA") {
            return plain;
        }
        columns.iter().map(|&c| format!("\"{}\"", self.names[c].replace('"', "\"\""))).join("+")
    }

    /// Whether the cell is exactly one column's name.
    fn is_name(&self, cell: &str) -> bool {
        self.columns.contains_key(cell)
    }

    /// The sorted columns that a cell names. A name may itself hold a separator.
    fn read(&self, cell: &str, column: &str) -> Result<Vec<usize>, DataFault> {
        if means_observed(cell) && (cell.is_empty() || cell.parse() == Ok(0.0) || !self.is_name(cell)) {
            return Ok(Vec::new());
        }
        let ends = cell.match_indices(['+', ',', ';']).map(|(at, _)| at).chain([cell.len()]).collect_vec();
        let piece = |from: usize, to: usize| &cell[if from == 0 { 0 } else { ends[from - 1] + 1 }..ends[to]];
        // For each start: how many readings the rest has (up to two), and the first name of one.
        let mut readings = vec![(0, 0, 0); ends.len()];
        readings.push((1, 0, 0));
        for from in (0..ends.len()).rev() {
            for to in (from..ends.len()).take_while(|&to| piece(from, to).len() <= 2 * self.longest + 16) {
                if let (Some(column), rest @ 1..) = (self.column(piece(from, to)), readings[to + 1].0) {
                    readings[from] = ((readings[from].0 + rest).min(2), column, to + 1);
                }
            }
        }
        let ambiguous = || DataFault::AmbiguousTargets(column.into(), cell.into());
        match readings[0].0 {
            0 => {
                let unknown = (0..ends.len()).map(|at| piece(at, at)).find(|p| self.column(p).is_none());
                let unknown = find_name(unknown.unwrap_or(cell).trim(), &self.names).err();
                Err(unknown.map_or_else(ambiguous, |names| DataFault::UnknownTarget(column.into(), names)))
            }
            1 => {
                let next = |&(_, _, at): &(u8, usize, usize)| (at < ends.len()).then(|| readings[at]);
                let steps = std::iter::successors(Some(readings[0]), next);
                Ok(steps.map(|step| step.1).sorted().dedup().collect())
            }
            _ => Err(ambiguous()),
        }
    }

    fn column(&self, piece: &str) -> Option<usize> {
        let piece = piece.trim();
        let named = |name: &str| self.columns.get(name).copied();
        let quoted = || named(&piece.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\""));
        let numbered = || {
            let number = piece.strip_suffix(".0").unwrap_or(piece);
            let number = Some(number).filter(|number| !number.starts_with('+'))?.parse::<usize>().ok()?;
            number.checked_sub(1).filter(|&column| column < self.names.len())
        };
        let alike = || {
            self.alike.get(&retyped(piece)).filter(|_| !piece.is_empty())?.iter().copied().exactly_one().ok()
        };
        named(piece).or_else(|| named(&unguard(piece))).or_else(quoted).or_else(numbered).or_else(alike)
    }
}
