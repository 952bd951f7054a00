//! Discovery from observations, experiments and contexts together.

use bccd::discover::{Basis, Discovery};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;
use serde_json::Value;

use crate::linear::edges;
use crate::support::{Desk, dataset};

/// A system gives a row from a source of noise and the label of its condition.
type System = fn(&mut dyn FnMut() -> f64, &str) -> Vec<f64>;

/// 600 lines for each label, which is their last cell.
fn lines(system: System, labels: &[&str]) -> Vec<String> {
    let mut random = SplitMix64::seed_from_u64(1);
    let mut line = |label: &&str| {
        let row = system(&mut || random.sample(StandardNormal), label);
        format!("{:.4},{label}", row.iter().format(","))
    };
    labels.iter().flat_map(|label| [label; 600]).map(&mut line).collect()
}

fn found(header: &str, lines: &[String], flags: &[&str]) -> Discovery {
    let desk = Desk::new();
    desk.write("rows.csv", format!("{header}\n{}\n", lines.join("\n")));
    Discovery::from_json(&desk.run(&[&["discover", "rows.csv", "--format", "json"], flags].concat())).unwrap()
}

/// A --> B --> C, in which a label may set one, or shift B as a drug.
fn chain(noise: &mut dyn FnMut() -> f64, label: &str) -> Vec<f64> {
    let mut value = |name: &str, own: f64| noise() + if label == name { 1.0 } else { own };
    let a = value("A", 0.0);
    let b = value("B", 0.8 * a + f64::from(label == "drug"));
    vec![a, b, value("C", 0.8 * b)]
}

#[test]
fn an_experiment_decides_what_observation_leaves_open() {
    let rows = lines(chain, &["", "B"]);
    let result = found("A,B,C,do", &rows, &[]);
    assert_eq!(edges(&result), ["A o-> B", "B --> C"]);
    assert!(result.edges.iter().all(|edge| edge.basis_b == Basis::Experiment));
    assert_eq!(result.targets.iter().map(|set| (&*set.variable, set.rows)).collect_vec(), [("B", 600)]);
    assert_eq!(edges(&found("A,B,C,do", &rows[..600], &[])), ["A o-o B", "B o-o C"]);
    assert_eq!(edges(&found("A,B,C,do", &lines(chain, &["", "A", "B"]), &[])), ["A --> B", "B --> C"]);
}

#[test]
fn setting_each_of_a_pair_shows_their_hidden_cause() {
    let pair: System = |noise, label| {
        let hidden = noise();
        ["A", "B"].map(|name| noise() + if label == name { 0.0 } else { hidden }).into()
    };
    assert_eq!(edges(&found("A,B,do", &lines(pair, &["", "A", "B"]), &[])), ["A <-> B"]);
}

#[test]
fn categories_and_curves_are_fitted_where_they_were_free() {
    let exclusive_or: System = |noise, label| {
        let a = noise() > 0.0;
        let b = if label == "B" { noise() > 0.0 } else { a != (noise() > 1.0) };
        let c = noise() > 0.5;
        [a, b, c, (b != c) != (noise() > 1.2)].map(f64::from).into()
    };
    let result = found("A,B,C,D,do", &lines(exclusive_or, &["", "", "B"]), &[]);
    assert_eq!(edges(&result), ["A o-> B", "B --> D", "C o-> D"]);
    let bent: System = |noise, label| {
        let a = noise();
        let b = noise() + if label == "B" { 0.0 } else { a * a };
        vec![a, b, b.abs() + noise()]
    };
    assert_eq!(edges(&found("A,B,C,do", &lines(bent, &["", "B"]), &[])), ["A o-> B", "B --> C"]);
}

#[test]
fn a_context_is_found_to_act_on_its_target() {
    let result = found("A,B,C,arm", &lines(chain, &["control", "drug", "sham"]), &["--context", "arm"]);
    let likely = result.contexts.iter().flat_map(|context| {
        context
            .acts_on
            .iter()
            .filter(|action| action.p > 0.5)
            .map(|action| (&*context.name, &*action.variable))
    });
    assert_eq!(likely.collect_vec(), [("drug", "B")]);
    assert_eq!(edges(&result), ["A o-> B", "B --> C"]);
}

