//! Statements and derivations in plain words.
//!
//! `names[v]` is the name of node `v`. A node without one is called by its letter, A to E.

use crate::derivation::{Derivations, ProofStep};
use crate::fact::{Fact, Premise};
use crate::graph::{CiQuery, Path, SmallDag, letter};
use crate::rule::Rule;
use crate::statement::Statement;

fn name(node: u8, names: &[impl AsRef<str>]) -> String {
    names.get(usize::from(node)).map_or_else(|| letter(node).to_string(), |name| name.as_ref().to_owned())
}

/// " given A, B and C", or nothing for the empty set.
fn given(query: CiQuery, names: &[impl AsRef<str>]) -> String {
    let members: Vec<_> = query.given.iter().map(|node| name(node, names)).collect();
    match members.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" given {only}"),
        Some((last, others)) => format!(" given {} and {last}", others.join(", ")),
    }
}

fn pair(query: CiQuery, names: &[impl AsRef<str>]) -> String {
    format!("{} and {}", name(query.x, names), name(query.y, names))
}

fn arrows(path: &Path, dag: SmallDag, names: &[impl AsRef<str>]) -> String {
    path.steps().fold(name(path.nodes()[0], names), |text, (a, b)| {
        format!("{text} {} {}", if dag.has_arrow(a, b) { "->" } else { "<-" }, name(b, names))
    })
}

impl Statement {
    /// The statement in words, with `names[v]` for node `v`: "smoking causes cancer".
    pub fn describe(self, names: &[impl AsRef<str>]) -> String {
        let name = |node| name(node, names);
        match self {
            Statement::NonAdjacent(a, b) => format!("{} and {} are not adjacent", name(a), name(b)),
            Statement::NotCause(from, to) => format!("{} does not cause {}", name(from), name(to)),
            Statement::Cause(from, to) => format!("{} causes {}", name(from), name(to)),
            Statement::CauseEither(from, a, b) => format!("{} causes {} or {}", name(from), name(a), name(b)),
        }
    }
}

impl Fact {
    /// The fact in words, with `names[v]` for node `v`.
    pub fn describe(self, names: &[impl AsRef<str>]) -> String {
        match self {
            Fact::Dependent(query) => format!("{} are dependent{}", pair(query, names), given(query, names)),
            Fact::Holds(statement) => statement.describe(names),
        }
    }
}

impl Derivations {
    /// The proof of a statement, a sentence for each step, ending with the statement itself.
    ///
    /// `names[v]` is the name of node `v`. `None` if the class does not entail the statement.
    pub fn explain(&self, statement: Statement, names: &[impl AsRef<str>]) -> Option<Vec<String>> {
        let lines: Vec<_> =
            self.proof(statement).into_iter().map(|step| self.sentence(step, names)).collect();
        (!lines.is_empty()).then_some(lines)
    }

    /// The premises of one of these steps in words, with `names[v]` for node `v`.
    pub fn describe_premises(&self, step: &ProofStep, names: &[impl AsRef<str>]) -> Vec<String> {
        step.premises.iter().map(|&premise| self.describe(premise, names)).collect()
    }

    fn sentence(&self, step: &ProofStep, names: &[impl AsRef<str>]) -> String {
        let reason = match step.rule {
            Rule::Enumeration => step.rule.description().to_owned(),
            _ => self.describe_premises(step, names).join("; "),
        };
        format!("{} ({}): {reason}.", step.conclusion.describe(names), step.rule.name())
    }

    fn describe(&self, premise: Premise, names: &[impl AsRef<str>]) -> String {
        let (pair, given) = (|query| pair(query, names), |query| given(query, names));
        match premise {
            Premise::Known(fact) => fact.describe(names),
            Premise::Separated(query) => format!("{} are independent{}", pair(query), given(query)),
            Premise::OnlyOpenPath(dag, path, query) => {
                let place = if dag == self.dag { "" } else { " in an equivalent DAG" };
                format!("{} is their only open path{}{place}", arrows(&path, dag, names), given(query))
            }
            Premise::SafeEdge(query) => {
                format!("{} share an edge that no triangle explains away{}", pair(query), given(query))
            }
            Premise::NoPotentiallyDirectedPath(x, y) => match (name(x, names), name(y, names)) {
                (from, to) if self.dag.paths(x, y).is_empty() => format!("no path joins {from} and {to}"),
                (from, to) => format!("every path from {from} to {to} runs against a compelled arrow"),
            },
        }
    }
}
