//! Writes `table.txt`. It does not read the table, so it works when that file is empty.

use strum::VariantArray;

use super::universe::Universe;
use crate::derivation::Derivations;
use crate::graph::MAX_NODES;
use crate::rule::Rule;

const HEADER: &str = "\
# What each DAG class entails when it is an optimal uDAG, up to relabelling, and by which rule.
# Written by: cargo run -p bccd-rules --example table > rules/table.txt
#
#   A/B   A and B are not adjacent      A=>B     A causes B
#   A!>B  A does not cause B            A=>B|C   A causes B or C
";

/// The text of `table.txt`, from the rules and, where they fall short, from enumeration.
pub fn table_text() -> String {
    let mut text = HEADER.to_owned();
    for nodes in 2..=MAX_NODES {
        let universe = Universe::of(nodes);
        for shape in &universe.shapes {
            let class = &shape.candidate.class;
            let mut derivations = Derivations::by_rules(class);
            derivations.add_enumerated(universe.valid_statements(&shape.candidate));
            text += &format!("\n{nodes} nodes: {}\n", class.dag);
            text += &format!("  # labellings: {}, DAGs in each: {}\n", shape.labellings, class.members.len());
            for &rule in Rule::VARIANTS {
                let by_rule =
                    |&statement: &_| derivations.step(statement).is_some_and(|step| step.rule == rule);
                let statements: Vec<_> =
                    derivations.statements().iter().filter(by_rule).map(|s| s.to_string()).collect();
                if !statements.is_empty() {
                    text += &format!("  {}: {}\n", rule.name(), statements.join(" "));
                }
            }
        }
    }
    text
}
