use strum::VariantArray;

use super::{dag, mag, nodes_in, query};
use crate::audit::check::Reading;
use crate::audit::universe::{Candidate, Shape, Universe};
use crate::audit::{RuleAudit, readings, sound_rules, unsound_readings};
use crate::fact::Fact;
use crate::rule::Rule;
use crate::statement::Statement::{CauseEither, NotCause};
use crate::statement::StatementSet;
use crate::table::classes;

fn find<'a>(findings: &'a [RuleAudit], lemma: &str, reading: &str) -> &'a RuleAudit {
    findings.iter().find(|f| (&*f.rule, &*f.reading) == (lemma, reading)).unwrap()
}

#[test]
fn no_sound_rule_is_violated() {
    let findings = Vec::from_iter(sound_rules());
    for finding in &findings {
        assert!(
            finding.firings > 0 && finding.violations == 0 && finding.counterexample.is_none(),
            "{finding:?}"
        );
    }
    for (lemma, reading, firings) in [
        ("lemma 3", "separation (corollary 3a)", 1 + 15 + 480 + 37_550),
        ("lemma 3", "dependence", 700_552),
        ("lemma 3b", "", 153_687),
        ("lemma 3c", "", 814_450),
        ("lemma 4", "", 969_088),
        ("lemma 4", "colliders given", 965_146),
        ("lemma 4a", "", 343_456),
        ("lemma 4b", "minimality", 162_141),
        ("corollary 4c", "dependence", 108_201),
        ("lemma 4d", "", 776_884),
        ("lemma 4d", "no indirect collider detours", 795_952),
        ("corollary 4e", "repaired", 290_727),
        ("corollary 4e", "as printed, after 4 and 4d", 189_375),
        ("lemma 5", "", 83_740),
        ("lemma 5a", "applied to lemma 4", 1_214_818),
        ("lemma 6a", "repaired, with tails", 333_341),
        ("lemma 6a", "as printed, nothing given", 42_603),
        ("corollary 6b", "repaired", 171_548),
        ("lemma 6c", "as printed", 18_168),
    ] {
        assert_eq!(find(&findings, lemma, reading).firings, firings, "{lemma}, {reading}");
    }
}

#[test]
fn every_rule_of_the_table_is_audited() {
    let audited = readings::sound();
    for rule in Rule::VARIANTS.iter().filter(|&&rule| rule != Rule::Enumeration) {
        assert!(audited.iter().any(|r| r.found.builds_table && r.found.rule == rule.name()), "{rule:?}");
    }
}

/// A smallest counterexample to each unsound reading: lemma, reading, G, M, and the false conclusion.
#[rustfmt::skip]
fn counterexamples() -> Vec<(&'static str, &'static str, &'static str, &'static str, Fact)> {
    let dep = |text| Fact::Dependent(query(text));
    let (kite, hidden) = ("A->C A->D B->C B->D C->D", "A<->C A<->D B->C C->D");
    vec![
        ("lemma 3", "as printed", "A->B", "", dep("AB")),
        ("lemma 3b", "as printed", "A->B B->C", "", dep("AC")),
        ("lemma 3c", "as printed", "A->B", "", dep("AB")),
        ("lemma 4", "as printed", "A->B", "", dep("AB")),
        ("lemma 4", "for one minimal DAG", "A->C B->C C->D C->E D->E", "A->C B->C C->D E->D", dep("AB|E")),
        ("lemma 4a", "paths share no node", "A->C B->C C->D", "A->C B->C C->D", dep("AB")),
        ("lemma 4b", "one member certified", "A->B A->D C->D", "A->D B->A C->D", Fact::Holds(CauseEither(0, 1, 2))),
        ("lemma 4d", "as printed", "A->B", "", dep("AB")),
        ("lemma 4d", "no indirect triangle detours", kite, hidden, dep("BD|C")),
        ("lemma 4d", "no indirect collider detours", "A->B A->C A->D B->C C->D", "B->C C->D D->A", dep("AB|D")),
        ("corollary 4e", "as printed, any true inputs", "A->C A->E B->C C->D C->E D->E", "A->C A->E B->C C->D D<->E", dep("BE")),
        ("lemma 5", "for one minimal DAG", kite, "B->C D->A D->C", Fact::Holds(NotCause(3, 0))),
        ("lemma 5a", "for one minimal DAG", "A->B A->C B->C", "B->A C->A", dep("BC")),
        ("lemma 6a", "one arrowhead absent", "A->C A->D B->D C->D", "A<->D B->D C->A", dep("CD")),
        ("lemma 6a", "both arrowheads absent", kite, hidden, dep("BD|C")),
        ("corollary 6b", "any open path", kite, "A<->C A<->D B->C B->D", dep("CD|B")),
        ("corollary 6b", "no shielded non-collider", kite, hidden, dep("BD|C")),
        ("corollary 6b", "repaired, any true inputs", "A->C A->D A->E B->D C->D D->E", "A->C A->E B->D C<->D D->E", dep("AB|DE")),
    ]
}

