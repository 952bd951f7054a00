//! The lemmas, a file each.

pub(crate) mod closure;
pub(crate) mod corollary_3a;
pub(crate) mod corollary_4e;
pub(crate) mod lemma_4;
pub(crate) mod lemma_4b;
pub(crate) mod lemma_5;
pub(crate) mod lemma_5a;
pub(crate) mod lemma_6a;
