//! Explanations of real runs. Every derivation that is shown is replayed from its words and numbers.

use bccd::data::{self, Column, Data, Dataset, Knowledge, ReadOptions, Values};
use bccd::discover::{Basis, Claim, Discovery, Kind, KnowledgeRecord, Options, Source, discover};
use bccd::explain::{Explainer, Explanation, ReasonStep, explain, next_experiments};
use bccd::graph::{CausalGraph, Mark};
use bccd::report::{Format, render};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::results::{every_kind_of_edge, ideal_result, numbered};
use crate::support::{Desk, dataset};

/// A short table from a dense linear model with two hidden variables, so that the evidence conflicts.
fn noisy_result(seed: u64) -> Discovery {
    let (mut random, mut columns) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::<Vec<f64>>::new());
    for _ in 0..11 {
        let mut column = (0..250).map(|_| random.sample(StandardNormal)).collect_vec();
        for parent in &columns {
            let weight = if random.random_bool(0.3) { random.random_range(0.3..0.9) } else { 0.0 };
            column.iter_mut().zip(parent).for_each(|(cell, cause): (&mut f64, _)| *cell += weight * cause);
        }
        columns.push(column);
    }
    let columns = numbered(9).into_iter().zip(columns.split_off(2));
    let table = Dataset::new(
        columns.map(|(name, cells)| Column { name, values: Values::Continuous(cells) }).collect(),
    );
    let options = Options { refine: seed.is_multiple_of(4), ..Options::default() };
    discover(&Data::Table(table.unwrap()), &options).unwrap()
}

fn steps(explanation: &Explanation) -> Vec<&ReasonStep> {
    explanation
        .findings
        .iter()
        .flat_map(|finding| &finding.reasons)
        .flat_map(|reason| &reason.steps)
        .collect()
}

/// The ancestry of every order-respecting graph on the few variables that some claims name.
fn worlds(claims: &[&Claim]) -> Vec<Vec<bool>> {
    let names = claims.iter().flat_map(|claim| claim.to.iter().chain([&claim.from])).unique().collect_vec();
    let node = |name| names.iter().position(|known| *known == name).unwrap();
    let arrows = (0..names.len()).cartesian_product(0..names.len()).filter(|(a, b)| a != b);
    let graphs = arrows.powerset().filter_map(|arrows| CausalGraph::dag(names.len(), arrows).ok());
    let truths = |graph: CausalGraph| {
        let causes = |claim: &Claim| {
            graph
                .ancestors(claim.to.iter().map(|name| names.iter().position(|known| *known == name).unwrap()))
        };
        claims
            .iter()
            .map(|claim| causes(claim)[node(&claim.from)] != (claim.kind == Kind::NotCause))
            .collect()
    };
    graphs.map(truths).collect()
}

/// Checks a scored step's sentences against the DAG that its text names, and against each other.
fn replay_lemmas(step: &ReasonStep, variables: &[String]) {
    let named = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words.filter_map(|word| variables.iter().position(|name| name == word)).collect_vec()
    };
    let arrows = named(step.text.split_once("entails it").unwrap().1);
    let dag = CausalGraph::dag(variables.len(), arrows.into_iter().tuples()).unwrap();
    let pag = dag.to_mag().to_pag();
    let mut known = Vec::new();
    for line in &step.proof {
        let (conclusion, rest) = line.split_once(" (").unwrap();
        let (rule, premises) = rest.trim_end_matches('.').split_once("): ").unwrap();
        for premise in premises.split("; ").filter(|_| rule != "enumeration") {
            let nodes = named(premise);
            let holds = if premise.contains("are independent") {
                dag.separated(nodes[0], nodes[1], &nodes[2..])
            } else if let Some((path, given)) = premise.split_once(" is their only open path") {
                let path = named(path);
                path.iter().tuple_windows().all(|(&a, &b)| pag.adjacent(a, b))
                    && !dag.separated(path[0], path[path.len() - 1], &named(given))
            } else if premise.contains("share an edge") {
                pag.adjacent(nodes[0], nodes[1])
            } else if premise.starts_with("no path joins") || premise.starts_with("every path from") {
                !pag.possible_descendants([nodes[0]])[nodes[1]]
            } else {
                known.contains(&premise)
            };
            assert!(holds, "`{premise}` in {step:#?}");
        }
        // The DAG is one of the graphs for which it is optimal, so each conclusion is true of it.
        let nodes = named(conclusion);
        let holds = match conclusion {
            _ if conclusion.contains("are dependent") => !dag.separated(nodes[0], nodes[1], &nodes[2..]),
            _ if conclusion.contains("not adjacent") => !pag.adjacent(nodes[0], nodes[1]),
            _ => dag.ancestors(nodes[1..].iter().copied())[nodes[0]] != conclusion.contains("does not"),
        };
        assert!(holds, "`{conclusion}` in {step:#?}");
        known.push(conclusion);
    }
    assert_eq!(known.last(), Some(&step.claim.to_string().as_str()));
}

