//! Users' text inside other tools' files.

use rustc_hash::FxHashSet;

use crate::words::printable;

/// The names as a format can hold them. One that is changed gets `_` after it until it is like no other.
pub(super) fn renamed(names: &[String], legal: impl Fn(&str) -> String) -> Vec<String> {
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    let rename = |name: &String| {
        let mut changed = legal(name);
        while changed != *name && !taken.insert(changed.clone()) {
            changed.push('_');
        }
        changed
    };
    names.iter().map(rename).collect()
}

/// A name in double quotes. `read.table` keeps a backslash as it is, so one is doubled only where it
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
