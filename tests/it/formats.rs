//! Other tools' formats, the summary, and the options that choose among them.

use bccd::discover::Discovery;
use bccd::formats::{GraphFile, dagitty, tetrad};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use bccd::graph::{CausalGraph, MixedGraph};
use bccd::report::{Format, Framing, render};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use crate::results::{AWKWARD, every_kind_of_edge, ideal_result, numbered, result_with};
use crate::support::{Desk, causal_graphs, dataset, seeded};
use bccd::graph::AnyGraph;
use bccd::remedy::{Command, Setting};
use bccd::report::Dialect;

/// `A o-> B --> C`, which has every mark, and so tells the matrices' conventions apart.
fn chain() -> Discovery {
    let mut graph = MixedGraph::new(3);
    graph.set_edge(0, 1, Circle, Arrow);
    graph.set_edge(1, 2, Tail, Arrow);
    result_with(&["A", "B", "C"], &graph)
}

#[test]
fn each_format_follows_its_tool() {
    let written = |format| render(&chain(), format, &()).unwrap();
    assert_eq!(written(Format::Tetrad), "Graph Nodes:\nA;B;C\n\nGraph Edges:\n1. A o-> B\n2. B --> C\n");
    assert_eq!(written(Format::Pcalg), "\"A\" \"B\" \"C\"\n\"A\" 0 2 0\n\"B\" 1 0 2\n\"C\" 0 3 0\n");
    assert_eq!(written(Format::CausalLearn), "# [\"A\",\"B\",\"C\"]\n0 2 0\n1 0 -1\n0 1 0\n");
    assert!(written(Format::Dagitty).ends_with("  \"A\" @-> \"B\"\n  \"B\" -> \"C\"\n}\n"));
    assert!(written(Format::Dot).contains("\"A\" -> \"B\" [arrowtail=odot, arrowhead=normal"));
    assert!(written(Format::Csv).contains("\nB,C,tail,arrow,1.0,"));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn graphs_with_awkward_names_are_read_back(graph in causal_graphs(8, 0.25, 0.1)) {
        let result = ideal_result(&AWKWARD, &graph);
        let pag = result.graph().unwrap();
        let file = dagitty::read(&render(&result, Format::Dagitty, &()).unwrap()).unwrap();
        prop_assert_eq!((file.mixed_graph(), file.names), (pag.clone(), result.names()));
        let file = tetrad::read(&render(&result, Format::Tetrad, &()).unwrap()).unwrap();
        prop_assert_eq!(file.names, tetrad::legal_names(&result.names()));
        prop_assert!(file.graph == AnyGraph::Marked(pag.clone()) || pag.edges().all(|edge| edge.2 != Circle && edge.3 != Circle));
    }

    #[test]
    fn scrambled_tetrad_text_never_panics(words in prop::collection::vec(prop::sample::select(vec![
        "Graph Nodes:\n", "Graph Edges:\n", "A", "B", "(C)", "C", ";", ",", " ", "\n", "1. ", " --> ", " o-o ", " <-> ", "é", ":", "()",
    ]), 0..30)) {
        for text in [words.concat(), format!("Graph Nodes:\nA;B;(C)\nGraph Edges:\n{}", words.concat())] {
            if let Ok(file) = GraphFile::parse(&text).and_then(GraphFile::named) {
                prop_assert!(file.names.iter().all_unique());
            }
        }
    }
}

#[test]
fn names_that_tetrad_cannot_hold_stay_distinct() {
    let names = ["(x)", "a b", "a;b", "a_b"].map(String::from);
    assert_eq!(tetrad::legal_names(&names), ["_(x)", "a_b_", "a_b__", "a_b"]);
}

