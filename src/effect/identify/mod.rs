//! What a graph says about a total effect, before any data.

mod choose;
mod criterion;
mod judge;
mod obeying;
mod obstacles;
mod rivals;
mod route;

use itertools::Itertools;

use super::answer::{Effect, Identifiability};
use super::error::EffectError;
use super::inquiry::Question;
use super::notes::{self, Assumption, EffectNote, Flaw};
use super::premises::{Premises, Structure};
use crate::data::{Constraints, SetAside};
use crate::discover::ResultError;
use crate::explain::{pair, share};
use crate::graph::{Mark, MixedGraph};
use criterion::Query;
use judge::{Criterion, Judge};
pub(super) use rivals::Rival;
use rivals::World;
pub(super) use route::Route;

/// An answer that holds in fewer of the sampled graphs gets a warning.
const TRUSTED_SHARE: f64 = 0.8;
/// A smaller share is a handful of graphs, which come and go with the seed. If they only need another set, that moves
/// the interval little. If they deny the effect or need an instrument, it would leap, so those are left out.
const LEAST_RIVAL: f64 = 0.05;
/// An instrument or a front door shows in no PAG, so it counts only if knowledge puts it in nearly every sample.
const NEARLY_ALL: f64 = 0.9;

/// The answer so far, and the estimates that will complete it.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub effect: Effect,
    /// The graph's variables, and then any further columns of the asker's set.
    pub names: Vec<String>,
    pub ends: [usize; 2],
    /// The way to the estimate, if there is one.
    pub route: Option<Route>,
    /// The ways that would be right if the graph lacked a weak edge.
    pub variants: Vec<Route>,
    /// The ways of the graphs in which `route` fails.
    pub rivals: Vec<Rival>,
    /// The variables that may join the route's set, if the data ask for them.
    pub candidates: Vec<usize>,
    /// Those of them that the cause is known not to affect.
    pub earlier: Vec<usize>,
    /// Those that a rival may need, whichever set is then chosen.
    nearby: Vec<usize>,
    pub is_randomised: bool,
}

/// What the data add to a plan, by the variables' names.
#[derive(Default, PartialEq)]
pub(super) struct Findings {
    /// The variables of a causal graph that were not measured.
    pub hidden: Vec<SetAside>,
    /// The candidates that predict the outcome or the cause, the most useful first.
    pub predictors: Vec<String>,
}

impl Plan {
    pub fn new(premises: &Premises, question: &Question, findings: &Findings) -> Result<Self, EffectError> {
        let mut effect = Effect { of: question.of.clone(), on: question.on.clone(), ..Effect::default() };
        let (premises, known) = informed(premises, question, &findings.hidden, &mut effect)?;
        let (cause, outcome) = pair(&premises.names, &premises.set_aside, &question.of, &question.on)?;
        let query = Query { cause, outcome, known: &known };
        let worlds = premises.samples.iter().map(|sample| World::new(sample, query)).collect_vec();
        let mut judge = Judge::new(query, &premises.structure, !premises.knowledge.is_empty());
        effect.p_cause = share(&worlds, |world| world.has_effect);
        effect.remark((!premises.complete).then_some(EffectNote::Incomplete));
        effect.notes.extend(premises.selecting.as_ref().map(|_| EffectNote::SelectedRows));
        let may_select = premises.selecting.iter().flatten().any(|name| *name == question.of)
            && !judge.is_undetected
            && !matches!(judge.criterion, Criterion::Denied);
        effect.remark(may_select.then_some(EffectNote::MaySelect(&question.of)));
        let mut plan = Self {
            effect,
            names: premises.names.clone(),
            ends: [cause, outcome],
            route: None,
            variants: Vec::new(),
            rivals: Vec::new(),
            candidates: Vec::new(),
            earlier: Vec::new(),
            nearby: Vec::new(),
            is_randomised: known.is_randomised(cause),
        };
        match &question.adjust {
            Some(set) => plan.check(set, &mut judge, &worlds)?,
            None if may_select => plan.rivals = rivals::possible(&worlds, &judge),
            None => plan.choose(
                &mut judge,
                &worlds,
                &findings.predictors,
                premises.targets.contains(&question.of),
            ),
        }
        if may_select && plan.route.is_some() {
            plan.effect.verdict = Identifiability::Assumed;
        }
        plan.effect.notes.extend(judge.finish()?.then_some(EffectNote::GaveUp));
        plan.describe();
        Ok(plan)
    }

    /// The columns that a later plan may use, once it has the data's [`Findings`].
    pub fn further_columns(&self) -> Vec<String> {
        self.named(self.candidates.iter().chain(&self.nearby).copied())
    }

