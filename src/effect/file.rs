//! Reading the columns that an estimate needs, as discovery read them.

use super::error::EffectError;
use super::identify::identify;
use crate::data::{Choice, ReadOptions, Variable};
use crate::discover::Discovery;

/// How to read the data for [`effect`](super::effect): the columns that it needs get the types that they have in
/// `result`. Its other columns may be absent, and nothing in them can be in the way.
pub fn reading(
    result: &Discovery,
    of: &str,
    on: &str,
    mut options: ReadOptions,
) -> Result<ReadOptions, EffectError> {
    let effect = identify(result, of, on)?;
    let needed = effect.columns();
    let choice = |variable: &Variable| {
        if needed.contains(&variable.name.as_str()) { variable.choice() } else { Choice::Ignore }
    };
    options
        .remembered
        .extend(result.variables.iter().map(|variable| (variable.name.clone(), choice(variable))));
    let ignored = result.set_aside.iter().filter(|column| column.is_ignored());
    options.remembered.extend(ignored.map(|column| (column.name.clone(), Choice::Ignore)));
    Ok(options)
}
