//! Our JSON files after a careless edit: each is refused, or can be used without a panic.

use std::sync::LazyLock;

use bccd::data::{self, Knowledge, ReadOptions};
use bccd::discover::{Discovery, Options, discover};
use bccd::experiment::{
    self, Belief, Hypothesis, Method, Model, PlanOptions, Query, Resolution, ResolveOptions,
};
use bccd::formats::{GraphFile, bif};
use bccd::report::{Format, html, render};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{dataset, seeded};

/// A result, a resolved graph and a model of the beach.
static FILES: LazyLock<[Value; 3]> = LazyLock::new(|| {
    let table = data::read(&dataset("beach.csv"), &ReadOptions::default()).unwrap();
    let knowledge = Knowledge::default().nothing_causes("sea");
    let mut result = discover(&table, &Options { knowledge, ..Options::default() }).unwrap();
    result.samples.truncate(3);
    let beach = bif::read(&std::fs::read_to_string(dataset("beach.bif")).unwrap()).unwrap();
    let beach = beach.hide(&["heat"]).unwrap();
    let (graph, rows) = (Hypothesis::of_network(&beach), [beach.observe(500, 1).unwrap()]);
    let resolution = experiment::resolve(
        &Belief::causal(beach.variables(), &beach.graph()).unwrap().open,
        &rows,
        &ResolveOptions::default(),
    )
    .unwrap();
    let model = experiment::learn(&graph, &rows, Method::Pooled).unwrap();
    [result.to_json(), resolution.to_json(), model.to_json()].map(|text| serde_json::from_str(&text).unwrap())
});

/// Walks down by these choices, and replaces what it arrives at.
fn edit(value: &mut Value, choices: &[usize], new: &Value) {
    let inner = choices.first().and_then(|choice| match &mut *value {
        Value::Array(items) if !items.is_empty() => {
            let at = choice % items.len();
            items.get_mut(at)
        }
        Value::Object(fields) if !fields.is_empty() => {
            let at = choice % fields.len();
            fields.values_mut().nth(at)
        }
        _ => None,
    });
    match inner {
        Some(inner) => edit(inner, &choices[1..], new),
        None => value.clone_from(new),
    }
}

fn use_result(result: &Discovery) {
    for format in [Format::Text, Format::Html, Format::Csv, Format::Dot, Format::Pcalg] {
        drop(render(result, format, &()));
    }
    for [a, b] in result.names().iter().array_combinations().step_by(3) {
        drop(bccd::explain::explain(result, a, b).map(|why| why.to_string()));
        drop(bccd::effect::identify(result, b, a).map(|effect| effect.to_string()));
    }
}

#[test]
fn an_open_graph_that_joins_a_variable_to_itself_is_refused() {
    for edges in ["directed", "bidirected"] {
        let mut value = FILES[1].clone();
        (value["resolved"], value[edges]) = (json!(false), json!([["sea", "sea"]]));
        let drawn = Resolution::from_json(&value.to_string()).map(|graph| html::resolution_svg(&graph));
        assert!(drawn.unwrap_err().to_string().contains("joins \"sea\" to itself"));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_edited_file_never_causes_a_panic(
        file in 0..3_usize,
        choices in prop::collection::vec(0..1000_usize, 2..6),
        new in prop::sample::select(vec![
            json!(0), json!(7), json!(-1.5), json!(4_000_000_000_u64), json!(true), json!(null), json!([]), json!(""),
            json!("sea"), json!("litter"), json!("tail"), json!("arrow"), json!("knowledge"), json!(["sea", "sea"]),
        ]),
    ) {
        let mut value = FILES[file].clone();
        edit(&mut value, &choices, &new);
        let text = value.to_string();
        if let Ok(result) = Discovery::from_json(&text) {
            use_result(&result);
        }
        if let Ok(graph) = GraphFile::parse(&text).and_then(GraphFile::belief) { drop(graph.plan(&[], &PlanOptions::default()).map(|plan| plan.to_string()));
        }
        if let Ok(Ok(answer)) = Model::from_json(&text).map(|model| model.distribution(&Query::of(["headline"]))) {
            prop_assert!((answer.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }
}
