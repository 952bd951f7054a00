//! Cutting a block of text into records and cells.
//!
//! Blocks are split apart from each other, so in parallel. Unlike a CSV library, this also takes runs of spaces
//! as a separator and spaces before a quote, as R's and hand-typed tables have them.

use std::ops::Range;

use memchr::{memchr, memchr2_iter, memrchr2};

use crate::data::DataFault;

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';
/// Follows a block's text, so that sixteen bytes can be loaded from the start of any cell.
pub(super) const PADDING: &str = "                 ";

/// A fault, and its line within the block, counted from 1.
pub(super) type BlockFault = (u32, DataFault);

/// A block of text with the places of its cells.
#[derive(Default)]
pub(in crate::data) struct Grid {
    text: String,
    spans: Vec<Range<u32>>,
    pub(super) records: Vec<Record>,
    /// The number of line ends in the block.
    pub(super) lines: u32,
    /// What stopped the splitting before the block's end.
    pub(super) fault: Option<BlockFault>,
}

/// One row of the file.
#[derive(Clone, Copy)]
pub(super) struct Record {
    first: u32,
    pub len: u32,
    /// Within the block, counted from 1.
    pub line: u32,
}

/// A cell's text, untrimmed.
#[derive(Clone, Copy)]
pub(in crate::data) struct Cell<'a> {
    block: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn text(self) -> &'a str {
        &self.block[self.start..self.end]
    }

    /// The cell's length, and the block from its start on, which is at least 17 bytes.
    #[inline]
    pub fn padded(self) -> (usize, &'a [u8]) {
        (self.end - self.start, &self.block.as_bytes()[self.start..])
    }

    /// A number that only cells with this very text have, if the text is shorter than eight bytes.
    #[inline]
    pub fn key(self) -> Option<u64> {
        let (len, bytes) = self.padded();
        if len >= 8 {
            return None;
        }
        let marker = 1 << (8 * len);
        Some(u64::from_le_bytes(*bytes.first_chunk()?) & (marker - 1) | marker)
    }
}

impl Grid {
    pub(super) fn new(block: Vec<u8>, separator: u8) -> Self {
        match text(block) {
            Ok(text) => Self::of_text(text, separator),
            Err(fault) => Self { fault: Some(fault), ..Self::default() },
        }
    }

    pub(super) fn of_text(mut text: String, separator: u8) -> Self {
        // Text pasted from a page is often aligned with no-break spaces.
        if separator == SPACES && text.contains('\u{a0}') {
            text = text.replace('\u{a0}', " ");
        }
        if !text.ends_with(['\n', '\r']) {
            text.push('\n');
        }
        let mut grid = Self { spans: Vec::with_capacity(text.len() / 3), ..Self::default() };
        if separator != SPACES && memchr(b'"', text.as_bytes()).is_none() {
            grid.split_plain(text.as_bytes(), separator);
        } else {
            let unescaped = grid.split_quoted(&text, separator);
            text.push_str(&unescaped);
        }
        text.push_str(PADDING);
        Self { text, ..grid }
    }

