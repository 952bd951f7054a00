//! What several test modules need: seeded property tests, random graphs, and running the command.

use std::path::{Path, PathBuf};
use std::process::Command;

use bccd::data::{Dataset, RawCells, RawColumn, ReadOptions};
use bccd::graph::CausalGraph;
use bccd::remedy::{Problem, Setting};
use bccd::report::Dialect;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Graphs in which each pair has an arrow, and a bidirected edge, with these chances.
pub fn causal_graphs(nodes: usize, arrow: f64, bidirected: f64) -> impl Strategy<Value = CausalGraph> {
    let links = (prop::bool::weighted(arrow), prop::bool::weighted(bidirected));
    let order = Just((0..nodes).collect_vec()).prop_shuffle();
    (order, prop::collection::vec(links, nodes * (nodes - 1) / 2)).prop_map(move |(order, links)| {
        let pairs = order.into_iter().array_combinations().map(|[a, b]| (a, b)).zip(links).collect_vec();
        let directed = pairs.iter().filter(|pair| pair.1.0).map(|pair| pair.0);
        let bidirected = pairs.iter().filter(|pair| pair.1.1).map(|pair| pair.0);
        CausalGraph::new(nodes, directed, bidirected).unwrap()
    })
}

/// Every acyclic graph on these nodes, with or without bidirected edges.
pub fn all_causal_graphs(nodes: usize) -> Vec<CausalGraph> {
    let pairs = (0..nodes).array_combinations().map(|[a, b]| (a, b)).collect_vec();
    let graph = |kinds: Vec<u8>| {
        let links = || pairs.iter().copied().zip(&kinds);
        let directed = links().filter(|(_, kind)| *kind % 3 > 0);
        let directed = directed.map(|((a, b), kind)| if kind % 3 == 1 { (a, b) } else { (b, a) });
        CausalGraph::new(nodes, directed, links().filter(|(_, kind)| **kind >= 3).map(|link| link.0)).ok()
    };
    pairs.iter().map(|_| 0..6).multi_cartesian_product().filter_map(graph).collect()
}

pub fn dataset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets").join(name)
}

/// A scratch folder in which to run the command.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bccd"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// The standard output of a run that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The same for arguments that are parted by spaces.
    pub fn line(&self, line: &str) -> String {
        self.run(&line.split(' ').collect_vec())
    }

    /// The same as JSON.
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.line(&format!("{line} --format json"))).unwrap()
    }

    /// [`Self::refusal`] for such a line.
    pub fn refused(&self, line: &str) -> String {
        self.refusal(&line.split(' ').collect_vec())
    }

    /// The message of a run that must be refused.
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
        message
    }
}

/// A front end that spells options as the command does.
pub struct Flags;

impl Dialect for Flags {
    fn setting(&self, setting: Setting, value: Option<&str>) -> String {
        format!("--{setting}{}", value.map_or(String::new(), |value| format!(" {value}")))
    }
}

/// An error with its remedies.
pub fn said(problem: impl Problem) -> String {
    format!("{problem}; {}", <dyn Dialect>::advice(&Flags, &problem.remedies()).unwrap_or_default())
}

/// A dataset of these columns of text, with any regimes in the column `do`.
pub fn text_table<C: IntoIterator<Item: ToString>>(
    columns: impl IntoIterator<Item = (impl Into<String>, C)>,
) -> Dataset {
    let cells = |cells: C| RawCells::Text(cells.into_iter().map(|cell| Some(cell.to_string())).collect());
    let columns =
        columns.into_iter().map(|(name, column)| RawColumn { name: name.into(), cells: cells(column) });
    Dataset::of_text(columns.collect(), &ReadOptions::default()).unwrap().with_regimes("do").unwrap()
}
