//! A file as a stream of text, cut into blocks of whole rows.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use memchr::{memchr_iter, memrchr};

use super::split::{Grid, Splitter};
use super::workbook;
use crate::data::limits::{Limit, MAX_FILE_BYTES, MAX_ROW_BYTES, check_shape};
use crate::data::{DataError, DataFault, FileOptions};
use crate::progress::{self, Stage, Steps};
use crate::remedy::Notes;

/// The layout is judged from this many lines at the top.
pub(super) const HEAD_LINES: usize = 100;
/// The usual size of a block: small enough to stay in the cache while each column takes its cells.
const BLOCK_BYTES: usize = 64 << 10;

pub(super) struct Source {
    reader: Box<dyn Read>,
    /// Text read and not yet handed out, with a line feed for every line end.
    pending: Vec<u8>,
    /// The line on which it starts.
    line: u64,
    after_return: bool,
    finished: bool,
    bytes_read: u64,
    steps: Steps,
    /// The file's size, or 0 if it is not known.
    pub size: u64,
    /// The separator, where the user or the kind of file settles it.
    pub separator: Option<u8>,
    pub skipped: Notes,
}

impl Source {
    pub fn open(path: &Path, options: &FileOptions) -> Result<Self, DataFault> {
        let (mut reader, size): (Box<dyn Read>, u64) = match path == "-" {
            true => (Box::new(io::stdin()), 0),
            false => (Box::new(File::open(path)?), path.metadata()?.len()),
        };
        if size > MAX_FILE_BYTES {
            return Err(Limit::File.into());
        }
        let mut magic = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut magic)?;
        let whole = Cursor::new(magic.clone()).chain(reader);
        let mut separator = options.separator.map(ascii_separator).transpose()?;
        let mut skipped = Notes::default();
        let reader: Box<dyn Read> = match magic[..] {
            [b'P', b'K', 3, 4] => {
                separator = Some(workbook::SEPARATOR);
                Box::new(Cursor::new(workbook::sheet_as_text(
                    whole,
                    size,
                    options.sheet.as_deref(),
                    &mut skipped,
                )?))
            }
            _ if options.sheet.is_some() => return Err(DataFault::NoWorkbook),
            [0x1f, 0x8b, ..] => decode(MultiGzDecoder::new(whole), options)?,
            _ => decode(whole, options)?,
        };
        let (pending, steps) = (Vec::new(), progress::begin(Stage::Reading, size as usize));
        Ok(Self {
            reader,
            pending,
            line: 1,
            after_return: false,
            finished: false,
            bytes_read: 0,
            steps,
            size,
            separator,
            skipped,
        })
    }

    /// The first lines, which the first block will hold again.
    pub fn head(&mut self) -> Result<String, DataError> {
        let mut size = BLOCK_BYTES;
        let end = loop {
            let last = self.fill(size)?;
            match memchr_iter(b'\n', &self.pending).nth(HEAD_LINES - 1) {
                Some(end) => break end + 1,
                None if self.finished || size > MAX_ROW_BYTES => break last,
                None => size *= 2,
            }
        };
        // A stray NUL pads a cell in some exports; many of them mean that this is not 8-bit text.
        let start = &self.pending[..end.min(256)];
        if start.iter().filter(|&&byte| byte < b'\t').count() > 2 + start.len() / 16 {
            return Err(DataFault::Binary.into());
        }
        Ok(self.text(end)?.into())
    }

    /// The next whole rows: a block's worth, or `at_least` bytes if that is more.
    pub fn block(&mut self, splitter: &mut Splitter, at_least: usize) -> Result<Option<Grid>, DataError> {
        let mut size = at_least.max(BLOCK_BYTES);
        loop {
            let mut end = self.fill(size)?;
            // Some rows are held back, so that the closing ones are all in the last block.
            if !self.finished {
                end = memrchr(b'\n', &self.pending[..end - end / 4]).map_or(end, |last| last + 1);
            }
            let mut grid = splitter.split(self.text(end)?, self.line);
            grid.is_last = self.finished;
            if grid.taken > 0 || self.pending.is_empty() {
                self.pending.drain(..grid.taken);
                self.line = grid.next_line;
                // Blank lines count too, past a generous allowance, or a file of nothing else would never end.
                check_shape(self.line as usize / 4, 1)?;
                return Ok((grid.taken > 0).then_some(grid));
            }
            if self.finished || end > 0 && !grid.is_cut_short || size > MAX_ROW_BYTES {
                return Err(DataFault::OpenQuote.at(self.line));
            }
            size *= 2;
        }
    }

    fn text(&self, end: usize) -> Result<&str, DataError> {
        let line = |at: usize| self.line + memchr_iter(b'\n', &self.pending[..at]).count() as u64;
        str::from_utf8(&self.pending[..end]).map_err(|error| DataFault::NotUtf8.at(line(error.valid_up_to())))
    }

    /// Reads until so much is pending, and returns where its last whole line ends.
    fn fill(&mut self, size: usize) -> Result<usize, DataFault> {
        let (start, wanted) = (self.pending.len(), size.saturating_sub(self.pending.len()));
        if wanted > 0 && !self.finished {
            self.pending.reserve(wanted);
            let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.pending)?;
            (self.finished, self.bytes_read) = (read < wanted, self.bytes_read + read as u64);
            self.steps.take(read)?;
            self.unify_line_ends(start);
        }
        match memrchr(b'\n', &self.pending) {
            _ if self.bytes_read > MAX_FILE_BYTES => Err(Limit::File.into()),
            None if size > MAX_ROW_BYTES => Err(Limit::Row.into()),
            last => Ok(last.map_or(0, |last| last + 1)),
        }
    }

    fn unify_line_ends(&mut self, start: usize) {
        if self.after_return || self.pending[start..].contains(&b'\r') {
            for (index, line) in self.pending.split_off(start).split(|&byte| byte == b'\r').enumerate() {
                self.pending.extend((index > 0).then_some(b'\n'));
                self.pending.extend(
                    line.strip_prefix(b"\n").filter(|_| index > 0 || self.after_return).unwrap_or(line),
                );
                self.after_return = line.is_empty();
            }
        }
        if self.finished && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
    }
}

fn decode(bytes: impl Read + 'static, options: &FileOptions) -> Result<Box<dyn Read>, DataFault> {
    let find = |name: &str| {
        Encoding::for_label_no_replacement(name.as_bytes())
            .ok_or_else(|| DataFault::UnknownEncoding(name.into()))
    };
    let encoding = options.encoding.as_deref().map(find).transpose()?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes),
    ))
}

fn ascii_separator(separator: char) -> Result<u8, DataFault> {
    let usable = |byte: &u8| matches!(byte, b'\t' | b' ') || byte.is_ascii_punctuation() && *byte != b'"';
    u8::try_from(separator).ok().filter(usable).ok_or(DataFault::BadSeparator)
}
