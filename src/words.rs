//! Numbers, lists and tables as people read them.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

/// The width to which prose is wrapped.
const WIDTH: usize = 100;

/// A probability to two places. It never rounds to certainty, which no sample can give.
pub(crate) fn probability(p: f64) -> String {
    match p {
        _ if p >= 0.995 => ">0.99".into(),
        _ if p < 0.005 => "<0.01".into(),
        _ => format!("{p:.2}"),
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
    if items.len() <= most + 1 {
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

/// Lines for a terminal.
#[derive(Default)]
pub(crate) struct Page(String);

impl Page {
    /// Starts a section.
    pub fn heading(&mut self, text: &str) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.wrap("", "", text.split(' '));
    }

    /// Adds prose, indented by `depth` steps.
    pub fn paragraph(&mut self, depth: usize, text: &str) {
        let indent = "  ".repeat(depth);
        self.wrap(&indent, &indent, text.split(' '));
    }

    /// Adds short entries with commas between them. No line ends within one.
    pub fn entries(&mut self, depth: usize, entries: &[String]) {
        let indent = "  ".repeat(depth);
        let comma = |at: usize| if at + 1 < entries.len() { "," } else { "" };
        self.wrap(&indent, &indent, entries.iter().enumerate().map(|(at, entry)| entry.clone() + comma(at)));
    }

    /// Adds an entry of a list, such as `- ` or `1. `.
    pub fn item(&mut self, depth: usize, bullet: &str, text: &str) {
        let first = "  ".repeat(depth) + &printable(bullet);
        self.wrap(&first, &" ".repeat(first.width()), text.split(' '));
    }

    /// Adds rows of cells, aligned by one `<` or `>` for each column.
    pub fn table(&mut self, alignment: &str, rows: &[Vec<String>]) {
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|c| c.width()).max();
        let widths = (0..alignment.len()).map(|column| width(column).unwrap_or(0)).collect_vec();
        for row in rows {
            let mut line = String::new();
            for ((cell, width), side) in row.iter().zip(&widths).zip(alignment.chars()) {
                let cell = printable(cell);
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if side == '<' { ["  ", &cell, &padding] } else { ["  ", &padding, &cell] });
            }
            self.0.extend([line.trim_end(), "\n"]);
        }
    }

    /// The text.
    pub fn finish(self) -> String {
        self.0
    }

    fn wrap(&mut self, first: &str, later: &str, words: impl Iterator<Item: AsRef<str>>) {
        self.0.push_str(first);
        let mut column = first.width();
        for (index, word) in words.enumerate() {
            let word = printable(word.as_ref());
            if index > 0 && column + 1 + word.width() > WIDTH {
                self.0.extend(["\n", later]);
                column = later.len();
            } else if index > 0 {
                self.0.push(' ');
                column += 1;
            }
            self.0.push_str(&word);
            column += word.width();
        }
        self.0.push('\n');
    }
}