#[test]
fn batches_that_shift_everything_decide_no_direction() {
    let batches: System = |noise, label| {
        let mut shifts = SplitMix64::seed_from_u64(label.parse().unwrap());
        let mut last = 0.0;
        let next = |_| {
            last = 0.6 * last + noise() + shifts.random_range(-1.0..1.0);
            last
        };
        (0..7).map(next).collect()
    };
    let result =
        found("A,B,C,D,E,F,G,batch", &lines(batches, &["1", "2", "3", "4", "5"]), &["--context", "batch"]);
    assert_eq!(
        edges(&result),
        ('A'..='G').tuple_windows().map(|(a, b)| format!("{a} o-o {b}")).collect_vec()
    );
    assert!(result.notes.texts().iter().any(|note| note.contains("differ in most variables")));
}

#[test]
fn missing_cells_are_filled_within_each_experiment() {
    let blanked = |at: usize, line: &str| {
        line.split(',').enumerate().map(|(v, cell)| if v == at { "" } else { cell }).join(",")
    };
    let rows = lines(chain, &["", "B"]);
    let gaps = rows
        .iter()
        .enumerate()
        .map(|(row, line)| if row % 7 < 3 { blanked(row % 7, line) } else { line.clone() });
    assert_eq!(edges(&found("A,B,C,do", &gaps.collect_vec(), &[])), ["A o-> B", "B --> C"]);

    let unmeasured =
        rows.iter().map(|line| if line.ends_with('B') { blanked(2, line) } else { line.clone() });
    let result = found("A,B,C,do", &unmeasured.collect_vec(), &[]);
    assert_eq!(edges(&result), ["A o-o B", "B o-o C"]);
    assert!(result.notes.texts().iter().any(|note| note.contains("Left out for missing cells: 600 rows")));
}

#[test]
fn a_few_rows_of_an_experiment_spoil_nothing() {
    for set in [1, 3, 10] {
        let found = edges(&found("A,B,C,do", &lines(chain, &["", "B"])[..600 + set], &[]));
        assert!(found.len() == 2 && found.iter().all(|edge| !edge.contains('<')), "{set} rows: {found:?}");
    }
}

#[test]
fn an_effect_that_no_row_could_show_is_not_ruled_out() {
    let noise = |row: usize, step: f64| (row as f64 * step).sin();
    let line = |row: usize| match row % 2 {
        0 => format!("0,{},{},A", noise(row, 1.1), noise(row, 2.3)),
        _ => format!("{},0,{},B", noise(row, 1.1), noise(row, 2.3)),
    };
    let result = found("A,B,C,do", &(0..2000).map(line).collect_vec(), &[]);
    let pair = result.non_edges.iter().find(|pair| pair.a == "A" && pair.b == "B").unwrap();
    assert!(pair.largest_effect == 1.0 && pair.p_adjacent > 0.05, "{pair:?}");
    assert!(
        result.statements.iter().all(|own| own.p < 0.97 || own.claim.from == "C" || own.claim.to == ["C"])
    );
}

#[test]
fn knowledge_is_kept_beside_experiments() {
    let result = found("A,B,C,do", &lines(chain, &["", "B"]), &["--randomised", "A"]);
    assert_eq!(edges(&result), ["A --> B", "B --> C"]);
    assert_eq!((result.edges[0].basis_a, result.edges[0].basis_b), (Basis::Knowledge, Basis::Knowledge));
}

#[test]
fn the_order_of_rows_and_columns_and_the_split_into_files_change_nothing() {
    let (desk, rows) = (Desk::new(), lines(chain, &["", "A", "B"]));
    let mirrored = rows.iter().rev().map(|line| line.rsplit(',').join(",")).join("\n");
    desk.write("all.csv", format!("A,B,C,do\n{}\n", rows.join("\n")));
    desk.write("mirrored.csv", format!("do,C,B,A\n{mirrored}\n"));
    let seen = rows[..600]
        .iter()
        .map(|line| line.trim_end_matches(',').replace(',', ";").replace('.', ","))
        .join("\n");
    desk.write("seen.csv", format!("A;B;C\n{seen}\n"));
    desk.write("set.csv", format!("A,B,C,do\n{}\n", rows[600..].join("\n")));
    let run = |files: &[&str]| desk.run(&[&["discover", "--format", "json"], files].concat());
    assert_eq!(run(&["all.csv"]), run(&["mirrored.csv"]));
    assert_eq!(run(&["all.csv"]), run(&["set.csv", "seen.csv"]));

    let indexed = rows.iter().enumerate().map(|(at, line)| format!("{at},{line},")).join("\n");
    desk.write("indexed.csv", format!(",A,B,C,do,\n{indexed}\n"));
    assert_eq!(edges(&Discovery::from_json(&run(&["indexed.csv"])).unwrap()), ["A --> B", "B --> C"]);

    desk.write("slip.csv", "A,B,C,do\n1,2,3,B\n2,3,4,b\n");
    assert!(desk.refusal(&["discover", "set.csv", "slip.csv"]).contains("slip.csv, line 3"));
    desk.write("short.csv", "A,B\n1,2\n3,4\n");
    let refusal = desk.refusal(&["discover", "set.csv", "short.csv"]);
    assert!(refusal.contains("short.csv") && refusal.contains("no column \"C\""), "{refusal}");
}

