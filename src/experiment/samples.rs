//! Experiment tables matched to a graph's variables: levels as numbers, rows grouped by their targets.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::table::{Column, Value};
use super::variable::{self, MAX_LEVELS};
use super::{Error, ExperimentTable, Variable};
use crate::data::{MISSING, UnknownNames};
use crate::words::{count, short_list};

/// A column of numbers with more distinct values than this is continuous.
const MOST_NUMERIC_LEVELS: usize = 12;

/// The rows in which one set of variables was set, to whatever values.
pub(super) struct Regime {
    pub targets: FixedBitSet,
    pub rows: usize,
    /// Column by column.
    codes: Vec<u16>,
}

impl Regime {
    pub fn column(&self, v: usize) -> &[u16] {
        &self.codes[v * self.rows..][..self.rows]
    }

    pub fn sets_all(&self, nodes: &[usize]) -> bool {
        nodes.iter().all(|&v| self.targets[v])
    }
}

/// Everything seen of one system.
pub(super) struct Samples {
    pub sizes: Vec<usize>,
    /// Sorted by their targets, so that the order of the rows does not matter.
    pub regimes: Vec<Regime>,
    pub notes: Vec<String>,
}

impl Samples {
    pub fn new(variables: &[Variable], given: &[ExperimentTable]) -> Result<Self, Error> {
        if given.is_empty() {
            return Err(Error::Options("there is no table; give at least one".into()));
        }
        let mut notes = Vec::new();
        let mut tables: Vec<(&ExperimentTable, Vec<FixedBitSet>)> = Vec::new();
        let mut sizes = BTreeMap::<FixedBitSet, usize>::new();
        for table in given {
            if let Some((twin, _)) = tables.iter().find(|(earlier, _)| earlier.has_same_rows(table)) {
                notes.push(format!("{} repeats {}, so its rows count once.", table.source, twin.source));
                continue;
            }
            let targets = target_sets(variables, table)?;
            let rows = table.targets.iter().counts();
            rows.iter()
                .for_each(|(set, rows)| *sizes.entry(targets[**set as usize].clone()).or_default() += rows);
            notes.extend(unused_columns(variables, table));
            tables.push((table, targets));
        }
        let empty = |(targets, rows)| Regime { targets, rows, codes: vec![MISSING; rows * variables.len()] };
        let mut regimes = sizes.into_iter().map(empty).collect_vec();
        let mut filled = vec![0; regimes.len()];
        for (table, targets) in tables {
            let place = |set| regimes.binary_search_by(|regime| regime.targets.cmp(set)).unwrap_or(0);
            let regime_of = targets.iter().map(place).collect_vec();
            let next_slot = |&set: &u32| {
                let regime = regime_of[set as usize];
                filled[regime] += 1;
                (regime, filled[regime] - 1)
            };
            let slots = table.targets.iter().map(next_slot).collect_vec();
            for (v, variable) in variables.iter().enumerate() {
                let column = column_of(variable, table)?;
                let levels = level_codes(variable, table, column)?;
                for (&code, &(regime, row)) in column.codes.iter().zip(&slots) {
                    let regime = &mut regimes[regime];
                    regime.codes[v * regime.rows + row] = levels[code as usize];
                }
            }
        }
        let missing: usize = regimes.iter().map(|r| r.codes.iter().filter(|&&c| c == MISSING).count()).sum();
        if missing > 0 {
            notes.push(format!(
                "{} missing. Each local table leaves out the rows that lack one of its variables, which is \
                 sound if cells go missing for reasons unrelated to the values.",
                count(missing, "cell") + if missing == 1 { " is" } else { " are" }
            ));
        }
        Ok(Self { sizes: variable::sizes(variables), regimes, notes })
    }

    pub fn rows(&self) -> usize {
        self.regimes.iter().map(|regime| regime.rows).sum()
    }

    pub fn observed_rows(&self) -> usize {
        self.regimes.iter().find(|regime| regime.targets.is_clear()).map_or(0, |regime| regime.rows)
    }
}

fn column_of<'a>(variable: &Variable, table: &'a ExperimentTable) -> Result<&'a Column, Error> {
    table.column(&variable.name).ok_or_else(|| {
        let names = table.names();
        let near = crate::data::nearest_name(&variable.name, &names);
        let near = near.map_or(String::new(), |near| format!(" (is it {near:?}?)"));
        let problem =
            format!("no column is named {:?}{near}; each variable of the graph needs one", variable.name);
        Error::table(&table.source, problem)
    })
}

fn target_sets(variables: &[Variable], table: &ExperimentTable) -> Result<Vec<FixedBitSet>, Error> {
    let names = table.names();
    UnknownNames::check(table.target_sets.iter().flatten().unique().map(|&c| names[c]), variables).map_err(
        |error| Error::table(&table.source, format!("a variable that was set is not in the graph: {error}")),
    )?;
    let node = names.iter().map(|name| variables.iter().position(|v| v.name == *name)).collect_vec();
    let set = |columns: &Vec<usize>| {
        let mut set = FixedBitSet::with_capacity(variables.len());
        set.extend(columns.iter().filter_map(|&c| node[c]));
        set
    };
    Ok(table.target_sets.iter().map(set).collect())
}

