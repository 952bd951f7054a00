//! Continuous and mixed systems, against what their equations give on paper.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::support::{Desk, dataset};

/// Linear equations with standard normal noise, each given as its variable and the weights of its causes.
fn linear(equations: &[(&str, &[(&str, f64)])]) -> Value {
    let equation = |(name, causes): &(&str, &[(&str, f64)])| {
        let mean =
            causes.iter().map(|(cause, weight)| json!({"weight": weight, "of": [cause]})).collect_vec();
        json!({"variable": name, "mean": mean, "spread": [{"weight": 1}]})
    };
    let variables = equations.iter().map(|(name, _)| json!({"name": name})).collect_vec();
    json!({"format": "bccd-equations/1", "variables": variables, "equations": equations.iter().map(equation).collect_vec()})
}

/// U is to be hidden. Setting X moves Y by 0.5, and seeing it by 1.
fn bow() -> Value {
    linear(&[("U", &[]), ("X", &[("U", 1.0)]), ("Y", &[("X", 0.5), ("U", 1.0)])])
}

fn lab(model: &Value, graph: &str) -> Desk {
    let desk = Desk::new();
    desk.write("true.json", model.to_string());
    desk.write("g.txt", graph);
    desk
}

fn assert_near(value: &Value, expected: f64, within: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < within, "{value} is not {expected}");
}

fn holds(interval: &Value, truth: f64) -> bool {
    interval[0].as_f64().unwrap() <= truth && truth <= interval[1].as_f64().unwrap()
}

#[test]
fn written_equations_answer_as_on_paper() {
    let desk = lab(&bow(), "");
    let (set, seen) = (desk.json("query true.json Y --do X=2"), desk.json("query true.json Y --given X=2"));
    assert_near(&set["mean"], 1.0, 1e-6);
    assert_near(&set["sd"], 2f64.sqrt(), 0.01);
    assert_eq!(set["quantiles"][4]["p"], 0.95);
    assert_near(&set["quantiles"][4]["value"], 1.0 + 1.6449 * 2f64.sqrt(), 0.02);
    assert_near(&seen["mean"], 2.0, 0.01);
    assert_near(&seen["sd"], 1.5f64.sqrt(), 0.01);
}

#[test]
fn each_level_has_its_odds_against_those_before_it() {
    let odds = [2f64.ln(), 0.0].map(|weight| json!([{"weight": weight}]));
    let shift = json!([{"weight": 3, "of": [{"variable": "C", "is": "c"}]}]);
    let equations = json!([{"variable": "C", "log_odds": odds}, {"variable": "Y", "mean": shift, "spread": [{"weight": 1}]}]);
    let variables = json!([{"name": "C", "levels": ["a", "b", "c"]}, {"name": "Y"}]);
    let desk =
        lab(&json!({"format": "bccd-equations/1", "variables": variables, "equations": equations}), "");
    // Midway between its two means, Y says nothing.
    for condition in ["", " --given Y=1.5"] {
        let answer = desk.json(&format!("query true.json C{condition}"));
        for (level, p) in [1.0 / 6.0, 2.0 / 6.0, 0.5].into_iter().enumerate() {
            assert_near(&answer["distribution"][level]["p"], p, 0.002);
        }
    }
    assert_near(&desk.json("query true.json Y --given C=c")["mean"], 3.0, 1e-6);
}

#[test]
fn a_confounded_arrow_takes_an_experiment_that_varies_its_cause() {
    let desk = lab(&bow(), "dag { X -> Y  X <-> Y }");
    desk.line("simulate true.json --hide U --rows 4000 -o seen.csv");
    desk.line("learn g.txt seen.csv -o m.json");
    assert_near(&desk.json("query m.json Y --given X=2")["mean"], 2.0, 0.1);
    assert!(desk.refused("query m.json Y --do X=2").contains("an experiment which sets X"));

    desk.write("once.csv", "X,rows\n0.5,1000\n");
    assert!(
        desk.line("simulate true.json --hide U --plan once.csv")
            .lines()
            .skip(1)
            .all(|row| row.starts_with("0.5,"))
    );
    desk.line("simulate true.json --hide U --plan once.csv -o set.csv");
    desk.line("learn g.txt seen.csv set.csv -o m.json");
    assert_near(&desk.json("query m.json Y --do X=0.5")["mean"], 0.25, 0.15);
    assert!(desk.refused("query m.json Y --do X=2").contains("at such a value of \"X\""));

    assert_eq!(desk.line("plan g.txt --levels seen.csv --rows 8000"), "X,Y,rows\n,,4000\n?,,4000\n");
    desk.line("plan g.txt --levels true.json --rows 8000 -o plan.csv");
    desk.line("simulate true.json --hide U --plan plan.csv -o set.csv");
    desk.line("learn g.txt set.csv -o m.json");
    let answer = desk.json("query m.json Y --do X=2");
    assert_near(&answer["mean"], 1.0, 0.1);
    assert_near(&answer["sd"], 2f64.sqrt(), 0.06);
    assert!(
        holds(&answer["interval"], 1.0) && !holds(&answer["interval"], 1.3) && answer["notes"] == json!([])
    );
    assert!(desk.line("query m.json Y --do X=20").contains("no rows"));
    assert_eq!(desk.json("check g.txt set.csv")["verdict"], "not_rejected");
    desk.write("wrong.txt", "dag { X -> Y }");
    assert_eq!(desk.json("check wrong.txt set.csv")["variables"], json!(["Y"]));
}

