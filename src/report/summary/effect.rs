//! An effect in words.

use itertools::Itertools;

use crate::effect::{Contrast, Effect, Identifiability, LITTLE_VARIANCE, Possibility, Response, Sensitivity};
use crate::graph::series_and_lag;
use crate::report::text::{LISTED, Page, Summary};
use crate::words::{count, grouped, list, probability, short_list, significant};

impl Summary for Effect {
    fn summarise(&self, page: &mut Page) {
        page.heading(&self.headline());
        let notes = page.dialect.notes(&self.notes).into_iter().zip(self.notes.texts());
        let (warnings, notes): (Vec<_>, Vec<_>) = notes.partition(|(_, text)| self.warnings.contains(text));
        let warnings = warnings.into_iter().map(|warning| warning.0);
        for line in itertools::chain!(self.peak(), self.finding(), self.overlap(), warnings) {
            page.paragraph(1, &line);
        }
        self.response(page);
        self.possibilities(page);
        self.grounds(page);
        self.estimates(page);
        let heading = if self.verdict == Identifiability::Assumed {
            "Why the set may be invalid"
        } else {
            "In the way"
        };
        page.bullets(
            heading,
            self.obstacles.iter().map(|path| format!("{}: {}", path.marks, path.problem)),
            LISTED,
        );
        if let Some(experiment) = &self.experiment {
            page.heading("What would settle it");
            page.paragraph(1, experiment);
        }
        page.bullets("Notes", notes.into_iter().map(|note| note.0), LISTED);
    }
}

impl Effect {
    pub(in crate::report) fn headline(&self) -> String {
        let (x, y) = (&self.of, &self.on);
        let effect = format!("The effect of {x} on {y}");
        let is_poor = self.overlap().is_some();
        let verdict = match self.verdict {
            _ if !self.response.is_empty() && series_and_lag(x).1 + series_and_lag(y).1 == 0 => {
                return self.headline_over_time();
            }
            Identifiability::Zero => {
                format!("{effect} is zero: by the graph, {x} cannot cause {y}")
            }
            Identifiability::NotDetected if self.interval.is_some_and(|[low, high]| low * high > 0.0) => {
                format!("The graph shows no effect of {x} on {y}, but the data speak against that")
            }
            Identifiability::NotDetected => {
                format!("The graph shows no effect of {x} on {y}, but one may have been missed")
            }
            Identifiability::Adjustment => format!("{effect} is identified"),
            Identifiability::Instrument => format!("{effect} is identified by an instrument"),
            Identifiability::FrontDoor => format!("{effect} is identified by the front door"),
            Identifiability::Assumed => {
                format!("{effect} is estimated with your set, which the graph does not back")
            }
            Identifiability::NotIdentified => format!("{effect} is not identified"),
        };
        match self
            .contrasts
            .iter()
            .find_map(|contrast| contrast.overlap.as_ref().filter(|part| part.is_poor()))
        {
            Some(part) => format!(
                "{verdict}. Overlap is poor: this is the effect in {} of the {} rows only.",
                grouped(part.rows),
                grouped(part.out_of)
            ),
            None if is_poor => format!("{verdict}. Overlap is poor."),
            None => verdict + ".",
        }
    }

    fn headline_over_time(&self) -> String {
        let verdict = match self.response.iter().map(|step| step.identified).all_equal_value() {
            Ok(true) => "is identified",
            Ok(false) => "is not identified",
            Err(_) => "is identified at some lags",
        };
        format!("The response of {} to {} over time {verdict}.", self.on, self.of)
    }

    /// The first contrast, whether or not it is identified.
    pub(in crate::report) fn first(&self) -> Option<&Contrast> {
        self.contrasts.first().or(self.possible.first().map(|own| &own.contrast))
    }

    /// The same question without its lags.
    fn of_series(&self) -> Self {
        let [of, on] = [&self.of, &self.on].map(|name| series_and_lag(name).0.into());
        Self { of, on, ..Self::default() }
    }

    /// The largest later response that is identified and whose interval leaves out zero, unless a lag was asked for.
    fn peak(&self) -> Option<String> {
        let first = self.first().filter(|_| series_and_lag(&self.of).1 + series_and_lag(&self.on).1 == 0)?;
        let clear =
            self.response.iter().filter(|step| step.identified && step.interval[0] * step.interval[1] > 0.0);
        let &Response { lag, estimate, interval, .. } =
            clear.max_by(|a, b| a.estimate.abs().total_cmp(&b.estimate.abs())).filter(|step| step.lag > 0)?;
        let [estimate, interval] = figures(&Contrast { estimate, interval, ..Contrast::default() });
        Some(format!(
            "It is largest {} later: setting {} changes {} by {estimate} (95% interval {interval}).",
            count(lag, "step"),
            self.action(first),
            self.measure(first)
        ))
    }

