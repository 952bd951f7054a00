//! Known systems to experiment on, shared by the tests and the benchmark.

use bccd::data::{Dataset, Variable};
use bccd::experiment::{
    self, Belief, Cover, Hypothesis, Network, OpenGraph, Plan, PlanOptions, Resolution, ResolveOptions,
};
use bccd::graph::CausalGraph;
use bccd::graph::NamedEdges;
use itertools::Itertools;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Rng;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// Node 0 is `x1`.
pub fn name(v: usize) -> String {
    format!("x{}", v + 1)
}

pub fn variables(nodes: usize, levels: usize) -> Vec<Variable> {
    (0..nodes).map(|v| Variable::new(name(v), (0..levels).map(|level| level.to_string()))).collect()
}

/// A network with this graph and a hidden fair bit for each bidirected edge. `law` is given a variable and the
/// levels of its parents, followed by its hidden bits, and returns its distribution.
pub fn network(
    graph: &CausalGraph,
    levels: usize,
    mut law: impl FnMut(usize, &[usize]) -> Vec<f64>,
) -> Network {
    let (nodes, pairs) = (graph.node_count(), graph.bidirected().collect_vec());
    let hidden = (0..pairs.len()).map(|at| format!("u{at}")).collect_vec();
    let all = [variables(nodes, levels), hidden.iter().map(|name| Variable::new(name, ["0", "1"])).collect()]
        .concat();
    let mut family = |v: usize| {
        let bits = pairs.iter().positions(|&(a, b)| a == v || b == v).map(|at| nodes + at);
        let parents = graph.parents(v).iter().copied().chain(bits).collect_vec();
        let rows = parents.iter().map(|&u| 0..all[u].levels.len()).multi_cartesian_product();
        (parents, rows.flat_map(|row| law(v, &row)).collect())
    };
    let families =
        (0..nodes).map(&mut family).chain(hidden.iter().map(|_| (vec![], vec![0.5, 0.5]))).collect();
    Network::new(all, families).unwrap().hide(&hidden).unwrap()
}

/// Binary variables whose logit is 0.8 times the sum of their causes, coded as -1 and 1, plus `shift`.
pub fn logistic(graph: &CausalGraph, shift: impl Fn(usize, &[usize]) -> f64) -> Network {
    network(graph, 2, |v, causes| {
        let logit = causes.iter().map(|&level| 1.6 * level as f64 - 0.8).sum::<f64>() + shift(v, causes);
        vec![1.0 / (1.0 + logit.exp()), 1.0 / (1.0 + (-logit).exp())]
    })
}

/// Each row of each table uniform on the simplex.
pub fn random_tables(graph: &CausalGraph, levels: usize, rng: &mut Rng) -> Network {
    network(graph, levels, |_, _| {
        let weights = (0..levels).map(|_| -(1.0 - rng.random::<f64>()).ln()).collect_vec();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
    })
}

pub const R6_ARROWS: [(usize, usize); 6] = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (0, 4)];
pub const R6_CONFOUNDERS: [(usize, usize); 3] = [(0, 2), (1, 3), (4, 5)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Nothing,
    /// The logit of x4 is raised by 0.4.
    Shift,
    /// The logit of x5 is raised by 1 when x1 = 1 and x4 = 0.
    OneRow,
    /// x4 ignores its hidden cause.
    Unconfounded,
}

/// The reference model: a chain of six with one shortcut and three confounders, two of them interleaved.
pub fn r6(change: Change) -> Network {
    logistic(&CausalGraph::new(6, R6_ARROWS, R6_CONFOUNDERS).unwrap(), |v, causes| {
        match (change, v, causes) {
            (Change::Shift, 3, _) => 0.4,
            (Change::OneRow, 4, [1, 0, _]) => 1.0,
            (Change::Unconfounded, 3, &[_, bit]) => 0.8 - 1.6 * bit as f64,
            _ => 0.0,
        }
    })
}

/// R6 as it would be claimed with these edges.
pub fn claim(arrows: &[(usize, usize)], confounders: &[(usize, usize)]) -> Hypothesis {
    Hypothesis::causal(variables(6, 2), &CausalGraph::new(6, arrows.to_vec(), confounders.to_vec()).unwrap())
        .unwrap()
}

