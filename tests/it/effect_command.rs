//! `bccd effect` as it is typed.

use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::Value;

use crate::effect_models::{normal, result_for, table};
use crate::support::{Desk, dataset};

#[test]
fn the_command_reads_the_data_with_the_types_of_the_result() {
    // x has three values, which a reader left to itself would take for categories.
    let rows = (0..60)
        .map(|row| (f64::from(row % 3), f64::from(row).cos()))
        .map(|(x, z)| [x, 2.0 * x + z + 0.01 * (z * 99.0).sin(), z]);
    let (desk, rows) = (Desk::new(), rows.collect_vec());
    desk.write("result.json", result_for(&table([0, 0, 0], &rows)).to_json());
    desk.write("data.csv", format!("x,y,z\n{}\n", rows.iter().map(|row| row.iter().join(",")).join("\n")));
    let ask = |of, on| {
        let json =
            desk.run(&["effect", "result.json", "data.csv", "--of", of, "--on", on, "--format", "json"]);
        serde_json::from_str::<serde_json::Value>(&json).unwrap()
    };
    let found = ask("x", "y");
    assert!((found["estimate"].as_f64().unwrap() - 2.0).abs() < 0.01);
    assert_eq!((&found["identified"], &found["adjustment"]), (&true.into(), &vec!["z"].into()));
    assert_eq!(ask("y", "x")["estimate"], 0.0);
    assert_eq!(ask("z", "y")["identified"], false);

    let text = desk.run(&["effect", "result.json", "data.csv", "--of", "z", "--on", "x"]);
    assert!(text.contains("z o-> x: the circle at z") && text.contains("Randomise z"), "{text}");
    assert!(
        desk.refusal(&["effect", "result.json", "data.csv", "--of", "xx", "--on", "y"])
            .contains("did you mean \"x\"")
    );
    assert!(
        desk.refusal(&["effect", "result.json", "data.csv", "--of", "w", "--on", "y"])
            .contains("no column is named \"w\"")
    );
}

#[test]
fn columns_that_discovery_ignored_are_ignored_again() {
    let beach = std::fs::read_to_string(dataset("beach.csv")).unwrap();
    // A stray word among numbers is an error, unless the column is ignored.
    let extra =
        |row: usize| ["weight".into(), "heavy".into()].get(row).cloned().unwrap_or(format!("{row}.5"));
    let desk = Desk::new();
    desk.write(
        "data.csv",
        beach.lines().enumerate().map(|(row, line)| format!("{line},{}\n", extra(row))).join(""),
    );
    assert!(desk.refusal(&["discover", "data.csv"]).contains("heavy"));
    desk.run(&["discover", "data.csv", "--ignore", "weight", "-o", "result.json"]);
    let text = desk.run(&["effect", "result.json", "data.csv", "--of", "ice_cream", "--on", "litter"]);
    assert!(text.contains("Adjust for swimmers") && text.contains("P(litter = much)"), "{text}");
}

/// A trial too small to show its effect of 0.2 as an edge, as rows of `treat`, `y` and `age`.
fn trial() -> Vec<[f64; 3]> {
    let random = &mut Random::seed_from_u64(4);
    let row = |row: u32| {
        let (treat, age) = (f64::from(row % 2), normal(random));
        [treat, 0.2 * treat + age + normal(random), age]
    };
    (0..200).map(row).collect()
}

fn desk_with_trial() -> Desk {
    let desk = Desk::new();
    desk.write(
        "data.csv",
        format!("treat,y,age\n{}\n", trial().iter().map(|row| row.iter().join(",")).join("\n")),
    );
    desk.run(&["discover", "data.csv", "-o", "result.json"]);
    desk
}

fn ask(desk: &Desk, graph: &str, data: &str, flags: &[&str]) -> Value {
    let question = ["effect", graph, data, "--of", "treat", "--on", "y", "--format", "json"];
    serde_json::from_str(&desk.run(&[&question, flags].concat())).unwrap()
}

fn width(effect: &Value) -> f64 {
    effect["interval"][1].as_f64().unwrap() - effect["interval"][0].as_f64().unwrap()
}

#[test]
fn no_edge_is_not_a_zero_effect() {
    let found = ask(&desk_with_trial(), "result.json", "data.csv", &[]);
    assert_eq!(found["verdict"], "not_detected");
    assert!(
        found["interval"][0].as_f64() <= Some(0.0) && found["interval"][1].as_f64() > Some(0.2),
        "{found}"
    );
}

#[test]
fn a_trial_gives_its_difference_in_means_and_gains_from_what_came_before() {
    let desk = desk_with_trial();
    let found = ask(&desk, "result.json", "data.csv", &["--randomised", "treat"]);
    let difference: f64 = trial().iter().map(|row| (2.0 * row[0] - 1.0) * row[1] / 100.0).sum();
    assert!(
        found["verdict"] == "adjustment" && (found["estimate"].as_f64().unwrap() - difference).abs() < 1e-12
    );
    let sharper =
        ask(&desk, "result.json", "data.csv", &["--randomised", "treat", "--does-not-cause", "treat", "age"]);
    assert!(sharper["adjustment"][0] == "age" && width(&sharper) < 0.85 * width(&found));
    assert_eq!(ask(&desk, "result.json", "data.csv", &["--does-not-cause", "treat", "y"])["verdict"], "zero");
}

