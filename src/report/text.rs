//! Text for a terminal: wrapped prose, lists and tables.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::dialect::Dialect;
use crate::remedy::Notes;
use crate::words::{grouped, printable};

/// The width to which prose is wrapped.
const WIDTH: usize = 100;
/// The most entries of one list. JSON has them all.
pub(super) const LISTED: usize = 40;

/// An answer that can be put in words. Its `Display` is its text in the library's own dialect.
pub trait Summary {
    /// Adds its words to the page.
    fn summarise(&self, page: &mut Page);

    /// Its text, with options and commands named as a front end names them.
    fn to_text(&self, dialect: &dyn Dialect) -> String {
        let mut page = Page { text: String::new(), dialect, width: WIDTH };
        self.summarise(&mut page);
        page.text
    }
}

/// Lines for a terminal.
pub struct Page<'a> {
    text: String,
    pub(crate) dialect: &'a dyn Dialect,
    width: usize,
}

/// Prose as lines of at most this width, but for any longer word.
pub(super) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut page = Page { text: String::new(), dialect: &(), width };
    page.paragraph(0, text);
    page.text.lines().map(Into::into).collect()
}

impl Page<'_> {
    /// Starts a section.
    pub(crate) fn heading(&mut self, text: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.wrap("", "", text.split(' '));
    }

    /// Adds prose, indented by `depth` steps.
    pub(crate) fn paragraph(&mut self, depth: usize, text: &str) {
        let indent = "  ".repeat(depth);
        self.wrap(&indent, &indent, text.split(' '));
    }

    /// Adds short entries, with commas between them. No line ends within one.
    pub(crate) fn run(&mut self, depth: usize, mut entries: Vec<String>) {
        entries.iter_mut().rev().skip(1).for_each(|entry| entry.push(','));
        let indent = "  ".repeat(depth);
        self.wrap(&indent, &indent, entries.into_iter());
    }

    /// The same for the first of them.
    pub(crate) fn entries(&mut self, entries: &[String], most: usize) {
        let shown = entries.len().min(most);
        self.run(1, entries[..shown].to_vec());
        self.rest(entries.len() - shown);
    }

    /// Adds an entry of a list, such as `- ` or `1. `.
    pub(crate) fn item(&mut self, depth: usize, bullet: &str, text: &str) {
        let first = "  ".repeat(depth) + &printable(bullet);
        self.wrap(&first, &" ".repeat(first.width()), text.split(' '));
    }

    /// Adds rows of cells, aligned by one `<` or `>` for each column.
    pub(crate) fn table(&mut self, alignment: &str, rows: &[Vec<String>]) {
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|c| c.width()).max();
        let widths = (0..alignment.len()).map(|column| width(column).unwrap_or(0)).collect_vec();
        for row in rows {
            let mut line = String::new();
            for ((cell, width), side) in row.iter().zip(&widths).zip(alignment.chars()) {
                let cell = printable(cell);
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if side == '<' { ["  ", &cell, &padding] } else { ["  ", &padding, &cell] });
            }
            self.text.extend([line.trim_end(), "\n"]);
        }
    }

    /// The same under a row of titles.
    pub(crate) fn titled_table<const N: usize>(
        &mut self,
        alignment: &str,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let rows = [titles.map(String::from)].into_iter().chain(rows);
        self.table(alignment, &rows.map(Vec::from).collect_vec());
    }

    /// Adds a list under a heading, unless it is empty.
    pub(crate) fn bullets(&mut self, heading: &str, entries: impl IntoIterator<Item = String>, most: usize) {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_some() {
            self.heading(heading);
            entries.by_ref().take(most).for_each(|entry| self.item(1, "- ", &entry));
            self.rest(entries.count());
        }
    }

    /// Says how many entries of a list were left out, if any were.
    pub(crate) fn rest(&mut self, left_out: usize) {
        if left_out > 0 {
            let (more, json) = (grouped(left_out), self.dialect.json());
            self.paragraph(1, &format!("... and {more} more; {json} lists them all."));
        }
    }

    pub(crate) fn notes(&mut self, notes: &Notes) {
        self.bullets("Notes", self.dialect.notes(notes), LISTED);
    }

    fn wrap(&mut self, first: &str, later: &str, words: impl Iterator<Item: AsRef<str>>) {
        self.text.push_str(first);
        let mut column = first.width();
        for (index, word) in words.enumerate() {
            let word = printable(word.as_ref());
            if index > 0 && column + 1 + word.width() > self.width {
                self.text.extend(["\n", later]);
                column = later.len();
            } else if index > 0 {
                self.text.push(' ');
                column += 1;
            }
            self.text.push_str(&word);
            column += word.width();
        }
        self.text.push('\n');
    }
}
