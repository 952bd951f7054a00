//! An effect in words.

use crate::effect::{Contrast, Effect, Identifiability};
use crate::report::text::{Page, Summary};
use crate::words::{count, list, probability};

impl Summary for Effect {
    fn summarise(&self, page: &mut Page) {
        let (x, y) = (&self.of, &self.on);
        let percent = |share: f64| format!("{:.0}% of the sampled graphs", (100.0 * share + 1e-9).floor());
        let share = self.valid_share.map(percent);
        match self.verdict {
            Identifiability::Zero => {
                page.heading(&format!(
                    "The effect of {x} on {y} is zero: in this graph, {x} cannot cause {y}."
                ));
                share.inspect(|share| page.paragraph(1, &format!("That holds in {share}.")));
            }
            Identifiability::Adjustment => {
                page.heading(&format!("The effect of {x} on {y} is identified."));
                let set = self.adjustment.as_ref().filter(|set| !set.is_empty());
                let advice =
                    set.map_or("No adjustment is needed.".into(), |set| format!("Adjust for {}.", list(set)));
                let share = share.map(|share| format!(" That is valid in {share}."));
                page.paragraph(1, &(advice + &share.unwrap_or_default()));
                self.estimates(page);
            }
            Identifiability::NotIdentified => {
                page.heading(&format!("The effect of {x} on {y} is not identified by adjustment."));
                if let Some(p) = self.p_cause.map(probability) {
                    let doubt = "where there are circles, it largely reflects the prior";
                    page.paragraph(
                        1,
                        &format!("The probability that {x} causes {y} at all is {p}; {doubt}."),
                    );
                }
                let obstacles = self.obstacles.iter().map(|path| format!("{}: {}", path.marks, path.problem));
                page.bullets("In the way", obstacles, usize::MAX);
            }
        }
        if let Some(experiment) = &self.experiment {
            page.heading("What would settle it");
            page.paragraph(1, experiment);
        }
        page.notes(&self.notes);
    }
}

impl Effect {
    fn estimates(&self, page: &mut Page) {
        if self.contrasts.is_empty() {
            return;
        }
        page.heading(&format!("Estimated from {}", count(self.rows.unwrap_or_default(), "row")));
        let row = |contrast: &Contrast| {
            let action = match &contrast.change {
                Some([from, to]) => format!("{} from {from} to {to}", self.of),
                None => format!("{} one unit higher", self.of),
            };
            let measure = match &contrast.level {
                Some(level) => format!("P({} = {level})", self.on),
                None => format!("the mean of {}", self.on),
            };
            let [low, high] = contrast.interval;
            let shown = |value| rounded(value, high - low);
            [action, measure, shown(contrast.estimate), format!("{} to {}", shown(low), shown(high))]
        };
        page.titled_table(
            "<<><",
            ["setting", "changes", "by", "95% interval"],
            self.contrasts.iter().map(row),
        );
    }
}

/// A signed value, to the second digit of its interval's width.
fn rounded(value: f64, width: f64) -> String {
    match 1.0 - width.log10().floor() {
        places @ -6.0..=8.0 => format!("{value:+.*}", places as usize),
        _ => format!("{value:+.3e}"),
    }
}
