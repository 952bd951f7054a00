//! From the result over all variables, the sources included, to that over the table's own.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::Conditions;
use super::error::ResultError;
use super::result::{Action, Basis, Claim, Context, Discovery, Kind, Sample, Source, Target, rounded};
use crate::data::{Constraints, MagSearch, find_mag, shared_marks};
use crate::graph::{Mark, MixedGraph};
use crate::score::SetScores;
use crate::tuning;

/// A context's action is listed from this probability.
const LISTED: f64 = 0.2;

/// `known` is what held with the sources, and `own` what the user said.
pub(super) fn without_sources(
    mut result: Discovery,
    conditions: &Conditions,
    [known, own]: [&Constraints; 2],
    scores: &SetScores,
) -> Result<Discovery, ResultError> {
    let names = result.names();
    let target =
        |&(_, target, rows): &(usize, usize, usize)| Target { variable: names[target].clone(), rows };
    result.targets = conditions.switches.iter().map(target).collect();
    result.contexts = contexts(&result, conditions, scores)?;
    let sources: FxHashSet<&String> = conditions.sources().map(|source| &names[source]).collect();
    redraw_edges(&mut result, conditions, known, own, &sources)?;
    result.retain(&conditions.own, &sources);
    Ok(result)
}

fn contexts(
    result: &Discovery,
    conditions: &Conditions,
    scores: &SetScores,
) -> Result<Vec<Context>, ResultError> {
    let graphs = result.plausible_graphs()?;
    let action = |source: usize, v: usize| {
        let mut acting =
            graphs.iter().map(|graph| graph.parents(v)).filter(|parents| parents.contains(&source));
        let given = acting.next()?.iter().copied().filter(|&parent| parent != source).collect_vec();
        let statistic = scores.likelihood_ratio(source, v, &given).0.max(0.0);
        Some(Action {
            variable: result.variables[v].name.clone(),
            // Laplace's rule: a hundred graphs cannot show certainty.
            p: rounded((acting.count() + 2) as f64 / (graphs.len() + 2) as f64),
            strength: rounded((1.0 - (-statistic / result.rows as f64).exp()).sqrt()),
        })
    };
    let context = |(source, label, rows): &(usize, String, usize)| {
        let actions =
            conditions.own.iter().filter_map(|&v| action(*source, v)).filter(|action| action.p >= LISTED);
        let acts_on = actions.sorted_by(|a, b| (b.p * b.strength).total_cmp(&(a.p * a.strength))).collect();
        Context { name: label.clone(), rows: *rows, acts_on }
    };
    Ok(conditions.contexts.iter().map(context).collect())
}

/// Keeps the edges among the own variables, and says of each mark whether their PAG, the knowledge or only the
/// experiments decide it.
fn redraw_edges(
    result: &mut Discovery,
    conditions: &Conditions,
    known: &Constraints,
    own: &Constraints,
    sources: &FxHashSet<&String>,
) -> Result<(), ResultError> {
    let whole = result.pag()?;
    let member = if let MagSearch::Found(mag) = find_mag(&whole, known) { mag } else { whole.to_mag() };
    // The sources are held fixed, which leaves no trace of them.
    let is_own = |v: usize| conditions.own.binary_search(&v).is_ok();
    let held = member.to_causal().keeping(|a, b| is_own(a) && is_own(b), |a, b| is_own(a) && is_own(b));
    let pag = held.project(&conditions.own)?.to_mag().to_pag();
    let informed = shared_marks(&pag, own);

    let nodes: FxHashMap<_, _> =
        conditions.own.iter().map(|&v| result.variables[v].name.clone()).zip(0..).collect();
    let stated = result.stated();
    let end = |at: &String, other: &String, mark: Mark, basis: Basis| {
        let mark_in =
            |graph: &MixedGraph| graph.marks(nodes[at], nodes[other]).map_or(Mark::Circle, |marks| marks.0);
        let kind = if mark == Mark::Tail { Kind::Cause } else { Kind::NotCause };
        match (mark_in(&pag), mark_in(&informed)) {
            (Mark::Circle, Mark::Circle)
                if mark != Mark::Circle && stated.get(&(kind, at, other)) >= Some(&tuning::DECIDED) =>
            {
                (mark, Basis::Experiment)
            }
            (Mark::Circle, Mark::Circle) => (Mark::Circle, Basis::Undecided),
            (Mark::Circle, known) => (known, Basis::Knowledge),
            (shown, _) => (shown, if basis == Basis::Knowledge { Basis::Samples } else { basis }),
        }
    };
    let mut edges = result.edges.clone();
    edges.retain(|edge| !sources.contains(&edge.a) && !sources.contains(&edge.b));
    for edge in &mut edges {
        (edge.mark_a, edge.basis_a) = end(&edge.a, &edge.b, edge.mark_a, edge.basis_a);
        (edge.mark_b, edge.basis_b) = end(&edge.b, &edge.a, edge.mark_b, edge.basis_b);
    }
    result.edges = edges;
    Ok(())
}

