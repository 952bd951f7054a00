//! The adjustment criterion against enumeration. Validity is judged by arithmetic, not by paths:
//! a set is valid in a graph if regression on it returns the true effect of a linear model.

use std::collections::HashMap;

use bccd::discover::{Basis, Discovery, KnowledgeRecord, Sample};
use bccd::effect::{Identifiability, identify};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use bccd::graph::{CausalGraph, Mag, MixedGraph, Pag};
use itertools::Itertools;
use nalgebra::DMatrix;
use proptest::prelude::*;

use crate::results::{ideal_result, numbered, result_with};
use crate::support::{all_causal_graphs, causal_graphs, seeded};

/// A linear model of a graph, with coefficients that cancel nowhere.
struct Linear {
    effects: DMatrix<f64>,
    covariance: DMatrix<f64>,
}

impl Linear {
    fn new(graph: &CausalGraph) -> Self {
        let n = graph.node_count();
        let weight = |a: usize, b: usize| 0.5 + ((1 + 7 * a + 31 * b) as f64).powf(1.37).fract() / 2.0;
        let (mut arrows, mut noise) = (DMatrix::identity(n, n), DMatrix::identity(n, n));
        graph.directed().for_each(|(a, b)| arrows[(b, a)] = -weight(a, b));
        for (a, b) in graph.bidirected() {
            let loadings =
                DMatrix::from_fn(n, 1, |v, _| if v == a || v == b { weight(n + a + b, v) } else { 0.0 });
            noise += &loadings * loadings.transpose();
        }
        let effects = arrows.try_inverse().unwrap();
        Self { covariance: &effects * noise * effects.transpose(), effects }
    }

    fn admits(&self, x: usize, y: usize, set: &[usize]) -> bool {
        let terms = [&[x], set].concat();
        let rows = self.covariance.select_rows(&terms);
        let slopes = rows.select_columns(&terms).try_inverse().unwrap() * rows.column(y);
        (slopes[0] - self.effects[(y, x)]).abs() < 1e-10
    }
}

/// Checks every ordered pair against all the graphs that the result stands for, and returns the verdicts.
fn check(result: &Discovery, graphs: &[CausalGraph]) -> Vec<Identifiability> {
    let (names, models) = (result.names(), graphs.iter().map(Linear::new).collect_vec());
    let check_pair = |[x, y]: [usize; 2]| {
        let effect = identify(result, &names[x], &names[y]).unwrap();
        let valid = |set: &[usize]| models.iter().all(|model| model.admits(x, y, set));
        let expected = if graphs.iter().all(|graph| !graph.ancestors([y])[x]) {
            Identifiability::Zero
        } else if (0..names.len()).filter(|&v| v != x && v != y).powerset().any(|set| valid(&set)) {
            Identifiability::Adjustment
        } else {
            Identifiability::NotIdentified
        };
        let context = || {
            format!(
                "{x} on {y} in {:?}, {:?}",
                result.graph().unwrap().edges().collect_vec(),
                result.knowledge
            )
        };
        assert_eq!(effect.verdict, expected, "{}", context());
        if let Some(set) = &effect.adjustment {
            let set = set.iter().map(|name| names.binary_search(name).unwrap()).collect_vec();
            assert!(valid(&set), "{set:?} for {}", context());
        }
        assert_eq!(effect.obstacles.is_empty(), effect.identified);
        assert!(effect.obstacles.iter().all(|obstacle| obstacle.marks.ends_with(&names[y])), "{}", context());
        expected
    };
    let pairs = (0..names.len()).array_combinations().flat_map(|[a, b]| [[a, b], [b, a]]);
    pairs.map(check_pair).collect()
}

/// Every MAG of the class, by trying each edge in each way that its marks allow.
fn mags_of(pag: &Pag) -> Vec<Mag> {
    let ways = pag.edges().map(|(a, b, at_a, at_b)| {
        let fits = |&(x, y): &(_, _)| [Circle, x].contains(&at_a) && [Circle, y].contains(&at_b);
        [(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow)]
            .into_iter()
            .filter(fits)
            .map(|(x, y)| (a, b, x, y))
            .collect_vec()
    });
    let mag = |edges: Vec<_>| {
        let mut graph = MixedGraph::new(pag.node_count());
        edges.into_iter().for_each(|(a, b, x, y)| graph.set_edge(a, b, x, y));
        Mag::new(&graph).filter(|mag| mag.to_pag() == *pag)
    };
    ways.multi_cartesian_product().filter_map(mag).collect()
}

