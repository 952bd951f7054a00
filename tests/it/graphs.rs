//! Separation, projection, MAGs and PAGs against their definitions, by enumeration.

use std::collections::HashMap;

use bccd::graph::Mark::{Arrow, Circle, Tail};
use bccd::graph::{CausalGraph, GraphError, Mag, MixedGraph, Pag};
use itertools::Itertools;
use proptest::prelude::*;

use crate::support::{all_causal_graphs, causal_graphs, seeded};

/// Whether some path continues from `path` to `y` with open colliders and unconditioned non-colliders.
fn open_path(
    graph: &CausalGraph,
    path: &mut Vec<usize>,
    arrived_by_head: bool,
    y: usize,
    given: &[usize],
) -> bool {
    let v = *path.last().unwrap();
    if v == y {
        return true;
    }
    let steps =
        [(graph.children(v), false, true), (graph.parents(v), true, false), (graph.spouses(v), true, true)];
    steps.into_iter().any(|(nodes, head_here, head_there)| {
        let open = match arrived_by_head && head_here {
            true => graph.ancestors(given.iter().copied())[v],
            false => !given.contains(&v),
        };
        open && nodes.iter().any(|&w| {
            !path.contains(&w) && {
                path.push(w);
                let found = open_path(graph, path, head_there, y, given);
                path.pop();
                found
            }
        })
    })
}

pub fn queries(nodes: usize) -> impl Iterator<Item = (usize, usize, Vec<usize>)> {
    (0..nodes).array_combinations().map(|[a, b]| (a, b)).flat_map(move |(x, y)| {
        (0..nodes).filter(move |&v| v != x && v != y).powerset().map(move |given| (x, y, given))
    })
}

fn separations(graph: &CausalGraph) -> Vec<bool> {
    queries(graph.node_count()).map(|(x, y, given)| graph.separated(x, y, &given)).collect()
}

pub fn shared_marks(mags: &[Mag]) -> MixedGraph {
    let mut shared = MixedGraph::new(mags[0].node_count());
    for (a, b, ..) in mags[0].edges() {
        let at = |a, b| mags.iter().map(|mag| mag.marks(a, b).unwrap().0).all_equal_value().unwrap_or(Circle);
        shared.set_edge(a, b, at(a, b), at(b, a));
    }
    shared
}

pub fn orientations(
    skeleton: &MixedGraph,
    kinds: &[(bccd::graph::Mark, bccd::graph::Mark)],
) -> Vec<MixedGraph> {
    let edges = skeleton.edges().collect_vec();
    let orient = |marks: Vec<&(_, _)>| {
        let mut graph = skeleton.clone();
        edges.iter().zip(marks).for_each(|(edge, marks)| graph.set_edge(edge.0, edge.1, marks.0, marks.1));
        graph
    };
    edges.iter().map(|_| kinds).multi_cartesian_product().map(orient).collect()
}

#[test]
fn on_four_nodes_pags_are_the_marks_shared_by_graphs_with_equal_separations() {
    let graphs = all_causal_graphs(4);
    assert_eq!(graphs.len(), 34_752);
    let mut classes: HashMap<Vec<bool>, Vec<Mag>> = HashMap::new();
    for graph in &graphs {
        classes.entry(separations(graph)).or_default().push(graph.to_mag());
    }
    assert_eq!(classes.len(), 248);
    assert_eq!(classes.values().flatten().unique().count(), 2_492);
    for (separated, mags) in &classes {
        let expected = shared_marks(mags);
        assert!(mags.iter().unique().all(|mag| *mag.to_pag() == expected));
        assert_eq!(separations(&Pag::new(&expected).unwrap().to_mag().to_causal()), *separated);
    }
}

