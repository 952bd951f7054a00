//! The options that say where an answer goes, and whether as text or JSON.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::dialect::Flags;
use super::failure::Result;
use super::output::{self, has_extension};
use crate::report::Summary;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// One of the command's own kinds of file, by its extension.
    #[value(skip)]
    Own(&'static str),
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

/// What a command writes besides its text and its JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Besides {
    Nothing,
    /// A page or a picture, for an output with one of these extensions.
    Views(&'static [&'static str]),
    /// The file that it exists to make, with this extension. Without `-o`, that file is printed.
    Product(&'static str),
}

/// Where an answer goes. A path of `None` is standard output.
pub struct Destinations<'a> {
    places: Vec<(Option<&'a Path>, Format)>,
    asked: Option<Format>,
}

impl AnswerArgs {
    /// Refuses outputs that could not be written. Call it before any work.
    pub fn check(&self, inputs: &[impl AsRef<Path>], besides: Besides) -> Result<Destinations<'_>> {
        output::check(&self.output, inputs)?;
        let (own, usual) = match besides {
            Besides::Nothing => (Vec::new(), None),
            Besides::Views(extensions) => (extensions.to_vec(), None),
            Besides::Product(extension) => (vec![extension], Some(Format::Own(extension))),
        };
        let printed = self.format.or(usual).unwrap_or(Format::Text);
        let format_of = |path: &Path| match path.extension() {
            _ if output::is_standard(path) => Some(printed),
            None => self.format.or(usual).or(Some(Format::Json)),
            _ if let Some(own) = own.iter().find(|own| has_extension(path, own)) => Some(Format::Own(own)),
            _ if has_extension(path, "json") => Some(Format::Json),
            _ => self.format.or(has_extension(path, "txt").then_some(Format::Text)),
        };
        let mut places = Vec::new();
        for path in &self.output {
            let known = own.iter().chain(&["txt", "json"]).unique().join(" or .");
            let format = format_of(path)
                .ok_or_else(|| format!("{}: the extension names no format; use .{known}", path.display()))?;
            places.push(((!output::is_standard(path)).then_some(path.as_path()), format));
        }
        places.extend(self.output.is_empty().then_some((None, printed)));
        Ok(Destinations { places, asked: self.format })
    }
}

impl Destinations<'_> {
    pub fn emit(&self, answer: &(impl Summary + Serialize)) -> Result {
        let (text, json) = (&answer.to_text(&Flags), &crate::json::to_lines(answer));
        let contents = |format| if format == Format::Json { json } else { text };
        self.places.iter().try_for_each(|&(path, format)| output::send(path, contents(format)))?;
        // A format that was asked for and that no file takes is printed.
        let unwritten = self.asked.filter(|&asked| self.places.iter().all(|place| place.1 != asked));
        unwritten.map_or(Ok(()), |format| output::print(contents(format)))
    }

    /// For a step of a study, whose text is shown wherever its files go. `own` makes its other files.
    pub fn emit_step(&self, answer: &(impl Summary + Serialize), own: impl Fn(&str) -> String) -> Result {
        let contents = |format| match format {
            Format::Text => answer.to_text(&Flags),
            Format::Json => crate::json::to_lines(answer),
            Format::Own(extension) => own(extension),
        };
        self.places.iter().try_for_each(|&(path, format)| output::send(path, &contents(format)))?;
        match self.places.iter().find(|place| place.0.is_none()) {
            None => output::print(&contents(self.asked.unwrap_or(Format::Text)))?,
            Some((_, Format::Own(_))) => eprint!("{}", answer.to_text(&Flags)),
            Some(_) => {}
        }
        Ok(())
    }
}
