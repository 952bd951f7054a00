//! How two graphs were made comparable.

use crate::remedy::Problem;
use crate::words::list;

const BY_PAG: &str = "is a causal graph, and is compared by its PAG: all that observation can reveal.";

#[derive(derive_more::Display)]
pub(super) enum CompareNote {
    #[display("Taken as hidden: {}.", list(_0))]
    Hidden(Vec<String>),
    #[display("Both are causal graphs, and are compared as MAGs.")]
    AsMags,
    #[display("The first graph {BY_PAG}")]
    FirstByPag,
    #[display("The reference {BY_PAG}")]
    ReferenceByPag,
}

impl Problem for CompareNote {}
