//! A plan in words.

use itertools::Itertools;

use super::{LISTED, grouped, many};
use crate::data::Variable;
use crate::experiment::{Cover, Experiment, Goal, Proposal};
use crate::remedy::{Command, Setting};
use crate::report::{Page, Summary};
use crate::words::short_list;

impl Summary for Proposal {
    fn summarise(&self, page: &mut Page) {
        let experiments = &self.plan.experiments;
        let cover = match self.cover {
            Some(Cover::Full) => "a full cover",
            Some(Cover::Random) => "a random cover",
            Some(Cover::Resampled) => "a resampled cover",
            _ => "a lean cover",
        };
        let goal = match self.goal {
            Goal::Resolve => "to settle what is open in the graph".into(),
            Goal::Best => "those that should teach the most, the best first".into(),
            Goal::Cover => format!("{cover} of the causal graph"),
            Goal::UnknownGraph => format!("{cover} of every graph within the bounds"),
            Goal::TopUp => "to fill the starved tables".into(),
        };
        let verified = if self.verified && self.cover.is_some() { ", verified" } else { "" };
        let size = many(experiments.len(), "experiment");
        page.heading(&format!("{size}, {} in all: {goal}{verified}.", many(self.plan.rows(), "row")));
        if let Some(size) = self.paper_size {
            let size = if size < 1e9 { grouped(size) } else { format!("{size:.1e}") };
            page.paragraph(0, &format!("The paper's bound (Lemma 10) is {size} experiments."));
        }
        if let Some(drawn) = self.drawn.map(grouped) {
            page.paragraph(
                0,
                &format!("It took {drawn} random ones to cover; those that added nothing were dropped."),
            );
        }
        page.paragraph(0, "");
        let listed = if experiments.len() > LISTED { LISTED / 4 } else { LISTED };
        for (at, experiment) in experiments.iter().enumerate().take(listed) {
            let (action, rows) = (action(&self.plan.variables, experiment), many(experiment.rows, "row"));
            page.item(0, &format!("{:>2}. ", at + 1), &format!("{action} ({rows})"));
            page.paragraph(2, &experiment.purpose);
        }
        page.rest(experiments.len().saturating_sub(listed));
        page.bullets("Uncovered within the limits", self.uncovered.iter().cloned(), LISTED);
        page.notes(&self.notes);
        let [resolve, check, learn, test] = [Command::Resolve, Command::Check, Command::Learn, Command::Test]
            .map(|c| page.dialect.command(c));
        let unknown = page.dialect.setting(Setting::UnknownGraph, None);
        page.heading(&match self.goal {
            Goal::Resolve => format!("Next: run these, and give every table so far to {resolve}."),
            Goal::Best => format!(
                "Next: run these, and give them with the earlier rows to {}.",
                page.dialect.command(Command::Discover)
            ),
            Goal::UnknownGraph => {
                format!("Next: run these on both systems, and give the tables to {test} with {unknown}.")
            }
            _ => format!("Next: run these, and give the table to {check}, {learn} or {test}."),
        });
    }
}

fn action(variables: &[Variable], experiment: &Experiment) -> String {
    let (fixed, random): (Vec<_>, Vec<_>) =
        experiment.set.iter().partition_map(|target| match target.cell() {
            Some(cell) => itertools::Either::Left(variables[target.variable].taking(cell).to_string()),
            None => itertools::Either::Right(&variables[target.variable].name),
        });
    match (&fixed[..], &random[..]) {
        ([], []) => "Observe".into(),
        ([], _) => format!("Randomise {}", short_list(&random, 12)),
        (_, []) => format!("Set {}", short_list(&fixed, 12)),
        _ => format!("Set {}, and randomise {}", short_list(&fixed, 12), short_list(&random, 12)),
    }
}
