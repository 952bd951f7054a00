//! A study, and its score against the truth, in words.

use itertools::{Itertools, chain};

use super::{LISTED, grouped, many, upper};
use crate::experiment::{Phase, Rehearsal, Round, Status, Study, WorstQuery};
use crate::remedy::Setting;
use crate::report::{Page, Summary};

impl Summary for Study {
    fn summarise(&self, page: &mut Page) {
        let rounds = self.rounds.iter().filter(|round| round.step == Phase::Resolve).count();
        let untested = self
            .resolution
            .edges
            .iter()
            .filter(|edge| edge.status == Status::Untested)
            .map(ToString::to_string)
            .collect_vec();
        let rounds = many(rounds, "round");
        let outcome = match self.resolution.resolved {
            true if untested.is_empty() => format!("resolved in {rounds}"),
            true => format!(
                "settled in {rounds} as far as the limits allow, with {} untested",
                many(untested.len(), "edge")
            ),
            false => format!("still open after {rounds}"),
        };
        page.heading(&format!("The graph was {outcome}. The study took {}.", many(self.rows, "row")));
        let row = |&Round { step, experiments, rows, untested }: &Round| {
            let untested = matches!(step, Phase::Observe | Phase::Resolve).then(|| grouped(untested));
            [step.to_string(), grouped(experiments), grouped(rows), untested.unwrap_or_default()]
        };
        page.paragraph(0, "");
        let titles = ["step", "experiments", "rows", "edges left open"];
        page.titled_table("<>>>", titles, self.rounds.iter().map(row));
        let edges = self.resolution.graph.in_words();
        page.heading(&format!("Graph ({})", many(edges.len(), "edge")));
        page.entries(&edges, 5 * LISTED);
        if !untested.is_empty() {
            page.paragraph(1, &format!("Still untested: {}.", crate::words::short_list(&untested, LISTED)));
        }
        match &self.test {
            Some(test) => {
                page.heading("Fresh experiments against the learned model");
                let bound = test.bound.map(|bound| format!("The guaranteed bound is {}.", upper(bound)));
                let needed = test.rows_needed.map(|rows| format!("It needs about {} rows.", grouped(rows)));
                page.paragraph(1, &chain!([test.headline()], bound, needed).join(" "));
            }
            None => {
                let [rows, rounds] =
                    [Setting::Rows, Setting::MaxRounds].map(|s| page.dialect.setting(s, None));
                page.heading(&format!(
                    "The study ended before its graph was resolved, so it has no model. Give more {rows} or {rounds}."
                ));
            }
        }
    }
}

impl Summary for Rehearsal {
    fn summarise(&self, page: &mut Page) {
        self.study.summarise(page);
        page.heading("Against the truth");
        match self.errors.count() {
            0 => page.paragraph(1, "The graph is exact."),
            errors => page.paragraph(1, &format!("The graph has {}.", many(errors, "error"))),
        }
        for (label, graph) in [("Missing", &self.errors.missing), ("Extra", &self.errors.extra)] {
            if let edges @ [_, ..] = &graph.in_words()[..] {
                page.paragraph(1, &format!("{label}: {}.", crate::words::short_list(edges, LISTED)));
            }
        }
        if let Some(WorstQuery { outcome, set, error, queries }) = &self.worst_query {
            let set = set.as_ref().map_or(String::new(), |set| format!(" | do({set})"));
            let queries = grouped(queries);
            let is_number =
                self.study.resolution.variables.iter().any(|own| own.name == *outcome && own.is_continuous());
            let unit = if is_number { " of its usual range, in the mean" } else { "" };
            page.paragraph(
                1,
                &format!("The worst of {queries} queries is P({outcome}{set}), off by {error:.3}{unit}."),
            );
        }
        if let Some(most) = self.distance.map(upper) {
            page.paragraph(
                1,
                &format!("Over all interventions, the joint distribution is off by at most {most}."),
            );
        }
    }
}
