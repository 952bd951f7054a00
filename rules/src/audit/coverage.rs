//! Compares the compiled table, and what the rules derive, with the definition.

use super::universe::Universe;
use crate::derivation::Derivations;
use crate::graph::MAX_NODES;
use crate::table::statements_of;

/// Statements summed over the labelled DAG classes of one size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Coverage {
    /// The number of nodes.
    pub nodes: usize,
    /// The statements that hold in every admissible MAG.
    pub valid: u64,
    /// The valid statements that the rules derive. The table has the others from enumeration.
    pub derived: u64,
    /// The statements that the table has but are not valid, or lacks but are.
    pub errors: u64,
}

/// The coverage on 2, 3, 4 and 5 nodes.
pub fn coverage() -> Vec<Coverage> {
    let of_size = |nodes| {
        let universe = Universe::of(nodes);
        let mut coverage = Coverage { nodes, ..Coverage::default() };
        for shape in &universe.shapes {
            let class = &shape.candidate.class;
            let count = |bits: u128| shape.labellings * u64::from(bits.count_ones());
            let valid = universe.valid_statements(&shape.candidate).bits();
            coverage.valid += count(valid);
            coverage.derived += count(valid & Derivations::by_rules(class).statements().bits());
            coverage.errors += count(valid ^ statements_of(&class.dag).bits());
        }
        coverage
    };
    (2..=MAX_NODES).map(of_size).collect()
}
