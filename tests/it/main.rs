//! Tests of the library and the command through their public interfaces.

mod bif;
mod compare;
mod dagitty_read;
mod data;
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
mod results;
mod rules_command;
mod support;
mod systems;
