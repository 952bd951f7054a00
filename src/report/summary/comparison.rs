//! A comparison of two graphs as text.

use crate::compare::{Agreement, EdgeDifference, GraphComparison};
use crate::report::text::{Page, Summary};
use crate::words::count;

impl Summary for GraphComparison {
    fn summarise(&self, page: &mut Page) {
        let (wrong, ends) = (count(self.wrong_marks, "wrong mark"), 2 * self.adjacencies.reference);
        let scale = "0 is a perfect match; no edges at all score 1";
        page.heading(&format!(
            "Error {:.3}: {wrong} for the reference's {ends} edge ends ({scale}).",
            self.error
        ));
        if let Some(wrong) = self.false_claims {
            let all = self.tails.found + self.arrowheads.found;
            page.paragraph(
                0,
                &format!("Tails and arrowheads that are false in the reference: {wrong} of {all}."),
            );
        }
        self.notes.texts().iter().for_each(|note| page.paragraph(0, note));

        page.heading("Agreement");
        let row = |(name, of): (&str, Agreement)| {
            let [found, reference, both] = [of.found, of.reference, of.both].map(|number| number.to_string());
            let share = |share: Option<f64>| share.map_or("-".into(), |share| format!("{share:.2}"));
            [name.into(), found, reference, both, share(of.precision), share(of.recall), share(of.f1)]
        };
        let rows =
            [("edges", self.adjacencies), ("arrowheads", self.arrowheads), ("tails", self.tails)].map(row);
        page.titled_table("<>>>>>>", ["", "found", "reference", "both", "precision", "recall", "F1"], rows);
        if !self.differences.is_empty() {
            page.heading("Differences");
            let row = |EdgeDifference { a, b, found, reference }: &EdgeDifference| {
                let edge = |symbol: &String| format!("{a} {symbol} {b}");
                [found, reference].map(|symbol| symbol.as_ref().map_or("no edge".into(), edge))
            };
            page.titled_table("<<", ["found", "reference"], self.differences.iter().map(row));
        }
    }
}
