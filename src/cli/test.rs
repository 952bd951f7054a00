//! `bccd test`.

use std::path::PathBuf;

use itertools::Itertools;

use super::answer::AnswerArgs;
use super::experiment::{GraphArgs, LimitArgs, read_network};
use super::failure::Result;
use super::input::parse;
use super::output::has_extension;
use crate::experiment::{self, Method, Model, Reference, TestOptions};

/// Test whether two systems, or a system and a model, respond alike to every intervention
///
/// The verdict is that they differ, and where; that they are equal within epsilon, when a bound proves it; or
/// inconclusive, with the rows still needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd test graph.json this_year.csv last_year.csv
  bccd test graph.json experiments.csv --model beach.bif --hide heat")]
#[command(override_usage = "bccd test [OPTIONS] <GRAPH> <FIRST.csv> <SECOND.csv|--model <MODEL>>")]
#[command(group = clap::ArgGroup::new("reference").required(true).args(["second", "model"]))]
pub struct Args {
    /// Compare with this model: a network in BIF, equations in JSON, or a result of `bccd learn`
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,

    /// The network's hidden variables. Those that GRAPH lacks are hidden anyway
    #[arg(long, value_name = "U,V", value_delimiter = ',')]
    hide: Vec<String>,

    /// The total variation distance within which systems count as equal
    #[arg(long, value_name = "E", default_value_t = TestOptions::default().epsilon)]
    epsilon: f64,

    /// The chance of a false "differ", and of a false "equal"
    #[arg(long, value_name = "A", default_value_t = TestOptions::default().alpha)]
    alpha: f64,

    /// Which rows count towards a local table
    #[arg(long, value_enum, default_value_t)]
    method: Method,

    /// Use only GRAPH's variables, and compare every small set of them (Algorithm 2)
    #[arg(long, conflicts_with = "method")]
    unknown_graph: bool,

    /// The most variables that hidden causes tie together [default: up to 3]
    #[arg(long, value_name = "L", requires = "unknown_graph")]
    max_component: Option<usize>,

    /// The most parents of a variable. Proving equality takes both bounds
    #[arg(long, value_name = "D", requires = "unknown_graph")]
    max_parents: Option<usize>,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    graph: GraphArgs,

    /// Experiments on the first system
    #[arg(value_name = "FIRST.csv", help_heading = None)]
    first: PathBuf,

    /// Experiments on the second, best under the same plan
    #[arg(value_name = "SECOND.csv", help_heading = None)]
    second: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let paths = [&self.first].into_iter().chain(&self.second).cloned().collect_vec();
        let out = self.answer.check(&self.graph.inputs(paths.iter().chain(&self.model)))?;
        let options = TestOptions {
            alpha: self.alpha,
            epsilon: self.epsilon,
            method: self.method,
            unknown_graph: self.unknown_graph,
            max_component: self.max_component,
            max_parents: self.max_parents,
            limits: self.limits.limits(),
            estimate: true,
        };
        let (graph, tables) = (self.graph.read()?, self.graph.tables(&paths)?);
        let graph = if self.unknown_graph { graph.without_edges() } else { graph.hypothesis()? };
        let (first, second) = tables.split_at(1);
        let reference = match &self.model {
            Some(path) if has_extension(path, "json") => Reference::Model(&parse(path, Model::from_json)?),
            Some(path) => Reference::Network(&read_network(path, &self.hide)?),
            None => Reference::Tables(second),
        };
        out.emit(&experiment::test(&graph, first, reference, &options)?)
    }
}
