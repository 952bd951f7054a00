//! `bccd compare`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::failure::Result;
use super::input::{graph_file, parse};

/// Score one graph against another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd compare result.json datasets/beach.dag.txt")]
pub struct Args {
    /// The graph to score: a result of `discover` or `resolve`, Tetrad's text, or dagitty's
    graph: PathBuf,

    /// The graph that is taken as true, in any of those formats
    reference: PathBuf,

    #[command(flatten)]
    answer: AnswerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[&self.graph, &self.reference])?;
        let [graph, reference] =
            [&self.graph, &self.reference].map(|path| parse(path, |text| graph_file(text)?.named()));
        out.emit(&crate::compare::compare(&graph?, &reference?)?)
    }
}
