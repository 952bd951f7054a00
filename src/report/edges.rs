//! The edges of a result as every summary, picture and page shows them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::discover::{Basis, Discovery, Edge, Kind};
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::series_and_lag;
use crate::words::probability;

/// From this probability a claim is called sure, and an edge is bold.
pub(super) const SURE: f64 = 0.9;

/// What each kind of edge says about A, on its left, and B.
const MEANINGS: [(Mark, Mark, &str); 4] = [
    (Tail, Arrow, "A causes B, directly or not"),
    (Arrow, Arrow, "A and B share a hidden cause; neither causes the other"),
    (Circle, Arrow, "A causes B, or they share a hidden cause, or both"),
    (Circle, Circle, "A causes B, B causes A, or they share a hidden cause"),
];

/// The same if the rows may be selected.
const SELECTED_MEANINGS: [(Mark, Mark, &str); 6] = [
    (Tail, Arrow, "A causes B or, if no arrowhead points to A, perhaps the selection"),
    (Arrow, Arrow, "A and B share a hidden cause; neither causes the other, nor the selection"),
    (Circle, Arrow, "B causes neither A nor the selection"),
    (Circle, Circle, "A causes B, B causes A, they share a hidden cause, or selection joins them"),
    (Tail, Circle, "A causes B or the selection"),
    (Tail, Tail, "A and B both cause the selection"),
];

pub(super) fn meanings(result: &Discovery) -> &'static [(Mark, Mark, &'static str)] {
    if result.selection { &SELECTED_MEANINGS } else { &MEANINGS }
}

/// The probability of an edge or of a mark, or the reason why it has none.
#[derive(Clone, Copy, PartialEq, derive_more::Display)]
pub(crate) enum Chance {
    #[display("{}", probability(*_0))]
    Of(f64),
    #[display("knowledge")]
    Knowledge,
    #[display("time")]
    Time,
    /// A circle claims nothing.
    #[display("open")]
    Open,
    /// The graph was supplied.
    #[display("")]
    Given,
}

impl Chance {
    /// What a threshold is compared with. It is rounded as it is shown, so that 0.90 is never under 0.9.
    pub fn level(self) -> f64 {
        match self {
            Self::Of(p) => format!("{p:.2}").parse().unwrap_or(p),
            _ => 1.0,
        }
    }
}

/// An edge that points forwards.
pub(super) struct ShownEdge {
    /// Its place in the result.
    pub index: usize,
    pub edge: Edge,
    /// Those of the edge, and of its left and its right mark.
    pub chances: [Chance; 3],
    /// Whether local evidence contradicts one of its marks.
    pub is_contested: bool,
}

impl ShownEdge {
    /// In the order of the result.
    pub fn all(result: &Discovery) -> impl Iterator<Item = Self> {
        let opposed = result.statements.iter().filter(|statement| statement.opposed_by.is_some());
        let opposed: FxHashSet<_> =
            opposed.map(|own| (own.claim.kind, &own.claim.from, &own.claim.to[0])).collect();
        result.shown_edges().enumerate().map(move |(index, (edge, [p_a, p_b]))| {
            let end = |at: &String, other: &String, mark: Mark, basis: Basis, p: Option<f64>| match mark {
                _ if result.time.is_some() && series_and_lag(at).1 < series_and_lag(other).1 => {
                    (Chance::Time, false)
                }
                _ if basis == Basis::Knowledge => (Chance::Knowledge, false),
                Circle => (Chance::Open, false),
                _ => {
                    let kind = if mark == Tail { Kind::Cause } else { Kind::NotCause };
                    (Chance::Of(p.unwrap_or(0.5)), opposed.contains(&(kind, at, other)))
                }
            };
            let left = end(&edge.a, &edge.b, edge.mark_a, edge.basis_a, p_a);
            let right = end(&edge.b, &edge.a, edge.mark_b, edge.basis_b, p_b);
            let chances = [Chance::Of(edge.p_adjacent), left.0, right.0];
            Self { index, edge, chances, is_contested: left.1 || right.1 }
        })
    }

    /// Without the copies in the past of a series, and sorted by name.
    pub fn current(result: &Discovery) -> Vec<Self> {
        let mut edges =
            Self::all(result).filter(|own| result.is_current(&own.edge.a, &own.edge.b)).collect_vec();
        edges.sort_by(|x, y| x.names().map(natural).cmp(&y.names().map(natural)));
        edges
    }

    pub fn names(&self) -> [&str; 2] {
        [&self.edge.a, &self.edge.b]
    }

    pub fn marks(&self) -> (Mark, Mark) {
        (self.edge.mark_a, self.edge.mark_b)
    }

    pub fn symbol(&self) -> String {
        Mark::edge_symbol(self.edge.mark_a, self.edge.mark_b)
    }

    /// The probability of its least likely claim.
    pub fn weakest(&self) -> f64 {
        self.chances.map(Chance::level).into_iter().fold(1.0, f64::min)
    }
}

/// A key that sorts `x2` before `x10`.
pub(super) fn natural(name: &str) -> (&str, usize, &str, usize) {
    let (name, lag) = series_and_lag(name);
    (name.trim_end_matches(|letter: char| letter.is_ascii_digit()), name.len(), name, lag)
}
