//! Where results go: standard output, or files that are written whole or not at all.

use super::failure::{Result, ensure};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Refuses, before any work is done, outputs that could not be written or that would replace an input.
pub fn check<O: AsRef<Path>, I: AsRef<Path>>(outputs: &[O], inputs: &[I]) -> Result {
    for output in outputs.iter().map(AsRef::as_ref) {
        let shown = output.display();
        let is_input = inputs.iter().any(|input| match input.as_ref() {
            dash if dash == "-" => same_file::Handle::stdin().ok().is_some_and(|stdin| {
                output.is_file() && same_file::Handle::from_path(output).is_ok_and(|file| file == stdin)
            }),
            input => output.is_file() && same_file::is_same_file(input, output).unwrap_or(false),
        });
        ensure!(!is_input, "{shown} is an input, and would be overwritten; give -o another name");
        ensure!(!output.is_dir(), "{shown} is a folder; give -o the name of a file");
        ensure!(
            folder(output).is_dir(),
            "{shown}: the folder does not exist; create it, or give -o another name"
        );
    }
    Ok(())
}

/// Whether the path stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Prints the text, or writes it to a file in one step, so that a failure leaves what was there before.
pub fn send(path: Option<&Path>, text: &str) -> Result {
    let Some(path) = path.filter(|path| !is_standard(path)) else { return print(text) };
    crate::file::write_whole(path, text.as_bytes())
        .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// Prints a result. A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result {
    super::progress::clear();
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
