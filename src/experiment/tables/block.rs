//! Blocks: the sets of confounded variables whose kernels make up every interventional distribution.
//!
//! By Lemmas 9 and 17, P(x | do(t)) is the product over the free variables v of the kernel of v's block: its
//! bidirected component among the free variables up to v. The kernel is the distribution of v given the
//! block's other members, with the block's parents set. It has a row for each value of those variables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::axes::{self, Assignment, assignments, names};
use super::samples::{Regime, Samples};
use super::strata::Rows;
use crate::data::Variable;
use crate::data::counting::{cells, projection};
use crate::experiment::error::{Error, Excess};
use crate::graph::{CausalGraph, reach};
use crate::progress::{self, Cancelled, Stage};

const MAX_BLOCKS: usize = 100_000;
const MAX_BLOCK_CELLS: usize = 1 << 22;
const MAX_TOTAL_CELLS: usize = 1 << 25;
/// A value of a block's parents is starved if it has fewer samples than this.
const STARVED_BELOW: u32 = 20;

/// A set connected by its own bidirected edges. Every list is in topological order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Block {
    pub members: Vec<usize>,
    /// The members' parents that are not members.
    pub parents: Vec<usize>,
    /// Both together: the axes of the block's table.
    pub scope: Vec<usize>,
}

impl Block {
    pub fn last(&self) -> usize {
        self.scope[self.scope.len() - 1]
    }

    /// The variables that choose a row of the kernel.
    pub fn context(&self) -> &[usize] {
        &self.scope[..self.scope.len() - 1]
    }

    /// The block's table with a row for each value of the parents, and a cell for each value of the members.
    pub fn by_parents<T: Copy>(&self, sizes: &[usize], table: &[T]) -> Vec<T> {
        let axes = [&self.parents[..], &self.members].concat();
        projection(sizes, &axes, &self.scope).into_iter().map(|cell| table[cell]).collect()
    }

    /// The values of the parents that have too few samples.
    pub fn starved(&self, sizes: &[usize], counts: &[u32]) -> Vec<usize> {
        let local = self.by_parents(sizes, counts);
        local
            .chunks(cells(sizes, &self.members))
            .positions(|row| row.iter().sum::<u32>() < STARVED_BELOW)
            .collect()
    }
}

/// A causal graph with a fixed topological order.
#[derive(Clone, Debug)]
pub(crate) struct Ordered {
    pub graph: CausalGraph,
    /// Each node's place in the order.
    pub rank: Vec<usize>,
}

impl Ordered {
    /// Takes the smallest ready node first. Stored models depend on this order, so it is our own.
    pub fn new(graph: &CausalGraph) -> Self {
        let mut waiting = (0..graph.node_count()).map(|v| graph.parents(v).len()).collect_vec();
        let mut ready: BinaryHeap<_> = waiting.iter().positions(|&left| left == 0).map(Reverse).collect();
        let mut rank = vec![0; waiting.len()];
        for place in 0..rank.len() {
            let Some(Reverse(v)) = ready.pop() else { break };
            rank[v] = place;
            for &child in graph.children(v) {
                waiting[child] -= 1;
                ready.extend((waiting[child] == 0).then_some(Reverse(child)));
            }
        }
        Self { graph: graph.clone(), rank }
    }

    pub fn block(&self, members: Vec<usize>) -> Block {
        let parents = members.iter().flat_map(|&v| self.graph.parents(v)).filter(|u| !members.contains(u));
        let parents = self.sorted(parents.copied());
        Block { scope: self.sorted(members.iter().chain(&parents).copied()), members, parents }
    }

    /// The bidirected component of `v` among the included nodes up to `v`.
    pub fn component(&self, v: usize, included: impl Fn(usize) -> bool) -> Vec<usize> {
        if self.graph.spouses(v).is_empty() {
            return vec![v];
        }
        let keep = |&w: &usize| self.rank[w] < self.rank[v] && included(w);
        self.sorted(
            reach(self.rank.len(), [v], |w| self.graph.spouses(w).iter().copied().filter(keep)).ones(),
        )
    }

    /// The whole bidirected component of `v`.
    pub fn district(&self, v: usize) -> Vec<usize> {
        reach(self.rank.len(), [v], |w| self.graph.spouses(w).iter().copied()).ones().collect()
    }

    /// Whether `v` has a child in its own district.
    pub fn is_inner_parent(&self, v: usize) -> bool {
        self.district(v).iter().any(|w| self.graph.children(v).contains(w))
    }

    /// The nodes outside the block that share a bidirected edge with it and come before its last member.
    pub fn earlier_spouses(&self, block: &Block) -> Vec<usize> {
        let spouses = block.members.iter().flat_map(|&v| self.graph.spouses(v)).copied();
        self.sorted(
            spouses.filter(|&w| self.rank[w] < self.rank[block.last()] && !block.members.contains(&w)),
        )
    }

