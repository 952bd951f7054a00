//! The user's say on each column.

use rustc_hash::FxHashMap;

use super::Cells;
use super::kind::FEW_NUMBERS;
use crate::data::limits::MAX_LEVELS;
use crate::data::names::{quote, tidy};
use crate::data::notation::{Blanks, Notation};
use crate::data::{DataFault, ReadOptions, UnknownNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Choice {
    Infer,
    Ignore,
    Discrete,
    Continuous,
}

/// The choice for each of `names`. Ignoring a column wins over giving it a type.
pub(in crate::data) fn choices(names: &[String], options: &ReadOptions) -> Result<Vec<Choice>, DataFault> {
    let known: Vec<&String> = names.iter().filter(|name| !name.is_empty()).collect();
    let mut chosen = FxHashMap::default();
    for (option, given, choice) in [
        ("--discrete", &options.discrete, Choice::Discrete),
        ("--continuous", &options.continuous, Choice::Continuous),
        ("--ignore", &options.ignore, Choice::Ignore),
    ] {
        let given = rejoin(given, &known);
        UnknownNames::check(&given, &known).map_err(|names| DataFault::Unknown { option, names })?;
        for name in given {
            if chosen.insert(name.clone(), choice) == Some(Choice::Discrete) && choice == Choice::Continuous {
                let problem =
                    format!("{} is given to both --discrete and --continuous; keep one", quote(&name));
                return Err(DataFault::Invalid(problem));
            }
        }
    }
    Ok(names.iter().map(|name| chosen.get(name).copied().unwrap_or(Choice::Infer)).collect())
}

/// Mends the names with commas that a list on the command line has cut apart.
fn rejoin(mut given: &[String], known: &[&String]) -> Vec<String> {
    let with_commas: Vec<_> = known.iter().filter(|name| name.contains(',')).collect();
    let mut names = Vec::new();
    while !given.is_empty() {
        let joined = |parts: usize| tidy(&given[..parts].join(","));
        let is_known = |&parts: &usize| with_commas.iter().any(|name| ***name == joined(parts));
        let parts = (2..=given.len().min(8)).rev().find(is_known).unwrap_or(1);
        names.extend(Some(joined(parts)).filter(|name| !name.is_empty()));
        given = &given[parts..];
    }
    names
}

impl Choice {
    /// An empty store for a column's cells, unless the column is ignored.
    pub fn cells(self, notation: Notation, options: &ReadOptions, expected_rows: usize) -> Option<Cells> {
        let few = if self == Self::Discrete { MAX_LEVELS } else { FEW_NUMBERS };
        (self != Self::Ignore)
            .then(|| Cells::new(notation, Blanks::new(&options.file.missing), few, expected_rows))
    }
}
