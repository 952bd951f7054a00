//! Tests of the library and the command through their public interfaces.

mod graphs;
mod support;