#[test]
fn every_derivation_that_is_shown_replays() {
    let [mut scored, mut deduced, mut conflicts, mut sampled] = [0; 4];
    for result in (0..12).map(noisy_result) {
        let (explainer, names) = (Explainer::new(&result).unwrap(), result.names());
        for [a, b] in names.iter().array_combinations() {
            let explanation = explainer.explain(a, b).unwrap();
            let (shown, text) = (steps(&explanation), explanation.to_string().split_whitespace().join(" "));
            for (index, step) in shown.iter().enumerate() {
                let recorded = &result.evidence[step.evidence];
                assert!(
                    step.number == index + 1
                        && step.text.starts_with(&recorded.claim.to_string())
                        && text.contains(&step.text)
                );
                if let Source::Scored { variables, .. } = &recorded.source {
                    replay_lemmas(step, variables);
                    scored += 1;
                } else {
                    assert!(step.premises.iter().all(|&number| number < step.number));
                    let claims = step
                        .premises
                        .iter()
                        .map(|number| &shown[number - 1].claim)
                        .chain([&step.claim])
                        .collect_vec();
                    let follows = |truths: &Vec<bool>| {
                        truths[claims.len() - 1] || truths[..claims.len() - 1].contains(&false)
                    };
                    assert!(worlds(&claims).iter().all(follows), "{claims:?}");
                    deduced += 1;
                }
            }
            let about_pair = |claim: &Claim| {
                (claim.from == *a && claim.to.contains(b)) || (claim.from == *b && claim.to.contains(a))
            };
            for (index, lost) in result
                .evidence
                .iter()
                .enumerate()
                .filter(|(_, e)| !e.lost_to.is_empty() && about_pair(&e.claim))
            {
                assert!(text.contains(&format!("The evidence that {} (step", lost.claim)));
                assert!(
                    lost.lost_to
                        .iter()
                        .chain([&index])
                        .all(|&at| shown.iter().any(|step| step.evidence == at))
                );
                conflicts += 1;
            }
            for edge in result.edges.iter().filter(|edge| (&edge.a, &edge.b) == (a, b)) {
                let with =
                    |basis| [edge.basis_a, edge.basis_b].into_iter().filter(|&found| found == basis).count();
                assert_eq!(text.matches("Only the graphs sampled").count(), with(Basis::Samples));
                assert_eq!(
                    text.matches("The reasoning from local evidence ends in step").count(),
                    with(Basis::Evidence)
                );
                sampled += with(Basis::Samples);
            }
        }
    }
    println!(
        "{scored} scored steps, {deduced} deductions, {conflicts} conflicts, {sampled} marks from samples"
    );
    assert!(scored > 100 && deduced > 10 && conflicts > 0 && sampled > 0);
}

#[test]
fn the_beach_is_explained() {
    let desk = Desk::new();
    desk.write("beach.json", beach(Knowledge::default()).to_json());
    let ask = |a, b| desk.run(&["explain", "beach.json", a, b]).split_whitespace().join(" ");
    let hidden = ask("swimmers", "ice_cream");
    assert!(hidden.starts_with("ice_cream <-> swimmers") && hidden.contains("they share a hidden cause"));
    assert!(
        hidden.contains("ice_cream does not cause swimmers (probability") && hidden.contains("from scoring")
    );
    assert_eq!(hidden, ask("ice_cream", "swimmers"));
    let indirect = ask("swimmers", "headline");
    assert!(
        indirect.contains("independent given rescues")
            && indirect.contains("swimmers --> rescues --> headline")
    );
    assert!(ask("sea", "rescues").contains("randomise sea"));
    assert!(
        desk.refusal(&["explain", "beach.json", "icecream", "sea"]).contains("did you mean \"ice_cream\"")
    );
    assert!(desk.refusal(&["explain", "beach.json", "sea", "sea"]).contains("two different variables"));
}

fn beach(knowledge: Knowledge) -> Discovery {
    let table = data::read(&dataset("beach.csv"), &ReadOptions::default()).unwrap();
    discover(&table, &Options { knowledge, ..Options::default() }).unwrap()
}

