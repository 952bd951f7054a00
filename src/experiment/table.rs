//! Tables whose rows say which variables were set.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell::{self, TargetNames, guard, unguard};
use super::{Error, Variable};
use crate::data::{TextColumn, TextTable, usual_spellings};

/// The usual name of the column that lists the variables set in each row.
pub const DO_COLUMN: &str = "do";

/// Rows from observation or experiments, not yet matched to a graph's variables.
#[derive(Clone, Debug)]
pub struct ExperimentTable {
    pub(super) source: String,
    pub(super) columns: Vec<Column>,
    /// The distinct sets of targets, as sorted positions in `columns`.
    pub(super) target_sets: Vec<Vec<usize>>,
    /// Each row's index in `target_sets`.
    pub(super) targets: Vec<u32>,
    pub(super) has_do_column: bool,
    /// Each row's line in its file; empty for a table made in memory.
    lines: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    pub name: String,
    pub values: Vec<Value>,
    pub codes: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    pub text: String,
    pub number: Option<f64>,
    /// A spelling such as `NA`. It is a level nonetheless if the variable declares it.
    pub looks_missing: bool,
    /// The column's commoner spelling of the same word, as `yes` is of `Yes`.
    pub usual: Option<String>,
}

impl Column {
    fn find_usual_spellings(&mut self) {
        let mut counts = vec![0; self.values.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        let places = self.values.iter().positions(|v| v.number.is_none() && !v.looks_missing).collect_vec();
        let words = places.iter().map(|&at| (self.values[at].text.as_str(), counts[at])).collect_vec();
        for (&at, usual) in places.iter().zip(usual_spellings(&words).unwrap_or_default()) {
            self.values[at].usual = (places[usual] != at).then(|| self.values[places[usual]].text.clone());
        }
    }
}

impl Value {
    fn plain(text: &str) -> Self {
        let number = text.parse().ok().filter(|x: &f64| x.is_finite());
        Self { text: text.into(), number, looks_missing: text.is_empty(), usual: None }
    }
}

impl ExperimentTable {
    /// The table in a file. `source` names it in messages. Without `do_column`, every row is observed.
    pub fn from_text(source: &str, text: &TextTable, do_column: &str) -> Result<Self, Error> {
        let value = |cell: &String| Value {
            text: unguard(cell).into(),
            number: text.number(cell),
            looks_missing: text.is_missing(cell),
            usual: None,
        };
        let column = |column: &TextColumn| Column {
            name: unguard(&column.name).into(),
            values: column.values.iter().map(value).collect(),
            codes: column.codes.clone(),
        };
        let lines = (0..text.rows()).map(|row| text.line(row)).collect();
        Self::assemble(source, text.columns.iter().map(column).collect(), do_column, lines)
    }

    /// A table from named columns of text in memory. An empty cell is missing.
    pub fn from_columns<N, C>(
        source: &str,
        columns: impl IntoIterator<Item = (N, C)>,
        do_column: &str,
    ) -> Result<Self, Error>
    where
        N: Into<String>,
        C: IntoIterator<Item: AsRef<str>>,
    {
        let column = |(name, cells): (N, C)| {
            let mut column = Column { name: name.into(), values: Vec::new(), codes: Vec::new() };
            let mut seen = FxHashMap::<String, u32>::default();
            for cell in cells {
                let cell = cell.as_ref();
                column.codes.push(seen.get(cell).copied().unwrap_or_else(|| {
                    seen.insert(cell.into(), column.values.len() as u32);
                    column.values.push(Value::plain(cell));
                    column.values.len() as u32 - 1
                }));
            }
            column
        };
        Self::assemble(source, columns.into_iter().map(column).collect(), do_column, Vec::new())
    }

    /// A simulated table, with a column of level indices for each variable.
    pub(super) fn from_codes(
        columns: Vec<(&Variable, Vec<u32>)>,
        target_sets: Vec<Vec<usize>>,
        targets: Vec<u32>,
    ) -> Self {
        let column = |(variable, codes): (&Variable, _)| Column {
            name: variable.name.clone(),
            values: variable.levels.iter().map(|level| Value::plain(level)).collect(),
            codes,
        };
        let columns = columns.into_iter().map(column).collect();
        let source = "the simulated table".into();
        Self { source, columns, target_sets, targets, has_do_column: true, lines: Vec::new() }
    }

