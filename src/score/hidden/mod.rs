//! Data with hidden factors filled in, so that graphs over them can be scored like any other.
//!
//! Each is fitted by EM to the families that it is in. The score of a DAG on the filled data, plus a
//! correction, approximates that on the observed data (Cheeseman and Stutz 1996).

mod classes;
mod factor;
