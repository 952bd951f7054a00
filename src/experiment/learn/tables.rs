//! Learning every interventional distribution of a system at once (Algorithm 3).

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::data::Variable;
use crate::data::counting::{cells, projection};
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::{Block, Blocks};
use crate::experiment::tables::bound::{distance_bound, kernel_intervals, points};
use crate::experiment::tables::factor::{draw_kernel, normalise_rows};
use crate::experiment::tables::samples::Samples;
use crate::experiment::{Error, Learned, Method, Starved, check};
use crate::graph::{CausalGraph, NamedEdges};
use crate::json::{self, JsonError};
use crate::remedy::{Command, Notes};

const FORMAT: &str = "bccd-model/1";

/// The counts of each block of a causal graph.
#[derive(Clone, Debug)]
pub struct Tables {
    pub(crate) variables: Vec<Variable>,
    pub(crate) blocks: Blocks,
    pub(crate) counts: Vec<Vec<u32>>,
    pub(crate) method: Method,
    pub(crate) rows: usize,
    /// The variables at which the experiments reject the graph.
    pub(crate) rejected_at: Vec<String>,
    notes: Notes,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    method: Method,
    rows: usize,
    variables: Vec<Variable>,
    #[serde(flatten)]
    graph: NamedEdges,
    rejected_at: Vec<String>,
    tables: Vec<StoredTable>,
}

#[derive(Serialize, Deserialize)]
struct StoredTable {
    block: Vec<String>,
    axes: Vec<String>,
    counts: Vec<u32>,
}

impl Tables {
    pub(super) fn learn(
        variables: Vec<Variable>,
        graph: &CausalGraph,
        samples: Samples,
        method: Method,
    ) -> Result<Self, Error> {
        let blocks = Blocks::tabulated(&variables, graph)?;
        let counts = blocks.count(&samples, method)?;
        let rejected_at = check::guard(&variables, graph, &samples)?;
        Ok(Self {
            variables,
            blocks,
            counts,
            method,
            rows: samples.rows(),
            rejected_at,
            notes: samples.notes,
        })
    }

    /// The causal graph.
    pub(super) fn graph(&self) -> NamedEdges {
        NamedEdges::new(&self.variables, &self.blocks.order.graph)
    }

    /// The model's error bound, and where it lacks data.
    pub(super) fn summary(&self) -> Learned {
        let blocks = &self.blocks;
        let bound = (self.method == Method::Pooled && self.rejected_at.is_empty()).then(|| {
            let estimates = (0..self.counts.len()).map(|at| points(&self.table(at, None))).collect_vec();
            distance_bound(blocks, [&kernel_intervals(blocks, &self.counts, 0.05), &estimates])
        });
        let (tables, mut notes) =
            (blocks.list.iter().zip(&self.counts), Notes::from_iter(check::warning(&self.rejected_at)));
        notes.append(&self.notes);
        Learned {
            rows: self.rows,
            variables: self.variables.len(),
            tables: self.counts.len(),
            equations: 0,
            graphs: 1,
            bound,
            starved: tables
                .filter_map(|(b, counts)| Starved::find(&self.variables, &blocks.sizes, b, counts))
                .collect(),
            notes,
        }
    }

    /// The model as JSON: its graph, and each block's counts with the last axis changing fastest.
    pub(super) fn to_json(&self) -> String {
        let table = |(block, counts): (&Block, &Vec<u32>)| StoredTable {
            block: names(&self.variables, &block.members),
            axes: names(&self.variables, &block.scope),
            counts: counts.clone(),
        };
        json::to_lines(&Stored {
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
    pub(super) fn from_json(text: &str) -> Result<Self, JsonError> {
        let command = Some(Command::Learn);
        Self::from_stored(json::parse(text, FORMAT, command)?)
            .map_err(|cause| JsonError::damaged(command, cause))
    }

    fn from_stored(
        Stored { method, rows, variables, graph, rejected_at, tables, .. }: Stored,
    ) -> Result<Self, Error> {
        Variable::check_all(&variables)?;
        let blocks = Blocks::tabulated(&variables, &graph.bind(&variables)?)?;
        let fits = |(block, table): (&Block, &StoredTable)| {
            table.block == names(&variables, &block.members)
                && table.axes == names(&variables, &block.scope)
                && table.counts.len() == cells(&blocks.sizes, &block.scope)
                && table.counts.iter().map(|&count| u64::from(count)).sum::<u64>()
                    <= (rows as u64).min(1 << 30)
        };
        if variables.iter().any(Variable::is_continuous)
            || tables.len() != blocks.list.len()
            || !blocks.list.iter().zip(&tables).all(fits)
        {
            return Err(Error::MisfitTables);
        }
        let counts = tables.into_iter().map(|table| table.counts).collect();
        Ok(Self { variables, blocks, counts, method, rows, rejected_at, notes: Notes::default() })
    }

    /// A block's factor: the estimate or, given `rng`, a draw from its posterior.
    pub(crate) fn table(&self, at: usize, rng: Option<&mut Xoshiro256PlusPlus>) -> Vec<f64> {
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
