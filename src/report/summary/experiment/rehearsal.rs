//! A study, and its score against the truth, in words.

use super::{LISTED, grouped, many, upper};
use crate::experiment::{Phase, Rehearsal, Round, Study};
use crate::remedy::Setting;
use crate::report::{Page, Summary};

impl Summary for Study {
    fn summarise(&self, page: &mut Page) {
        let rounds = self.rounds.iter().filter(|round| round.step == Phase::Resolve).count();
        let outcome = if self.resolution.resolved {
            "The graph was resolved in"
        } else {
            "The graph was still open after"
        };
        page.heading(&format!(
            "{outcome} {}. The study took {}.",
            many(rounds, "round"),
            many(self.rows, "row")
        ));
        let row = |round: &Round| {
            let untested = if matches!(round.step, Phase::Observe | Phase::Resolve) {
                grouped(round.untested)
            } else {
                String::new()
            };
            vec![round.step.to_string(), grouped(round.experiments), grouped(round.rows), untested]
        };
        let header = ["step", "experiments", "rows", "edges left open"].map(String::from).to_vec();
        page.paragraph(0, "");
        page.table("<>>>", &[header].into_iter().chain(self.rounds.iter().map(row)).collect::<Vec<_>>());
        let edges = self.resolution.graph.in_words();
        page.heading(&format!("Graph ({})", many(edges.len(), "edge")));
        page.entries(1, &edges[..edges.len().min(5 * LISTED)]);
        page.rest(edges.len().saturating_sub(5 * LISTED));
        match &self.test {
            Some(test) => {
                page.heading("Fresh experiments against the learned model");
                let bound = test
                    .bound
                    .map_or(String::new(), |bound| format!(" The guaranteed bound is {}.", upper(bound)));
                let needed = test
                    .rows_needed
                    .map_or(String::new(), |rows| format!(" It needs about {} rows.", grouped(rows)));
                page.paragraph(1, &format!("{}{bound}{needed}", test.headline()));
            }
            None => {
                let [rows, rounds] =
                    [Setting::Rows, Setting::MaxRounds].map(|s| page.dialect.setting(s, None));
                page.heading(&format!(
                    "Nothing was learned from an open graph. Give more {rows} or {rounds}."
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
        if let Some(worst) = &self.worst_query {
            let set = worst.set.as_ref().map_or(String::new(), |set| format!(" | do({set})"));
            let queries = grouped(worst.queries);
            page.paragraph(
                1,
                &format!(
                    "The worst of {queries} queries is P({}{set}), off by {:.3}.",
                    worst.outcome, worst.error
                ),
            );
        }
        if let Some(distance) = self.distance {
            page.paragraph(
                1,
                &format!(
                    "Over all interventions, the joint distribution is off by at most {}.",
                    upper(distance)
                ),
            );
        }
    }
}
