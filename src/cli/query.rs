//! `bccd query`.

use std::path::PathBuf;

use itertools::Itertools;

use super::answer::AnswerArgs;
use super::failure::Result;
use super::input::parse;
use crate::experiment::{Model, Query};

/// Ask a learned model what happens if something is set
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd query model.json rescues --do ice_cream=few
  bccd query model.json rescues,litter --do discount=no --given holiday=yes")]
pub struct Args {
    /// A result of `bccd learn`, or equations of your own
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,

    /// The variables to ask about
    #[arg(value_name = "Y[,Z]")]
    outcomes: String,

    /// Set a variable to a level or a number; may be repeated
    #[arg(long = "do", value_name = "X=x")]
    set: Vec<String>,

    /// Condition on a variable's level or number; may be repeated
    #[arg(long, value_name = "W=w")]
    given: Vec<String>,

    #[command(flatten)]
    answer: AnswerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[&self.model])?;
        let model = parse(&self.model, Model::from_json)?;
        let assignments = |texts: &[String]| {
            texts.iter().map(|text| model.parse_assignments(text)).flatten_ok().try_collect()
        };
        let query = Query {
            outcomes: model.parse_names(&self.outcomes),
            set: assignments(&self.set)?,
            given: assignments(&self.given)?,
        };
        out.emit(&model.query(&query)?)
    }
}