#[test]
fn observation_alone_answers_through_the_front_door() {
    let model =
        linear(&[("U", &[]), ("X", &[("U", 1.0)]), ("M", &[("X", 1.0)]), ("Y", &[("M", 0.5), ("U", 1.0)])]);
    let desk = lab(&model, "dag { X -> M -> Y  X <-> Y }");
    desk.line("simulate true.json --hide U --rows 8000 -o seen.csv");
    desk.line("learn g.txt seen.csv -o m.json");
    assert_near(&desk.json("query m.json Y --do X=2")["mean"], 1.0, 0.1);
}

#[test]
fn one_hidden_cause_of_many_needs_few_equations() {
    let names = (0..12).map(|at| format!("Y{at}")).collect_vec();
    let effects = names.iter().map(|name| (name.as_str(), &[("U", 1.0), ("X", 2.0)][..]));
    let model = linear(&[("U", &[][..]), ("X", &[])].into_iter().chain(effects).collect_vec());
    let desk = lab(&model, &format!("dag {{ U [latent] {{U X}} -> {{{}}} }}", names.join(" ")));
    desk.line("simulate true.json --hide U --rows 2000 -o seen.csv");
    assert!(desk.json("learn g.txt seen.csv")["equations"].as_u64() < Some(25));
    desk.line("learn g.txt seen.csv -o m.json");
    // Setting Y3 must not reach Y9, though seeing Y5 does.
    assert_near(&desk.json("query m.json Y9 --do X=1,Y3=5 --given Y5=4")["mean"], 3.0, 0.2);
}

#[test]
fn curves_and_categories_are_learned() {
    let desk = Desk::new();
    desk.write("true.json", std::fs::read(dataset("greenhouse.json")).unwrap());
    let study = desk.json("rehearse true.json --hide sun --rows 6000");
    let none = json!({"directed": [], "bidirected": []});
    assert_eq!(study["errors"], json!({"missing": none, "extra": none}));
    assert!(study["worst_query"]["error"].as_f64() < Some(0.03) && study["test"]["verdict"] != "differ");
    desk.write("g.json", study["resolution"].to_string());
    desk.line("simulate true.json --hide sun --rows 6000 -o seen.csv");
    desk.line("learn g.json seen.csv -o m.json");
    for feed in [10.0, 20.0, 30.0] {
        let truth = 0.5 * 31.5 + 7.2 + 1.3 * feed - 0.025 * feed * feed;
        assert_near(&desk.json(&format!("query m.json growth --do feed={feed}"))["mean"], truth, 0.3);
    }
    assert_near(&desk.json("query m.json mould --do moisture=36")["distribution"][1]["p"], 0.5, 0.03);
}

#[test]
fn an_open_direction_widens_the_interval_until_an_experiment_closes_it() {
    let desk = lab(&linear(&[("X", &[]), ("Y", &[("X", 1.0)])]), "pag { X @-@ Y }");
    desk.line("simulate true.json --rows 2000 -o seen.csv");
    desk.line("discover seen.csv -o found.json");
    for graph in ["g.txt", "found.json"] {
        desk.line(&format!("learn {graph} seen.csv -o m.json"));
        let answer = desk.json("query m.json Y --do X=1");
        assert!(holds(&answer["interval"], 0.05) && holds(&answer["interval"], 0.95), "{answer}");
    }
    desk.write("plan.csv", "X,rows\n?,2000\n");
    desk.line("simulate true.json --plan plan.csv -o set.csv");
    desk.line("learn found.json seen.csv set.csv -o m.json");
    let answer = desk.json("query m.json Y --do X=1");
    assert!(holds(&answer["interval"], 1.0) && !holds(&answer["interval"], 0.8), "{answer}");
}

