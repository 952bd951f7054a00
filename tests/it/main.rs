//! Tests of the library and the command through their public interfaces.

mod bif;
mod compare;
mod dagitty_read;
mod data;
mod discover_command;
mod discover_knowledge;
mod discover_missing;
mod discovery;
mod drawing;
mod effect_criterion;
mod effect_estimates;
mod experiment_commands;
mod experiment_plans;
mod experiment_resolve;
mod experiment_testing;
mod experiment_theory;
mod explain;
mod formats;
mod graphs;
mod linear;
mod results;
mod rules_command;
mod stored;
mod support;
mod systems;
