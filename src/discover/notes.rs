//! The sentences that a result stores.

use derive_more::Display;

use super::model::{ColumnModel, ColumnScale};
use super::result::{Claim, Kind};
use crate::remedy::{Problem, Remedy, Setting};
use crate::score::DiscreteScore;
use crate::words::{count, list, probability, short_list};
use itertools::Itertools;

/// What a result takes for granted.
#[derive(Display)]
pub(super) enum Assumption {
    #[display("The rows are independent.")]
    IndependentRows,
    #[display("The groups are independent. They differ in their levels, and not in how their variables act.")]
    IndependentGroups,
    #[display("Causes act in the same way at every step, and within {}.", if *_0 == 0 { "that step".into() } else { count(*_0, "step") })]
    Stationary(usize),
    #[display("No variable affects which rows were recorded.")]
    NotSelected,
    #[display(
        "The variables may affect which rows were recorded. So \"A causes B\" means that A causes B or the selection of rows, \
         unless some arrowhead points to A."
    )]
    Selected,
    #[display(
        "There is no feedback within one step. Feedback over time and hidden common causes are allowed."
    )]
    AcyclicInStep,
    #[display("On the scales that were chosen, relations are straight lines.")]
    Straight,
    #[display("There are no feedback loops. Hidden common causes are allowed.")]
    Acyclic,
    #[display(
        "Causes show as dependences: paths do not cancel exactly, and no variable is an exact function of others."
    )]
    Faithful,
    #[display("Relations are linear with Gaussian noise.")]
    Linear,
    #[display(
        "On the scales that were chosen, each variable is a sum of curves in its causes and of products of \
         two of them, plus noise whose spread may depend on them."
    )]
    Additive,
    #[display(
        "Cells are missing at random ({_0} in all): whether one is missing may depend on the observed cells of its \
         row, but not on its own value."
    )]
    MissingAtRandom(usize),
    #[display(
        "Cells are missing at random ({_0} in all). Each was drawn once, so the probabilities leave out the doubt \
         about them."
    )]
    DrawnOnce(u64),
    #[display(
        "At a circle the data cannot decide, so the probability of a cause there largely reflects the prior."
    )]
    PriorAtCircles,
}

/// A reason to trust a result less than usual.
#[derive(Display)]
pub(super) enum Caveat<'a> {
    #[display(
        "One hidden variable seems to tie {} together. No column can stand in for it, so its effects are all \
         adjacent; measuring it would settle the most.",
        short_list(_0, 12)
    )]
    HiddenFactor(Vec<&'a String>),
    #[display(
        "One hidden cause, such as a batch, seems to affect {_0} variables. That is too many to draw, so do not \
         trust the edges among them; add it as a column, or adjust for it first."
    )]
    PervasiveFactor(usize),
    #[display(
        "The contexts differ in most variables, as batches do. So they were only held fixed, and decide no direction. \
         What each acts on is a rough guide."
    )]
    BroadContexts,
    #[display("Left out for missing cells: {}. Their experiments have too few cells of some column to fill them.", count(*_0, "row"))]
    UnfilledRows(usize),
    #[display("With {_0} rows only strong dependences show, so a missing edge says little.")]
    FewRows(usize),
    #[display("Most cells are missing in {}, so edges there are easily missed.", short_list(_0, 8))]
    MostlyMissing(Vec<&'a String>),
    #[display(
        "Independent chains still differ on {:.0}% of the marks after longer runs, so the probabilities are rough, \
         and another seed may give another graph.",
        100.0 * _0
    )]
    ChainsDiffer(f64),
    #[display(
        "The edge between {} may be none. If the rows were selected, the variables around it form a ring without it.",
        _0.iter().take(4).join(", or that between ") + if _0.len() > 1 { "," } else { "" }
    )]
    Ring(Vec<String>),
}

impl Problem for Caveat<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        Vec::from_iter(matches!(self, Self::Ring(_)).then_some(Remedy::Give(Setting::Selection)))
    }
}

/// A piece of knowledge, and what the data say against it with the probability `p`.
#[derive(Display)]
#[display("The knowledge {_variant} (p {}).", probability(*p))]
pub(super) enum Objection<'a> {
    #[display(
        "says that {}, which cannot hold if the data are right that {claim}",
        known.iter().map(Claim::to_string).unique().join(", and that ")
    )]
    Refuted { known: Vec<Claim>, claim: Claim, p: f64 },
    #[display("forbids the edge {a} --> {b}, but the data say that {claim}")]
    Forbidden { a: &'a str, b: &'a str, claim: Claim, p: f64 },
    #[display("says that {a} causes {b} directly, but the data say that they have no edge")]
    NoEdge { a: &'a str, b: &'a str, p: f64 },
    #[display("allows no edge between {a} and {b}, but the data say that they have one")]
    Edge { a: &'a str, b: &'a str, p: f64 },
    #[display("says that {a} causes {b}, but the data say that they are independent")]
    Independent { a: &'a str, b: &'a str, p: f64 },
}

impl std::fmt::Display for Claim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verb = if self.kind == Kind::NotCause { "does not cause" } else { "causes" };
        write!(f, "{} {verb} {}", self.from, self.to.join(" or "))
    }
}

impl std::fmt::Display for ColumnScale {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Ranks => "ranks",
            Self::Recorded => "recorded numbers",
            Self::Logarithm => "logarithms",
            Self::Grades => "ordered grades",
            Self::Continuum => "cuts of a hidden continuum",
            Self::Categories => "categories",
        })
    }
}

impl std::fmt::Display for ColumnModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let products = self.interactions.iter().map(|[a, b]| format!("{a} × {b}")).collect_vec();
        let parts = [
            ("curved in", &self.curves),
            ("with", &products),
            ("spread by", &self.spread_by),
            ("computed from", &self.computed_from),
            ("nearly a function of", &self.function_of),
        ];
        write!(f, "{}", self.scale)?;
        parts
            .iter()
            .filter(|part| !part.1.is_empty())
            .try_for_each(|(lead, names)| write!(f, "; {lead} {}", list(*names)))
    }
}

/// The name of the score of a discrete table, or else of any other.
pub(super) fn score_name(discrete: Option<DiscreteScore>, is_refined: bool) -> &'static str {
    match discrete {
        None => "BGe",
        Some(DiscreteScore::Pooled) if is_refined => "sparse qNML and BDeu",
        Some(DiscreteScore::Pooled | DiscreteScore::SparseQnml) => "sparse qNML",
        Some(DiscreteScore::Qnml) => "qNML",
        Some(DiscreteScore::Bdeu) => "BDeu",
    }
}
