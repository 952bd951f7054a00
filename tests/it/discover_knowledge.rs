//! Background knowledge in discovery: obeyed everywhere, and never over-read.

use bccd::data::shared_marks;
use bccd::data::{Constraints, Data, Dataset, Knowledge};
use bccd::discover::{Basis, Discovery, Kind, Options, discover};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use bccd::graph::{CausalGraph, Mag, MixedGraph};
use itertools::Itertools;
use proptest::prelude::*;

use crate::discovery::check_promises;
use crate::linear::{both_methods, confounded, edges, name, table};
use crate::support::{Desk, causal_graphs, dataset, seeded};

/// The results of both methods, which must have these edges.
fn expect(graph: &CausalGraph, knowledge: &str, expected: &[&str]) -> [Discovery; 2] {
    both_methods().map(|options| {
        let options = Options { knowledge: Knowledge::parse(knowledge).unwrap(), ..options };
        let result = discover(&table(graph, 4000, 1), &options).unwrap();
        check_promises(&result);
        assert_eq!(edges(&result), expected, "refine: {}", options.refine);
        result
    })
}

fn chain(nodes: usize) -> CausalGraph {
    CausalGraph::dag(nodes, (1..nodes).map(|v| (v - 1, v))).unwrap()
}

#[test]
fn successive_tiers_leave_a_circle() {
    for result in expect(&chain(2), "/knowledge\naddtemporal\n1 A\n2 B\n", &["A o-> B"]) {
        assert_eq!((result.edges[0].basis_a, result.edges[0].basis_b), (Basis::Undecided, Basis::Knowledge));
        assert_eq!(result.pag().unwrap().marks(0, 1), Some((Circle, Circle)));
        assert!(result.knowledge.unwrap().contradicted.is_empty());
    }
}

#[test]
fn a_correlated_pair_in_a_starred_tier_shares_a_hidden_cause() {
    expect(&chain(2), "/knowledge\naddtemporal\n1* A B\n", &["A <-> B"]);
}

#[test]
fn a_required_edge_is_directed_and_orients_what_follows() {
    expect(&chain(3), "/knowledge\nrequiredirect\nA B\n", &["A --> B", "B --> C"]);
}

#[test]
fn forbidding_a_direct_edge_does_not_forbid_ancestry() {
    for result in
        expect(&chain(3), "/knowledge\nforbiddirect\nA C\nrequiredirect\nA B\n", &["A --> B", "B --> C"])
    {
        let about = result.statements.iter().filter(|s| s.claim.from == "A" && s.claim.to == ["C"]);
        assert!(about.clone().all(|statement| statement.claim.kind == Kind::Cause));
        assert!(result.samples.is_empty() || about.count() == 1);
    }
}

#[test]
fn required_ancestry_may_run_through_others() {
    expect(&chain(4), "A causes D\n", &["A --> B", "B --> C", "C --> D"]);
    expect(&chain(3), "nothing causes A\n", &["A o-> B", "B --> C"]);
}

#[test]
fn knowledge_that_the_data_contradict_is_obeyed_and_reported() {
    for (knowledge, edge, reported) in [
        ("C does not cause E\n", ("C", "E", Arrow), "C causes E"),
        ("/knowledge\nrequiredirect\nA B\n", ("A", "B", Tail), "A causes B directly"),
    ] {
        for options in both_methods() {
            let options = Options { knowledge: Knowledge::parse(knowledge).unwrap(), ..options };
            let result = discover(&table(&confounded(), 4000, 1), &options).unwrap();
            assert!(
                result.edges.iter().any(|found| (found.a.as_str(), found.b.as_str(), found.mark_a) == edge)
            );
            let contradicted = result.knowledge.unwrap().contradicted;
            assert!(contradicted.iter().any(|remark| remark.contains(reported)), "{contradicted:?}");
        }
    }
}

