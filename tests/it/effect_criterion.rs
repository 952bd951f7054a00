//! The adjustment criterion against enumeration. Validity is judged by arithmetic, not by paths:
//! a set is valid in a graph if regression on it returns the true effect of a linear model.

use std::collections::HashMap;

use bccd::data::Knowledge;
use bccd::discover::{Basis, Discovery, KnowledgeRecord, Sample};
use bccd::effect::{Effect, Identifiability, Inquiry, Premises, Question, identify, most_confounded};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use bccd::graph::{AnyGraph, CausalGraph, Mag, MixedGraph, NamedGraph, Pag};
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

    /// The coefficients of `terms` in the regression of `y` on them and on `given`.
    fn slopes(&self, y: usize, terms: &[usize], given: &[usize]) -> Vec<f64> {
        let all = [terms, given].concat();
        let rows = self.covariance.select_rows(&all);
        let slopes = rows.select_columns(&all).try_inverse().unwrap() * rows.column(y);
        slopes.as_slice()[..terms.len()].into()
    }

    fn is_effect(&self, x: usize, y: usize, estimate: f64) -> bool {
        (estimate - self.effects[(y, x)]).abs() < 1e-9
    }

    fn admits(&self, x: usize, y: usize, set: &[usize]) -> bool {
        self.is_effect(x, y, self.slopes(y, &[x], set)[0])
    }

    /// Whether the answer's own method returns the true effect.
    fn bears_out(&self, effect: &Effect) -> bool {
        let (x, y, given) =
            (node(&effect.of), node(&effect.on), nodes(effect.adjustment.as_deref().unwrap_or_default()));
        let (by, through) = (nodes(&effect.instruments), nodes(&effect.mediators));
        if effect.verdict == Identifiability::Zero {
            self.is_effect(x, y, 0.0)
        } else if !by.is_empty() {
            let ratios = self.slopes(y, &by, &given).into_iter().zip(self.slopes(x, &by, &given));
            let ratios = ratios.filter(|(_, moved)| moved.abs() > 1e-9).collect_vec();
            !ratios.is_empty() && ratios.iter().all(|(outcome, moved)| self.is_effect(x, y, outcome / moved))
        } else if !through.is_empty() {
            let onward = self.slopes(y, &through, &[&given[..], &[x]].concat());
            self.is_effect(
                x,
                y,
                through.iter().zip(onward).map(|(&m, b)| b * self.slopes(m, &[x], &given)[0]).sum(),
            )
        } else {
            self.admits(x, y, &given)
        }
    }
}

fn node(name: &str) -> usize {
    name[1..].parse().unwrap()
}

fn nodes(names: &[String]) -> Vec<usize> {
    names.iter().map(|name| node(name)).collect()
}

fn ordered_pairs(nodes: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..nodes).array_combinations().flat_map(|[a, b]| [[a, b], [b, a]])
}

fn ask(premises: &Premises, [x, y]: [usize; 2], question: Question) -> Effect {
    let names = numbered(x.max(y) + 1);
    let question = Question { of: names[x].clone(), on: names[y].clone(), ..question };
    Inquiry::new(premises.clone(), question).unwrap().identified()
}

fn own_graph(graph: &CausalGraph) -> Premises {
    Premises::of_graph(NamedGraph {
        names: numbered(graph.node_count()),
        graph: AnyGraph::Causal(graph.clone()),
    })
    .unwrap()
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
        let has_room = |graph: &CausalGraph| !graph.ancestors([x])[y] && graph.separator(x, y).is_some();
        match (expected, effect.verdict) {
            (Identifiability::Zero, Identifiability::NotDetected) => {
                assert!(graphs.iter().any(|graph| !graph.ancestors([x])[y]))
            }
            (Identifiability::Zero, Identifiability::Zero) => {
                assert!(result.knowledge.is_some() || !graphs.iter().any(has_room))
            }
            _ => assert_eq!(effect.verdict, expected, "{}", context()),
        }
        assert!(
            !effect.identified || models.iter().all(|model| model.bears_out(&effect)),
            "{effect} for {}",
            context()
        );
        assert_eq!(effect.obstacles.is_empty(), effect.identified);
        assert!(effect.obstacles.iter().all(|obstacle| obstacle.marks.ends_with(&names[y])), "{}", context());
        expected
    };
    ordered_pairs(names.len()).map(check_pair).collect()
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
        let stored = |graph: &CausalGraph| Sample { directed: graph.directed().collect(), bidirected: graph.bidirected().collect(), ..Sample::default() };
        result.samples = samples.iter().map(stored).collect();
        let effect = identify(&result, "v02", "v03").unwrap();
        let set = effect.adjustment.unwrap().iter().map(|name| result.names().binary_search(name).unwrap()).collect_vec();
        let valid = samples.iter().filter(|graph| Linear::new(graph).admits(2, 3, &set)).count();
        prop_assert!(set.contains(&1));
        prop_assert_eq!(effect.valid_share, Some(valid as f64 / 10.0));
    }
}

