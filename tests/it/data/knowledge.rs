use std::sync::LazyLock;

use bccd::data::{Constraints, Knowledge, KnowledgeFault, SetAside};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

type Pairs = Vec<(usize, usize)>;

fn aside(names: &[&str]) -> Vec<SetAside> {
    names.iter().map(|&name| SetAside { name: name.into(), reason: String::new() }).collect()
}

#[track_caller]
fn resolve(text: &str, names: &[&str]) -> Constraints {
    Knowledge::parse(text).unwrap().resolve(&strings(names), &[]).unwrap()
}

#[track_caller]
fn assert_fails(text: &str, parts: &[&str]) {
    let names = strings(&["A", "B", "C", "Length"]);
    assert_says(
        Knowledge::parse(text).and_then(|knowledge| knowledge.resolve(&names, &[])).unwrap_err(),
        parts,
    );
}

/// The pairs (cause, effect) in a set for each effect.
fn pairs(sets: &[fixedbitset::FixedBitSet]) -> Pairs {
    sets.iter()
        .enumerate()
        .flat_map(|(effect, set)| set.ones().map(move |cause| (cause, effect)))
        .sorted()
        .collect()
}

#[test]
fn a_tier_denies_ancestry_and_a_star_only_arrows() {
    let file = "/knowledge\r\naddtemporal\r\n\r\n// first\r\n0* age sex\r\n2 lab*\r\n\r\nforbiddirect\r\nsex lab2\r\nrequiredirect\r\nage lab1";
    let found = resolve(file, &["age", "sex", "lab1", "lab2", "free"]);
    assert_eq!(pairs(&found.non_ancestors), [(2, 0), (2, 1), (3, 0), (3, 1)]);
    assert_eq!(pairs(&found.non_parents), [(0, 1), (1, 0), (1, 3), (2, 0), (2, 1), (3, 0), (3, 1)]);
    assert_eq!((found.required_arrows, found.witness), (vec![(0, 2)], vec![(0, 2)]));
}

#[test]
fn groups_wildcards_and_next_tiers() {
    let names = ["a1", "a2", "b", "a*c"];
    let found = resolve("forbiddengroup\n*1 *2\nb\nrequiredgroup\nb\na1, a2\nforbiddirect\na*c b", &names);
    assert_eq!(found.required_arrows, [(2, 0), (2, 1)]);
    assert_eq!(pairs(&found.non_parents), [(0, 2), (1, 2), (3, 2)]);
    assert_eq!(pairs(&resolve("addtemporal\n1 *\n2 b", &names).non_ancestors), [(2, 0), (2, 1), (2, 3)]);
    let found = resolve("addtemporal\n1- a1\n2 a2\n3 b", &names);
    assert!(
        found.non_parents[2].contains(0)
            && !found.non_ancestors[2].contains(0)
            && !found.non_parents[1].contains(0)
    );
}

#[test]
fn sentences_say_what_the_builder_says() {
    let names = ["body mass", "causes", "Köln", "z"];
    let text = "body mass causes z # surely\nNothing causes \"causes\"\nKo\u{308}ln doesn't cause body mass, z\nz causes nothing\n\
                “causes” directly causes Köln\n\"causes\" does not directly cause z";
    let built = Knowledge::default()
        .causes("body mass", "z")
        .nothing_causes("causes")
        .does_not_cause("Köln", "body mass")
        .does_not_cause("Köln", "z")
        .causes_nothing("z")
        .require_direct("causes", "Köln")
        .forbid_direct("causes", "z");
    let found = resolve(text, &names);
    assert_eq!(found, built.resolve(&strings(&names), &[]).unwrap());
    assert_eq!((found.required_ancestry, found.required_arrows), (vec![(0, 3), (1, 2)], vec![(1, 2)]));
    let tiers = Knowledge::parse("addtemporal\n1* z Köln").unwrap().tier(["causes"]);
    assert_eq!(
        tiers.resolve(&strings(&names), &[]).unwrap(),
        resolve("addtemporal\n1* z Köln\n2 causes", &names)
    );
    assert!(Knowledge::parse("/knowledge\naddtemporal\n1\n\nforbiddirect\n").unwrap().is_empty());
}

#[test]
fn sentences_about_hidden_causes_and_edges() {
    let names = ["body mass", "and", "c", "d"];
    let built = Knowledge::default()
        .randomised("c")
        .randomised("d")
        .no_hidden_cause("body mass", "and")
        .not_adjacent("c", "body mass")
        .not_adjacent("c", "and");
    let expected = built.resolve(&strings(&names), &[]).unwrap();
    let text = "c and d were randomized\nbody mass and \"and\" have no hidden common causes\nc is not adjacent to body mass, \"and\"";
    assert_eq!(resolve(text, &names), expected);
    assert_eq!(resolve(&built.to_text(&strings(&names), &[]).unwrap(), &names), expected);
    assert!(
        expected.is_randomised(2)
            && !expected.may_confound(1, 0)
            && !expected.may_join(0, 2)
            && expected.may_join(0, 3)
    );
    // A wildcard pairs the other name with each column, and not those with each other.
    let found = resolve("c and * share no hidden cause", &names);
    assert!(!found.may_confound(0, 2) && found.may_confound(0, 3) && !found.is_randomised(2));
    assert_fails("A is randomised\nB causes A", &["A is randomised (line 1)", "B causes A (line 2)"]);
    assert_fails("A, B and C are not adjacent\nC directly causes A", &["C and A are not adjacent (line 1)"]);
    assert_fails("A shares no hidden cause", &["line 1", "two names"]);
}

