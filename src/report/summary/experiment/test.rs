//! A comparison of two systems in words.

use itertools::Itertools;

use super::{grouped, many, p_is, starved, upper, values};
use crate::experiment::TestVerdict::{Differ, Equal, Inconclusive};
use crate::experiment::{Comparison, Difference};
use crate::report::{Page, Summary};
use crate::words::short_list;

const SHOWN_TABLES: usize = 6;
const SHOWN_OUTCOMES: usize = 3;

impl Comparison {
    pub(super) fn headline(&self) -> String {
        let within = format!("within {}", self.epsilon);
        match self.verdict {
            Differ => format!("The systems differ at {}.", short_list(&self.variables, 12)),
            Equal => {
                format!("The systems are equal {within} under every intervention, if the graph is right.")
            }
            Inconclusive => {
                format!("Inconclusive: no difference shows, but equality {within} is not proved.")
            }
        }
    }
}

impl Summary for Comparison {
    fn summarise(&self, page: &mut Page) {
        page.heading(&self.headline());
        let second = if self.rows[1] == 0 { "a known model".into() } else { grouped(self.rows[1]) };
        let (tests, first) = (many(self.tests, "test"), many(self.rows[0], "row"));
        page.paragraph(0, &format!("{tests} of {first} against {second}, alpha {}.", self.alpha));
        self.differences.iter().take(SHOWN_TABLES).for_each(|difference| describe(page, difference));
        page.rest(self.differences.len().saturating_sub(SHOWN_TABLES));
        if let Some(bound) = self.bound {
            page.heading("The most that any intervention can set them apart, in total variation");
            let bounds = [("guaranteed", Some(bound)), ("approximately", self.estimated_bound)].into_iter();
            let rows = bounds.filter_map(|(label, bound)| Some(vec![label.into(), upper(bound?)]));
            page.table("<>", &rows.collect_vec());
        }
        if let Some(rows) = self.rows_needed.map(grouped) {
            let condition =
                if self.starved.is_empty() { "" } else { ", and experiments that fill the tables below" };
            let each = if self.rows[1] == 0 { "" } else { " of each system" };
            page.heading(&format!("If they are equal, proving it takes about {rows} rows{each}{condition}."));
        }
        if self.verdict == Inconclusive {
            starved(page, &self.starved);
        }
        page.notes(&self.notes);
    }
}

fn describe(page: &mut Page, difference: &Difference) {
    let partners = difference.block.iter().filter(|name| **name != difference.variable).collect_vec();
    let with =
        if partners.is_empty() { String::new() } else { format!(", with {} free", short_list(&partners, 6)) };
    page.heading(&format!("{}{with} ({})", difference.variable, p_is(difference.p)));
    let mut table = vec![["when", "chance of", "first", "second", "rows"].map(String::from).to_vec()];
    for row in &difference.rows {
        let gap = |&cell: &usize| (row.first[cell] - row.second[cell]).abs();
        let shown = if row.first.len() == 2 {
            vec![1]
        } else {
            (0..row.first.len()).sorted_by(|a, b| gap(b).total_cmp(&gap(a))).collect()
        };
        for (nth, cell) in shown.into_iter().take(SHOWN_OUTCOMES).enumerate() {
            let once = |text: String| if nth == 0 { text } else { String::new() };
            table.push(vec![
                once(if row.given.is_empty() { "always".into() } else { values(&row.given) }),
                difference.outcomes[cell].clone(),
                format!("{:.3}", row.first[cell]),
                format!("{:.3}", row.second[cell]),
                once(row.samples.iter().filter(|&&rows| rows > 0).map(grouped).join(" / ")),
            ]);
        }
    }
    page.table("<<>>>", &table);
    match &difference.experiment[..] {
        [] => page.paragraph(1, "Observation shows it."),
        experiment => page.paragraph(1, &format!("To see it, set {}.", values(experiment))),
    }
}
