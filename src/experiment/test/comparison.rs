//! What a comparison of two systems takes, and what it finds.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Variable};
use crate::experiment::notes::Note;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::Block;
use crate::experiment::{Assignment, Limits, Method, Model, Network, Starved, check};
use crate::graph::NamedEdges;
use crate::remedy::Notes;
use crate::stats::contingency::holm;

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
    /// The guaranteed bound is within epsilon or, where equations were compared, the estimated one.
    Equal,
    /// Neither is shown.
    #[default]
    Inconclusive,
}

/// What was compared of each variable, at like values of its causes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compared {
    /// Its whole distribution, at every value of its causes.
    #[default]
    Tables,
    /// Its mean and spread, or the chances of its levels, and how those move with each cause over the rows' range.
    Equations,
}

/// The result of comparing two systems.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-test/1")]
pub struct Comparison {
    /// The verdict.
    pub verdict: TestVerdict,
    /// What it rests on.
    #[serde(default)]
    pub compared: Compared,
    /// The variables of which only the bins were compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub binned: Vec<String>,
    /// The variables whose mechanism differs.
    pub variables: Vec<String>,
    /// The local tables that differ, the clearest first.
    pub differences: Vec<Difference>,
    /// With probability 1 - alpha, no intervention sets the systems further apart than this, in total variation.
    pub bound: Option<f64>,
    /// An approximate and tighter bound from posterior draws. Only small systems of tables have one. For equations it is
    /// the only bound, and is that which normal noise would give over the rows' range.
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

impl Comparison {
    /// Takes note that the check rejects the graph.
    pub(super) fn doubt_graph(&mut self, rejected_at: Vec<String>, ran_alike: bool) {
        self.notes.extend(check::warning(&rejected_at.into_iter().unique().collect_vec()));
        if !ran_alike {
            (self.differences, self.variables) = (Vec::new(), Vec::new());
            self.notes.push(Note::OtherPlans);
        } else if !self.differences.is_empty() {
            self.notes.push(Note::PlaceOnWrongGraph);
        }
    }

    /// Corrects the tests, each given as its block's position and its p-value, and notes the variables that changed.
    /// Returns the clearest rejection of each block, the clearest first.
    pub(super) fn reject<'a>(
        &mut self,
        tests: Vec<(usize, f64)>,
        variables: &[Variable],
        block: impl Fn(usize) -> &'a Block,
    ) -> Vec<(usize, f64)> {
        let (tested, p_values): (Vec<usize>, Vec<f64>) = tests.into_iter().unzip();
        self.tests = tested.len();
        let rejected = tested.into_iter().zip(holm(&p_values)).filter(|test| test.1 <= self.alpha);
        let rejected =
            rejected.sorted_by(|a, b| a.1.total_cmp(&b.1)).unique_by(|test| block(test.0)).collect_vec();
        self.variables =
            changed_variables(variables, &rejected.iter().map(|test| block(test.0)).collect_vec());
        rejected
    }
}

/// The last members of the blocks that differ. A changed mechanism also shifts the later members of its component,
/// given it, and those are left out.
fn changed_variables(variables: &[Variable], differing: &[&Block]) -> Vec<String> {
    let is_knock_on = |block: &Block| {
        let within = |other: &Block| other.members.iter().all(|v| block.members.contains(v));
        differing.iter().any(|other| other.last() != block.last() && within(other))
    };
    names(
        variables,
        &differing
            .iter()
            .filter(|block| !is_knock_on(block))
            .map(|block| block.last())
            .unique()
            .collect_vec(),
    )
}

/// A local table or an equation on which the systems disagree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// For an equation, the variables that were held alike.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// For an equation, how it differs, the clearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

/// One way in which an equation differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// What differs.
    pub of: Moment,
    /// For a chance, the level whose it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// If it is the response to a cause that differs, and not the average.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub along: Option<Along>,
    /// The second system's less the first's. For a spread, as a share of that of both together.
    pub difference: f64,
    /// A 95% interval, which does not allow for the search.
    pub interval: [f64; 2],
}

/// What can differ about a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Moment {
    /// A number's mean.
    Mean,
    /// Its mean distance from that.
    Spread,
    /// The chance of a level.
    Chance,
}

/// A response to one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields name the cause and its level")]
pub enum Along {
    /// For each unit of a number.
    Slope { variable: String },
    /// The rise of that slope from the number's low end to its high end.
    Bend { variable: String },
    /// For a level, against the first.
    Level { variable: String, level: String },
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
