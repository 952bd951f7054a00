//! Several lemmas run together, for the readings that take their premises from other lemmas.

use super::universe::Universe;
use crate::fact::Facts;
use crate::graph::{DagClass, SmallDag};
use crate::lemmas::*;
use crate::statement::StatementSet;

pub(super) type Recursive = fn(&DagClass, &Facts) -> Facts;

/// The sound lemmas that make dependences from dependences, other than Corollary 6b.
pub(super) const ON_DEPENDENCES: [Recursive; 4] = [
    lemma_4a::shrink,
    corollary_4c::minimal_dependence,
    |class, known| corollary_4e::chain(class, known).into(),
    lemma_6c::exchange,
];

/// Every dependence that the sound lemmas give. Lemmas 3, 3b and 3c are special cases of Lemma 4.
pub(super) fn sound_dependences(class: &DagClass) -> Facts {
    let lemmas = [&ON_DEPENDENCES[..], &[corollary_6b::base_path]].concat();
    fixed_point(class, graphical_dependences(class), &lemmas)
}

/// The dependences that are read from the graph alone.
pub(super) fn graphical_dependences(class: &DagClass) -> Facts {
    single_path_in_any_member(class)
        | lemma_5a::facts_in_any_member(class, lemma_4d::detours)
        | lemma_6a::safe_edge_with_tails(class, faithful(class))
}

pub(super) fn fixed_point(class: &DagClass, mut known: Facts, lemmas: &[Recursive]) -> Facts {
    loop {
        let grown = lemmas.iter().fold(known, |known, lemma| known | lemma(class, &known));
        if grown == known {
            return known;
        }
        known = grown;
    }
}

pub(super) fn single_path(dag: SmallDag) -> Facts {
    lemma_4::single_path(dag).into()
}

pub(super) fn single_path_in_any_member(class: &DagClass) -> Facts {
    lemma_5a::facts_in_any_member(class, single_path)
}

/// Lemma 6a in the best reading of its printed text.
pub(super) fn printed_edges(class: &DagClass) -> Facts {
    lemma_6a::ignoring_the_given(class, faithful(class))
}

/// The statements that would hold if the class were the truth.
pub(super) fn faithful(class: &DagClass) -> StatementSet {
    Universe::of(class.dag.len()).class_of(class).truths.statements
}
