//! Columns that label the rows instead of measuring them: row numbers and dates. Only their cells tell, never their names.

use itertools::Itertools;

use super::calendar;

/// Why a column of numbers is a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Date,
    /// A column of ranks would pass for one too.
    RowNumber,
}

/// `is_varied` says that the column has more than a few distinct values.
pub(super) fn of_numbers(numbers: &[f64], is_varied: bool) -> Option<Label> {
    let observed = || numbers.iter().copied().filter(|x| !x.is_nan());
    if observed().any(|x| x.fract() != 0.0) {
        return None;
    }
    if is_varied && calendar::unpacked(numbers).is_some() {
        return Some(Label::Date);
    }
    let are_distinct =
        |most| observed().take(most).map(f64::to_bits).sorted_unstable().tuple_windows().all(|(a, b)| a != b);
    // Measurements this crowded would tie ten times on average (the birthday problem); these never do.
    let (low, high) = observed().minmax().into_option()?;
    let (count, range) = (observed().count() as f64, high - low + 1.0);
    let is_crowded = count * (count - 1.0) / (2.0 * range) > 10.0 || count == range && count >= 8.0;
    (is_crowded && are_distinct(4_096) && are_distinct(usize::MAX)).then_some(Label::RowNumber)
}

/// Whether nearly all of a column's distinct words are dates or times of day.
pub(super) fn are_dates(texts: &[&str]) -> bool {
    // A few of these may be ratios or ranges, such as 1:20 or 2010-12, unless they have three parts or name a month.
    let is_plain = |text: &str| {
        let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
        text.len() > 5
            && (runs > 2
                || text.split(|c: char| !c.is_alphabetic()).any(|word| calendar::month(word).is_some()))
    };
    let is_date = |text: &&&str| {
        (texts.len() > super::cells::FEW_NUMBERS || is_plain(text))
            && calendar::readings(text).iter().any(|own| !own.is_nan())
    };
    !texts.is_empty() && 10 * texts.iter().filter(is_date).count() >= 9 * texts.len()
}
