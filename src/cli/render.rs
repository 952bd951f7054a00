//! The options that say where a result of discovery goes, and in which formats.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::output;
use crate::discover::Discovery;
use crate::formats::{Format, render};

#[derive(clap::Args)]
pub struct RenderArgs {
    /// Write to this file, in the format of its extension (see --format); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, or of a file whose extension is .txt or unknown [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

impl RenderArgs {
    /// Refuses outputs that could not be written. Call it before any work.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        output::check(&self.output, inputs)?;
        self.destinations().map(drop)
    }

    /// Renders every output, and only then writes them.
    pub fn emit(&self, result: &Discovery) -> Result<()> {
        let rendered = |(path, format)| render(result, format).map(|text| (path, text));
        let texts: Vec<_> = self.destinations()?.into_iter().map(rendered).try_collect()?;
        texts.iter().try_for_each(|(path, text)| match path {
            Some(path) => output::write(path, text),
            None => output::print(text),
        })
    }

    /// Each file, or `None` for standard output, with its format.
    fn destinations(&self) -> Result<Vec<(Option<&Path>, Format)>> {
        let mut destinations = Vec::new();
        for path in &self.output {
            let format = self.format_of(path).with_context(|| {
                format!(
                    "{}: the extension names no format; use one of {}, or give --format",
                    path.display(),
                    Format::extensions().sorted().join(" ")
                )
            })?;
            destinations.push(((path != "-").then_some(path.as_path()), format));
        }
        // A format that was asked for and that no file takes is printed.
        let printed = self.format.or(self.output.is_empty().then_some(Format::Text));
        if let Some(format) = printed.filter(|&format| destinations.iter().all(|found| found.1 != format)) {
            ensure!(
                self.output.is_empty() || matches!(format, Format::Text | Format::Json),
                "the extension after -o asks for another format than --format does; end the name in .txt, or leave --format out"
            );
            destinations.push((None, format));
        }
        Ok(destinations)
    }

    fn format_of(&self, path: &Path) -> Option<Format> {
        match Format::from_path(path) {
            // Any format is text, so a plain .txt leaves the choice to --format.
            named @ (None | Some(Format::Tetrad)) => {
                self.format.or(named).or((path == "-").then_some(Format::Text))
            }
            named => named,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum AnswerFormat {
    Text,
    Json,
}

/// The same options for an answer that is text or JSON.
#[derive(clap::Args)]
pub struct AnswerArgs {
    /// Write to this file, as text (.txt) or JSON (.json); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, or of a file with another extension [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<AnswerFormat>,
}

impl AnswerArgs {
    /// Refuses outputs that could not be written. Call it before any work.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        output::check(&self.output, inputs)?;
        self.output.iter().try_for_each(|path| self.format_of(path).map(drop))
    }

    pub fn emit(&self, answer: &(impl Display + Serialize)) -> Result<()> {
        let text = |format| {
            if format == AnswerFormat::Json { crate::json::to_lines(answer) } else { answer.to_string() }
        };
        if self.output.is_empty() {
            return output::print(&text(self.format.unwrap_or(AnswerFormat::Text)));
        }
        self.output.iter().try_for_each(|path| output::write(path, text(self.format_of(path)?)))
    }

    fn format_of(&self, path: &Path) -> Result<AnswerFormat> {
        let format = match Format::from_path(path) {
            Some(Format::Json) => Some(AnswerFormat::Json),
            Some(Format::Text | Format::Tetrad) => self.format.or(Some(AnswerFormat::Text)),
            Some(_) => None,
            None => self.format,
        };
        format.with_context(|| {
            format!("{}: this answer is written as .txt or .json; give -o such a name", path.display())
        })
    }
}

/// Reads a text file: UTF-8, or what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Reads a stored result of `discover`.
pub fn read_result(path: &Path) -> Result<Discovery> {
    Discovery::from_json(&read_text(path)?).with_context(|| path.display().to_string())
}
