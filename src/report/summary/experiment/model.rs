//! A learned model, and its answers, in words.

use itertools::Itertools;

use super::{many, starved, upper, values};
use crate::experiment::{Answer, Learned, Outcome, Quantity, Unseen};
use crate::report::{Page, Summary};
use crate::words::{short_list, significant};

impl Summary for Learned {
    fn summarise(&self, page: &mut Page) {
        let parts =
            if self.tables > 0 { many(self.tables, "table") } else { many(self.equations, "equation") };
        let (variables, rows) = (many(self.variables, "variable"), many(self.rows, "row"));
        page.heading(&format!("Learned {parts} over {variables} from {rows}."));
        if self.graphs > 1 {
            page.paragraph(
                0,
                &format!("The graph is open, so each answer averages over {} plausible graphs.", self.graphs),
            );
        }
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
        let categories = query
            .outcomes
            .iter()
            .filter(|name| self.numbers.iter().all(|own| own.variable != **name))
            .collect_vec();
        if let Some(first) = self.numbers.first() {
            let shares = first.quantiles.iter().map(|quantile| format!("{}%", 100.0 * quantile.p));
            let header =
                ["", "mean", "95% interval", "sd"].map(String::from).into_iter().chain(shares).collect();
            let rows = [header].into_iter().chain(self.numbers.iter().map(quantity)).collect_vec();
            page.table(&("<><>".to_string() + &">".repeat(first.quantiles.len())), &rows);
            page.paragraph(1, "The interval is for the mean. The percentiles say where single values lie.");
        }
        if !categories.is_empty() {
            let header = categories
                .iter()
                .map(|name| name.to_string())
                .chain(["p".into(), "95% interval".into()])
                .collect();
            let row = |Outcome { values, p, interval: [low, high] }: &Outcome| {
                let levels = categories.iter().map(|name| values[*name].clone());
                levels.chain([format!("{p:.3}"), format!("{low:.3} to {high:.3}")]).collect()
            };
            let rows = [header].into_iter().chain(self.distribution.iter().map(row)).collect_vec();
            page.table(&("<".repeat(categories.len()) + "><"), &rows);
        }
        page.bullets("Parts of the model without data, taken as uniform", self.no_data.iter().map(unseen), 8);
        page.notes(&self.notes);
    }
}

/// Its numbers, to a hundredth of its standard deviation or so.
fn quantity(Quantity { variable, mean, interval: [low, high], sd, quantiles }: &Quantity) -> Vec<String> {
    let shown = |x: f64| match 2.0 - sd.log10().floor() {
        places @ -8.0..=8.0 => format!("{x:.*}", places as usize),
        _ => significant(x),
    };
    let first = [variable.clone(), shown(*mean), format!("{} to {}", shown(*low), shown(*high)), shown(*sd)];
    first.into_iter().chain(quantiles.iter().map(|quantile| shown(quantile.value))).collect()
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
