//! Tests of the library and the command through their public interfaces.

mod dagitty_read;
mod graphs;
mod rules_command;
mod support;
