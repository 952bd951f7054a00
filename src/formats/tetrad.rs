//! Tetrad's text format for graphs.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::GraphFileError;
use super::markup::renamed;
use crate::data::limits::MAX_COLUMNS;
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::{AnyGraph, CausalGraph, MixedGraph, NamedGraph, Pag};
use crate::words::quoted;

/// The numbered, non-empty lines of the section with this title.
fn section<'a>(text: &'a str, title: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let lines =
        (1..).zip(text.lines().map(str::trim)).skip_while(|(_, line)| !line.eq_ignore_ascii_case(title));
    lines.skip(1).filter(|(_, line)| !line.is_empty()).take_while(|(_, line)| !is_title(line))
}

/// Tetrad follows the edges with sections such as `Graph Attributes:` and `Ambiguous triples (...):`.
fn is_title(line: &str) -> bool {
    line.ends_with(':')
        && line.contains(' ')
        && !line.contains(';')
        && !line.split(' ').any(|word| marks(word).is_some())
}

pub(super) fn is_graph(text: &str) -> bool {
    text.lines().any(|line| line.trim().eq_ignore_ascii_case("Graph Nodes:"))
}

/// The marks of `o->` and the like.
fn marks(symbol: &str) -> Option<(Mark, Mark)> {
    let all = [Tail, Arrow, Circle].into_iter().cartesian_product([Tail, Arrow, Circle]);
    { all }.find(|&(a, b)| Mark::edge_symbol(a, b) == symbol)
}

/// Reads a graph. One without circles, cycles or `---` is a causal graph: its `(latent)` nodes are projected out, and
/// its `[selected]` ones held fixed.
///
/// `---` has an unknown direction in a CPDAG. It means selection where the graph can be no CPDAG.
pub fn read(text: &str) -> Result<NamedGraph, GraphFileError> {
    let (mut names, mut latent, mut selected, mut nodes) =
        (Vec::new(), Vec::new(), Vec::new(), FxHashMap::default());
    let fault = |line: usize, problem: &str| GraphFileError::Syntax { line, problem: problem.into() };
    for (line, listed) in section(text, "Graph Nodes:") {
        for entry in listed.split([';', ',']).map(str::trim).filter(|entry| !entry.is_empty()) {
            let [hidden, chosen] =
                [('(', ')'), ('[', ']')].map(|(open, close)| entry.strip_prefix(open)?.strip_suffix(close));
            let name = hidden.or(chosen).unwrap_or(entry);
            if nodes.insert(name, names.len()).is_some() {
                return Err(fault(line, &format!("{} is listed twice; keep one", quoted(name))));
            }
            if names.len() == MAX_COLUMNS {
                return Err(fault(line, &format!("the graph has more than {MAX_COLUMNS} variables")));
            }
            latent.extend(hidden.map(|_| names.len()));
            selected.extend(chosen.map(|_| names.len()));
            names.push(name.to_owned());
        }
    }
    if names.is_empty() || !text.to_lowercase().contains("graph edges:") {
        return Err(fault(1, "a graph needs `Graph Nodes:`, a line of names, and then `Graph Edges:`"));
    }
    let mut edges = Vec::new();
    // A bootstrap also lists, with `...`, the pairs that most of its samples did not join.
    let is_edge =
        |(_, entry): &(usize, &str)| !entry.split_whitespace().take(3).skip(1).any(|word| word == "...");
    for (line, entry) in section(text, "Graph Edges:").filter(is_edge) {
        let mut triples = entry.split_whitespace().tuple_windows().take(2);
        let (a, (mark_a, mark_b), b) = (triples.find_map(|(a, symbol, b)| Some((a, marks(symbol)?, b))))
            .ok_or_else(|| {
                fault(line, "expected an edge such as `1. A o-> B`, with no spaces in the names")
            })?;
        let stray =
            |name| fault(line, &format!("{} is not under `Graph Nodes:`; add it there", quoted(name)));
        let node = |name| nodes.get(name).copied().ok_or_else(|| stray(name));
        if a == b {
            return Err(fault(line, &format!("the edge joins {} to itself; remove it", quoted(a))));
        }
        edges.push((line, (node(a)?, node(b)?, mark_a, mark_b)));
    }
    let is_causal =
        edges.iter().all(|(_, edge)| matches!([edge.2, edge.3], [Arrow, Arrow | Tail] | [Tail, Arrow]));
    let literal = CausalGraph::of_edges(names.len(), edges.iter().map(|edge| edge.1));
    if let (true, Ok(graph)) =
        (is_causal, literal.and_then(|graph| NamedGraph::seen(&names, &graph, &latent, &selected)))
    {
        return Ok(graph);
    }
    let mut graph = MixedGraph::new(names.len());
    for (line, (a, b, mark_a, mark_b)) in edges {
        if graph.marks(a, b).is_some_and(|earlier| earlier != (mark_a, mark_b)) {
            return Err(fault(line, "this is the pair's second edge; keep one"));
        }
        graph.set_edge(a, b, mark_a, mark_b);
    }
    // A CPDAG has no circles, no `<->`, and no ring of `---` without a chord.
    let is_pattern = graph.edges().all(|edge| edge.2.min(edge.3) == Tail && edge.2.max(edge.3) != Circle)
        && Pag::new(&graph).is_none();
    for (a, b, ..) in graph.clone().edges().filter(|edge| is_pattern && [edge.2, edge.3] == [Tail; 2]) {
        graph.set_edge(a, b, Circle, Circle);
    }
    Ok(NamedGraph { names, graph: AnyGraph::Marked(graph) })
}

/// The graph as Tetrad and causal-learn read it. Names are changed where the format cannot hold them.
pub fn write(names: &[String], graph: &MixedGraph) -> String {
    let names = legal_names(names);
    let mut text = format!("Graph Nodes:\n{}\n\nGraph Edges:\n", names.join(";"));
    for (index, (a, b, mark_a, mark_b)) in forward_edges(graph).enumerate() {
        text += &format!("{}. {} {} {}\n", index + 1, names[a], Mark::edge_symbol(mark_a, mark_b), names[b]);
    }
    text
}

/// Every edge once, with its ends in reading order.
pub(super) fn forward_edges(graph: &MixedGraph) -> impl Iterator<Item = (usize, usize, Mark, Mark)> + '_ {
    graph.edges().map(
        |edge @ (a, b, mark_a, mark_b)| {
            if Mark::points_back(mark_a, mark_b) { (b, a, mark_b, mark_a) } else { edge }
        },
    )
}

/// The names with `_` for each space, comma and semicolon, and for an opening bracket, which would
/// mark a latent or selection variable. Names that are legal already keep their spelling.
pub fn legal_names(names: &[String]) -> Vec<String> {
    renamed(names, |name| {
        let changed = name.replace(|c: char| c.is_whitespace() || c.is_control() || ";,".contains(c), "_");
        if changed.starts_with(['(', '[']) { format!("_{changed}") } else { changed }
    })
}