    /// The regimes whose rows follow the block's kernel, whether its parents were set or only observed:
    /// the block is free, and no bidirected edge joins it to a free ancestor.
    pub fn informing<'a>(&self, block: &Block, samples: &'a Samples) -> Vec<&'a Regime> {
        let spouses = self.earlier_spouses(block);
        let informs = |regime: &&Regime| {
            let ancestors =
                || self.graph.free_ancestors(block.members.iter().copied(), |u| regime.targets[u]);
            block.members.iter().all(|&v| !regime.targets[v])
                && (regime.sets_all(&spouses) || ancestors().ones().all(|v| !spouses.contains(&v)))
        };
        samples.regimes.iter().filter(informs).collect()
    }

    fn sorted(&self, nodes: impl Iterator<Item = usize>) -> Vec<usize> {
        nodes.sorted_by_key(|&v| self.rank[v]).dedup().collect()
    }
}

/// Every block of a graph.
#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    pub order: Ordered,
    pub sizes: Vec<usize>,
    /// Sorted by their last members, the small blocks first.
    pub list: Vec<Block>,
    index: FxHashMap<Vec<usize>, usize>,
}

impl Blocks {
    /// Refuses before allocating, since both blocks and cells grow exponentially.
    pub fn new(variables: &[Variable], graph: &CausalGraph) -> Result<Self, Error> {
        let order = Ordered::new(graph);
        let sizes = axes::sizes(variables).into_iter().map(|size| size.max(1)).collect_vec();
        let mut list = Vec::new();
        for district in graph.districts() {
            let too_large = |excess| Error::LargeComponent(names(variables, &district), excess);
            if cells(&sizes, &order.block(district.clone()).scope) > MAX_BLOCK_CELLS {
                return Err(too_large(Excess::Cells(MAX_BLOCK_CELLS)));
            }
            let mut seen = FxHashSet::default();
            let mut stack = district.iter().map(|&v| vec![v]).collect_vec();
            while let Some(members) = stack.pop() {
                for &w in
                    members.iter().flat_map(|&v| graph.spouses(v)).filter(|w| !members.contains(w)).unique()
                {
                    let grown = order.sorted(members.iter().copied().chain([w]));
                    stack.extend(seen.insert(grown.clone()).then_some(grown));
                }
                list.push(order.block(members));
                if list.len() + stack.len() > MAX_BLOCKS {
                    return Err(too_large(Excess::Subsets(MAX_BLOCKS)));
                }
            }
        }
        list.sort_by_cached_key(|block| {
            (order.rank[block.last()], block.members.len(), block.members.clone())
        });
        let index = list.iter().map(|block| block.members.clone()).zip(0..).collect();
        Ok(Self { order, sizes, list, index })
    }

    /// The same, for a caller that holds all the tables at once.
    pub fn tabulated(variables: &[Variable], graph: &CausalGraph) -> Result<Self, Error> {
        let blocks = Self::new(variables, graph)?;
        match blocks.list.iter().map(|block| cells(&blocks.sizes, &block.scope)).sum() {
            ..=MAX_TOTAL_CELLS => Ok(blocks),
            cells => Err(Error::LargeGraph { cells, most: MAX_TOTAL_CELLS }),
        }
    }

    /// The index of the block of `v` when only the included nodes are free.
    pub fn of(&self, v: usize, included: impl Fn(usize) -> bool) -> usize {
        self.index[&self.order.component(v, included)]
    }

    /// Each block's table of counts. A row that lacks one of the block's variables is left out of it.
    pub fn count(&self, samples: &Samples, method: Method) -> Result<Vec<Vec<u32>>, Cancelled> {
        let steps = progress::begin(Stage::Counting, self.list.len());
        let count = |block: &Block| {
            steps.take(1)?;
            let mut regimes = self.order.informing(block, samples);
            regimes.retain(|regime| method == Method::Pooled || regime.sets_all(&block.parents));
            Ok(Rows::new(samples, regimes).every_value(&block.scope).sizes())
        };
        self.list.par_iter().map(count).collect()
    }
}

/// Which rows count towards a local table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
    pub(crate) fn factors(self, blocks: &Blocks, free: impl Fn(usize) -> bool) -> Vec<usize> {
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

/// A block that has too few samples at some values of its parents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Starved {
    /// The block's members.
    pub block: Vec<String>,
    /// How many values of its parents have fewer than 20 samples.
    pub starved: usize,
    /// How many values its parents have.
    pub of: usize,
    /// The first starved one.
    pub example: Vec<Assignment>,
}

impl Starved {
    pub(crate) fn find(
        variables: &[Variable],
        sizes: &[usize],
        block: &Block,
        counts: &[u32],
    ) -> Option<Self> {
        let starved = block.starved(sizes, counts);
        let example = assignments(variables, &block.parents, *starved.first()?);
        let (starved, of) = (starved.len(), cells(sizes, &block.parents));
        Some(Self { block: names(variables, &block.members), starved, of, example })
    }
}
