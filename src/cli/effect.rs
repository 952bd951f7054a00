//! `bccd effect`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::failure::Result;
use super::input::{TableArgs, read, read_result};
use crate::effect::{effect, reading};

/// Say whether the graph identifies the total effect of one variable on another, and estimate it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd effect result.json datasets/beach.csv --of swimmers --on rescues")]
pub struct Args {
    /// A result of `bccd discover`
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,

    /// The table that it was found from, or new rows with the same columns; - is standard input
    data: PathBuf,

    /// The cause
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    of: String,

    /// The outcome
    #[arg(long, value_name = "Y", allow_hyphen_values = true)]
    on: String,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    table: TableArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[&self.result, &self.data])?;
        let result = read_result(&self.result)?;
        let data = read(&self.data, &reading(&result, &self.of, &self.on, self.table.options())?)?;
        out.emit(&effect(&result, &data, &self.of, &self.on)?)
    }
}
