//! What one column is, judged from its cells alone.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::cells::{Cells, Entry, FEW_NUMBERS, Store};
use super::labels::{self, Label};
use crate::data::limits::{Limit, MAX_LEVELS};
use crate::data::missing::{is_missing_number, is_usual};
use crate::data::names::usual_spellings;
use crate::data::notation::{Notation, is_list, is_number};
use crate::data::notes::{Guess, Unusable};
use crate::data::{Choice, DataFault, MISSING, Values};

/// Up to this many distinct whole numbers are categories.
const MAX_CODES: usize = 4;
/// Past this many categories, a column is set aside unless the user asks for it.
const MAX_INFERRED_LEVELS: usize = 100;
/// A category with fewer rows is pointed out.
pub(super) const RARE: usize = 5;

/// A column's type, or the reason why it has none.
pub(super) enum Judged {
    Keep(Typed),
    SetAside(Unusable<'static>),
}

pub(super) struct Typed {
    pub values: Values,
    pub guesses: Vec<Guess>,
    /// The same cells as categories, if they are a few whole numbers and might be either.
    pub as_categories: Option<Values>,
    pub label: Option<Label>,
}

/// A fault, and the row at which it shows.
pub(super) type RowFault = (Option<usize>, DataFault);

/// A distinct word, the row where it first stands, and its number of cells.
struct Word<'a> {
    text: &'a str,
    first_row: usize,
    count: usize,
}

/// The spellings of the missing cells that it finds are added to the `blanks`. An experiment `set` it in some rows.
pub(super) fn judge(
    name: &str,
    mut cells: Cells,
    choice: Choice,
    set: &[usize],
    blanks: &mut BTreeSet<String>,
) -> Result<Judged, RowFault> {
    let codes = cells.take_codes(set).iter().map(f64::to_string).collect_vec();
    let words = cells.words().filter(|word| is_missing_number(word)).map(String::from).collect_vec();
    let is_doubtful =
        |word: &String| is_usual(word) && !cells.blanks.was_denied(word) && cells.written.declared.is_none();
    let doubtful = words.iter().map(is_doubtful).collect_vec();
    let blank = cells.blanks.clone();
    let mut judged = by_cells(name, cells, choice)?;
    if let Judged::Keep(Typed { values, guesses, .. }) = &mut judged {
        for (word, is_doubtful) in words.into_iter().zip(doubtful) {
            match values {
                Values::Discrete { levels, .. } if levels.contains(&word) => {
                    guesses.extend(is_doubtful.then_some(Guess::LooksMissing(word)))
                }
                _ => blanks.extend([word]),
            }
        }
        guesses.extend(codes.iter().cloned().map(Guess::MissingCode));
        blanks.extend(codes);
        guesses.extend(blank.possible_code(values).map(|code| Guess::PossibleCode(code.to_string())));
    }
    Ok(judged)
}

fn by_cells(name: &str, cells: Cells, choice: Choice) -> Result<Judged, RowFault> {
    let counts = cells.counts();
    let entries = || cells.entries.iter().zip(counts.iter().copied()).filter(|&(_, count)| count > 0);
    let word = |(entry, count)| match entry {
        &Entry::Word { ref text, first_row } => Some(Word { text, first_row, count }),
        _ => None,
    };
    let all_words = entries().filter_map(word).collect_vec();
    let numeric_cells =
        cells.len().saturating_sub(counts[0] + all_words.iter().map(|word| word.count).sum::<usize>());
    let words = all_words.iter().filter(|word| !is_missing_number(word.text)).collect_vec();
    let word_cells: usize = words.iter().map(|word| word.count).sum();
    let is_coded = matches!(cells.store, Store::Coded(_));

    let Some(first) = words.first() else {
        return match numeric_cells {
            0 => categories(name, &cells, &counts, choice, Vec::new()),
            _ if choice == Choice::Discrete && !is_coded => Err((None, Limit::Levels(name.into()).into())),
            _ => Ok(numbers(cells, &counts, choice)),
        };
    };
    let stray = || {
        Err((
            Some(first.first_row),
            DataFault::NotANumber { column: name.into(), cell: first.text.into(), may_be_category: is_coded },
        ))
    };
    match choice {
        Choice::Continuous => return stray(),
        Choice::Discrete if is_coded => return categories(name, &cells, &counts, choice, Vec::new()),
        Choice::Discrete => return Err((None, Limit::Levels(name.into()).into())),
        _ if is_coded && word_cells >= RARE && words.iter().all(|word| is_list(word.text)) => {
            return categories(name, &cells, &counts, choice, vec![Guess::Lists]);
        }
        _ if cells.written.notation != Notation::Labels && words.iter().all(|word| is_number(word.text)) => {
            return stray();
        }
        _ => {}
    }
    let is_mostly_words = word_cells >= numeric_cells;
    if is_mostly_words && labels::are_dates(&words.iter().map(|word| word.text).collect_vec()) {
        return Ok(Judged::SetAside(Unusable::Dates));
    }
    if is_coded {
        // Among a few recurring numbers, a frequent word is one more category, as in 1, 2, 3+.
        let distinct_numbers = entries().filter(|(entry, _)| matches!(entry, Entry::Number(_))).count();
        let is_level =
            word_cells >= 3 && 20 * word_cells >= numeric_cells && numeric_cells >= 2 * distinct_numbers;
        let guesses = if is_mostly_words { Vec::new() } else { vec![Guess::NumbersAndWords] };
        return if is_mostly_words || is_level {
            categories(name, &cells, &counts, choice, guesses)
        } else {
            stray()
        };
    }
    if words.len() > FEW_NUMBERS && 10 * word_cells > numeric_cells {
        return Ok(Judged::SetAside(Unusable::FreeText));
    }
    stray()
}

