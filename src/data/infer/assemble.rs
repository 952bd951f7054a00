//! Typing and screening all the columns of a sheet.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::cells::{Cells, FEW_NUMBERS};
use super::codes;
use super::conditions::Conditions;
use super::kind::{self, Judged, Typed};
use super::labels::{Label, are_dates};
use super::panel::{Columns, Found};
use super::sheet::{Draft, Sheet};
use crate::data::dataset::{check_distinct, check_enough};
use crate::data::notes::{Dependence, Guess, Guessed, SetAside, Skipped, Unusable};
use crate::data::{Column, DataError, DataFault, Dataset, Reading, Values, rejoin, screen};
use crate::remedy::Notes;

impl Sheet {
    /// Types and screens the columns.
    pub fn infer(mut self) -> Result<Dataset, DataError> {
        if self.is_symmetric() {
            return Err(DataFault::LooksLikeMatrix.into());
        }
        self.remember();
        let Conditions { names, regimes, contexts } = self.take_conditions()?;
        let Self { mut drafts, mut origin } = self;
        let is_unnamed = |draft: &Draft| {
            draft.name.is_empty() && draft.cells.as_ref().is_some_and(|cells| cells.entries.len() > 1)
        };
        origin.skipped.extend(drafts.iter().positions(is_unnamed).map(|at| Skipped::Unnamed(at + 1)));
        drafts.retain(|draft| !draft.name.is_empty());
        check_distinct(drafts.iter().filter(|draft| draft.cells.is_some()).map(|draft| &draft.name))?;

        let header = drafts.iter().map(|draft| &draft.name).collect_vec();
        let Reading { group, time, .. } = &origin.reading;
        let said =
            Reading { group: rejoin(group, &header), time: rejoin(time, &header), ..origin.reading.clone() };
        let is_wordy = |name: &String, cells: &Cells| {
            let words = cells.words().take(FEW_NUMBERS + 1).collect_vec();
            words.len() > FEW_NUMBERS
                || are_dates(&words)
                || !words.is_empty() && said.row_columns().contains(name)
        };
        let texts = drafts.par_iter().filter(|_| !said.independent_rows).filter_map(
            |Draft { name, cells, .. }| {
                Some((name.clone(), cells.as_ref().filter(|cells| is_wordy(name, cells))?.to_texts()))
            },
        );
        let texts: Vec<_> = texts.collect();

        let judge = |Draft { name, choice, cells }| {
            let mut blanks = BTreeSet::new();
            let set = regimes
                .iter()
                .flat_map(|all| {
                    let is_target =
                        all.targets.iter().map(|set| set.iter().any(|&at| names[at] == name)).collect_vec();
                    all.of_row.iter().positions(move |&regime| is_target[regime as usize])
                })
                .collect_vec();
            let verdict = cells.map_or(Ok(Judged::SetAside(Unusable::Ignored)), |cells| {
                kind::judge(&name, cells, choice, &set, &mut blanks)
            });
            (name, verdict, blanks)
        };
        let (mut kept, mut set_aside, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for (name, verdict, blanks) in drafts.into_par_iter().map(judge).collect::<Vec<_>>() {
            origin.columns.entry(name.clone()).or_default().blanks.extend(blanks);
            match verdict {
                Ok(Judged::Keep(typed)) => kept.push((name, typed)),
                Ok(Judged::SetAside(reason)) => set_aside.push(reason.of(&name)),
                Err(_) if said.row_columns().chain(&origin.index).contains(&name) => {}
                Err((row, fault)) => faults.push((row, name, fault)),
            }
        }
        if let Some((row, _, fault)) = faults.into_iter().min_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1))) {
            return Err(origin.error(row, fault));
        }
        let rows = kept.first().map_or(0, |column| column.1.values.len());
        let has_conditions =
            contexts.is_some() || regimes.iter().flat_map(|all| &all.targets).any(|set| !set.is_empty());
        if said.says_dependent() && (said.independent_rows || has_conditions) {
            return Err(if has_conditions {
                DataFault::DependentConditions
            } else {
                DataFault::BothIndependent
            }
            .into());
        }
        let columns = Columns { typed: &kept, texts: &texts, rows };
        // New rows for an earlier result are read as that was.
        let found = (!said.independent_rows && rows > 0).then(|| columns.find(&said, origin.is_partial));
        let mut found = found.transpose().map_err(|(row, fault)| origin.error(row, fault))?.flatten();
        let mut dependence = Notes::default();
        if let Some(found) = found.take_if(|_| has_conditions) {
            dependence.push(Dependence::Ignored(found.columns().cloned().collect()));
        }
        if let Some(found) = &found {
            dependence.extend(found.guesses(&said));
            dependence
                .extend((found.order.len() < rows).then(|| Dependence::Unplaced(rows - found.order.len())));
            take_panel(found, &mut kept, &mut set_aside, &mut origin.reading);
            dependence.extend(take_totals(found, &mut kept));
        }
        kept.retain(|column| !origin.index.contains(&column.0));
        set_aside.retain(|column| column.places_rows() || !origin.index.contains(&column.name));
        set_aside.extend(take_labels(&mut kept));

        let copies =
            screen::table(&kept.iter().map(|(name, typed)| (name.as_str(), &typed.values)).collect_vec())?;
        kept.retain(|(name, _)| copies.iter().all(|copy| copy.name != *name));
        set_aside.extend(copies);
        set_aside.sort_by(|a, b| a.name.cmp(&b.name));
        set_aside.dedup();
        check_enough(kept.len(), &set_aside)?;

        codes::settle(&mut kept);
        let mut notes = notes(&kept);
        notes.append(&dependence);
        let columns =
            kept.into_iter().map(|(name, typed)| Column { name, values: typed.values }).collect_vec();
        let table = Dataset::screened(columns, set_aside, notes, origin);
        let table = table.with_conditions(regimes, &names, contexts)?;
        Ok(match found {
            Some(Found { order, panel, .. }) => table.retaining(&order).with_panel(Some(panel)),
            None => table,
        }
        .without_empty_rows())
    }
}

/// Removes the columns that place the rows, and remembers them for the next reading.
fn take_panel(
    found: &Found,
    kept: &mut Vec<(String, Typed)>,
    set_aside: &mut Vec<SetAside>,
    reading: &mut Reading,
) {
    kept.retain(|column| !found.columns().chain(&found.calendar).contains(&column.0));
    set_aside.retain(|column| !found.columns().contains(&column.name));
    set_aside.extend(found.columns().map(|name| Unusable::Placing.of(name)));
    set_aside.extend(found.calendar.iter().map(|name| Unusable::Calendar.of(name)));
    reading.group.clone_from(&found.panel.group);
    reading.time = found.panel.times.iter().flat_map(|times| times.columns.clone()).collect();
}

/// Puts their rises in place of running totals, which are all nearly functions of the time and so of each other.
fn take_totals(found: &Found, kept: &mut [(String, Typed)]) -> Option<Dependence<'static>> {
    let mut names = Vec::new();
    for (name, typed) in
        kept.iter_mut().filter(|column| matches!(column.1.label, None | Some(Label::RowNumber)))
    {
        if let Some(rises) = found.rises(&typed.values) {
            (typed.values, typed.label) = (Values::Continuous(rises), None);
            names.push(name.clone());
        }
    }
    names.sort();
    (!names.is_empty()).then_some(Dependence::Totals(names))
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
        typed.guesses.iter().for_each(|guess| names.entry(guess.clone()).or_default().push(name));
    }
    names.into_iter().map(|(guess, names)| Guessed(guess, names.into_iter().sorted().collect())).collect()
}
