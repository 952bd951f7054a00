//! Writing CSV in which text stays text.
//!
//! What a spreadsheet would run gets an apostrophe before it. The cell is then put in quotes, which tell that apostrophe
//! from a user's own when it is read again.

use std::borrow::Cow;

use itertools::Itertools;

/// Where a spreadsheet may start a new cell, whatever our own separator and quotes.
const BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

/// Whether a spreadsheet would run this text as a formula, or [`unguard`] would shorten it.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches(['\'', '"', ' ']);
    bare.starts_with(['\t', '\r'])
        || bare.starts_with(['=', '+', '-', '@']) && bare.len() > 1 && !bare.parse().is_ok_and(f64::is_finite)
}

fn guard(text: &str) -> String {
    text.split_inclusive(BREAKS).flat_map(|part| [if needs_guard(part) { "'" } else { "" }, part]).collect()
}

/// Undoes [`guard`].
pub(crate) fn unguard(text: &str) -> String {
    let parts = text.split_inclusive(BREAKS);
    parts.map(|part| part.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(part)).collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The text as a cell that is read back as it is.
pub(crate) fn spell(text: &str) -> Cow<'_, str> {
    let is_plain = !text.contains(BREAKS) && !text.contains([',', '"']) && !needs_guard(text);
    if is_plain && text != "NA" && !super::read::is_comment(text) {
        text.into()
    } else {
        quoted(&guard(text)).into()
    }
}

/// The same for a file that is matched to known names and levels, and so needs no quotes around an apostrophe.
pub(crate) fn spell_known(text: &str) -> Cow<'_, str> {
    if needs_guard(text) && !text.contains(BREAKS) && !text.contains([',', '"']) {
        guard(&unguard(text)).into()
    } else {
        spell(text)
    }
}

/// Joins rows, the first being the header, into CSV.
pub(crate) fn to_csv<R: IntoIterator<Item: AsRef<str>>>(
    rows: impl IntoIterator<Item = R>,
    spell: fn(&str) -> Cow<'_, str>,
) -> String {
    let line = |row: R| row.into_iter().map(|cell| spell(cell.as_ref()).into_owned()).join(",") + "\n";
    rows.into_iter().map(line).collect()
}
