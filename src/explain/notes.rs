//! The sentences that an explanation stores.

use derive_more::Display;
use itertools::Itertools;

use crate::data::Pieces;
use crate::discover::{Claim, ColumnModel, Law, MarkProbabilities, Opinions, Tell};
use crate::words::{list, probability};

const BOUND: &str = "on the scale of a correlation (a 95% bound)";
const DECIDED: &str = "The data alone leave a circle here. Your knowledge decides it";

/// A title, a meaning or a claim, by the names of the pair.
#[derive(Display)]
pub(super) enum Heading<'a> {
    #[display("{_0} and {_1} have no edge")]
    NoEdge(&'a str, &'a str),
    #[display(
        "The graph says that neither is a direct cause of the other, and that no hidden cause acts directly on both."
    )]
    NoEdgeMeans,
    #[display("That says nothing about them: the run did not finish.")]
    UnknownMeans,
    #[display("Whether {_0} and {_1} are adjacent is unknown")]
    MaybeAdjacent(&'a str, &'a str),
    #[display("{_0} causes {_1}, and they share no hidden cause.")]
    VisibleArrow(&'a str, &'a str),
    #[display("{_0} causes {_1}. They may share a hidden cause as well.")]
    InvisibleArrow(&'a str, &'a str),
    #[display("Neither of {_0} and {_1} causes the other: they share a hidden cause.")]
    Bidirected(&'a str, &'a str),
    #[display("{_1} does not cause {_0}. Either {_0} causes {_1}, or they share a hidden cause, or both.")]
    HalfOpen(&'a str, &'a str),
    #[display("{_0} may cause {_1}, {_1} may cause {_0}, or they may share a hidden cause.")]
    Open(&'a str, &'a str),
    #[display("{_0} causes {_1}, or {_1} causes {_0}. By your knowledge they share no hidden cause.")]
    EitherWay(&'a str, &'a str),
    #[display(
        "Both {_0} and {_1} affect which rows were recorded. Whether either also causes the other is unknown."
    )]
    Undirected(&'a str, &'a str),
    #[display("{_0} causes {_1}, or affects which rows were recorded.")]
    ArrowOrSelection(&'a str, &'a str),
    #[display(
        "{_0} may cause {_1}, {_1} may cause {_0}, they may share a hidden cause, or selection may join them."
    )]
    OpenOrSelection(&'a str, &'a str),
    #[display("Tail at {_0}: {_0} causes {_1} or the selection")]
    TailOrSelection(&'a str, &'a str),
    #[display("{_0} causes {_1} indirectly, or causes the selection")]
    AncestorOrSelection(&'a str, &'a str),
    #[display("That is about these two steps only. At other lags the two series are joined: {}.", _0.join(", "))]
    OtherLags(Vec<String>),
    #[display("{_0} and {_1} are adjacent")]
    Adjacent(&'a str, &'a str),
    #[display("{_0} and {_1} are not adjacent")]
    NotAdjacent(&'a str, &'a str),
    #[display("Tail at {_0}: {_0} causes {_1}")]
    Tail(&'a str, &'a str),
    #[display("Arrowhead at {_0}: {_0} does not cause {_1}")]
    Arrowhead(&'a str, &'a str),
    #[display("Circle at {_0}: whether {_0} causes {_1} is open")]
    Circle(&'a str, &'a str),
    #[display("{_0} causes {_1}, indirectly")]
    Ancestor(&'a str, &'a str),
    #[display("{_0} does not cause {_1}")]
    NoAncestor(&'a str, &'a str),
    #[display("Whether {_0} causes {_1} indirectly is open")]
    MaybeAncestor(&'a str, &'a str),
}

