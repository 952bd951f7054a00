use std::collections::HashMap;

use crate::audit::universe::Universe;
use crate::graph::{CiQuery, DagClass, NodeSet, SmallDag, SmallMag, pairs};
use crate::statement::Statement::NotCause;

/// m-connection by its definition: tries every way to extend the path.
fn connects(mag: SmallMag, query: CiQuery, path: &[u8]) -> bool {
    let into = |from, to| mag.directed.has_arrow(from, to) || mag.are_spouses(from, to);
    let last = path[path.len() - 1];
    if last == query.y {
        return path.windows(3).all(|triple| {
            let v = triple[1];
            if into(triple[0], v) && into(triple[2], v) {
                mag.directed.ancestors(query.given).contains(v)
            } else {
                !query.given.contains(v)
            }
        });
    }
    let mut onward =
        mag.directed.nodes().iter().filter(|&next| mag.adjacent(last, next) && !path.contains(&next));
    onward.any(|next| connects(mag, query, &[path, &[next]].concat()))
}

#[test]
fn m_separation_agrees_with_its_definition_by_paths() {
    // Every MAG on four nodes, and a spread of those on five.
    for (nodes, stride) in [(4, 1), (5, 101)] {
        let mags = Universe::of(nodes)
            .mags
            .iter()
            .flat_map(|class| class.members.iter().map(move |&mag| (mag, class)));
        for (mag, class) in mags.step_by(stride) {
            for query in CiQuery::all(nodes) {
                assert_ne!(
                    class.separations.contains(query),
                    connects(mag, query, &[query.x]),
                    "{mag}, {query:?}"
                );
            }
        }
    }
}

#[test]
fn a_class_is_the_dags_with_the_same_separations() {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for dag in SmallDag::all(5) {
        groups.entry(dag.separations()).or_default().push(dag);
    }
    assert_eq!(groups.len(), 8_782);
    for group in groups.values() {
        let class = DagClass::of(group[0]);
        assert_eq!(class.members.len(), group.len());
        assert!(
            group.iter().all(|dag| class.members.contains(dag) && dag.class_key() == class.dag.class_key())
        );
        for (a, b) in class.dag.edges() {
            assert_eq!(class.is_compelled(a, b), group.iter().all(|dag| dag.has_arrow(a, b)));
        }
    }
}

#[test]
fn the_compelled_arrows_are_the_arrowheads_of_the_pag() {
    let universe = Universe::of(5);
    for class in universe.shapes.iter().map(|shape| &shape.candidate.class) {
        let shared = universe.class_of(class).truths;
        for (a, b) in pairs(5).filter(|&(a, b)| class.dag.adjacent(a, b)).flat_map(|(a, b)| [(a, b), (b, a)])
        {
            assert_eq!(class.is_compelled(a, b), shared.holds(NotCause(b, a)), "{}", class.dag);
        }
    }
}

#[test]
fn a_set_of_queries_gives_back_what_was_put_in() {
    assert_eq!(CiQuery::all(5).count(), 80);
    for query in CiQuery::all(5) {
        assert!([query].into_iter().collect::<crate::graph::QuerySet>().iter().eq([query]));
        assert_eq!(query.given & NodeSet::only(query.x).with(query.y), NodeSet::EMPTY);
    }
}