    /// The number of records.
    #[inline]
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// The cell in this place. Every record must reach that column.
    #[inline]
    pub fn at(&self, row: usize, column: usize) -> Cell<'_> {
        self.cell(&self.spans[self.records[row].first as usize + column])
    }

    /// A record's cells, trimmed.
    pub(super) fn cells(
        &self,
        record: Record,
    ) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.spans[record.first as usize..][..record.len as usize]
            .iter()
            .map(|span| self.cell(span).text().trim())
    }

    #[inline]
    fn cell(&self, span: &Range<u32>) -> Cell<'_> {
        Cell { block: &self.text, start: span.start as usize, end: span.end as usize }
    }

    /// Ends the record that began on `line` with the cells since the last one.
    fn end_record(&mut self, line: u32) {
        let first = self.records.last().map_or(0, |last| last.first + last.len);
        self.records.push(Record { first, len: self.spans.len() as u32 - first, line });
        self.lines += 1;
    }

    /// Without quotes, every separator and line end closes a cell; they are found 64 bytes at a time.
    fn split_plain(&mut self, bytes: &[u8], separator: u8) {
        let (chunks, tail) = bytes.as_chunks::<64>();
        let mut last = [0; 64];
        last[..tail.len()].copy_from_slice(tail);
        let mut start = 0;
        for (offset, chunk) in (0..).step_by(64).zip(chunks.iter().chain([&last])) {
            let mut ends = cell_ends(chunk, separator);
            while ends != 0 {
                let end = offset + ends.trailing_zeros();
                ends &= ends - 1;
                let byte = bytes[end as usize];
                if byte == separator {
                    self.spans.push(start..end);
                } else if byte == b'\r' || end == 0 || bytes[end as usize - 1] != b'\r' {
                    self.spans.push(start..end);
                    self.end_record(self.lines + 1);
                }
                start = end + 1;
            }
        }
    }

    /// The general case. Returns the text of the cells with escaped quotes, which belongs after `text`.
    fn split_quoted(&mut self, text: &str, separator: u8) -> String {
        let bytes = text.as_bytes();
        let skip = |from: usize, skipped: &dyn Fn(u8) -> bool| {
            from + bytes[from..].iter().take_while(|&&b| skipped(b)).count()
        };
        let mut unescaped = String::new();
        let (mut at, mut line) = (0, 1);
        while at < bytes.len() {
            let start = skip(at, &|byte| is_padding(byte, separator));
            let mut span = None;
            at = start;
            if bytes[start] == b'"' {
                let close = closing_quote(bytes, start, separator);
                let inner = &text[start + 1..close.unwrap_or(start + 1)];
                let breaks = line_ends(inner.as_bytes());
                at = close.map_or(start, |close| close + 1);
                let is_whole = ends_cell(bytes[at], separator)
                    || ends_cell(bytes[skip(at, &|byte| is_padding(byte, separator))], separator);
                if close.is_none() || breaks > 0 && !is_whole {
                    let problem = "a quote is opened and never closed; close it, or remove it";
                    self.fault = Some((self.lines + 1, DataFault::Layout(problem.into())));
                    break;
                }
                self.lines += breaks;
                if is_whole && inner.contains('"') {
                    let from = text.len() + unescaped.len();
                    unescaped
                        .push_str(&inner.replace(if separator == SPACES { "\\\"" } else { "\"\"" }, "\""));
                    span = Some(from..text.len() + unescaped.len());
                } else if is_whole {
                    span = Some(start + 1..at - 1);
                }
            }
            at += bytes[at..].iter().take_while(|&&byte| !ends_cell(byte, separator)).count();
            let span = span.unwrap_or(start..at);
            if separator != SPACES || at > start {
                self.spans.push(span.start as u32..span.end as u32);
            }
            if matches!(bytes[at], b'\n' | b'\r') {
                at += usize::from(bytes[at..].starts_with(b"\r\n"));
                self.end_record(line);
                line = self.lines + 1;
            }
            at += 1;
        }
        unescaped
    }
}

/// A bit for each byte that is the separator or ends a line.
#[inline]
fn cell_ends(chunk: &[u8; 64], separator: u8) -> u64 {
    let mut flags = [0; 64];
    for index in 0..64 {
        flags[index] =
            u8::from((chunk[index] == separator) | (chunk[index] == b'\n') | (chunk[index] == b'\r'));
    }
    let mut bits = 0;
    for &eight in flags.as_chunks().0.iter().rev() {
        // The product gathers the low bits of eight bytes in its top byte.
        bits = bits << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    }
    bits
}

#[inline]
fn ends_cell(byte: u8, separator: u8) -> bool {
    byte == separator || byte == b'\n' || byte == b'\r' || (separator == SPACES && byte == b'\t')
}

fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' || (byte == b'\t' && separator != b'\t')
}

/// Within quotes, a quote is doubled or, in R's space-separated tables, follows a backslash.
fn closing_quote(bytes: &[u8], open: usize, separator: u8) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let at = from + bytes[from..].iter().position(|&byte| byte == b'"')?;
        if separator == SPACES && bytes[at - 1] == b'\\' {
            from = at + 1;
        } else if bytes.get(at + 1) == Some(&b'"') {
            from = at + 2;
        } else {
            return Some(at);
        }
    }
}

fn line_ends(bytes: &[u8]) -> u32 {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u32
}

/// Where the last row that is surely whole ends, in text that starts at a row.
pub(super) fn last_row_end(bytes: &[u8], separator: u8) -> Option<usize> {
    // A carriage return at the very end may be half of a line end.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let (mut from, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &bytes[from..]).map(|at| from + at);
        let unquoted = &bytes[from..quote.unwrap_or(bytes.len())];
        end = memrchr2(b'\n', b'\r', unquoted).map(|at| from + at + 1).or(end);
        let Some(quote) = quote else { return end };
        let mut before =
            bytes[..quote].iter().rev().filter(|&&byte| separator == SPACES || !is_padding(byte, separator));
        from = match before.next().is_none_or(|&byte| ends_cell(byte, separator)) {
            true => match closing_quote(bytes, quote, separator) {
                Some(close) => close + 1,
                None => return end,
            },
            false => quote + 1,
        };
    }
}

/// The bytes as text, or the line of the first one that is not UTF-8.
pub(super) fn text(bytes: Vec<u8>) -> Result<String, BlockFault> {
    String::from_utf8(bytes).map_err(|error| {
        let line = line_ends(&error.as_bytes()[..error.utf8_error().valid_up_to()]) + 1;
        let problem = "the text is not UTF-8; save it as \"CSV UTF-8\", or name its encoding, as in \
                       --encoding windows-1252 (Excel's in Western Europe and the Americas)";
        (line, DataFault::Layout(problem.into()))
    })
}
