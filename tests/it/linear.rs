//! Tables sampled from linear models with hidden causes, and comparisons of what discovery finds in them.

use bccd::data::{Column, Data, Dataset, Values};
use bccd::discover::{Discovery, Options, discover};
use bccd::graph::{CausalGraph, Mark, MixedGraph};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;

/// Names that sort as their numbers do: A to Z, then Z26, Z27 and so on.
pub fn name(v: usize) -> String {
    if v < 26 { char::from(b'A' + v as u8).into() } else { format!("Z{v}") }
}

/// A column for each node, with weights of 0.5 to 0.9 on standardised causes.
pub fn sample(graph: &CausalGraph, rows: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = SplitMix64::seed_from_u64(seed);
    let mut noise = || (0..rows).map(|_| random.sample(StandardNormal)).collect::<Vec<f64>>();
    let mut columns = (0..graph.node_count()).map(|_| noise()).collect_vec();
    let hidden = graph.bidirected().map(|pair| (pair, noise())).collect_vec();
    for &v in graph.topological_order() {
        let shared = hidden.iter().filter(|((a, b), _)| *a == v || *b == v).map(|cause| cause.1.clone());
        for cause in
            shared.chain(graph.parents(v).iter().map(|&parent| columns[parent].clone())).collect_vec()
        {
            let weight = random.random_range(0.5..0.9) * if random.random_bool(0.5) { 1.0 } else { -1.0 };
            columns[v].iter_mut().zip(cause).for_each(|(x, cause)| *x += weight * cause);
        }
        let scale = (columns[v].iter().map(|x| x * x).sum::<f64>() / rows as f64).sqrt();
        columns[v].iter_mut().for_each(|x| *x /= scale);
    }
    columns
}

pub fn table_of(values: impl IntoIterator<Item = Values>) -> Data {
    let columns = values.into_iter().enumerate().map(|(v, values)| Column { name: name(v), values });
    Data::Table(Dataset::new(columns.collect()).unwrap())
}

pub fn table(graph: &CausalGraph, rows: usize, seed: u64) -> Data {
    table_of(sample(graph, rows, seed).into_iter().map(Values::Continuous))
}

pub fn run(data: &Data) -> Discovery {
    discover(data, &Options::default()).unwrap()
}

/// The default and the paper's method.
pub fn both_methods() -> [Options; 2] {
    [true, false].map(|refine| Options { refine, ..Options::default() })
}

/// The edges as `A o-> B`.
pub fn edges(result: &Discovery) -> Vec<String> {
    result
        .edges
        .iter()
        .map(|edge| format!("{} {} {}", edge.a, Mark::edge_symbol(edge.mark_a, edge.mark_b), edge.b))
        .collect()
}

pub fn true_pag(graph: &CausalGraph) -> MixedGraph {
    MixedGraph::clone(&graph.to_mag().to_pag())
}

/// A o-> C <-> D <-o B, with C --> E and D --> F.
pub fn confounded() -> CausalGraph {
    CausalGraph::new(6, [(0, 2), (1, 3), (2, 4), (3, 5)], [(2, 3)]).unwrap()
}
