//! The results as text for a terminal.

mod graph;
mod model;
mod plan;
mod rehearsal;
mod test;

use itertools::Itertools;

use super::{Assignment, Starved};
use crate::words::{Page, count};

/// The most entries of one list. JSON has them all.
const LISTED: usize = 40;

/// "80,000".
fn grouped(number: impl ToString) -> String {
    let digits = number.to_string().chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

/// "80,000 rows".
fn many(number: usize, noun: &str) -> String {
    count(number, noun).replacen(&number.to_string(), &grouped(number), 1)
}

fn p_value(p: f64) -> String {
    match p {
        _ if p < 1e-12 => "p < 1e-12".into(),
        _ if p < 0.001 => format!("p = {p:.0e}"),
        _ => format!("p = {p:.3}"),
    }
}

/// A bound to three places, never rounded down.
fn upper(bound: f64) -> String {
    format!("{:.3}", (bound * 1000.0).ceil() / 1000.0)
}

fn values(assignments: &[Assignment]) -> String {
    assignments.iter().join(", ")
}

fn items(page: &mut Page, heading: &str, entries: impl IntoIterator<Item = String>, most: usize) {
    let mut entries = entries.into_iter().peekable();
    if entries.peek().is_some() {
        page.heading(heading);
        entries.by_ref().take(most).for_each(|entry| page.item(1, "- ", &entry));
        rest(page, entries.count());
    }
}

fn rest(page: &mut Page, left_out: usize) {
    if left_out > 0 {
        page.paragraph(1, &format!("... and {} more; --format json lists them all.", grouped(left_out)));
    }
}

fn notes(page: &mut Page, notes: &[String]) {
    items(page, "Notes", notes.iter().unique().cloned(), LISTED);
}

fn starved(page: &mut Page, tables: &[Starved]) {
    let entry = |table: &Starved| match &table.example[..] {
        [] => table.block.join(", "),
        example => format!(
            "{}: {} of {} parent values, such as {}",
            table.block.join(", "),
            table.starved,
            table.of,
            values(example)
        ),
    };
    let heading =
        "Tables with fewer than 20 rows somewhere (`bccd plan GRAPH --top-up EXPERIMENTS.csv...` fills them)";
    items(page, heading, tables.iter().map(entry), 8);
}