impl Discovery {
    /// Drops all that speaks of the sources, and numbers the `kept` variables anew.
    pub(super) fn retain(&mut self, kept: &[usize], sources: &FxHashSet<&String>) {
        let is_own = |name: &String| !sources.contains(name);
        let is_about_own = |claim: &Claim| claim.to.iter().chain([&claim.from]).all(is_own);
        let renumber = |sample: &mut Sample| {
            for pairs in [&mut sample.directed, &mut sample.bidirected] {
                let place = |v: usize| kept.binary_search(&v).ok();
                *pairs = pairs.iter().filter_map(|&(a, b)| place(a).zip(place(b))).collect();
            }
        };
        // Each step's new index. One that rests on a source goes too.
        let mut places: Vec<Option<usize>> = Vec::new();
        for mut step in std::mem::take(&mut self.evidence) {
            let renumbered = |steps: &mut Vec<usize>| {
                steps.iter_mut().all(|at| places[*at].map(|new| *at = new).is_some())
            };
            let has_own_grounds = match &mut step.source {
                Source::Scored { variables, .. } => variables.iter().all(is_own),
                Source::Deduced { premises, .. } => renumbered(premises),
                Source::Knowledge | Source::Time => true,
            };
            let is_kept = is_about_own(&step.claim) && has_own_grounds && renumbered(&mut step.lost_to);
            places.push(is_kept.then_some(self.evidence.len()));
            self.evidence.extend(is_kept.then_some(step));
        }
        self.statements.retain(|statement| is_about_own(&statement.claim));
        for statement in &mut self.statements {
            for step in [&mut statement.evidence, &mut statement.opposed_by] {
                *step = step.and_then(|at| places[at]);
            }
            if let Some(rival) = &mut statement.rival {
                [&mut rival.adds, &mut rival.drops].into_iter().for_each(renumber);
                rival.tell.take_if(|tell| !tell.given.iter().chain([&tell.a, &tell.b]).all(is_own));
            }
            statement.rival.take_if(|rival| rival.adds == rival.drops);
        }
        self.variables.retain(|variable| is_own(&variable.name));
        self.samples.iter_mut().for_each(renumber);
        self.relations.retain(|relation| is_own(&relation.x) && is_own(&relation.y));
        self.non_edges.iter_mut().for_each(|pair| pair.separator.retain(is_own));
        self.model.retain(|model| is_own(&model.name));
        for model in &mut self.model {
            for names in [&mut model.curves, &mut model.spread_by, &mut model.function_of] {
                names.retain(is_own);
            }
            model.interactions.retain(|pair| pair.iter().all(is_own));
        }
        if let Some(knowledge) = &mut self.knowledge {
            knowledge
                .contradicted
                .retain(|objection| !sources.iter().any(|source| objection.contains(*source)));
        }
    }
}
