//! What the table costs a program: `cargo bench -p bccd-rules --bench table`.

use std::hint::black_box;
use std::time::Instant;

use bccd_rules::{classes, derive, rule_behind};

fn report(what: &str, calls: usize, work: impl FnOnce() -> usize) {
    let start = Instant::now();
    black_box(work());
    println!("{what}: {:.3} µs", start.elapsed().as_secs_f64() * 1e6 / calls as f64);
}

fn main() {
    report("first pass over the five-node classes", 1, || {
        classes(5).iter().map(|c| c.dag.edge_count()).sum()
    });
    let entries: Vec<_> = classes(5).iter().flat_map(|c| c.statements.iter().map(|s| (c.dag, s))).collect();
    report("rule_behind", entries.len(), || {
        entries.iter().filter_map(|(dag, s)| rule_behind(dag, *s)).count()
    });
    report("derive", classes(5).len(), || classes(5).iter().map(|c| derive(&c.dag).steps().len()).sum());
}
