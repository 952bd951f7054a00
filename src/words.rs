//! Numbers, names and lists as people read them.

use std::borrow::Cow;

use itertools::Itertools;

/// A probability to two places. It never rounds to certainty, which no sample can give.
pub(crate) fn probability(p: f64) -> String {
    match p {
        _ if p >= 0.995 => ">0.99".into(),
        _ if p < 0.005 => "<0.01".into(),
        _ => format!("{p:.2}"),
    }
}

/// A p-value: "0.041", "3e-5" or "<1e-12".
pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..1e-12 => "<1e-12".into(),
        ..0.001 => format!("{p:.0e}"),
        _ => format!("{p:.3}"),
    }
}

/// A number to three digits, or to its whole part if that has more.
pub(crate) fn significant(value: f64) -> String {
    match 2.0 - value.abs().log10().floor() {
        places @ -8.0..=8.0 => format!("{value:.*}", places as usize),
        f64::INFINITY => "0".into(),
        _ => format!("{value:.2e}"),
    }
}

/// "1 edge", "2 edges".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub(crate) fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items = items.into_iter().collect_vec();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.as_ref().into(),
        Some((last, rest)) => format!("{} and {}", rest.iter().map(S::as_ref).join(", "), last.as_ref()),
    }
}

/// The same, cut short after `most` items: "a, b and 7 more".
pub(crate) fn short_list<S: AsRef<str>>(items: &[S], most: usize) -> String {
    if items.len() <= most.saturating_add(1) {
        return list(items);
    }
    format!("{} and {} more", items[..most].iter().map(S::as_ref).join(", "), items.len() - most)
}

/// Text on one line, without characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}

/// A name in double quotes, as Graphviz reads it.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", printable(name).replace('\\', "\\\\").replace('"', "\\\""))
}

/// "80,000".
pub(crate) fn grouped(number: impl ToString) -> String {
    let digits = number.to_string().chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}
