//! Scoring one graph against another.

use bccd::compare::compare;
use bccd::formats::GraphFile;
use bccd::graph::NamedGraph;

use crate::support::{Desk, dataset};

fn graph(text: &str) -> NamedGraph {
    GraphFile::parse(text).and_then(GraphFile::named).unwrap()
}

#[test]
fn a_causal_graph_matches_its_own_pag() {
    let [pag, dag] = ["beach.pag.txt", "beach.dag.txt"].map(|name| dataset(name).display().to_string());
    let json = Desk::new().run(&["compare", &pag, &dag, "--format", "json"]);
    let found: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!([&found["wrong_marks"], &found["false_claims"], &found["adjacencies"]["both"]], [0, 0, 8]);
}

#[test]
fn marks_are_counted_as_by_hand() {
    // The truth's PAG is A o-> C <-o B and C --> D, since H is hidden.
    let truth = graph("dag { H -> A  H -> C  B -> C -> D }");
    let found = graph(
        "Graph Nodes:\r\nD,C,B,A\r\n\r\nGraph Edges:\r\nA --> C dd nl\r\n2. C <-> D\r\n3. A o-o B\r\n\r\nGraph Attributes:\r\nScore: 1\r\n",
    );
    let scored = compare(&found, &truth).unwrap();
    // One mark each on A-C and C-D, and two each for the extra A-B and the missing B-C.
    assert_eq!((scored.wrong_marks, scored.error), (6, 1.0));
    assert_eq!((scored.adjacencies.both, scored.adjacencies.f1), (2, Some(2.0 / 3.0)));
    assert_eq!((scored.arrowheads.found, scored.arrowheads.reference, scored.arrowheads.both), (3, 3, 2));
    assert_eq!((scored.tails.precision, scored.false_claims), (Some(0.0), Some(2)));
    assert!(scored.to_string().contains("no edge  B o-> C") && scored.notes.texts()[0].contains("hidden: H"));
}

#[test]
fn two_causal_graphs_are_compared_by_their_ancestry() {
    let desk = Desk::new();
    desk.write("t.csv", "A,B\n0,0\n1,1\n");
    let resolved = graph(&desk.run(&["resolve", "dag { B -> A }", "t.csv", "--format", "json"]));
    assert_eq!(compare(&resolved, &graph("dag { A -> B }")).unwrap().wrong_marks, 2);
    let latent = graph("Graph Nodes:\nA;B;(L)\n\nGraph Edges:\n1. L --> A\n2. L --> B\n");
    assert_eq!(compare(&latent, &graph("dag { B <-> A }")).unwrap().wrong_marks, 0);
}

#[test]
fn names_must_match_but_for_the_spelling_that_tetrad_forces() {
    let spaced = graph("pag { \"blood pressure\" @-@ age }");
    let tetrad = graph("Graph Nodes:\nage;blood_pressure\n\nGraph Edges:\n1. age --- blood_pressure\n");
    assert_eq!(compare(&spaced, &tetrad).unwrap().wrong_marks, 0);
    let refusal = |reference| compare(&spaced, &graph(reference)).unwrap_err().to_string();
    assert!(refusal("dag { \"blood pressure\" -> Age }").contains("did you mean \"Age\""));
    assert!(refusal("pag { \"blood pressure\" @-@ age  sex }").contains("lacks sex"));
}

#[test]
fn faulty_files_are_refused_with_their_line() {
    let refusal = |text| GraphFile::parse(text).and_then(GraphFile::named).unwrap_err().to_string();
    assert!(
        refusal("Graph Nodes:\nA;B\n\nGraph Edges:\n1. A --> C\n").starts_with("line 5: \"C\" is not under")
    );
    assert!(
        refusal("Graph Nodes:\nA;B\n\nGraph Edges:\n1. A => B\n").starts_with("line 5: expected an edge")
    );
    assert!(
        refusal("Graph Nodes:\nA;B\nGraph Edges:\nA --> B\nB --> A\n")
            .starts_with("line 5: this is the pair's second")
    );
    assert!(refusal("0 1\n1 0\n").contains("no graph that bccd reads"));
}
