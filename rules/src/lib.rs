//! The lemmas of BCCD.
