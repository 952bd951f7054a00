//! Expands `table.txt`, which lists DAG classes up to relabelling, into the static arrays of `src/table.rs`.

// The script borrows three modules of the library and needs only part of each.
#![allow(dead_code, unused_imports)]

#[path = "src/graph/mod.rs"]
mod graph;
#[path = "src/rule.rs"]
mod rule;
#[path = "src/statement.rs"]
mod statement;

use std::collections::{BTreeMap, HashMap};
use std::{env, fs, path::Path};

use graph::{DagClass, MAX_NODES, Relabelling, SmallDag};
use rule::Rule;
use statement::{Statement, StatementSet};

struct Entry {
    dag: SmallDag,
    rules: [Option<Rule>; Statement::COUNT],
}

/// A labelled class, as source text.
struct Row {
    nodes: usize,
    class: String,
    origin: String,
}

fn main() {
    println!("cargo::rerun-if-changed=table.txt");
    let entries = parse(&fs::read_to_string("table.txt").expect("table.txt is readable"));
    let rows = expand(&entries);
    let starts = (0..=MAX_NODES + 1).map(|nodes| rows.values().filter(|row| row.nodes < nodes).count());
    let rules = entries.iter().map(|entry| format!("{:?}", entry.rules).replace("Some(", "Some(Rule::"));
    let source = [
        array("CLASSES", "Class", rows.values().map(|row| &row.class)),
        array("KEYS", "u64", rows.keys()),
        array("ORIGINS", "Origin", rows.values().map(|row| &row.origin)),
        array("STARTS", "usize", starts),
        array("RULES", "[Option<Rule>; Statement::COUNT]", rules),
    ];
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("table.rs"), source.concat()).expect("OUT_DIR is writable");
}

fn parse(text: &str) -> Vec<Entry> {
    let by_name: HashMap<_, _> =
        (0..Statement::COUNT).map(|i| (Statement::from_index(i).to_string(), i)).collect();
    let mut entries = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut read = || {
            let (label, items) = line.split_once(": ")?;
            if let Some(nodes) = label.strip_suffix(" nodes") {
                let dag = parse_dag(nodes.parse().ok()?, items)?;
                entries.push(Entry { dag, rules: [None; Statement::COUNT] });
            } else {
                let rule = label.parse().ok()?;
                for item in items.split(' ') {
                    entries.last_mut()?.rules[*by_name.get(item)?] = Some(rule);
                }
            }
            Some(())
        };
        assert!(read().is_some(), "cannot read this line of table.txt: {line}");
    }
    entries
}

fn parse_dag(nodes: usize, edges: &str) -> Option<SmallDag> {
    let mut edges = edges.split(' ').filter(|_| edges != "no edges");
    edges.try_fold(SmallDag::empty(nodes), |dag, edge| match *edge.as_bytes() {
        [from @ b'A'..=b'E', b'-', b'>', to @ b'A'..=b'E'] => dag.with_edge(from - b'A', to - b'A'),
        _ => None,
    })
}

/// Every labelled class, by its key.
fn expand(entries: &[Entry]) -> BTreeMap<u64, Row> {
    let mut rows = BTreeMap::new();
    for (number, entry) in entries.iter().enumerate() {
        let members = DagClass::of(entry.dag).members.len();
        let statements =
            (0..Statement::COUNT).filter(|&i| entry.rules[i].is_some()).map(Statement::from_index);
        for relabelling in Relabelling::all(entry.dag.len()) {
            let dag = entry.dag.relabelled(relabelling);
            rows.entry(dag.class_key()).or_insert_with(|| {
                let statements: StatementSet =
                    statements.clone().map(|s| s.relabelled(relabelling)).collect();
                let mut back = relabelling;
                for (old, new) in (0..).zip(relabelling.0) {
                    back.0[usize::from(new)] = old;
                }
                let class =
                    format!("Class {{ dag: {dag:?}, members: {members}, statements: {statements:?} }}");
                Row { nodes: dag.len(), class, origin: format!("Origin({number}, {back:?})") }
            });
        }
    }
    rows
}

fn array(name: &str, of: &str, items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    format!("static {name}: [{of}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}
