//! A resolved graph, and the check of a graph, in words.

use itertools::Itertools;

use super::{LISTED, many, p_is};
use crate::experiment::{Candidate, Check, CheckVerdict, Obstacle, Resolution, Status};
use crate::remedy::Command;
use crate::report::{Page, Summary};
use crate::words::short_list;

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
            page.heading(&format!("{causes} {resolve} reopens the edges at these variables."));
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
            if self.resolved { "Resolved" } else { "Still open" },
            many(found, "edge"),
            many(self.rows, "row")
        ));
        let mut table = |heading: &str, status: Status| {
            let rows = with(status).map(|edge| vec![edge.to_string(), remark(edge)]).collect_vec();
            if !rows.is_empty() {
                page.heading(heading);
                page.table("<<", &rows[..rows.len().min(5 * LISTED)]);
                page.rest(rows.len().saturating_sub(5 * LISTED));
            }
        };
        table("Found (-> a direct cause, <-> a hidden common cause)", Status::Found);
        table("Untested", Status::Untested);
        if absent > 0 {
            page.heading("Not found (a weak edge may still be there)");
            page.entries(&with(Status::NotFound).map(Candidate::to_string).collect_vec(), LISTED);
        }
        let by_reason = self.reopened.iter().chunk_by(|entry| &entry.reason);
        let reopened = by_reason
            .into_iter()
            .map(|(reason, entries)| format!("{}: {reason}", entries.map(|e| &e.variable).join(", ")));
        page.bullets("Reopened, with every possible parent and confounder", reopened, LISTED);
        match &self.check {
            Some(check) if check.verdict == CheckVerdict::Rejected => failures(page, check),
            Some(check) => page.heading(&format!(
                "The check does not reject the kept edges ({}).",
                many(check.tests, "test")
            )),
            None => page.heading(&format!(
                "The kept arrows still form a cycle through {}.",
                short_list(&self.cycle, 8)
            )),
        }
        page.notes(&self.notes);
        let is_stuck = self.repeat.is_empty()
            && !self.limits.is_unlimited()
            && !self.cycle.is_empty()
            && with(Status::Untested).all(|edge| edge.obstacle == Some(Obstacle::Indirect));
        let [plan, learn, test] =
            [Command::Plan, Command::Learn, Command::Test].map(|c| page.dialect.command(c));
        let stuck =
            "No feasible experiment breaks the cycle. Choose its directions in a dagitty file, and use that.";
        page.heading(&match (self.resolved, is_stuck) {
            (true, _) => format!("Next: {plan} on this graph gives the experiments for {learn} and {test}."),
            (_, true) => stuck.into(),
            _ => format!("Next: {plan} on this graph gives another round."),
        });
    }
}

fn remark(edge: &Candidate) -> String {
    let p = edge.p.map(p_is).unwrap_or_default();
    match edge.obstacle {
        None => p,
        Some(Obstacle::NoExperiment) => "awaits its experiment".into(),
        Some(Obstacle::Suggestive) => format!("suggestive, {p}"),
        Some(Obstacle::Indirect) if edge.is_kept() => {
            "kept: experiments like these cannot rule it out".into()
        }
        Some(Obstacle::Indirect) => {
            "left out, as the first graph says: experiments like these cannot decide it".into()
        }
    }
}
