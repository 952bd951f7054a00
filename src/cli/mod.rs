//! The command line: a file per command, which parses, calls the library and prints.

mod answer;
mod check;
mod compare;
mod completions;
mod dialect;
mod discover;
mod effect;
mod experiment;
mod explain;
mod failure;
mod input;
mod learn;
mod output;
mod plan;
mod progress;
mod query;
mod rehearse;
mod render;
mod resolve;
mod rules;
mod show;
mod simulate;
mod test;

use std::ffi::OsString;

use self::failure::Result;
use clap::{Parser, Subcommand};

/// Finds what causes what in a table of observations, allowing for hidden common causes.
#[derive(Parser)]
#[command(name = "bccd", bin_name = "bccd", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Discover(discover::Args),
    Explain(explain::Args),
    Effect(effect::Args),
    Show(show::Args),
    Compare(compare::Args),
    Simulate(simulate::Args),
    Plan(plan::Args),
    Resolve(resolve::Args),
    Check(check::Args),
    Test(test::Args),
    Learn(learn::Args),
    Query(query::Args),
    Rehearse(rehearse::Args),
    Rules(rules::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result {
        match self {
            Self::Discover(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Effect(args) => args.run(),
            Self::Show(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Completions(args) => args.run(),
            Self::Simulate(args) => args.run(),
            Self::Plan(args) => args.run(),
            Self::Resolve(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Learn(args) => args.run(),
            Self::Query(args) => args.run(),
            Self::Rehearse(args) => args.run(),
            Self::Rules(args) => args.run(),
        }
    }
}

/// Runs the command with these arguments, the first being the program's name, and returns the exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            // With the terminal gone, there is nobody left to tell.
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    match cli.command.run() {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("error: {}", error.0);
            2
        }
    }
}