#[test]
fn a_mark_has_a_rival_and_one_probability() {
    let result = beach(Knowledge::default());
    let table = render(&result, Format::Csv, &()).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split(',').collect_vec());
    let ends = rows.flat_map(|row| [[row[0], row[1], row[2], row[5]], [row[1], row[0], row[3], row[6]]]);
    let decided = ends.filter(|end| end[2] != "circle").collect_vec();
    assert!(decided.len() > 10);
    for [at, other, _, p] in decided {
        let findings = explain(&result, at, other).unwrap().findings;
        let finding = findings.iter().find(|finding| finding.claim.contains(&format!(" at {at}:"))).unwrap();
        assert!((finding.p.unwrap() - p.parse::<f64>().unwrap()).abs() < 1e-9);
        assert!(finding.reasons.iter().any(|reason| reason.text.starts_with(&format!("Suppose that {at} "))));
    }
    let is_asked =
        |claim: &Claim| (claim.kind, &*claim.from, &*claim.to[0]) == (Kind::NotCause, "rescues", "sea");
    let rival = result.statements.iter().find(|own| is_asked(&own.claim)).unwrap().rival.as_ref().unwrap();
    let tell = rival.tell.as_ref().unwrap();
    assert!(rival.log_odds > 2.0 && [&tell.a, &tell.b].contains(&&"sea".to_string()), "{rival:?}");
}

#[test]
fn a_rival_differs_only_where_its_claim_needs() {
    let table = data::read(&dataset("beach.csv"), &ReadOptions::default()).unwrap();
    for seed in 1..=3 {
        let result = discover(&table, &Options { seed, ..Options::default() }).unwrap();
        let findings = explain(&result, "ice_cream", "swimmers").unwrap().findings;
        let reasons = findings.iter().flat_map(|finding| &finding.reasons).map(|reason| &reason.text);
        let rivals = reasons.filter(|text| text.starts_with("Suppose")).collect_vec();
        assert_eq!(rivals.len(), 2);
        assert!(rivals.iter().all(|text| text.matches("<->").count() == 1), "{rivals:?}");
    }
}

#[test]
fn no_graph_is_cited_that_the_knowledge_forbids() {
    // Both pieces are wrong, so the data's own DAGs do have such arrows.
    let result = beach(
        Knowledge::default().does_not_cause("swimmers", "rescues").does_not_cause("ice_cream", "litter"),
    );
    let (explainer, names) = (Explainer::new(&result).unwrap(), result.names());
    let all = names.iter().array_combinations().map(|[a, b]| explainer.explain(a, b).unwrap()).collect_vec();
    let cited = all.iter().flat_map(steps).flat_map(|step| step.proof.iter().chain([&step.text])).join(" ");
    for forbidden in
        ["swimmers -> rescues", "rescues <- swimmers", "ice_cream -> litter", "litter <- ice_cream"]
    {
        assert!(!cited.contains(forbidden), "{forbidden}");
    }
    assert!(cited.contains("so none is shown"));
    let added = result.statements.iter().flat_map(|own| &own.rival).flat_map(|rival| &rival.adds.directed);
    let added = added.map(|&(a, b)| (&*names[a], &*names[b])).collect_vec();
    assert!(
        !added.is_empty()
            && !added.contains(&("swimmers", "rescues"))
            && !added.contains(&("ice_cream", "litter"))
    );
}

#[test]
fn a_pair_that_the_result_does_not_list_gets_its_separator_from_the_graph() {
    let result = ideal_result(&numbered(8), &every_kind_of_edge());
    assert!(explain(&result, "v00", "v04").unwrap().to_string().contains("independent given v01"));
}

#[test]
fn a_mark_from_knowledge_names_its_piece() {
    let mut result = ideal_result(&["age", "dose"], &CausalGraph::dag(2, [(0, 1)]).unwrap());
    result.knowledge =
        Some(KnowledgeRecord { text: "nothing causes age\n".into(), contradicted: Vec::new() });
    (result.edges[0].mark_b, result.edges[0].basis_b) = (Mark::Arrow, Basis::Knowledge);
    let text = explain(&result, "age", "dose").unwrap().to_string().split_whitespace().join(" ");
    assert!(text.contains("Your knowledge decides it: nothing causes age"), "{text}");
}

#[test]
fn the_variable_with_the_most_circles_is_the_first_to_randomise() {
    let result = ideal_result(&["a", "b", "c"], &CausalGraph::dag(3, [(0, 1), (1, 2)]).unwrap());
    let found = next_experiments(&result)
        .into_iter()
        .map(|next| format!("{}: {}", next.target, next.watch.join(" ")));
    assert_eq!(found.collect_vec(), ["b: a c", "a: b", "c: b"]);
}
