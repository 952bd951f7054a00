//! The variables of a study and their levels, whatever is known of their graph.

use itertools::Itertools;

use super::limits::{Feasible, Limits};
use crate::data::limits::MAX_LEVELS;
use crate::data::{DO_COLUMN, Dataset, UnknownNames, Variable, find_name};
use crate::experiment::Error;
use crate::remedy::Setting;

/// Whether a table may bring levels that are not yet known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Firmness {
    /// They are only those that discovery happened to see.
    Provisional,
    /// Only `resolve` may add to them.
    Stored,
    /// They are a model's own.
    Declared,
}

/// The variables of a graph, and how tables are matched to them.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Sorted by name, so that the order of a file cannot matter.
    pub(crate) variables: Vec<Variable>,
    pub(crate) firmness: Firmness,
    pub(crate) bins: Option<usize>,
    /// Those that the graph was resolved under.
    pub(crate) limits: Limits,
}

impl Setup {
    /// Sorts the variables of so many nodes, and says where each went. Levels may be left empty, for tables to give.
    pub(crate) fn new(variables: Vec<Variable>, nodes: usize) -> Result<(Self, Vec<usize>), Error> {
        if variables.is_empty() || variables.len() != nodes || !variables.iter().map(|v| &v.name).all_unique()
        {
            return Err(Error::NoVariables);
        }
        Variable::check_all(variables.iter().filter(|variable| !variable.levels.is_empty()))?;
        let sorted = variables.into_iter().enumerate().sorted_by(|a, b| a.1.name.cmp(&b.1.name));
        let (old, variables): (Vec<usize>, Vec<Variable>) = sorted.unzip();
        let setup = Self { variables, firmness: Firmness::Stored, bins: None, limits: Limits::default() };
        Ok((setup, (0..nodes).sorted_by_key(|&v| old[v]).collect()))
    }

    /// Cuts each continuous column into this many bins, at the quantiles of its observed rows.
    pub fn set_bins(&mut self, bins: usize) -> Result<(), Error> {
        self.bins = Some(bins).filter(|bins| (2..=MAX_LEVELS).contains(bins));
        self.bins.map(drop).ok_or(Error::OutOfRange(Setting::Bins, bins as f64))
    }

    /// Takes these variables as numbers, however few values they have.
    pub fn set_continuous(&mut self, names: &[String]) -> Result<(), Error> {
        UnknownNames::check(names, &self.variables)
            .map_err(|names| Error::Unknown(Setting::Continuous, names))?;
        for variable in self.variables.iter_mut().filter(|variable| names.contains(&variable.name)) {
            *variable = Variable::continuous(&variable.name);
        }
        Ok(())
    }

    /// Takes every variable's levels from this list, such as a model's.
    pub fn set_levels(&mut self, source: &[Variable]) -> Result<(), Error> {
        for variable in &mut self.variables {
            variable.clone_from(&source[find_name(&variable.name, source).map_err(Error::NotInModel)?]);
        }
        self.firmness = Firmness::Declared;
        Ok(Variable::check_all(&self.variables)?)
    }

    /// Adds the levels that a table shows, or finds that a variable is continuous, and takes the cuts of [`Self::set_bins`] from it.
    pub fn add_levels_of(&mut self, table: &Dataset) -> Result<(), Error> {
        self.variables = self.completed(Firmness::Declared, [table])?;
        Ok(())
    }

    /// The variables, with levels from these tables where they were unknown or provisional.
    pub(crate) fn variables_for<'a>(
        &self,
        tables: impl IntoIterator<Item = &'a Dataset>,
    ) -> Result<Vec<Variable>, Error> {
        self.completed(Firmness::Provisional, tables)
    }

    /// The same, adding to levels that are at most this firm.
    pub(crate) fn completed<'a>(
        &self,
        firmest: Firmness,
        tables: impl IntoIterator<Item = &'a Dataset>,
    ) -> Result<Vec<Variable>, Error> {
        let tables = tables.into_iter().collect_vec();
        let complete = |variable: &Variable| match variable.levels.is_empty() || self.firmness <= firmest {
            _ if tables.is_empty() => Err(Error::NoTable),
            true => Ok(variable.completed(&tables, self.bins)?),
            false => Ok(variable.clone()),
        };
        self.variables.iter().map(complete).collect()
    }

    /// The limits given now or, without any, those that the graph was resolved under.
    pub(crate) fn limits_or<'a>(&'a self, given: &'a Limits) -> &'a Limits {
        if given.is_unlimited() { &self.limits } else { given }
    }

    pub(crate) fn feasible(&self, given: &Limits) -> Result<Feasible, Error> {
        self.limits_or(given).bind(&self.variables)
    }
}

/// Takes the tables' regimes from `do_column`. A name other than the usual one must be in some table.
pub fn with_regimes(tables: Vec<Dataset>, do_column: &str) -> Result<Vec<Dataset>, Error> {
    let tables: Vec<_> = tables.into_iter().map(|table| table.with_regimes(do_column)).try_collect()?;
    let is_found =
        do_column == DO_COLUMN || tables.is_empty() || tables.iter().any(|table| table.regimes().is_some());
    if is_found { Ok(tables) } else { Err(Error::NoDoColumn(do_column.into())) }
}