    fn response(&self, page: &mut Page) {
        let Some(first) = self.first().filter(|_| !self.response.is_empty()) else { return };
        let plain = self.of_series();
        page.heading(&format!(
            "Change in {} after setting {} once",
            plain.measure(first),
            plain.action(first)
        ));
        let row = |&Response { lag, identified, estimate, interval, p_cause }: &Response| {
            let [estimate, interval] = figures(&Contrast { estimate, interval, ..Contrast::default() });
            let doubt = if identified { "" } else { "only if nothing hidden confounds it" };
            [lag.to_string(), estimate, interval, p_cause.map(probability).unwrap_or_default(), doubt.into()]
        };
        let titles = [
            "steps later",
            "by",
            "95% interval",
            if self.response[0].p_cause.is_some() { "p(cause)" } else { "" },
            "",
        ];
        page.titled_table(">><><", titles, self.response.iter().map(row));
    }

    /// The first estimate as a sentence.
    pub(in crate::report) fn finding(&self) -> Option<String> {
        let first = self.contrasts.first()?;
        let [estimate, interval] = figures(first);
        let (action, measure) = (self.action(first), self.measure(first));
        let among =
            self.treated.as_ref().map(|level| format!(" among the rows where {} is {level}", self.of));
        let at_once = !self.response.is_empty() && series_and_lag(&self.of).1 == series_and_lag(&self.on).1;
        let among = among.unwrap_or_default() + if at_once { " in the same step" } else { "" };
        Some(match self.verdict {
            Identifiability::Zero if first.interval == [0.0; 2] => return None,
            Identifiability::Zero => format!(
                "With the graphs that disagree, setting {action} changes {measure} by {interval} (95% interval)."
            ),
            Identifiability::NotDetected => format!(
                "The data allow that setting {action} changes {measure}{among} by {interval} (95% interval; estimate {estimate})."
            ),
            _ => {
                format!("Setting {action} changes {measure}{among} by {estimate} (95% interval {interval}).")
            }
        })
    }

    pub(in crate::report) fn overlap(&self) -> Option<String> {
        let part = self
            .contrasts
            .iter()
            .find_map(|contrast| contrast.overlap.as_ref().filter(|part| part.is_poor()));
        part.map(|part| format!("In those rows, {}. The data say little about the others.", part.about)).or_else(|| {
            let left = self.free_variance.filter(|&left| left < LITTLE_VARIANCE)?;
            Some(format!(
                "The adjustment set leaves {} of the variance of {}, so this is the effect of small changes \
                 around each row's usual value.",
                percent(left),
                self.of
            ))
        })
    }

    fn grounds(&self, page: &mut Page) {
        let set = self.adjustment.as_ref().map(|set| match (set.is_empty(), self.verdict) {
            (true, Identifiability::Adjustment) => "No adjustment is needed.".into(),
            (true, _) => "Nothing is adjusted for.".into(),
            (false, _) if !self.response.is_empty() => format!("Adjust for {}.", short_list(set, 12)),
            (false, _) => format!("Adjust for {}.", list(set)),
        });
        let own = [("Instrument", &self.instruments), ("Front door", &self.mediators)].into_iter();
        let own = own
            .filter(|(_, names)| !names.is_empty())
            .map(|(role, names)| format!("{role}: {}.", list(names)));
        let share = self.valid_share.map(|share| {
            format!(
                "{} in {:.0}% of the sampled graphs.",
                if self.verdict == Identifiability::Zero {
                    "The effect is zero"
                } else {
                    "The method is valid"
                },
                (100.0 * share + 1e-9).floor()
            )
        });
        let method = itertools::chain!(own, set, share).collect::<Vec<_>>().join(" ");
        let lines = itertools::chain!(
            (!method.is_empty()).then_some(method),
            self.assumes.as_ref().map(|assumes| format!("It assumes that {assumes}.")),
            self.sensitivity
                .filter(|_| self.verdict != Identifiability::NotDetected)
                .map(|own| explained_away(own, self)),
        );
        page.bullets("What it rests on", lines, LISTED);
    }

    fn estimates(&self, page: &mut Page) {
        let Some(rows) = self.rows.filter(|_| !self.contrasts.is_empty()) else { return };
        page.heading(&format!("Estimated from {}", format_args!("{} complete rows", grouped(rows))));
        let has_doubt = self.contrasts.iter().any(|contrast| contrast.given_graph.is_some());
        let row = |contrast: &Contrast| {
            let [estimate, interval] = figures(contrast);
            let narrow =
                contrast.given_graph.map(|interval| figures(&Contrast { interval, ..contrast.clone() }));
            [
                self.action(contrast),
                self.measure(contrast),
                estimate,
                interval,
                narrow.map(|[_, narrow]| narrow).unwrap_or_default(),
            ]
        };
        let titles = [
            "setting",
            "changes",
            "by",
            "95% interval",
            if has_doubt { "if the graph is right" } else { "" },
        ];
        page.titled_table("<<><<", titles, self.contrasts.iter().map(row));
        if let (Some(curve), Some(first)) = (&self.dose_response, self.contrasts.first()) {
            page.heading("Dose and response (an .svg file draws the curve)");
            let row = |point: &crate::effect::Dose| {
                let shown = |value| unsigned(value, point.interval[1] - point.interval[0]);
                [significant(point.dose), shown(point.mean), point.interval.map(shown).join(" to ")]
            };
            let titles = [&format!("{} set to", self.of), &self.measure(first), "95% interval"];
            page.titled_table(">><", titles, curve.points.iter().step_by(5).map(row));
        }
    }

