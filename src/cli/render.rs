//! The options that say where a result of discovery goes, and in which formats.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::dialect::Flags;
use super::failure::{Result, ensure};
use super::output;
use crate::discover::Discovery;
use crate::report::{Format, Framing};

#[derive(clap::Args)]
pub struct RenderArgs {
    /// Write to this file, in the format of its extension (see --format); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, or of a file whose extension is .txt or unknown [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// What the summary and the report call the data [default: the name of the file]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

pub struct Renderings<'a> {
    /// Each file, or `None` for standard output, with its format.
    places: Vec<(Option<&'a Path>, Format)>,
    pub framing: Framing,
}

impl Renderings<'_> {
    /// Renders every output, and only then writes them.
    pub fn emit(&self, result: &Discovery) -> Result {
        let texts: Vec<_> =
            self.places.iter().map(|place| self.framing.render(result, place.1, &Flags)).try_collect()?;
        output::send(self.places.iter().map(|place| place.0).zip(texts))
    }

    pub fn prints_summary(&self) -> bool {
        self.places.iter().any(|place| matches!(place, (None, Format::Text | Format::Full)))
    }
}

impl RenderArgs {
    /// Refuses outputs that could not be written. Call it before any work. The first input names the data.
    pub fn check(&self, inputs: &[impl AsRef<Path>]) -> Result<Renderings<'_>> {
        output::check(&self.output, inputs)?;
        let mut destinations = Vec::new();
        for path in &self.output {
            let known = Format::extensions().sorted().join(" ");
            let format = self.format_of(path).ok_or_else(|| {
                format!(
                    "{}: the extension names no format; use one of {known}, or give --format",
                    path.display()
                )
            })?;
            destinations.push(((path != "-").then_some(path.as_path()), format));
        }
        // A format that was asked for and that no file takes is printed.
        let printed = self.format.or(self.output.is_empty().then_some(Format::Text));
        if let Some(format) = printed.filter(|&format| destinations.iter().all(|found| found.1 != format)) {
            ensure!(
                self.output.is_empty() || matches!(format, Format::Text | Format::Full | Format::Json),
                "the extension after -o asks for another format than --format does; end the name in .txt, \
                 or leave --format out"
            );
            destinations.push((None, format));
        }
        let title = self.title.clone().or_else(|| Framing::title_of(inputs.first()?.as_ref()));
        Ok(Renderings { places: destinations, framing: Framing { title, effects: Vec::new() } })
    }

    fn format_of(&self, path: &Path) -> Option<Format> {
        match Format::from_path(path) {
            // Any format is text, so a plain .txt leaves the choice to --format.
            named @ (None | Some(Format::Tetrad)) => {
                self.format.or(named).or((path == "-").then_some(Format::Text))
            }
            Some(Format::Svg) if self.format == Some(Format::Unrolled) => self.format,
            named => named,
        }
    }
}