    /// The columns of the estimate, and those of the estimates that it is set against.
    pub fn columns(&self) -> (Vec<String>, Vec<String>) {
        let others = self.variants.iter().chain(self.rivals.iter().map(|rival| &rival.route));
        let own = self.route.iter().flat_map(Route::variables);
        (self.named(self.ends.into_iter().chain(own)), self.named(others.flat_map(Route::variables)))
    }

    pub fn assumption(&self, route: &Route) -> String {
        let ([x, y], given) = (self.ends.map(|v| self.names[v].as_str()), self.named(route.given()));
        // The answer's own set is listed beside this.
        let given = if self.route.as_ref() == Some(route) && given.len() > 3 {
            vec![notes::THE_SET.into()]
        } else {
            given
        };
        let assumption = match route {
            Route::Zero => Assumption::NoEffect { x, y },
            Route::Adjust { .. } if self.is_randomised => {
                Assumption::Randomised { x, is_adjusted: !given.is_empty() }
            }
            Route::Adjust { .. } => Assumption::Unconfounded { x, y, given },
            Route::Instrument { by, .. } => {
                Assumption::Instrument { x, y, by: self.named(by.clone()), given }
            }
            Route::FrontDoor { through, .. } => {
                Assumption::FrontDoor { x, y, through: self.named(through.clone()), given }
            }
        };
        assumption.to_string()
    }