#[test]
fn a_column_that_names_targets_never_passes_for_a_variable() {
    let (desk, rows) = (Desk::new(), lines(chain, &["none", "B"]));
    desk.write("rows.csv", format!("A,B,C,knockout\n{}\n", rows.join("\n")));
    assert!(desk.refusal(&["discover", "rows.csv"]).contains("--do-column"));
    desk.write("slip.csv", format!("A,B,C,do\n{}\n", lines(chain, &["", "Bb"]).join("\n")));
    assert!(desk.refusal(&["discover", "slip.csv"]).contains("\"Bb\""));
    assert_eq!(found("A,B,C,knockout", &rows, &["--do-column", "knockout"]).names(), ["A", "B", "C"]);
}

#[test]
fn every_reader_of_a_result_takes_one_from_experiments() {
    let desk = Desk::new();
    desk.write("rows.csv", format!("A,B,C,set\n{}\n", lines(chain, &["", "B"]).join("\n")));
    desk.run(&["discover", "rows.csv", "--do-column", "set", "-o", "result.json", "-o", "report.html"]);
    assert!(desk.read("report.html").contains("Set by experiment: B (600 rows)"));
    assert!(desk.run(&["explain", "result.json", "B", "C"]).contains("experiments"));
    desk.write("set.csv", format!("A,B,C,set\n{}\n", lines(chain, &["B"]).join("\n")));
    assert!(
        desk.refusal(&["effect", "result.json", "set.csv", "--of", "B", "--on", "C"])
            .contains("set in every row")
    );
    let effect = desk.run(&["effect", "result.json", "rows.csv", "--of", "B", "--on", "C"]);
    assert!(
        effect.contains("is identified") && effect.contains("600 rows in which something was set"),
        "{effect}"
    );
}

#[test]
fn the_best_experiment_is_the_one_that_settles_the_most() {
    let desk = Desk::new();
    desk.write("rows.csv", format!("A,B,C,do\n{}\n", lines(chain, &["", ""]).join("\n")));
    desk.run(&["discover", "rows.csv", "-o", "result.json"]);
    let plan = |flags: &[&str]| {
        let said = desk.run(&[&["plan", "result.json", "--rows", "90", "-o", "plan.csv"], flags].concat());
        (desk.read("plan.csv").lines().skip(1).join(" "), said.split_whitespace().join(" "))
    };
    // The middle of a chain settles both of its own marks, and an arrowhead at least.
    let (rows, said) = plan(&["--best", "1"]);
    assert_eq!(rows, ",?,,90");
    assert!(said.contains("settle whether B causes A") && said.contains("B causes C"), "{said}");
    let (rows, said) = plan(&["--best", "3", "--cannot-set", "B,C"]);
    assert_eq!(rows, "?,,,90");
    assert!(said.contains("No further experiment"), "{said}");
    assert_eq!(plan(&["--best", "1", "--cannot-set", "B", "--max-targets", "2"]).0, "?,,?,90");
    assert!(
        desk.refusal(&["plan", "result.json", "--best", "1", "--cannot-set", "A,B,C"])
            .contains("no experiment")
    );
    desk.write("graph.txt", "dag { A -> B }");
    assert!(desk.refusal(&["plan", "graph.txt", "--best", "1"]).contains("bccd discover"));
}

#[test]
fn a_large_study_of_categories_gets_no_false_edge_and_has_effects() {
    let desk = Desk::new();
    for name in ["beach.csv", "beach.bif"] {
        std::fs::copy(dataset(name), desk.path(name)).unwrap();
    }
    let ends = |result: &Value| {
        let edges = result["edges"].as_array().unwrap().iter();
        edges.map(|edge| format!("{} {}", edge["a"], edge["b"])).collect_vec()
    };
    desk.line("discover beach.csv -o seen.json");
    desk.line("plan seen.json -o plan.csv");
    desk.line("simulate beach.bif --hide heat --plan plan.csv -o set.csv");
    desk.line("discover beach.csv set.csv -o both.json");
    assert_eq!(ends(&desk.json("show both.json")), ends(&desk.json("show seen.json")));
    // That reads only some columns, and must still leave out the rows in which others were set.
    assert_eq!(desk.json("effect both.json set.csv --of rescues --on headline")["identified"], true);
}
