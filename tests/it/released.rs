//! The files in `tests/released/` were written by released versions, and must open whole for ever.

use bccd::compare::GraphComparison;
use bccd::discover::Discovery;
use bccd::discover::stability::Stability;
use bccd::effect::Effect;
use bccd::experiment::{Answer, Check, Comparison, Model, Proposal, Rehearsal, Resolution};
use bccd::explain::Explanation;
use bccd::rules::{Audit, Entailments};
use serde_json::Value;

use crate::support::Desk;

fn path(name: &str) -> String {
    format!("{}/tests/released/0.1.0/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Whether `new` has all that `old` has. It may have further fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

macro_rules! open_whole {
    ($($name:literal: $answer:ty,)*) => {
        #[test]
        fn every_released_file_opens_whole() {$(
            let old = std::fs::read_to_string(path($name)).unwrap();
            let new = <$answer>::from_json(&old).unwrap().to_json();
            assert!(holds(&serde_json::from_str(&new).unwrap(), &serde_json::from_str(&old).unwrap()), "{new}");
        )*}
    };
}

open_whole! {
    "result.json": Discovery,
    "explanation.json": Explanation,
    "effect.json": Effect,
    "comparison.json": GraphComparison,
    "stability.json": Stability,
    "audit.json": Audit,
    "statements.json": Entailments,
    "graph.json": Resolution,
    "graph-open.json": Resolution,
    "model.json": Model,
    "plan.json": Proposal,
    "check.json": Check,
    "test.json": Comparison,
    "answer.json": Answer,
    "rehearsal.json": Rehearsal,
    "model-binned.json": Model,
}

#[test]
fn the_commands_go_on_from_released_files() {
    let desk = Desk::new();
    let json = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let stored = |name: &str| std::fs::read_to_string(path(name)).unwrap();
    assert!(desk.run(&["show", &path("result.json")]).contains("--continuous reads them as a scale"));
    assert_eq!(desk.run(&["plan", &path("result.json"), "--rows", "6000"]), stored("plan.csv"));
    assert_eq!(
        desk.run(&["plan", &path("graph.json"), "--cover", "full", "--rows", "9000"]),
        stored("cover.csv")
    );
    let answer = desk.run(&["query", &path("model.json"), "sleep", "--do", "dose=2", "--format", "json"]);
    assert!(holds(&json(answer), &json(stored("answer.json"))));
    let binned = desk.run(&["query", &path("model-binned.json"), "dose", "--given", "weight=99"]);
    assert!(binned.contains("P(dose | weight = >74.3)"), "{binned}");

    let rows = desk.run(&["simulate", &path("lab.bif"), "--hide", "stress", "--plan", &path("plan.csv")]);
    assert_eq!(rows.lines().filter(|row| row.ends_with(",dose+=diet")).count(), 2000);
    desk.write("rows.csv", rows);
    assert!(desk.run(&["resolve", &path("graph-open.json"), "rows.csv"]).contains("=diet <-> pulse"));
}
