//! What discovery returns, and the JSON file that stores it.

use serde::{Deserialize, Serialize};

use super::model::{ColumnModel, Relation};
use crate::data::{MissingCells, Reading, SetAside, Variable};
use crate::graph::Mark;
use crate::remedy::Notes;

/// Four places are more than the sampling supports, and keep the files short.
pub(super) fn rounded(p: f64) -> f64 {
    (p * 1e4).round() / 1e4
}

/// A PAG with its probabilities and reasons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-result/1")]
pub struct Discovery {
    /// The variables, sorted by name. Node `i` of every graph is the `i`-th.
    pub variables: Vec<Variable>,
    /// The PAG's edges, with any further marks that knowledge, experiments or time decide.
    pub edges: Vec<Edge>,
    /// Causal statements, the most probable first.
    #[serde(default)]
    pub statements: Vec<Finding>,
    /// False if a time limit or an interrupt cut the run short.
    pub complete: bool,
    /// The number of rows analysed.
    #[serde(default)]
    pub rows: usize,
    /// The variables that were set in some of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    /// The conditions whose targets were not given, each with what it acts on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contexts: Vec<Context>,
    /// How the rows were grouped, if they were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<Grouping>,
    /// How they were placed in time, if they were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Timing>,
    /// Whether selection was allowed for. A cause is then one of its effect or of the selection.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub selection: bool,
    /// How the result was found.
    #[serde(default)]
    pub method: Diagnostics,
    /// What the result takes for granted, in words.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// What else the reader should know about this run, in words.
    #[serde(flatten)]
    pub notes: Notes,
    /// The columns that are no variables.
    #[serde(default)]
    pub set_aside: Vec<SetAside>,
    /// The columns that have missing cells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<MissingCells>,
    /// What the user said about the table's layout, so that it can be read again in the same way.
    #[serde(default, skip_serializing_if = "Reading::is_empty")]
    pub reading: Reading,
    /// How each variable entered the score, in their order. Empty if the score was not built from a table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<ColumnModel>,
    /// The shape of each edge's relation, where there are rows enough to show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<Relation>,
    /// Pairs without an edge: all of them in a small table, and the doubtful or nearby ones in a large one.
    #[serde(default)]
    pub non_edges: Vec<NonEdge>,
    /// The local evidence and the deductions from it. Premises come before their conclusions.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// The background knowledge that was obeyed, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub knowledge: Option<KnowledgeRecord>,
    /// Causal graphs drawn from the posterior, each of equal weight. Empty without refinement.
    #[serde(default)]
    pub samples: Vec<Sample>,
}

/// The groups of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    /// The columns that name them.
    pub columns: Vec<String>,
    /// Their number.
    pub count: usize,
    /// The variables that are constant in each, and count once for each.
    pub constant: Vec<String>,
    /// Whether each was given its own levels. Series of two steps are too short for that.
    pub has_levels: bool,
}

/// The time of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The columns that give it. Without any, the order of the rows does.
    pub columns: Vec<String>,
    /// The length of a step in words, unless each row counts as one.
    pub step: Option<String>,
    /// The variables reach so many steps back.
    pub lags: usize,
    /// Whether a trend was taken out.
    pub has_trend: bool,
    /// The lengths in steps of the seasons that were.
    pub seasons: Vec<f64>,
    /// Whether the mean of all series at each step was, in place of those.
    pub has_step_levels: bool,
    /// The rows that had enough of a past.
    pub rows_used: usize,
}

/// A variable that was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its name.
    pub variable: String,
    /// The rows in which it was.
    pub rows: usize,
}

/// A condition, such as a drug or a site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Context {
    /// Its label.
    pub name: String,
    /// Its rows.
    pub rows: usize,
    /// The variables that it may act on directly, the clearest first.
    pub acts_on: Vec<Action>,
}

/// A context's direct action on a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// The variable.
    pub variable: String,
    /// The probability that the context changes its mechanism.
    pub p: f64,
    /// Their dependence given the variable's other causes, on the scale of a correlation.
    pub strength: f64,
}

/// The settings and diagnostics of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// The name of the score.
    pub score: String,
    /// The seed of every random choice.
    pub seed: u64,
    /// Present when the probabilities come from sampled graphs, not from local evidence alone.
    pub sampling: Option<Sampling>,
}

/// How the sampling went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// The number of independent chains.
    pub chains: usize,
    /// The number of graphs behind each probability.
    pub graphs: usize,
    /// The share of edge ends on which two groups of chains differ, a gap in probability counting by its square.
    pub disagreement: f64,
    /// Whether the disagreement is small enough to trust the probabilities.
    pub converged: bool,
}

/// An edge of the PAG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// The end whose name sorts first.
    pub a: String,
    /// The other end.
    pub b: String,
    /// The mark at `a`.
    pub mark_a: Mark,
    /// The mark at `b`.
    pub mark_b: Mark,
    /// The probability that the two are adjacent.
    pub p_adjacent: f64,
    /// The probability of each mark at `a`; they sum to `p_adjacent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p_mark_a: Option<MarkProbabilities>,
    /// The same at `b`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p_mark_b: Option<MarkProbabilities>,
    /// What backs the mark at `a`.
    #[serde(default)]
    pub basis_a: Basis,
    /// What backs the mark at `b`.
    #[serde(default)]
    pub basis_b: Basis,
}

/// The probabilities that an edge is present with each mark at one end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MarkProbabilities {
    /// Of a tail.
    pub tail: f64,
    /// Of an arrowhead.
    pub arrow: f64,
    /// Of a circle.
    pub circle: f64,
}

impl MarkProbabilities {
    /// The probability of this mark.
    pub fn of(&self, mark: Mark) -> f64 {
        [self.tail, self.arrow, self.circle][mark as usize]
    }
}

