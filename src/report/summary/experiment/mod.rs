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
use crate::words::{count, grouped, p_value};

/// "80,000 rows".
pub(super) fn many(number: usize, noun: &str) -> String {
    count(number, noun).replacen(&number.to_string(), &grouped(number), 1)
}

/// "p = 0.041", "p < 1e-12".
fn p_is(p: f64) -> String {
    format!("p = {}", p_value(p)).replace("= <", "< ")
}

/// A bound to three places, never rounded down.
fn upper(bound: f64) -> String {
    format!("{:.3}", (bound * 1000.0).ceil() / 1000.0)
}

fn values(assignments: &[Assignment]) -> String {
    assignments.iter().join(", ")
}

fn starved(page: &mut Page, tables: &[Starved]) {
    let entry = |Starved { block, starved, of, example }: &Starved| match &example[..] {
        [] => block.join(", "),
        _ => format!("{}: {starved} of {of} parent values, such as {}", block.join(", "), values(example)),
    };
    let (plan, top_up) = (page.dialect.command(Command::Plan), page.dialect.setting(Setting::TopUp, None));
    let heading = format!("Tables with fewer than 20 rows somewhere ({plan} with {top_up} fills them)");
    page.bullets(&heading, tables.iter().map(entry), 8);
}
