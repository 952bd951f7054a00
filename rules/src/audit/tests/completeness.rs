use std::collections::HashSet;

use super::total;
use crate::audit::combined::{
    ON_DEPENDENCES, Recursive, faithful, fixed_point, graphical_dependences, printed_edges, sound_dependences,
};
use crate::audit::coverage;
use crate::audit::universe::{Shape, Universe};
use crate::derivation::Derivations;
use crate::fact::{Fact, Facts, Premise};
use crate::graph::{DagClass, SmallDag, SmallMag};
use crate::lemmas::*;
use crate::statement::Statement::{Cause, CauseEither, NonAdjacent};
use crate::statement::StatementSet;
use crate::table::statements_of;

const SUBSTITUTE: Recursive = |_, known| closure::substitute(known).into();

/// The statements that the paper's own rules make of some dependences.
fn conclude(class: &DagClass, dependences: Facts, substitute: Recursive) -> Facts {
    let read = Facts::from(corollary_3a::non_adjacency(class)) | lemma_5::non_ancestry(class).into();
    let lemmas: [Recursive; 4] = [
        |class, known| lemma_4b::minimal_separator(class, known).into(),
        |_, known| closure::eliminate(known).into(),
        |class, known| closure::weaken(class, known).into(),
        substitute,
    ];
    fixed_point(class, dependences | read, &lemmas)
}

/// On five nodes: the percentage of valid statements derived, the incomplete classes, and the invalid statements.
fn score(derive: impl Fn(&Shape) -> Facts) -> (String, u64, u64) {
    let (mut found, mut incomplete, mut invalid) = (0, 0, 0);
    for shape in &Universe::of(5).shapes {
        let (valid, derived) =
            (statements_of(&shape.candidate.class.dag).bits(), derive(shape).statements.bits());
        found += shape.labellings * u64::from((valid & derived).count_ones());
        incomplete += shape.labellings * u64::from(valid & !derived != 0);
        invalid += shape.labellings * u64::from((derived & !valid).count_ones());
    }
    (format!("{:.2}", 100.0 * found as f64 / 200_540.0), incomplete, invalid)
}

fn from_dependences(dependences: impl Fn(&DagClass) -> Facts, substitute: Recursive) -> (String, u64, u64) {
    score(|shape| conclude(&shape.candidate.class, dependences(&shape.candidate.class), substitute))
}

#[test]
fn the_core_is_complete_through_four_nodes_and_nearly_at_five() {
    let rows: Vec<_> = coverage().iter().map(|row| (row.valid, row.derived, row.errors)).collect();
    assert_eq!(rows, [(3, 3, 0), (48, 48, 0), (1_944, 1_944, 0), (200_540, 198_380, 0)]);

    let core = |shape: &Shape| Derivations::by_rules(&shape.candidate.class).known;
    assert_eq!(score(core), ("98.92".into(), 570, 0));
    let count =
        |kind: fn(&_) -> bool| total(5, |shape, _| core(shape).statements.iter().filter(kind).count());
    assert_eq!(count(|s| matches!(s, Cause(..))), 16_720);
    assert_eq!(count(|s| matches!(s, CauseEither(..))), 61_410);
}

#[test]
fn the_other_lemmas_add_no_statement_to_the_core() {
    let lemmas: [Recursive; 2] =
        [|class, known| lemma_4b::needed_member(class, known).into(), corollary_4c::non_ancestry];
    for shape in &Universe::of(5).shapes {
        let class = &shape.candidate.class;
        let core = Derivations::by_rules(class).known;
        let all = conclude(class, fixed_point(class, core | sound_dependences(class), &lemmas), SUBSTITUTE);
        assert_eq!(all.statements, core.statements, "{}", class.dag);
    }
}

#[test]
fn the_repaired_lemmas_alone_fall_short_of_the_core() {
    assert_eq!(from_dependences(sound_dependences, SUBSTITUTE), ("98.15".into(), 1_050, 0));

    let not_into_alternatives: Recursive = |_, known| {
        let mut inferences = closure::substitute(known);
        inferences
            .retain(|inference| matches!(inference.premises[0], Premise::Known(Fact::Holds(Cause(..)))));
        inferences.into()
    };
    assert_eq!(from_dependences(sound_dependences, not_into_alternatives), ("89.61".into(), 2_690, 0));

    let given_every_valid_dependence = |shape: &Shape| {
        let admissible = Universe::of(5).mags.iter().filter(|mag| shape.candidate.is_class_minimal(mag));
        let refuted = admissible.map(|mag| mag.separations).reduce(|a, b| a | b).unwrap();
        conclude(&shape.candidate.class, Facts::dependences(refuted.complement(5).iter()), SUBSTITUTE)
    };
    assert_eq!(score(given_every_valid_dependence), ("98.50".into(), 990, 0));
}

#[test]
fn only_the_best_reading_of_the_printed_lemmas_avoids_invalid_statements() {
    let printed = |lemma_6a: fn(&DagClass) -> Facts, corollary_6b: Recursive| {
        let dependences = |class: &DagClass| {
            let edges = graphical_dependences(class) | lemma_6a(class);
            let lemmas = [&ON_DEPENDENCES[..], &[corollary_4e::through_non_collider]].concat();
            fixed_point(class, edges | corollary_6b(class, &edges), &lemmas)
        };
        from_dependences(dependences, SUBSTITUTE)
    };
    assert_eq!(printed(printed_edges, corollary_6b::no_shielded_non_collider), ("98.62".into(), 960, 0));
    assert_eq!(printed(printed_edges, corollary_6b::any_open_path).2, 1_680);
    let one_absent = |class: &DagClass| lemma_6a::one_arrowhead_absent(class, faithful(class));
    assert_eq!(printed(one_absent, corollary_6b::no_shielded_non_collider).2, 2_580);
}

#[test]
fn the_closure_finds_all_that_every_partial_order_agrees_on() {
    let causal =
        |set: StatementSet| set.iter().filter(|s| !matches!(s, NonAdjacent(..))).collect::<StatementSet>();
    let as_mag = |dag| SmallMag::all_over(dag).next().unwrap().0;
    let orders: HashSet<_> =
        SmallDag::all(5).into_iter().map(|dag| causal(StatementSet::true_of(as_mag(dag)))).collect();
    assert_eq!(orders.len(), 4_231);
    for shape in &Universe::of(5).shapes {
        let derived = causal(Derivations::by_rules(&shape.candidate.class).statements());
        let consistent = orders.iter().copied().filter(|&order| order & derived == derived);
        assert_eq!(consistent.reduce(|a, b| a & b), Some(derived));
    }
}
