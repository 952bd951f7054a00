//! `bccd effect`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::failure::Result;
use super::input::{KnowledgeArgs, TableArgs, read, read_graph};
use crate::data::tidy;
use crate::effect::{Inquiry, Population, Question};
use crate::formats::GraphFile;

/// Estimate the total effect of one variable on another, and say what that rests on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd effect result.json datasets/beach.csv --of swimmers --on rescues")]
pub struct Args {
    /// A result of `bccd discover` or `bccd resolve`, or your own graph, such as `dag { Z -> X -> Y  Z -> Y }`
    #[arg(value_name = "GRAPH")]
    graph: PathBuf,

    /// The table that it was found from, or new rows with the same columns; - is standard input
    data: PathBuf,

    /// The cause
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    of: String,

    /// The outcome
    #[arg(long, value_name = "Y", allow_hyphen_values = true)]
    on: String,

    /// Adjust for exactly these columns, or for none if it is "", and check them against the graph
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    adjust: Option<Vec<String>>,

    /// Compare the other levels of X with this one [default: its first, in sorted order]
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    baseline: Option<String>,

    /// Give the effect in the rows that have this level of X, which need not be named if it is 1, yes or true
    #[arg(long, value_name = "LEVEL")]
    on_treated: Option<Option<String>>,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    table: TableArgs,

    #[command(flatten)]
    knowledge: KnowledgeArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let inputs = Vec::from_iter([&self.graph, &self.data].into_iter().chain(&self.knowledge.knowledge));
        let out = self.answer.check(&inputs)?;
        let question = Question {
            adjust: self.adjust,
            baseline: self.baseline,
            knowledge: self.knowledge.read()?,
            among: self.on_treated.map_or(Population::Everyone, Population::Treated),
            ..Question::new(&tidy(&self.of), &tidy(&self.on))
        };
        let inquiry = Inquiry::new(read_graph(&self.graph, GraphFile::premises)?, question)?;
        let data = inquiry.read(self.table.options(), |options| read(&self.data, &options))?;
        out.emit(&inquiry.answer(&data)?)
    }
}