    fn possibilities(&self, page: &mut Page) {
        let (x, y) = (&self.of, &self.on);
        if let Some(p) =
            self.p_cause.filter(|_| self.verdict == Identifiability::NotIdentified).map(probability)
        {
            let doubt = if self.p_cause < Some(1.0) {
                "; where there are circles, it largely reflects the prior"
            } else {
                ""
            };
            page.paragraph(1, &format!("The probability that {x} causes {y} at all is {p}{doubt}."));
        }
        let Some(Possibility { contrast, .. }) = self.possible.first() else { return };
        let among = self.treated.as_ref().map(|level| format!(", among the rows where {x} is {level}"));
        let (action, measure, among) =
            (self.action(contrast), self.measure(contrast), among.unwrap_or_default());
        let entry = |Possibility { contrast, share, assumes, sensitivity }: &Possibility| {
            let [estimate, interval] = figures(contrast);
            let figures =
                if contrast.interval == [0.0; 2] { "0".into() } else { format!("{estimate} ({interval})") };
            let share = share
                .map(|share| format!(", in {} of the sampled graphs", percent(share)))
                .unwrap_or_default();
            let part = contrast.overlap.as_ref().filter(|part| part.is_poor());
            let part = part.map(|part| {
                format!(
                    " Overlap is poor: it is about {} of the {} rows.",
                    grouped(part.rows),
                    grouped(part.out_of)
                )
            });
            let strength = sensitivity.map(|own| {
                format!(" A hidden cause of strength {} would explain it away.", percent(own.to_zero))
            });
            format!(
                "{figures}{share}: if {assumes}.{}{}",
                part.unwrap_or_default(),
                strength.unwrap_or_default()
            )
        };
        page.bullets(
            &format!("Possible changes in {measure} from setting {action}{among}"),
            self.possible.iter().map(entry),
            LISTED,
        );
        let listed: Option<f64> = self.possible.iter().map(|possibility| possibility.share).sum();
        if let Some(rest) = listed.map(|listed| 1.0 - listed).filter(|&rest| rest > 0.005) {
            let reason = "a hidden cause leaves the effect unknown, or it takes yet another set";
            page.item(1, "- ", &format!("In the other {}, {reason}.", percent(rest)));
        }
        if self.possible.iter().any(|possibility| possibility.sensitivity.is_some()) {
            let meaning = format!("the share that it explains of the remaining variance of both {x} and {y}");
            page.paragraph(1, &format!("The strength of a hidden cause is {meaning}."));
        }
    }

    pub(in crate::report) fn action(&self, contrast: &Contrast) -> String {
        match &contrast.change {
            Some([from, to]) => format!("{} from {from} to {to}", self.of),
            None => format!("{} one unit higher", self.of),
        }
    }

    pub(in crate::report) fn measure(&self, contrast: &Contrast) -> String {
        match &contrast.level {
            Some(level) => format!("P({} = {level})", self.on),
            None => format!("the mean of {}", self.on),
        }
    }
}

fn explained_away(Sensitivity { to_zero, to_doubt }: Sensitivity, Effect { of, on, .. }: &Effect) -> String {
    let doubt = if to_doubt > 0.0 {
        format!(", and {} to bring its interval to zero", percent(to_doubt))
    } else {
        String::new()
    };
    format!(
        "A hidden cause would have to explain {} of the remaining variance of both {of} and {on} to explain the effect \
         away{doubt}.",
        percent(to_zero)
    )
}

fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".into(),
        ..0.0005 => "under 0.1%".into(),
        _ => format!("{:.*}%", usize::from(share < 0.0095), 100.0 * share),
    }
}

/// The estimate and the interval.
pub(in crate::report) fn figures(contrast: &Contrast) -> [String; 2] {
    let shown = |value: f64| {
        let text = unsigned(value, contrast.interval[1] - contrast.interval[0]);
        if value > 0.0 { format!("+{text}") } else { text }
    };
    [shown(contrast.estimate), contrast.interval.map(shown).join(" to ")]
}

/// A value to the second digit of its interval's width.
fn unsigned(value: f64, width: f64) -> String {
    match 1.0 - width.log10().floor() {
        _ if value == 0.0 => "0".into(),
        // A value that would round to zero keeps its first digit, and so its sign.
        places @ -6.0..=8.0
            if value.abs() * 10f64.powf(places.max(0.0)) < 0.5 && value.abs() > 1e-4 * width =>
        {
            format!("{value:.*}", -value.abs().log10().floor() as usize)
        }
        places @ -6.0..=8.0 => format!("{value:.*}", places as usize),
        _ => format!("{value:.3e}"),
    }
}
