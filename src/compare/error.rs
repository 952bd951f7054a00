//! Why two graphs cannot be compared.

use crate::data::UnknownNames;
use crate::remedy::Problem;
use crate::words::list;

/// Why two graphs cannot be compared. No option would help.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum CompareError {
    #[error("the reference lacks variables of the first graph: {0}")]
    NotInReference(#[from] UnknownNames),
    #[error("the first graph lacks {}; only a reference without circles may have further variables", list(.0))]
    OnlyInReference(Vec<String>),
}

impl Problem for CompareError {}
