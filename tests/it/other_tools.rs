//! Graphs, networks, knowledge and experiments as other tools and typists write them.

use std::io::Write;

use bccd::data::Knowledge;
use bccd::formats::{GraphFile, bif, dagitty};
use bccd::graph::MixedGraph;
use serde_json::json;

use crate::rows::{Noise, csv};
use crate::support::Desk;

const NETWORK: &str = "network unknown {\n}\n\
    variable age {\n  type discrete [ 2 ] { [18_40], _40_90] };\n}\n\
    variable \"=ill\" {\n  type discrete[2] { no, \"a;=1+1\" };\n}\n\
    probability ( age ) {\n  table 0.5, 0.5;\n}\n\
    probability ( \"=ill\" | age ) {\n  ([18_40]) 0.9, 0.1;\n  (_40_90]) 0.4, 0.6;\n}\n";

#[test]
fn a_chain_is_the_same_in_every_spelling() {
    let named = |text: &str| GraphFile::parse(text).and_then(GraphFile::named);
    let expected = named("dag { x -> y -> z }").unwrap();
    for text in [
        "x -> y\ny -> z",
        "dag {\ngraph [ bb=\"0,0,1,1\" ]\nx -> y -> z }",
        "strict digraph G { node [shape=box]; edge [color=red]; x -> y; y -> z }",
        "Graph Nodes:\nx;y;z\n\nGraph Edges:\n1. x --> y [x --> y]:1.0000;[edge]:1.0000\n2. y --> z\n\
         3. x ... z [no edge]:0.7000;[x o-o z]:0.3000;[edge]:0.3000\n",
    ] {
        let found = named(text).unwrap();
        assert!(found.names == expected.names && found.graph == expected.graph, "{text}");
    }
    for (text, cause) in
        [("pag { x o-> y }", "@->"), ("x <-o y", "<-@"), ("digraph { x -> y [dir=both] }", "drawing")]
    {
        assert!(named(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn dagitty_gets_only_names_that_its_grammar_has() {
    let names = ["node", "node_", "graph", "back\\", "a\\\"b", "a\\b"].map(String::from);
    let text = dagitty::write_pag(&names, &MixedGraph::new(6));
    assert_eq!(
        dagitty::read(&text).unwrap().names,
        ["node__", "node_", "graph_", "back\\_", "a\\_\"b", "a\\b"]
    );
    assert_eq!(dagitty::read("pag {\n  \"back\\\\\"\n  \"node\"\n}").unwrap().names, ["back\\", "node"]);
}

#[test]
fn a_gzipped_network_with_brackets_comes_back_from_its_rows() {
    let (desk, mut gzip) = (Desk::new(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    gzip.write_all(NETWORK.as_bytes()).unwrap();
    desk.write("n.bif.gz", gzip.finish().unwrap());
    desk.line("simulate n.bif.gz --rows 500 -o t.csv");
    assert_eq!(bif::read(NETWORK).unwrap().variables()[0].levels, ["[18_40]", "_40_90]"]);
    let variable = &desk.json("discover t.csv")["variables"][0];
    assert_eq!((&variable["name"], &variable["levels"]), (&json!("=ill"), &json!(["a;=1+1", "no"])));
}

#[test]
fn a_plan_may_be_retyped_but_not_lose_a_row() {
    let desk = Desk::new();
    desk.write("n.bif", NETWORK);
    desk.write("p.csv", "AGE,'=ILL,ROWS\n?,,400\n,?,400\nTotal,,800\n,,\n");
    let rows = desk.line("simulate n.bif --plan p.csv");
    assert_eq!(rows.lines().count(), 801);
    desk.write(
        "e.csv",
        rows.replacen("age,", "AGE,", 1).replacen(",do", ",DO", 1).replace("\"'=ill\"", "'=ill"),
    );
    desk.write("g.txt", "pag { age @-@ \"=ill\" }");
    assert_eq!(desk.json("resolve g.txt e.csv")["directed"], json!([["age", "=ill"]]));
    desk.write("p.csv", "age,rows\n,\n?,10\n");
    assert!(desk.refused("simulate n.bif --plan p.csv").contains("line 2: `rows` is empty"));
    desk.write("p.csv", "age;rows\n?;1.000\n");
    assert!(desk.refused("simulate n.bif --plan p.csv").contains("plain digits"));
}

/// Two columns that mostly agree.
fn pairs(header: &str, words: [&'static str; 2], last: &'static [&'static str]) -> String {
    csv(
        header,
        (0..400).map(|row| [&[words[row % 2], words[usize::from(row % 10 > 1) * (row % 2)]], last].concat()),
    )
}

#[test]
fn a_flag_is_not_taken_for_the_first_column() {
    let desk = Desk::new();
    desk.write("e.csv", pairs("outcome,treat,do", ["0", "1"], &["1"]));
    assert!(desk.refusal(&["resolve", "pag{treat @-@ outcome}", "e.csv"]).contains("flag"));
}

#[test]
fn a_users_own_apostrophe_stays() {
    let desk = Desk::new();
    desk.write("t.csv", pairs("%fat,'=q", ["0", "1"], &[]));
    desk.write("e.csv", pairs("%fat,'=q,do", ["0", "1"], &["'=q"]));
    desk.line("discover t.csv -o r.json -o r.dot");
    assert_eq!(desk.json("resolve r.json e.csv")["directed"], json!([["'=q", "%fat"]]));
    assert!(desk.read("r.dot").contains("[label=\"%fat\"]"));
}

#[test]
fn a_test_of_two_systems_says_what_it_could_compare() {
    let (desk, mut noise) = (Desk::new(), Noise::new(1));
    desk.write("g.txt", "x -> y");
    desk.write("a.csv", pairs("x,y", ["no", "yes"], &[]));
    desk.write("b.csv", pairs("x,y", ["N", "Y"], &[]));
    assert!(desk.refused("test g.txt a.csv b.csv").contains("share no level of \"x\""));
    for file in ["a.csv", "b.csv"] {
        desk.write(file, csv("x,y", (0..500).map(|_| vec![noise.draw(), noise.draw()])));
    }
    assert!(desk.line("test g.txt a.csv b.csv --bins 3").contains("Only the bins of x and y"));
}

#[test]
fn knowledge_keeps_names_with_a_hash_and_counts_empty_tiers() {
    let names = ["x", "#kids", "z"].map(String::from);
    let known = |text: &str| Knowledge::parse(text).unwrap().resolve(&names, &[]).unwrap();
    assert!(known("addtemporal\n0 x\n1 #kids z # later").non_ancestors[0].ones().eq([1, 2]));
    assert!(known("forbiddirect\n#kids z\n#x z\n# x causes z").non_parents[2].ones().eq([1]));
    assert!(known("#x causes z").required_ancestry.is_empty());
    let skipping = Knowledge::parse("addtemporal\n0- x\n2 z").unwrap().to_text(&names, &[]).unwrap();
    assert!(known(&skipping).non_parents[2][0] && !known("addtemporal\n0- x\n1 z").non_parents[2][0]);
}
