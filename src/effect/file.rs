//! Reading the columns that an estimate needs, as discovery read them.

use std::path::Path;

use super::{Effect, EffectError, identify};
use crate::data::{self, DataError, DataFault, ReadOptions, Variable, VariableKind};
use crate::discover::Discovery;

/// [`effect`](super::effect) on a file, whose columns get the types that they have in `result`.
/// The result's other columns may be absent, and nothing in them can be in the way.
pub fn effect_from_file(
    result: &Discovery,
    path: &Path,
    options: &ReadOptions,
    of: &str,
    on: &str,
) -> Result<Effect, EffectError> {
    let effect = identify(result, of, on)?;
    let (needed, mut options) = (effect.columns(), options.clone());
    let mut unneeded = Vec::new();
    for Variable { name, kind, .. } in &result.variables {
        let names = match kind {
            _ if !needed.contains(&name.as_str()) => &mut unneeded,
            VariableKind::Continuous => &mut options.continuous,
            VariableKind::Discrete => &mut options.discrete,
        };
        names.push(name.clone());
    }
    let ignored = result.set_aside.iter().filter(|column| column.is_ignored());
    unneeded.extend(ignored.map(|column| column.name.clone()));
    let read = |unneeded: &[String]| {
        data::read(path, &ReadOptions { ignore: [&options.ignore, unneeded].concat(), ..options.clone() })
    };
    let mut data = read(&unneeded);
    // Standard input cannot be read twice.
    if let Some(absent) = absent_columns(&data).filter(|_| path != "-") {
        if let Some(name) = absent.iter().find(|name| needed.contains(name)) {
            return Err(EffectError::MissingColumn(name.to_string()));
        }
        unneeded.retain(|name| !absent.contains(&name.as_str()));
        data = read(&unneeded);
    }
    effect.estimated_from(result, &data?)
}

fn absent_columns<T>(read: &Result<T, DataError>) -> Option<Vec<&str>> {
    match &read.as_ref().err()?.fault {
        DataFault::Unknown { names, .. } => {
            Some(names.unknown.iter().map(|(name, _)| name.as_str()).collect())
        }
        _ => None,
    }
}
