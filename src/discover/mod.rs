//! From a table to a PAG.
//!
//! ```text
//! data -> scores of sets -> local evidence -> ranked logic -> refinement -> PAG, statements
//! ```

mod bits;
mod draft;
mod local;
mod missing;
mod non_edges;
pub mod parts;
mod posterior;
mod prepare;
mod remarks;
mod result;
pub mod stability;
mod statements;
#[cfg(test)]
mod testing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

pub(crate) use missing::complete_part;
pub use prepare::Subject;
pub use result::*;

use crate::data::{Constraints, Data, Knowledge, KnowledgeError, MagSearch, find_mag, shared_marks};
use crate::graph::{MixedGraph, Pag};
use crate::progress::Watch;
use crate::remedy::Problem;
use crate::score::{DiscreteScore, SetScore};
use local::{Bayesian, Logic, Skeleton};
use posterior::{Draw, Tally};
use prepare::Prepared;
use statements::Found;

/// A result stores this many of the sampled graphs.
const STORED_SAMPLES: usize = 100;

/// How to run discovery.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to sample graphs over all variables. Without it, the result is that of the paper's method.
    pub refine: bool,
    /// The score, if every column is discrete.
    pub discrete_score: DiscreteScore,
    /// What is known beforehand. It is obeyed in every stage.
    pub knowledge: Knowledge,
    /// The seed of every random choice.
    pub seed: u64,
    /// After this long, return the best result so far, marked incomplete.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            refine: true,
            discrete_score: DiscreteScore::default(),
            knowledge: Knowledge::default(),
            seed: 1,
            time_limit: None,
        }
    }
}

/// Why discovery could not run.
#[derive(Debug, thiserror::Error)]
pub enum DiscoverError {
    /// There is no pair to relate.
    #[error("discovery needs at least two usable columns, and the data have {0}")]
    TooFewVariables(usize),
    /// The knowledge names something unknown, or contradicts itself.
    #[error(transparent)]
    Knowledge(#[from] KnowledgeError),
    /// The variables given with a score do not describe it.
    #[error("give one variable for each of the score's, with distinct names in sorted order")]
    MismatchedVariables,
}

impl Problem for DiscoverError {}

/// Finds the PAG of `data`, on the threads of the current rayon pool. Their number never changes the result.
pub fn discover(data: &Data, options: &Options) -> Result<Discovery, DiscoverError> {
    run(Subject::of(data), options, |constraints, watch| Prepared::new(data, options, constraints, watch))
}

/// Discovery from a score alone, for rows that are summarised or counted elsewhere.
pub fn discover_scored(
    subject: Subject,
    score: Arc<dyn SetScore>,
    options: &Options,
) -> Result<Discovery, DiscoverError> {
    if subject.variables.len() != score.variables() || !subject.variables.is_sorted_by(|a, b| a.name < b.name)
    {
        return Err(DiscoverError::MismatchedVariables);
    }
    run(subject, options, |_, _| Prepared::from_score(score))
}

fn run<'a>(
    subject: Subject,
    options: &Options,
    prepare: impl FnOnce(Option<&Constraints>, &Watch) -> Prepared<'a>,
) -> Result<Discovery, DiscoverError> {
    let watch = &Watch::new(options.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
    let Subject { variables, set_aside, mut notes, ranked } = subject;
    let names = variables.iter().map(|variable| variable.name.clone()).collect_vec();
    if names.len() < 2 {
        return Err(DiscoverError::TooFewVariables(names.len()));
    }
    let knowledge = Some(&options.knowledge).filter(|knowledge| !knowledge.is_empty());
    let constraints = knowledge.map(|knowledge| knowledge.resolve(&names, &set_aside)).transpose()?;
    let knowledge_text = knowledge.map(|knowledge| knowledge.to_text(&names, &set_aside)).transpose()?;
    let constraints = constraints.as_ref();
    let prepared = prepare(constraints, watch);

    let model = Bayesian::new(prepared.overall());
    let skeleton = Skeleton::search(&model, constraints, watch);
    let logic = Logic::rank(local::findings(&model, &skeleton, watch), &skeleton, constraints);
    let refined = options
        .refine
        .then(|| posterior::refine(&prepared.tables, &skeleton, constraints, options.seed, watch));
    let (draws, sampling, hubs) =
        refined.flatten().map(|found| (found.draws, Some(found.sampling), found.hubs)).unwrap_or_default();

    let tally = Tally::of(&draws);
    let admissible = |pag: &Pag| {
        constraints.is_none_or(|known| matches!(find_mag(pag, known, |_| true), MagSearch::Found(_)))
    };
    let pag = posterior::consensus(&draws, &tally, &admissible, watch)
        .unwrap_or_else(|| local::complete(&skeleton, &logic, constraints).to_mag().to_pag());
    let shown = constraints.map_or_else(|| MixedGraph::clone(&pag), |known| shared_marks(&pag, known));
    let mut found = Found {
        names: &names,
        constraints,
        skeleton: &skeleton,
        logic,
        draws: &draws,
        tally: &tally,
        pag: &pag,
        shown: &shown,
    };
    found.settle_edges();

    let complete = !watch.was_stopped();
    notes.extend(hubs.iter().map(|hub| remarks::hub(hub, &names)));
    notes.extend(remarks::notes(&names, &prepared, sampling.as_ref().filter(|_| complete)));
    let sample = |draw: &Draw| Sample {
        directed: draw.graph.directed().collect(),
        bidirected: draw.graph.bidirected().collect(),
    };
    let record =
        |(text, known)| KnowledgeRecord { text, contradicted: remarks::contradictions(&found, known) };
    Ok(Discovery {
        edges: found.edges(),
        statements: found.statements(),
        complete,
        rows: prepared.rows,
        assumptions: remarks::assumptions(&variables, ranked, prepared.missing_cells(), sampling.is_some()),
        notes,
        set_aside,
        non_edges: non_edges::non_edges(&found, &prepared),
        evidence: found.evidence(),
        knowledge: knowledge_text.zip(constraints).map(record),
        samples: draws.iter().step_by(draws.len().div_ceil(STORED_SAMPLES).max(1)).map(sample).collect(),
        method: Method {
            score: remarks::score_name(&variables, options).into(),
            seed: options.seed,
            sampling,
        },
        variables,
    })
}