    fn assemble(source: &str, columns: Vec<Column>, do_column: &str, lines: Vec<u64>) -> Result<Self, Error> {
        let Ok(rows @ 1..) = columns.iter().map(|column| column.codes.len()).all_equal_value() else {
            return Err(Error::table(source, "the table needs columns of one length, and at least one row"));
        };
        if let Some(name) = columns.iter().map(|column| &column.name).duplicates().next() {
            return Err(Error::table(source, format!("two columns are named {name:?}; rename one")));
        }
        let exact = columns.iter().position(|column| column.name == do_column);
        // `Do` is how a spreadsheet retypes the name, whereas `DO` is often dissolved oxygen: see below.
        let found = exact.or_else(|| columns.iter().position(|c| c.name.eq_ignore_ascii_case(do_column)));
        let (target_sets, targets) = (vec![Vec::new()], vec![0; rows]);
        let mut table =
            Self { source: source.into(), columns, target_sets, targets, has_do_column: false, lines };
        if let Some(at) = found {
            match table.read_targets(at) {
                Ok(target_sets) => {
                    table.target_sets = target_sets;
                    table.targets = table.columns.remove(at).codes;
                    table.has_do_column = true;
                }
                Err(error) if exact.is_some() => return Err(error),
                Err(_) => {}
            }
        }
        table.columns.iter_mut().for_each(Column::find_usual_spellings);
        Ok(table)
    }

    /// The targets that each distinct cell of this column names, as positions among the other columns.
    fn read_targets(&self, at: usize) -> Result<Vec<Vec<usize>>, Error> {
        let names = self.names();
        let reader = TargetNames::new(&names);
        let column = &self.columns[at];
        let read = |(code, value): (usize, &Value)| {
            if value.looks_missing && !reader.is_name(&value.text) {
                return Ok(Vec::new());
            }
            let fail =
                |problem: &str| self.fault(column, code, format!("in column {:?}, {problem}", column.name));
            let targets = reader.read(&value.text).map_err(|problem| fail(&problem))?;
            if targets.contains(&at) {
                return Err(fail("the cell names this column itself; name the variables that were set"));
            }
            Ok(targets.into_iter().map(|target| target - usize::from(target > at)).collect())
        };
        column.values.iter().enumerate().map(read).collect()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.targets.len()
    }

    /// The names of the columns, without the `do` column.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// Whether the table came with a `do` column.
    pub fn has_do_column(&self) -> bool {
        self.has_do_column
    }

    /// Every column's cells, followed by those of `do_column` if the table has one.
    pub fn to_columns(&self, do_column: &str) -> Result<Vec<TextColumn>, Error> {
        let text = |column: &Column| TextColumn {
            name: column.name.clone(),
            values: column.values.iter().map(|value| value.text.clone()).collect(),
            codes: column.codes.clone(),
        };
        let mut columns = self.columns.iter().map(text).collect_vec();
        if self.has_do_column {
            let mut names = self.names();
            if names.contains(&do_column) {
                let problem = format!("a variable is named {do_column:?}; give --do-column another name");
                return Err(Error::Options(problem));
            }
            names.push(do_column);
            let writer = TargetNames::new(&names);
            let values = self.target_sets.iter().map(|targets| writer.write(targets)).collect();
            columns.push(TextColumn { name: do_column.into(), values, codes: self.targets.clone() });
        }
        Ok(columns)
    }

    /// The table as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn to_csv(&self, do_column: &str) -> Result<String, Error> {
        let mut columns = self.to_columns(do_column)?;
        for column in &mut columns {
            column.values.iter_mut().chain([&mut column.name]).for_each(|text| *text = guard(text).into());
        }
        let row = |row: Option<usize>| columns.iter().map(move |c| row.map_or(&*c.name, |row| c.cell(row)));
        Ok(cell::to_csv([None].into_iter().chain((0..self.rows()).map(Some)).map(row)))
    }

    pub(super) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(super) fn has_same_rows(&self, other: &Self) -> bool {
        (&self.targets, &self.target_sets, &self.columns)
            == (&other.targets, &other.target_sets, &other.columns)
    }

    /// An error at the first row in which the column has this value.
    pub(super) fn fault(&self, column: &Column, value: usize, problem: String) -> Error {
        let row = column.codes.iter().position(|&code| code as usize == value).unwrap_or(0);
        match self.lines.get(row) {
            Some(line) => Error::table(format!("{}, line {line}", self.source), problem),
            None => Error::table(format!("{}, row {}", self.source, row + 1), problem),
        }
    }
}