#[test]
fn an_own_graph_and_an_own_set() {
    let desk = desk_with_trial();
    let graph = "dag { age -> treat -> y  age -> y }";
    assert_eq!(ask(&desk, graph, "data.csv", &[])["adjustment"][0], "age");
    let invalid = ask(&desk, graph, "data.csv", &["--adjust", ""]);
    assert!(invalid["verdict"] == "assumed" && invalid["estimate"].is_f64());
    assert_eq!(invalid["obstacles"][0]["marks"], "treat <-- age --> y");
    assert_eq!(ask(&desk, graph, "data.csv", &["--adjust", "", "--randomised", "treat"])["identified"], true);
    // A node that is no column is hidden.
    let mistyped = ask(&desk, "dag { Age -> treat -> y  Age -> y }", "data.csv", &[]);
    assert!(
        mistyped["identified"] == false && mistyped["notes"][0].as_str().unwrap().contains("is it \"age\"")
    );
    assert_eq!(ask(&desk, "dag { treat -> y }", "data.csv", &["--adjust", "age"])["verdict"], "assumed");

    let refusal =
        |flags: &[&str]| desk.refusal(&[&["effect", graph, "data.csv", "--on", "y"], flags].concat());
    assert!(refusal(&["--of", "treat", "--adjust", "y"]).contains("cannot be adjusted for"));
    assert!(refusal(&["--of", "treat", "--adjust", "agee"]).contains("is it \"age\""));
    assert!(refusal(&["--of", "treat", "--on-treated", "7"]).contains("7"));
    assert!(refusal(&["--of", "age", "--on-treated"]).contains("continuous"));
    assert!(refusal(&["--of", "treat", "--not-adjacent", "age", "y"]).contains("this knowledge forbids"));
}

#[test]
fn the_baseline_and_the_treated_level_are_the_askers_to_name() {
    let desk = Desk::new();
    let line =
        |(row, cells): (usize, &[f64; 3])| format!("{},{}", ["drug", "high", "placebo"][row % 3], cells[1]);
    desk.write("data.csv", format!("treat,y\n{}\n", trial().iter().enumerate().map(line).join("\n")));
    let changes = |flags: &[&str]| {
        let found = ask(&desk, "dag { treat -> y }", "data.csv", flags);
        found["contrasts"].as_array().unwrap().iter().map(|contrast| contrast["change"].to_string()).join(" ")
    };
    assert_eq!(changes(&["--baseline", "placebo"]), r#"["placebo","drug"] ["placebo","high"]"#);
    assert_eq!(changes(&["--baseline", "placebo", "--on-treated", "drug"]), r#"["placebo","drug"]"#);
    let refusal = desk.refusal(&[
        "effect",
        "dag { treat -> y }",
        "data.csv",
        "--of",
        "treat",
        "--on",
        "y",
        "--on-treated",
    ]);
    assert!(refusal.contains("it has drug, high and placebo"), "{refusal}");
}

#[test]
fn a_resolved_graph_gives_effects() {
    let (desk, model, beach) = (Desk::new(), dataset("beach.bif"), dataset("beach.csv"));
    let [model, beach] = [&model, &beach].map(|path| path.to_str().unwrap());
    desk.run(&["discover", beach, "-o", "result.json"]);
    desk.run(&["plan", "result.json", "--rows", "60000", "-o", "plan.csv"]);
    desk.run(&["simulate", model, "--hide", "heat", "--plan", "plan.csv", "-o", "rows.csv"]);
    desk.run(&["resolve", "result.json", "rows.csv", "-o", "graph.json"]);
    let question = |graph, data| ["effect", graph, data, "--of", "discount", "--on", "ice_cream"];
    assert!(desk.run(&question("result.json", beach)).contains("is not identified"));
    assert!(desk.run(&question("graph.json", beach)).contains("is identified"));
    assert!(
        desk.run(&question("graph.json", "rows.csv")).contains("in which something was set are left out")
    );
}

#[test]
fn the_table_is_read_as_discovery_read_it() {
    let desk = Desk::new();
    let written = |gap: &str, separator: &str| {
        let cell = |row: usize, at: usize, cell: f64| {
            if at == 1 && row.is_multiple_of(9) { gap.into() } else { cell.to_string() }
        };
        let line =
            |(row, cells): (usize, [f64; 3])| (0..3).map(|at| cell(row, at, cells[at])).join(separator);
        format!("treat{separator}y{separator}age\n{}\n", trial().into_iter().enumerate().map(line).join("\n"))
    };
    desk.write("clean.csv", written("", ","));
    desk.write("coded.csv", written("7.5", ","));
    desk.write("odd.txt", written("7.5", "~"));
    desk.run(&["discover", "odd.txt", "--missing", "7.5", "--separator", "~", "-o", "result.json"]);
    let expected = ask(&desk, "result.json", "clean.csv", &[]);
    assert_eq!(expected["rows"], 177);
    for file in ["odd.txt", "coded.csv"] {
        assert_eq!(ask(&desk, "result.json", file, &[]), expected);
    }
}

#[test]
fn the_figure_keeps_names_as_text() {
    let desk = Desk::new();
    desk.write(
        "data.csv",
        format!("t,<y>,a&b\n{}\n", trial().iter().map(|row| row.iter().join(",")).join("\n")),
    );
    for (cause, shape) in [("a&b", "polyline"), ("t", "circle")] {
        desk.run(&[
            "effect",
            "dag { \"a&b\" -> \"<y>\"  t -> \"<y>\" }",
            "data.csv",
            "--of",
            cause,
            "--on",
            "<y>",
            "-o",
            "e.svg",
        ]);
        let text = desk.read("e.svg");
        let picture = roxmltree::Document::parse(&text).unwrap();
        assert!(picture.descendants().any(|node| node.has_tag_name(shape)));
        assert!(
            picture
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains(&format!("{cause} on <y>"))))
        );
    }
}