/// A column of numbers, in which every word is a missing cell.
fn numbers(cells: Cells, counts: &[usize], choice: Choice) -> Judged {
    let number = |entry: &Entry| if let Entry::Number(number) = *entry { Some(number) } else { None };
    let (mut guesses, mut scale) = (Vec::new(), None);
    let is_varied = !matches!(cells.store, Store::Coded(_));
    let mut numbers = match cells.store {
        Store::Coded(ref codes) => {
            let seen = cells.entries.iter().zip(counts).enumerate().filter(|(_, (_, count))| **count > 0);
            let seen = seen.filter_map(|(code, (entry, &count))| Some((number(entry)?, code, count)));
            let seen = seen.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            if seen.len() == 1 {
                return Judged::SetAside(Unusable::Constant);
            }
            let levels = || seen.iter().map(|&(number, code, _)| (number.to_string(), vec![code]));
            let as_categories = || recode(codes, counts.len(), levels());
            let is_whole = seen.iter().all(|level| level.0.fract() == 0.0);
            let recurs = seen.iter().map(|level| level.2).sum::<usize>() >= 2 * seen.len();
            let is_code = choice == Choice::Infer && is_whole && recurs;
            if choice == Choice::Discrete
                || choice == Choice::Infer && seen.len() == 2
                || is_code && seen.len() <= MAX_CODES
            {
                guesses.extend((is_code && seen.len() > 2).then_some(Guess::Codes));
                guesses.extend(seen.iter().any(|level| level.2 < RARE).then_some(Guess::RareLevels));
                return Judged::Keep(Typed {
                    values: as_categories(),
                    guesses,
                    as_categories: None,
                    label: None,
                });
            }
            guesses.extend(is_code.then_some(Guess::Scale));
            scale = is_code.then(as_categories);
            cells.to_numbers().unwrap_or_default()
        }
        Store::Dense(numbers) => numbers,
        Store::Overflowed(_) => Vec::new(),
    };
    if cells.entries.iter().any(|entry| matches!(entry, Entry::Word { .. })) {
        numbers.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = f64::NAN);
    }
    let label = labels::of_numbers(&numbers, is_varied).filter(|_| choice == Choice::Infer);
    Judged::Keep(Typed { values: Values::Continuous(numbers), guesses, as_categories: scale, label })
}

fn categories(
    name: &str,
    cells: &Cells,
    counts: &[usize],
    choice: Choice,
    mut guesses: Vec<Guess>,
) -> Result<Judged, RowFault> {
    let Store::Coded(codes) = &cells.store else { return Ok(Judged::SetAside(Unusable::FreeText)) };
    let (mut numbers, mut words) = (Vec::new(), Vec::new());
    for (code, entry) in cells.entries.iter().enumerate().filter(|&(code, _)| counts[code] > 0) {
        match entry {
            Entry::Missing => {}
            Entry::Number(number) => numbers.push((*number, code)),
            Entry::Word { text, .. } => words.push((text.clone(), vec![code])),
        }
    }
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    if cells.written.declared.is_none() {
        words.sort();
    }
    if choice == Choice::Infer
        && let Some(merged) = merge_spellings(&words, counts)
    {
        words = merged;
        guesses.push(Guess::MergedSpellings);
    }
    let levels =
        numbers.into_iter().map(|(number, code)| (number.to_string(), vec![code])).chain(words).collect_vec();
    let observed = codes.len() - counts[0];
    let rarely_repeats = levels.len() > FEW_NUMBERS && 2 * levels.len() > observed;
    Ok(match levels.len() {
        0 => Judged::SetAside(Unusable::Empty),
        1 => Judged::SetAside(Unusable::Constant),
        many if choice == Choice::Discrete && many > MAX_LEVELS => {
            return Err((None, Limit::Levels(name.into()).into()));
        }
        many if choice == Choice::Infer
            && (many > MAX_INFERRED_LEVELS || rarely_repeats || many == observed && many > 2) =>
        {
            Judged::SetAside(Unusable::Unrepeated { values: many, cells: observed })
        }
        _ => {
            let is_rare = |(_, codes): &Level| codes.iter().map(|&code| counts[code]).sum::<usize>() < RARE;
            guesses.extend(levels.iter().any(is_rare).then_some(Guess::RareLevels));
            let values = recode(codes, counts.len(), levels.into_iter());
            Judged::Keep(Typed { values, guesses, as_categories: None, label: None })
        }
    })
}

/// A category's name, and the entries that spell it.
type Level = (String, Vec<usize>);

/// The levels with their spellings joined, or `None` if nothing joins.
fn merge_spellings(words: &[Level], counts: &[usize]) -> Option<Vec<Level>> {
    let counted = words.iter().map(|(text, codes)| (text.as_str(), counts[codes[0]])).collect_vec();
    let groups =
        usual_spellings(&counted)?.into_iter().zip(words.iter().map(|word| word.1[0])).into_group_map();
    Some(groups.into_iter().map(|(usual, codes)| (words[usual].0.clone(), codes)).sorted().collect())
}

fn recode(codes: &[u16], entries: usize, levels: impl Iterator<Item = Level>) -> Values {
    let mut new_codes = vec![MISSING; entries];
    let name = |(position, (name, old_codes)): (usize, Level)| {
        old_codes.into_iter().for_each(|old| new_codes[old] = position as u16);
        name
    };
    let levels = levels.enumerate().map(name).collect();
    Values::Discrete { levels, codes: codes.iter().map(|&code| new_codes[usize::from(code)]).collect() }
}
