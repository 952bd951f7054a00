//! How far one graph is from another.

mod error;
mod notes;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::data::UnknownNames;
use crate::formats::{dagitty, tetrad};
use crate::graph::{AnyGraph, Mark, MixedGraph, NamedGraph};
use crate::remedy::Notes;
pub use error::CompareError;
use notes::CompareNote;

/// A graph scored against a reference. It prints as text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-comparison/1")]
pub struct GraphComparison {
    /// The edge ends whose marks differ, a missing or extra edge counting two.
    pub wrong_marks: usize,
    /// The same for each edge end of the reference: 0 is a perfect match, and the empty graph scores 1.
    pub error: f64,
    /// Pairs that share an edge.
    pub adjacencies: Agreement,
    /// Edge ends with an arrowhead.
    pub arrowheads: Agreement,
    /// Edge ends with a tail.
    pub tails: Agreement,
    /// The graph's tails and arrowheads that contradict the reference's ancestry, if it is a causal graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub false_claims: Option<usize>,
    /// The pairs on which the two differ.
    pub differences: Vec<EdgeDifference>,
    /// How the graphs were made comparable, in words.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(GraphComparison, "bccd-comparison/1");

/// How many of some feature each graph has, and how many both have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    /// In the graph that is scored.
    pub found: usize,
    /// In the reference.
    pub reference: usize,
    /// In both.
    pub both: usize,
    /// `both / found`, unless that is 0 / 0.
    pub precision: Option<f64>,
    /// `both / reference`, unless that is 0 / 0.
    pub recall: Option<f64>,
    /// Their harmonic mean.
    pub f1: Option<f64>,
}

/// A pair whose edge is not the same in both graphs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EdgeDifference {
    /// The end whose name sorts first.
    pub a: String,
    /// The other end.
    pub b: String,
    /// The edge from `a` to `b` in the scored graph, such as `o->`, if there is one.
    pub found: Option<String>,
    /// The same in the reference.
    pub reference: Option<String>,
}

/// Scores `found` against `reference`, matching their variables by name.
///
/// A causal graph is first replaced by its PAG, or by its MAG if both are causal graphs. The further
/// variables of a causal reference count as hidden.
pub fn compare(found: &NamedGraph, reference: &NamedGraph) -> Result<GraphComparison, CompareError> {
    let kept = positions(&found.names, &reference.names)?;
    let further = reference.names.iter().zip(0..).filter(|(_, v)| !kept.contains(v));
    let further = further.map(|(name, _)| name.clone()).collect_vec();
    let truth = match &reference.graph {
        AnyGraph::Causal(graph) => {
            AnyGraph::Causal(graph.project(&kept).expect("the kept nodes are the graph's own"))
        }
        AnyGraph::Marked(_) if !further.is_empty() => return Err(CompareError::OnlyInReference(further)),
        AnyGraph::Marked(graph) => {
            let new: FxHashMap<_, _> = kept.iter().zip(0..).collect();
            let mut renumbered = MixedGraph::new(kept.len());
            graph.edges().for_each(|(a, b, at_a, at_b)| renumbered.set_edge(new[&a], new[&b], at_a, at_b));
            AnyGraph::Marked(renumbered)
        }
    };
    let mut notes = Notes::from_iter((!further.is_empty()).then_some(CompareNote::Hidden(further)));
    let both_causal = matches!((&found.graph, &truth), (AnyGraph::Causal(_), AnyGraph::Causal(_)));
    let mut marked = |graph: &AnyGraph, by_pag: CompareNote| {
        let graph = match graph {
            AnyGraph::Marked(graph) => return graph.clone(),
            AnyGraph::Causal(graph) => graph.to_mag(),
        };
        notes.push(if both_causal { CompareNote::AsMags } else { by_pag });
        if both_causal { MixedGraph::clone(&graph) } else { MixedGraph::clone(&graph.to_pag()) }
    };
    let (got, want) =
        (marked(&found.graph, CompareNote::FirstByPag), marked(&truth, CompareNote::ReferenceByPag));

    let names = &found.names;
    let pairs =
        got.edges().chain(want.edges()).map(|(a, b, ..)| if names[a] < names[b] { (a, b) } else { (b, a) });
    let pairs = pairs.sorted_by_key(|&(a, b)| (&names[a], &names[b])).dedup().collect_vec();
    let ends = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let marks =
        ends.clone().map(|(a, b)| [&got, &want].map(|graph| Some(graph.marks(a, b)?.0))).collect_vec();
    let with = |mark: Mark| Agreement::of(marks.iter().map(|both| both.map(|found| found == Some(mark))));
    let wrong_marks = marks.iter().filter(|[got, want]| got != want).count();
    let adjacencies = Agreement::of(pairs.iter().map(|&(a, b)| [got.adjacent(a, b), want.adjacent(a, b)]));
    let false_claims = match &truth {
        AnyGraph::Marked(_) => None,
        AnyGraph::Causal(graph) => {
            let ancestors = graph.ancestor_sets();
            let false_mark =
                |(at, other): (usize, usize)| if ancestors[other][at] { Mark::Arrow } else { Mark::Tail };
            Some(ends.zip(&marks).filter(|&(end, [got, _])| *got == Some(false_mark(end))).count())
        }
    };
    let difference = |&(a, b): &(usize, usize)| {
        let [found, reference] =
            [&got, &want].map(|graph| graph.marks(a, b).map(|(x, y)| Mark::edge_symbol(x, y)));
        let (a, b) = (names[a].clone(), names[b].clone());
        (found != reference).then_some(EdgeDifference { a, b, found, reference })
    };
    Ok(GraphComparison {
        wrong_marks,
        error: wrong_marks as f64 / (2 * adjacencies.reference).max(1) as f64,
        adjacencies,
        arrowheads: with(Mark::Arrow),
        tails: with(Mark::Tail),
        false_claims,
        differences: pairs.iter().filter_map(difference).collect(),
        notes,
    })
}

/// Where each name is among the reference's. Names also match in the spelling that Tetrad's text or dagitty's forces.
fn positions(names: &[String], reference: &[String]) -> Result<Vec<usize>, UnknownNames> {
    let find = |names: &[String], reference: &[String]| {
        let place: FxHashMap<_, _> = reference.iter().zip(0..).collect();
        names.iter().map(|name| place.get(name).copied()).collect::<Option<Vec<usize>>>()
    };
    let spellings = [<[String]>::to_vec, tetrad::legal_names, dagitty::legal_names];
    let found = spellings.iter().find_map(|spell| find(&spell(names), &spell(reference)));
    found.map_or_else(|| UnknownNames::check(names, reference).map(|()| Vec::new()), Ok)
}

impl Agreement {
    /// From whether each of the two graphs has each feature.
    fn of(features: impl Iterator<Item = [bool; 2]>) -> Self {
        let [found, reference, both] = features.fold([0; 3], |[found, reference, both], [got, want]| {
            [found + usize::from(got), reference + usize::from(want), both + usize::from(got && want)]
        });
        let ratio = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let (precision, recall) = (ratio(both, found), ratio(both, reference));
        Self { found, reference, both, precision, recall, f1: ratio(2 * both, found + reference) }
    }
}
