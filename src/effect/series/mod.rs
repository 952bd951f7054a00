//! The effect of one series on another, step by step.

mod envelope;
mod impulse;

use itertools::Itertools;

use super::answer::{AdjustmentObstacle, Contrast, Effect, Identifiability, Possibility, Response};
use super::error::EffectError;
use super::estimate::{Levels, variable};
use super::inquiry::Question;
use super::notes::{self, Assumption, EffectNote, Flaw};
use super::premises::{Premises, Structure};
use crate::data::{Data, Variable};
use crate::explain::{QuestionError, node_named, share};
use crate::graph::{Window, lagged_name, series_and_lag};
use envelope::Envelope;
use impulse::Impulse;

/// The response is followed for at least so many steps, and can be asked for up to the second number.
const STEPS: (usize, usize) = (10, 100);

/// What the graph says, before any data.
#[derive(Clone, Debug)]
pub(super) struct SeriesPlan {
    pub effect: Effect,
    /// The cause, the outcome and all that may cause either.
    pub series: Vec<String>,
    /// The places there of the cause and the outcome, and of the series that are held fixed at the cause's step.
    ends: [usize; 2],
    held: Vec<usize>,
    /// The same for the effect within that step, unless there can be none.
    held_at_once: Option<Vec<usize>>,
    lags: usize,
    /// The lag that was asked about, unless the cause comes later.
    asked: Option<usize>,
    /// For each lag: whether it is identified, and the probability of an effect.
    by_lag: Vec<(bool, Option<f64>)>,
    assumes: String,
    valid_share: Option<f64>,
}

impl SeriesPlan {
    pub fn new(premises: &Premises, question: &Question, lags: usize) -> Result<Self, EffectError> {
        let ((of, of_lag), (on, on_lag)) = (series_and_lag(&question.of), series_and_lag(&question.on));
        let all = premises.names.iter().map(|name| series_and_lag(name).0).sorted().dedup().collect_vec();
        let find = |name: &str| node_named(&all, &premises.set_aside, name);
        let (cause, outcome, asked) = (find(of)?, find(on)?, of_lag.checked_sub(on_lag));
        if question.of == question.on {
            return Err(QuestionError::SameVariable(question.of.clone()).into());
        }
        let steps = STEPS.0.max(2 * lags).max(asked.unwrap_or(0));
        if of_lag.max(lags) > STEPS.1 {
            return Err(EffectError::LongLag(STEPS.1));
        }
        let window = &Window::new(&all, steps + lags + 1, lags);
        let at = |series: usize, lag: usize| window.of_series(series)[lag];
        let node = |name: &String| window.names().partition_point(|other| other < name);
        let nodes = premises.names.iter().map(node).collect_vec();
        let whole = match &premises.structure {
            Structure::Causal(graph) => Envelope::of_graph(window, graph, &nodes),
            Structure::Class { shown, .. } => Envelope::of_marks(window, shown, &nodes),
        };
        let best_lag = |from: usize, to: usize| {
            (0..=lags).find(|&lag| whole.descendants(at(from, lag))[at(to, 0)]).unwrap_or(0)
        };
        let knowledge = question.knowledge.clone().beside(premises.knowledge.clone());
        let known =
            knowledge.at_every_step(window, &premises.set_aside, best_lag)?.resolve_in_time(window)?;
        let whole = whole.obeying(&known);
        let samples = premises
            .samples
            .iter()
            .map(|sample| Envelope::of_graph(window, sample, &nodes).obeying(&known))
            .collect_vec();

        let own = question.adjust.iter().flatten().map(|name| match series_and_lag(name) {
            (_, lag) if lag < of_lag => Err(EffectError::AdjustsForLater(name.clone())),
            (series, lag) if lag == of_lag && series == of => {
                Err(EffectError::AdjustsForItself(name.clone()))
            }
            (series, lag) => Ok((find(series)?, lag == of_lag)),
        });
        let own: Vec<(usize, bool)> = own.try_collect()?;
        let present =
            [cause, outcome].into_iter().chain(own.iter().map(|own| own.0)).map(|series| at(series, 0));
        let used = whole.ancestors(present).ones().map(|v| window.series(v)).sorted().dedup().collect_vec();
        let before = |series: usize| {
            let below = whole.descendants(at(series, 0));
            used.iter().copied().filter(|&other| !below[at(other, 0)]).collect_vec()
        };
        let held = match question.adjust {
            Some(_) => own.iter().filter(|own| own.1).map(|own| own.0).sorted().dedup().collect(),
            None => before(cause),
        };
        // An outcome that the graph shows no effect on is not held fixed in asking whether it has missed one.
        let is_first = cause == outcome
            || known.non_ancestors[at(outcome, 0)][at(cause, 0)]
            || held.contains(&outcome) && whole.ancestors([at(cause, 0)])[at(outcome, 0)];
        let held_at_once = (!is_first)
            .then(|| held.iter().copied().filter(|series| before(outcome).contains(series)).collect_vec());
        let leak = |graph: &Envelope, lag: usize| {
            let held = if lag == 0 { held_at_once.as_ref()? } else { &held };
            graph.leak(
                at(cause, lag),
                at(outcome, 0),
                &held.iter().map(|&series| at(series, lag)).collect_vec(),
            )
        };
        let has_effect = |graph: &Envelope, lag: usize| graph.descendants(at(cause, lag))[at(outcome, 0)];
        let by_lag = (0..=steps)
            .map(|lag| (leak(&whole, lag).is_none(), share(&samples, |sample| has_effect(sample, lag))));
        let by_lag = by_lag.collect_vec();

        let mut effect = Effect { of: question.of.clone(), on: question.on.clone(), ..Effect::default() };
        let lag = asked.unwrap_or(0);
        effect.verdict = match (leak(&whole, lag), &question.adjust) {
            _ if asked.is_none() || lag == 0 && is_first => Identifiability::Zero,
            (Some(_), Some(_)) => Identifiability::Assumed,
            (Some(_), None) => Identifiability::NotIdentified,
            (None, _) if has_effect(&whole, lag) => Identifiability::Adjustment,
            (None, _) => Identifiability::NotDetected,
        };
        let named = |(a, b): (usize, usize)| format!("{} and {}", window.names()[a], window.names()[b]);
        let obstacle =
            |edge| AdjustmentObstacle { marks: named(edge), problem: Flaw::SharedShock.to_string() };
        effect.obstacles.extend(asked.and_then(|lag| leak(&whole, lag)).map(obstacle));
        effect.identified = effect.obstacles.is_empty();
        effect.p_cause =
            asked.and_then(|lag| by_lag[lag].1).filter(|_| effect.verdict != Identifiability::Zero);
        effect.remark((!premises.complete).then_some(EffectNote::Incomplete));
        let curved =
            used.iter().map(|&series| all[series].to_owned()).filter(|name| premises.curved.contains(name));
        effect.remark(
            Some(curved.collect_vec()).filter(|names| !names.is_empty()).map(EffectNote::CurvedSeries),
        );
        let held_now = held_at_once.as_ref().filter(|_| lag == 0).unwrap_or(&held);
        let given = held_now.iter().map(|&series| all[series].to_owned()).collect_vec();
        let assumes = Assumption::UnconfoundedStep { x: of, y: on, given }.to_string();
        let valid_share = share(&samples, |sample| leak(sample, lag).is_none());
        match effect.verdict {
            Identifiability::Zero => (effect.estimate, effect.interval) = (Some(0.0), Some([0.0; 2])),
            Identifiability::NotIdentified => {
                effect.experiment = Some(notes::experiment(of, on, &[]));
                effect.notes.push(EffectNote::TellMore { is_class: true });
            }
            _ => {
                let past = used.iter().cartesian_product(1..=lags).map(|(&series, back)| (series, back));
                let set = held_now.iter().map(|&series| (series, 0)).chain(past);
                effect.adjustment = Some(
                    set.map(|(series, back)| lagged_name(all[series], of_lag + back)).sorted().collect(),
                );
                (effect.assumes, effect.valid_share) = (Some(assumes.clone()), valid_share);
            }
        }
        let placed = |series: &[usize]| {
            series.iter().map(|own| used.partition_point(|other| other < own)).collect_vec()
        };
        Ok(Self {
            effect,
            series: used.iter().map(|&series| all[series].into()).collect(),
            ends: [cause, outcome].map(|series| placed(&[series])[0]),
            held: placed(&held),
            held_at_once: held_at_once.as_deref().map(placed),
            lags,
            asked,
            by_lag,
            assumes,
            valid_share,
        })
    }

