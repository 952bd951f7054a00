//! The distance between two systems, by enumerating every intervention: the largest total variation
//! distance between their joint distributions.

use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::data::counting::cells;
use crate::data::counting::projection;
use crate::experiment::graph::limits::Feasible;
use crate::experiment::tables::block::Blocks;
use crate::experiment::tables::bound::{distance_bound, points};
use crate::experiment::{Error, Hypothesis, Method, Network, Tables};

/// The most pairs of a set of targets and a joint value: nine binary variables.
const MAX_TERMS: usize = 1 << 18;

/// A table for each block.
type Kernels = Vec<Vec<f64>>;

/// The interventions on a small system, prepared for repeated use.
pub(crate) struct Interventions {
    /// For each set of targets: the set as bits, and for each joint value the index of the targets' value.
    settings: Vec<(usize, Vec<usize>)>,
}

/// How a graph's tables multiply under each set of targets.
pub(crate) struct Product {
    /// For each block, the cell of its table at each joint value.
    cells: Vec<Vec<usize>>,
    /// For each set of targets, the blocks to multiply.
    factors: Vec<Vec<usize>>,
}

impl Interventions {
    /// `None` if there are too many.
    pub fn new(sizes: &[usize], feasible: Option<&Feasible>) -> Option<Self> {
        let all = (0..sizes.len()).collect_vec();
        if sizes.len() > 18 || cells(sizes, &all).saturating_mul(1 << sizes.len()) > MAX_TERMS {
            return None;
        }
        let setting = |bits: usize| {
            let targets = all.iter().copied().filter(|v| bits >> v & 1 == 1).collect_vec();
            feasible
                .is_none_or(|feasible| feasible.allows(&targets))
                .then(|| (bits, projection(sizes, &all, &targets)))
        };
        Some(Self { settings: (0..1 << sizes.len()).filter_map(setting).collect() })
    }

    pub fn product(&self, blocks: &Blocks, method: Method) -> Product {
        let all = (0..blocks.sizes.len()).collect_vec();
        let cells = blocks.list.iter().map(|block| projection(&blocks.sizes, &all, &block.scope)).collect();
        let factors =
            self.settings.iter().map(|(bits, _)| method.factors(blocks, |v| bits >> v & 1 == 0)).collect();
        Product { cells, factors }
    }

    pub fn distance(&self, systems: [(&Product, &[Vec<f64>]); 2]) -> f64 {
        // A row that cannot occur is NaN, and always follows a zero.
        let spread =
            |(cells, table): (&Vec<usize>, &Vec<f64>)| cells.iter().map(|&c| table[c].max(0.0)).collect_vec();
        let tables =
            systems.map(|(product, tables)| product.cells.iter().zip(tables).map(spread).collect_vec());
        let mut largest = 0.0f64;
        for (at, (_, setting)) in self.settings.iter().enumerate() {
            let [first, second] = [0, 1].map(|side| {
                let mut joint = vec![1.0; setting.len()];
                for &block in &systems[side].0.factors[at] {
                    joint.iter_mut().zip(&tables[side][block]).for_each(|(p, factor)| *p *= factor);
                }
                joint
            });
            let mut distances = vec![0.0; setting[setting.len() - 1] + 1];
            itertools::izip!(setting, first, second)
                .for_each(|(&value, p, q)| distances[value] += (p - q).abs() / 2.0);
            largest = distances.into_iter().fold(largest, f64::max);
        }
        largest
    }
}

/// The 1 - `alpha` quantile of the distance over 200 draws of each system's tables.
pub(crate) fn estimated_bound(
    blocks: &Blocks,
    feasible: &Feasible,
    alpha: f64,
    draw: impl Fn(&mut Xoshiro256PlusPlus) -> [Kernels; 2],
) -> Option<f64> {
    const DRAWS: usize = 200;
    let interventions = Interventions::new(&blocks.sizes, Some(feasible))?;
    let product = interventions.product(blocks, Method::Pooled);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let distances = (0..DRAWS).map(|_| {
        let [first, second] = draw(&mut rng);
        interventions.distance([(&product, &first), (&product, &second)])
    });
    distances.sorted_by(f64::total_cmp).nth((((1.0 - alpha) * DRAWS as f64).ceil() as usize).max(1) - 1)
}

impl Network {
    /// The largest total variation distance between the two networks under any intervention, or `None` if
    /// there are too many interventions to enumerate (beyond nine binary variables).
    pub fn distance(&self, other: &Network) -> Result<Option<f64>, Error> {
        let (blocks, [first, second]) = self.common_kernels(other)?;
        Ok(Interventions::new(&blocks.sizes, None).map(|interventions| {
            let product = interventions.product(&blocks, Method::Pooled);
            interventions.distance([(&product, &first), (&product, &second)])
        }))
    }

    /// An upper bound on [`Self::distance`] for networks of any size: the one that `test` would reach with
    /// endless data.
    pub fn distance_bound(&self, other: &Network) -> Result<f64, Error> {
        let (blocks, kernels) = self.common_kernels(other)?;
        let [first, second] =
            kernels.map(|kernels| kernels.iter().map(|kernel| points(kernel)).collect_vec());
        Ok(distance_bound(&blocks, [&first, &second]))
    }

    fn common_kernels(&self, other: &Network) -> Result<(Blocks, [Kernels; 2]), Error> {
        let own = Hypothesis::of_network(self);
        let (graph, _) = own.widened_for(other)?;
        let blocks = Blocks::tabulated(&own.setup.variables, &graph)?;
        let kernels =
            [self.kernels(&own.setup.variables, &blocks)?, other.kernels(&own.setup.variables, &blocks)?];
        Ok((blocks, kernels))
    }
}

impl Tables {
    /// The model's true error: its [`Network::distance`] from the network that it was learned from.
    pub(crate) fn distance(&self, truth: &Network) -> Result<Option<f64>, Error> {
        let Some(interventions) = Interventions::new(&self.blocks.sizes, None) else { return Ok(None) };
        let true_blocks = Blocks::tabulated(&self.variables, &truth.graph_over(&self.variables)?)?;
        let true_kernels = truth.kernels(&self.variables, &true_blocks)?;
        let tables = (0..self.counts.len()).map(|block| self.table(block, None)).collect_vec();
        Ok(Some(interventions.distance([
            (&interventions.product(&self.blocks, self.method), &tables),
            (&interventions.product(&true_blocks, Method::Pooled), &true_kernels),
        ])))
    }
}
