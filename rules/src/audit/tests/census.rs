use super::{dag, mag, total};
use crate::audit::Assumption::{self, CMin, Min, Opt, U};
use crate::audit::combined::faithful;
use crate::audit::universe::{Candidate, MagClass, Shape, Universe};
use crate::graph::{SmallDag, SmallMag, pairs};
use crate::statement::Statement::{Cause, CauseEither, NonAdjacent, NotCause};
use crate::statement::StatementSet;
use crate::table::{classes, statements_of};

const SIZES: [usize; 4] = [2, 3, 4, 5];

fn admitted<'a>(
    shape: &'a Shape,
    universe: &'a Universe,
    assuming: Assumption,
) -> impl Iterator<Item = &'a MagClass> {
    universe.mags.iter().filter(move |mag| assuming.admits(&shape.candidate, 0, mag))
}

/// The MAG classes for which no uDAG costs less than this class. Minimality is not presumed.
fn optimal_for<'a>(
    shape: &'a Shape,
    universe: &'a Universe,
    cost: impl Fn(&SmallDag) -> u64 + 'a,
) -> impl Iterator<Item = &'a MagClass> {
    let own = cost(&shape.candidate.class.dag);
    admitted(shape, universe, U).filter(move |mag| mag.udags().iter().all(|rival| own <= cost(rival)))
}

fn gaussian(dag: &SmallDag) -> u64 {
    dag.edge_count() as u64
}

#[test]
fn graphs_and_classes() {
    assert_eq!(SIZES.map(|n| SmallDag::all(n).len()), [3, 25, 543, 29_281]);
    assert_eq!(SIZES.map(|n| total(n, |_, _| 1)), [2, 11, 185, 8_782]);
    assert_eq!(SIZES.map(|n| Universe::of(n).shapes.len()), [2, 5, 20, 142]);
    let mags = |n| Universe::of(n).mags.iter().map(|class| class.members.len()).sum::<usize>();
    assert_eq!(SIZES.map(mags), [4, 56, 2_492, 328_924]);
    assert_eq!(SIZES.map(|n| Universe::of(n).mags.len()), [2, 11, 248, 24_259]);
}

#[test]
fn pairs_of_a_dag_class_and_a_mag_class() {
    let under =
        |assuming| SIZES.map(|n| total(n, |shape, universe| admitted(shape, universe, assuming).count()));
    assert_eq!(under(U), [3, 42, 3_447, 1_577_100]);
    assert_eq!(under(CMin), [2, 11, 311, 42_172]);
    assert_eq!(under(Opt), [2, 11, 311, 41_132]);

    let some_member_minimal = |shape: &Shape, universe: &Universe| {
        let members = || 0..shape.candidate.class.members.len();
        admitted(shape, universe, U)
            .filter(|mag| members().any(|m| Min.admits(&shape.candidate, m, mag)))
            .count()
    };
    assert_eq!(SIZES.map(|n| total(n, some_member_minimal)), [2, 17, 862, 212_629]);

    let cheapest = |cost: fn(&SmallDag) -> u64| {
        SIZES.map(|n| total(n, |shape, all| optimal_for(shape, all, cost).count()))
    };
    assert_eq!(cheapest(gaussian), [2, 11, 311, 35_152]);
    assert_eq!(cheapest(|dag| dag.parameters(&[2; 5])), [2, 11, 275, 28_762]);
    assert_eq!(cheapest(|dag| dag.parameters(&[3; 5])), [2, 11, 275, 28_762]);
}

#[test]
fn one_table_serves_every_kind_of_data() {
    let shared = |mags: &mut dyn Iterator<Item = &MagClass>| {
        mags.map(|mag| mag.truths.statements).reduce(|a, b| a & b).unwrap()
    };
    for universe in SIZES.map(Universe::of) {
        for shape in &universe.shapes {
            let in_table = statements_of(&shape.candidate.class.dag);
            assert_eq!(shared(&mut admitted(shape, universe, Opt)), in_table);
            assert_eq!(shared(&mut optimal_for(shape, universe, gaussian)), in_table);
            for levels in 2..=5 {
                assert_eq!(
                    shared(&mut optimal_for(shape, universe, |dag| dag.parameters(&[levels; 5]))),
                    in_table
                );
            }
        }
    }
}

#[test]
fn every_labelled_class_in_the_table_is_exact() {
    for nodes in SIZES {
        for class in classes(nodes) {
            let candidate = Candidate::new(class.dag);
            assert_eq!(class.statements, Universe::of(nodes).valid_statements(&candidate), "{}", class.dag);
            assert_eq!(class.members as usize, candidate.class.members.len());
        }
    }
}

#[test]
fn reading_a_dag_as_faithful_first_fails_at_five_nodes() {
    let overreach = |shape: &Shape| {
        let class = &shape.candidate.class;
        StatementSet(faithful(class).bits() & !statements_of(&class.dag).bits())
    };
    assert_eq!(
        SIZES.map(|n| total(n, |shape, _| usize::from(overreach(shape).bits() != 0))),
        [0, 0, 0, 1_440]
    );
    let wrong: Vec<_> = Universe::of(5).shapes.iter().map(overreach).filter(|set| set.bits() != 0).collect();
    assert_eq!(wrong.len(), 13);
    assert!(wrong.iter().flat_map(|set| set.iter()).all(|s| matches!(s, Cause(..) | CauseEither(..))));

    let smallest = Candidate::new(dag(5, "A->C A->D A->E B->E C->E"));
    let (truth, class) = mag(5, "A->C A<->D B<->E C<->E");
    assert!(faithful(&smallest.class).contains(CauseEither(0, 3, 4)));
    assert!(Opt.admits(&smallest, 0, class));
    assert!(!StatementSet::true_of(truth).contains(CauseEither(0, 3, 4)));
}

#[test]
fn lemma_5b_holds_in_its_consequences_but_not_to_the_letter() {
    for (nodes, universe) in SIZES.map(|nodes| (nodes, Universe::of(nodes))) {
        for shape in &universe.shapes {
            let class = &shape.candidate.class;
            for mag in admitted(shape, universe, CMin) {
                for (a, b) in pairs(nodes).flat_map(|(a, b)| [(a, b), (b, a)]) {
                    assert!(class.dag.adjacent(a, b) || mag.truths.holds(NonAdjacent(a, b)));
                    assert!(!class.is_compelled(a, b) || mag.truths.holds(NotCause(b, a)));
                }
            }
        }
    }

    let contains = |outer: &SmallMag, inner: &SmallMag| {
        inner.directed.edges().all(|(a, b)| outer.directed.has_arrow(a, b))
            && pairs(5).all(|(a, b)| !inner.are_spouses(a, b) || outer.are_spouses(a, b))
    };
    let not_by_adding_edges = |shape: &Shape, universe: &Universe| {
        let outers = &universe.class_of(&shape.candidate.class).members;
        let extends = |mag: &MagClass| {
            mag.members.iter().any(|inner| outers.iter().any(|outer| contains(outer, inner)))
        };
        admitted(shape, universe, Opt).filter(|mag| !extends(mag)).count()
    };
    assert_eq!(total(5, not_by_adding_edges), 120);
}