    pub fn answer(
        &self,
        question: &Question,
        known: &[Variable],
        data: &Data,
    ) -> Result<Effect, EffectError> {
        let variables: Vec<_> = self.series.iter().map(|name| variable(name, known, data)).try_collect()?;
        let Data::Table(table) = data else { return Err(EffectError::NoTimes) };
        let panel = table.panel().filter(|panel| panel.times.is_some()).ok_or(EffectError::NoTimes)?;
        let columns =
            self.series.iter().filter_map(|name| Some(&table.columns()[data.position(name)?])).collect_vec();
        let levels = Levels::new(&variables[self.ends[0]], question)?;
        let impulse = Impulse {
            columns: &columns,
            panel,
            lags: self.lags,
            ends: self.ends,
            baseline: levels.baseline.unwrap_or(0),
        };
        let mut effect = self.effect.clone();
        let Some((rows, contrasts)) =
            impulse.responses(&self.held, self.held_at_once.as_deref(), self.by_lag.len())
        else {
            effect.remark(Some(EffectNote::TooFewRows));
            return Ok(effect);
        };
        let response = |(lag, own): (usize, &Vec<Contrast>)| {
            let (identified, p_cause) = self.by_lag[lag];
            Response { lag, identified, estimate: own[0].estimate, interval: own[0].interval, p_cause }
        };
        let is_itself = self.ends[0] == self.ends[1];
        effect.response = contrasts.iter().enumerate().skip(is_itself.into()).map(response).collect();
        let own = &contrasts[self.asked.unwrap_or(0)];
        match effect.verdict {
            Identifiability::Zero => {
                effect.contrasts.push(Contrast { estimate: 0.0, interval: [0.0; 2], ..own[0].clone() })
            }
            Identifiability::NotIdentified => {
                let (contrast, assumes) = (own[0].clone(), self.assumes.clone());
                effect.possible.push(Possibility {
                    contrast,
                    share: self.valid_share,
                    assumes,
                    sensitivity: None,
                });
            }
            _ => {
                (effect.estimate, effect.interval) = (Some(own[0].estimate), Some(own[0].interval));
                (effect.contrasts, effect.rows) = (own.clone(), Some(rows));
            }
        }
        effect.notes.push(EffectNote::Impulse(&self.series[self.ends[0]], self.lags));
        if known.is_empty() {
            effect.notes.append(table.notes());
        }
        Ok(effect)
    }
}
