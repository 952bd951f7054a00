use bccd::formats::dagitty::{GraphKind, read, write_pag};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use proptest::prelude::*;

use crate::support::seeded;

#[test]
fn reads_chains_groups_quotes_and_attributes() {
    let text = "dag {\r\nbb=\"0,0,1,1\"\r\nA [exposure,pos=\"-1,2\"]; A -> {B \"lab \\\"x\\\"\"} <- C [beta=-.5]\r\nA<->B}";
    let graph = read(text).unwrap();
    assert_eq!(graph.names, ["A", "B", "lab \"x\"", "C"]);
    let causal = graph.causal_graph().unwrap();
    assert_eq!(causal.directed().collect::<Vec<_>>(), [(0, 1), (0, 2), (3, 1), (3, 2)]);
    assert_eq!(causal.bidirected().collect::<Vec<_>>(), [(0, 1)]);
}

#[test]
fn reads_the_marks_of_a_pag() {
    let graph = read("pag { A @-> B -> C  D <-@ C  A @-@ D }").unwrap();
    assert_eq!(graph.kind, GraphKind::Pag);
    let expected =
        [(0, 1, Circle, Arrow), (1, 2, Tail, Arrow), (2, 3, Circle, Arrow), (0, 3, Circle, Circle)];
    assert_eq!(graph.edges, expected);
    assert_eq!(read("pdag { A -- B }").unwrap().edges, [(0, 1, Circle, Circle)]);
}

#[test]
fn every_pair_of_marks_is_read_as_it_was_written() {
    for (at_a, at_b) in itertools::iproduct!([Tail, Arrow, Circle], [Tail, Arrow, Circle]) {
        let mut graph = bccd::graph::MixedGraph::new(2);
        graph.set_edge(0, 1, at_a, at_b);
        assert_eq!(read(&write_pag(&["A".into(), "B".into()], &graph)).unwrap().mixed_graph(), graph);
    }
}

#[test]
fn projects_latent_nodes_out() {
    let graph = read("dag { U [latent] A <- U -> B }").unwrap();
    assert_eq!(graph.observed_names(), ["A", "B"]);
    assert_eq!(graph.causal_graph().unwrap().bidirected().collect::<Vec<_>>(), [(0, 1)]);
}

#[test]
fn names_the_line_or_the_cycle() {
    let message = |text: &str| read(text).unwrap_err().to_string();
    assert!(message("dag {\nA -> B\nB @-> C }").starts_with("line 3: `B @-> C` has a circle"));
    assert!(message("dag { A -> B -> A }").contains("cycle"));
    assert!(message("dag { A -> B").contains("`}` missing"));
    assert!(message("dag { \"\" -> B }").ends_with("but found `->`"));
    assert!(message("pag { A -> B A <-> B }").contains("second edge"));
    assert!(message(&format!("dag {}", "{".repeat(100_000))).contains("nested"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_text_causes_a_panic(
        kind in prop::sample::select(vec!["dag {", "pag {", "pdag {", ""]),
        words in prop::collection::vec(prop::sample::select(vec![
            "A", "B", "é", " ", "\"", "\\", "{", "}", "}", "[", "]", "=", "->", "<->", "<-", "--", "@->", "#", "\n", "u",
        ]), 0..14),
    ) {
        if let Ok(graph) = read(&format!("{kind}{} }}", words.concat())) {
            prop_assert!(graph.edges.iter().all(|edge| edge.0 < edge.1 && edge.1 < graph.names.len()));
        }
    }
}
