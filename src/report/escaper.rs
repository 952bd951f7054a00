//! How the templates write every value, as askama.toml tells them to.

use std::fmt::{self, Write};

/// Keeps text as text, in an element or in double quotes. Askama's own escaper passes characters that XML forbids.
#[derive(Clone, Copy)]
pub(super) struct Markup;

impl askama::filters::Escaper for Markup {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        text.chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => out.write_char(char::REPLACEMENT_CHARACTER),
            _ => out.write_char(if letter.is_control() { ' ' } else { letter }),
        })
    }
}
