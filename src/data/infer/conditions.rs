//! The columns that say what was done to each row, and are no variables.

use itertools::Itertools;

use super::sheet::{Draft, Sheet};
use crate::data::regimes::means_observed;
use crate::data::{Choice, Column, DO_COLUMN, DataError, DataFault, MISSING, Regimes, Values};

/// What those columns hold. The targets are positions in `names`.
pub(super) struct Conditions {
    pub names: Vec<String>,
    pub regimes: Option<Regimes>,
    pub contexts: Option<Column>,
}

impl Sheet {
    /// Takes those columns out, and refuses any other that names targets.
    pub(super) fn take_conditions(&mut self) -> Result<Conditions, DataError> {
        let (drafts, reading) = (&self.drafts, &self.origin.reading);
        let place = |name: &str| drafts.iter().position(|draft| draft.name == name && draft.cells.is_some());
        let usual =
            || place(DO_COLUMN).filter(|&at| drafts[at].choice == Choice::Infer && may_list(at, drafts));
        let targets = reading.do_column.as_deref().map_or_else(usual, place);
        let context = reading.context.as_deref().and_then(place).filter(|&at| Some(at) != targets);
        let is_stray = |&at: &usize| {
            ![targets, context].contains(&Some(at))
                && drafts[at].choice == Choice::Infer
                && names_targets(at, drafts)
        };
        if let Some(at) = (0..drafts.len()).find(is_stray) {
            return Err(DataFault::NamesTargets(drafts[at].name.clone()).into());
        }
        let column =
            |at: usize| labels(&drafts[at]).ok_or_else(|| DataFault::NoLabels(drafts[at].name.clone()));
        let mut names = drafts.iter().map(|draft| draft.name.clone()).collect_vec();
        let read = |at: usize| {
            Regimes::read(names.iter().map(String::as_str).collect(), at, &column(at)?, &self.origin)
        };
        let (regimes, contexts) = (targets.map(read).transpose()?, context.map(column).transpose()?);
        targets.map(|at| names.remove(at));
        for at in targets.into_iter().chain(context).sorted().rev() {
            self.drafts.remove(at);
        }
        Ok(Conditions { names, regimes, contexts })
    }
}

fn labels(draft: &Draft) -> Option<Column> {
    Some(Column { name: draft.name.clone(), values: draft.cells.as_ref()?.to_labels()? })
}

/// The positions of the columns that a label lists, if it lists only columns.
fn listed(label: &str, drafts: &[Draft]) -> Option<Vec<usize>> {
    label
        .split(['+', ',', ';'])
        .map(|name| drafts.iter().position(|draft| draft.name == name.trim()))
        .collect()
}

/// Whether the column holds names or numbers of columns, and not, say, dissolved oxygen.
fn may_list(at: usize, drafts: &[Draft]) -> bool {
    let Some(Values::Discrete { levels, codes }) = labels(&drafts[at]).map(|column| column.values) else {
        return false;
    };
    let is_number = |label: &String| label.parse().is_ok_and(|number: usize| number <= drafts.len());
    // A lone label among blanks can be no variable, but it can be a misspelt target.
    levels.len() == 1 && codes.contains(&MISSING)
        || !levels.is_empty() && levels.iter().all(|label| is_number(label) || means_observed(label))
        || levels.iter().any(|label| listed(label, drafts).is_some())
}

/// Whether every label names other columns, which are not just its own indicators.
fn names_targets(at: usize, drafts: &[Draft]) -> bool {
    let words = drafts[at].cells.iter().flat_map(|cells| cells.words());
    if words.filter(|word| !means_observed(word)).map(|word| listed(word, drafts).is_some()).all_equal_value()
        != Ok(true)
    {
        return false;
    }
    let Some(Values::Discrete { levels, codes }) = labels(&drafts[at]).map(|column| column.values) else {
        return false;
    };
    let varies_elsewhere =
        |level: usize, target: usize| match labels(&drafts[target]).map(|column| column.values) {
            Some(Values::Discrete { codes: theirs, .. }) => {
                let elsewhere = codes
                    .iter()
                    .zip(theirs)
                    .filter(|&(&own, theirs)| usize::from(own) != level && theirs != MISSING);
                !elsewhere.map(|(_, theirs)| theirs).all_equal()
            }
            _ => true,
        };
    let mut named =
        levels.iter().enumerate().filter_map(|(level, label)| Some((level, listed(label, drafts)?)));
    named.any(|(level, targets)| {
        targets.into_iter().any(|target| target != at && varies_elsewhere(level, target))
    })
}