    pub fn named(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<String> {
        nodes.into_iter().map(|v| self.names[v].clone()).sorted().dedup().collect()
    }

    /// Judges the asker's own set.
    fn check(&mut self, set: &[String], judge: &mut Judge, worlds: &[World]) -> Result<(), EffectError> {
        if let Some(name) = set.iter().find(|name| [&self.effect.of, &self.effect.on].contains(name)) {
            return Err(EffectError::AdjustsForItself(name.clone()));
        }
        let nodes = self.names.iter().positions(|name| set.contains(name)).collect_vec();
        let further = set.iter().filter(|name| !self.names.contains(name)).sorted().dedup().collect_vec();
        let is_valid = judge.admits(&nodes);
        self.effect.verdict = if is_valid && further.is_empty() {
            Identifiability::Adjustment
        } else {
            Identifiability::Assumed
        };
        self.effect.obstacles =
            if is_valid { Vec::new() } else { obstacles::against(&nodes, judge, &self.names) };
        self.effect
            .obstacles
            .extend(further.iter().map(|name| obstacles::obstacle((*name).clone(), Flaw::Unknown)));
        if !matches!(judge.criterion, Criterion::Randomised) {
            self.effect.valid_share = share(worlds, |world| world.door.admits(&nodes));
        }
        let needed = nodes.into_iter().chain(self.names.len()..self.names.len() + further.len()).collect();
        self.route = Some(Route::Adjust { needed, spare: Vec::new() });
        self.names.extend(further.iter().copied().cloned());
        Ok(())
    }

    fn choose(&mut self, judge: &mut Judge, worlds: &[World], predictors: &[String], was_set: bool) {
        let query = judge.query;
        let predictors =
            predictors.iter().filter_map(|name| self.names.iter().position(|own| own == name)).collect_vec();
        let holding = |route: &Route| share(worlds, |world| world.allows(route, query));
        let by_samples = || {
            // Setting the cause shows whether a hidden one lies beside its arrows, which no mark can say.
            let routes = worlds.iter().take(5).flat_map(|world| world.routes(query, &[]));
            let routes = routes
                .filter(|route| *route != Route::Zero && (was_set || !matches!(route, Route::Adjust { .. })));
            routes.into_iter().find(|route| holding(route) >= Some(NEARLY_ALL))
        };
        self.route = choose::adjustment(judge, worlds, &predictors).or_else(|| match &judge.criterion {
            Criterion::Denied => Some(Route::Zero),
            // An instrument that most samples reject is no ground for an interval.
            Criterion::Graph(graph, _) => match Route::round(graph, query) {
                Some(route) => holding(&route).is_none_or(|share| share > 0.5).then_some(route),
                None => judge.is_undetected.then_some(Route::Zero),
            },
            _ => by_samples(),
        });
        self.effect.verdict = match &self.route {
            None => Identifiability::NotIdentified,
            Some(Route::Zero) => Identifiability::Zero,
            Some(_) if judge.is_undetected => Identifiability::NotDetected,
            Some(Route::Adjust { .. }) => Identifiability::Adjustment,
            Some(Route::Instrument { .. }) => Identifiability::Instrument,
            Some(Route::FrontDoor { .. }) => Identifiability::FrontDoor,
        };
        self.candidates = self.route.iter().flat_map(|route| choose::candidates(route, judge)).collect();
        self.earlier =
            self.candidates.iter().copied().filter(|&v| query.known.non_ancestors[v][query.cause]).collect();
        match &self.route {
            // Whatever the graph, chance has done the work.
            Some(_) if matches!(judge.criterion, Criterion::Randomised) => {}
            Some(route) => {
                self.effect.valid_share = holding(route);
                self.rivals = rivals::cover(worlds, Some(route), query);
                self.rivals.retain(|rival| {
                    rival.share >= Some(LEAST_RIVAL) || matches!(rival.route, Route::Adjust { .. })
                });
                let around = |world: &World| {
                    world.door.ancestors.ones().chain(query.around_outcome(world.graph)).collect_vec()
                };
                self.nearby = worlds.iter().flat_map(around).unique().collect();
                self.variants = choose::variants(route, judge, worlds, &predictors);
            }
            None => {
                self.rivals = rivals::possible(worlds, judge);
                self.effect.notes.push(EffectNote::TellMore {
                    is_class: matches!(judge.structure, Structure::Class { .. }),
                });
                obstacles::add(&mut self.effect, judge, &self.names);
            }
        }
    }

    fn describe(&mut self) {
        let mut effect = std::mem::take(&mut self.effect);
        effect.identified =
            !matches!(effect.verdict, Identifiability::NotIdentified | Identifiability::Assumed);
        match &self.route {
            None => {}
            Some(Route::Zero) => (effect.estimate, effect.interval) = (Some(0.0), Some([0.0; 2])),
            Some(Route::Adjust { .. }) => {}
            Some(Route::Instrument { by, .. }) => effect.instruments = self.named(by.clone()),
            Some(Route::FrontDoor { through, .. }) => effect.mediators = self.named(through.clone()),
        }
        if let Some(route) = self.route.as_ref().filter(|route| **route != Route::Zero) {
            (effect.adjustment, effect.assumes) =
                (Some(self.named(route.given())), Some(self.assumption(route)));
        }
        // The interval allows for graphs that only need another set, but an estimate cannot do so for the rest.
        let mild = self.rivals.iter().filter(|rival| matches!(rival.route, Route::Adjust { .. }));
        let mild: f64 =
            mild.filter(|_| effect.verdict != Identifiability::Zero).filter_map(|rival| rival.share).sum();
        let is_disputed =
            effect.identified && effect.valid_share.is_some_and(|share| share + mild < TRUSTED_SHARE);
        effect.remark(is_disputed.then_some(EffectNote::Disputed));
        self.effect = effect;
    }
}

/// The premises once they obey the asker's knowledge and lack the `hidden` variables, and all that is then known.
fn informed(
    stored: &Premises,
    question: &Question,
    hidden: &[SetAside],
    effect: &mut Effect,
) -> Result<(Premises, Constraints), EffectError> {
    let mut premises = stored.clone();
    premises.knowledge = question.knowledge.clone().beside(premises.knowledge);
    let mut known = premises.knowledge.resolve(&premises.names, &premises.set_aside)?;
    if let (Structure::Causal(graph), [_, ..]) = (&mut premises.structure, hidden) {
        let is_measured = |name: &String| hidden.iter().all(|column| column.name != *name);
        *graph = graph
            .project(&premises.names.iter().positions(is_measured).collect_vec())
            .map_err(ResultError::from)?;
        premises.names.retain(is_measured);
        known = premises.knowledge.resolve(&premises.names, hidden)?;
        effect.notes.extend(hidden.iter().map(EffectNote::Unmeasured));
    }
    if question.knowledge.is_empty() {
        return Ok((premises, known));
    }
    let is_class = matches!(premises.structure, Structure::Class { .. });
    let is_trial =
        is_class && premises.names.binary_search(&question.of).is_ok_and(|v| known.is_randomised(v));
    match (premises.obey(&known), is_trial) {
        (false, false) => return Err(EffectError::Contradicted { is_class }),
        (false, true) => {
            let is_caused =
                |shown: &MixedGraph, v| shown.neighbours(v).iter().any(|edge| edge.near == Mark::Arrow);
            let is_caused = matches!((&premises.structure, premises.names.binary_search(&question.of)),
                (Structure::Class { shown, .. }, Ok(cause)) if is_caused(shown, cause));
            effect.remark(is_caused.then_some(EffectNote::NotRandom(&question.of)));
        }
        (true, false) if 2 * premises.samples.len() < stored.samples.len() => {
            effect.notes.push(EffectNote::FewObey(premises.samples.len(), stored.samples.len()));
        }
        (true, _) => {}
    }
    Ok((premises, known))
}

impl Effect {
    pub(super) fn remark(&mut self, warning: Option<EffectNote>) {
        self.warnings.extend(warning.as_ref().map(EffectNote::to_string));
        self.notes.extend(warning);
    }
}
