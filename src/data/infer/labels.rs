//! Columns that label the rows instead of measuring them: identifiers and dates.

use itertools::Itertools;

use super::calendar;

/// Words in a name that may mean a date.
const EVENTS: [&str; 12] = [
    "day",
    "visit",
    "born",
    "birth",
    "admission",
    "admitted",
    "discharge",
    "enrolled",
    "created",
    "seen",
    "datum",
    "fecha",
];
/// A name that ends in one of these is an identifier's.
const KEYS: [&str; 8] = ["id", "uuid", "guid", "identifier", "seqn", "zip", "zipcode", "postcode"];
/// So is one of these, alone or before "number" and the like.
const UNITS: [&str; 7] = ["subject", "subj", "patient", "participant", "respondent", "record", "row"];
/// And one of these, if no value repeats.
const COUNTERS: [&str; 7] = ["index", "no", "nr", "case", "obs", "key", "serial"];

/// Why a column of numbers is a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Date,
    /// By its name.
    Identifier,
    /// By its values alone, as a column of ranks would be too.
    RowNumber,
}

/// `is_varied` says that the column has more than a few distinct values.
pub(super) fn of_numbers(name: &str, numbers: &[f64], is_varied: bool) -> Option<Label> {
    let observed = || numbers.iter().copied().filter(|x| !x.is_nan());
    let words = words(name);
    let names_date =
        words.iter().any(|word| ["date", "datetime", "timestamp", "dob"].contains(&word.as_str()));
    // A spreadsheet's count of days since 1900, or a count of seconds since 1970.
    if names_date && observed().all(|x| (10_000.0..80_000.0).contains(&x) || x > 1e8) {
        return Some(Label::Date);
    }
    // Seconds or milliseconds since 1970, which no duration reaches.
    let names_time = words.iter().any(|word| ["time", "ts", "epoch", "created"].contains(&word.as_str()));
    if names_time && observed().all(|x| (6e8..4e9).contains(&x) || (6e11..4e12).contains(&x)) {
        return Some(Label::Date);
    }
    // With a weaker hint in the name, the days must lie between 1970 and 2050.
    let hints_date = words.iter().any(|word| EVENTS.contains(&word.as_str()));
    if hints_date && observed().all(|x| (25_569.0..54_789.0).contains(&x) && x.fract() == 0.0) {
        return Some(Label::Date);
    }
    if observed().any(|x| x.fract() != 0.0) {
        return None;
    }
    if (is_varied || names_date) && observed().all(is_packed_date) {
        return Some(Label::Date);
    }
    let are_distinct =
        |most| observed().take(most).map(f64::to_bits).sorted_unstable().tuple_windows().all(|(a, b)| a != b);
    let is_distinct = || are_distinct(4_096) && are_distinct(usize::MAX);
    let is_counter = matches!(&words[..], [word] if COUNTERS.contains(&word.as_str()));
    if names_identifier(name) && (is_varied || is_distinct()) || is_counter && is_distinct() {
        return Some(Label::Identifier);
    }
    // Measurements this crowded would tie ten times on average (the birthday problem); these never do.
    let (low, high) = observed().minmax().into_option()?;
    let (count, range) = (observed().count() as f64, high - low + 1.0);
    let is_crowded = count * (count - 1.0) / (2.0 * range) > 10.0 || count == range && count >= 8.0;
    (is_crowded && is_distinct()).then_some(Label::RowNumber)
}

pub(super) fn names_identifier(name: &str) -> bool {
    match &words(name).iter().map(String::as_str).collect_vec()[..] {
        [.., last] if KEYS.contains(last) => true,
        ["id", ..] | ["zip" | "postal", "code"] => true,
        [unit] | [unit, "no" | "nr" | "num" | "number" | "code"] => UNITS.contains(unit),
        _ => false,
    }
}

/// A name's words in lower case, parted at punctuation and in `camelCase`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, character) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        if before.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Such as 20240131.
fn is_packed_date(number: f64) -> bool {
    let digits = number as u64;
    (1900..2100).contains(&(digits / 10_000))
        && (1..=12).contains(&(digits / 100 % 100))
        && (1..=31).contains(&(digits % 100))
}

/// Whether nearly all of a column's distinct words are dates or times of day.
pub(super) fn are_dates(texts: &[&str]) -> bool {
    // A few of these may be ratios or ranges, such as 1:20 or 2010-12.
    let is_varied = texts.len() > super::cells::FEW_NUMBERS;
    let dates = texts.iter().filter(|text| is_date(text) || is_varied && is_month_or_time(text)).count();
    dates > 0 && 10 * dates >= 9 * texts.len()
}

/// The lengths of the runs of digits in a text.
fn digit_runs(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|&len| len > 0).collect()
}

fn is_date(text: &str) -> bool {
    if text.len() > 40 || !text.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let day = text.split([' ', 'T']).next().unwrap_or(text);
    let marks = day.chars().filter(|c| !c.is_ascii_digit()).collect_vec();
    let is_numeric = matches!(marks[..], ['-', '-'] | ['/', '/'] | ['.', '.'] | ['年', '月', '日'])
        && matches!(digit_runs(day)[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4]);
    let has_year = matches!(digit_runs(text)[..], [4, ..] | [1 | 2, 2 | 4, ..] | [2]);
    is_numeric
        || has_year && text.split(|c: char| !c.is_alphabetic()).any(|word| calendar::month(word).is_some())
}

fn is_month_or_time(text: &str) -> bool {
    let text = text.trim_end_matches(['A', 'P', 'M', 'a', 'p', 'm', ' ']);
    let mark = text.chars().find(|c| !c.is_ascii_digit());
    let shape = (mark, &digit_runs(text)[..]);
    !text.contains(char::is_alphabetic)
        && matches!(shape, (Some(':'), [1 | 2, 2, ..]) | (Some('-' | '/'), [4, 2] | [1 | 2, 4]))
}
