//! The paper's lemmas, and our elimination, pooling and bound, against plain enumeration.

use std::collections::BTreeMap;

use bccd::experiment::{self, CheckVerdict, Cover, Hypothesis, Method, Network, Query};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;

use crate::support::{causal_graphs, seeded};
use crate::systems::{self, name, rng};

/// A level for each variable that is set.
type Intervention = Vec<Option<usize>>;

/// A binary model that is summed state by state.
struct Enumerated {
    graph: CausalGraph,
    seed: u64,
    /// How far the tables are moved towards unrelated ones.
    noise: f64,
}

impl Enumerated {
    fn law(&self, v: usize, causes: &[usize]) -> Vec<f64> {
        let row = causes.iter().fold(v as u64 + 8, |row, &level| 2 * row + level as u64);
        let mut rng = rng(self.seed << 32 | (v as u64) << 24 | row);
        let p = (1.0 - self.noise) * rng.random_range(0.05..0.95) + self.noise * rng.random::<f64>();
        vec![1.0 - p, p]
    }

    fn network(&self) -> Network {
        systems::network(&self.graph, 2, |v, causes| self.law(v, causes))
    }

    /// The probability of each state of all the variables.
    fn joint(&self, set: &Intervention) -> Vec<(Vec<usize>, f64)> {
        let pairs = self.graph.bidirected().collect_vec();
        let probability = |state: &[usize], hidden: usize| {
            let factor = |v: usize| {
                let bits = pairs.iter().positions(|&(a, b)| a == v || b == v).map(|at| hidden >> at & 1);
                self.law(v, &self.graph.parents(v).iter().map(|&u| state[u]).chain(bits).collect_vec())
                    [state[v]]
            };
            (0..set.len()).filter(|&v| set[v].is_none()).map(factor).product::<f64>()
                / f64::from(1 << pairs.len())
        };
        let states =
            set.iter().map(|level| level.map_or(0..2, |level| level..level + 1)).multi_cartesian_product();
        states
            .map(|state| {
                (state.clone(), (0..1 << pairs.len()).map(|hidden| probability(&state, hidden)).sum())
            })
            .collect()
    }

    fn marginal(&self, of: &[usize], set: &Intervention) -> Vec<f64> {
        let mut sums = BTreeMap::new();
        for (state, p) in self.joint(set) {
            *sums.entry(of.iter().map(|&v| state[v]).collect_vec()).or_insert(0.0) += p;
        }
        sums.into_values().collect()
    }

    /// The c-components of the free variables.
    fn components(&self, set: &Intervention) -> Vec<Vec<usize>> {
        let free = self.graph.bidirected().filter(|&(a, b)| set[a].is_none() && set[b].is_none());
        let all = CausalGraph::new(set.len(), [], free).unwrap().districts();
        all.into_iter().filter(|component| set[component[0]].is_none()).collect()
    }

    /// The intervention that sets just the component's parents, as in this state.
    fn local(&self, component: &[usize], state: &[usize]) -> Intervention {
        let is_parent =
            |u| !component.contains(&u) && component.iter().any(|&v| self.graph.parents(v).contains(&u));
        (0..state.len()).map(|u| is_parent(u).then_some(state[u])).collect()
    }
}

fn interventions(nodes: usize) -> Vec<Intervention> {
    (0..nodes).map(|_| [None, Some(0), Some(1)]).multi_cartesian_product().collect()
}

fn squared_hellinger(p: &[f64], q: &[f64]) -> f64 {
    1.0 - p.iter().zip(q).map(|(p, q)| (p * q).sqrt()).sum::<f64>()
}

fn pair(graph: CausalGraph, seed: u64, noise: f64) -> [Enumerated; 2] {
    [0.0, noise].map(|noise| Enumerated { graph: graph.clone(), seed, noise })
}

/// The largest distance under any intervention, and under any local one.
fn global_and_local([first, second]: &[Enumerated; 2]) -> (f64, f64) {
    let (mut global, mut local) = (0.0f64, 0.0f64);
    let all = (0..first.graph.node_count()).collect_vec();
    for set in interventions(all.len()) {
        let distance = squared_hellinger(&first.marginal(&all, &set), &second.marginal(&all, &set));
        global = global.max(distance);
        // With everything else set, one component is under a local intervention (Lemma 8).
        if first.components(&set).len() == 1 {
            local = local.max(distance);
        }
    }
    (global, local)
}

fn query(outcomes: &[usize], set: &Intervention) -> Query {
    let targets =
        set.iter().enumerate().filter_map(|(v, level)| Some((name(v), level.as_ref()?.to_string())));
    targets.fold(Query::of(outcomes.iter().map(|&v| name(v))), |query, (v, level)| query.set(&v, &level))
}

