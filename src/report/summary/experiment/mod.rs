//! The results as text for a terminal.

mod graph;
mod model;
mod plan;
mod rehearsal;
mod test;

use itertools::Itertools;

use crate::experiment::{Assignment, Starved};
use crate::remedy::{Command, Setting};
use crate::report::text::{LISTED, Page};
use crate::words::{count, grouped};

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
    let (plan, top_up) = (page.dialect.command(Command::Plan), page.dialect.setting(Setting::TopUp, None));
    page.bullets(
        &format!("Tables with fewer than 20 rows somewhere ({plan} with {top_up} fills them)"),
        tables.iter().map(entry),
        8,
    );
}
