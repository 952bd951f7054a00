//! The experiment commands, through their files.

use bccd::data::{FileOptions, Variable, read_text};
use bccd::experiment::Plan;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Desk, dataset, seeded};

fn beach() -> Desk {
    let desk = Desk::new();
    for name in ["beach.bif", "beach.csv", "beach.dag.txt"] {
        desk.write(name, std::fs::read(dataset(name)).unwrap());
    }
    desk
}

#[test]
fn one_study_from_table_to_query() {
    let desk = beach();
    assert_eq!(desk.line("simulate beach.bif --hide heat --rows 3000"), desk.read("beach.csv"));
    desk.line("discover beach.csv -o graph.json");
    for line in ["learn graph.json beach.csv --method paper", "test graph.json beach.csv beach.csv"] {
        assert!(desk.refused(line).contains("get experiments from `bccd plan`"));
    }
    let mut tables = String::new();
    for (round, graph) in (1..=2).zip(["graph.json", "graph1.json"]) {
        desk.line(&format!("plan {graph} --rows 40000 -o plan.csv"));
        desk.line(&format!("simulate beach.bif --hide heat --plan plan.csv -o round{round}.csv"));
        tables += &format!(" round{round}.csv");
        desk.line(&format!("resolve {graph}{tables} -o graph{round}.json"));
    }
    let graph: Value = serde_json::from_str(&desk.read("graph2.json")).unwrap();
    assert_eq!(
        (&graph["resolved"], &graph["bidirected"]),
        (&json!(true), &json!([["ice_cream", "swimmers"]]))
    );
    assert_eq!(graph["directed"].as_array().unwrap().len(), 7);
    desk.line(&format!("resolve graph2.json{tables} -o graph.svg"));
    assert_eq!(desk.read("graph.svg").matches("class=\"edge\"").count(), 8);
    assert_eq!(desk.json("check graph2.json beach.csv")["verdict"], "not_rejected");
    assert_eq!(
        desk.json("test graph2.json round1.csv --model beach.bif --hide heat --epsilon 0.5")["verdict"],
        "equal"
    );
    desk.line(&format!("learn graph2.json{tables} -o model.json"));
    let rescues = |condition: &str| {
        let answer = desk.json(&format!("query model.json rescues {condition}"));
        assert_eq!(answer["distribution"][1]["values"], json!({"rescues": "yes"}));
        answer["distribution"][1]["p"].as_f64().unwrap()
    };
    assert_eq!(rescues("--do ice_cream=few"), rescues("--do ice_cream=many"));
    assert!(rescues("--given ice_cream=few") + 0.08 < rescues("--given ice_cream=many"));
}

#[test]
fn doubtful_marks_and_adjacencies_stay_open() {
    let desk = Desk::new();
    let result = |p: f64| {
        let variables =
            ["A", "B", "C"].map(|name| json!({"name": name, "type": "discrete", "levels": ["0", "1"]}));
        let marks = json!({"tail": 0.0, "arrow": p, "circle": 1.0 - p});
        let edge = json!({"a": "A", "b": "B", "mark_a": "circle", "mark_b": "arrow", "p_adjacent": 1.0, "p_mark_b": marks});
        let pair = json!({"a": "B", "b": "C", "p_adjacent": 1.0 - p, "verdict": "too_little_data", "separator": [], "largest_effect": 0.1});
        json!({"format": "bccd-result/1", "variables": variables, "edges": [edge], "non_edges": [pair], "complete": true})
    };
    desk.write("t.csv", "A,B,C\n0,0,0\n1,1,1\n");
    let arrows = |p: f64| {
        desk.write("r.json", result(p).to_string());
        let edges = desk.json("resolve r.json t.csv")["edges"].as_array().unwrap().clone();
        let open = edges.iter().filter(|edge| edge["kind"] == "arrow" && edge["origin"] == "possible");
        open.map(|edge| json!([edge["a"], edge["b"]])).collect::<Value>()
    };
    assert_eq!(arrows(0.99), json!([["A", "B"]]));
    assert_eq!(arrows(0.7), json!([["A", "B"], ["B", "A"], ["B", "C"], ["C", "B"]]));
}

