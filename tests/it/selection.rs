//! Rows that were selected: graphs against their definitions, and discovery against simulated truth.

use std::collections::HashMap;

use bccd::graph::Mark::{Arrow, Tail};
use bccd::graph::{CausalGraph, Mag, MixedGraph, SelectedGraph};
use itertools::Itertools;
use proptest::prelude::*;

use crate::graphs::{orientations, queries, shared_marks};
use crate::rows::{Noise, csv, edges};
use crate::support::{Desk, causal_graphs, seeded};

/// Each undirected edge stands for a child of its ends that is held fixed.
fn separations(graph: &SelectedGraph) -> Vec<bool> {
    let nodes = graph.graph.node_count();
    let children = (nodes..nodes + graph.undirected.len()).collect_vec();
    let arrows =
        graph.undirected.iter().zip(&children).flat_map(|(&(a, b), &child)| [(a, child), (b, child)]);
    let whole = CausalGraph::new(
        nodes + children.len(),
        graph.graph.directed().chain(arrows),
        graph.graph.bidirected(),
    );
    let whole = whole.unwrap();
    queries(nodes).map(|(x, y, given)| whole.separated(x, y, &[given, children.clone()].concat())).collect()
}

/// The graph with these marks, if they are those of a MAG.
fn ancestral(marks: &MixedGraph) -> Option<SelectedGraph> {
    let with = |ends| marks.edges().filter(move |edge| (edge.2, edge.3) == ends).map(|edge| (edge.0, edge.1));
    let arrows = with((Tail, Arrow)).chain(with((Arrow, Tail)).map(|(a, b)| (b, a)));
    let graph = CausalGraph::new(marks.node_count(), arrows, with((Arrow, Arrow))).ok()?;
    SelectedGraph::new(graph, with((Tail, Tail)).collect()).filter(|graph| *graph.to_mag() == *marks)
}

fn check_classes(skeleton: &MixedGraph) -> usize {
    let mut classes: HashMap<Vec<bool>, Vec<Mag>> = HashMap::new();
    let kinds = [(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow), (Tail, Tail)];
    for graph in orientations(skeleton, &kinds).iter().filter_map(ancestral) {
        classes.entry(separations(&graph)).or_default().push(graph.to_mag());
    }
    for mags in classes.values() {
        let expected = shared_marks(mags);
        assert!(mags.iter().all(|mag| *mag.to_pag() == expected), "{expected:?}");
    }
    classes.len()
}

fn skeleton(nodes: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> MixedGraph {
    let mut skeleton = MixedGraph::new(nodes);
    pairs.into_iter().for_each(|(a, b)| skeleton.set_edge(a, b, Tail, Tail));
    skeleton
}

#[test]
fn on_four_nodes_pags_are_the_marks_shared_by_graphs_with_equal_separations() {
    let pairs = (0..4).array_combinations().map(|[a, b]| (a, b));
    // Three rings of four come on top of the 248 classes without selection.
    assert_eq!(pairs.powerset().map(|pairs| check_classes(&skeleton(4, pairs))).sum::<usize>(), 251);
}

#[test]
fn rings_pass_their_tails_on() {
    let ring = [(0, 1), (1, 2), (2, 3), (0, 3)];
    for more in
        [&[(0, 4), (4, 5)][..], &[(0, 4), (1, 4)], &[(0, 4), (1, 4), (4, 5)], &[(0, 4), (2, 4), (1, 5)]]
    {
        assert!(check_classes(&skeleton(6, ring.into_iter().chain(more.iter().copied()))) > 1);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_selected_graph_has_the_separations_that_remain_given_the_selection(
        graph in causal_graphs(6, 0.3, 0.1),
        causes in prop::sample::subsequence(Vec::from_iter(0..6), 0..3),
    ) {
        let children = (6..6 + causes.len()).collect_vec();
        let arrows = graph.directed().chain(causes.iter().copied().zip(children.iter().copied()));
        let whole = CausalGraph::new(6 + causes.len(), arrows, graph.bidirected()).unwrap();
        let expected = queries(6).map(|(x, y, given)| whole.separated(x, y, &[given, children.clone()].concat()));
        prop_assert_eq!(separations(&graph.selected_by(causes)), expected.collect_vec());
    }
}

/// Four unrelated variables. Whether a row is kept depends on each two neighbours.
fn ring(desk: &Desk) {
    let mut noise = Noise::new(1);
    let rows = std::iter::repeat_with(|| [(); 8].map(|()| noise.draw()));
    let kept = rows.filter(|x| (0..4).all(|v| x[v] + x[(v + 1) % 4] + x[4 + v] / 2.0 > 0.0));
    desk.write("ring.csv", csv("a,b,c,d", kept.take(4000).map(|x| x[..4].to_vec())));
}

#[test]
fn a_ring_gets_undirected_edges_and_keeps_them_in_every_file() {
    let desk = Desk::new();
    ring(&desk);
    let result = desk.json("discover ring.csv --selection");
    assert_eq!(edges(&result, 0.9), ["a --- b", "a --- d", "b --- c", "c --- d"]);
    desk.line("discover ring.csv --selection -o ring.json -o ring.dagitty -o ring.txt");
    desk.write("true.dagitty", "dag { a -> S  b -> S  b -> T  c -> T  c -> U  d -> U  d -> V  a -> V  S [selected] T [selected] U [selected] V [selected] }");
    for file in ["ring.json", "ring.dagitty", "ring.txt"] {
        let found = desk.json(&format!("compare {file} true.dagitty"));
        assert_eq!(
            (found["wrong_marks"].as_u64(), found["tails"]["both"].as_u64()),
            (Some(0), Some(8)),
            "{file}"
        );
    }
    assert!(desk.refused("plan ring.json").contains("select"));
}

#[test]
fn by_default_a_ring_gets_no_firm_chord() {
    let desk = Desk::new();
    ring(&desk);
    let firm = edges(&desk.json("discover ring.csv"), 0.7);
    let pairs = firm.iter().map(|edge| format!("{}{}", &edge[..1], &edge[6..])).sorted().collect_vec();
    assert_eq!(pairs, ["ab", "ad", "bc", "cd"]);
}
