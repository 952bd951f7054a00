//! The lemmas, a file each, in the forms that survive the audit. Where a reading of the printed text does not,
//! it stands beside the sound form, marked "Unsound", so that the audit can show why.
//!
//! G is the scored DAG and M the true MAG. sep(X,Y|Z) says that Z d-separates X and Y in G, and dep(X,Y|Z) that
//! Z does not m-separate them in M. What a lemma needs of G (U, Min or CMin) is defined at
//! [`Assumption`](crate::audit::Assumption).
//!
//! The lemmas that build the table return each conclusion with its premises. The others add no statement to
//! it, are run only by the audit, and return bare conclusions. Lemma 5b describes a construction and has no code.

pub(crate) mod closure;
pub(crate) mod corollary_3a;
pub(crate) mod corollary_4c;
pub(crate) mod corollary_4e;
pub(crate) mod corollary_6b;
pub(crate) mod lemma_3;
pub(crate) mod lemma_3b;
pub(crate) mod lemma_3c;
pub(crate) mod lemma_4;
pub(crate) mod lemma_4a;
pub(crate) mod lemma_4b;
pub(crate) mod lemma_4d;
pub(crate) mod lemma_5;
pub(crate) mod lemma_5a;
pub(crate) mod lemma_6a;
pub(crate) mod lemma_6c;
