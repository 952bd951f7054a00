//! The flags and files that the experiment commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::input::FileArgs;
use super::output;
use crate::experiment::{DO_COLUMN, ExperimentTable, Hypothesis, Limits, Network};
use crate::formats::bif;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct GraphArgs {
    /// A result of `bccd discover` or `bccd resolve`, or dagitty text such as `dag { A -> B  A <-> C }`
    #[arg(value_name = "GRAPH")]
    graph: PathBuf,

    /// Take the variables' levels from this table or BIF model
    #[arg(long, value_name = "TABLE_OR_BIF", help_heading = "Tables")]
    levels: Option<PathBuf>,

    /// Cut each continuous column into K bins, at the quantiles of its observed rows
    #[arg(long, value_name = "K", help_heading = "Tables")]
    bins: Option<usize>,

    /// The column that lists the variables set in each row [default: do]
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    do_column: Option<String>,

    #[command(flatten)]
    file: FileArgs,
}

impl GraphArgs {
    /// These files, and the graph's own.
    pub fn inputs<'a>(&'a self, others: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
        others.into_iter().chain([&self.graph]).chain(&self.levels).collect()
    }

    pub fn read(&self) -> Result<Hypothesis> {
        let mut hypothesis =
            match self.graph.to_str().filter(|text| text.contains('{') && !self.graph.exists()) {
                Some(text) => Hypothesis::from_text(text).context("the graph on the command line")?,
                None => parse(&self.graph, Hypothesis::from_text)?,
            };
        if let Some(bins) = self.bins {
            hypothesis = hypothesis.with_bins(bins)?;
        }
        Ok(match &self.levels {
            Some(path) if has_extension(path, "bif") => {
                hypothesis.with_levels(&read_network(path, &[])?.variables())?
            }
            Some(path) => hypothesis.with_levels_of(&self.table(path)?)?,
            None => hypothesis,
        })
    }

    pub fn tables(&self, paths: &[PathBuf]) -> Result<Vec<ExperimentTable>> {
        let tables: Vec<_> = paths.iter().map(|path| self.table(path)).try_collect()?;
        if let Some(name) = self.do_column.as_ref().filter(|name| *name != DO_COLUMN) {
            let is_there = tables.iter().any(ExperimentTable::has_do_column);
            ensure!(
                is_there,
                "no table has the column {name:?}; correct --do-column, or drop it if nothing was set"
            );
        }
        Ok(tables)
    }

    fn table(&self, path: &Path) -> Result<ExperimentTable> {
        let do_column = self.do_column.as_deref().unwrap_or(DO_COLUMN);
        Ok(ExperimentTable::from_text(&path.display().to_string(), &self.file.read_text(path)?, do_column)?)
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct LimitArgs {
    /// The most variables that one experiment can set
    #[arg(long, value_name = "K")]
    max_targets: Option<usize>,

    /// The variables that no experiment can set
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cannot_set: Vec<String>,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        Limits { max_targets: self.max_targets, cannot_set: trimmed(&self.cannot_set) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ReportArgs {
    /// Write to this file, in the format of its extension (.txt for the summary); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

/// The file that a command exists to make, if that is not its report: its extension and its text.
pub type Product<'a> = (&'a str, &'a dyn Fn() -> String);

impl ReportArgs {
    /// Refuses outputs that could not be written. `extension` is that of the command's main file.
    pub fn check(&self, inputs: &[&PathBuf], extension: &str) -> Result<()> {
        let known = [extension, "json", "txt"];
        for path in self.output.iter().filter(|path| path.extension().is_some()) {
            if !known.iter().any(|known| has_extension(path, known)) {
                bail!(
                    "{}: the extension names no format; use .{}",
                    path.display(),
                    known.iter().unique().join(" or .")
                );
            }
        }
        output::check(&self.output, inputs)
    }

    /// Writes the files, and prints the report. A product with no file to go to is printed in its place.
    pub fn emit(&self, report: &(impl Display + Serialize), product: Option<Product>) -> Result<()> {
        let json = || crate::json::to_lines(report);
        let mut printed =
            (self.output.is_empty() && self.format.is_none()).then_some(product).flatten().map(|p| p.1());
        for path in &self.output {
            let text = match product {
                _ if has_extension(path, "txt") => report.to_string(),
                Some((extension, text)) if has_extension(path, extension) || path.extension().is_none() => {
                    text()
                }
                _ => json(),
            };
            if path == "-" || path == "/dev/stdout" {
                printed = Some(text)
            } else {
                output::write(path, text)?
            }
        }
        match printed {
            Some(text) => {
                eprint!("{report}");
                output::print(&text)
            }
            None if self.format == Some(Format::Json) => output::print(&json()),
            None => output::print(&report.to_string()),
        }
    }

    /// The same for a report that also has a page, which `-o FILE.html` asks for.
    pub fn emit_with_page<R: Display + Serialize>(&self, report: &R, page: fn(&R) -> String) -> Result<()> {
        let (pages, output): (Vec<_>, _) =
            self.output.iter().cloned().partition(|path| has_extension(path, "html"));
        pages.iter().try_for_each(|path| output::write(path, page(report)))?;
        Self { output, format: self.format }.emit(report, None)
    }
}

/// Reads a text file and parses it, naming the file in any error.
pub fn parse<T, E>(path: &Path, parse: impl Fn(&str) -> Result<T, E>) -> Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| path.display().to_string())
}

pub fn read_network(path: &Path, hide: &[String]) -> Result<Network> {
    parse(path, bif::read)?.hide(&trimmed(hide)).context("--hide")
}

pub fn trimmed(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
