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
use clap::{CommandFactory, Parser, Subcommand};

/// Finds what causes what in a table of observations, allowing for hidden common causes.
#[derive(Parser)]
#[command(name = "bccd", bin_name = "bccd", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command is the `Args` of its module.
macro_rules! commands {
    ($($command:ident: $module:ident),*) => {
        #[derive(Subcommand)]
        enum Command {
            $($command($module::Args),)*
            Completions(completions::Args),
        }

        impl Command {
            fn run(self) -> Result {
                match self {
                    $(Self::$command(args) => args.run(),)*
                    Self::Completions(args) => args.run(Cli::command()),
                }
            }
        }
    };
}

commands! {
    Discover: discover, Explain: explain, Effect: effect, Show: show, Compare: compare,
    Simulate: simulate, Plan: plan, Resolve: resolve, Check: check, Test: test, Learn: learn, Query: query,
    Rehearse: rehearse, Rules: rules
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
    let threads =
        if let Command::Discover(args) = &cli.command { args.threads.map(Into::into) } else { None };
    let outcome = progress::watch(threads, || cli.command.run()).unwrap_or_else(|error| Err(error.into()));
    progress::clear();
    match outcome {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("error: {}", error.0);
            2
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;
    use crate::remedy::Setting;
    use crate::report::Dialect;

    #[test]
    fn every_setting_that_a_remedy_can_name_is_a_flag() {
        let cli = Cli::command();
        let flags: Vec<_> = cli
            .get_subcommands()
            .flat_map(|command| command.get_arguments().filter_map(|flag| flag.get_long()))
            .collect();
        for &setting in Setting::VARIANTS {
            assert!(flags.contains(&&dialect::Flags.setting(setting, None)[2..]), "{setting}");
        }
    }
}