/// What backs a mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Nothing decides it: a circle.
    #[default]
    Undecided,
    /// Local evidence, or a deduction from it, says the same.
    Evidence,
    /// Only the graphs sampled over all variables support it.
    Samples,
    /// Making the graph a legal PAG added this mark, or removed one that local evidence gave.
    Completion,
    /// The PAG has a circle here, and background knowledge decides it.
    Knowledge,
    /// The PAG has a circle here, and the experiments or the contexts decide it.
    Experiment,
    /// The PAG has a circle here. Nothing causes its past, and an edge holds at every step, which decides it.
    Time,
}

/// The kinds of logical causal statement. Cause means ancestor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// `from` causes `to[0]`.
    Cause,
    /// `from` does not cause `to[0]`.
    NotCause,
    /// `from` causes `to[0]` or `to[1]`, or both.
    CauseEither,
}

/// A claim about ancestry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// What is claimed.
    pub kind: Kind,
    /// The would-be cause.
    pub from: String,
    /// The would-be effect, or two of them.
    pub to: Vec<String>,
}

/// A claim with its probability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What is claimed.
    #[serde(flatten)]
    pub claim: Claim,
    /// Its probability. At a circle it largely reflects the prior.
    pub p: f64,
    /// What `p` was pooled from. Absent without refinement, and where knowledge decides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opinions: Option<Opinions>,
    /// For the statement of a tail or an arrowhead, the best graph that was found in which it is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rival: Option<Rival>,
    /// The index in [`Discovery::evidence`] of the local evidence for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<usize>,
    /// The index there of local evidence for its opposite: here the two sources disagree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opposed_by: Option<usize>,
}

/// A graph in which a claim is false, set against the best in which it holds. Both obey the knowledge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    /// The edges that only the rival has.
    pub adds: Sample,
    /// The edges that only the other has.
    pub drops: Sample,
    /// The natural logarithm of the posterior odds against the rival.
    pub log_odds: f64,
    /// Where the data tell most against it, if any one pair does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tell: Option<Tell>,
}

/// An independence that holds in only one of two graphs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tell {
    /// One of the pair.
    pub a: String,
    /// The other.
    pub b: String,
    /// The variables that are held fixed.
    pub given: Vec<String>,
    /// The log Bayes factor for their dependence. If it is positive the rival makes them independent, and else it
    /// fails to.
    pub dependence: f64,
}

/// The probability that each of three sources gives a claim. Lemmas that decide nothing give one half.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opinions {
    /// The sampled graphs.
    pub samples: f64,
    /// The lemmas on small sets of variables.
    pub local: f64,
    /// The lemmas on each search's optimal uDAG over all variables.
    pub global: f64,
}

/// One step of the ranked logic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// What it concludes.
    #[serde(flatten)]
    pub claim: Claim,
    /// Its local probability; for a deduction, that of the weakest premise.
    pub weight: f64,
    /// Where it comes from.
    #[serde(flatten)]
    pub source: Source,
    /// Empty if it stands. Otherwise it lost a conflict to the stronger steps with these indices.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_to: Vec<usize>,
}

/// Where a step of the logic comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Source {
    /// The posterior over DAGs on a few variables.
    Scored {
        /// The variables scored.
        variables: Vec<String>,
        /// The arrows of the likeliest DAG that entails the claim, as positions in `variables`.
        dag: Vec<(u8, u8)>,
        /// The rule by which that DAG, as an optimal uDAG, entails it.
        rule: String,
    },
    /// Earlier steps.
    Deduced {
        /// The law that was applied.
        rule: Law,
        /// The indices of the steps that it was applied to, in the law's order.
        premises: Vec<usize>,
    },
    /// The user's background knowledge.
    Knowledge,
    /// Nothing causes its past.
    Time,
}

/// The laws of ancestry that deductions use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Law {
    /// A causes B, so B does not cause A.
    Acyclicity,
    /// A causes B and B causes C, so A causes C.
    Transitivity,
    /// A causes B or C, and A does not cause C, so A causes B.
    Elimination,
    /// A causes B and A does not cause C, so B does not cause C;
    /// or B causes C and A does not cause C, so A does not cause B.
    Contraposition,
}

/// A pair without an edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NonEdge {
    /// The end whose name sorts first.
    pub a: String,
    /// The other end.
    pub b: String,
    /// The probability that the two are adjacent after all.
    pub p_adjacent: f64,
    /// How far the data support the absence.
    pub verdict: Absence,
    /// A minimal set that separates them in the PAG. In a time series it has their parents too.
    pub separator: Vec<String>,
    /// A 95% upper bound on their dependence given the separator, on the scale of a correlation.
    pub largest_effect: f64,
}

/// How far the data support the absence of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    /// The data rule out all but a weak dependence.
    Independent,
    /// The data show no dependence, but could have missed a sizeable one.
    TooLittleData,
    /// The edge is fairly likely, though less so than its absence.
    NearMiss,
    /// The run was cut short before it had looked at every pair.
    Unknown,
}

/// Background knowledge as a result stores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnowledgeRecord {
    /// The knowledge as the text of a knowledge file that names only this result's variables.
    pub text: String,
    /// The pieces of it that the data strongly contradict, in words.
    pub contradicted: Vec<String>,
}

/// A sampled causal graph, or some edges of one. Nodes are positions in [`Discovery::variables`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    /// Its arrows, as (cause, effect).
    pub directed: Vec<(usize, usize)>,
    /// Its bidirected edges.
    pub bidirected: Vec<(usize, usize)>,
    /// The pairs that selection joins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undirected: Vec<(usize, usize)>,
}
