use bccd_rules::{Statement, audit, classes};

#[test]
fn the_file_is_what_the_rules_and_enumeration_give() {
    let written = audit::table_text();
    assert!(
        include_str!("../../table.txt").lines().eq(written.lines()),
        "regenerate table.txt: see its header"
    );
}

#[test]
fn the_classes_cover_every_dag() {
    assert_eq!([2, 3, 4, 5].map(|nodes| classes(nodes).len()), [2, 11, 185, 8_782]);
    let dags = |nodes| classes(nodes).iter().map(|class| class.members).sum::<u32>();
    assert_eq!([2, 3, 4, 5].map(dags), [3, 25, 543, 29_281]);
}

#[test]
fn valid_statements_by_kind() {
    let count = |kind: fn(&Statement) -> bool| {
        [2, 3, 4, 5]
            .map(|nodes| classes(nodes).iter().flat_map(|class| class.statements.iter()).filter(kind).count())
    };
    assert_eq!(count(|s| matches!(s, Statement::NotCause(..))), [2, 30, 1_008, 82_700]);
    assert_eq!(count(|s| matches!(s, Statement::Cause(..))), [0, 0, 96, 16_960]);
    assert_eq!(count(|s| matches!(s, Statement::CauseEither(..))), [0, 3, 360, 63_330]);
    assert_eq!(count(|s| matches!(s, Statement::NonAdjacent(..))), [1, 15, 480, 37_550]);
}