#[test]
fn faults_name_their_lines_and_names() {
    assert_fails(
        "addtemporal\n1 Len A\n2 lab* b",
        &["\"Len\" (did you mean \"Length\"?)", "\"lab*\"", "\"b\" (did you mean \"B\"?)"],
    );
    assert_fails(
        "A causes B\nB causes C\nrequiredirect\nC A",
        &["A -> B -> C -> A", "C directly causes A (line 4)"],
    );
    assert_fails(
        "addtemporal\n1 C\n2 A\nA causes B\nB causes C",
        &["A -> B -> C", "A is in a later tier than C (line 3)"],
    );
    assert_fails("addtemporal\n1* A B\nrequiredirect\nA B", &["A -> B", "starred"]);
    assert_fails("addtemporal\n1* A B\n2 C Length\nA causes B", &["through other columns"]);
    assert_fails("addtemporal\n1 A\n2 A", &["two tiers", "line 2", "line 3"]);
    assert_fails("\nforbidirect\nA B", &["line 2", "did you mean forbiddirect"]);
    assert_fails("forbiddirect\nA B C", &["line 2", "two names"]);
    assert_fails("forbiddengroup\nA B", &["line 2", "two lines"]);
    assert_fails("A causes \"B", &["line 1", "quote"]);
}

#[test]
fn what_follows_through_a_column_set_aside_is_kept() {
    let knowledge =
        Knowledge::parse("A causes gone\ngone causes B\nC does not cause B\nforbiddirect\nA B").unwrap();
    let (names, gone) = (strings(&["A", "B", "C"]), aside(&["gone"]));
    let found = knowledge.resolve(&names, &gone).unwrap();
    assert_eq!((&found.required_ancestry, &found.witness), (&vec![(0, 1)], &vec![(0, 1)]));
    assert_eq!(pairs(&found.non_parents), [(1, 0), (2, 0), (2, 1)]);
    let grounds = knowledge.grounds(&names, &gone).unwrap();
    assert_eq!(
        grounds.forbidding_ancestry(2, 0).unwrap().to_string(),
        "A causes gone, and gone causes B, and C does not cause B"
    );
    assert_eq!(grounds.forbidding_arrow(0, 1), None);
}

#[test]
fn thousands_of_variables_in_tiers() {
    let names = (0..5_000).map(|variable| format!("t{}_{variable}", variable % 50)).collect_vec();
    let tiers = (0..50).map(|tier| format!("{tier}* t{tier}_*")).join("\n");
    let found = Knowledge::parse(&format!("addtemporal\n{tiers}\nt0_0 causes t49_*"))
        .unwrap()
        .resolve(&names, &[])
        .unwrap();
    assert_eq!((found.non_ancestors[0].count_ones(..), found.non_parents[0].count_ones(..)), (4_900, 4_999));
    assert_eq!(found.witness.len(), 100);
}

const NAMES: [&str; 4] = ["b", "two words", "1", "say \"not\" *"];

/// A DAG on four variables, as its arrows and its pairs of an ancestor and a descendant.
struct Dag {
    arrows: Pairs,
    paths: Pairs,
}

impl Dag {
    fn new(arrows: Pairs) -> Self {
        let mut paths = arrows.clone();
        for (via, from, to) in iproduct!(0..4, 0..4, 0..4) {
            if paths.contains(&(from, via)) && paths.contains(&(via, to)) && !paths.contains(&(from, to)) {
                paths.push((from, to));
            }
        }
        Self { arrows, paths }
    }

    fn is_acyclic(&self) -> bool {
        self.paths.iter().all(|(from, to)| from != to)
    }

    fn obeys(&self, tiers: &[Option<usize>], stars: [bool; 2], claims: &[(usize, usize, usize)]) -> bool {
        let tier_pair = |&(from, to): &(usize, usize)| tiers[from].zip(tiers[to]);
        let holds = |&(kind, from, to): &(usize, usize, usize)| match kind {
            0 => self.paths.contains(&(from, to)),
            1 => !self.paths.contains(&(from, to)),
            2 => self.arrows.contains(&(from, to)),
            3 | 4 => !self.arrows.contains(&(from, to)),
            _ => self.paths.iter().all(|path| path.1 != to),
        };
        self.paths.iter().filter_map(tier_pair).all(|(from, to)| from <= to)
            && self.arrows.iter().filter_map(tier_pair).all(|(from, to)| from != to || !stars[from])
            && claims.iter().all(holds)
    }
}

