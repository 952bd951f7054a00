//! The options that say where an answer goes, and whether as text or JSON.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::dialect::Flags;
use super::failure::Result;
use super::output::{self, has_extension};
use crate::report::Render;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// One of the answer's own files, by its place in [`Render::FILES`].
    #[value(skip)]
    Own(usize),
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct AnswerArgs {
    /// Write to this file, in the format of its extension (.txt for the text); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// The format of standard output, or of a file whose extension is .txt or unknown [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

/// Where an answer goes. A path of `None` is standard output.
pub struct Destinations<'a, A> {
    places: Vec<(Option<&'a Path>, Format)>,
    answer: PhantomData<A>,
}

impl AnswerArgs {
    /// Refuses outputs that could not be written. Call it before any work.
    pub fn check<A: Render>(&self, inputs: &[impl AsRef<Path>]) -> Result<Destinations<'_, A>> {
        self.destinations(inputs, None)
    }

    /// The same for a command that exists to make the answer's first file. Without `-o`, that file is printed.
    pub fn check_product<A: Render>(&self, inputs: &[impl AsRef<Path>]) -> Result<Destinations<'_, A>> {
        self.destinations(inputs, Some(Format::Own(0)))
    }

    fn destinations<A: Render>(
        &self,
        inputs: &[impl AsRef<Path>],
        usual: Option<Format>,
    ) -> Result<Destinations<'_, A>> {
        output::check(&self.output, inputs)?;
        let own = || A::FILES.iter().map(|file| file.0);
        let printed = self.format.or(usual).unwrap_or(Format::Text);
        let format_of = |path: &Path| match path.extension() {
            _ if output::is_standard(path) => Some(printed),
            None => self.format.or(usual).or(Some(Format::Json)),
            _ if let Some(at) = own().position(|own| has_extension(path, own)) => Some(Format::Own(at)),
            _ if has_extension(path, "json") => Some(Format::Json),
            _ => self.format.or(has_extension(path, "txt").then_some(Format::Text)),
        };
        let mut places = Vec::new();
        for path in &self.output {
            let known = own().chain(["txt", "json"]).unique().join(" or .");
            let format = format_of(path)
                .ok_or_else(|| format!("{}: the extension names no format; use .{known}", path.display()))?;
            places.push(((!output::is_standard(path)).then_some(path.as_path()), format));
        }
        places.extend(self.output.is_empty().then_some((None, printed)));
        let shown = match A::FILES {
            // A format that was asked for and that no file takes is printed.
            [] => self.format.filter(|&asked| places.iter().all(|place| place.1 != asked)),
            // A step of a study is shown wherever its files go.
            _ => places.iter().all(|place| place.0.is_some()).then(|| self.format.unwrap_or(Format::Text)),
        };
        places.extend(shown.map(|format| (None, format)));
        Ok(Destinations { places, answer: PhantomData })
    }
}

impl<A: Render> Destinations<'_, A> {
    pub fn emit(&self, answer: &A) -> Result {
        let contents = |format| match format {
            Format::Text => answer.to_text(&Flags),
            Format::Json => crate::json::to_lines(answer),
            Format::Own(at) => A::FILES[at].1(answer, &Flags),
        };
        output::send(self.places.iter().map(|&(path, format)| (path, contents(format))))?;
        if self.places.iter().any(|place| matches!(place, (None, Format::Own(_)))) {
            eprint!("{}", contents(Format::Text));
        }
        Ok(())
    }
}
