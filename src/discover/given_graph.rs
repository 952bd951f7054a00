//! Causal graphs given a first graph and further rows: the sampler of discovery, with a prior for each pair.
//!
//! Discovery asks for a class of graphs. Experiments tell its members apart, so here the very edges are wanted.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::conditions::{regimes_of, without_unfillable_rows};
use super::error::DiscoverError;
use super::options::Options;
use super::prepare::Prepared;
use super::{Sampling, design, posterior};
use crate::data::{Constraints, Dataset};
use crate::graph::CausalGraph;
use crate::progress::Watch;
use crate::score::{FamilyScore, Member, ParentScore, Scores, SetScores, bits};
use crate::tuning;

/// The chances that a pair (a, b) has no arrow, a -> b or b -> a: first without a hidden cause, and then with one.
pub(crate) type Links = [[f64; 3]; 2];

/// The chances of the pairs that the first graph joins, each with its smaller variable first.
pub(crate) type PairPriors = BTreeMap<(usize, usize), Links>;

/// Draws graphs over the table's columns, which are sorted by name. `None` if the run is stopped.
pub(crate) fn graphs_given(
    table: &Dataset,
    priors: &PairPriors,
    constraints: Option<&Constraints>,
) -> Result<Option<(Vec<CausalGraph>, Sampling)>, DiscoverError> {
    let filled = without_unfillable_rows(table);
    let (table, options, watch) = (filled.as_ref().unwrap_or(table), Options::default(), &Watch::new(None));
    if table.rows() == 0 {
        return Err(DiscoverError::NoWholeRows);
    }
    let (columns, mut regimes) =
        (table.columns().iter().collect_vec(), regimes_of(table, |at| at, table.columns().len())?);
    regimes.0.has_weak_causes = true;
    let design = design::for_experiments(&columns, watch);
    let prepared = Prepared::by_design(&columns, design, Some(&regimes), &options, constraints, watch);
    let nodes = columns.len();
    // About so many edges are missing from a first graph, among the three that each pair can have.
    let missed = tuning::MISSED_EDGES * (nodes as f64).max(10.0) / (1.5 * (nodes * nodes) as f64).max(50.0);
    let prior = EdgePrior { priors, elsewhere: missed.ln() };
    let mut tables = prepared.tables;
    for scores in &mut tables {
        scores.families = Arc::new(Weighed { evidence: scores.families.clone(), prior });
    }
    let candidates: Vec<_> = (0..nodes).into_par_iter().map(|v| likeliest_parents(&tables[0], v)).collect();
    let drawn = posterior::sample_under_own_prior(&tables, &candidates, constraints, options.seed, watch);
    Ok(drawn.filter(|_| !watch.was_stopped()))
}

/// Those that each do most for `v` alone, the prior included. A parent that acts only with others has its prior.
fn likeliest_parents(scores: &Scores, v: usize) -> Vec<usize> {
    let others = (0..scores.variables()).filter(|&u| u != v).collect_vec();
    let ranked = ParentScore::with_each(scores, v, &[], &others).into_iter().zip(others);
    ranked.k_largest_by(tuning::USUAL_CANDIDATES, |a, b| a.0.total_cmp(&b.0)).map(|best| best.1).collect()
}

#[derive(Clone, Copy)]
struct EdgePrior<'a> {
    priors: &'a PairPriors,
    /// The log odds of each edge between any other pair.
    elsewhere: f64,
}

impl EdgePrior<'_> {
    fn arrows(&self, child: usize, parents: &[usize]) -> f64 {
        let arrow = |&parent: &usize| match self.priors.get(&(parent.min(child), parent.max(child))) {
            Some([plain, _]) => (plain[1 + usize::from(parent > child)] / plain[0]).ln(),
            None => self.elsewhere,
        };
        parents.iter().map(arrow).sum()
    }

    /// The first comes before the second.
    fn hidden_cause(&self, a: &Member, b: &Member) -> f64 {
        let arrow = if b.parents.contains(&a.variable) {
            1
        } else {
            2 * usize::from(a.parents.contains(&b.variable))
        };
        let chances = self.priors.get(&(a.variable, b.variable));
        chances.map_or(self.elsewhere, |[plain, hidden]| (hidden[arrow] / plain[arrow]).ln())
    }
}

/// The evidence together with the prior.
struct Weighed<'a> {
    evidence: Arc<dyn FamilyScore + 'a>,
    prior: EdgePrior<'a>,
}

impl FamilyScore for Weighed<'_> {
    fn family(&self, child: usize, parents: &[usize]) -> f64 {
        self.evidence.family(child, parents) + self.prior.arrows(child, parents)
    }

    fn district(&self, members: &[Member]) -> f64 {
        let edges = |(at, member): (usize, &Member)| {
            let later = bits(member.spouses.into()).filter(|&other| other > at);
            self.prior.arrows(member.variable, &member.parents)
                + later.map(|other| self.prior.hidden_cause(member, &members[other])).sum::<f64>()
        };
        self.evidence.district(members) + members.iter().enumerate().map(edges).sum::<f64>()
    }

    fn with_hidden<'a>(&'a self, _: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        None
    }
}
