//! Where results go: standard output, or files that are written whole or not at all.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;

use itertools::{Either, Itertools};

use super::failure::{Result, ensure};
use crate::file::{stream, write_whole};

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

/// Writes all of the files or none, and then prints the texts that have no path.
pub fn send<'a, T: Display>(texts: impl IntoIterator<Item = (Option<&'a Path>, T)>) -> Result {
    let (files, printed): (Vec<_>, Vec<_>) = texts.into_iter().partition_map(|(path, text)| match path {
        Some(path) if !is_standard(path) => Either::Left((path, text)),
        _ => Either::Right(text),
    });
    write_whole(&files).map_err(|(path, error)| format!("cannot write {}: {error}", path.display()))?;
    printed.into_iter().try_for_each(print)
}

/// Prints a result. A reader that stops early, as `head` does, is no error.
pub fn print(text: impl Display) -> Result {
    super::progress::clear();
    match stream(std::io::stdout().lock(), text) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