/// The MAG read literally, and with a hidden cause beside each arrow where that leaves the MAG as it is.
fn graphs_of(mag: &Mag) -> Vec<CausalGraph> {
    let literal = mag.to_causal();
    let confounded = |pair| {
        CausalGraph::new(mag.node_count(), literal.directed(), literal.bidirected().chain([pair])).unwrap()
    };
    literal
        .directed()
        .map(confounded)
        .filter(|graph| graph.to_mag() == *mag)
        .chain([literal.clone()])
        .collect()
}

fn small_class(graph: &CausalGraph) -> bool {
    graph
        .to_mag()
        .to_pag()
        .edges()
        .map(|edge| usize::from(edge.2 == Circle) + usize::from(edge.3 == Circle))
        .sum::<usize>()
        <= 12
}

#[test]
fn verdicts_are_exact_for_every_pag_on_four_variables() {
    let classes: HashMap<Pag, _> =
        all_causal_graphs(4).into_iter().into_group_map_by(|graph| graph.to_mag().to_pag());
    let verdicts =
        classes.iter().flat_map(|(pag, graphs)| check(&result_with(&numbered(4), pag), graphs)).collect_vec();
    for verdict in [Identifiability::Zero, Identifiability::Adjustment, Identifiability::NotIdentified] {
        assert!(verdicts.contains(&verdict));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn verdicts_are_exact_on_seven_variables(graph in causal_graphs(7, 0.36, 0.1).prop_filter("too many MAGs", small_class)) {
        let graphs = mags_of(&graph.to_mag().to_pag()).iter().flat_map(graphs_of).collect_vec();
        check(&ideal_result(&numbered(7), &graph), &graphs);
    }

    #[test]
    fn with_knowledge_verdicts_are_exact_for_the_mags_that_obey_it(
        graph in causal_graphs(6, 0.42, 0.08).prop_filter("too many MAGs", small_class),
        told in prop::collection::vec(prop::bool::weighted(0.3), 36),
    ) {
        let (names, ancestors) = (numbered(6), graph.ancestor_sets());
        let pairs = (0..6).cartesian_product(0..6).filter(|&(a, b)| a != b && told[6 * a + b]).collect_vec();
        let sentence = |&(a, b): &(usize, usize)| {
            format!("{} {} {}\n", names[a], if ancestors[b][a] { "causes" } else { "does not cause" }, names[b])
        };
        let obeys = |mag: &Mag| {
            let theirs = mag.to_causal().ancestor_sets();
            pairs.iter().all(|&(a, b)| theirs[b][a] == ancestors[b][a])
        };
        let mags = mags_of(&graph.to_mag().to_pag()).into_iter().filter(obeys).collect_vec();
        let mut result = ideal_result(&names, &graph);
        result.knowledge = Some(KnowledgeRecord { text: pairs.iter().map(sentence).collect(), contradicted: Vec::new() });
        let graphs = mags.iter().flat_map(graphs_of).collect_vec();
        // The search must be exact whether or not the marks that those MAGs share are filled in.
        check(&result, &graphs);
        for edge in &mut result.edges {
            let [a, b] = [&edge.a, &edge.b].map(|name| names.binary_search(name).unwrap());
            for (mark, basis, at, other) in [(&mut edge.mark_a, &mut edge.basis_a, a, b), (&mut edge.mark_b, &mut edge.basis_b, b, a)] {
                if let (Circle, Ok(shared)) = (*mark, mags.iter().map(|mag| mag.marks(at, other).unwrap().0).all_equal_value()) {
                    (*mark, *basis) = (shared, Basis::Knowledge);
                }
            }
        }
        check(&result, &graphs);
    }

    #[test]
    fn the_valid_share_counts_the_samples(samples in prop::collection::vec(causal_graphs(4, 0.5, 0.15), 10)) {
        let mut result = ideal_result(&numbered(4), &CausalGraph::dag(4, [(0, 2), (1, 2), (1, 3), (2, 3)]).unwrap());
        let stored = |graph: &CausalGraph| Sample { directed: graph.directed().collect(), bidirected: graph.bidirected().collect() };
        result.samples = samples.iter().map(stored).collect();
        let effect = identify(&result, "v02", "v03").unwrap();
        let set = effect.adjustment.unwrap().iter().map(|name| result.names().binary_search(name).unwrap()).collect_vec();
        let valid = samples.iter().filter(|graph| Linear::new(graph).admits(2, 3, &set)).count();
        prop_assert!(set.contains(&1));
        prop_assert_eq!(effect.valid_share, Some(valid as f64 / 10.0));
    }
}
