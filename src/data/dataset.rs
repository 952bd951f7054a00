//! Rows of observations or experiments, in memory.

use std::fmt;

use itertools::Itertools;

use super::cell::{spell, to_csv};
use super::column::{Column, Values};
use super::error::{DataError, DataFault};
use super::limits::{Limit, check_shape};
use super::missing::MissingCells;
use super::names::{match_name, nearest_name};
use super::notes::{SetAside, Skipped, Unusable};
use super::options::Reading;
use super::origin::Origin;
use super::panel::Panel;
use super::regimes::{Regimes, TargetNames};
use super::variable::Variable;
use crate::remedy::Notes;

/// Columns of equal length with distinct names. Each row may also have a regime, a context, a group and a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    columns: Vec<Column>,
    regimes: Option<Regimes>,
    contexts: Option<Column>,
    panel: Option<Panel>,
    set_aside: Vec<SetAside>,
    notes: Notes,
    pub(super) origin: Origin,
}

/// A dataset, where what matters is its columns.
pub type Table = Dataset;

impl Dataset {
    /// Exactly these columns: nothing is inferred or set aside.
    pub fn new(columns: Vec<Column>) -> Result<Self, DataError> {
        let rows = common_length(columns.iter().map(|column| (&column.name, column.values.len())))?;
        check_shape(rows, columns.len())?;
        check_names(columns.iter().map(|column| &column.name))?;
        columns.iter().try_for_each(Column::check)?;
        Ok(Self::unchecked(columns, None))
    }

    pub(crate) fn unchecked(columns: Vec<Column>, regimes: Option<Regimes>) -> Self {
        Self { regimes, ..Self::screened(columns, Vec::new(), Notes::default(), Origin::default()) }
    }

    pub(super) fn screened(
        columns: Vec<Column>,
        set_aside: Vec<SetAside>,
        notes: Notes,
        origin: Origin,
    ) -> Self {
        Self { columns, regimes: None, contexts: None, panel: None, set_aside, notes, origin }
    }

    /// The columns that vary, with the others added to those set aside.
    pub(crate) fn of_varying(columns: impl Iterator<Item = Column>, mut set_aside: Vec<SetAside>) -> Self {
        let (varying, constant): (Vec<_>, Vec<_>) = columns.partition(|column| match &column.values {
            Values::Continuous(numbers) => !numbers.iter().filter(|x| !x.is_nan()).all_equal(),
            Values::Discrete { levels, .. } => levels.len() > 1,
        });
        set_aside.extend(constant.iter().map(|column| Unusable::Constant.of(&column.name)));
        Self { set_aside, ..Self::unchecked(varying, None) }
    }