#[test]
fn awkward_names_and_levels_survive_and_stay_text() {
    let names = ["=1+1", "blood pressure", "a+b", "a", "b", "rows", "0"];
    let levels = ["None", "<5", "=1+1", "?", "NA", "-1", "a, b"];
    let quoted = levels.iter().map(|level| format!("\"{level}\"")).join(", ");
    let mut bif = names
        .iter()
        .map(|name| format!("variable \"{name}\" {{ type discrete [7] {{ {quoted} }}; }}\n"))
        .join("");
    bif += &names[2..]
        .iter()
        .map(|name| format!("probability (\"{name}\") {{ table 0.4 0.1 0.1 0.1 0.1 0.1 0.1; }}\n"))
        .join("");
    bif += "probability (\"=1+1\" | a, b) { default 1 0 0 0 0 0 0; (\"?\", \"=1+1\") 0 0 0 0 1 0 0; }
        probability (\"blood pressure\" | \"=1+1\", \"a+b\") { default 0 1 0 0 0 0 0; }";
    let desk = Desk::new();
    desk.write("m.bif", bif);
    desk.write(
        "g.txt",
        "dag { {a b} -> \"=1+1\" -> \"blood pressure\" <- {\"a+b\"}  rows -> \"a+b\"  \"0\" -> a }",
    );
    desk.line("plan g.txt --levels m.bif --cover full -o plan.csv");
    desk.line("simulate m.bif --plan plan.csv -o t.csv");
    for file in ["plan.csv", "t.csv"] {
        let text = desk.read(file);
        let cells = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
        assert!(cells.map(Result::unwrap).all(|row| row.iter().all(|cell| !cell.starts_with('='))));
    }
    assert_eq!(
        desk.json("check g.txt t.csv --levels m.bif")["notes"].to_string().find("cells are missing"),
        None
    );
    assert!(
        !desk.line("learn g.txt t.csv --levels m.bif --method paper -o model.json").contains("fewer than 20")
    );
    let answer = desk.json("query model.json =1+1 --do a=? --do b==1+1");
    assert_eq!(answer["distribution"][4]["values"], json!({"=1+1": "NA"}));
    assert!(answer["distribution"][4]["p"].as_f64().unwrap() > 0.999);
}

#[test]
fn the_order_of_rows_and_columns_and_the_way_to_name_targets_do_not_matter() {
    let desk = beach();
    desk.line("plan beach.dag.txt --levels beach.csv --cover full --rows 400 -o plan.csv");
    let table = desk.line("simulate beach.bif --hide heat --plan plan.csv");
    let mut rows =
        table.lines().map(|line| line.split(',').rev().map(String::from).collect_vec()).collect_vec();
    let header = rows.remove(0);
    for row in &mut rows {
        row[0] = row[0]
            .split('+')
            .map(|name| header.iter().position(|other| other == name).map_or(0, |at| at + 1))
            .join(" + ");
    }
    desk.write("a.csv", &table);
    desk.write(
        "b.csv",
        format!("INT,{}\n{}", header[1..].join(","), rows.iter().rev().map(|row| row.join(",")).join("\n")),
    );
    for line in [
        "learn beach.dag.txt",
        "resolve --format json beach.dag.txt",
        "test --format json --model beach.bif beach.dag.txt",
    ] {
        assert_eq!(desk.line(&format!("{line} a.csv")), desk.line(&format!("{line} b.csv --do-column INT")));
    }
}

#[test]
fn a_missing_cell_costs_only_the_tables_that_need_it() {
    let desk = Desk::new();
    desk.write("g.txt", "dag { A -> B  C }");
    desk.write("t.csv", "A,B,C,do\n0,0,x,\n0,NA,x,\n1,1,,A\n1,1,y,\n");
    assert!(desk.line("learn g.txt t.csv -o m.json").contains("2 cells are missing"));
    let model: Value = serde_json::from_str(&desk.read("m.json")).unwrap();
    let counts =
        model["tables"].as_array().unwrap().iter().map(|table| table["counts"].clone()).collect_vec();
    assert_eq!(counts, [json!([2, 1]), json!([1, 0, 0, 2]), json!([2, 1])]);
}

#[test]
fn spellings_of_one_level_are_joined_unless_case_has_a_meaning() {
    let desk = Desk::new();
    desk.write("g.txt", "dag { gene -> ill }");
    desk.write("t.csv", "gene,ill\nAA,YES\nAa,yes\naa,yes.\nAA,no\nAa,yes\naa,No\naa,no\n");
    let model: Value = serde_json::from_str(&desk.line("learn g.txt t.csv")).unwrap();
    assert_eq!(model["variables"][0]["levels"], json!(["AA", "Aa", "aa"]));
    assert_eq!(model["variables"][1]["levels"], json!(["no", "yes"]));
    assert_eq!(model["tables"][1]["counts"], json!([1, 1, 0, 2, 2, 1]));
}

#[test]
fn a_plan_may_carry_remarks() {
    let desk = beach();
    desk.write("plain.csv", "sea,rows\n,10\ncalm,10\n");
    desk.write("noted.csv", "sea,rows,Notes\n,10,first week\ncalm,10,\n");
    let rows = |plan: &str| desk.line(&format!("simulate beach.bif --plan {plan}"));
    assert_eq!(rows("noted.csv"), rows("plain.csv"));
}

#[test]
fn tetrad_text_is_taken_as_open() {
    let desk = Desk::new();
    desk.write("g.txt", "Graph Nodes:\rA;B\r\rGraph Edges:\r1. A --> B\r");
    desk.write("t.csv", "A,B\n0,0\n1,1\n");
    assert!(desk.refused("test g.txt t.csv t.csv").contains("still open"));
    let graph = desk.json("resolve g.txt t.csv");
    assert_eq!((&graph["directed"], &graph["bidirected"]), (&json!([["A", "B"]]), &json!([["A", "B"]])));
}

#[test]
fn continuous_columns_are_cut_at_the_observed_quantiles() {
    let desk = Desk::new();
    desk.write("g.txt", "dag { dose -> ill }");
    let observed =
        (1..=100).map(|row| format!("{row}.5,{},\n", if row > 50 { "yes" } else { "no" })).join("");
    desk.write("t.csv", format!("dose,ill,do\n{observed}{}", "900,yes,dose\n".repeat(300)));
    desk.line("learn g.txt t.csv --bins 2 -o m.json");
    assert!(desk.read("m.json").contains("\"cuts\":[50.5]"));
    let ill = |dose: &str| {
        desk.json(&format!("query m.json ill --do dose={dose}"))["distribution"][1]["p"].as_f64().unwrap()
    };
    assert!(ill("3") < 0.02 && ill("70") > 0.98 && ill("<=50.5") == ill("3"));
}

#[test]
fn bad_input_is_refused_by_name() {
    let desk = beach();
    desk.line("learn beach.dag.txt beach.csv -o model.json");
    desk.write("cycle.txt", "dag { a -> b -> a }");
    desk.write("selection.txt", "mag { a -- b }");
    desk.write("plan.csv", "sea,rows\ncalm,10\nwild,10\n");
    desk.write("slip.csv", "sea,rows\n,about 10\ncalm,10\nrough,10\n");
    desk.write("hidden.csv", "heat,rows\nhot,10\n");
    desk.write("typo.csv", "sea,rescues,do\ncalm,no,\nrough,no,see\n");
    for (line, expected) in [
        ("plan cycle.txt", "cycle"),
        ("plan selection.txt", "selection bias"),
        ("plan model.json", "no graph"),
        ("plan beach.dag.txt --cover full", "--levels"),
        ("plan beach.dag.txt --cannot-set see", "did you mean \"sea\""),
        ("plan beach.dag.txt --levels beach.csv --cover full --rows 2", "at least a row each"),
        ("simulate beach.bif --plan plan.csv", "plan.csv, line 3: \"sea\" has no level \"wild\""),
        ("simulate beach.bif --plan slip.csv", "slip.csv, line 2"),
        ("simulate beach.bif --hide heat --plan hidden.csv", "hidden"),
        ("simulate beach.bif --rows 99999999999", "give 1 to"),
        ("check beach.dag.txt typo.csv", "typo.csv, line 3"),
        ("check beach.dag.txt beach.csv --do-column INT", "no table has the column"),
        ("check beach.dag.txt beach.csv --alpha 5", "between 0 and 1"),
        ("learn beach.dag.txt beach.csv -o beach.csv", "beach.csv"),
        ("query model.json rescue", "did you mean \"rescues\""),
        ("query model.json rescues --do sea=wild", "its levels are \"calm\" and \"rough\""),
        ("query model.json rescues --do sea", "NAME=LEVEL"),
        ("query model.json sea --do sea=calm", "appears twice"),
    ] {
        let message = desk.refused(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_plan_or_table_is_refused_or_survives_a_round_trip(
        header in prop::sample::subsequence(vec!["a", "b", "a+b", "'rows", "rows", "do"], 2..6),
        cells in prop::collection::vec(prop::sample::select(vec![
            "", "", "", "?", "'?", "x", "1", "1", "2", "2", "0", "-1", "1e99", "a", "a+b", "b+", "+", "\"\"\"a\"\"+b\"", "é",
        ]), 5..15),
    ) {
        let desk = Desk::new();
        let read = |text: &str| {
            desk.write("f.csv", text);
            read_text(&desk.path("f.csv"), &FileOptions { header: Some(1), separator: Some(','), ..FileOptions::default() })
        };
        let rows = cells.chunks_exact(header.len()).map(|row| row.join(",")).join("\n");
        let Ok(text) = read(&format!("{}\n{rows}\n", header.join(","))) else { return Ok(()) };
        let variables = ["a", "b", "a+b", "rows"].map(|name| Variable::new(name, ["x", "?", "1", "2"]));
        if let Ok(plan) = Plan::from_text(&text, &variables) {
            prop_assert_eq!(Plan::from_text(&read(&plan.to_csv()).unwrap(), &variables).unwrap(), plan);
        }
        if let Ok(table) = text.clone().with_regimes("do") {
            prop_assert_eq!(table.rows(), text.rows());
        }
    }
}
