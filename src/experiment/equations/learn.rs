//! Learning the equations of one causal graph, or of several that share what they can.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use rayon::prelude::*;

use super::fit::fit;
use super::frame::Frame;
use super::model::{Equations, Wiring};
use crate::data::Variable;
use crate::experiment::notes::Note;
use crate::experiment::plan::cover::block_name;
use crate::experiment::tables::block::{Block, Ordered};
use crate::experiment::tables::samples::Samples;
use crate::experiment::{Error, Learned, check};
use crate::graph::CausalGraph;
use crate::progress::{self, Stage};
use crate::remedy::Notes;

/// A district of up to so many variables gets all its blocks.
pub(crate) const SMALL_DISTRICT: usize = 5;
/// The blocks that end in one variable.
const MOST_BLOCKS: usize = 24;
/// The rows on which terms are chosen: this many shared among the graphs, but no fewer than the second for each.
const CHOOSING_ROWS: (usize, usize) = (1 << 15, 1 << 11);

/// The blocks that end in `v` and that queries are likely to need.
///
/// A large district has too many. A member that was set can stay in its block, at the value that it would have taken,
/// unless it is also a parent there. So only such parents are taken out, from the whole and from `v`'s ancestors.
pub(crate) fn useful_blocks(order: &Ordered, v: usize) -> Vec<Block> {
    let (district, ancestors) = (order.district(v), order.graph.ancestors([v]));
    let may_leave = |&w: &usize| w != v && (district.len() <= SMALL_DISTRICT || order.is_inner_parent(w));
    let mut waiting = VecDeque::from([order.component(v, |w| ancestors[w]), order.component(v, |_| true)]);
    let mut found = BTreeSet::new();
    while let Some(members) = waiting.pop_front().filter(|_| found.len() < MOST_BLOCKS) {
        if found.insert(members.clone()) {
            let without = |left: usize| order.component(v, |w| w != left && members.contains(&w));
            waiting.extend(members.iter().copied().filter(may_leave).map(without));
        }
    }
    found.into_iter().map(|members| order.block(members)).collect()
}

/// Each graph has the same weight, and may recur.
pub(crate) fn learn(
    variables: Vec<Variable>,
    graphs: &[CausalGraph],
    samples: &Samples,
    rejected_at: Vec<String>,
) -> Result<Equations, Error> {
    Error::check_levels(&variables)?;
    let edges = |graph: &CausalGraph| (graph.directed().collect_vec(), graph.bidirected().collect_vec());
    let distinct = graphs.iter().sorted_by_cached_key(|graph| edges(graph)).dedup_with_count().collect_vec();
    // An equation is the same in every graph that regresses its variable on the same others, in the same regimes.
    let (mut wirings, mut regressions) = (Vec::new(), BTreeMap::new());
    for &(count, graph) in &distinct {
        let mut wiring = Wiring {
            share: count as f64 / graphs.len() as f64,
            order: Ordered::new(graph),
            blocks: Default::default(),
        };
        for block in (0..variables.len()).flat_map(|v| useful_blocks(&wiring.order, v)) {
            let regimes = wiring.order.informing(&block, samples);
            let given = block.context().iter().copied().sorted().collect_vec();
            let (key, next) = (
                (block.last(), given, regimes.iter().map(|regime| &regime.targets).collect_vec()),
                regressions.len(),
            );
            wiring.blocks.insert(block.members, regressions.entry(key).or_insert((next, regimes)).0);
        }
        wirings.push(wiring);
    }
    let (steps, most_rows) = (
        progress::begin(Stage::Fitting, regressions.len()),
        (CHOOSING_ROWS.0 / distinct.len()).max(CHOOSING_ROWS.1),
    );
    let fitted = regressions.par_iter().map(|((v, given, _), (at, regimes))| {
        steps
            .take(1)
            .map(|()| Frame::new(&variables, regimes, *v, given).map(|frame| (*at, fit(&frame, most_rows))))
    });
    let (kept, equations): (Vec<usize>, Vec<_>) =
        fitted.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().unzip();
    let places: BTreeMap<usize, usize> = kept.into_iter().zip(0..).collect();
    for wiring in &mut wirings {
        wiring.blocks.retain(|_, at| places.get(at).map(|&place| *at = place).is_some());
    }
    let overflowed = equations.iter().find(|own| {
        own.terms().any(|term| !term.error.iter().fold(term.weight, |sum, e| sum + e).is_finite())
    });
    if let Some(equation) = overflowed {
        return Err(Error::Overflow(equation.variable.clone()));
    }
    Ok(Equations {
        variables,
        equations,
        wirings,
        rows: samples.rows(),
        rejected_at,
        misfit_at: Vec::new(),
        notes: samples.notes.clone(),
    })
}

impl Equations {
    /// What was learned, and where it lacks data.
    pub(crate) fn summary(&self) -> Learned {
        let mut notes = Notes::from_iter(check::warning(&self.rejected_at));
        if let [Wiring { order, blocks, .. }] = &self.wirings[..] {
            let all = (0..self.variables.len()).flat_map(|v| useful_blocks(order, v));
            let lacking = all.filter(|block| !blocks.contains_key(&block.members));
            let lacking = lacking.map(|block| block_name(&self.variables, &block.members)).collect_vec();
            notes.extend((!lacking.is_empty()).then_some(Note::NoRowsFor(&lacking)));
        }
        notes.extend((!self.misfit_at.is_empty()).then_some(Note::Misfit(&self.misfit_at)));
        notes.append(&self.notes);
        Learned {
            rows: self.rows,
            variables: self.variables.len(),
            tables: 0,
            equations: self.equations.len(),
            graphs: self.wirings.len(),
            bound: None,
            starved: Vec::new(),
            notes,
        }
    }
}