#[test]
fn only_the_pags_of_mags_are_legal() {
    let kinds =
        [(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow), (Circle, Arrow), (Arrow, Circle), (Circle, Circle)];
    let mut legal = 0;
    for pairs in (0..4).array_combinations().map(|[a, b]| (a, b)).powerset() {
        let mut skeleton = MixedGraph::new(4);
        pairs.into_iter().for_each(|(a, b)| skeleton.set_edge(a, b, Circle, Circle));
        legal += orientations(&skeleton, &kinds).iter().filter_map(Pag::new).count();
    }
    assert_eq!(legal, 248);
}

#[test]
fn a_cycle_is_reported_in_order() {
    let Err(GraphError::Cycle(cycle)) = CausalGraph::dag(5, [(0, 1), (1, 2), (2, 3), (3, 1), (3, 4)]) else {
        panic!("the cycle was missed")
    };
    assert!([[1, 2, 3], [2, 3, 1], [3, 1, 2]].iter().any(|rotation| cycle == rotation));
}

#[test]
fn graphs_may_be_larger_than_a_machine_word() {
    let chain = CausalGraph::dag(300, (1..299).map(|v| (v, v + 1)).chain([(0, 2)])).unwrap();
    let pag = chain.to_mag().to_pag();
    assert_eq!(pag.marks(0, 2), Some((Circle, Arrow)));
    assert!((2..299).all(|v| pag.is_visible(v, v + 1)));
    assert!(chain.separated(0, 299, &[150]) && !chain.separated(0, 1, &[299]));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn separation_is_the_absence_of_an_open_path(graph in causal_graphs(6, 0.3, 0.2)) {
        for (x, y, given) in queries(6) {
            prop_assert_eq!(graph.separated(x, y, &given), !open_path(&graph, &mut vec![x], false, y, &given));
        }
    }

    #[test]
    fn projection_keeps_separations_and_ancestry(graph in causal_graphs(8, 0.3, 0.08)) {
        let observed = [6, 1, 4, 0, 3];
        let projected = graph.project(&observed).unwrap();
        for (x, y, given) in queries(5) {
            let original = given.iter().map(|&v| observed[v]).collect_vec();
            prop_assert_eq!(projected.separated(x, y, &given), graph.separated(observed[x], observed[y], &original));
            prop_assert_eq!(projected.ancestors([x])[y], graph.ancestors([observed[x]])[observed[y]]);
        }
    }

    #[test]
    fn non_adjacent_pairs_are_those_with_a_minimal_separator(graph in causal_graphs(7, 0.3, 0.2)) {
        let mag = graph.to_mag();
        prop_assert_eq!(separations(&mag.to_causal()), separations(&graph));
        for ((x, y), sets) in &queries(7).chunk_by(|query| (query.0, query.1)) {
            let separators = sets.map(|query| query.2).filter(|given| graph.separated(x, y, given)).collect_vec();
            prop_assert_eq!(mag.adjacent(x, y), separators.is_empty());
            prop_assert_eq!(mag.adjacent(x, y), graph.separator(x, y).is_none());
            if let Some(found) = graph.separator(x, y) {
                let subsets = separators.iter().filter(|set| set.iter().all(|v| found.contains(v))).collect_vec();
                prop_assert_eq!(subsets, vec![&found]);
            }
        }
    }

    #[test]
    fn on_six_nodes_the_pag_has_the_marks_shared_by_equivalent_mags(
        graph in causal_graphs(6, 0.35, 0.18).prop_filter("few edges", |g| (5..10).contains(&g.to_mag().edges().count()))
    ) {
        let (mag, separated) = (graph.to_mag(), separations(&graph));
        let candidates = orientations(&mag, &[(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow)]);
        let agrees = |other: &Mag| {
            let other = other.to_causal();
            queries(6).zip(&separated).all(|((x, y, given), &expected)| other.separated(x, y, &given) == expected)
        };
        let equivalent = candidates.iter().filter_map(Mag::new).filter(agrees).collect_vec();
        prop_assert_eq!(&*mag.to_pag(), &shared_marks(&equivalent));
        prop_assert!(equivalent.contains(&mag.to_pag().to_mag()));
    }
}
