//! `bccd rehearse`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::{LimitArgs, read_network};
use super::failure::Result;
use crate::experiment::{self, StudyOptions};

/// Run a whole study on a known model, and score it against the truth
///
/// It observes, discovers, plans and resolves until the graph is settled, learns a model, and tests fresh
/// experiments against it. Vary --rows to size a real study.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd rehearse beach.bif --hide heat --rows 20000")]
pub struct Args {
    /// A discrete network in BIF, or equations in JSON
    #[arg(value_name = "MODEL")]
    model: PathBuf,

    /// Hide these variables from the study
    #[arg(long, value_name = "U,V", value_delimiter = ',')]
    hide: Vec<String>,

    /// The rows of each step
    #[arg(long, value_name = "N", default_value_t = StudyOptions::default().rows)]
    rows: usize,

    /// The rows of the first step, which only observes [default: as --rows]
    #[arg(long, value_name = "N")]
    observed_rows: Option<usize>,

    /// The most rounds of resolving
    #[arg(long, value_name = "N", default_value_t = StudyOptions::default().max_rounds)]
    max_rounds: usize,

    /// The distance within which the last step counts the system as equal to the learned model
    #[arg(long, value_name = "E", default_value_t = StudyOptions::default().epsilon)]
    epsilon: f64,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = StudyOptions::default().seed)]
    seed: u64,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    answer: AnswerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[&self.model])?;
        let Self { rows, observed_rows, max_rounds, epsilon, seed, .. } = self;
        let options =
            StudyOptions { rows, observed_rows, max_rounds, limits: self.limits.limits(), epsilon, seed };
        out.emit(&experiment::rehearse(&read_network(&self.model, &self.hide)?, &options)?)
    }
}