fn close(p: &[f64], q: &[f64], tolerance: f64) -> bool {
    p.len() == q.len() && p.iter().zip(q).all(|(p, q)| (p - q).abs() < tolerance)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn distributions_factorise_over_c_components(graph in causal_graphs(5, 0.5, 0.3), seed in 0u64..1000, pick in 0usize..243) {
        let (model, set) = (Enumerated { graph, seed, noise: 0.0 }, &interventions(5)[pick]);
        for (state, p) in model.joint(set) {
            let factor = |component: &Vec<usize>| {
                model.marginal(component, &model.local(component, &state))[component.iter().fold(0, |at, &v| 2 * at + state[v])]
            };
            prop_assert!((model.components(set).iter().map(factor).product::<f64>() - p).abs() < 1e-12);
        }
    }

    #[test]
    fn elimination_equals_enumeration(graph in causal_graphs(6, 0.5, 0.2), seed in 0u64..1000, pick in 0usize..27) {
        let model = Enumerated { graph, seed, noise: 0.0 };
        let set = [vec![None; 3], interventions(3)[pick].clone()].concat();
        let network = model.network();
        prop_assert_eq!(&network.graph(), &model.graph);
        prop_assert!(close(&network.distribution(&query(&[2, 0], &set)).unwrap(), &model.marginal(&[2, 0], &set), 1e-12));
        let joint = model.marginal(&[1, 0], &set);
        let conditional = [2, 3].map(|cell| joint[cell] / (joint[2] + joint[3]));
        prop_assert!(close(&network.distribution(&query(&[0], &set).given("x2", "1")).unwrap(), &conditional, 1e-12));
    }

    #[test]
    fn theorem_6_holds_without_hidden_causes(graph in causal_graphs(4, 0.6, 0.0), seed in 0u64..1000, noise in 0.01..1.0) {
        let (global, local) = global_and_local(&pair(graph, seed, noise));
        prop_assert!(local > 0.0 && global <= 4.0 * local + 1e-12);
    }

    #[test]
    fn theorem_3_holds_with_them(graph in causal_graphs(4, 0.5, 0.3), seed in 0u64..1000, noise in 0.001..0.05) {
        let l = graph.districts().iter().map(Vec::len).max().unwrap();
        let d = (0..4).map(|v| graph.parents(v).len()).max().unwrap();
        let (global, local) = global_and_local(&pair(graph, seed, noise));
        prop_assert!(local > 0.0 && global <= 4.0 * f64::from(1 << (l * (d + 1))) * local + 1e-12);
    }

    #[test]
    fn kernels_give_the_exact_distance_and_our_bound_is_above_it(graph in causal_graphs(5, 0.5, 0.3), seed in 0u64..1000, noise in 0.01..0.5) {
        let [first, second] = pair(graph, seed, noise);
        let variation = |set: &Intervention| first.joint(set).iter().zip(second.joint(set)).map(|(p, q)| (p.1 - q.1).abs() / 2.0).sum();
        let exact = interventions(5).iter().map(variation).fold(0.0, f64::max);
        let (first, second) = (first.network(), second.network());
        prop_assert!((first.distance(&second).unwrap().unwrap() - exact).abs() < 1e-12);
        let bound = first.distance_bound(&second).unwrap();
        prop_assert!(exact <= bound + 1e-12 && bound < 4.0 * exact, "{exact} {bound}");
    }

    /// Tables with their expected counts have no sampling error, so any wrongly pooled row would show.
    #[test]
    fn pooled_rows_of_a_lean_plan_give_every_intervention(graph in causal_graphs(4, 0.5, 0.35), seed in 0u64..1000) {
        let model = Enumerated { graph, seed, noise: 0.0 };
        let hypothesis = Hypothesis::of_network(&model.network());
        let mut columns = vec![Vec::new(); 5];
        for experiment in systems::cover(&hypothesis, Cover::Lean, 1000).experiments {
            let set = (0..4).map(|v| experiment.set.iter().find(|t| t.variable == v)?.level).collect_vec();
            let targets = experiment.set.iter().map(|target| name(target.variable)).join("+");
            for (state, p) in model.joint(&set) {
                let cells = state.iter().map(usize::to_string).chain([targets.clone()]);
                columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push((cell, (p * 40_000.0).round() as usize)));
            }
        }
        let columns = columns.iter().map(|runs| runs.iter().flat_map(|(cell, rows)| std::iter::repeat_n(cell, *rows)));
        let tables = [crate::support::text_table((0..4).map(name).chain(["do".into()]).zip(columns))];
        prop_assert_eq!(experiment::check(&hypothesis, &tables, 0.9).unwrap().verdict, CheckVerdict::NotRejected);
        let learned = experiment::learn(&hypothesis, &tables, Method::Pooled).unwrap();
        for set in interventions(4).iter().filter(|set| set.contains(&None)) {
            let free = set.iter().positions(Option::is_none).collect_vec();
            for outcomes in [&free[..], &free[..1]] {
                prop_assert!(close(&learned.distribution(&query(outcomes, set)).unwrap(), &model.marginal(outcomes, set), 0.004));
            }
        }
    }
}

#[test]
fn simulated_rows_follow_the_intervention() {
    let model = Enumerated { graph: systems::r6(systems::Change::Nothing).graph(), seed: 3, noise: 0.0 };
    let mut plan = experiment::Plan::observe(systems::variables(6, 2), 40_000);
    plan.experiments[0].set =
        vec![experiment::Target { variable: 1, level: Some(1), number: None }, experiment::Target::random(4)];
    let table = model.network().simulate(&plan, 1).unwrap();
    assert_eq!(table.regime_cells("do").unwrap().unwrap(), ["x2+x5"]);
    let mut frequencies = vec![0.0; 8];
    (0..40_000).for_each(|row| {
        frequencies
            [[0, 2, 5].iter().fold(0, |at, &v| 2 * at + usize::from(table.columns()[v].cell(row) == "1"))] +=
            1.0 / 40_000.0
    });
    let [low, high] =
        [0, 1].map(|level| model.marginal(&[0, 2, 5], &vec![None, Some(1), None, None, Some(level), None]));
    assert!(close(&frequencies, &low.iter().zip(high).map(|(p, q)| (p + q) / 2.0).collect_vec(), 0.008));
}
