//! Writing files whole or not at all.

use std::io::{self, Write};
use std::path::Path;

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