/// Appendix F.2: x4, x5 and x6 are confounded along a path, and each has a parent that is always 0. They are
/// independent coins unless their parents are set to 1, 0, 1, when their parity is `odd` or even.
pub fn parity(odd: bool) -> Network {
    let graph = CausalGraph::new(6, [(0, 3), (1, 4), (2, 5)], [(3, 4), (4, 5)]).unwrap();
    network(&graph, 2, |v, causes| match causes {
        [] => vec![1.0, 0.0],
        [parent, ..] if *parent != v % 2 => vec![0.5, 0.5],
        [_, bits @ ..] => {
            let value = ((bits.iter().sum::<usize>() + usize::from(odd && v == 3)) % 2) as f64;
            vec![1.0 - value, value]
        }
    })
}

/// Each variable has `parents` earlier parents, and random groups of `component` form bidirected paths.
pub fn grouped_graph(nodes: usize, parents: usize, component: usize, rng: &mut Rng) -> CausalGraph {
    let arrows =
        (0..nodes).flat_map(|v| (0..v).sample(rng, parents).into_iter().map(move |u| (u, v))).collect_vec();
    let mut order = (0..nodes).collect_vec();
    order.shuffle(rng);
    CausalGraph::new(
        nodes,
        arrows,
        order.chunks(component).flat_map(|group| group.iter().copied().tuple_windows()),
    )
    .unwrap()
}

/// Each variable has one or two earlier parents, and `pairs` disjoint pairs are confounded.
pub fn sparse_graph(nodes: usize, pairs: usize, rng: &mut Rng) -> CausalGraph {
    let mut order = (0..nodes).collect_vec();
    order.shuffle(rng);
    let mut arrows = Vec::new();
    for (at, &v) in order.iter().enumerate() {
        let parents = rng.random_range(1..=2);
        arrows.extend(order[..at].iter().sample(rng, parents).into_iter().map(|&u| (u, v)));
    }
    order.shuffle(rng);
    CausalGraph::new(nodes, arrows, order.into_iter().tuples().take(pairs)).unwrap()
}

pub fn cover(graph: &Hypothesis, cover: Cover, rows: usize) -> Plan {
    experiment::plan(graph, &PlanOptions { cover, rows: Some(rows), ..PlanOptions::default() }).unwrap().plan
}

pub fn run(network: &Network, plan: &Plan, seed: u64) -> [Dataset; 1] {
    [network.simulate(plan, seed).unwrap()]
}

pub fn named(graph: &CausalGraph) -> NamedEdges {
    let directed = graph.directed().map(|(a, b)| (name(a), name(b))).sorted().collect();
    let ends = |(a, b)| [name(a), name(b)].into_iter().sorted().collect_tuple().unwrap();
    NamedEdges { directed, bidirected: graph.bidirected().map(ends).sorted().collect() }
}

/// Alternates planning and resolving, with `rows(experiments)` rows a round. Returns each round's result.
pub fn resolve_in_rounds(
    network: &Network,
    start: OpenGraph,
    options: &ResolveOptions,
    most_rounds: usize,
    rows: impl Fn(usize) -> usize,
    seed: u64,
) -> Vec<(Plan, Resolution)> {
    let (mut tables, mut rounds) = (Vec::new(), Vec::new());
    let mut graph = Belief::from(start);
    while graph.hypothesis().is_err() && rounds.len() < most_rounds {
        let planning = PlanOptions { limits: options.limits.clone(), ..PlanOptions::default() };
        let rows = Some(rows(experiment::plan_open(&graph.open, &planning).unwrap().plan.experiments.len()));
        let plan = experiment::plan_open(&graph.open, &PlanOptions { rows, ..planning }).unwrap().plan;
        tables.extend(run(network, &plan, 100 * seed + rounds.len() as u64));
        let resolution = experiment::resolve(&graph.open, &tables, options).unwrap();
        graph = Belief::from_resolution(&resolution).unwrap();
        rounds.push((plan, resolution));
    }
    rounds
}