fn unused_columns(variables: &[Variable], table: &ExperimentTable) -> Option<String> {
    let unused =
        table.names().into_iter().filter(|name| variables.iter().all(|v| v.name != *name)).collect_vec();
    let observed = match table.has_do_column {
        true => "",
        false => " Its rows count as observed; if a column lists what was set, name it with --do-column.",
    };
    (!unused.is_empty()).then(|| {
        format!("Not in the graph, and left out of {}: {}.{observed}", table.source, short_list(&unused, 6))
    })
}

/// The level that a value stands for. Case is forgiven unless the column gives it a meaning.
fn level_of(variable: &Variable, column: &Column, value: &Value) -> Option<usize> {
    let usual = value.usual.as_ref().unwrap_or(&value.text);
    variable.find(&value.text, value.number).or_else(|| variable.find(usual, None)).or_else(|| {
        let level = variable.find_folded(usual).filter(|_| !value.looks_missing)?;
        let is_rival = |other: &Value| other.text == variable.levels[level] && other.usual.is_none();
        (!column.values.iter().any(is_rival)).then_some(level)
    })
}

fn level_codes(variable: &Variable, table: &ExperimentTable, column: &Column) -> Result<Vec<u16>, Error> {
    let code = |(at, value): (usize, &Value)| match level_of(variable, column, value) {
        Some(level) => Ok(level as u16),
        None if value.looks_missing || !column.codes.contains(&(at as u32)) => Ok(MISSING),
        None => {
            let remedy = "correct the cell, or give --levels a table that has them all";
            Err(table.fault(column, at, format!("{}; {remedy}", variable.no_such_level(&value.text))))
        }
    };
    column.values.iter().enumerate().map(code).collect()
}

/// The variable with every level that the tables show, or cut into `bins` if it is continuous.
pub(super) fn complete_levels(
    known: &Variable,
    tables: &[&ExperimentTable],
    bins: Option<usize>,
) -> Result<Variable, Error> {
    let name = &known.name;
    let columns: Vec<_> =
        tables.iter().map(|&table| column_of(known, table).map(|c| (table, c))).try_collect()?;
    if !known.cuts.is_empty() {
        return Ok(known.clone());
    }
    let present =
        || columns.iter().flat_map(|(_, column)| &column.values).filter(|value| !value.looks_missing);
    let numbers = present().filter_map(|value| value.number).map(f64::to_bits).unique();
    // With a bin for every value, there is nothing to cut.
    let most = MOST_NUMERIC_LEVELS.max(bins.unwrap_or(0));
    if known.levels.is_empty() && numbers.take(most + 1).count() > most {
        return cut(name, &columns, bins);
    }
    let mut variable = known.clone();
    for &(table, column) in &columns {
        for (at, value) in column.values.iter().enumerate().filter(|(_, value)| !value.looks_missing) {
            if level_of(&variable, column, value).is_some() {
                continue;
            }
            if variable.levels.len() == MAX_LEVELS {
                let problem = format!("{name:?} has more than {MAX_LEVELS} levels; merge them into a few");
                return Err(table.fault(column, at, problem));
            }
            variable.levels.push(spelling(value));
        }
    }
    let key = |level: &String| level.parse().unwrap_or(f64::INFINITY);
    variable.levels[known.levels.len()..].sort_by(|a, b| key(a).total_cmp(&key(b)).then_with(|| a.cmp(b)));
    if variable.levels.is_empty() {
        return Err(Error::Levels(format!(
            "every cell of {name:?} is missing; fill it, or drop it from the graph"
        )));
    }
    Ok(variable)
}

/// A value's own text, unless it is a number in a locale that another table may not share.
fn spelling(value: &Value) -> String {
    match value.number {
        Some(number) if value.text.contains(',') => number.to_string(),
        _ => value.usual.clone().unwrap_or_else(|| value.text.clone()),
    }
}

fn cut(name: &str, columns: &[(&ExperimentTable, &Column)], bins: Option<usize>) -> Result<Variable, Error> {
    let Some(bins) = bins else {
        let problem = format!(
            "{name:?} is continuous (it has more than {MOST_NUMERIC_LEVELS} distinct numbers), and experiments \
             need discrete variables; give --bins K to cut it at the quantiles of the observed rows"
        );
        return Err(Error::table(&columns[0].0.source, problem));
    };
    let observed = columns.iter().flat_map(|(table, column)| {
        let rows = column.codes.iter().zip(&table.targets);
        let rows = rows.filter(|(_, set)| table.target_sets[**set as usize].is_empty());
        rows.filter_map(|(&code, _)| column.values[code as usize].number)
    });
    Variable::binned(name, observed.collect(), bins).ok_or_else(|| {
        Error::Levels(format!(
            "--bins cuts {name:?} at the quantiles of rows in which nothing was set, and it varies in none; \
             add such rows, or give them with --levels TABLE"
        ))
    })
}
