//! The user's say on each column.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::DataFault;
use super::names::{UnknownNames, nearest_name, tidy};
use super::options::{Choice, ReadOptions, Selection};
use crate::remedy::Setting;

/// The choice for each of `names`. Ignoring a column wins over giving it a type.
pub(super) fn choices(names: &[String], options: &ReadOptions) -> Result<Vec<Choice>, DataFault> {
    let known: Vec<&String> = names.iter().filter(|name| !name.is_empty()).collect();
    let mut chosen = FxHashMap::default();
    for (option, given, choice) in [
        (Setting::Discrete, &options.discrete, Choice::Discrete),
        (Setting::Continuous, &options.continuous, Choice::Continuous),
        (Setting::Ignore, &options.ignore, Choice::Ignore),
    ] {
        let given = rejoin(given, &known);
        UnknownNames::check(&given, &known).map_err(|names| DataFault::Unknown(option, names))?;
        for name in given {
            if chosen.insert(name.clone(), choice) == Some(Choice::Discrete) && choice == Choice::Continuous {
                return Err(DataFault::BothTypes(name));
            }
        }
    }
    if let Some(Selection { needed, optional }) = &options.selection {
        if let Some(name) = needed.iter().find(|name| !names.contains(name)) {
            return Err(DataFault::NoSuchColumn(name.clone(), nearest_name(name, &known).map(Into::into)));
        }
        let selected: FxHashSet<_> = needed.iter().chain(optional).collect();
        let others = names.iter().filter(|name| !selected.contains(name));
        chosen.extend(others.map(|name| (name.clone(), Choice::Ignore)));
    }
    for (option, given) in [(Setting::DoColumn, &options.do_column), (Setting::Context, &options.context)] {
        // New rows for an earlier result may be plain observations.
        if options.selection.is_none() {
            UnknownNames::check(given, &known).map_err(|names| DataFault::Unknown(option, names))?;
        }
        chosen.extend(given.clone().map(|name| (name, Choice::Condition)));
    }
    for (option, given) in [(Setting::Group, &options.group), (Setting::Time, &options.time)] {
        let given = rejoin(given, &known);
        UnknownNames::check(&given, &known).map_err(|names| DataFault::Unknown(option, names))?;
        chosen.extend(given.into_iter().map(|name| (name, Choice::Infer)));
    }
    for (name, choice) in &options.remembered {
        chosen.entry(name.clone()).or_insert(*choice);
    }
    Ok(names.iter().map(|name| chosen.get(name).copied().unwrap_or(Choice::Infer)).collect())
}

/// Mends the names with commas that a list on the command line has cut apart.
pub(crate) fn rejoin(mut given: &[String], known: &[&String]) -> Vec<String> {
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
