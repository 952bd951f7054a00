//! From columns of cells to a table of typed columns, with the rest set aside.

mod cells;
mod choices;
mod codes;
mod kind;
mod labels;
mod part;
mod raw;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::names::{check_distinct, list};
use super::{Column, DataError, DataFault, Dataset, MISSING, SetAside, Values, screen};
pub(super) use cells::Cells;
use cells::Entry;
pub(super) use choices::{Choice, choices};
use kind::{Guess, Typed, Verdict};
use labels::Label;
pub use raw::{RawCells, RawColumn};

pub(super) const IGNORED: &str = "ignored on request";
pub(super) const CONSTANT: &str = "constant";

/// A column whose cells have all arrived, unless it is ignored.
pub(super) struct Draft {
    pub name: String,
    pub choice: Choice,
    pub cells: Option<Cells>,
}

/// Types and screens the columns. `line` gives a row's place for messages.
pub(super) fn assemble(
    mut drafts: Vec<Draft>,
    line: impl Fn(usize) -> u64,
    mut file_notes: Vec<String>,
) -> Result<Dataset, DataError> {
    for (position, draft) in drafts.iter().enumerate().filter(|(_, draft)| draft.name.is_empty()) {
        if draft.cells.as_ref().is_some_and(|cells| cells.entries.len() > 1) {
            file_notes
                .push(format!("column {} has no name and was left out, as row names are", position + 1));
        }
    }
    drafts.retain(|draft| !draft.name.is_empty());
    check_distinct(drafts.iter().filter(|draft| draft.cells.is_some()).map(|draft| &draft.name))?;
    check_observed(&drafts)?;

    let judge = |Draft { name, choice, cells }| {
        let verdict =
            cells.map_or(Ok(Verdict::SetAside(IGNORED.into())), |cells| kind::judge(&name, cells, choice));
        (name, verdict)
    };
    let (mut kept, mut set_aside, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for (name, verdict) in drafts.into_par_iter().map(judge).collect::<Vec<_>>() {
        match verdict {
            Ok(Verdict::Keep(typed)) => kept.push((name, typed)),
            Ok(Verdict::SetAside(reason)) => set_aside.push(SetAside { name, reason }),
            Err((row, fault)) => faults.push((row, name, fault)),
        }
    }
    if let Some((row, _, fault)) = faults.into_iter().min_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1))) {
        return Err(DataError { file: None, line: row.map(line), fault });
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
    let mut columns =
        kept.into_iter().map(|(name, typed)| Column { name, values: typed.values }).collect_vec();
    drop_empty_rows(&mut columns);
    Ok(Dataset::screened(columns, set_aside, notes, file_notes))
}

pub(super) fn check_enough(variables: usize, set_aside: &[SetAside]) -> Result<(), DataFault> {
    let reasons =
        set_aside.iter().take(10).map(|column| format!("{} ({})", list([&column.name]), column.reason));
    let problem = match (variables, set_aside.len()) {
        (2.., _) => return Ok(()),
        (0, 1) | (_, 0) => {
            "only one column was found; if there are more, give the --separator between them".to_owned()
        }
        _ => format!(
            "fewer than two columns are left to analyse, after setting aside {}",
            reasons.format(", ")
        ),
    };
    Err(DataFault::Invalid(problem))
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
            Some(Label::RowNumber) => "an identifier: it numbers the rows",
            Some(Label::Identifier) => "an identifier, by its name and its values",
            Some(Label::Date) => "dates or times",
        };
        set_aside.push(SetAside { name: name.clone(), reason: reason.into() });
        false
    });
    set_aside
}

/// Refuses a table whose `do` column says that variables were set: such rows are no observations.
fn check_observed(drafts: &[Draft]) -> Result<(), DataFault> {
    let is_column = |name: &str| drafts.iter().any(|draft| draft.name == name.trim());
    let lists_columns =
        |entry: &Entry| matches!(entry, Entry::Word { text, .. } if text.split('+').all(is_column));
    match drafts.iter().find(|draft| draft.name == "do" && draft.choice == Choice::Infer) {
        Some(Draft { cells: Some(cells), .. }) if cells.entries.iter().any(lists_columns) => {
            let problem = "the column \"do\" lists variables that were set, and this command needs rows \
                           that were \
                           only observed; keep those rows, and give the others to `bccd resolve`";
            Err(DataFault::Invalid(problem.into()))
        }
        _ => Ok(()),
    }
}

fn notes(kept: &[(String, Typed)]) -> crate::remedy::Notes {
    let mut names = BTreeMap::<Guess, Vec<&String>>::new();
    for (name, typed) in kept {
        typed.guesses.iter().for_each(|&guess| names.entry(guess).or_default().push(name));
    }
    let note = |(guess, names): (Guess, Vec<&String>)| {
        let names = list(names.into_iter().sorted());
        match guess {
            Guess::Codes => format!(
                "The few whole numbers in {names} are read as categories; --continuous reads them as a scale."
            ),
            Guess::Unordered => format!(
                "The few whole numbers in {names} are read as categories, since other columns do not rise \
                 or fall with them; --continuous reads them as a scale."
            ),
            Guess::Scale => format!(
                "The few whole numbers in {names} are read as a scale; --discrete reads them as categories."
            ),
            Guess::NumbersAndWords => format!(
                "The numbers and words in {names} are read as categories; if a word means that a cell is \
                 missing, give it to --missing."
            ),
            Guess::MergedSpellings => format!(
                "Categories of {names} that differ only in case or a full stop are joined; --discrete keeps \
                 them apart."
            ),
            Guess::RareLevels => format!(
                "A category has fewer than 5 rows in {names}, which is too few to learn much about it."
            ),
            Guess::MissingCode(code) => {
                format!(
                    "{code} stands far from the other values in {names}; if it marks missing cells, give \
                     --missing={code}."
                )
            }
        }
    };
    names.into_iter().map(note).collect()
}

/// A row in which nothing was observed is no observation.
fn drop_empty_rows(columns: &mut [Column]) {
    let is_missing = |values: &Values, row: usize| match values {
        Values::Continuous(numbers) => numbers[row].is_nan(),
        Values::Discrete { codes, .. } => codes[row] == MISSING,
    };
    let rows = 0..columns.first().map_or(0, |column| column.values.len());
    let is_empty = rows.map(|row| columns.iter().all(|column| is_missing(&column.values, row))).collect_vec();
    if !is_empty.contains(&true) {
        return;
    }
    for column in columns {
        let mut is_empty = is_empty.iter();
        match &mut column.values {
            Values::Continuous(numbers) => numbers.retain(|_| is_empty.next() == Some(&false)),
            Values::Discrete { codes, .. } => codes.retain(|_| is_empty.next() == Some(&false)),
        }
    }
}
