use bccd_rules::Statement::{Cause, CauseEither, NonAdjacent, NotCause};
use bccd_rules::{SmallDag, Statement, classes, derive, optimal_udags, rule_behind};

/// A -> C <- B and C -> D.
fn y_structure() -> SmallDag {
    SmallDag::from_parents(&[0, 0, 0b0011, 0b0100]).unwrap()
}

#[test]
fn what_is_no_small_dag_is_refused() {
    for parents in [&[0b1][..], &[0b10, 0b01], &[0b100, 0b001, 0b010], &[0, 0b100], &[0; 6], &[0; 9]] {
        assert_eq!(SmallDag::from_parents(parents), None, "{parents:?}");
    }
}

#[test]
fn statements_are_numbered_by_kind() {
    for index in 0..Statement::COUNT {
        let statement = Statement::from_index(index);
        assert_eq!(statement.index(), index);
        assert!(match statement {
            NonAdjacent(a, b) => a < b && index < 10,
            NotCause(from, to) => from != to && (10..30).contains(&index),
            Cause(from, to) => from != to && (30..50).contains(&index),
            CauseEither(from, a, b) => a < b && from != a && from != b && index >= 50,
        });
    }
}

#[test]
fn questions_outside_the_table_have_no_answer() {
    assert!([0, 1, 6, usize::MAX].iter().all(|&nodes| classes(nodes).is_empty()));
    assert!(optimal_udags(6, |_, _, _| true, SmallDag::edge_count).is_empty());
    for parents in [&[][..], &[0]] {
        assert!(derive(&SmallDag::from_parents(parents).unwrap()).steps().is_empty());
    }
    for statement in [NonAdjacent(0, 0), NotCause(3, 4), NotCause(3, 3), Cause(200, 1), CauseEither(2, 2, 3)]
    {
        assert_eq!(rule_behind(&y_structure(), statement), None);
        assert_eq!(derive(&y_structure()).explain(statement, &["a", "b", "c", "d"]), None);
    }
}

#[test]
fn a_proof_reads_as_sentences_with_the_callers_names() {
    let lines = derive(&y_structure()).explain(Cause(2, 3), &["rain", "hose", "wet", "slip"]).unwrap();
    assert_eq!(
        lines,
        [
            "rain and slip are dependent (lemma 4): rain -> wet -> slip is their only open path.",
            "wet does not cause rain (lemma 5): every path from wet to rain runs against a compelled arrow.",
            "wet causes rain or slip (lemma 4b): rain and slip are independent given wet; rain and slip are dependent.",
            "wet causes slip (elimination): wet causes rain or slip; wet does not cause rain.",
        ]
    );
}

#[test]
fn a_dag_is_its_own_only_optimal_udag() {
    for class in classes(4) {
        let found = optimal_udags(
            4,
            |x, y, given| class.dag.separated(x, y, given),
            |dag| dag.parameters(&[2, 3, 4, 2]),
        );
        assert_eq!(found, [class]);
    }
}

#[test]
fn a_hidden_cause_costs_an_edge_on_whichever_side_is_cheaper() {
    // A -> B <- hidden -> C <- D, with the hidden node last.
    let truth = SmallDag::from_parents(&[0, 0b10001, 0b11000, 0, 0]).unwrap();
    let separated = |x, y, given| truth.separated(x, y, given);
    let gaussian = optimal_udags(4, separated, SmallDag::edge_count);
    assert_eq!(gaussian.iter().map(|class| class.dag.edge_count()).collect::<Vec<_>>(), [4, 4]);
    let discrete = optimal_udags(4, separated, |dag| dag.parameters(&[5, 2, 2, 2]));
    assert_eq!(discrete.len(), 1);
    assert!(discrete[0].statements.contains(NonAdjacent(0, 2)));
}
