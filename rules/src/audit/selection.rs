//! The table against the MAGs of selected rows, which also have undirected edges.
//!
//! There a tail says "a cause of the other end, or of the selection". A node *leads to* another if arrows and undirected
//! edges do. It is then a cause in that sense, and otherwise no cause of it at all.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::assumption::Assumption;
use super::check::{Counterexample, RuleAudit, Unit};
use super::universe::{MagClass, Universe};
use crate::fact::{Fact, Facts};
use crate::graph::{MAX_NODES, NodeSet, QuerySet, SmallDag, SmallMag, letter, pairs};
use crate::statement::{Statement, StatementSet};
use crate::table::{may_cause_selection, statements_of};

/// How "causes" is meant.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    OrSelection,
    /// Plainly, where the class shows that the cause is none of the selection.
    WhereShown,
    /// Plainly everywhere, which is unsound.
    Plain,
}

/// A MAG, with each node's neighbours by undirected edges.
type Member = (SmallMag, [NodeSet; MAX_NODES]);
/// A class of MAGs, the nodes that have an arrowhead in all of its members, and one with the most undirected edges.
type Class = (MagClass, NodeSet, Member);

/// For 2 to 5 nodes.
static CLASSES: LazyLock<Vec<Vec<Class>>> = LazyLock::new(|| (2..=MAX_NODES).map(classes).collect());

fn classes(nodes: usize) -> Vec<Class> {
    let mut found = BTreeMap::<QuerySet, (StatementSet, NodeSet, Member)>::new();
    for (class, &mag) in
        Universe::of(nodes).mags.iter().flat_map(|class| class.members.iter().map(move |mag| (class, mag)))
    {
        let open: Vec<_> = pairs(nodes).filter(|&(a, b)| mag.is_root(a) && mag.is_root(b)).collect();
        let pointed_at = (0..nodes as u8).filter(|&v| !mag.is_root(v)).fold(NodeSet::EMPTY, NodeSet::with);
        for chosen in 0..1u32 << open.len() {
            let mut neighbours = [NodeSet::EMPTY; MAX_NODES];
            for (_, &(a, b)) in (0..).zip(&open).filter(|(bit, _)| chosen >> bit & 1 == 1) {
                neighbours[usize::from(a)] = neighbours[usize::from(a)].with(b);
                neighbours[usize::from(b)] = neighbours[usize::from(b)].with(a);
            }
            let separations = if chosen == 0 { class.separations } else { mag.separations_with(&neighbours) };
            let truths = true_of(mag, &neighbours);
            let shared = found.entry(separations).or_insert((truths, pointed_at, (mag, neighbours)));
            let member = std::cmp::max_by_key(shared.2, (mag, neighbours), |own| undirected(own).count());
            *shared = (shared.0 & truths, shared.1 & pointed_at, member);
        }
    }
    let class = |(separations, (statements, pointed_at, member))| {
        (MagClass::new(Vec::new(), separations, Facts { statements, ..Facts::default() }), pointed_at, member)
    };
    found.into_iter().map(class).collect()
}

fn undirected((mag, neighbours): &Member) -> impl Iterator<Item = (u8, u8)> {
    pairs(mag.directed.len()).filter(|&(a, b)| neighbours[usize::from(a)].contains(b))
}

fn counterexample(dag: SmallDag, member @ (mag, _): &Member, statement: Statement) -> Counterexample {
    let mut edges: Vec<_> =
        undirected(member).map(|(a, b)| format!("{}--{}", letter(a), letter(b))).collect();
    let size = (dag.len(), dag.edge_count(), mag.edge_count() + edges.len());
    edges.extend((mag.edge_count() > 0).then(|| mag.to_string()));
    Counterexample {
        nodes: dag.nodes().iter().map(letter).collect(),
        dag: dag.to_string(),
        mag: edges.join(" "),
        false_claim: Fact::Holds(statement).describe(&[""; 0]),
        size,
    }
}

fn true_of(mag: SmallMag, neighbours: &[NodeSet; MAX_NODES]) -> StatementSet {
    let around = |set: NodeSet| set.iter().fold(set, |all, v| all | neighbours[usize::from(v)]);
    let leading = |v: u8| (0..MAX_NODES).fold(mag.directed.ancestors(NodeSet::only(v)), |set, _| around(set));
    let leading: Vec<_> = (0..mag.directed.len() as u8).map(leading).collect();
    let adjacent = |a: u8, b: u8| mag.adjacent(a, b) || neighbours[usize::from(a)].contains(b);
    StatementSet::given(mag.directed.len(), |v| leading[usize::from(v)], adjacent)
}

impl Reading {
    pub fn audit(self) -> RuleAudit {
        let reading = match self {
            Self::OrSelection => "a cause of it or of the selection",
            Self::WhereShown => "a plain cause, after a compelled arrow",
            Self::Plain => "a plain cause, anywhere",
        };
        let mut audit = RuleAudit {
            rule: "selection".into(),
            reading: reading.into(),
            assuming: Assumption::CMin,
            per: Unit::Class,
            ..RuleAudit::default()
        };
        for (nodes, classes) in (2..).zip(&*CLASSES) {
            for shape in &Universe::of(nodes).shapes {
                let (candidate, dag) = (&shape.candidate, shape.candidate.class.dag);
                let admissible: Vec<_> =
                    classes.iter().filter(|class| candidate.is_class_minimal(&class.0)).collect();
                for (statement, plain_cause) in
                    statements_of(&dag).iter().filter_map(|own| self.read(&dag, own))
                {
                    let holds = |(class, pointed_at, _): &Class| {
                        class.truths.statements.contains(statement)
                            && plain_cause.is_none_or(|v| pointed_at.contains(v))
                    };
                    audit.firings += shape.labellings;
                    if let Some(class) = admissible.iter().find(|class| !holds(class)) {
                        audit.violations += shape.labellings;
                        audit.counterexample.get_or_insert_with(|| counterexample(dag, &class.2, statement));
                    }
                }
            }
        }
        audit
    }

    /// The statement if this reading speaks of it, and the node that it takes for no cause of the selection.
    fn read(self, dag: &SmallDag, statement: Statement) -> Option<(Statement, Option<u8>)> {
        match (self, statement) {
            (Self::OrSelection, _) => Some((statement, None)),
            (_, Statement::Cause(from, _) | Statement::CauseEither(from, ..)) => {
                (matches!(self, Self::Plain) || !may_cause_selection(dag, from))
                    .then_some((statement, Some(from)))
            }
            _ => None,
        }
    }
}
