//! P(Y | do(x), w) from a learned model, by variable elimination.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::model::Model;
use crate::data::counting::cells;
use crate::data::{Variable, find_name};
use crate::experiment::tables::axes::{assignments, names};
use crate::experiment::tables::factor::{Elimination, normalise_rows, projection, slice};
use crate::experiment::{Assignment, Error, Method, check};
use crate::graph::reach;
use crate::progress::{self, Stage};
use crate::remedy::Notes;

const MAX_OUTCOMES: usize = 1 << 16;
/// The multiplications that the draws behind the intervals may take, if that allows the fewest draws.
const DRAW_BUDGET: usize = 40_000_000;
const DRAWS: std::ops::RangeInclusive<usize> = 20..=2000;

/// A question: the distribution of the outcomes when some variables are set and others are seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// The variables asked about.
    pub outcomes: Vec<String>,
    /// The intervention. For a binned variable, a number stands for its bin.
    #[serde(rename = "do")]
    pub set: Vec<Assignment>,
    /// What is then observed.
    pub given: Vec<Assignment>,
}

/// A query over nodes.
pub(crate) struct BoundQuery {
    pub outcomes: Vec<usize>,
    pub set: Vec<usize>,
    pub given: Vec<usize>,
    /// The level of each node that is set or given.
    pub fixed: Vec<Option<usize>>,
}

impl Query {
    /// Asks about these variables.
    pub fn of(outcomes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { outcomes: outcomes.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets a variable.
    pub fn set(mut self, variable: &str, level: &str) -> Self {
        self.set.push(Assignment { variable: variable.into(), level: level.into() });
        self
    }

    /// Conditions on a variable.
    pub fn given(mut self, variable: &str, level: &str) -> Self {
        self.given.push(Assignment { variable: variable.into(), level: level.into() });
        self
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.outcomes.iter().chain(self.set.iter().chain(&self.given).map(|a| &a.variable))
    }

    pub(crate) fn bind(&self, variables: &[Variable]) -> Result<BoundQuery, Error> {
        if let Some(name) = self.names().duplicates().next() {
            return Err(Error::AskedTwice(name.clone()));
        }
        let mut fixed = vec![None; variables.len()];
        let mut fix = |assignment: &Assignment| {
            let v = find_name(&assignment.variable, variables)?;
            fixed[v] = Some(variables[v].level(&assignment.level)?);
            Ok::<_, Error>(v)
        };
        let set = self.set.iter().map(&mut fix).try_collect()?;
        let given = self.given.iter().map(&mut fix).try_collect()?;
        let outcomes = self.outcomes.iter().map(|name| find_name(name, variables)).try_collect()?;
        Ok(BoundQuery { outcomes, set, given, fixed })
    }
}

/// The answer to a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-answer/1")]
pub struct Answer {
    /// What was asked.
    pub query: Query,
    /// Each joint value of the outcomes, the last changing fastest.
    pub distribution: Vec<Outcome>,
    /// The parts of the model that the answer uses and that had no data. They count as uniform.
    pub no_data: Vec<Unseen>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Answer, "bccd-answer/1");

/// One joint value of the outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Each outcome's level.
    pub values: BTreeMap<String, String>,
    /// Its probability.
    pub p: f64,
    /// A 95% posterior interval, given the graph.
    pub interval: [f64; 2],
}

/// Rows of one local table that no sample reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unseen {
    /// The variable whose distribution is unknown.
    pub variable: String,
    /// The number of empty rows that the query can reach.
    pub rows: usize,
    /// The number of rows that it can reach.
    pub of: usize,
    /// The first empty one.
    pub example: Vec<Assignment>,
    /// The variables to set, with the rest of the table's variables free, to fill it.
    pub set_to_fill: Vec<String>,
}

/// A query made ready to run on any estimate of the tables.
struct Prepared<'a> {
    elimination: Elimination<'a>,
    /// Each block that it multiplies, with the cells that agree with what is set and given.
    slices: Vec<(usize, Vec<usize>)>,
}

impl Model {
    /// Answers a query, with intervals.
    pub fn query(&self, query: &Query) -> Result<Answer, Error> {
        let bound = query.bind(&self.variables)?;
        let prepared = self.prepare(&bound)?;
        let estimate = self.run(&prepared, None);
        let table_cells: usize = prepared.slices.iter().map(|(at, _)| self.counts[*at].len()).sum();
        let work = prepared.elimination.work + 20 * (table_cells + estimate.len());
        let draws = (DRAW_BUDGET / work).clamp(*DRAWS.start(), *DRAWS.end()) as u64;
        let steps = progress::begin(Stage::Querying, draws as usize);
        let draw =
            |seed| steps.take(1).map(|()| self.run(&prepared, Some(Xoshiro256PlusPlus::seed_from_u64(seed))));
        let draws: Vec<Vec<f64>> = (0..draws).into_par_iter().map(draw).collect::<Result<_, _>>()?;
        let outcome = |(cell, &p): (usize, &f64)| {
            let [low, high] = interval(draws.iter().map(|draw| draw[cell]).collect());
            let values = assignments(&self.variables, &bound.outcomes, cell).into_iter();
            Outcome {
                values: values.map(|a| (a.variable, a.level)).collect(),
                p,
                interval: [low.min(p), high.max(p)],
            }
        };
        Ok(Answer {
            query: query.clone(),
            distribution: estimate.iter().enumerate().map(outcome).collect(),
            no_data: prepared.slices.iter().filter_map(|(at, cells)| self.unseen(*at, cells)).collect(),
            notes: check::warning(&self.rejected_at).into_iter().collect(),
        })
    }