    /// Gives it the name that messages call it by.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.origin.name = Some(name.into());
        self
    }

    /// Takes each row's regime from a column that lists the variables set in it. Without one, every row is observed.
    pub fn with_regimes(mut self, do_column: &str) -> Result<Self, DataError> {
        let exact = self.position(do_column);
        // `Do` is how a spreadsheet retypes the name, whereas `DO` is often dissolved oxygen, and lists nothing.
        let retyped = || self.names().position(|name| name.eq_ignore_ascii_case(do_column));
        let Some(at) = exact.as_ref().ok().copied().or_else(retyped) else {
            let is_unusable = self.set_aside.iter().any(|column| column.name == do_column);
            return if is_unusable { exact.map(|_| self) } else { Ok(self) };
        };
        match Regimes::read(self.names().collect(), at, &self.columns[at], &self.origin) {
            Ok(regimes) => {
                self.columns.remove(at);
                Ok(Self { regimes: Some(regimes), ..self })
            }
            Err(error) if exact.is_ok() => Err(error),
            Err(_) => Ok(self),
        }
    }

    /// Gives it regimes, whose targets are positions in `names`, and contexts.
    pub(super) fn with_conditions(
        self,
        mut regimes: Option<Regimes>,
        names: &[String],
        contexts: Option<Column>,
    ) -> Result<Self, DataError> {
        for targets in regimes.iter_mut().flat_map(|regimes| &mut regimes.targets) {
            let unusable = |name: &String| self.set_aside.iter().find(|column| column.name == *name).cloned();
            let place = |&at: &usize| {
                self.position(&names[at]).map_err(|error| {
                    unusable(&names[at]).map_or(error, |column| DataFault::UnusableTarget(column).into())
                })
            };
            *targets = targets.iter().map(place).try_collect()?;
        }
        Ok(Self { regimes, contexts, ..self })
    }

    /// Takes each row's context from this column, which is then no variable.
    pub fn with_contexts(mut self, column: &str) -> Result<Self, DataError> {
        Ok(Self { contexts: Some(self.take(column)?), ..self })
    }

    /// The same rows with further columns, and with nothing said of how they came about.
    pub(crate) fn with_columns(&self, further: impl Iterator<Item = Column>) -> Result<Self, DataError> {
        let mut table = Self { regimes: None, contexts: None, ..self.clone() };
        table.columns.extend(further);
        check_distinct(table.columns.iter().map(|column| &column.name))?;
        Ok(table)
    }

    /// The rows in which nothing was set.
    pub(crate) fn observations(&self) -> Self {
        self.clone().retaining(&(0..self.rows()).filter(|&row| self.is_observed(row)).collect_vec())
    }

    /// The rows must be in its order.
    pub(crate) fn with_panel(self, panel: Option<Panel>) -> Self {
        Self { panel, ..self }
    }

    pub(crate) fn with_lags(mut self, lags: Option<usize>) -> Self {
        self.origin.reading.lags = lags;
        self
    }

    /// The same account of the columns, for other rows of them or of their past.
    pub(crate) fn replacing(
        &self,
        columns: Vec<Column>,
        set_aside: impl IntoIterator<Item = SetAside>,
    ) -> Self {
        let set_aside = self.set_aside.iter().cloned().chain(set_aside).sorted_by(|a, b| a.name.cmp(&b.name));
        Self::screened(columns, set_aside.collect(), self.notes.clone(), self.origin.clone())
    }

    /// The columns that take part.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// What was set in each row, if that was recorded.
    pub fn regimes(&self) -> Option<&Regimes> {
        self.regimes.as_ref()
    }

    /// Each row's context, if it has one.
    pub fn contexts(&self) -> Option<&Column> {
        self.contexts.as_ref()
    }

    /// The rows' groups and times, unless they are independent.
    pub fn panel(&self) -> Option<&Panel> {
        self.panel.as_ref()
    }

    /// What was said or found about its layout.
    pub fn reading(&self) -> &Reading {
        &self.origin.reading
    }

    /// The columns that were left out, with the reasons.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// Choices about the columns that the user should know of.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The lines and unnamed columns of the file that were passed over. Unlike the [`notes`](Self::notes), these
    /// tell of the file and not of the data, so they belong in no result.
    pub fn skipped(&self) -> &Notes {
        &self.origin.skipped
    }

    /// The file's line, counted from 1, on which this row starts.
    pub fn line(&self, row: usize) -> u64 {
        self.origin.lines.line(row)
    }

    /// The first line that has separators but no cells, and rows after it.
    pub(crate) fn first_blank_line(&self) -> Option<u64> {
        self.origin.first_blank
    }

    /// The finite number that this text writes in that column.
    pub fn number(&self, column: &str, cell: &str) -> Option<f64> {
        self.origin.columns.get(column).map(|own| own.notation).unwrap_or_default().number(cell)
    }

    /// Whether this text stands for a missing cell there, unless a variable has it as a level.
    pub fn looks_missing(&self, column: &str, cell: &str) -> bool {
        let blanks = &self.origin.blanks;
        blanks.has_word(cell) || self.number(column, cell).is_some_and(|number| blanks.has_number(number))
    }

    /// Those of some numbers that stand for missing cells although nobody said so.
    pub(crate) fn missing_codes(&self, numbers: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        self.origin.blanks.codes(numbers)
    }

    /// The columns that have missing cells, by name. A context that is left empty is not missing.
    pub fn missing_cells(&self) -> Vec<MissingCells> {
        let count = |column: &Column| {
            let written = self.origin.columns.get(&column.name);
            let spellings = written.iter().flat_map(|own| own.blanks.clone()).collect();
            MissingCells { name: column.name.clone(), cells: column.missing(), spellings }
        };
        let contexts = self.contexts.iter().map(count).filter(|own| !own.spellings.concat().is_empty());
        let all = self.columns.iter().map(count).chain(contexts).filter(|own| own.cells > 0);
        all.sorted_by(|a, b| a.name.cmp(&b.name)).collect()
    }

    /// If regimes were recorded: the cell of the `do` column for each of them.
    pub fn regime_cells(&self, do_column: &str) -> Result<Option<Vec<String>>, DataError> {
        let Some(regimes) = &self.regimes else { return Ok(None) };
        if self.position(do_column).is_ok() {
            return Err(DataFault::DoColumnTaken(do_column.into()).into());
        }
        let writer = TargetNames::new(self.names().chain([do_column]).collect());
        Ok(Some(regimes.targets.iter().map(|targets| writer.write(targets)).collect()))
    }

    /// The columns as CSV, and then `do_column` if regimes were recorded. It is spelled out only as it is written.
    pub fn to_csv(&self, do_column: &str) -> Result<impl fmt::Display + use<'_>, DataError> {
        let spelled = |texts: &[String]| texts.iter().map(|text| spell(text).into_owned()).collect_vec();
        let regimes = self.regime_cells(do_column)?.map(|cells| spelled(&cells)).zip(self.regimes.as_ref());
        let header = to_csv([self.names().chain(regimes.as_ref().map(|_| do_column))], spell);
        let levels = self.columns.iter().map(|column| spelled(&column.variable().levels)).collect_vec();
        Ok(fmt::from_fn(move |out| {
            out.write_str(&header)?;
            (0..self.rows()).try_for_each(|row| {
                let cells = self.columns.iter().zip(&levels).map(|(column, levels)| match &column.values {
                    Values::Discrete { codes, .. }
                        if let Some(level) = levels.get(usize::from(codes[row])) =>
                    {
                        level.into()
                    }
                    _ => column.cell(row),
                });
                let set = regimes.iter().map(|(cells, all)| (&cells[all.of_row[row] as usize]).into());
                writeln!(out, "{}", cells.chain(set).format(","))
            })
        }))
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        self.origin.name.as_deref().unwrap_or("the table")
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Refuses rows that have groups or times.
    pub(crate) fn check_independent(&self) -> Result<(), DataError> {
        if self.panel.is_some() { Err(self.origin.error(None, DataFault::NotIndependent)) } else { Ok(()) }
    }

    /// Refuses rows in which something was set, or which have contexts.
    pub(crate) fn check_observed(&self) -> Result<(), DataError> {
        match self.contexts.is_none() && (0..self.rows()).all(|row| self.is_observed(row)) {
            true => Ok(()),
            false => Err(self.origin.error(None, DataFault::NotObserved)),
        }
    }

    pub(super) fn is_observed(&self, row: usize) -> bool {
        self.targets_in(row).is_empty()
    }

    /// The positions of the columns that were set in this row.
    pub(crate) fn targets_in(&self, row: usize) -> &[usize] {
        self.regimes.as_ref().map_or(&[], |regimes| &regimes.targets[regimes.of_row[row] as usize])
    }

    pub(super) fn position(&self, name: &str) -> Result<usize, DataError> {
        self.names().position(|other| other == name).ok_or_else(|| {
            let fault = match self.set_aside.contains(&Unusable::FreeText.of(name)) {
                true => Limit::Texts(name.into()).into(),
                false => DataFault::NoSuchColumn(
                    name.into(),
                    nearest_name(name, &self.names().collect_vec()).map(Into::into),
                ),
            };
            self.origin.error(None, fault)
        })
    }

    /// The position of a variable's column, whose name may have been retyped.
    pub(super) fn place_of(&self, name: &str) -> Result<usize, DataError> {
        self.position(name).or_else(|error| match_name(name, &self.names().collect_vec()).map_err(|_| error))
    }

    /// The same for several variables, which cannot share one.
    pub(crate) fn places_of(&self, variables: &[Variable]) -> Result<Vec<usize>, DataError> {
        let places: Vec<_> = variables.iter().map(|own| self.place_of(&own.name)).try_collect()?;
        if places.iter().all_unique() {
            Ok(places)
        } else {
            variables.iter().map(|own| self.position(&own.name)).collect()
        }
    }

    /// A row in which nothing was observed is no observation.
    pub(super) fn without_empty_rows(mut self) -> Self {
        let is_empty = |&row: &usize| self.columns.iter().all(|column| column.values.is_missing(row));
        let Some(first) = (0..self.rows()).find(is_empty) else { return self };
        let kept = (0..self.rows()).filter(|row| !is_empty(row)).collect_vec();
        self.origin.skipped.push(Skipped::Empty(self.rows() - kept.len(), self.line(first)));
        self.retaining(&kept)
    }

    pub(crate) fn retaining(mut self, rows: &[usize]) -> Self {
        let lines = std::mem::take(&mut self.origin.lines);
        rows.iter().for_each(|&row| self.origin.lines.push(lines.line(row)));
        self.columns.iter_mut().chain(&mut self.contexts).for_each(|column| *column = column.select(rows));
        self.panel = self.panel.map(|panel| panel.select(rows));
        self.regimes
            .iter_mut()
            .for_each(|all| all.of_row = rows.iter().map(|&row| all.of_row[row]).collect());
        self
    }

    fn take(&mut self, name: &str) -> Result<Column, DataError> {
        let at = self.position(name)?;
        self.regimes.iter_mut().for_each(|regimes| regimes.remove_column(at));
        Ok(self.columns.remove(at))
    }
}

