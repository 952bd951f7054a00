//! Why a table cannot be used.

/// A fault in a table, with its place.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DataError(pub(super) String);
