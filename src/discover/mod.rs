//! From a table to a PAG.
//!
//! ```text
//! data -> scores of sets -> local evidence -> ranked logic -> refinement -> PAG, statements
//! ```

mod draft;
mod knowledge;
mod local;
mod missing;
mod non_edges;
mod prepare;
mod refine;
mod remarks;
mod result;
mod statements;
#[cfg(test)]
mod testing;
mod watch;

use std::time::{Duration, Instant};

use itertools::Itertools;

pub use knowledge::{MagSearch, find_mag};
pub use result::*;
pub use watch::{Observer, Stage};

use crate::data::{Constraints, Data, Variable};
use crate::graph::{MixedGraph, Pag};
use crate::score::DiscreteScore;
use local::{Bayesian, Logic, Skeleton};
use prepare::Prepared;
use refine::{Draw, Tally};
use statements::Found;
use watch::Watch;

/// A result stores this many of the sampled graphs.
const STORED_SAMPLES: usize = 100;

/// How to run discovery.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to sample graphs over all variables. Without it, the result is that of the paper's method.
    pub refine: bool,
    /// The score, if every column is discrete.
    pub discrete_score: DiscreteScore,
    /// The seed of every random choice.
    pub seed: u64,
    /// After this long, return the best result so far, marked incomplete.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self { refine: true, discrete_score: DiscreteScore::default(), seed: 1, time_limit: None }
    }
}

/// Why discovery could not run.
#[derive(Debug, thiserror::Error)]
pub enum DiscoverError {
    /// There is no pair to relate.
    #[error("discovery needs at least two usable columns, and the data have {0}")]
    TooFewVariables(usize),
}

/// Finds the PAG of `data`, on the threads of the current rayon pool. Their number never changes the result.
pub fn discover(data: &Data, options: &Options) -> Result<Discovery, DiscoverError> {
    discover_observed(data, options, &())
}

/// The same, reporting progress to an observer that can also stop the run.
pub fn discover_observed(
    data: &Data,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Discovery, DiscoverError> {
    let watch = Watch::new(observer, options.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
    let variables = prepare::variables(data);
    if variables.len() < 2 {
        return Err(DiscoverError::TooFewVariables(variables.len()));
    }
    crate::lap("read");
    let prepared = Prepared::new(data, options, None, &watch);
    crate::lap("prepare");
    let mut result = search(variables, &prepared, options, None, &watch);
    match data {
        Data::Table(table) => {
            result.set_aside = table.set_aside().to_vec();
            result.notes.splice(..0, table.notes().iter().cloned());
        }
        Data::Covariance(covariance) => result.set_aside = covariance.set_aside().to_vec(),
    }
    let ranked = matches!(data, Data::Table(_));
    result.assumptions =
        remarks::assumptions(&result.variables, ranked, prepared.missing_cells(), !result.samples.is_empty());
    Ok(result)
}

fn search(
    variables: Vec<Variable>,
    prepared: &Prepared,
    options: &Options,
    constraints: Option<&Constraints>,
    watch: &Watch,
) -> Discovery {
    let names = variables.iter().map(|variable| variable.name.clone()).collect_vec();
    let model = Bayesian::new(prepared.overall());
    let skeleton = Skeleton::search(&model, constraints, watch);
    crate::lap("skeleton");
    let findings = local::findings(&model, &skeleton, watch);
    crate::lap("findings");
    let logic = Logic::rank(findings, &skeleton, constraints);
    crate::lap("logic");
    let refined = options
        .refine
        .then(|| refine::refine(&prepared.tables, &skeleton, constraints, options.seed, watch))
        .flatten();
    let (draws, sampling) =
        refined.map_or((Vec::new(), None), |refined| (refined.draws, Some(refined.sampling)));
    let tally = Tally::of(&draws);
    let admissible = |pag: &Pag| {
        constraints.is_none_or(|known| matches!(find_mag(pag, known, |_| true), MagSearch::Found(_)))
    };
    let pag = refine::consensus(&draws, &tally, &admissible, watch)
        .unwrap_or_else(|| local::complete(&skeleton, &logic, constraints).to_mag().to_pag());
    crate::lap("pag");
    let shown =
        constraints.map_or_else(|| MixedGraph::clone(&pag), |known| knowledge::shared_marks(&pag, known));
    let mut found = Found {
        names: &names,
        skeleton: &skeleton,
        logic,
        draws: &draws,
        tally: &tally,
        pag: &pag,
        shown: &shown,
    };
    found.settle_edges();
    let sample = |draw: &Draw| Sample {
        directed: draw.graph.directed().collect(),
        bidirected: draw.graph.bidirected().collect(),
    };
    let r = Discovery {
        format: FORMAT.into(),
        edges: found.edges(),
        statements: found.statements(),
        complete: !watch.was_stopped(),
        rows: prepared.rows,
        assumptions: Vec::new(),
        notes: Vec::new(),
        set_aside: Vec::new(),
        non_edges: non_edges::non_edges(&found, prepared.overall(), |a, b| prepared.observed_together(a, b)),
        evidence: found.evidence(),
        knowledge: constraints.map(|known| KnowledgeRecord {
            text: String::new(),
            contradicted: remarks::contradictions(&found, known),
        }),
        samples: draws.iter().step_by(draws.len().div_ceil(STORED_SAMPLES).max(1)).map(sample).collect(),
        method: Method {
            score: remarks::score_name(&variables, options).into(),
            seed: options.seed,
            sampling,
        },
        variables,
    };
    crate::lap("result");
    r
}