fn size(edges: &str) -> usize {
    nodes_in(edges).max().map_or(0, |last| usize::from(last) + 1)
}

#[test]
fn each_unsound_reading_draws_its_known_false_conclusion() {
    let readings = readings::unsound();
    assert_eq!(readings.len(), counterexamples().len());
    for (reading, (lemma, variant, g, m, conclusion)) in readings.iter().zip(counterexamples()) {
        assert_eq!((&*reading.found.rule, &*reading.found.reading), (lemma, variant));
        let (candidate, (mag, class)) = (Candidate::new(dag(size(g), g)), mag(size(g), m));
        assert!(reading.found.assuming.admits(&candidate, 0, class), "{lemma}, {variant}");
        let conclusions = reading.lemma.applied_to(&candidate.class, candidate.class.dag)(&class.truths);
        assert!(conclusions.contains(conclusion), "{lemma}, {variant}");
        let is_false = match conclusion {
            Fact::Dependent(query) => class.separations.contains(query),
            Fact::Holds(statement) => !StatementSet::true_of(mag).contains(statement),
        };
        assert!(is_false, "{lemma}, {variant}");
    }
}

#[test]
fn the_audit_catches_each_unsound_reading() {
    let findings = Vec::from_iter(unsound_readings());
    for (lemma, reading, g, m, _) in counterexamples() {
        let found = find(&findings, lemma, reading).counterexample.as_ref().unwrap();
        let expected = (size(g), g.split_whitespace().count(), m.split_whitespace().count());
        assert_eq!(found.size, expected, "{lemma}, {reading}");
    }
    for (lemma, reading, violations, firings) in [
        ("lemma 3", "as printed", 700_552, 700_552),
        ("lemma 3b", "as printed", 153_687, 153_687),
        ("lemma 3c", "as printed", 814_450, 814_450),
        ("lemma 4", "as printed", 969_088, 969_088),
        ("lemma 4", "for one minimal DAG", 60, 969_088),
        ("lemma 4a", "paths share no node", 8_982, 926_314),
        ("lemma 4d", "as printed", 776_884, 776_884),
        ("lemma 4d", "no indirect triangle detours", 5_604, 786_868),
        ("lemma 4d", "no indirect collider detours", 10_488, 795_952),
        ("corollary 4e", "as printed, any true inputs", 120, 338_625),
        ("lemma 5", "for one minimal DAG", 5_604, 188_580),
        ("lemma 5a", "for one minimal DAG", 245_790, 1_214_818),
        ("lemma 6a", "one arrowhead absent", 24_992, 396_933),
        ("lemma 6a", "both arrowheads absent", 3_204, 338_453),
        ("corollary 6b", "repaired, any true inputs", 300, 185_268),
    ] {
        let finding = find(&findings, lemma, reading);
        assert_eq!((finding.violations, finding.firings), (violations, firings), "{lemma}, {reading}");
    }
    // The firings of Corollary 6b as printed depend on which lemmas may verify an edge, which the paper leaves open.
    assert_eq!(find(&findings, "corollary 6b", "no shielded non-collider").violations, 4_554);
}

/// The audit looks at one labelling of each class, which is enough only if no lemma depends on the labels.
#[test]
fn counting_up_to_relabelling_equals_counting_every_labelled_class() {
    let universe = Universe::of(4);
    let labelled =
        classes(4).iter().map(|class| Shape { candidate: Candidate::new(class.dag), labellings: 1 });
    let labelled: Vec<_> = labelled.collect();
    let count = |mut reading: Reading, shapes: &[Shape]| {
        shapes.iter().for_each(|shape| reading.audit_shape(shape, universe));
        (reading.found.violations, reading.found.firings)
    };
    for reading in readings::sound().into_iter().chain(readings::unsound()) {
        assert_eq!(
            count(reading.clone(), &labelled),
            count(reading.clone(), &universe.shapes),
            "{:?}",
            reading.found
        );
    }
}