pub(super) fn check_names<'a>(names: impl IntoIterator<Item = &'a String> + Clone) -> Result<(), DataFault> {
    match names.clone().into_iter().find(|name| name.is_empty() || name.contains(char::is_control)) {
        Some(bad) => Err(DataFault::BadName(bad.clone())),
        None => check_distinct(names),
    }
}

pub(super) fn check_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<(), DataFault> {
    let repeated = names.into_iter().duplicates().sorted().cloned().collect_vec();
    if repeated.is_empty() { Ok(()) } else { Err(DataFault::SameName(repeated)) }
}

pub(super) fn check_enough(variables: usize, set_aside: &[SetAside]) -> Result<(), DataFault> {
    match (variables, set_aside.len()) {
        (2.., _) => Ok(()),
        (0, 1) | (_, 0) => Err(DataFault::OneColumn),
        _ => Err(DataFault::TooFewColumns(set_aside.to_vec())),
    }
}

/// The number of rows that all of these columns have.
pub(super) fn common_length<'a>(
    mut columns: impl Iterator<Item = (&'a String, usize)>,
) -> Result<usize, DataFault> {
    let (first, rows) = columns.next().ok_or(DataFault::NoColumns)?;
    match columns.find(|&(_, len)| len != rows) {
        Some((other, len)) => Err(DataFault::Ragged([(first.clone(), rows), (other.clone(), len)].into())),
        None if rows == 0 => Err(DataFault::NoRows),
        None => Ok(rows),
    }
}
