//! A file as a stream of text, cut into blocks of whole rows.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{split, workbook};
use crate::data::limits::{MAX_FILE_BYTES, MAX_ROW_BYTES};
use crate::data::names::quote;
use crate::data::{DataError, DataFault, FileOptions};

/// The layout is judged from this many lines at the top.
pub(super) const HEAD_LINES: usize = 100;
/// The usual size of a block: small enough to stay in the cache while each column takes its cells.
const BLOCK_BYTES: usize = 64 << 10;

pub(in crate::data) struct Source {
    reader: Box<dyn Read>,
    /// Text read and not yet handed out.
    pending: Vec<u8>,
    finished: bool,
    bytes_read: u64,
    /// The file's size, or 0 if it is not known.
    pub size: u64,
    /// The separator, where the user or the kind of file settles it.
    pub separator: Option<u8>,
}

impl Source {
    pub fn open(path: &Path, options: &FileOptions) -> Result<Self, DataError> {
        let (mut reader, size): (Box<dyn Read>, u64) = if path == "-" {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path).map_err(DataFault::Io)?;
            let size = file.metadata().map_err(DataFault::Io)?.len();
            (Box::new(file), size)
        };
        check_size(size)?;
        let mut magic = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut magic).map_err(DataFault::Io)?;
        let whole = Cursor::new(magic.clone()).chain(reader);
        let mut separator = options.separator.map(ascii_separator).transpose()?;
        let reader: Box<dyn Read> = match magic[..] {
            [b'P', b'K', 3, 4] => {
                separator = Some(workbook::SEPARATOR);
                Box::new(Cursor::new(workbook::sheet_as_text(whole, size, options.sheet.as_deref())?))
            }
            _ if options.sheet.is_some() => {
                return Err(
                    DataFault::Layout("--sheet was given, but this is no xlsx workbook".into()).into()
                );
            }
            [0x1f, 0x8b, ..] => decode(MultiGzDecoder::new(whole), options)?,
            _ => decode(whole, options)?,
        };
        Ok(Self { reader, pending: Vec::new(), finished: false, bytes_read: 0, size, separator })
    }

    /// The first lines, which the first block will hold again.
    pub(super) fn head(&mut self) -> Result<String, DataError> {
        let mut size = BLOCK_BYTES;
        let end = loop {
            self.fill(size)?;
            let mut ends = memchr::memchr2_iter(b'\n', b'\r', &self.pending);
            let line_ends = ends.by_ref().filter(|&at| !self.pending[at..].starts_with(b"\r\n"));
            match line_ends.take(HEAD_LINES).enumerate().last() {
                Some((count, end)) if count + 1 == HEAD_LINES => break end + 1,
                _ if self.finished => break self.pending.len(),
                Some((_, end)) if size > MAX_ROW_BYTES => break end + 1,
                None if size > MAX_ROW_BYTES => return Err(long_row().into()),
                _ => size *= 2,
            }
        };
        // A stray NUL pads a cell in some exports; many of them mean that this is not 8-bit text.
        let start = &self.pending[..end.min(256)];
        let is_binary = start.iter().filter(|&&byte| byte < b'\t').count() > 2 + start.len() / 16;
        if is_binary {
            let problem = "this is not a text table or an xlsx workbook; save it as one of those, or, if it is \
                           UTF-16 text, give --encoding utf-16le";
            return Err(DataFault::Layout(problem.into()).into());
        }
        split::text(self.pending[..end].to_vec()).map_err(|(line, fault)| fault.at(line.into()))
    }

    /// The next whole rows: a block's worth, or `at_least` bytes if that is more.
    pub(super) fn block(&mut self, separator: u8, at_least: usize) -> Result<Option<Vec<u8>>, DataFault> {
        let mut size = at_least.max(BLOCK_BYTES);
        let end = loop {
            self.fill(size)?;
            if self.finished {
                break self.pending.len();
            }
            match split::last_row_end(&self.pending, separator) {
                Some(end) => break end,
                None if size > MAX_ROW_BYTES => return Err(long_row()),
                None => size *= 2,
            }
        };
        let rest = self.pending.split_off(end);
        Ok(Some(std::mem::replace(&mut self.pending, rest)).filter(|block| !block.is_empty()))
    }

    fn fill(&mut self, size: usize) -> Result<(), DataFault> {
        let wanted = size.saturating_sub(self.pending.len());
        if wanted > 0 && !self.finished {
            self.pending.reserve(wanted + split::PADDING.len());
            let read = self
                .reader
                .by_ref()
                .take(wanted as u64)
                .read_to_end(&mut self.pending)
                .map_err(DataFault::Io)?;
            self.finished = read < wanted;
            self.bytes_read += read as u64;
        }
        check_size(self.bytes_read)
    }
}

fn decode(bytes: impl Read + 'static, options: &FileOptions) -> Result<Box<dyn Read>, DataFault> {
    let find = |name: &str| {
        let problem =
            || format!("--encoding: {} is unknown; try utf-8, windows-1252 or shift_jis", quote(name));
        Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| DataFault::Layout(problem()))
    };
    let encoding = options.encoding.as_deref().map(find).transpose()?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes),
    ))
}

fn ascii_separator(separator: char) -> Result<u8, DataFault> {
    let problem = "--separator takes a tab, a space or one punctuation mark other than a quote";
    let usable = |byte: &u8| matches!(byte, b'\t' | b' ') || byte.is_ascii_punctuation() && *byte != b'"';
    u8::try_from(separator).ok().filter(usable).ok_or_else(|| DataFault::Layout(problem.into()))
}

pub(super) fn check_size(bytes: u64) -> Result<(), DataFault> {
    if bytes > MAX_FILE_BYTES {
        let gigabytes = MAX_FILE_BYTES / 1_000_000_000;
        return Err(DataFault::TooLarge(format!(
            "the file is past the limit of {gigabytes} GB; keep fewer rows"
        )));
    }
    Ok(())
}

fn long_row() -> DataFault {
    let megabytes = MAX_ROW_BYTES / 1_000_000;
    DataFault::TooLarge(format!(
        "a row is past the limit of {megabytes} MB; is this a table, and is every quote closed?"
    ))
}
