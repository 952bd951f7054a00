use itertools::Itertools;
use serde_json::Value;

use crate::support::Desk;

fn arguments<'a>(nodes: &'a str, dag: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["rules", "statements", "--nodes", nodes, "--dag", dag], more].concat()
}

/// Each statement as "kind from to: rule".
fn statements(nodes: &str, dag: &str) -> Vec<String> {
    let json: Value =
        serde_json::from_str(&Desk::new().run(&arguments(nodes, dag, &["--format", "json"]))).unwrap();
    assert_eq!(json["format"], "bccd-statements/1");
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |s: &Value| {
        let to = s["to"].as_array().unwrap().iter().map(word).join("|");
        format!("{} {} {to}: {}", word(&s["kind"]), word(&s["from"]), word(&s["rule"]))
    };
    json["statements"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_collider_rules_causes_out_but_proves_none() {
    let expected = [
        "not_cause A B: lemma 5",
        "not_cause B A: lemma 5",
        "not_cause C A: lemma 5",
        "not_cause C B: lemma 5",
        "non_adjacent A B: lemma 3",
    ];
    for dag in ["A->C,B->C", " A -> C ; B -> C, ", "A->C<-B", "A->C B->C", "A-->C,C<--B,A->C", "A→C←B"] {
        assert_eq!(statements("A, B, C", dag), expected, "{dag}");
    }
}

#[test]
fn graphs_with_no_edges_and_with_all() {
    assert_eq!(
        statements("x,y", ""),
        ["not_cause x y: lemma 5", "not_cause y x: lemma 5", "non_adjacent x y: lemma 3"]
    );
    assert!(statements("x,y", "x->y").is_empty());
    assert!(Desk::new().run(&arguments("x,y", "x->y", &[])).contains("entails nothing"));
}

#[test]
fn five_variables_are_not_read_as_faithful() {
    let found = statements("A,B,C,D,E", "A->C,A->D,A->E,B->E,C->E");
    assert!(found.iter().any(|line| line.starts_with("cause_either A C|D")));
    assert!(!found.iter().any(|line| line.starts_with("cause_either A D|E")));
    let found = statements("A,B,C,D,E", "A->C,A->E,B->C,C->D,C->E,D->E");
    assert!(found.contains(&"cause_either A C|E: enumeration".to_owned()));
}

#[test]
fn the_text_gives_each_rule_and_premise_and_files_get_their_format() {
    let desk = Desk::new();
    let (nodes, dag) = ("rain,garden hose,wet,slip", "rain->wet,garden hose->wet->slip");
    let text = desk.run(&arguments(nodes, dag, &[]));
    assert!(text.contains(
        "wet causes slip  [elimination]\n    - wet causes rain or slip\n    - wet does not cause rain\n"
    ));
    assert!(text.contains("- garden hose -> wet -> slip is their only open path"));
    assert!(text.contains("lemma 4b: each member of a minimal separating set"));

    assert_eq!(desk.run(&arguments(nodes, dag, &["-o", "out.txt", "-o", "out.json"])), "");
    assert_eq!(desk.read("out.txt"), text);
    assert_eq!(desk.read("out.json"), desk.run(&arguments(nodes, dag, &["--format", "json"])));
    assert!(desk.refusal(&arguments(nodes, dag, &["-o", "out.svg"])).contains("use .txt or .json"));
}

#[test]
fn mistakes_are_named() {
    for (nodes, dag, message) in [
        ("A,B,C", "A->B,B->C,C->A", "`C->A` closes a cycle"),
        ("A,B", "A->A", "`A->A` closes a cycle"),
        ("A,B", "A->b", "`b` is not in --nodes, which has `A` and `B`"),
        ("A,B,C,D,E,F", "", "lists 6 variables, and the rules are established for at most 5"),
        ("A,B,A", "", "lists `A` twice"),
        ("", "", "names no variable"),
        ("A,B", "A<->B", "no bidirected edges"),
        ("A,B", "A-", "in quotes"),
        ("A,B", "A->", "lacks a variable"),
    ] {
        let refusal = Desk::new().refusal(&arguments(nodes, dag, &[]));
        assert!(refusal.contains(message), "{dag}: {refusal}");
    }
}

#[test]
fn the_audit_keeps_unsound_readings_apart() {
    let desk = Desk::new();
    let plain = desk.run(&["rules", "audit"]);
    assert!(plain.ends_with("Sound: 0 violations, 0 errors in the table.\n"));
    assert!(
        plain.lines().any(|line| line.split_whitespace().eq(["lemma", "5", "CMin", "class", "83,740", "0"]))
    );

    desk.run(&["rules", "audit", "--unsound", "-o", "audit.txt", "-o", "audit.json"]);
    let text = desk.read("audit.txt");
    assert!(text.strip_prefix(&plain).unwrap().trim_start().starts_with("UNSOUND readings"));
    let json: Value = serde_json::from_str(&desk.read("audit.json")).unwrap();
    assert_eq!(json["sound"], true);
    assert!(json["rules"].as_array().unwrap().iter().all(|rule| rule["violations"] == 0));
    let unsound = json["unsound_readings"].as_array().unwrap();
    assert!(
        unsound.iter().all(|reading| reading["violations"] != 0 && reading["counterexample"].is_object())
    );
    assert_eq!(text.matches("Counterexample to").count(), unsound.len());
}
