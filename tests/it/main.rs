//! Tests of the library and the command through their public interfaces.

mod compare;
mod dagitty_read;
mod data;
mod drawing;
mod effect_criterion;
mod effect_estimates;
mod explain;
mod formats;
mod graphs;
mod results;
mod rules_command;
mod support;
