//! What a report holds: its answers in brief, a graph to explore, and sections below it. Its markup is in
//! templates/page.html.

use askama::Template;
use itertools::Itertools;

use super::explorer::Explorer;
use super::terms::TERMS;
use crate::remedy::Setting;
use crate::report::edges::Chance;
use crate::words::{count, grouped, probability};
use strum::VariantArray;

/// A longer table is folded, unless it is that of the edges.
const UNFOLDED: usize = 40;

/// One self-contained page.
#[derive(Default, Template)]
#[template(path = "page.html")]
pub(super) struct Document {
    pub title: String,
    pub lead: String,
    pub warnings: Vec<&'static str>,
    pub cards: Vec<Card>,
    pub explorer: Option<Explorer>,
    pub sections: Vec<Section>,
}

/// The answer to one of the reader's first questions.
pub(super) struct Card(pub &'static str, pub Vec<Answer>);

pub(super) enum Answer {
    Sentence(String),
    /// The meaning of a word or symbol.
    Term(String),
    /// Some of the drawing's links, and the number of those left out.
    Edges(Vec<usize>, usize),
}

/// A heading, and what follows it. An empty one is left out.
pub(super) struct Section(pub String, pub Body);

pub(super) enum Body {
    List(Vec<String>),
    Preformatted(String),
    /// Paragraphs that a button copies.
    Copyable(Vec<String>),
    /// One of our own SVG pictures.
    Picture(String),
    Table(Table),
}

pub(super) struct Table {
    about: String,
    titles: Vec<&'static str>,
    rows: Vec<Vec<Cell>>,
    may_fold: bool,
}

pub(super) enum Cell {
    Text(String),
    /// The number to sort by, and how it is shown.
    Number(f64, String),
    /// A probability that the slider acts on. The first in a row decides whether that is shown.
    Chance(Chance),
    /// The drawing's link with this index, as the slider leaves it.
    Edge(usize),
    /// Text that opens the explanation with this index, if there is one.
    Explained(String, Option<usize>),
}

impl Section {
    pub fn list(heading: &str, items: Vec<String>) -> Self {
        Self(heading.into(), Body::List(items))
    }

    pub fn table<const N: usize>(
        heading: &str,
        about: &str,
        titles: [&'static str; N],
        rows: impl Iterator<Item = [Cell; N]>,
    ) -> Self {
        let rows = rows.collect_vec();
        let is_filled: [bool; N] = std::array::from_fn(|at| {
            rows.iter().any(|row| !matches!(&row[at], Cell::Text(text) if text.is_empty()))
        });
        let rows = rows.into_iter().map(|row| filled(row, is_filled)).collect();
        Self(
            heading.into(),
            Body::Table(Table {
                about: about.into(),
                titles: filled(titles, is_filled),
                rows,
                may_fold: true,
            }),
        )
    }

    pub fn unfolded(mut self) -> Self {
        if let Body::Table(table) = &mut self.1 {
            table.may_fold = false;
        }
        self
    }

    fn id(&self) -> String {
        self.0.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-")
    }
}

/// A row without the columns in which no row has anything.
fn filled<T, const N: usize>(row: [T; N], is_filled: [bool; N]) -> Vec<T> {
    row.into_iter().zip(is_filled).filter_map(|(cell, is_filled)| is_filled.then_some(cell)).collect()
}

impl Table {
    fn is_folded(&self) -> bool {
        self.may_fold && self.rows.len() > UNFOLDED
    }

    fn obeys_slider(&self) -> bool {
        self.rows[0].iter().any(|cell| matches!(cell, Cell::Chance(_) | Cell::Edge(_)))
    }
}

impl Document {
    fn shown(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| match &section.1 {
            Body::List(items) | Body::Copyable(items) => !items.is_empty(),
            Body::Preformatted(text) | Body::Picture(text) => !text.is_empty(),
            Body::Table(table) => !table.rows.is_empty(),
        })
    }

    /// A link's two names, and its symbol between them.
    fn caption(&self, link: usize) -> [String; 3] {
        self.explorer.as_ref().map(|own| own.drawing.parts(&own.drawing.links[link])).unwrap_or_default()
    }
}

/// Text in pieces, each with whether it is code, which a line must not break: an edge's symbol, a flag or a command.
fn pieces(text: &str) -> Vec<(&str, bool)> {
    if let Some((before, rest)) = text.split_once('`')
        && let Some((command, after)) = rest.split_once('`')
        && is_spelled_by_us(command)
    {
        return [pieces(before), vec![(command, true)], pieces(after)].concat();
    }
    let is_code = |word: &str| {
        matches!(word.as_bytes(), [b'<' | b'o' | b'-', b'-', b'>' | b'o' | b'-'] | b"->" | [b'-', b'-', ..])
    };
    let parts = |word| match str::trim_end_matches(word, [' ', '.', ',']) {
        bare if is_code(bare) => [(bare, true), (&word[bare.len()..], false)],
        _ => [(word, false), ("", false)],
    };
    text.split_inclusive(' ').flat_map(parts).collect()
}

/// A command or a keyword of ours. Any other backtick is part of a user's name, and stays.
fn is_spelled_by_us(code: &str) -> bool {
    let keyword = code.split('=').next().unwrap_or(code);
    code.starts_with("bccd") || Setting::VARIANTS.iter().any(|setting| setting.to_string() == keyword)
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn probability(p: Option<f64>) -> Self {
        Self::Number(p.unwrap_or(-1.0), p.map(probability).unwrap_or_default())
    }

    pub fn count(number: usize) -> Self {
        Self::Number(number as f64, grouped(number))
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(..) | Self::Chance(_))
    }
}