#[test]
fn a_test_says_which_mechanism_changed_and_how() {
    let chain = || linear(&[("X", &[]), ("Y", &[("X", 1.0)]), ("Z", &[("Y", 1.0)])]);
    let desk = lab(&chain(), "dag { X -> Y -> Z }");
    desk.line("simulate true.json --rows 5000 -o first.csv");
    let compared = |part: &str, terms: Value, options: &str| {
        let mut model = chain();
        model["equations"][1][part] = terms;
        desk.write("other.json", model.to_string());
        desk.line("simulate other.json --rows 5000 --seed 2 -o second.csv");
        desk.json(&format!("test g.txt first.csv {options}"))
    };
    let slope = json!({"kind": "slope", "variable": "X"});
    for (part, terms, along, difference) in [
        ("mean", json!([{"weight": 0.5}, {"weight": 1, "of": ["X"]}]), Value::Null, 0.5),
        ("mean", json!([{"weight": 0.7, "of": ["X"]}]), slope, -0.3),
        ("spread", json!([{"weight": 1.5}]), Value::Null, 0.4),
    ] {
        let result = compared(part, terms.clone(), "second.csv");
        let change = &result["differences"][0]["changes"][0];
        assert_eq!(
            (&result["variables"], &change["of"], &change["along"]),
            (&json!(["Y"]), &json!(part), &along)
        );
        assert_near(&change["difference"], difference, 0.06);
        assert_eq!(compared(part, terms.clone(), "--model other.json")["variables"], json!(["Y"]));
        assert_eq!(compared(part, terms, "second.csv --unknown-graph")["verdict"], "differ");
    }
    let same = |options| compared("spread", json!([{"weight": 1}]), options)["verdict"].clone();
    assert_eq!(
        [same("second.csv --epsilon 0.25"), same("second.csv --epsilon 0.05")],
        ["equal", "inconclusive"]
    );
}

#[test]
fn systems_whose_causes_never_overlap_are_not_called_equal() {
    let desk = lab(&linear(&[("X", &[]), ("Y", &[("X", 1.0)])]), "dag { X -> Y }");
    for (name, value) in [("a", 0), ("b", 1)] {
        desk.write("plan.csv", format!("X,Y,rows\n{value},,5000\n,0,5000\n"));
        desk.line(&format!("simulate true.json --plan plan.csv -o {name}.csv"));
    }
    let result = desk.json("test g.txt a.csv b.csv --epsilon 0.9");
    assert!(
        result["verdict"] == "inconclusive" && result["notes"].to_string().contains("Not wholly compared")
    );
}

#[test]
fn the_order_of_rows_and_columns_does_not_matter() {
    let desk = lab(&bow(), "dag { X -> Y  X <-> Y }");
    desk.write("plan.csv", "X,rows\n,300\n?,300\n");
    let table = desk.line("simulate true.json --hide U --plan plan.csv");
    let mut lines = table.lines().map(|line| line.split(',').rev().join(",")).collect_vec();
    lines[1..].reverse();
    desk.write("a.csv", &table);
    desk.write("b.csv", lines.join("\n"));
    for line in ["learn g.txt", "resolve --format json g.txt", "test --format json --model true.json g.txt"] {
        assert_eq!(desk.line(&format!("{line} a.csv")), desk.line(&format!("{line} b.csv")));
    }
}

