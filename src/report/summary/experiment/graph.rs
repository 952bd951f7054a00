//! A resolved graph, and the check of a graph, in words.

use itertools::Itertools;

use super::{LISTED, many, p_is};
use crate::experiment::{Candidate, Check, CheckVerdict, Obstacle, Resolution, Status};
use crate::remedy::Command;
use crate::report::{Page, Summary};
use crate::words::{probability, short_list};

impl Summary for Check {
    fn summarise(&self, page: &mut Page) {
        let basis =
            format!("{} on {}, alpha {}", many(self.tests, "test"), many(self.rows, "row"), self.alpha);
        if self.verdict == CheckVerdict::Rejected {
            page.heading(&format!("Rejected at {} ({basis}).", short_list(&self.variables, 20)));
            failures(page, self);
            let causes =
                "An edge is missing or reversed, or an experiment had side effects, or batches differ.";
            let resolve = page.dialect.command(Command::Resolve);
            page.heading(&format!("{causes} {resolve} weighs other graphs against this one."));
        } else {
            page.heading(&format!("Not rejected ({basis})."));
            page.paragraph(0, "The experiments do not contradict the graph, which does not prove it.");
        }
        page.notes(&self.notes);
    }
}

fn failures(page: &mut Page, check: &Check) {
    let clearest = check.failures.iter().unique_by(|failure| &failure.variable);
    let entries = clearest.map(|failure| format!("{failure} ({})", p_is(failure.p)));
    page.bullets("Where the check fails", entries, LISTED);
}

impl Summary for Resolution {
    fn summarise(&self, page: &mut Page) {
        let with = |status: Status| self.edges.iter().filter(move |edge| edge.status == status);
        let [found, absent, untested] =
            [Status::Found, Status::NotFound, Status::Untested].map(|s| with(s).count());
        page.heading(&format!(
            "{}: {} found, {absent} not found and {untested} untested, from {}.",
            match (self.resolved, untested) {
                (true, 0) => "Resolved",
                (true, _) => "Resolved as far as the limits allow",
                _ => "Still open",
            },
            many(found, "edge"),
            many(self.rows, "row")
        ));
        let mut table = |heading: &str, status: Status| {
            let rows = with(status)
                .map(|edge| vec![edge.to_string(), edge.strength(), remark(edge).into()])
                .collect_vec();
            if !rows.is_empty() {
                page.heading(heading);
                page.table("<><", &rows[..rows.len().min(5 * LISTED)]);
                page.rest(rows.len().saturating_sub(5 * LISTED));
            }
        };
        table("Found, with probabilities (-> a direct cause, <-> a hidden common cause)", Status::Found);
        table("Untested", Status::Untested);
        if absent > 0 {
            page.heading("Not found (a weak edge may still be there)");
            page.entries(&with(Status::NotFound).map(Candidate::to_string).collect_vec(), LISTED);
        }
        let reopened = self.reopened.iter().map(|entry| entry.reason.clone()).unique();
        page.bullets("Where the experiments overrule the first graph", reopened, LISTED);
        match &self.check {
            Some(check) if check.verdict == CheckVerdict::Rejected => failures(page, check),
            Some(check) => page.heading(&format!(
                "The check does not reject the kept edges ({}).",
                many(check.tests, "test")
            )),
            None => {}
        }
        page.notes(&self.notes);
        let [plan, learn, test] =
            [Command::Plan, Command::Learn, Command::Test].map(|c| page.dialect.command(c));
        page.heading(&match self.resolved {
            true => format!("Next: {plan} on this graph gives the experiments for {learn} and {test}."),
            false => format!("Next: {plan} on this graph gives another round."),
        });
    }
}

impl Candidate {
    /// Its probability, or else its p-value.
    pub(in crate::report) fn strength(&self) -> String {
        self.probability.map(probability).or(self.p.map(p_is)).unwrap_or_default()
    }
}

fn remark(edge: &Candidate) -> &'static str {
    match edge.obstacle {
        None => "",
        Some(Obstacle::NoExperiment) => "awaits its experiment",
        Some(Obstacle::Suggestive) => "in doubt, and gets another round",
        Some(Obstacle::Indirect) => "experiments within the limits cannot decide it",
    }
}
