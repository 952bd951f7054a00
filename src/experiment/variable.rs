//! Discrete variables, and continuous ones cut into bins.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::words::short_list;

/// The most levels that a variable may have.
pub(super) const MAX_LEVELS: usize = 1000;

/// A discrete variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its values. Empty while they are unknown.
    pub levels: Vec<String>,
    /// For a binned number, the increasing upper ends of all bins but the last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<f64>,
}

/// A variable at one of its levels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// The variable's name.
    pub variable: String,
    /// The level.
    pub level: String,
}

impl std::fmt::Display for Assignment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} = {}", self.variable, self.level)
    }
}

impl AsRef<str> for Variable {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl Variable {
    /// A variable with these levels.
    pub fn new(name: impl Into<String>, levels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), levels: levels.into_iter().map(Into::into).collect(), cuts: Vec::new() }
    }

    pub(crate) fn without_levels(name: impl Into<String>) -> Self {
        Self::new(name, [""; 0])
    }

    /// Cuts at the quantiles of these numbers. Ties leave fewer bins; `None` if they leave one.
    pub(super) fn binned(name: &str, mut numbers: Vec<f64>, bins: usize) -> Option<Self> {
        numbers.sort_by(f64::total_cmp);
        let largest = *numbers.last()?;
        let below_largest = *numbers.iter().rfind(|&&x| x < largest)?;
        let quantile = |bin: usize| numbers[(bin * numbers.len()).div_ceil(bins) - 1].min(below_largest);
        let cuts = (1..bins).map(quantile).dedup().collect_vec();
        let inner = cuts.windows(2).map(|ends| format!("({}..{}]", ends[0], ends[1]));
        let levels = itertools::chain!([format!("<={}", cuts[0])], inner, [format!(">{}", cuts.last()?)]);
        Some(Self { name: name.into(), levels: levels.collect(), cuts })
    }

    pub(crate) fn at(&self, level: usize) -> Assignment {
        Assignment { variable: self.name.clone(), level: self.levels[level].clone() }
    }

    /// The level that a cell writes: by its text, or else by its number, as `1.0` writes `1`.
    pub(super) fn find(&self, text: &str, number: Option<f64>) -> Option<usize> {
        self.levels.iter().position(|level| level == text).or_else(|| {
            let number = number?;
            if self.cuts.is_empty() {
                self.levels.iter().position(|level| level.parse() == Ok(number))
            } else {
                Some(self.cuts.partition_point(|&cut| cut < number))
            }
        })
    }

    /// The only level that differs from this text just in case, as a spreadsheet's `TRUE` from `True`.
    pub(super) fn find_folded(&self, text: &str) -> Option<usize> {
        self.levels.iter().positions(|level| level.eq_ignore_ascii_case(text)).exactly_one().ok()
    }

    /// The level that the user typed.
    pub(super) fn level(&self, text: &str) -> Result<usize, Error> {
        let number = text.parse().ok().filter(|x: &f64| x.is_finite());
        let found = self.find(text, number).or_else(|| self.find_folded(text));
        found.ok_or_else(|| Error::Levels(self.no_such_level(text)))
    }

    pub(super) fn no_such_level(&self, text: &str) -> String {
        let levels = self.levels.iter().map(|level| format!("{level:?}")).collect_vec();
        let text: String = text.chars().take(60).collect();
        format!("{:?} has no level {text:?}; its levels are {}", self.name, short_list(&levels, 12))
    }
}

/// What is wrong with a list of variables that was stored or passed in, if anything.
pub(super) fn fault(variables: &[Variable]) -> Option<String> {
    if let Some(name) = variables.iter().map(|variable| &variable.name).duplicates().next() {
        return Some(format!("two variables are named {name:?}"));
    }
    let is_sound = |Variable { levels, cuts, .. }: &Variable| {
        let cuts_fit = cuts.is_empty() || (cuts.len() + 1 == levels.len() && cuts.is_sorted_by(|a, b| a < b));
        cuts_fit && (1..=MAX_LEVELS).contains(&levels.len()) && levels.iter().all_unique()
    };
    let unsound = variables.iter().find(|variable| !is_sound(variable))?;
    Some(format!("{:?} needs 1 to {MAX_LEVELS} distinct levels, and a cut between bins", unsound.name))
}

pub(super) fn sizes(variables: &[Variable]) -> Vec<usize> {
    variables.iter().map(|variable| variable.levels.len()).collect()
}

pub(super) fn names(variables: &[Variable], nodes: &[usize]) -> Vec<String> {
    nodes.iter().map(|&v| variables[v].name.clone()).collect()
}

/// The levels of the joint value with this index, the last node changing fastest.
pub(super) fn digits(sizes: &[usize], nodes: &[usize], mut index: usize) -> Vec<usize> {
    let mut levels = vec![0; nodes.len()];
    for (level, &v) in levels.iter_mut().zip(nodes).rev() {
        (index, *level) = (index / sizes[v], index % sizes[v]);
    }
    levels
}

/// The same in words.
pub(super) fn assignments(variables: &[Variable], nodes: &[usize], index: usize) -> Vec<Assignment> {
    nodes
        .iter()
        .zip(digits(&sizes(variables), nodes, index))
        .map(|(&v, level)| variables[v].at(level))
        .collect()
}
