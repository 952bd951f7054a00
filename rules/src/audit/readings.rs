//! The list of what is audited: each reading of each lemma, with what it assumes.

use super::assumption::Assumption::{self, CMin, Min, Opt, U};
use super::check::Lemma::{self, Class, ClassAndFacts, Dag, DagAndFacts};
use super::check::{Reading, RuleAudit, Unit};
use super::combined::{faithful, printed_edges, single_path, single_path_in_any_member, sound_dependences};
use crate::derivation::Derivations;
use crate::fact::Facts;
use crate::graph::{DagClass, SmallDag};
use crate::lemmas::*;

#[rustfmt::skip]
pub(super) fn sound() -> Vec<Reading> {
    vec![
        by_class("lemma 3", "separation (corollary 3a)", U, Class(|c| corollary_3a::non_adjacency(c).into())).in_table(),
        by_dag("lemma 3", "dependence", Min, Dag(lemma_3::sole_edge)),
        by_dag("lemma 3b", "", Min, Dag(lemma_3b::two_edges)),
        by_dag("lemma 3c", "", Min, Dag(lemma_3c::single_directed_path)),
        by_dag("lemma 4", "", CMin, Dag(single_path)).in_table(),
        by_dag("lemma 4", "colliders given", Min, Dag(lemma_4::single_path_with_given_colliders)),
        by_dag("lemma 4a", "", U, ClassAndFacts(lemma_4a::shrink)),
        by_dag("lemma 4b", "minimality", U, ClassAndFacts(lemma_4b::minimality)),
        by_dag("lemma 4b", "causes", U, ClassAndFacts(|c, f| lemma_4b::minimal_separator(c, f).into())).in_table(),
        by_dag("corollary 4c", "dependence", U, ClassAndFacts(corollary_4c::minimal_dependence)),
        by_dag("corollary 4c", "non-ancestry", U, ClassAndFacts(corollary_4c::non_ancestry)),
        by_dag("lemma 4d", "", Min, Dag(lemma_4d::detours)),
        by_dag("lemma 4d", "no indirect collider detours", Opt, Dag(lemma_4d::without_indirect_colliders)),
        by_dag("corollary 4e", "repaired", U, ClassAndFacts(|c, f| corollary_4e::chain(c, f).into())).in_table(),
        by_dag("corollary 4e", "as printed, after 4 and 4d", Min, Dag(printed_chain_after_4_and_4d)),
        by_class("lemma 5", "", CMin, Class(|c| lemma_5::non_ancestry(c).into())).in_table(),
        by_dag("lemma 5a", "applied to lemma 4", CMin, Class(single_path_in_any_member)).in_table(),
        by_class("lemma 6a", "repaired", CMin, Class(|c| lemma_6a::safe_edge(c).into())).in_table(),
        by_class("lemma 6a", "repaired, with tails", CMin, Class(|c| lemma_6a::safe_edge_with_tails(c, faithful(c)))),
        by_class("lemma 6a", "as printed, nothing given", Opt, Class(|c| with_nothing_given(printed_edges(c)))),
        by_class("corollary 6b", "repaired", CMin, Class(|c| corollary_6b::base_path(c, &sound_dependences(c)))),
        by_class("lemma 6c", "as printed", U, ClassAndFacts(lemma_6c::exchange_on_edges)),
        by_class("lemma 6c", "adjacent or not", U, ClassAndFacts(lemma_6c::exchange)),
        by_class("needed member", "", U, ClassAndFacts(|c, f| lemma_4b::needed_member(c, f).into())).in_table(),
        by_class("elimination", "", U, ClassAndFacts(|_, f| closure::eliminate(f).into())).in_table(),
        by_class("substitution", "", U, ClassAndFacts(|_, f| closure::substitute(f).into())).in_table(),
        by_class("weakening", "", U, ClassAndFacts(|c, f| closure::weaken(c, f).into())).in_table(),
        by_class("all together", "the table's rules", CMin, Class(|c| Derivations::by_rules(c).known)).in_table(),
    ]
}

#[rustfmt::skip]
pub(super) fn unsound() -> Vec<Reading> {
    vec![
        by_dag("lemma 3", "as printed", U, Dag(lemma_3::sole_edge)),
        by_dag("lemma 3b", "as printed", U, Dag(lemma_3b::two_edges)),
        by_dag("lemma 3c", "as printed", U, Dag(lemma_3c::single_directed_path)),
        by_dag("lemma 4", "as printed", U, Dag(single_path)),
        by_dag("lemma 4", "for one minimal DAG", Min, Dag(single_path)),
        by_dag("lemma 4a", "paths share no node", Opt, DagAndFacts(lemma_4a::shrink_unless_disjoint_paths)),
        by_dag("lemma 4b", "one member certified", Opt, ClassAndFacts(|c, f| lemma_4b::one_member_unguarded(c, f).into())),
        by_dag("lemma 4d", "as printed", U, Dag(lemma_4d::detours)),
        by_dag("lemma 4d", "no indirect triangle detours", Opt, Dag(lemma_4d::without_indirect_triangles)),
        by_dag("lemma 4d", "no indirect collider detours", Min, Dag(lemma_4d::without_indirect_colliders)),
        by_dag("corollary 4e", "as printed, any true inputs", Opt, ClassAndFacts(corollary_4e::through_non_collider)),
        by_dag("lemma 5", "for one minimal DAG", Min, Class(|c| lemma_5::non_ancestry(c).into())),
        by_dag("lemma 5a", "for one minimal DAG", Min, Class(single_path_in_any_member)),
        by_class("lemma 6a", "one arrowhead absent", Opt, Class(|c| lemma_6a::one_arrowhead_absent(c, faithful(c)))),
        by_class("lemma 6a", "both arrowheads absent", Opt, Class(printed_edges)),
        by_class("corollary 6b", "any open path", Opt, Class(|c| corollary_6b::any_open_path(c, &by_4_or_printed_6a(c)))),
        by_class("corollary 6b", "no shielded non-collider", Opt, Class(|c| corollary_6b::no_shielded_non_collider(c, &by_4_or_printed_6a(c)))),
        by_class("corollary 6b", "repaired, any true inputs", CMin, ClassAndFacts(corollary_6b::base_path)),
    ]
}

fn by_dag(rule: &str, reading: &str, assuming: Assumption, lemma: Lemma) -> Reading {
    let (rule, reading) = (rule.into(), reading.into());
    Reading { lemma, found: RuleAudit { rule, reading, assuming, ..RuleAudit::default() } }
}

fn by_class(rule: &str, reading: &str, assuming: Assumption, lemma: Lemma) -> Reading {
    Reading { lemma, found: RuleAudit { per: Unit::Class, ..by_dag(rule, reading, assuming, lemma).found } }
}

impl Reading {
    fn in_table(self) -> Self {
        Self { found: RuleAudit { builds_table: true, ..self.found }, ..self }
    }
}

fn printed_chain_after_4_and_4d(dag: SmallDag) -> Facts {
    corollary_4e::through_non_collider(&DagClass::of(dag), &(single_path(dag) | lemma_4d::detours(dag)))
}

fn with_nothing_given(facts: Facts) -> Facts {
    Facts::dependences(facts.dependences.iter().filter(|q| q.given.is_empty()))
}

/// The paper verifies the edges of Corollary 6b "by Lemma 4 or 6a".
fn by_4_or_printed_6a(class: &DagClass) -> Facts {
    single_path_in_any_member(class) | printed_edges(class)
}
