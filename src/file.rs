//! Reading small text files, and writing files whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::read::MultiGzDecoder;
use tempfile::NamedTempFile;

/// The largest stored result, graph or network.
pub const MAX_STORED_MEGABYTES: u64 = 1_000;

/// The temporary files that may still exist.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Reads UTF-8, or what a byte-order mark says, with `\n` for every line end. It may be gzipped. `-` is standard input.
///
/// A damaged character becomes U+FFFD, which shows in the message about the name that holds it.
pub fn read_text(path: &Path, most_megabytes: u64) -> io::Result<String> {
    let (most, mut bytes) = (most_megabytes * 1_000_000, Vec::new());
    let (source, size): (Box<dyn Read>, u64) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        (Box::new(File::open(path)?), path.metadata()?.len())
    };
    let mut source = BufReader::new(source);
    let source: Box<dyn Read> = if source.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        Box::new(MultiGzDecoder::new(source))
    } else {
        Box::new(source)
    };
    if size > most || source.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        let problem = format!("it is past the limit of {most_megabytes} MB; is it the right file?");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes each file beside its place, and only then renames them all, so that a failure leaves every old one.
pub fn write_whole<'a>(files: &[(&'a Path, impl Display)]) -> Result<(), (&'a Path, io::Error)> {
    let mut drafted = Vec::new();
    for &(path, ref contents) in files {
        drafted.extend(draft(path, contents).map_err(|error| (path, error))?.map(|draft| (path, draft)));
    }
    let _uninterrupted = drafts();
    for (path, (draft, target)) in drafted {
        draft.persist(target).map_err(|failure| (path, failure.error))?;
    }
    Ok(())
}

/// Removes what is half written, and lets no file be begun or renamed. It is for a process that is about to end.
pub fn abandon_writing() {
    let drafts = drafts();
    // One that is gone has been renamed.
    drafts.iter().for_each(|path| drop(std::fs::remove_file(path)));
    std::mem::forget(drafts);
}

/// Writes as it goes, so that a long table is never held as text.
pub(crate) fn stream(writer: impl Write, contents: impl Display) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    write!(writer, "{contents}")?;
    writer.flush()
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The temporary file and its place. A device or a pipe, such as /dev/stdout, is written to at once, and has none.
fn draft(path: &Path, contents: impl Display) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let permissions = match path.metadata() {
        Ok(old) if !old.is_file() => return stream(File::create(path)?, contents).map(|()| None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        old => old.ok().map(|old| old.permissions()),
    };
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut drafts = drafts();
    let file = tempfile::Builder::new()
        .make_in(target.parent().unwrap_or(&target), |name| File::create_new(name))?;
    drafts.retain(|path| path.exists());
    drafts.push(file.path().into());
    drop(drafts);
    permissions.map(|own| file.as_file().set_permissions(own)).transpose()?;
    stream(file.as_file(), contents)?;
    Ok(Some((file, target)))
}
