//! Cutting a block of text into records and cells.
//!
//! A line with spaces or quotes is fed to the `csv` crate's parser a cell at a time, so that the spaces before each can
//! be skipped: R's tables and typed ones have them, and a quote after a space would otherwise not count.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use crate::data::cell::unguard;
use crate::data::infer::QUOTED_NA;

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// Whole records, with their cells one after another.
pub(super) struct Grid {
    text: String,
    /// Where each cell starts, and last where the text ends.
    bounds: Vec<u32>,
    pub records: Vec<Record>,
    /// The line after the last record.
    pub next_line: u64,
    /// The bytes of the block that the records took. The next record, if any, has a quote that is not closed.
    pub taken: usize,
    /// Whether more text could close that quote.
    pub is_cut_short: bool,
    /// Whether it ends the file.
    pub is_last: bool,
}

/// One row of the file.
#[derive(Clone, Copy)]
pub(super) struct Record {
    first: usize,
    len: usize,
    pub line: u64,
    /// The line breaks inside its cells.
    pub breaks: u64,
    /// Whether it starts with a quote.
    pub is_quoted: bool,
}

/// Splits the blocks of one file. Its parser's tables are built once.
pub(super) struct Splitter {
    /// For quotes that are doubled, and for those that a backslash escapes, as in R's tables.
    parsers: [Reader; 2],
    separator: u8,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let parser = |escape| {
            ReaderBuilder::new()
                .delimiter(separator)
                .terminator(Terminator::Any(b'\n'))
                .escape(escape)
                .build()
        };
        Self { parsers: [None, Some(b'\\')].map(parser), separator }
    }

    /// Splits text that ends in a line feed, and starts a record on this line.
    pub fn split(&mut self, block: &str, mut line: u64) -> Grid {
        self.parsers.iter_mut().for_each(Reader::reset);
        let ([parser, escaping], separator) = (&mut self.parsers, self.separator);
        // Each replacement keeps the length. Pasted text is aligned with no-break spaces.
        let block: Cow<str> = match separator {
            SPACES => block.replace('\t', " ").replace('\u{a0}', "  ").into(),
            _ => block.into(),
        };
        let bytes = block.as_bytes();
        let (mut text, mut bounds, mut records) = (vec![0; bytes.len()], vec![0], Vec::new());
        let (mut at, mut end, mut taken, mut first, mut breaks) = (0, 0, 0, 0, 0);
        let (mut is_cut_short, mut ends, has_backslash) = (false, Vec::new(), block.contains('\\'));
        while at < bytes.len() {
            at += bytes[at..]
                .iter()
                .take_while(|&&byte| byte == b' ' || byte == b'\t' && separator != b'\t')
                .count();
            if bytes[at] == b'\n' {
                at += 1;
                bounds.extend((separator != SPACES).then_some(end as u32));
            } else if bounds.len() == first + 1
                && separator != SPACES
                && let Some(len) = memchr::memchr3(b'\n', b'"', b' ', &bytes[at..])
                && bytes[at + len] == b'\n'
            {
                ends.resize(ends.len().max(len + 1), 0);
                let (_, read, written, cells) = parser.read_record(&bytes[at..], &mut text[end..], &mut ends);
                bounds.extend(ends[..cells].iter().map(|cell_end| (end + cell_end) as u32));
                (at, end) = (at + read, end + written);
            } else {
                let closes = |escape: u8| closes(&bytes[at..], escape, separator);
                let is_escaped = has_backslash && bytes[at] == b'"' && !closes(b'"') && closes(b'\\');
                let parser = if is_escaped { &mut *escaping } else { &mut *parser };
                let (outcome, read, mut written) = parser.read_field(&bytes[at..], &mut text[end..]);
                let ReadFieldResult::Field { record_end } = outcome else {
                    is_cut_short = true;
                    break;
                };
                if bytes[at] == b'"' {
                    let raw = bytes[at..at + read - 1].trim_ascii_end();
                    let inner_breaks = memchr::memchr_iter(b'\n', raw).count() as u64;
                    let cell = &text[end..][..written];
                    let amended: Option<Cow<[u8]>> = match raw.ends_with(b"\"") {
                        false if inner_breaks > 0 => break,
                        // Such as `"5" disk`, whose quotes are part of the text.
                        false => Some(raw.into()),
                        // Only its quotes are escaped.
                        true if is_escaped => Some(
                            String::from_utf8_lossy(&raw[1..raw.len() - 1])
                                .replace("\\\"", "\"")
                                .into_bytes()
                                .into(),
                        ),
                        true if cell.trim_ascii() == b"NA" => Some(QUOTED_NA.as_bytes().into()),
                        true => cell
                            .contains(&b'\'')
                            .then(|| unguard(&String::from_utf8_lossy(cell)).into_bytes().into()),
                    };
                    if let Some(cell) = amended {
                        written = cell.len();
                        text[end..][..written].copy_from_slice(&cell);
                    }
                    breaks += inner_breaks;
                }
                (at, end) = (at + read, end + written);
                bounds.push(end as u32);
                if !record_end {
                    continue;
                }
            }
            let is_quoted = bytes[taken] == b'"';
            records.push(Record { first, len: bounds.len() - 1 - first, line, breaks, is_quoted });
            (line, breaks, first, taken) = (line + 1 + breaks, 0, bounds.len() - 1, at);
        }
        text.truncate(end);
        let text = String::from_utf8(text).expect("only ASCII marks were removed from UTF-8");
        Grid { text, bounds, records, next_line: line, taken, is_cut_short, is_last: false }
    }
}

/// Whether the quoted cell that starts this text ends on its line, if `escape` before a quote keeps it open.
fn closes(text: &[u8], escape: u8, separator: u8) -> bool {
    let mut rest = &text[1..];
    loop {
        rest = match rest {
            [first, b'"', rest @ ..] if *first == escape => rest,
            [b'"', next, ..] => return [separator, b'\n', b' '].contains(next),
            [] | [b'\n', ..] => return false,
            [_, rest @ ..] => rest,
        }
    }
}

impl Grid {
    /// One column's cells, which may end in spaces. Every record must reach it.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.records.iter().map(move |record| self.cell(record.first + column))
    }

    /// A record's cells, trimmed.
    pub fn cells(&self, record: Record) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.raw(record).map(|cell| if cell == QUOTED_NA { "NA" } else { cell.trim() })
    }

    pub fn raw(&self, record: Record) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (record.first..record.first + record.len).map(|at| self.cell(at))
    }

    #[inline]
    fn cell(&self, at: usize) -> &str {
        &self.text[self.bounds[at] as usize..self.bounds[at + 1] as usize]
    }
}