/// What speaks for a claim or against it.
#[derive(Display)]
pub(super) enum Remark<'a> {
    #[display("No set of the other variables explains their dependence away.")]
    Inseparable,
    #[display("The values of {} were scored as {}, and those of {} as {}.", _0.name, _0.scale, _1.name, _1.scale)]
    Scales(&'a ColumnModel, &'a ColumnModel),
    #[display("The values of both were scored as {}.", _0.scale)]
    OneScale(&'a ColumnModel),
    #[display(
        "Their relation bends: {_0} was fitted with a curve in {_1}. That is not taken as a sign of its direction."
    )]
    Curve(&'a str, &'a str),
    #[display("{_1} and {_2} interact: how {_0} varies with one depends on the other.")]
    Interaction(&'a str, &'a str, &'a str),
    #[display("The spread of {_0} varies with {_1}, though its mean does not.")]
    Spread(&'a str, &'a str),
    #[display("{_0} was computed from {}: a product of their powers gives it to its last digit.", list(*_1))]
    Computed(&'a str, &'a [String]),
    #[display("{_0} is nearly a function of {}, with under 1% of its variance left. That holds whichever is the cause.", list(*_1))]
    Function(&'a str, &'a [String]),
    #[display("In the graph, {_0} and {_1} are independent: the separating set is empty.")]
    Independent(&'a str, &'a str),
    #[display("In the graph, {_0} and {_1} are independent{}: that is the separating set.", given(_2))]
    Separated(&'a str, &'a str, Vec<String>),
    #[display("The data rule out a remaining dependence above {_0:.2} {BOUND}.")]
    RuledOut(f64),
    #[display("There are too little data to say: a dependence of up to {_0:.2} {BOUND} could remain.")]
    TooLittleData(f64),
    #[display("The edge just missed: a dependence of up to {_0:.2} {BOUND} could remain.")]
    NearMiss(f64),
    #[display("The run was cut short, and may not have looked at this pair. Run it again with more time.")]
    Unexamined,
    #[display("Suppose that {contrary}. The best such graph that was found {change}. {verdict}.")]
    Rival { contrary: String, change: String, verdict: String },
    #[display(
        "That graph makes {} and {} independent{}, but the data favour a dependence by {_1} to 1.",
        _0.a, _0.b, given(&_0.given)
    )]
    RivalSeparates(&'a Tell, String),
    #[display(
        "That graph leaves {} and {} dependent{}, but the data favour independence by {_1} to 1.",
        _0.a, _0.b, given(&_0.given)
    )]
    RivalJoins(&'a Tell, String),
    #[display(
        "{DECIDED}: {_0}. Since {_2} does not cause {_1}, only an effect of {_1} can explain the edge."
    )]
    NoHiddenCause(Pieces, &'a str, &'a str),
    #[display(
        "Observation alone leaves a circle here. The experiments decide it: when {_0} was set, {_1} {}.",
        if *_2 { "responded" } else { "did not respond" }
    )]
    Response(&'a str, &'a str, bool),
    #[display(
        "Observation alone leaves a circle here. It follows from what did and did not change in the experiments or contexts."
    )]
    ByConditions,
    #[display(
        "The independences within these steps leave a circle here. It is decided because nothing causes its past, and \
         every edge also holds one step earlier."
    )]
    ByTime,
    #[display("{_0} comes after {_1}.")]
    Later(&'a str, &'a str),
    #[display("The graph has the path {_0}.")]
    Path(String),
    #[display("The path {_0} would carry an effect if its circles were settled that way.")]
    PossiblePath(String),
    #[display("No path of the graph could carry an effect from {_0} to {_1}.")]
    NoPath(&'a str, &'a str),
    #[display(
        "Only the graphs sampled over all variables support this mark: no small set of variables shows it."
    )]
    SamplesOnly,
    #[display("No local evidence shows this mark. It was added to make the other marks a legal PAG.")]
    Completion,
    #[display(
        "Probabilities of the marks here: tail {}, arrowhead {}, circle {}.",
        probability(_0.tail), probability(_0.arrow), probability(_0.circle)
    )]
    Sampled(MarkProbabilities),
    #[display(
        "Its probability is a weighted mean of {} from the sampled graphs, {} from the lemmas on small sets, and {} \
         from the lemmas on the best DAGs over all variables.",
        probability(_0.samples), probability(_0.local), probability(_0.global)
    )]
    Pooled(Opinions),
    #[display(
        "Graphs in which it does and graphs in which it does not have the same independences.{} To settle it, \
         randomise {_0} and see whether {_1} responds.", _2.map(prior_odds).unwrap_or_default()
    )]
    Undecided(&'a str, &'a str, Option<f64>),
    #[display(
        "In the graph, {_1} and {_2} are independent{}, and become dependent once {_0} is known. So {_0} causes \
         neither of them.",
        given(_3)
    )]
    Collider(&'a str, &'a str, &'a str, Vec<String>),
    #[display(
        "In the graph, {_2} and {_1} are independent only once {_0} is known, so {_0} causes one of them; and it \
         does not cause {_2}."
    )]
    NonCollider(&'a str, &'a str, &'a str),
    #[display("In the graph, {_0} causes {_1}, and there are no cycles.")]
    Acyclic(&'a str, &'a str),
    #[display("Your knowledge says: {_0}.")]
    Known(Pieces),
    #[display("Your knowledge says so too: {_0}.")]
    KnownToo(Pieces),
    #[display("{DECIDED}: {_0}.")]
    Stated(Pieces),
    #[display("{DECIDED}: {_0}, and the graph leaves no indirect way.")]
    NoArrow(Pieces),
    #[display(
        "{DECIDED}: every graph that fits the data and obeys it has this mark.{}",
        _0.iter().map(|pattern| format!(" {pattern}")).join("")
    )]
    Implied(Option<Box<Remark<'a>>>),
    #[display("The reasoning from local evidence ends in {_0}.")]
    Backed(Cited),
    #[display(
        "Local evidence says that {_0} ({_1}), but the graphs sampled over all variables do not bear that out."
    )]
    Outvoted(&'a Claim, Cited),
    #[display("Local evidence says that {_0} ({_1}), but the legal PAG that was chosen does not show it.")]
    NotShown(&'a Claim, Cited),
    #[display("The evidence that {_0} ({_1}) lost a conflict to stronger evidence ({_2}).")]
    Lost(&'a Claim, Cited, Cited),
}

/// A step of the logic, by its source.
#[derive(Display)]
pub(super) enum StepText<'a> {
    #[display("{_0}, by your knowledge.")]
    Known(&'a Claim),
    #[display("{_0}, which comes before it.")]
    Earlier(&'a Claim),
    #[display("{claim} (weight {}), from {premises}: {}.", probability(*weight), law_in_words(*law))]
    Deduced { claim: &'a Claim, weight: f64, premises: Cited, law: Law },
    #[display(
        "{claim} (weight {}), from scoring {}. The likeliest DAG on them that entails it {}; the rule is {rule}.",
        probability(*weight), list(*variables), dag_in_words(dag, variables)
    )]
    Scored { claim: &'a Claim, weight: f64, variables: &'a [String], dag: &'a [(u8, u8)], rule: &'a str },
    #[display(
        "{claim} (weight {}), from scoring {}, by {rule}. No DAG on these alone both has their independences and obeys your \
         knowledge, so none is shown.",
        probability(*weight), list(*variables)
    )]
    Withheld { claim: &'a Claim, weight: f64, variables: &'a [String], rule: &'a str },
}

/// The numbers of some steps.
#[derive(Display)]
#[display("step{} {}", if _0.len() == 1 { "" } else { "s" }, list(_0.iter().map(usize::to_string)))]
pub(super) struct Cited(pub Vec<usize>);

fn given(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!(" given {}", list(names)) }
}

fn prior_odds(p: f64) -> String {
    format!(" The probability that it does is {}, which largely reflects the prior.", probability(p))
}

fn dag_in_words(dag: &[(u8, u8)], names: &[String]) -> String {
    let arrow = |&(a, b): &(u8, u8)| format!("{} -> {}", names[usize::from(a)], names[usize::from(b)]);
    if dag.is_empty() { "has no edges".into() } else { format!("is {}", dag.iter().map(arrow).join(", ")) }
}

fn law_in_words(law: Law) -> &'static str {
    match law {
        Law::Acyclicity => "an effect cannot cause its cause",
        Law::Transitivity => "a cause of a cause is a cause",
        Law::Elimination => "when one of two alternatives is ruled out, the other holds",
        Law::Contraposition => "otherwise a chain of causes would join a pair that none joins",
    }
}