/// Knowledge that is true of the graph: each choice says something about one ordered pair.
fn true_knowledge(graph: &CausalGraph, choices: &[(usize, usize, bool)]) -> Knowledge {
    choices.iter().filter(|choice| choice.0 != choice.1).fold(
        Knowledge::default(),
        |known, &(a, b, direct)| {
            let (from, to) = (name(a), name(b));
            match (direct, if direct { graph.parents(b).contains(&a) } else { graph.ancestors([b])[a] }) {
                (true, true) => known.require_direct(&from, &to),
                (true, false) => known.forbid_direct(&from, &to),
                (false, true) => known.causes(&from, &to),
                (false, false) => known.does_not_cause(&from, &to),
            }
        },
    )
}

fn obeys(graph: &CausalGraph, known: &Constraints) -> bool {
    let ancestors = graph.ancestor_sets();
    ancestors.iter().zip(&known.non_ancestors).all(|(found, forbidden)| found.is_disjoint(forbidden))
        && known.required_ancestry.iter().all(|&(a, b)| ancestors[b][a])
        && known.required_arrows.iter().all(|(a, b)| graph.parents(*b).contains(a))
        && graph.directed().all(|(a, b)| !known.non_parents[b][a])
}

fn choices(nodes: usize) -> impl Strategy<Value = Vec<(usize, usize, bool)>> {
    prop::collection::vec((0..nodes, 0..nodes, any::<bool>()), 1..9)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_added_marks_are_those_of_all_obeying_mags(
        graph in causal_graphs(5, 0.45, 0.12).prop_filter("few edges", |g| g.to_mag().edges().count() <= 8),
        choices in choices(5),
    ) {
        let known = true_knowledge(&graph, &choices).resolve(&(0..5).map(name).collect_vec(), &[]).unwrap();
        let pag = graph.to_mag().to_pag();
        let pairs = pag.edges().collect_vec();
        let orient = |marks: Vec<(_, _)>| {
            let mut oriented = MixedGraph::new(5);
            pairs.iter().zip(marks).for_each(|(pair, marks)| oriented.set_edge(pair.0, pair.1, marks.0, marks.1));
            Mag::new(&oriented).filter(|mag| mag.to_pag() == pag)
        };
        let mags = pairs.iter().map(|_| [(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow)]).multi_cartesian_product().filter_map(orient);
        let obeying = mags.filter(|mag| {
            let whole = mag.to_causal();
            let permitted = CausalGraph::dag(5, whole.directed().filter(|&(a, b)| !known.non_parents[b][a])).unwrap();
            permitted.ancestor_sets() == whole.ancestor_sets() && obeys(&permitted, &known)
        }).collect_vec();
        prop_assert!(obeying.contains(&graph.to_mag()));
        let found = shared_marks(&pag, &known);
        for (a, b) in pairs.iter().flat_map(|pair| [(pair.0, pair.1), (pair.1, pair.0)]) {
            let shared = obeying.iter().map(|mag| mag.marks(a, b).unwrap().0).all_equal_value().unwrap_or(Circle);
            prop_assert_eq!(found.marks(a, b).unwrap().0, shared);
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn even_wrong_knowledge_holds_in_every_sample_mark_and_statement(
        truth in causal_graphs(8, 0.3, 0.05), believed in causal_graphs(8, 0.3, 0.0), choices in choices(8),
    ) {
        let knowledge = true_knowledge(&believed, &choices);
        let known = knowledge.resolve(&(0..8).map(name).collect_vec(), &[]).unwrap();
        for options in both_methods() {
            let result = discover(&table(&truth, 500, 1), &Options { knowledge: knowledge.clone(), ..options }).unwrap();
            check_promises(&result);
            prop_assert!(result.sampled_graphs().unwrap().iter().all(|graph| obeys(graph, &known)));
            let shown = result.graph().unwrap();
            prop_assert!(known.required_arrows.iter().all(|&(a, b)| shown.is_directed(a, b)));
            for (a, b) in (0..8).cartesian_product(0..8) {
                let denied = match () {
                    () if known.non_ancestors[b][a] => (Arrow, Kind::Cause),
                    () if known.required_ancestry.contains(&(a, b)) => (Tail, Kind::NotCause),
                    () => continue,
                };
                prop_assert!(shown.marks(a, b).is_none_or(|marks| marks.0 == denied.0));
                let mut claims = result.statements.iter().map(|statement| &statement.claim);
                prop_assert!(!claims.any(|claim| claim.kind == denied.1 && claim.from == name(a) && claim.to == [name(b)]));
            }
        }
    }
}

#[test]
fn a_randomised_variable_causes_its_neighbours() {
    for result in expect(&chain(3), "A is randomised", &["A --> B", "B --> C"]) {
        assert!(result.sampled_graphs().unwrap().iter().all(|graph| graph.spouses(0).is_empty()));
        let said = bccd::explain::explain(&result, "A", "B").unwrap().to_string();
        assert!(said.contains("they share no hidden cause") && said.contains("A is randomised"), "{said}");
    }
    expect(&chain(2), "A and B share no hidden cause\nB does not cause A", &["A --> B"]);
}

#[test]
fn an_edge_that_the_knowledge_denies_is_left_out_and_reported() {
    for knowledge in ["A and B are not adjacent", "A and B were randomized"] {
        for result in expect(&chain(2), knowledge, &[]) {
            assert_eq!(result.non_edges[0].p_adjacent, 0.0);
            assert!(result.knowledge.unwrap().contradicted[0].contains("allows no edge between A and B"));
        }
    }
}

#[test]
fn a_plan_tests_no_hidden_cause_that_the_knowledge_rules_out() {
    let desk = Desk::new();
    let beach = dataset("beach.csv");
    let candidates = |flags: &[&str]| {
        desk.run(&[&["discover", beach.to_str().unwrap(), "-o", "result.json"], flags].concat());
        desk.run(&["resolve", "result.json", beach.to_str().unwrap()]).contains("discount <-> ice_cream")
    };
    assert!(candidates(&[]));
    assert!(!candidates(&["--randomised", "discount"]));
    assert!(!candidates(&["--no-hidden-cause", "ice_cream", "discount"]));
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The hidden cause of the first five is large enough to be modelled as a factor.
    #[test]
    fn even_wrong_knowledge_of_hidden_causes_and_edges_holds_in_every_sample(
        rest in causal_graphs(8, 0.2, 0.05), choices in choices(8), randomised in 0..8_usize,
    ) {
        let pairs = choices.iter().filter(|choice| choice.0 != choice.1).collect_vec();
        let knowledge = pairs.iter().fold(Knowledge::default().randomised(name(randomised)), |known, &&(a, b, is_apart)| {
            if is_apart { known.not_adjacent(name(a), name(b)) } else { known.no_hidden_cause(name(a), name(b)) }
        });
        let truth = CausalGraph::new(9, rest.directed().chain((0..5).map(|v| (8, v))), rest.bidirected()).unwrap();
        let Data::Table(whole) = table(&truth, 800, 1) else { unreachable!() };
        let data = Data::Table(Dataset::new(whole.columns()[..8].into()).unwrap());
        for options in both_methods() {
            let result = discover(&data, &Options { knowledge: knowledge.clone(), ..options }).unwrap();
            check_promises(&result);
            let (shown, samples) = (result.graph().unwrap(), result.sampled_graphs().unwrap());
            prop_assert!(shown.neighbours(randomised).iter().all(|edge| edge.near == Tail));
            prop_assert!(samples.iter().all(|graph| graph.parents(randomised).is_empty() && graph.spouses(randomised).is_empty()));
            for &&(a, b, is_apart) in &pairs {
                for marks in samples.iter().map(|graph| graph.to_mag().marks(a, b)).chain([shown.marks(a, b)]) {
                    prop_assert!(marks.is_none_or(|marks| !is_apart && marks != (Arrow, Arrow)));
                }
                prop_assert!(samples.iter().all(|graph| !graph.are_confounded(a, b)));
            }
        }
    }
}
