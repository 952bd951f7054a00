//! Learning every interventional distribution of a system at once (Algorithm 3).

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::block::Blocks;
use super::bound::{kernel_intervals, points, squared_hellinger, total_variation};
use super::distance::draw_kernel;
use super::error::{damaged, parse_stored};
use super::factor::{normalise_rows, projection};
use super::samples::Samples;
use super::variable::{self, names};
use super::{Error, ExperimentTable, Hypothesis, NamedGraph, Starved, Variable, check};
use crate::data::counting::cells;

const FORMAT: &str = "bccd-model/1";

/// Which rows count towards a local table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Every row that follows the table's law, whether its parents were set or observed
    #[default]
    Pooled,
    /// The paper's Algorithms 1 and 3: each local intervention by itself. It needs a full cover
    Paper,
}

impl Method {
    /// The blocks whose tables multiply to the distribution of the free variables.
    pub(super) fn factors(self, blocks: &Blocks, free: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut kernels =
            (0..blocks.sizes.len()).filter(|&v| free(v)).map(|v| blocks.of(v, &free)).collect_vec();
        if self == Self::Paper {
            // One joint table for each whole component (Lemma 9): the blocks that lie within no later one.
            let within =
                kernels.iter().flat_map(|&at| blocks.list[at].members.iter().rev().skip(1)).collect_vec();
            kernels.retain(|&at| !within.contains(&&blocks.list[at].last()));
        }
        kernels
    }
}

/// A learned causal model. It answers interventional queries, and no counterfactual ones.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) variables: Vec<Variable>,
    pub(super) blocks: Blocks,
    pub(super) counts: Vec<Vec<u32>>,
    pub(super) method: Method,
    pub(super) rows: usize,
    /// The variables at which the experiments reject the graph.
    pub(super) rejected_at: Vec<String>,
    notes: Vec<String>,
}

/// How well a model was learned.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Learned {
    /// The rows that it was learned from.
    pub rows: usize,
    /// The number of variables.
    pub variables: usize,
    /// The number of local tables.
    pub tables: usize,
    /// With 95% confidence, no intervention's joint distribution is further than this from the model's, in
    /// total variation. Absent if the experiments reject the graph, and for the paper's method.
    pub bound: Option<f64>,
    /// The tables that need more data.
    pub starved: Vec<Starved>,
    /// What else the reader should know, in words.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    method: Method,
    rows: usize,
    variables: Vec<Variable>,
    #[serde(flatten)]
    graph: NamedGraph,
    rejected_at: Vec<String>,
    tables: Vec<StoredTable>,
}

#[derive(Serialize, Deserialize)]
struct StoredTable {
    block: Vec<String>,
    axes: Vec<String>,
    counts: Vec<u32>,
}

/// Learns a model of the system behind the tables. The graph must be a causal graph.
pub fn learn(hypothesis: &Hypothesis, tables: &[ExperimentTable], method: Method) -> Result<Model, Error> {
    let graph = hypothesis.causal_graph()?;
    let variables = hypothesis.variables_for(&tables.iter().collect_vec())?;
    let blocks = Blocks::tabulated(&variables, graph)?;
    let samples = Samples::new(&variables, tables)?;
    let counts = blocks.count(&samples, method);
    let rejected_at = check::guard(&variables, graph, &samples);
    Ok(Model { variables, blocks, counts, method, rows: samples.rows(), rejected_at, notes: samples.notes })
}

impl Model {
    /// The variables, sorted by name.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The causal graph.
    pub fn graph(&self) -> NamedGraph {
        NamedGraph::new(&self.variables, &self.blocks.order.graph)
    }

    /// The model's error bound, and where it lacks data.
    pub fn summary(&self) -> Learned {
        let blocks = &self.blocks;
        let bound = (self.method == Method::Pooled && self.rejected_at.is_empty()).then(|| {
            let estimates = (0..self.counts.len()).map(|at| points(&self.table(at, None))).collect_vec();
            let truth = kernel_intervals(blocks, &self.counts, 0.05);
            total_variation(squared_hellinger(
                blocks,
                [&truth, &estimates],
                &vec![true; truth.len()],
                |_, _| false,
            ))
        });
        let tables = blocks.list.iter().zip(&self.counts);
        Learned {
            rows: self.rows,
            variables: self.variables.len(),
            tables: self.counts.len(),
            bound,
            starved: tables
                .filter_map(|(b, counts)| Starved::find(&self.variables, &blocks.sizes, b, counts))
                .collect(),
            notes: check::warning(&self.rejected_at).into_iter().chain(self.notes.clone()).collect(),
        }
    }

    /// The model as JSON: its graph, and each block's counts with the last axis changing fastest.
    pub fn to_json(&self) -> String {
        let table = |(block, counts): (&super::block::Block, &Vec<u32>)| StoredTable {
            block: names(&self.variables, &block.members),
            axes: names(&self.variables, &block.scope),
            counts: counts.clone(),
        };
        crate::json::to_lines(&Stored {
            format: FORMAT.into(),
            method: self.method,
            rows: self.rows,
            variables: self.variables.clone(),
            graph: self.graph(),
            rejected_at: self.rejected_at.clone(),
            tables: self.blocks.list.iter().zip(&self.counts).map(table).collect(),
        })
    }

    /// Reads a stored model, and checks that its parts fit together.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Stored { method, rows, variables, graph, rejected_at, tables, .. } =
            parse_stored(text, FORMAT, "learn")?;
        if let Some(fault) = variable::fault(&variables) {
            return Err(damaged(fault, "learn"));
        }
        let blocks =
            Blocks::tabulated(&variables, &graph.bind(&variables).map_err(|e| damaged(e, "learn"))?)?;
        let fits = |(block, table): (&super::block::Block, &StoredTable)| {
            table.block == names(&variables, &block.members)
                && table.axes == names(&variables, &block.scope)
                && table.counts.len() == cells(&blocks.sizes, &block.scope)
                && table.counts.iter().map(|&count| u64::from(count)).sum::<u64>()
                    <= (rows as u64).min(1 << 30)
        };
        if tables.len() != blocks.list.len() || !blocks.list.iter().zip(&tables).all(fits) {
            return Err(damaged("its tables do not fit its graph", "learn"));
        }
        let counts = tables.into_iter().map(|table| table.counts).collect();
        Ok(Self { variables, blocks, counts, method, rows, rejected_at, notes: Vec::new() })
    }

    /// A block's factor: the estimate or, given `rng`, a draw from its posterior.
    pub(super) fn table(&self, at: usize, rng: Option<&mut Xoshiro256PlusPlus>) -> Vec<f64> {
        let (block, sizes) = (&self.blocks.list[at], &self.blocks.sizes);
        let rows = |counts: &[u32], levels: usize, prior: f64| match rng {
            Some(rng) => draw_kernel(counts, levels, rng),
            None => {
                let mut table = counts.iter().map(|&count| f64::from(count) + prior).collect_vec();
                normalise_rows(&mut table, levels);
                table
            }
        };
        if self.method == Method::Pooled {
            return rows(&self.counts[at], sizes[block.last()], 0.5);
        }
        // The empirical table. The vanishing prior makes only an empty row uniform.
        let local = rows(&block.by_parents(sizes, &self.counts[at]), cells(sizes, &block.members), 1e-12);
        let axes = [&block.parents[..], &block.members].concat();
        projection(sizes, &block.scope, &axes).into_iter().map(|cell| local[cell]).collect()
    }
}
