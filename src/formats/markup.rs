//! Users' text inside R's files.

use crate::words::printable;

/// A name in double quotes. `read.table` and dagitty keep a backslash as it is, so one is doubled only where it
/// would escape what follows.
pub(crate) fn quoted_for_r(name: &str) -> String {
    let name = printable(name);
    let mut text = String::from('"');
    for (at, letter) in name.char_indices() {
        let escapes = || name[at + 1..].chars().next().is_none_or(|next| "\"\\".contains(next));
        text.extend((letter == '"' || letter == '\\' && escapes()).then_some('\\'));
        text.push(letter);
    }
    text + "\""
}
