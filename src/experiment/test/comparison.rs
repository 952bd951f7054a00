//! What a comparison of two systems takes, and what it finds.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Variable};
use crate::experiment::{Assignment, Limits, Method, Model, Network, Starved};
use crate::graph::NamedEdges;
use crate::remedy::Notes;

/// What the first system is compared with.
#[derive(Clone, Copy, Debug)]
pub enum Reference<'a> {
    /// Experiments on a second system.
    Tables(&'a [Dataset]),
    /// A model that is known exactly. Its variables outside the graph count as hidden.
    Network(&'a Network),
    /// A learned model. Its own sampling error is allowed for.
    Model(&'a Model),
}

/// How to compare.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct TestOptions {
    /// The chance of a false "differ", and of a false "equal".
    pub alpha: f64,
    /// The total variation distance within which systems count as equal.
    pub epsilon: f64,
    /// Which rows count towards a local table.
    pub method: Method,
    /// Use only the graph's variables (Algorithm 2).
    pub unknown_graph: bool,
    /// With an unknown graph, the size of the largest sets to compare. The default is up to 3.
    pub max_component: Option<usize>,
    /// With an unknown graph, the most parents of a variable. Proving equality takes both bounds.
    pub max_parents: Option<usize>,
    /// The interventions that the bounds range over.
    pub limits: Limits,
    /// Whether to compute [`Comparison::estimated_bound`].
    pub estimate: bool,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            alpha: 0.05,
            epsilon: 0.1,
            method: Method::Pooled,
            unknown_graph: false,
            max_component: None,
            max_parents: None,
            limits: Limits::default(),
            estimate: true,
        }
    }
}

/// The three outcomes of a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestVerdict {
    /// Some mechanism differs.
    Differ,
    /// The guaranteed bound is within epsilon.
    Equal,
    /// Neither is shown.
    #[default]
    Inconclusive,
}

/// The result of comparing two systems.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-test/1")]
pub struct Comparison {
    /// The verdict.
    pub verdict: TestVerdict,
    /// The variables whose mechanism differs.
    pub variables: Vec<String>,
    /// The local tables that differ, the clearest first.
    pub differences: Vec<Difference>,
    /// With probability 1 - alpha, no intervention sets the systems further apart than this, in total variation.
    pub bound: Option<f64>,
    /// An approximate and tighter bound from posterior draws. Only small systems have one.
    pub estimated_bound: Option<f64>,
    /// If inconclusive: about how many rows of each system would prove equality, once no table is starved.
    pub rows_needed: Option<u64>,
    /// The tables with too few rows of either system.
    pub starved: Vec<Starved>,
    /// The rows of each system. A known model has none.
    pub rows: [usize; 2],
    /// The number of tests.
    pub tests: usize,
    /// The chance of a false "differ", and of a false "equal".
    pub alpha: f64,
    /// The distance within which systems count as equal.
    pub epsilon: f64,
    /// All the variables, sorted by name.
    pub names: Vec<String>,
    /// The graph that was assumed, if any.
    pub graph: Option<NamedEdges>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Comparison, "bccd-test/1");

/// A local table on which the systems disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The variable whose table it is.
    pub variable: String,
    /// The variables that were left free together, ending in `variable`.
    pub block: Vec<String>,
    /// The p-value, adjusted for all the tests.
    pub p: f64,
    /// What the probabilities in `rows` are of.
    pub outcomes: Vec<String>,
    /// The rows of the table that differ most clearly.
    pub rows: Vec<RowDifference>,
    /// What to set in order to see the first of them.
    pub experiment: Vec<Assignment>,
}

/// One row of a local table in both systems.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowDifference {
    /// The values that choose the row.
    pub given: Vec<Assignment>,
    /// The outcomes' frequencies in the first system.
    pub first: Vec<f64>,
    /// The same in the second.
    pub second: Vec<f64>,
    /// The samples behind each. A known model has none.
    pub samples: [u32; 2],
}

/// The rows that would shrink a bound on the squared Hellinger distance to what epsilon needs. It falls as 1/N.
pub(super) fn rows_needed(rows: [usize; 2], squared_hellinger: f64, epsilon: f64) -> Option<u64> {
    let have = rows.into_iter().filter(|&rows| rows > 0).min()? as f64;
    let needed = have * (squared_hellinger / (1.0 - (1.0 - epsilon * epsilon).sqrt())).max(1.0);
    let unit = 10f64.powf((needed.log10().floor() - 1.0).max(0.0));
    Some(((needed / unit).ceil() * unit) as u64)
}

/// The few rows that differ most clearly. `given` names the values that choose a row.
pub(super) fn clearest_rows(
    first: &[u32],
    second: Side<'_>,
    levels: usize,
    given: impl Fn(usize) -> Vec<Assignment>,
) -> Vec<RowDifference> {
    let frequencies = |counts: &[u32]| {
        let total: u32 = counts.iter().sum();
        (counts.iter().map(|&count| f64::from(count) / f64::from(total)).collect::<Vec<f64>>(), total)
    };
    let mut rows = Vec::new();
    for (row, counts) in first.chunks(levels).enumerate() {
        let (p, m) = frequencies(counts);
        let (q, n) = match second {
            Side::Counts(counts) => frequencies(&counts[row * levels..][..levels]),
            Side::Exact(law) => (law[row * levels..][..levels].to_vec(), 0),
        };
        let weight = 1.0 / (1.0 / f64::from(m) + if n > 0 { 1.0 / f64::from(n) } else { 0.0 });
        let score = weight * p.iter().zip(&q).map(|(p, q)| (p.sqrt() - q.sqrt()).powi(2)).sum::<f64>();
        rows.extend((score > 0.0).then_some((score, row, p, q, [m, n])));
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = rows.first().map_or(0.0, |row| row.0 / 5.0);
    let rows = rows.into_iter().take_while(|row| row.0 >= least).take(3);
    rows.map(|(_, row, first, second, samples)| RowDifference { given: given(row), first, second, samples })
        .collect()
}

/// The second system's side of one table.
#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    Counts(&'a [u32]),
    Exact(&'a [f64]),
}

/// Each joint value of these variables, in words.
pub(super) fn outcome_labels(variables: &[Variable], nodes: &[usize]) -> Vec<String> {
    let values = nodes.iter().map(|&v| &variables[v].levels).multi_cartesian_product();
    values.map(|levels| levels.into_iter().join(", ")).collect()
}
