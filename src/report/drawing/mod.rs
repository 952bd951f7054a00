//! Pictures of graphs with marked edges: what to draw here, where in `layout`, and how in `svg`.

mod detours;
pub(super) mod dot;
mod geometry;
mod grid;
mod labels;
mod layers;
mod layout;
mod pag;
mod stability;
mod svg;

pub use stability::stability_svg;

use crate::graph::Mark;

/// A graph to draw, with its legend.
pub(crate) struct Drawing {
    /// What the picture shows, for those who cannot see it.
    pub title: String,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    pub legend: Vec<Key>,
    /// A warning to print across the top.
    pub banner: Option<String>,
}

pub(crate) struct Node {
    pub name: String,
    pub highlighted: bool,
}

/// An edge. A pair may have several.
pub(crate) struct Link {
    /// If the edge has a direction, `nodes[0]` is drawn before `nodes[1]`.
    pub nodes: [usize; 2],
    pub style: Style,
    pub label: Option<String>,
    /// The probabilities of the edge and of its two marks, for the report's slider.
    pub chances: [f64; 3],
}

/// An entry of the legend.
pub(crate) struct Key {
    pub style: Style,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Style {
    pub marks: [Mark; 2],
    pub tones: [Tone; 2],
    pub line: Line,
}

/// The colour of a mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Doubtful,
    Known,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Line {
    Bold,
    Thin,
    Dashed,
}

/// Below this probability an edge is dashed, and a mark is doubtful.
const DOUBTFUL: f64 = 0.7;
/// From this probability an edge is bold.
const CONFIDENT: f64 = 0.9;

impl Line {
    pub fn for_probability(p: f64) -> Self {
        // As its label rounds it.
        match (100.0 * p).round() / 100.0 {
            CONFIDENT.. => Self::Bold,
            DOUBTFUL.. => Self::Thin,
            _ => Self::Dashed,
        }
    }
}

impl Style {
    pub fn new(first: Mark, second: Mark, line: Line) -> Self {
        Self { marks: [first, second], tones: [Tone::Plain; 2], line }
    }
}

impl Link {
    fn is_bidirected(&self) -> bool {
        self.style.marks == [Mark::Arrow; 2]
    }
}
