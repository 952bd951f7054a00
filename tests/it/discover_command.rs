//! `bccd discover` as a user runs it.

use bccd::discover::Discovery;
use bccd::graph::CausalGraph;
use bccd::report::Format;
use itertools::Itertools;

use crate::linear::{confounded, name, sample};
use crate::support::{Desk, dataset};

fn beach() -> String {
    std::fs::read_to_string(dataset("beach.csv")).unwrap()
}

/// A table with ties and, if `mixed`, a category, with every `gap`-th cell empty.
fn csv(graph: &CausalGraph, rows: usize, mixed: bool, gap: usize) -> String {
    let columns = sample(graph, rows, 1);
    let cell = |row: usize, v: usize| match columns[v][row] {
        _ if (row * row + 3 * v + 1).is_multiple_of(gap) => String::new(),
        x if mixed && v == 0 => {
            ["low", "middle", "high"][usize::from(x > -0.5) + usize::from(x > 0.5)].into()
        }
        x => format!("{x:.2}"),
    };
    let lines = (0..rows).map(|row| (0..columns.len()).map(|v| cell(row, v)).join(","));
    [(0..columns.len()).map(name).join(",")].into_iter().chain(lines).join("\n")
}

#[test]
fn the_beach_gives_its_true_pag_with_every_score() {
    let desk = Desk::new();
    desk.write("beach.csv", beach());
    let edges = |text: &str| {
        text.lines()
            .filter_map(|line| line.split_once(". "))
            .map(|line| line.1.to_owned())
            .sorted()
            .collect_vec()
    };
    let truth = edges(&std::fs::read_to_string(dataset("beach.pag.txt")).unwrap());
    assert_eq!(truth.len(), 8);
    // At 3,000 rows BDeu itself gives a rival graph 1.8 more than the truth, so it needs the larger sample.
    let model = dataset("beach.bif");
    desk.run(&["simulate", model.to_str().unwrap(), "--hide", "heat", "--rows", "30000", "-o", "large.csv"]);
    let runs: [&[&str]; 4] = [
        &["beach.csv"],
        &["beach.csv", "--no-refine"],
        &["beach.csv", "--score", "qnml"],
        &["large.csv", "--score", "bdeu"],
    ];
    for run in runs {
        assert_eq!(edges(&desk.run(&[&["discover", "--format", "tetrad"], run].concat())), truth, "{run:?}");
    }
}

#[test]
fn threads_and_the_order_of_rows_and_columns_change_no_byte() {
    let desk = Desk::new();
    for table in [beach(), csv(&confounded(), 300, false, usize::MAX), csv(&confounded(), 300, true, 11)] {
        let mut lines = table.lines().map(|line| line.split(',').rev().join(",")).collect_vec();
        lines[1..].reverse();
        desk.write("first.csv", &table);
        desk.write("second.csv", lines.join("\n"));
        for flags in [&[][..], &["--no-refine"]] {
            let run = |file, threads| {
                desk.run(&[&["discover", file, "--format", "json", "--threads", threads], flags].concat())
            };
            assert!(run("first.csv", "1") == run("second.csv", "3"), "{flags:?}");
        }
    }
}

#[test]
fn a_time_limit_gives_an_incomplete_result() {
    let desk = Desk::new();
    desk.write("beach.csv", beach());
    let complete = |limit| {
        Discovery::from_json(&desk.run(&["discover", "beach.csv", "--format", "json", "--time-limit", limit]))
            .unwrap()
            .complete
    };
    assert_eq!((complete("0"), complete("3600")), (false, true));
    assert!(desk.refusal(&["discover", "beach.csv", "--time-limit", "soon"]).contains("number of seconds"));
}

#[test]
fn a_run_that_was_cut_short_says_so_wherever_it_is_read() {
    let desk = Desk::new();
    desk.write("beach.csv", beach());
    desk.run(&["discover", "beach.csv", "--time-limit", "0", "-o", "cut.json"]);
    for format in Format::NAMES.iter().filter(|&&format| format != "json") {
        let text = desk.run(&["show", "cut.json", "--format", format]);
        assert!(text.to_lowercase().contains("incomplete"), "{format}");
        if ["tetrad", "dagitty"].contains(format) {
            desk.write("export.txt", text);
            assert!(
                desk.run(&["compare", "export.txt", "cut.json", "--format", "json"])
                    .contains("\"wrong_marks\": 0")
            );
        }
    }
    for arguments in [
        &["show", "cut.json", "-o", "cut.svg"][..],
        &["compare", "cut.json", "cut.json"],
        &["effect", "cut.json", "beach.csv", "--of", "sea", "--on", "rescues"],
        &["plan", "cut.json"],
    ] {
        assert!(
            String::from_utf8(desk.command(arguments).output().unwrap().stderr)
                .unwrap()
                .contains("cut short")
        );
    }
    let explanation = desk.run(&["explain", "cut.json", "sea", "rescues"]);
    assert!(explanation.starts_with("INCOMPLETE") && explanation.contains("is unknown"), "{explanation}");
    assert!(
        !explanation.contains("independent") && !desk.read("cut.json").contains("\"verdict\":\"independent")
    );
}

#[test]
fn inputs_are_never_overwritten() {
    let desk = Desk::new();
    desk.write("beach.csv", beach());
    desk.write("known.txt", "nothing causes sea\n");
    for output in ["./beach.csv", "known.txt"] {
        assert!(
            desk.refusal(&["discover", "beach.csv", "--knowledge", "known.txt", "-o", output])
                .contains("is an input")
        );
    }
    assert_eq!((desk.read("beach.csv"), desk.read("known.txt").as_str()), (beach(), "nothing causes sea\n"));
}

#[test]
fn a_misspelt_name_in_the_knowledge_gets_a_suggestion() {
    let desk = Desk::new();
    desk.write("beach.csv", beach());
    let message = desk.refusal(&["discover", "beach.csv", "--causes", "swimers", "rescues"]);
    assert!(message.contains("swimers") && message.contains("swimmers"), "{message}");
}

#[test]
fn more_columns_than_rows_give_a_sparse_graph() {
    let desk = Desk::new();
    desk.write("wide.csv", csv(&CausalGraph::dag(26, [(0, 1)]).unwrap(), 12, false, usize::MAX));
    let result = Discovery::from_json(&desk.run(&["discover", "wide.csv", "--format", "json"])).unwrap();
    assert!(result.variables.len() == 26 && result.edges.len() <= 3, "{} edges", result.edges.len());
}