#[test]
fn no_cell_of_the_edge_table_is_a_formula() {
    let table = render(&ideal_result(&AWKWARD, &every_kind_of_edge()), Format::Csv, &()).unwrap();
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect_vec();
    let cells = rows.iter().flatten().collect_vec();
    assert!(cells.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    assert!(["'=1+1", AWKWARD[0], AWKWARD[6]].iter().all(|name| cells.contains(name)));
}

#[test]
fn the_summary_shows_every_kind_of_doubt() {
    let mut result = serde_json::to_value(chain()).unwrap();
    let absent = |a, verdict| json!({"a": a, "b": "C", "p_adjacent": 0.41, "verdict": verdict, "separator": ["B"], "largest_effect": 0.33});
    let parts = json!({
        "complete": false,
        "set_aside": [{"name": "id", "reason": "every row differs"}],
        "non_edges": [absent("A", "near_miss"), absent("B", "too_little_data")],
        "evidence": [{"kind": "not_cause", "from": "B", "to": ["C"], "weight": 0.6, "source": "knowledge"}],
        "statements": [{"kind": "cause", "from": "B", "to": ["C"], "p": 0.9, "opposed_by": 0}],
        "knowledge": {"text": "", "contradicted": ["C causes A"]},
        "notes": ["a \u{1b}[2J note"],
        "assumptions": ["no cycles"],
    });
    result.as_object_mut().unwrap().extend(parts.as_object().unwrap().clone());
    let result = Discovery::from_json(&result.to_string()).unwrap();
    let short = render(&result, Format::Text, &()).unwrap();
    for part in [
        "INCOMPLETE",
        "set aside: id",
        "1 pair just missed",
        "too few to rule out an edge for 1 pair",
        "contested",
        "C causes A",
        "no cycles",
    ] {
        assert!(short.contains(part), "{part} in {short}");
    }
    let summary = render(&result, Format::Full, &()).unwrap();
    let summary = summary.split(' ').filter(|word| !word.is_empty()).join(" ");
    assert!(summary.starts_with("INCOMPLETE") && !summary.contains('\u{1b}'));
    for part in [
        "continuous: A, B and C",
        "set aside: id: every row differs",
        "A o-> B >0.99",
        "B --> C >0.99 0.90",
        "just missed\n 0.41 A and C",
        "up to 0.33 B and C",
        "local evidence says the opposite (0.60)",
        "obeyed)\n - C causes A",
        "Assumptions\n - no cycles",
    ] {
        assert!(summary.contains(part), "{part} in {summary}");
    }
}

#[test]
fn a_column_set_aside_is_named_though_no_summary_is_printed() {
    let desk = Desk::new();
    desk.write("t.csv", format!("site,a,b\n{}", "x,no,no\nx,no,yes\nx,yes,yes\n".repeat(20)));
    let output = desk.command(&["discover", "t.csv", "-o", "r.json"]).output().unwrap();
    assert!(output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("Set aside: site (constant)"));
}

#[test]
fn extensions_and_the_format_option_choose_the_format() {
    struct Shell;
    impl Dialect for Shell {
        fn command(&self, command: Command) -> String {
            format!("`bccd {command}`")
        }
        fn setting(&self, setting: Setting, _: Option<&str>) -> String {
            format!("--{setting}")
        }
        fn more(&self) -> &'static str {
            "For more, give --format full. -o FILE.html writes a report, and -o FILE.json a result for the other commands."
        }
    }
    let framing = Framing { title: Some("r".into()), effects: Vec::new() };

    let (desk, result) = (Desk::new(), ideal_result(&AWKWARD, &every_kind_of_edge()));
    desk.write("r.json", result.to_json());
    for extension in Format::extensions() {
        let name = format!("out{}", extension.to_uppercase());
        assert_eq!(desk.run(&["show", "r.json", "-o", &name]), "");
        assert_eq!(
            desk.read(&name),
            framing.render(&result, Format::from_path(name.as_ref()).unwrap(), &Shell).unwrap()
        );
    }
    assert!(desk.read("out.TXT").starts_with("Graph Nodes:"));
    let summary = framing.render(&result, Format::Text, &Shell).unwrap();
    assert_eq!(desk.run(&["show", "r.json"]), summary);
    assert_eq!(desk.run(&["show", "r.json", "-o", "copy.json", "--format", "text"]), summary);
    desk.run(&["show", "r.json", "-o", "copy.json", "-o", "plain.txt", "--format", "text"]);
    assert_eq!((desk.read("copy.json"), desk.read("plain.txt")), (result.to_json(), summary));

    assert!(desk.refusal(&["show", "r.json", "-o", "first.svg", "-o", "graph.png"]).contains(".svg"));
    assert!(!desk.path("first.svg").exists());
    assert!(
        desk.refusal(&["show", "r.json", "-o", "m.csv", "--format", "pcalg"])
            .contains("end the name in .txt")
    );
    assert!(desk.refusal(&["show", "r.json", "-o", "r.json"]).contains("is an input"));
    assert!(desk.refusal(&["show", "out.TXT"]).contains("give a result of `bccd discover`"));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let desk = Desk::new();
    let (help, completions) = (desk.run(&["--help"]), desk.run(&["completions", "bash"]));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let commands = commands.filter(|&command| command != "help").collect_vec();
    assert!(commands.contains(&"explain"));
    for command in commands {
        let help = desk.run(&[command, "--help"]);
        assert!(
            help.contains("\nCommands:") || help.contains(&format!("  bccd {command} ")),
            "{command} has no example"
        );
        assert!(completions.contains(command));
    }
}

