//! `bccd rules`.

mod audit;
mod statements;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output;

/// Show what a small DAG entails and why, or audit the rules that say so
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Statements(statements::Args),
    Audit(audit::Args),
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Statements(args) => args.run(),
            Command::Audit(args) => args.run(),
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
struct Destination {
    /// Write to this .txt or .json file; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, or of a file with another extension [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

impl Destination {
    fn check(&self) -> Result<()> {
        output::check::<_, &Path>(&self.output, &[])?;
        self.output.iter().try_for_each(|path| self.format_of(path).map(drop))
    }

    fn emit(&self, text: &str, json: &str) -> Result<()> {
        let contents = |format| if matches!(format, Format::Json) { json } else { text };
        if self.output.is_empty() {
            return output::print(contents(self.format.unwrap_or(Format::Text)));
        }
        self.output.iter().try_for_each(|path| match contents(self.format_of(path)?) {
            contents if path == Path::new("-") => output::print(contents),
            contents => output::write(path, contents),
        })
    }

    fn format_of(&self, path: &Path) -> Result<Format> {
        let is = |extension| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        Ok(match self.format {
            _ if is("json") => Format::Json,
            Some(format) => format,
            None if is("txt") || path == Path::new("-") => Format::Text,
            None => bail!(
                "{}: the extension names no format; use .txt or .json, or give --format",
                path.display()
            ),
        })
    }
}
