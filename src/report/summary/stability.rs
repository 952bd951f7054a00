//! The stability of the edges as text.

use crate::discover::stability::{Recurrence, Stability};
use crate::graph::Mark;
use crate::report::text::{Page, Summary};
use crate::words::count;

/// The summary leaves out rarer pairs, unless all rows together give them an edge.
const SHOWN_FREQUENCY: f64 = 0.1;
const REPEATS: &str = "A row that is drawn twice counts once, so a resample has about 63% of the rows. An edge \
                       that needs all of them to show recurs less often.";

impl Stability {
    pub(crate) fn headline(&self) -> String {
        let (resamples, rows) = (count(self.resamples, "resample"), count(self.rows, "row"));
        format!("How often each edge recurs in {resamples} of {rows}.")
    }
}

impl Summary for Stability {
    fn summarise(&self, page: &mut Page) {
        page.heading(&self.headline());
        let symbol = |[at_a, at_b]: [Mark; 2]| Mark::edge_symbol(at_a, at_b);
        let row = |edge: &Recurrence| {
            let [adjacent, marked] =
                [edge.frequency, edge.commonest_frequency].map(|share| format!("{share:.2}"));
            let whole = edge.all_rows.map_or("no edge".into(), symbol);
            [edge.a.clone(), symbol(edge.commonest), edge.b.clone(), adjacent, marked, whole]
        };
        let (shown, rare): (Vec<_>, Vec<_>) =
            self.edges.iter().partition(|edge| edge.frequency >= SHOWN_FREQUENCY || edge.all_rows.is_some());
        if shown.is_empty() {
            page.paragraph(1, &format!("No edge recurs in {SHOWN_FREQUENCY} of them or more."));
        } else {
            let titles = ["", "", "", "any edge", "these marks", "from all rows"];
            page.titled_table("><<>>>", titles, shown.into_iter().map(row));
        }
        if !rare.is_empty() {
            page.paragraph(1, &format!("Not listed: {} under {SHOWN_FREQUENCY}.", count(rare.len(), "pair")));
        }
        page.bullets("Notes", [REPEATS.into()], 1);
    }
}