#[test]
fn a_summary_is_short_and_the_full_one_loses_no_edge() {
    let star = CausalGraph::dag(200, (1..200).map(|leaf| (0, leaf))).unwrap();
    let mut result = ideal_result(&numbered(200), &star);
    result.edges[4].p_adjacent = 0.6;
    let [short, full] = [Format::Text, Format::Full].map(|format| render(&result, format, &()).unwrap());
    assert!(
        short.lines().count() < 45
            && short.contains("198 edges at 0.9")
            && short.contains("1 edge under 0.9"),
        "{short}"
    );
    let listed = full
        .lines()
        .filter(|line| line.contains("  o-o  "))
        .map(|line| line.split_whitespace().collect_vec());
    let listed = listed.map(|cells| (cells[2].to_owned(), cells[3] == "0.60")).sorted().collect_vec();
    assert_eq!(
        listed,
        result.edges.iter().map(|edge| (edge.b.clone(), edge.p_adjacent < 0.9)).sorted().collect_vec()
    );
}

#[test]
fn a_summary_names_the_data_and_calls_sure_only_what_is() {
    let desk = Desk::new();
    std::fs::copy(dataset("beach.csv"), desk.path("town.csv")).unwrap();
    let summary = desk.line("discover town.csv -o r.json --format text");
    let [_, sure, open, next] = summary.split("\nWhat ").collect_array().unwrap();
    assert!(summary.starts_with("town: 8 edges") && next.starts_with("to do next"));
    let edges = |part: &str| {
        part.lines()
            .filter(|line| line.contains(">0.99"))
            .map(|line| line.split_whitespace().take(3).join(" "))
            .sorted()
            .collect_vec()
    };
    assert_eq!(
        edges(sure),
        ["ice_cream --> litter", "rescues --> headline", "swimmers --> litter", "swimmers --> rescues"]
    );
    assert!(edges(open).len() == 4 && sure.contains("A --> B means") && !open.contains("A --> B means"));
    assert!(desk.line("show r.json --title Brighton").starts_with("Brighton: 8 edges"));
    assert!(desk.line("discover town.csv --no-refine").contains("What is sure\n  Nothing, since"));

    desk.line("effect r.json town.csv --of swimmers --on rescues -o e.json");
    desk.write("other.json", chain().to_json());
    assert!(desk.refused("show other.json --effect e.json -o r.html").contains("`swimmers`"));
}
