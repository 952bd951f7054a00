//! The edges as a CSV table.

use crate::data::cell::to_csv;
use crate::discover::{Basis, Discovery, Edge, MarkProbabilities};
use crate::graph::Mark;
use serde_json::{Value, json};

const HEADER: [&str; 9] = [
    "from",
    "to",
    "mark_from",
    "mark_to",
    "p_adjacent",
    "p_mark_from",
    "p_mark_to",
    "basis_from",
    "basis_to",
];

/// The marks are words: a spreadsheet would take `-->` for a formula.
pub(crate) fn write(result: &Discovery) -> String {
    let row = |edge: Edge| {
        let chance = |chances: Option<MarkProbabilities>, mark: Mark, basis: Basis| {
            chances.filter(|_| basis != Basis::Knowledge).map(|chances| chances.of(mark))
        };
        let p_a = chance(edge.p_mark_a, edge.mark_a, edge.basis_a);
        let p_b = chance(edge.p_mark_b, edge.mark_b, edge.basis_b);
        let cells = json!([
            edge.a,
            edge.b,
            edge.mark_a,
            edge.mark_b,
            edge.p_adjacent,
            p_a,
            p_b,
            edge.basis_a,
            edge.basis_b
        ]);
        (0..HEADER.len()).map(move |at| match &cells[at] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            number => number.to_string(),
        })
    };
    to_csv(HEADER, result.edges.iter().map(Edge::forwards).map(row))
}
