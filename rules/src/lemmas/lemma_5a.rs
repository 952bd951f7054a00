//! Lemma 5a: what can be read from one DAG of the class holds for all of them. Needs CMin.

use crate::fact::Inference;
use crate::graph::{DagClass, SmallDag};

pub(crate) fn in_any_member(class: &DagClass, lemma: fn(SmallDag) -> Vec<Inference>) -> Vec<Inference> {
    class.members.iter().copied().flat_map(lemma).collect()
}
