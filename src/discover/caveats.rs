//! Which assumptions and caveats apply to a run, and what knowledge the data contradict.

use itertools::Itertools;

use super::local::Proposition::Cause;
use super::local::Warrant;
use super::notes::{Assumption, Caveat, Objection};
use super::posterior::{Draw, HiddenFactor};
use super::prepare::Prepared;
use super::result::{Discovery, Sampling};
use super::statements::Found;
use crate::data::Constraints;
use crate::graph::{Mark, MixedGraph};

/// Evidence of this probability against a piece of knowledge is reported.
const STRONG: f64 = 0.9;
const FEW_ROWS: usize = 100;

pub(super) fn assumptions(
    data: &Prepared,
    is_counted: bool,
    sampled: bool,
    is_selected: bool,
) -> Vec<String> {
    let form = if data.design.is_some() { Assumption::Additive } else { Assumption::Linear };
    let missing_cells = data.missing_cells();
    let all = itertools::chain!(
        [
            Assumption::IndependentRows,
            if is_selected { Assumption::Selected } else { Assumption::NotSelected }
        ],
        [Assumption::Acyclic, Assumption::Faithful],
        (!is_counted).then_some(form),
        (missing_cells > 0).then_some(Assumption::MissingAtRandom(missing_cells)),
        sampled.then_some(Assumption::PriorAtCircles),
    );
    all.map(|assumption| assumption.to_string()).collect()
}

/// Replaces the assumptions that groups and times change.
pub(super) fn allow_for_rows(result: &mut Discovery, is_straight: bool) {
    let lags = result.time.as_ref().map(|time| time.lags);
    let replacements = itertools::chain!(
        [(Assumption::IndependentRows, lags.map_or(Assumption::IndependentGroups, Assumption::Stationary))],
        (lags > Some(0)).then_some((Assumption::Acyclic, Assumption::AcyclicInStep)),
        is_straight.then_some((Assumption::Additive, Assumption::Straight)),
    );
    for (old, new) in replacements {
        result
            .assumptions
            .iter_mut()
            .filter(|text| **text == old.to_string())
            .for_each(|text| *text = new.to_string());
    }
}

/// The edges that many of the draws lose if they are `selected`.
pub(super) fn ring(
    names: &[String],
    shown: &MixedGraph,
    selected: &[Option<Draw>],
) -> Option<Caveat<'static>> {
    let is_chord = |&(a, b, ..): &(usize, usize, Mark, Mark)| {
        let without = selected.iter().flatten().filter(|draw| draw.marks.ring_separator(a, b).is_some());
        without.count() as f64 > (1.0 - STRONG) * selected.len() as f64
    };
    let chords = shown
        .edges()
        .filter(is_chord)
        .map(|(a, b, ..)| format!("{} and {}", names[a], names[b]))
        .collect_vec();
    (!chords.is_empty()).then_some(Caveat::Ring(chords))
}

pub(super) fn caveats<'a>(
    names: &'a [String],
    data: &Prepared,
    factors: &[HiddenFactor],
    sampling: Option<&Sampling>,
) -> impl Iterator<Item = Caveat<'a>> {
    let factor = |factor: &HiddenFactor| match factor {
        HiddenFactor::Drawn(around) => Caveat::HiddenFactor(around.iter().map(|&v| &names[v]).collect()),
        HiddenFactor::Pervasive(effects) => Caveat::PervasiveFactor(*effects),
    };
    let sparse = (0..names.len()).filter(|&v| 2 * data.observed_together(v, v) < data.rows);
    let sparse = sparse.map(|v| &names[v]).collect_vec();
    let unconverged = sampling.filter(|sampling| !sampling.converged);
    itertools::chain!(
        factors.iter().map(factor),
        (data.rows < FEW_ROWS).then_some(Caveat::FewRows(data.rows)),
        (!sparse.is_empty()).then_some(Caveat::MostlyMissing(sparse)),
        unconverged.map(|sampling| Caveat::ChainsDiffer(sampling.disagreement)),
    )
}

/// The knowledge that strong local evidence speaks against.
pub(super) fn objections(found: &Found, constraints: &Constraints) -> Vec<String> {
    let (steps, names, skeleton) = (&found.logic.steps, found.names, found.skeleton);
    let mut objections = Vec::new();
    let is_current =
        |a: usize, b: usize| constraints.window.as_ref().is_none_or(|window| window.may_link(a, b));
    for step in steps.iter().filter(|step| step.weight >= STRONG && found.is_listed(step.proposition)) {
        let (claim, p) = (found.claim(step.proposition), step.weight);
        let (mut grounds, mut known) = (step.lost_to.clone(), Vec::new());
        while let Some(ground) = grounds.pop() {
            match &steps[ground].warrant {
                Warrant::Knowledge if found.is_by_time(steps[ground].proposition) => {}
                Warrant::Knowledge => known.push(found.claim(steps[ground].proposition)),
                Warrant::Deduced(_, premises) => grounds.extend(premises),
                Warrant::Scored(_) => {}
            }
        }
        if !known.is_empty() {
            objections.push(Objection::Refuted { known, claim, p });
        } else if let Cause(a, b) = step.proposition
            && step.lost_to.is_empty()
            && constraints.non_parents[b][a]
            && found.shown.marks(a, b).is_some_and(|marks| marks.0 == Mark::Arrow)
        {
            objections.push(Objection::Forbidden { a: &names[a], b: &names[b], claim, p });
        }
    }
    for &(a, b) in constraints.required_ancestry.iter().filter(|pair| is_current(pair.0, pair.1)) {
        let direct = constraints.required_arrows.contains(&(a, b));
        let support = if direct { skeleton.p_adjacent_in_data(a, b) } else { skeleton.p_dependent(a, b) };
        let (a, b, p) = (&names[a], &names[b], 1.0 - f64::from(support));
        let objection =
            if direct { Objection::NoEdge { a, b, p } } else { Objection::Independent { a, b, p } };
        objections.extend((p >= STRONG).then_some(objection));
    }
    let denies_arrow = |a: usize, b: usize| constraints.non_parents[b][a];
    for (a, b) in skeleton.edges().filter(|&(a, b)| is_current(a, b) && !constraints.may_confound(a, b)) {
        let p = f64::from(skeleton.p_adjacent_in_data(a, b));
        if p >= STRONG && denies_arrow(a, b) && denies_arrow(b, a) && !found.shown.adjacent(a, b) {
            objections.push(Objection::Edge { a: &names[a], b: &names[b], p });
        }
    }
    objections.iter().map(Objection::to_string).collect()
}
