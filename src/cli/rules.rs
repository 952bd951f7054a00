//! `bccd rules`.

use super::failure::Result;
mod audit;
mod statements;

/// Show what a small DAG entails and why, or audit the rules that say so
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Statements(statements::Args),
    Audit(audit::Args),
}

impl Args {
    pub fn run(self) -> Result {
        match self.command {
            Command::Statements(args) => args.run(),
            Command::Audit(args) => args.run(),
        }
    }
}