    /// The probabilities of [`Self::query`] alone, which is much quicker.
    pub fn distribution(&self, query: &Query) -> Result<Vec<f64>, Error> {
        Ok(self.run(&self.prepare(&query.bind(&self.variables)?)?, None))
    }

    /// Reads `Y,Z`. A variable's own name may hold commas.
    pub fn parse_names(&self, text: &str) -> Vec<String> {
        match self.variables.iter().any(|variable| variable.name == text) {
            true => vec![text.into()],
            false => text.split(',').map(|name| name.trim().into()).collect(),
        }
    }

    /// Reads `X=x`, or `X=x,W=w`. Names and levels may themselves hold `=` and commas.
    pub fn parse_assignments(&self, text: &str) -> Result<Vec<Assignment>, Error> {
        let one = |text: &str| {
            let read = |(at, _): (usize, &str)| {
                let variable = &self.variables[find_name(text[..at].trim(), &self.variables)?];
                Ok::<_, Error>(variable.at(variable.level(text[at + 1..].trim())?))
            };
            let readings = text.match_indices('=').map(read);
            let best = readings
                .min_by_key(|reading| reading.as_ref().err().map(|error| matches!(error, Error::Names(_))));
            best.unwrap_or_else(|| Err(Error::NoAssignment(text.into())))
        };
        match one(text) {
            Err(_) if text.split(',').all(|part| part.contains('=')) => text.split(',').map(one).collect(),
            whole => Ok(vec![whole?]),
        }
    }

    fn prepare(&self, query: &BoundQuery) -> Result<Prepared<'_>, Error> {
        let (blocks, sizes) = (&self.blocks, &self.blocks.sizes);
        if query.outcomes.is_empty() || cells(sizes, &query.outcomes) > MAX_OUTCOMES {
            return Err(Error::ManyOutcomes(MAX_OUTCOMES));
        }
        // Only ancestors matter, and leaving out the rest keeps the blocks small and well filled.
        let asked = query.outcomes.iter().chain(&query.given).copied();
        let ancestors = blocks.order.graph.free_ancestors(asked, |u| query.set.contains(&u));
        let sliced = |at: usize| {
            let (scope, cells) = slice(sizes, &blocks.list[at].scope, &query.fixed);
            (scope, (at, cells))
        };
        let mut factors = self.method.factors(blocks, |v| ancestors[v]).into_iter().map(sliced).collect_vec();
        // Factors that share no variable with the outcomes, even through others, cancel in the ratio.
        let linked = reach(sizes.len(), query.outcomes.iter().copied(), |v| {
            factors.iter().map(|factor| &factor.0).filter(move |scope| scope.contains(&v)).flatten().copied()
        });
        factors.retain(|factor| factor.0.first().is_some_and(|&v| linked[v]));
        let (scopes, slices) = factors.into_iter().unzip();
        Ok(Prepared { elimination: Elimination::new(sizes, scopes, &query.outcomes)?, slices })
    }

    fn run(&self, prepared: &Prepared, mut rng: Option<Xoshiro256PlusPlus>) -> Vec<f64> {
        let table = |(at, cells): &(usize, Vec<usize>)| {
            let table = self.table(*at, rng.as_mut());
            cells.iter().map(|&cell| table[cell]).collect()
        };
        let mut joint = prepared.elimination.run(prepared.slices.iter().map(table).collect());
        let levels = joint.len();
        normalise_rows(&mut joint, levels);
        joint
    }

    fn unseen(&self, at: usize, reached: &[usize]) -> Option<Unseen> {
        let (block, sizes) = (&self.blocks.list[at], &self.blocks.sizes);
        let context = if self.method == Method::Pooled { block.context() } else { &block.parents };
        let row_of = projection(sizes, &block.scope, context);
        let mut filled = vec![false; cells(sizes, context)];
        row_of.iter().zip(&self.counts[at]).for_each(|(&row, &count)| filled[row] |= count > 0);
        let rows = reached.iter().map(|&cell| row_of[cell]).sorted().dedup().collect_vec();
        let empty = rows.iter().filter(|&&row| !filled[row]).collect_vec();
        Some(Unseen {
            example: assignments(&self.variables, context, **empty.first()?),
            variable: self.variables[block.last()].name.clone(),
            rows: empty.len(),
            of: rows.len(),
            set_to_fill: names(&self.variables, &block.parents),
        })
    }
}

/// The central 95% of the draws or, when they are too few for that, of a normal law fitted to their logits.
fn interval(mut draws: Vec<f64>) -> [f64; 2] {
    if draws.len() >= 200 {
        draws.sort_by(f64::total_cmp);
        let tail = draws.len() / 40;
        return [draws[tail - 1], draws[draws.len() - tail]];
    }
    let logits =
        draws.iter().map(|p| p.clamp(1e-12, 1.0 - 1e-12)).map(|p| (p / (1.0 - p)).ln()).collect_vec();
    let quantile =
        StudentsT::new(0.0, 1.0, draws.len() as f64 - 1.0).map_or(2.0, |law| law.inverse_cdf(0.975));
    [-1.0, 1.0].map(|side| 1.0 / (1.0 + (-(&logits).mean() - side * quantile * (&logits).std_dev()).exp()))
}