#[test]
fn an_own_set_is_called_valid_in_a_pag_exactly_if_it_is() {
    let classes: HashMap<Pag, _> =
        all_causal_graphs(4).into_iter().into_group_map_by(|graph| graph.to_mag().to_pag());
    for (pag, graphs) in classes {
        let premises = Premises::of_result(&result_with(&numbered(4), &pag)).unwrap();
        let models = graphs.iter().map(Linear::new).collect_vec();
        for [x, y] in ordered_pairs(4).filter(|&[x, y]| graphs.iter().any(|graph| graph.ancestors([y])[x])) {
            for set in (0..4).filter(|&v| v != x && v != y).powerset() {
                let adjust = Some(set.iter().map(|&v| numbered(4).remove(v)).collect());
                let effect = ask(&premises, [x, y], Question { adjust, ..Question::default() });
                assert_eq!(
                    effect.identified,
                    models.iter().all(|model| model.admits(x, y, &set)),
                    "{effect}"
                );
                assert_eq!(effect.identified, effect.obstacles.is_empty(), "{effect}");
            }
        }
    }
}

/// Every hidden cause that the graph lacks, among the pairs that are `told`; and any variable that could be randomised.
fn true_knowledge(graph: &CausalGraph, told: &[bool]) -> Knowledge {
    let (count, names) = (graph.node_count(), numbered(graph.node_count()));
    let pairs = (0..count).cartesian_product(0..count).filter(|&(a, b)| told[count * a + b]);
    pairs.fold(Knowledge::default(), |known, (a, b)| match a.cmp(&b) {
        std::cmp::Ordering::Equal if graph.parents(a).is_empty() && graph.spouses(a).is_empty() => {
            known.randomised(&names[a])
        }
        std::cmp::Ordering::Less if !graph.are_confounded(a, b) => {
            known.no_hidden_cause(&names[a], &names[b])
        }
        std::cmp::Ordering::Greater if !graph.ancestors([b])[a] => known.does_not_cause(&names[a], &names[b]),
        _ => known,
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn in_an_own_graph_each_method_returns_the_true_effect(graph in causal_graphs(6, 0.4, 0.2)) {
        let (premises, model) = (own_graph(&graph), Linear::new(&graph));
        for [x, y] in ordered_pairs(6) {
            let effect = ask(&premises, [x, y], Question::default());
            prop_assert!(!effect.identified || model.bears_out(&effect), "{effect}");
            if !graph.ancestors([y])[x] {
                continue;
            }
            let mut sets = (0..6).filter(|&v| v != x && v != y).powerset();
            prop_assert_eq!(effect.verdict == Identifiability::Adjustment, sets.clone().any(|set| model.admits(x, y, &set)));
            prop_assert!(effect.obstacles.iter().all(|obstacle| obstacle.marks.ends_with(&effect.on)), "{effect}");
            let set = sets.nth(x + 2 * y).unwrap();
            let adjust = Some(set.iter().map(|&v| numbered(6).remove(v)).collect());
            let own = ask(&premises, [x, y], Question { adjust, ..Question::default() });
            prop_assert_eq!([own.identified, own.obstacles.is_empty()], [model.admits(x, y, &set); 2], "{}", own);
        }
    }

    #[test]
    fn true_knowledge_of_hidden_causes_identifies_more_and_nothing_wrongly(
        graph in causal_graphs(6, 0.45, 0.15), told in prop::collection::vec(prop::bool::weighted(0.6), 36),
    ) {
        let premises = Premises::of_result(&ideal_result(&numbered(6), &graph)).unwrap();
        let (model, knowledge) = (Linear::new(&graph), true_knowledge(&graph, &told));
        for [x, y] in ordered_pairs(6) {
            let effect = ask(&premises, [x, y], Question { knowledge: knowledge.clone(), ..Question::default() });
            prop_assert!(!effect.identified || model.bears_out(&effect), "{effect}");
            let is_randomised = told[7 * x] && graph.parents(x).is_empty() && graph.spouses(x).is_empty();
            prop_assert!(effect.identified || !(is_randomised || ask(&premises, [x, y], Question::default()).identified));
        }
    }

    #[test]
    fn the_exported_graph_is_a_member_with_no_room_for_another_hidden_cause(graph in causal_graphs(7, 0.36, 0.1)) {
        let exported = most_confounded(&ideal_result(&numbered(7), &graph)).unwrap();
        prop_assert_eq!(exported.to_mag().to_pag(), graph.to_mag().to_pag());
        for (a, b) in exported.directed().filter(|(a, b)| !exported.spouses(*a).contains(b)) {
            let more = CausalGraph::new(7, exported.directed(), exported.bidirected().chain([(a, b)])).unwrap();
            prop_assert_ne!(more.to_mag(), exported.to_mag());
        }
    }
}

#[test]
fn the_textbook_graphs_get_their_textbook_methods() {
    let method = |arrows: &[(usize, usize)], hidden: &[(usize, usize)]| {
        let graph = CausalGraph::new(5, arrows.iter().copied(), hidden.iter().copied()).unwrap();
        let effect = ask(&own_graph(&graph), [0, 1], Question::default());
        [effect.adjustment.unwrap(), effect.instruments, effect.mediators].map(|names| nodes(&names))
    };
    // The outcome's other cause is in the set, and the instrument is not.
    assert_eq!(method(&[(0, 1), (2, 0), (2, 1), (3, 0), (4, 1)], &[]), [vec![2, 4], vec![], vec![]]);
    assert_eq!(method(&[(0, 1), (2, 0), (3, 2), (3, 1)], &[(0, 1)]), [vec![3], vec![2], vec![]]);
    assert_eq!(
        method(&[(0, 2), (2, 1), (0, 3), (3, 1), (4, 2), (4, 1)], &[(0, 1)]),
        [vec![4], vec![], vec![2, 3]]
    );
}
