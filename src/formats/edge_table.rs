//! The edges as a CSV table.

use crate::discover::{Basis, Discovery, Edge, MarkProbabilities};
use crate::graph::Mark;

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
    let mut table = csv::Writer::from_writer(Vec::new());
    let rows = result.edges.iter().map(Edge::forwards).map(|edge| {
        let chance = |chances: Option<MarkProbabilities>, mark: Mark, basis: Basis| {
            chances.filter(|_| basis != Basis::Knowledge).map(|chances| chances.of(mark))
        };
        let p_a = chance(edge.p_mark_a, edge.mark_a, edge.basis_a);
        let p_b = chance(edge.p_mark_b, edge.mark_b, edge.basis_b);
        let (a, b) = (as_text(&edge.a), as_text(&edge.b));
        (a, b, edge.mark_a, edge.mark_b, edge.p_adjacent, p_a, p_b, edge.basis_a, edge.basis_b)
    });
    let written = table.write_record(HEADER).and_then(|()| { rows }.try_for_each(|row| table.serialize(row)));
    written.expect("rows of equal length can be written to memory");
    String::from_utf8_lossy(&table.into_inner().expect("flushing to memory cannot fail")).into_owned()
}

/// A cell that a spreadsheet shows as it is, never as a formula.
fn as_text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.into() }
}
