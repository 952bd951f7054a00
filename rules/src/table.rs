//! The table from each DAG class to its statements.
//!
//! `table.txt` lists the classes up to relabelling, and `build.rs` expands it into the static arrays
//! included here, so a program pays nothing for the table at start-up.

use std::sync::OnceLock;

use crate::graph::{CiQuery, MAX_NODES, NodeSet, QuerySet, Relabelling, SmallDag};
use crate::rule::Rule;
use crate::statement::{Statement, StatementSet};

/// A Markov equivalence class of DAGs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// One member.
    pub dag: SmallDag,
    /// The number of DAGs in the class.
    pub members: u32,
    /// What is true of every MAG for which the class is an optimal uDAG.
    pub statements: StatementSet,
}

/// Where `table.txt` has a class: its entry there, and the relabelling from the class's nodes to the entry's.
struct Origin(u8, Relabelling);

// CLASSES, KEYS and ORIGINS have a row for each labelled class, by rising `class_key`. The classes on n nodes
// are the rows STARTS[n]..STARTS[n + 1]. RULES has a row for each entry, and a column for each statement.
include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// All labelled classes on 2 to 5 nodes, in a fixed order. Any other size has none.
#[inline]
pub fn classes(nodes: usize) -> &'static [Class] {
    if nodes > MAX_NODES { &[] } else { &CLASSES[STARTS[nodes]..STARTS[nodes + 1]] }
}

fn row_of(dag: &SmallDag) -> Option<usize> {
    KEYS.binary_search(&dag.class_key()).ok()
}

pub(crate) fn statements_of(dag: &SmallDag) -> StatementSet {
    row_of(dag).map(|row| CLASSES[row].statements).unwrap_or_default()
}

/// The rule by which the DAG's class entails a statement, or `None` if it does not.
///
/// This is a look-up of the rule that [`derive`](crate::derive()) finds.
pub fn rule_behind(dag: &SmallDag, statement: Statement) -> Option<Rule> {
    let row = row_of(dag).filter(|&row| CLASSES[row].statements.contains(statement))?;
    let Origin(entry, relabelling) = ORIGINS[row];
    RULES[usize::from(entry)][statement.relabelled(relabelling).index()]
}

/// Whether the DAG's class leaves open that `node` affects which rows are recorded. A compelled arrow into it does not.
///
/// If the rows may be selected, its `Cause` and `CauseEither` statements then end in "or the selection".
pub fn may_cause_selection(dag: &SmallDag, node: u8) -> bool {
    dag.equivalents().iter().fold(u8::MAX, |shared, member| shared & member.parents(node.into())) == 0
}

/// The optimal uDAG classes of a model: the cheapest of those that claim no separation that it lacks.
///
/// `separated(x, y, given)` answers for the model, with `given` a bit mask. `cost` counts parameters:
/// [`SmallDag::edge_count`] for Gaussian data, [`SmallDag::parameters`] for discrete data.
pub fn optimal_udags<Cost: Ord>(
    nodes: usize,
    mut separated: impl FnMut(usize, usize, u8) -> bool,
    cost: impl Fn(&SmallDag) -> Cost,
) -> Vec<&'static Class> {
    static SEPARATIONS: [OnceLock<Vec<QuerySet>>; MAX_NODES + 1] = [const { OnceLock::new() }; MAX_NODES + 1];
    let Some(cache) = SEPARATIONS.get(nodes) else { return Vec::new() };
    let claimed = cache.get_or_init(|| classes(nodes).iter().map(|class| class.dag.separations()).collect());
    let truth: QuerySet =
        CiQuery::all(nodes).filter(|q| separated(q.x.into(), q.y.into(), q.given.0)).collect();
    let mut udags: Vec<_> = classes(nodes)
        .iter()
        .zip(claimed)
        .filter(|(_, claims)| claims.is_subset(truth))
        .map(|(class, _)| class)
        .collect();
    let least = udags.iter().map(|class| cost(&class.dag)).min();
    udags.retain(|class| Some(cost(&class.dag)) == least);
    udags
}