fn ordered_pairs() -> impl Iterator<Item = (usize, usize)> + Clone {
    iproduct!(0..4, 0..4).filter(|(from, to)| from != to)
}

static DAGS: LazyLock<Vec<Dag>> =
    LazyLock::new(|| ordered_pairs().powerset().map(Dag::new).filter(Dag::is_acyclic).collect());

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn constraints_admit_exactly_the_dags_that_obey_the_knowledge(
        tiers in prop::collection::vec(prop::option::of(0..2_usize), 4),
        stars: [bool; 2],
        claims in prop::collection::vec((0..6_usize, 0..4_usize, 1..4_usize).prop_map(|(kind, from, step)| (kind, from, (from + step) % 4)), 0..6),
    ) {
        let mut text = String::from("addtemporal");
        for (tier, starred) in stars.into_iter().enumerate() {
            let members = (0..4).filter(|&variable| tiers[variable] == Some(tier));
            let members = members.map(|variable| format!("\"{}\"", NAMES[variable].replace('"', "\"\"")));
            text += &format!("\n{}{} {}", tier + 1, if starred { "*" } else { "" }, members.format(" "));
        }
        let mut knowledge = Knowledge::parse(&text).unwrap();
        for &(kind, from, to) in &claims {
            let (from, to) = (NAMES[from], NAMES[to]);
            knowledge = match kind {
                0 => knowledge.causes(from, to),
                1 => knowledge.does_not_cause(from, to),
                2 => knowledge.require_direct(from, to),
                3 | 4 => knowledge.forbid_direct(from, to),
                _ => knowledge.nothing_causes(to),
            };
        }
        let names = strings(&NAMES);
        let obeys = |dag: &Dag| dag.obeys(&tiers, stars, &claims);
        let found = match knowledge.resolve(&names, &[]) {
            Ok(found) => found,
            Err(error) => {
                use KnowledgeFault::{Clash, Cycle, NoMediator, TwoTiers};
                let contradicts = matches!(error.fault, TwoTiers(..) | Cycle(..) | Clash(..) | NoMediator { .. });
                prop_assert!(contradicts && !DAGS.iter().any(obeys), "{error}");
                return Ok(());
            }
        };
        for dag in DAGS.iter() {
            let is_admitted = dag.paths.iter().all(|&(from, to)| !found.non_ancestors[to].contains(from))
                && dag.arrows.iter().all(|&(from, to)| !found.non_parents[to].contains(from))
                && found.required_ancestry.iter().all(|pair| dag.paths.contains(pair))
                && found.required_arrows.iter().all(|pair| dag.arrows.contains(pair));
            prop_assert_eq!(is_admitted, obeys(dag));
        }
        let witness = Dag::new(found.witness.clone());
        prop_assert!(witness.is_acyclic() && obeys(&witness));

        let grounds = knowledge.grounds(&names, &[]).unwrap();
        let required = Dag::new(found.required_ancestry.clone());
        for (from, to) in ordered_pairs() {
            prop_assert_eq!(grounds.forbidding_ancestry(from, to).is_some(), found.non_ancestors[to].contains(from));
            prop_assert_eq!(grounds.forbidding_arrow(from, to).is_some(), found.non_parents[to].contains(from));
            prop_assert_eq!(grounds.requiring(from, to).is_some(), required.paths.contains(&(from, to)));
        }

        let reversed = names.iter().rev().cloned().collect_vec();
        let text = knowledge.to_text(&names, &[]).unwrap();
        prop_assert_eq!(&text, &knowledge.to_text(&reversed, &[]).unwrap());
        prop_assert_eq!(&found, &Knowledge::parse(&text).unwrap().resolve(&names, &[]).unwrap());
        let mirrored = knowledge.resolve(&reversed, &[]).unwrap().witness;
        prop_assert_eq!(found.witness, mirrored.into_iter().map(|(from, to)| (3 - from, 3 - to)).collect_vec());
    }

    #[test]
    fn any_text_gives_a_message_or_knowledge_that_can_be_written_back(
        scraps in prop::collection::vec(
            prop::sample::select(vec![
                "\naddtemporal\n1 ", "\nforbiddirect\n", "\nrequiredirect\n", "\nforbiddengroup\n", "\nrequiredgroup\n", "\n", "\n2* ",
                "\n0- ", "A ", "B ", "AB ", "A* ", "* ", "causes ", "does not cause ", "directly ", "nothing ", ",", "\"", "é", "#",
                "\nA causes gone\n", "\ngone causes B\n", "and ", "is randomised", "share no hidden cause ", "with ",
                "are not adjacent",
            ]),
            0..10,
        ),
    ) {
        let (names, gone) = (strings(&["B", "A", "AB"]), aside(&["gone"]));
        if let Ok(knowledge) = Knowledge::parse(&scraps.concat()) && let Ok(found) = knowledge.resolve(&names, &gone) {
            let text = knowledge.to_text(&names, &gone).unwrap();
            prop_assert_eq!(found, Knowledge::parse(&text).unwrap().resolve(&names, &gone).unwrap());
        }
    }
}
