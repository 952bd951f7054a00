//! `bccd explain`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::failure::Result;
use super::input::read_result;

/// Say what a result claims about two variables, how likely that is, and why
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd explain result.json ice_cream swimmers")]
pub struct Args {
    /// A result of `bccd discover`
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,

    /// One variable
    a: String,

    /// The other
    b: String,

    #[command(flatten)]
    answer: AnswerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[&self.result])?;
        out.emit(&crate::explain::explain(&read_result(&self.result)?, &self.a, &self.b)?)
    }
}
