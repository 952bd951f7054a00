//! Lemma 5a: what can be read from one DAG of the class holds for all of them. Needs CMin.

use crate::fact::{Facts, Inference};
use crate::graph::{DagClass, SmallDag};

pub(crate) fn in_any_member(class: &DagClass, lemma: fn(SmallDag) -> Vec<Inference>) -> Vec<Inference> {
    class.members.iter().copied().flat_map(lemma).collect()
}

/// The same, for a lemma that gives no premises.
pub(crate) fn facts_in_any_member(class: &DagClass, lemma: fn(SmallDag) -> Facts) -> Facts {
    class.members.iter().fold(Facts::default(), |facts, &member| facts | lemma(member))
}
