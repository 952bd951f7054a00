//! Users' text inside HTML, SVG and R's files.

use crate::words::printable;

/// Text that stays text in an element or a quoted attribute. XML forbids control characters.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ if letter.is_control() => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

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
