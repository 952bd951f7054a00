//! Reading small text files, and writing files whole or not at all.

use std::io::{self, Read, Write};
use std::path::Path;

/// The largest stored result, graph or network.
pub const MAX_STORED_MEGABYTES: u64 = 1_000;

/// Reads UTF-8, or what a byte-order mark says, with `\n` for every line end. `-` is standard input.
///
/// A damaged character becomes U+FFFD, which shows in the message about the name that holds it.
pub fn read_text(path: &Path, most_megabytes: u64) -> io::Result<String> {
    let (most, mut bytes) = (most_megabytes * 1_000_000, Vec::new());
    let size = if path == "-" {
        io::stdin().take(most + 1).read_to_end(&mut bytes)? as u64
    } else {
        match path.metadata()?.len() {
            size if size > most => size,
            _ => std::fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)? as u64,
        }
    };
    if size > most {
        let problem = format!("it is past the limit of {most_megabytes} MB; is it the right file?");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes `contents` beside `path` and renames it into place, so that a failure leaves the old file.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A device or a pipe, such as /dev/stdout, must be written to, never replaced.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, contents);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    file.persist(&target)?;
    Ok(())
}
