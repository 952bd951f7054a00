//! What a report holds: a graph to explore, and sections below it. Its markup is in templates/page.html.

use askama::Template;

use super::plot::Plot;
use crate::explain::Explanation;
use crate::report::drawing::Drawing;
use crate::words::{count, probability};

/// One self-contained page. It leads with the drawing's title.
#[derive(Template)]
#[template(path = "page.html")]
pub(super) struct Document<'a> {
    pub title: &'a str,
    pub warnings: Vec<&'a str>,
    pub drawing: Drawing,
    /// Explanation `i` belongs to link `i`; any further ones are for [`Cell::Explained`].
    pub explanations: Vec<Explanation>,
    /// The plot that goes with each of the first explanations, if it has one.
    pub plots: Vec<Option<Plot>>,
    pub sections: Vec<Section>,
}

/// A heading, and what follows it. An empty one is left out.
pub(super) struct Section(pub &'static str, pub Body);

pub(super) enum Body {
    List(Vec<String>),
    Preformatted(String),
    /// One of our own SVG pictures.
    Picture(String),
    Table {
        about: String,
        titles: Vec<&'static str>,
        rows: Vec<Vec<Cell>>,
    },
}

pub(super) enum Cell {
    Text(String),
    /// The number to sort by, and how it is shown.
    Number(f64, String),
    /// Text that opens the explanation with this index, if there is one.
    Explained(String, Option<usize>),
}

impl Section {
    pub fn table<const N: usize>(
        heading: &'static str,
        about: &str,
        titles: [&'static str; N],
        rows: impl Iterator<Item = [Cell; N]>,
    ) -> Self {
        Self(
            heading,
            Body::Table { about: about.into(), titles: titles.into(), rows: rows.map(Vec::from).collect() },
        )
    }
}

impl Document<'_> {
    fn shown(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| match &section.1 {
            Body::List(items) => !items.is_empty(),
            Body::Preformatted(text) | Body::Picture(text) => !text.is_empty(),
            Body::Table { rows, .. } => !rows.is_empty(),
        })
    }

    fn plot(&self, explanation: usize) -> Option<&Plot> {
        self.plots.get(explanation)?.as_ref()
    }

    fn has_doubts(&self) -> bool {
        self.drawing.links.iter().any(|link| link.chances != [1.0; 3])
    }
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn probability(p: Option<f64>) -> Self {
        Self::Number(p.unwrap_or(-1.0), p.map(probability).unwrap_or_default())
    }

    pub fn count(number: usize) -> Self {
        Self::Number(number as f64, number.to_string())
    }
}
