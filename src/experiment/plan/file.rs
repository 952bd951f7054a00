//! A list of experiments, and its CSV file.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::data::cell::{spell, spell_known, to_csv, unguard};
use crate::data::names::match_name;
use crate::data::{Column, Dataset, Variable};
use crate::experiment::Error;
use crate::experiment::notes::Purpose;

const ROWS: &str = "rows";
const RANDOM: &str = "?";
/// Columns that an experimenter may add. Any other unknown one could be a misspelt variable.
const REMARKS: [&str; 8] =
    ["note", "notes", "remark", "remarks", "comment", "comments", "purpose", "experiment"];

/// Experiments to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The variables to record.
    pub variables: Vec<Variable>,
    /// The experiments.
    pub experiments: Vec<Experiment>,
}

/// Rows in which some variables are set, and the rest are left free.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// What is set.
    pub set: Vec<Target>,
    /// How many rows to take.
    pub rows: usize,
    /// What it is for, in words.
    pub purpose: String,
}

/// A variable that an experiment sets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its position in [`Plan::variables`].
    pub variable: usize,
    /// The position of its level.
    pub level: Option<usize>,
    /// Or its number. With neither, it is drawn uniformly and independently for each row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<f64>,
}

impl Target {
    /// The target that is set at random.
    pub fn random(variable: usize) -> Self {
        Self { variable, level: None, number: None }
    }

    /// Its number or the position of its level, unless it is random.
    pub(crate) fn cell(&self) -> Option<f64> {
        self.number.or(self.level.map(|level| level as f64))
    }
}

impl Plan {
    /// The plan that sets nothing.
    pub fn observe(variables: Vec<Variable>, rows: usize) -> Self {
        let purpose = Purpose::Observation.to_string();
        Self { variables, experiments: vec![Experiment { set: Vec::new(), rows, purpose }] }
    }

    /// The rows of all the experiments.
    pub fn rows(&self) -> usize {
        self.experiments.iter().fold(0, |rows, experiment| rows.saturating_add(experiment.rows))
    }

    /// Reads a plan, from a table that was kept as text, for a system with these variables. One without a column
    /// is left free.
    pub fn from_text(text: &Dataset, variables: &[Variable]) -> Result<Self, Error> {
        let fault =
            |row: Option<usize>, error: Error| error.within(text.name(), row.map(|row| text.line(row)));
        let position =
            |is_named: fn(&str) -> bool| text.columns().iter().rposition(|column| is_named(&column.name));
        let counts =
            position(|name| name == ROWS).or_else(|| position(|name| name.eq_ignore_ascii_case(ROWS)));
        let counts = counts.ok_or_else(|| fault(None, Error::NoRowsColumn))?;
        // Such a row would be an observation, but for its `rows`.
        if let Some(line) = text.first_blank_line() {
            return Err(Error::BadRows(String::new()).within(text.name(), Some(line)));
        }
        let experiment = |row: usize| {
            let cell = text.columns()[counts].cell(row);
            let rows = text
                .number(&text.columns()[counts].name, &cell)
                .filter(|rows| rows.fract() == 0.0 && (0.0..1e15).contains(rows))
                // 1.000 is a thousand in much of Europe.
                .filter(|&rows| rows >= 1e3 || !(cell.ends_with(".000") || cell.ends_with(",000")));
            let rows = rows.ok_or_else(|| fault(Some(row), Error::BadRows(cell.into())))?;
            Ok::<_, Error>(Experiment { set: Vec::new(), rows: rows as usize, purpose: String::new() })
        };
        let mut experiments: Vec<Experiment> = (0..text.rows()).map(experiment).try_collect()?;
        let is_remark = |name: &String| {
            REMARKS.contains(&name.to_lowercase().as_str()) && variables.iter().all(|v| v.name != *name)
        };
        let is_used = |column: &Column| column.missing() < text.rows() && !is_remark(&column.name);
        for (_, column) in
            text.columns().iter().enumerate().filter(|(at, column)| *at != counts && is_used(column))
        {
            let variable = match_name(decode(&column.name, ROWS), variables)
                .map_err(|names| fault(None, Error::AbsentTarget(names)))?;
            for (row, experiment) in experiments.iter_mut().enumerate() {
                let (cell, known) = (column.cell(row), &variables[variable]);
                let written = decode(&cell, RANDOM);
                let any_number = text.number(&column.name, &cell);
                let number = any_number.filter(|_| known.is_continuous());
                let level = match known.find(written, any_number).or_else(|| known.find_folded(written)) {
                    _ if cell == RANDOM || number.is_some() => None,
                    Some(level) if !cell.is_empty() => Some(level),
                    _ if text.looks_missing(&column.name, &cell) && cell != "*" => continue,
                    _ => return Err(fault(Some(row), known.no_such_level(written).into())),
                };
                experiment.set.push(Target { variable, level, number });
            }
        }
        let plan = Self { variables: variables.to_vec(), experiments };
        let sound = if plan.rows() == 0 { Err(Error::EmptyPlan) } else { plan.validate() };
        sound.map(|()| plan).map_err(|error| fault(None, error))
    }

    /// The plan as CSV: a row for each experiment, with a level or number, `?` or nothing for each variable, and `rows`.
    pub fn to_csv(&self) -> String {
        let texts: FxHashSet<_> =
            self.variables.iter().flat_map(|own| own.levels.iter().chain([&own.name])).collect();
        let has_twin =
            |text: &&String| Some(unguard(text)).is_some_and(|bare| bare != **text && texts.contains(&bare));
        to_csv(self.cells(), if texts.iter().any(has_twin) { spell } else { spell_known })
    }

    /// The cells of that file, with the header first. Those that look like formulas are not yet guarded.
    pub fn cells(&self) -> impl Iterator<Item = Vec<Cow<'_, str>>> {
        let header = self.variables.iter().map(|variable| encode(&variable.name, ROWS)).chain([ROWS.into()]);
        let row = |experiment: &Experiment| {
            let mut cells = vec![Cow::Borrowed(""); self.variables.len()];
            for target in &experiment.set {
                let levels = &self.variables[target.variable].levels;
                cells[target.variable] = match (target.level, target.number) {
                    (Some(level), _) => encode(&levels[level], RANDOM),
                    (_, number) => number.map_or(RANDOM.into(), |number| number.to_string().into()),
                };
            }
            cells.push(experiment.rows.to_string().into());
            cells
        };
        [header.collect()].into_iter().chain(self.experiments.iter().map(row))
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let exists = |target: &Target| {
            self.variables.get(target.variable).is_some_and(|v| {
                target.level.is_none_or(|level| level < v.levels.len())
                    && (target.number.is_none() || v.is_continuous())
            })
        };
        let is_sound =
            |e: &Experiment| e.set.iter().all(exists) && e.set.iter().map(|t| t.variable).all_unique();
        match self.experiments.iter().position(|experiment| !is_sound(experiment)) {
            Some(at) => Err(Error::BadExperiment(at + 1)),
            None => Ok(()),
        }
    }
}

/// A name or level that equals a word with its own meaning in the file gets an apostrophe, as a formula does.
fn encode<'a>(text: &'a str, reserved: &str) -> Cow<'a, str> {
    if text.trim_start_matches('\'') == reserved { format!("'{text}").into() } else { text.into() }
}

fn decode<'a>(text: &'a str, reserved: &str) -> &'a str {
    text.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'') == reserved).unwrap_or(text)
}
