//! `bccd effect`.

use std::path::PathBuf;

use anyhow::Result;

use super::input::TableArgs;
use super::render::{AnswerArgs, read_result};
use crate::effect::effect_from_file;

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
    pub fn run(self) -> Result<()> {
        self.answer.check(&[&self.result, &self.data])?;
        let result = read_result(&self.result)?;
        self.answer.emit(&effect_from_file(&result, &self.data, &self.table.options(), &self.of, &self.on)?)
    }
}
