//! Typing and screening all the columns of a sheet.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::codes;
use super::conditions::Conditions;
use super::kind::{self, Judged, Typed};
use super::labels::Label;
use super::sheet::{Draft, Sheet};
use crate::data::dataset::{check_distinct, check_enough};
use crate::data::notes::{Guess, Guessed, SetAside, Skipped, Unusable};
use crate::data::{Column, DataError, Dataset, screen};
use crate::remedy::Notes;

impl Sheet {
    /// Types and screens the columns.
    pub fn infer(mut self) -> Result<Dataset, DataError> {
        let Conditions { names, regimes, contexts } = self.take_conditions()?;
        let Self { mut drafts, mut origin } = self;
        let is_unnamed = |draft: &Draft| {
            draft.name.is_empty() && draft.cells.as_ref().is_some_and(|cells| cells.entries.len() > 1)
        };
        origin.skipped.extend(drafts.iter().positions(is_unnamed).map(|at| Skipped::Unnamed(at + 1)));
        drafts.retain(|draft| !draft.name.is_empty());
        check_distinct(drafts.iter().filter(|draft| draft.cells.is_some()).map(|draft| &draft.name))?;

        let judge = |Draft { name, choice, cells }| {
            let verdict = cells
                .map_or(Ok(Judged::SetAside(Unusable::Ignored)), |cells| kind::judge(&name, cells, choice));
            (name, verdict)
        };
        let (mut kept, mut set_aside, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for (name, verdict) in drafts.into_par_iter().map(judge).collect::<Vec<_>>() {
            match verdict {
                Ok(Judged::Keep(typed)) => kept.push((name, typed)),
                Ok(Judged::SetAside(reason)) => set_aside.push(reason.of(&name)),
                Err((row, fault)) => faults.push((row, name, fault)),
            }
        }
        if let Some((row, _, fault)) = faults.into_iter().min_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1))) {
            return Err(origin.error(row, fault));
        }
        set_aside.extend(take_labels(&mut kept));

        let copies =
            screen::table(&kept.iter().map(|(name, typed)| (name.as_str(), &typed.values)).collect_vec())?;
        kept.retain(|(name, _)| copies.iter().all(|copy| copy.name != *name));
        set_aside.extend(copies);
        set_aside.sort_by(|a, b| a.name.cmp(&b.name));
        set_aside.dedup();
        check_enough(kept.len(), &set_aside)?;

        codes::settle(&mut kept);
        let notes = notes(&kept);
        let columns =
            kept.into_iter().map(|(name, typed)| Column { name, values: typed.values }).collect_vec();
        let table = Dataset::screened(columns, set_aside, notes, origin);
        Ok(table.with_conditions(regimes, &names, contexts)?.without_empty_rows())
    }
}

/// Removes the identifiers and dates among the columns of numbers.
fn take_labels(kept: &mut Vec<(String, Typed)>) -> Vec<SetAside> {
    let row_numbers = kept.iter().filter(|(_, typed)| typed.label == Some(Label::RowNumber)).count();
    let holds_ranks = row_numbers > 1 && 2 * row_numbers > kept.len();
    let mut set_aside = Vec::new();
    kept.retain(|(name, typed)| {
        let reason = match typed.label {
            None => return true,
            Some(Label::RowNumber) if holds_ranks => return true,
            Some(Label::RowNumber) => Unusable::RowNumbers,
            Some(Label::Identifier) => Unusable::Identifier,
            Some(Label::Date) => Unusable::Dates,
        };
        set_aside.push(reason.of(name));
        false
    });
    set_aside
}

fn notes(kept: &[(String, Typed)]) -> Notes {
    let mut names = BTreeMap::<Guess, Vec<&String>>::new();
    for (name, typed) in kept {
        typed.guesses.iter().for_each(|&guess| names.entry(guess).or_default().push(name));
    }
    names.into_iter().map(|(guess, names)| Guessed(guess, names.into_iter().sorted().collect())).collect()
}
