//! The audit against figures from a separate enumeration, and the enumeration against slow twins.

mod census;
mod completeness;
mod graphs;
mod soundness;

use super::universe::{MagClass, Shape, Universe};
use crate::graph::{CiQuery, NodeSet, SmallDag, SmallMag};

/// A sum over the labelled DAG classes of one size.
fn total(nodes: usize, of_shape: impl Fn(&Shape, &Universe) -> usize) -> u64 {
    let universe = Universe::of(nodes);
    universe.shapes.iter().map(|shape| shape.labellings * of_shape(shape, universe) as u64).sum()
}

fn nodes_in(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_uppercase).map(|letter| letter - b'A')
}

/// The directed edges of "A->B B<->C".
fn dag(nodes: usize, edges: &str) -> SmallDag {
    edges.split_whitespace().filter(|edge| !edge.contains('<')).fold(SmallDag::empty(nodes), |dag, edge| {
        let ends: Vec<_> = nodes_in(edge).collect();
        dag.with_edge(ends[0], ends[1]).unwrap()
    })
}

fn mag(nodes: usize, edges: &str) -> (SmallMag, &'static MagClass) {
    let is_it = |mag: &SmallMag| {
        let written = mag.to_string();
        mag.edge_count() == edges.split_whitespace().count()
            && edges.split_whitespace().all(|edge| written.split(' ').any(|other| other == edge))
    };
    let (mag, separations) = SmallMag::all_over(dag(nodes, edges)).find(|(mag, _)| is_it(mag)).unwrap();
    (mag, Universe::of(nodes).mags.iter().find(|class| class.separations == separations).unwrap())
}

/// "AB|CD" asks about A and B given C and D.
fn query(text: &str) -> CiQuery {
    let nodes: Vec<_> = nodes_in(text).collect();
    CiQuery::new(nodes[0], nodes[1], nodes[2..].iter().copied().collect::<NodeSet>())
}
