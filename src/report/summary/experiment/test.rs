//! A comparison of two systems in words.

use itertools::Itertools;

use super::{grouped, many, p_is, starved, upper, values};
use crate::experiment::TestVerdict::{Differ, Equal, Inconclusive};
use crate::experiment::{Along, Change, Compared, Comparison, Difference, Moment};
use crate::report::{Page, Summary};
use crate::words::{short_list, significant};

const SHOWN_TABLES: usize = 6;
const SHOWN_OUTCOMES: usize = 3;

impl Comparison {
    pub(super) fn headline(&self) -> String {
        let within = format!("within {}", self.epsilon);
        match self.verdict {
            Differ => format!("The systems differ at {}.", short_list(&self.variables, 12)),
            Equal if self.compared == Compared::Equations || !self.binned.is_empty() => {
                format!("The systems are equal {within} in all that was compared, if the graph is right.")
            }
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
        let given =
            if self.graph.is_some() { "at like values of its causes" } else { "within each experiment" };
        page.paragraph(0, &match self.compared {
            Compared::Tables => format!("Compared: the chances of each variable's levels, {given}."),
            Compared::Equations => format!(
                "Compared, {given}: each number's mean and spread, each category's chances, and their slopes and bends. \
                 Not compared: the shape of the noise, and causes beyond the range of the rows."
            ),
        });
        if !self.binned.is_empty() {
            page.paragraph(
                0,
                &format!(
                    "Only the bins of {} were compared. The systems may differ within a bin.",
                    short_list(&self.binned, 12)
                ),
            );
        }
        self.differences.iter().take(SHOWN_TABLES).for_each(|difference| describe(page, difference));
        page.rest(self.differences.len().saturating_sub(SHOWN_TABLES));
        if let (None, Some(bound)) =
            (self.bound, self.estimated_bound.filter(|&bound| bound < 1.0).map(upper))
        {
            page.heading(&format!("In that range, they are at most about {bound} apart in total variation."));
        }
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

impl Change {
    /// What differs, in words.
    pub(in crate::report) fn subject(&self) -> String {
        let what = self.level.as_ref().map_or(self.of.to_string(), |level| format!("{} of {level}", self.of));
        match &self.along {
            None if self.of == Moment::Spread => "the spread, against that of both".into(),
            None => format!("the {what}"),
            Some(Along::Slope { variable }) => format!("the slope of the {what} along {variable}"),
            Some(Along::Bend { variable }) => format!("the bend of the {what} along {variable}"),
            Some(Along::Level { variable, level }) => {
                format!("the effect of {variable} = {level} on the {what}")
            }
        }
    }

    /// The difference, and the ends of its interval.
    pub(in crate::report) fn amounts(&self) -> [String; 3] {
        let shown =
            |x: f64| if self.of == Moment::Spread { significant(100.0 * x) + "%" } else { significant(x) };
        [self.difference, self.interval[0], self.interval[1]].map(shown)
    }
}

fn describe(page: &mut Page, difference: &Difference) {
    let partners = difference.block.iter().filter(|name| **name != difference.variable).collect_vec();
    let with =
        if partners.is_empty() { String::new() } else { format!(", with {} free", short_list(&partners, 6)) };
    page.heading(&format!("{}{with} ({})", difference.variable, p_is(difference.p)));
    if !difference.changes.is_empty() {
        let rows = difference.changes.iter().take(SHOWN_TABLES).map(|change| {
            let [by, low, high] = change.amounts();
            [change.subject(), by, format!("{low} to {high}")]
        });
        return page.titled_table("<><", ["what differs", "second less first", "95% interval"], rows);
    }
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
