//! Our JSON files: each names its format, and has a line for each field and for each entry of a field's list.
//!
//! Fully indented, the sampled graphs would take a line per number; unindented, nothing could be read or diffed.

use std::io::{self, Write};

use crate::remedy::{Command, Problem, Remedy};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::ser::{Formatter, Serializer};

/// Why one of our JSON files cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{fault}")]
pub struct JsonError {
    /// The command that writes such files, if it is known.
    pub command: Option<Command>,
    /// What is wrong.
    pub fault: JsonFault,
}

/// What can be wrong with one of our JSON files.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum JsonFault {
    #[error("not a JSON file of bccd ({0})")]
    Foreign(serde_json::Error),
    #[error(
        "the format is `{found}`, where this version reads `{wanted}`; a later version needs an upgrade of bccd"
    )]
    Format { found: String, wanted: &'static str },
    #[error("the file is damaged: {0}")]
    Damaged(Box<dyn std::error::Error + Send + Sync>),
}

impl JsonError {
    pub(crate) fn damaged(
        command: Option<Command>,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self { command, fault: JsonFault::Damaged(cause.into()) }
    }
}

impl Problem for JsonError {
    fn remedies(&self) -> Vec<Remedy> {
        let remedy = if matches!(self.fault, JsonFault::Damaged(_)) { Remedy::Run } else { Remedy::ResultOf };
        self.command.map(remedy).into_iter().collect()
    }
}

/// The format that one of our files names, such as `bccd-result/1`.
pub(crate) fn format_of(text: &str) -> serde_json::Result<String> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map(|Header { format }| format)
}

/// Parses a file of the `wanted` format. A migration from an earlier version belongs here.
pub(crate) fn parse<T: DeserializeOwned>(
    text: &str,
    wanted: &'static str,
    command: Option<Command>,
) -> Result<T, JsonError> {
    let fault = match format_of(text) {
        Ok(found) if found == wanted => {
            return serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| JsonError::damaged(command, error));
        }
        Ok(found) => JsonFault::Format { found, wanted },
        Err(error) => JsonFault::Foreign(error),
    };
    Err(JsonError { command, fault })
}

/// Gives a type that has `#[serde(tag = "format", rename = FORMAT)]` its `to_json` and `from_json`. A type that is
/// worked on after it is read also names its command, and a check that its parts fit together.
macro_rules! stored {
    ($answer:ty, $format:literal $(, $command:ident, $check:expr)?) => {
        impl $answer {
            /// The JSON file that stores it.
            pub fn to_json(&self) -> String {
                $crate::json::to_lines(self)
            }

            #[doc = concat!("Reads a file of the format `", $format, "`.")]
            pub fn from_json(text: &str) -> Result<Self, $crate::json::JsonError> {
                let command = None$(.or(Some($crate::remedy::Command::$command)))?;
                let answer: Self = $crate::json::parse(text, $format, command)?;
                $($check(&answer).map_err(|cause| $crate::json::JsonError::damaged(command, cause))?;)?
                Ok(answer)
            }
        }
    };
}

pub(crate) use stored;

/// Any of the library's results as JSON, as the command writes it.
pub fn to_lines(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut bytes, Lines::default()))
        .expect("our types have only string keys, and writing to memory cannot fail");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("serde_json writes UTF-8")
}

#[derive(Default)]
struct Lines {
    depth: usize,
    has_entries: bool,
}

impl Lines {
    const DEEPEST_BREAK: usize = 2;

    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.has_entries = false;
        out.write_all(bracket)
    }

    fn entry<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.has_entries = true;
        out.write_all(if first { b"" } else { b"," })?;
        if self.depth <= Self::DEEPEST_BREAK { write!(out, "\n{:1$}", "", 2 * self.depth) } else { Ok(()) }
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.has_entries && self.depth < Self::DEEPEST_BREAK {
            write!(out, "\n{:1$}", "", 2 * self.depth)?;
        }
        self.has_entries = true;
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth <= Self::DEEPEST_BREAK { b": " } else { b":" })
    }
}
