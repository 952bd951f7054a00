//! The formats in which each answer can be written, and the file names that ask for them.

use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::dialect::Dialect;
use super::drawing::{Drawing, dot, effect_svg, stability_svg};
use super::html;
use super::summary::discovery::Overview;
use super::text::Summary;
use crate::compare::GraphComparison;
use crate::discover::stability::Stability;
use crate::discover::{CUT_SHORT, Discovery, ResultError};
use crate::effect::{Effect, most_confounded};
use crate::experiment::{Answer, Check, Comparison, Learned, Proposal, Rehearsal, Resolution, Study};
use crate::explain::Explanation;
use crate::formats::{dagitty, edge_table, gml, matrix, tetrad};
use crate::rules::{Audit, Entailments};

/// A file's extension, and what writes an answer in it.
pub type Writer<A> = (&'static str, fn(&A, &dyn Dialect) -> String);

/// The files of any answer but a [`Discovery`], which has a [`Format`] for each.
pub trait Render: Summary + Serialize + Sized + 'static {
    /// Its files besides the text and the JSON.
    const FILES: &[Writer<Self>] = &[];
}

macro_rules! answers {
    ($($answer:ty $(: $files:expr)?),*) => {$(
        impl Render for $answer {
            $(const FILES: &[Writer<Self>] = &$files;)?
        }

        impl std::fmt::Display for $answer {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.to_text(&()))
            }
        }
    )*};
}

answers!(Answer, Audit, Check, Entailments, Explanation, GraphComparison, Learned, Study);
answers! {
    Comparison: [("html", html::comparison)],
    Effect: [("svg", |effect, _| effect_svg(effect)), ("html", html::effect)],
    Proposal: [("csv", |proposal, _| proposal.plan.to_csv())],
    Rehearsal: [("html", html::rehearsal)],
    Resolution: [("html", html::resolution), ("svg", |graph, _| html::resolution_svg(graph))],
    Stability: [("svg", |stability, _| stability_svg(stability))]
}

/// A way to write a [`Discovery`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantNames)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// A short summary to read (.summary.txt)
    #[cfg_attr(feature = "cli", value(alias = "summary"))]
    #[serde(alias = "summary")]
    Text,
    /// The summary with nothing left out (.full.txt)
    Full,
    /// The whole result, for the other commands (.json)
    Json,
    /// Tetrad's text graph, which causal-learn reads too (.txt)
    Tetrad,
    /// A picture; of a time series, with one node for each series (.svg)
    Svg,
    /// A picture of a time series with a row of nodes for each step (.unrolled.svg)
    Unrolled,
    /// A report that works offline (.html)
    Html,
    /// Graphviz (.dot, .gv)
    Dot,
    /// dagitty's text (.dagitty, .dagitty.txt)
    Dagitty,
    /// One DAG with all the hidden causes that it can have, for DoWhy and networkx (.gml)
    #[cfg_attr(feature = "cli", value(alias = "dowhy"))]
    #[serde(alias = "dowhy")]
    Gml,
    /// A table of the edges (.csv)
    Csv,
    /// pcalg's amat.pag, for R's read.table (.pcalg.txt)
    Pcalg,
    /// causal-learn's matrix, for numpy.loadtxt (.causal-learn.txt)
    CausalLearn,
}

/// The first ending that fits a file's name picks its format.
const ENDINGS: &[(&str, Format)] = &[
    (".summary.txt", Format::Text),
    (".full.txt", Format::Full),
    (".dagitty.txt", Format::Dagitty),
    (".pcalg.txt", Format::Pcalg),
    (".causal-learn.txt", Format::CausalLearn),
    (".unrolled.svg", Format::Unrolled),
    (".svg", Format::Svg),
    (".html", Format::Html),
    (".htm", Format::Html),
    (".dot", Format::Dot),
    (".gv", Format::Dot),
    (".dagitty", Format::Dagitty),
    (".gml", Format::Gml),
    (".csv", Format::Csv),
    (".json", Format::Json),
    (".txt", Format::Tetrad),
];

impl Format {
    /// The name of each, as the front ends spell it.
    pub const NAMES: &[&str] = Self::VARIANTS;

    /// The format that a file's extension asks for.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format)
    }

    /// Every extension that [`Self::from_path`] knows.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        ENDINGS.iter().map(|&(ending, _)| ending)
    }
}

/// The result in a format. It fails only if the result's parts do not fit together.
pub fn render(result: &Discovery, format: Format, dialect: &dyn Dialect) -> Result<String, ResultError> {
    Framing::default().render(result, format, dialect)
}

/// What a summary or a report shows besides the result, which holds no name of a file.
#[derive(Clone, Debug, Default)]
pub struct Framing {
    /// What the data are called.
    pub title: Option<String>,
    /// Effects for the report to show.
    pub effects: Vec<Effect>,
}

impl Framing {
    /// What a file's data are called: its name without the extensions. Standard input has none.
    pub fn title_of(path: &Path) -> Option<String> {
        Some(path.file_prefix()?.to_string_lossy().into_owned()).filter(|name| name != "-")
    }

    /// The same as [`render`], in this frame.
    pub fn render(
        &self,
        result: &Discovery,
        format: Format,
        dialect: &dyn Dialect,
    ) -> Result<String, ResultError> {
        // Each format has its own place for a remark that its readers pass over.
        let flagged = |text: String, before: &str| {
            if result.complete { text } else { format!("{text}{before}{CUT_SHORT}\n") }
        };
        Ok(match format {
            Format::Text | Format::Full => {
                Overview { result, title: self.title.as_deref(), is_full: format == Format::Full }
                    .to_text(dialect)
            }
            Format::Json => result.to_json(),
            Format::Tetrad => {
                flagged(tetrad::write(&result.names(), &result.graph()?), "\nGraph Attributes:\n")
            }
            Format::Svg => Drawing::summary(result)?.to_svg(),
            Format::Unrolled => Drawing::of_result(result)?.to_svg(),
            Format::Html => html::discovery(result, dialect, self)?,
            Format::Dot => dot::write(result),
            Format::Dagitty => {
                let text = dagitty::write_pag(&result.names(), &result.graph()?);
                if result.complete {
                    text
                } else {
                    text.replacen('\n', &format!("\n  note=\"{CUT_SHORT}\"\n"), 1)
                }
            }
            Format::Gml => gml::write(
                &result.names(),
                &most_confounded(result)?,
                (!result.complete).then_some(CUT_SHORT),
            ),
            Format::Csv => edge_table::write(result),
            Format::Pcalg => flagged(matrix::write_pcalg(&result.names(), &result.graph()?), "# "),
            Format::CausalLearn => {
                flagged(matrix::write_causal_learn(&result.names(), &result.graph()?), "# ")
            }
        })
    }
}
