//! A learned model, and its answers, in words.

use itertools::Itertools;

use super::{many, starved, upper, values};
use crate::experiment::{Answer, Learned, Outcome, Unseen};
use crate::report::{Page, Summary};
use crate::words::short_list;

impl Summary for Learned {
    fn summarise(&self, page: &mut Page) {
        let (tables, variables) = (many(self.tables, "table"), many(self.variables, "variable"));
        page.heading(&format!("Learned {tables} over {variables} from {}.", many(self.rows, "row")));
        let guarantee = |bound: f64| match bound {
            1.0 => {
                "No bound holds yet for all interventions at once. Each query has its own interval.".into()
            }
            _ => format!(
                "If the graph is right, then with 95% confidence every intervention's distribution is within {} of \
                 the model's, in total variation.",
                upper(bound)
            ),
        };
        self.bound.inspect(|&bound| page.paragraph(0, &guarantee(bound)));
        starved(page, &self.starved);
        page.notes(&self.notes);
    }
}

impl Summary for Answer {
    fn summarise(&self, page: &mut Page) {
        let query = &self.query;
        let set = (!query.set.is_empty()).then(|| format!("do({})", values(&query.set)));
        let conditions = set.into_iter().chain(query.given.iter().map(ToString::to_string)).join(", ");
        let bar = if conditions.is_empty() { "" } else { " | " };
        page.heading(&format!("P({}{bar}{conditions})", query.outcomes.join(", ")));
        let header = query.outcomes.iter().cloned().chain(["p".into(), "95% interval".into()]).collect();
        let row = |Outcome { values, p, interval: [low, high] }: &Outcome| {
            let levels = query.outcomes.iter().map(|name| values[name].clone());
            levels.chain([format!("{p:.3}"), format!("{low:.3} to {high:.3}")]).collect()
        };
        let rows = [header].into_iter().chain(self.distribution.iter().map(row)).collect_vec();
        page.table(&("<".repeat(query.outcomes.len()) + "><"), &rows);
        page.bullets("Parts of the model without data, taken as uniform", self.no_data.iter().map(unseen), 8);
        page.notes(&self.notes);
    }
}

fn unseen(part: &Unseen) -> String {
    let place = match &part.example[..] {
        [] => String::new(),
        example if part.rows == 1 => format!(" when {}", values(example)),
        example => format!(" in {} of {} cases, such as {}", part.rows, part.of, values(example)),
    };
    let remedy = match &part.set_to_fill[..] {
        [] => "leave it free in an experiment".into(),
        parents => format!("set {} to fill it", short_list(parents, 8)),
    };
    format!("{}{place}; {remedy}", part.variable)
}
