use bccd::experiment::Query;
use bccd::formats::bif::read;
use proptest::prelude::*;

use crate::support::seeded;

const HEAD: &str = "network demo { property \"a; b }\"; }
variable rain { type discrete [ 2 ] { yes, no }; property position = (1, 2); }
/* two
   lines */ variable \"wet grass\" { type discrete[3] { <5, >=7.5, Asy/Patch }; }
probability ( rain ) { table 0.2, 0.8; } // a comment
";

fn wet_given(table: &str, rain: &str) -> Vec<f64> {
    let network = read(&format!("{HEAD}probability ( \"wet grass\" | rain ) {{ {table} }}")).unwrap();
    let answer = network.distribution(&Query::of(["wet grass"]).given("rain", rain)).unwrap();
    answer.into_iter().map(|p| (p * 1000.0).round() / 1000.0).collect()
}

#[test]
fn rows_flat_tables_and_defaults_mean_the_same() {
    for table in [
        "(no) 0.1, 0.2, 0.7; (yes) 5e-1, 0.3, 0.2;",
        "table 0.5 0.1 0.3 0.2 0.2 0.7;",
        "default 0.1, 0.2, 0.7; (yes) 0.5, 0.3, 0.2;",
    ] {
        assert_eq!([wet_given(table, "yes"), wet_given(table, "no")], [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]);
    }
    assert_eq!(wet_given("default 0.33, 0.33, 0.33;", "no"), [0.333; 3]);
}

#[test]
fn faults_are_named() {
    let message = |rest: &str| read(&format!("{HEAD}{rest}")).unwrap_err().to_string();
    let table = |rows: &str| message(&format!("probability ( wet grass | rain ) {{\n{rows} }}"));
    assert_eq!(table("(maybe) 1, 0, 0;"), "line 7: \"rain\" has no state \"maybe\"");
    assert!(table("(yes) 1, 0, 0;").contains("lacks some of its 2 rows"));
    assert!(table("(yes) 1, 0, 0; (yes) 1, 0, 0;").contains("given before"));
    assert!(table("default 0.5, 0.1, 0.1;").contains("sum to 1"));
    assert!(table("default 0.5, 0.5;").contains("expected 3 numbers"));
    assert!(message("").contains("no `probability` block"));
    let cyclic = "variable a { type discrete [1] {x}; } variable b { type discrete [1] {x}; }
        probability (a | b) { (x) 1; } probability (b | a) { (x) 1; }";
    assert!(read(cyclic).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn a_huge_default_table_is_refused() {
    let names = (0..80).map(|v| format!("v{v}")).collect::<Vec<_>>();
    let variables: String =
        names.iter().flat_map(|name| ["variable ", name, " { type discrete [2] {a, b}; }"]).collect();
    let text = format!("{variables} probability (v0 | {}) {{ default 0.5, 0.5; }}", names[1..].join(","));
    assert!(read(&text).unwrap_err().to_string().contains("more than"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_network_that_runs(
        edits in prop::collection::vec((0usize..1700, 0usize..12, prop::sample::select(vec![
            "", "{", "}", "(", ")", "|", ",", ";", "\"", "/*", "é", "0", "-1", "nan", "heat", "table", "default", "99999999999",
        ])), 1..4),
    ) {
        let mut text: Vec<char> = include_str!("../../datasets/beach.bif").chars().collect();
        for (at, length, insert) in edits {
            let at = at.min(text.len());
            text.splice(at..(at + length).min(text.len()), insert.chars());
        }
        if let Ok(network) = read(&String::from_iter(text)) {
            prop_assert_eq!(network.observe(5, 1).unwrap().rows(), 5);
        }
    }
}
