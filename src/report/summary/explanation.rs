//! An explanation as text.

use super::discovery::INCOMPLETE;
use crate::explain::{Explanation, Reason};
use crate::report::text::{Page, Summary};
use crate::words::probability;

impl Summary for Explanation {
    fn summarise(&self, page: &mut Page) {
        if !self.complete {
            page.heading(INCOMPLETE);
        }
        page.heading(&self.title);
        page.paragraph(1, &self.meaning);
        for finding in &self.findings {
            let chance = finding.p.map(|p| format!(" (probability {})", probability(p)));
            page.heading(&format!("{}{}", finding.claim, chance.unwrap_or_default()));
            for reason in &finding.reasons {
                page.paragraph(1, &reason.text);
                for step in &reason.steps {
                    page.item(2, &format!("{}. ", step.number), &step.text);
                    let proof = step.proof.iter().filter(|_| reason.is_central());
                    proof.for_each(|line| page.item(4, "- ", line));
                }
            }
        }
        let is_abridged =
            |reason: &Reason| !reason.is_central() && reason.steps.iter().any(|s| !s.proof.is_empty());
        if self.findings.iter().flat_map(|finding| &finding.reasons).any(is_abridged) {
            page.heading(&format!(
                "The report and {} have the lemmas behind every step.",
                page.dialect.json()
            ));
        }
    }
}
