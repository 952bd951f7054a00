//! A place in a text that is being parsed.

use super::GraphFileError;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub rest: &'a str,
    /// The characters that count as white space too.
    blanks: &'static [char],
    /// What opens a comment. `/*` runs to `*/`, and any other to the end of the line.
    comments: [&'static str; 2],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, blanks: &'static [char], comments: [&'static str; 2]) -> Self {
        Self { text, rest: text.trim_start_matches('\u{feff}'), blanks, comments }
    }

    /// Passes over white space and comments.
    pub fn skip(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || self.blanks.contains(&c));
            let after = match self.comments.into_iter().find(|mark| self.rest.starts_with(mark)) {
                None => return,
                Some("/*") => self.rest.split_once("*/"),
                Some(_) => self.rest.split_once(['\n', '\r']),
            };
            self.rest = after.map_or("", |(_, rest)| rest);
        }
    }

    /// Passes this symbol, if it comes next.
    pub fn take(&mut self, symbol: &str) -> bool {
        self.skip();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    pub fn is_at_end(&mut self) -> bool {
        self.skip();
        self.rest.is_empty()
    }

    /// Passes a run of such letters, if one starts right here.
    pub fn run_of(&mut self, belongs: impl Fn(char) -> bool) -> Option<String> {
        let (run, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        (!run.is_empty()).then(|| run.into())
    }

    /// The start of the next word, for a message.
    pub fn found(&self) -> Option<String> {
        Some(self.rest.split_whitespace().next()?.chars().take(20).collect())
    }

    pub fn error(&self, problem: impl Into<String>) -> GraphFileError {
        let line = 1 + self.text[..self.text.len() - self.rest.len()].matches('\n').count();
        GraphFileError::Syntax { line, problem: problem.into() }
    }
}
