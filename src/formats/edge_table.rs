//! The edges as a CSV table.

use crate::data::cell::{spell, to_csv};
use crate::discover::{Discovery, Edge};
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
    let header = HEADER.into_iter().chain((!result.complete).then_some("incomplete"));
    let width = header.clone().count();
    let row = |(edge, [p_a, p_b]): (Edge, [Option<f64>; 2])| {
        let cells = json!([
            edge.a,
            edge.b,
            edge.mark_a,
            edge.mark_b,
            edge.p_adjacent,
            p_a,
            p_b,
            edge.basis_a,
            edge.basis_b,
            true
        ]);
        (0..width).map(move |at| match &cells[at] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            number => number.to_string(),
        })
    };
    to_csv([header], spell) + &to_csv(result.current_edges().map(row), spell)
}
