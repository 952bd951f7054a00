//! What a picture shows, before anything has a place.

use crate::graph::Mark;
use crate::report::edges::{Chance, SURE};

/// Below this probability an edge is dashed, and a mark is doubtful.
pub(super) const DOUBTFUL: f64 = 0.7;

/// A graph to draw, with its legend.
#[derive(Default)]
pub(crate) struct Drawing {
    /// What the picture shows, for those who cannot see it.
    pub title: String,
    pub names: Vec<String>,
    pub highlighted: Vec<String>,
    pub links: Vec<Link>,
    pub legend: Vec<(Style, String)>,
    /// A warning to print across the top.
    pub banner: Option<&'static str>,
    /// A line to print at the foot.
    pub footnote: Option<&'static str>,
    /// Each node's layer, if the edges are not to decide it.
    pub ranks: Option<Vec<usize>>,
}

/// An edge. A pair may have several.
pub(crate) struct Link {
    /// If the edge has a direction, `nodes[0]` is drawn above `nodes[1]`.
    pub nodes: [usize; 2],
    pub style: Style,
    pub label: Option<String>,
    /// The probabilities of the edge and of its two marks, for the report's slider.
    pub chances: [Chance; 3],
    /// What a variable's panel says in place of those.
    pub remark: Option<String>,
}

#[derive(Clone, Copy)]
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
    Tested,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Line {
    Bold,
    Thin,
    Dashed,
}

impl Line {
    pub fn for_probability(p: f64) -> Self {
        match Chance::Of(p).level() {
            SURE.. => Self::Bold,
            DOUBTFUL.. => Self::Thin,
            _ => Self::Dashed,
        }
    }
}

impl Style {
    pub fn new(marks: [Mark; 2], line: Line) -> Self {
        Self { marks, tones: [Tone::Plain; 2], line }
    }

    /// Whether, as a sample in the legend, it shows a kind of edge and not a line or a colour.
    pub fn is_about_marks(&self) -> bool {
        self.marks != [Mark::Tail; 2] && self.tones == [Tone::Plain; 2] && self.line == Line::Bold
    }
}

impl Link {
    pub fn is_bidirected(&self) -> bool {
        self.style.marks == [Mark::Arrow; 2]
    }
}

impl Drawing {
    /// Adds a sample edge to the legend, if any link has the trait that it explains.
    pub fn key(&mut self, sample: Style, text: impl Into<String>, has_trait: impl Fn(Style) -> bool) {
        if self.links.iter().any(|link| has_trait(link.style)) {
            self.legend.push((sample, text.into()));
        }
    }

    /// Explains the bold, the thin and the dashed line.
    pub fn line_keys(&mut self, texts: [String; 3]) {
        for (line, text) in [Line::Bold, Line::Thin, Line::Dashed].into_iter().zip(texts) {
            self.key(Style::new([Mark::Tail; 2], line), text, |style| style.line == line);
        }
    }

    /// A link as text, such as `A`, `o->` and `B`.
    pub fn parts(&self, link: &Link) -> [String; 3] {
        let ([a, b], [first, second]) = (link.nodes, link.style.marks);
        [self.names[a].clone(), Mark::edge_symbol(first, second), self.names[b].clone()]
    }
}
