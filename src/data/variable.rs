//! A variable: its name, its type and its levels.

use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};

use super::error::DataFault;
use super::limits::MAX_LEVELS;
use super::names::retyped;
use super::options::Choice;

/// A variable's name and type.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type", default)]
    pub kind: VariableKind,
    /// A discrete variable's values. Empty while they are unknown.
    #[serde(default)]
    pub levels: Vec<String>,
    /// For a number that was cut into bins, the increasing upper ends of all bins but the last.
    #[serde(default)]
    pub cuts: Vec<f64>,
}

/// Whether a variable is a number or a category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VariableKind {
    /// A number, or a scale of which only the order is used.
    Continuous,
    /// A category.
    #[default]
    Discrete,
}

impl Variable {
    /// A discrete variable with these levels.
    pub fn new(name: impl Into<String>, levels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let levels = levels.into_iter().map(Into::into).collect();
        Self { name: name.into(), kind: VariableKind::Discrete, levels, cuts: Vec::new() }
    }

    /// A continuous variable.
    pub fn continuous(name: impl Into<String>) -> Self {
        Self { kind: VariableKind::Continuous, ..Self::new(name, [""; 0]) }
    }

    /// Whether it is a number.
    pub fn is_continuous(&self) -> bool {
        self.kind == VariableKind::Continuous
    }

    /// How to read a column of it.
    pub(crate) fn choice(&self) -> Choice {
        if self.is_continuous() { Choice::Continuous } else { Choice::Discrete }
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
        let binned = Self::new(name, levels.collect_vec());
        Some(Self { cuts, ..binned })
    }

    /// The level that a cell writes: by its text, or else by its number, as `1.0` writes `1`.
    pub(crate) fn find(&self, text: &str, number: Option<f64>) -> Option<usize> {
        self.levels.iter().position(|level| level == text).or_else(|| {
            let number = number?;
            if self.cuts.is_empty() {
                self.levels.iter().position(|level| level.parse() == Ok(number))
            } else {
                Some(self.cuts.partition_point(|&cut| cut < number))
            }
        })
    }

    /// The only level that is another spelling of this text, as a spreadsheet's `TRUE` is of `True`.
    pub(crate) fn find_folded(&self, text: &str) -> Option<usize> {
        let text = retyped(text);
        self.levels.iter().positions(|level| retyped(level) == text).exactly_one().ok()
    }

    /// The level that the user typed.
    pub(crate) fn level(&self, text: &str) -> Result<usize, DataFault> {
        let number = text.parse().ok().filter(|x: &f64| x.is_finite());
        self.find(text, number).or_else(|| self.find_folded(text)).ok_or_else(|| self.no_such_level(text))
    }

    /// The number that the user typed, or else the position of the level.
    pub(crate) fn cell(&self, text: &str) -> Result<f64, DataFault> {
        if !self.is_continuous() {
            return Ok(self.level(text)? as f64);
        }
        text.parse().ok().filter(|x: &f64| x.is_finite()).ok_or_else(|| self.no_such_level(text))
    }

    pub(crate) fn no_such_level(&self, cell: &str) -> DataFault {
        if self.is_continuous() {
            return DataFault::NoNumber(self.name.clone(), cell.into());
        }
        DataFault::NoSuchLevel {
            variable: self.name.clone(),
            cell: cell.into(),
            levels: self.levels[..].into(),
        }
    }

    /// Refuses variables that were stored or passed in, unless their names and levels are sound.
    pub(crate) fn check_all<'a>(
        variables: impl IntoIterator<Item = &'a Self> + Clone,
    ) -> Result<(), DataFault> {
        if let Some(name) = variables.clone().into_iter().map(|variable| &variable.name).duplicates().next() {
            return Err(DataFault::SameName(vec![name.clone()]));
        }
        let is_sound = |variable @ Self { levels, cuts, .. }: &Self| {
            let sizes = if variable.is_continuous() { 0..=0 } else { 1..=MAX_LEVELS };
            let cuts_fit =
                cuts.is_empty() || (cuts.len() + 1 == levels.len() && cuts.is_sorted_by(|a, b| a < b));
            cuts_fit && sizes.contains(&levels.len()) && levels.iter().all_unique()
        };
        let unsound = variables.into_iter().find(|variable| !is_sound(variable));
        unsound.map_or(Ok(()), |variable| Err(DataFault::BadLevels(variable.name.clone())))
    }
}

impl AsRef<str> for Variable {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// A continuous variable lists no levels, while a discrete one lists them even if there are none yet.
impl Serialize for Variable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("name", &self.name)?;
        fields.serialize_entry("type", &self.kind)?;
        if !self.is_continuous() {
            fields.serialize_entry("levels", &self.levels)?;
        }
        if !self.cuts.is_empty() {
            fields.serialize_entry("cuts", &self.cuts)?;
        }
        fields.end()
    }
}
