//! `bccd compare`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::render::{AnswerArgs, read_text};
use crate::formats::NamedGraph;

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
    pub fn run(self) -> Result<()> {
        self.answer.check(&[&self.graph, &self.reference])?;
        self.answer.emit(&crate::compare::compare(&read(&self.graph)?, &read(&self.reference)?)?)
    }
}

fn read(path: &Path) -> Result<NamedGraph> {
    NamedGraph::parse(&read_text(path)?).with_context(|| path.display().to_string())
}