#[test]
fn faulty_equations_and_numbers_are_refused_by_name() {
    let desk = lab(&bow(), "dag { X -> Y }");
    for (place, value, expected) in [
        ("/equations/2/mean/0/of/0", json!("x1"), "\"x1\""),
        ("/equations/2/mean/0/of/0", json!({"variable": "X", "is": "yes"}), "misuses \"X\""),
        ("/equations/2/mean/0/of/0", json!({"variable": "X", "power": 2}), "a factor must be"),
        ("/equations/1/mean/0/of/0", json!("Y"), "cycle"),
        ("/equations/1/variable", json!("Y"), "\"X\" needs exactly one equation"),
        ("/variables/0", json!({"name": "U", "levels": ["a", "b"]}), "does not fit it"),
        ("/equations/2/mean/0/weight", json!(1e308), "too large"),
    ] {
        let mut model = bow();
        *model.pointer_mut(place).unwrap() = value;
        desk.write("bad.json", model.to_string());
        let message = desk.refused("simulate bad.json --rows 100");
        assert!(message.contains(expected), "{message}");
    }
    let table = desk.line("simulate true.json --hide U --rows 50");
    desk.write("t.csv", &table);
    desk.write("typo.csv", table + "1.5,high\n");
    desk.write("plan.csv", "X,rows\nlow,10\n");
    for (line, expected) in [
        ("query true.json Y --do X=high", "no number"),
        ("query true.json U --given X=1000", "too unlikely"),
        ("simulate true.json --plan plan.csv", "plan.csv, line 2"),
        ("learn g.txt typo.csv", "typo.csv, line 52"),
        ("learn g.txt t.csv --method paper", "--bins"),
    ] {
        let message = desk.refused(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
}

/// A table of a, b, c and `do`, from each row's position and three standard normal numbers.
fn write_rows(
    desk: &Desk,
    name: &str,
    rows: usize,
    row: impl Fn(usize, [f64; 3]) -> ([f64; 3], &'static str),
) {
    let random = &mut crate::systems::rng(rows as u64);
    let line = |at| {
        let (cells, set) = row(at, [(); 3].map(|()| random.sample(StandardNormal)));
        format!("{},{set}\n", cells.iter().join(","))
    };
    desk.write(name, format!("a,b,c,do\n{}", (0..rows).map(line).join("")));
}

#[test]
fn a_slip_or_a_code_of_nines_does_not_decide_a_regression() {
    let desk = lab(&bow(), "dag { a -> b -> c }");
    write_rows(&desk, "t.csv", 1000, |at, [a, e, f]| {
        let slipped = if at == 7 {
            4000.0
        } else if at % 10 == 9 {
            -999.0
        } else {
            a + e
        };
        ([a, slipped, a + e + f], "")
    });
    assert!(desk.line("learn g.txt t.csv -o m.json").contains("101 cells of b"));
    assert_near(&desk.json("query m.json c --do a=1")["mean"], 1.0, 0.15);
    // A long tail is no slip.
    write_rows(&desk, "t.csv", 5000, |_, cells| (cells.map(|x| (1.5 * x).exp()), ""));
    assert!(!desk.line("learn g.txt t.csv -o m.json").contains("counted as missing"));
}

#[test]
fn causes_that_never_came_apart_or_doses_never_given_are_named() {
    let desk = lab(&bow(), "dag { a -> b -> c  a -> c }");
    write_rows(&desk, "t.csv", 500, |_, [a, _, f]| ([a, 2.0 * a + 1.0, a + f], ""));
    desk.line("learn g.txt t.csv -o m.json");
    assert_near(&desk.json("query m.json c --do a=1")["mean"], 1.0, 0.2);
    assert!(desk.refused("query m.json c --do b=1").contains("when a and b come apart"));
    assert_near(&desk.json("query m.json a --given b=3")["mean"], 1.0, 0.02);

    write_rows(&desk, "t.csv", 500, |at, [_, e, f]| ([[0.0, 1.0, 2.0, 10.0][at % 4], e, f], "a"));
    assert!(desk.line("learn g.txt t.csv -o m.json").contains("--continuous"));
    desk.line("learn g.txt t.csv --continuous a -o m.json");
    assert!(
        desk.line("query m.json b --do a=6").contains("no rows")
            && !desk.line("query m.json b --do a=1.5").contains("no rows")
    );
}

#[test]
fn a_knock_out_that_silences_its_effect_makes_no_hidden_cause_and_no_alarm() {
    let desk = lab(&bow(), "dag { a -> b -> c }");
    for (name, rows) in [("t.csv", 3000), ("again.csv", 3001)] {
        write_rows(&desk, name, rows, |at, [a, e, f]| {
            let a = if at % 3 == 0 { 0.0 } else { (a / 2.0).exp() };
            let b = if at % 3 == 1 { 0.0 } else { 10.0 * a / (1.0 + a) * (e / 3.0).exp() };
            ([a, b, 3.0 * f64::from(b > 0.0) + f], ["a", "b", ""][at % 3])
        });
    }
    desk.write("open.txt", "pag { a @-@ b  b @-@ c }");
    let edges = desk.json("resolve open.txt t.csv")["edges"].as_array().unwrap().clone();
    assert!(
        edges.iter().all(|edge| edge["kind"] == "arrow" || edge["probability"].as_f64() < Some(0.5)),
        "{edges:?}"
    );
    let found = edges.iter().filter(|edge| edge["status"] == "found");
    assert_eq!(
        found.map(|edge| json!([edge["a"], edge["b"]])).collect::<Value>(),
        json!([["a", "b"], ["b", "c"]])
    );
    assert_eq!(desk.json("check g.txt t.csv")["verdict"], "not_rejected");
    desk.line("learn g.txt t.csv -o m.json");
    assert_eq!(desk.json("test g.txt again.csv --model m.json")["verdict"], "inconclusive");
}
