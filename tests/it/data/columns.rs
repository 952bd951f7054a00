use bccd::data::{Column, DataFault, MISSING};
use itertools::{Itertools, izip};
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

const ROWS: usize = 300;

/// These columns beside two unrelated measurements.
fn beside(columns: impl IntoIterator<Item = RawColumn>) -> Vec<RawColumn> {
    [numbers("u", normal(100, ROWS)), numbers("v", normal(101, ROWS))].into_iter().chain(columns).collect()
}

fn picks(name: &str, seed: u64, cells: &[&str]) -> RawColumn {
    words(name, draws(seed, ROWS, cells.len()).into_iter().map(|pick| cells[pick]))
}

fn as_csv(columns: &[RawColumn]) -> String {
    let cell = |column: &RawColumn, row: usize| match &column.cells {
        RawCells::Numbers(numbers) => numbers[row].to_string(),
        RawCells::Text(texts) => texts[row].clone().unwrap_or_default(),
        RawCells::CodedText { .. } | RawCells::Categories { .. } => unreachable!(),
    };
    let rows = (0..ROWS).map(|row| columns.iter().map(|column| cell(column, row)).join(","));
    format!("{}\n{}\n", columns.iter().map(|column| &column.name).join(","), rows.format("\n"))
}

#[test]
fn few_whole_numbers_are_categories_and_more_are_a_scale() {
    let found = infer(beside([
        picks("flag", 1, &["0.5", "2.5"]),
        picks("origin", 2, &["1", "2.0", "10", "1.0"]),
        picks("cylinders", 3, &["3", "4", "5", "6", "8"]),
        picks("agreement", 4, &["1", "2", "3", "4", "5"]),
        picks("speed", 5, &["31.7", "39.6", "55.5"]),
    ]))
    .unwrap();
    assert_eq!(levels(&found, "flag").unwrap(), ["0.5", "2.5"]);
    assert_eq!(levels(&found, "origin").unwrap(), ["1", "2", "10"]);
    assert_eq!(["cylinders", "agreement", "speed"].map(|name| levels(&found, name)), [None, None, None]);
    assert_says(&found.notes().texts()[0], &["\"origin\" are read as categories"]);
    assert_says(&found.notes().texts()[1], &["\"agreement\", \"cylinders\" are read as a scale"]);
}

#[test]
fn a_longer_code_among_nothing_but_categories_is_one_too() {
    let coded = |name: &str, seed, below| words(name, draws(seed, ROWS, below));
    let network = infer([coded("a", 1, 2), coded("b", 2, 3), coded("c", 3, 6)]).unwrap();
    assert_eq!(levels(&network, "c").unwrap().len(), 6);
    let survey = infer([coded("sex", 1, 2), coded("q1", 2, 5), coded("q2", 3, 5)]).unwrap();
    assert_eq!(levels(&survey, "q1"), None);
}

#[test]
fn codes_are_told_from_a_scale_by_how_the_other_columns_follow_them() {
    let is_discrete = |seed: u64, means: [f64; 6]| {
        let codes = draws(seed, 600, 6);
        let outcome =
            normal(seed + 200, 600).into_iter().zip(&codes).map(|(noise, &code)| noise + means[code]);
        let columns = [words("code", &codes), numbers("y", outcome), numbers("z", normal(seed + 500, 600))];
        levels(&infer(columns).unwrap(), "code").is_some()
    };
    for seed in 0..100 {
        assert!(is_discrete(seed, [0.0, 1.5, -1.0, 1.0, -0.5, 0.5]));
        assert!(!is_discrete(seed, [0.0; 6]) && !is_discrete(seed, [2.0, 0.3, 0.3, 0.3, 0.2, -1.0]));
    }
}

#[test]
fn rows_of_experiments_are_not_taken_for_observations() {
    let rows = "no,no,\nyes,no,\nyes,yes,dose\n".repeat(9);
    let read = table(format!("dose,ill,do\n{rows}"));
    assert!(read.columns().iter().map(|column| &column.name).eq(["dose", "ill"]));
    assert_eq!(read.regimes().unwrap().targets, [vec![], vec![0]]);
    assert_refused(format!("dose,ill,set\n{rows}"), &["\"set\" names other columns"]);
    assert_eq!(set_aside(&table(format!("dose,ill,do\n{}", rows.replace("dose", "")))), ["do"]);
}

#[test]
fn options_override_the_inference() {
    let columns = beside([
        words("code", draws(1, ROWS, 3)),
        words("site", draws(2, ROWS, 40)),
        words("id", 0..ROWS),
        picks("net, gross", 3, &["a", "b"]),
    ]);
    let options = ReadOptions {
        continuous: strings(&["code", "id"]),
        discrete: strings(&["site"]),
        ignore: strings(&["u", "net", " gross"]),
        ..ReadOptions::default()
    };
    let found = Dataset::infer(columns.clone(), &options).unwrap();
    assert_eq!((levels(&found, "code"), levels(&found, "id")), (None, None));
    assert_eq!(levels(&found, "site").unwrap(), (0..40).map(|site| site.to_string()).collect_vec());
    assert_eq!(set_aside(&found), ["net, gross", "u"]);

    let refusal = |options| said(Dataset::infer(columns.clone(), &options).unwrap_err());
    assert_says(
        refusal(ReadOptions { ignore: strings(&["Site", "zz"]), ..options.clone() }),
        &["--ignore", "did you mean \"site\"", "\"zz\""],
    );
    assert_says(refusal(ReadOptions { discrete: strings(&["code"]), ..options }), &["both"]);
    let many = [numbers("a", normal(1, 1_001)), numbers("b", normal(2, 1_001))];
    let error =
        Dataset::infer(many.into(), &ReadOptions { discrete: strings(&["a"]), ..ReadOptions::default() })
            .unwrap_err();
    assert_says(error, &["\"a\"", "1000 categories"]);
}

#[test]
fn missing_cells_are_recognised_and_none_is_a_level() {
    let found = table(
        "x,y,kind\n1.5,7.1,None\nNA,2.2,some\n,3.3,*\nNaN,1.4,None\n*,9.5,?\n?,6.6,null\n2.5,null,\n0.5,n/a,some\nNA,NA,NA\n",
    );
    let nan = f64::NAN;
    assert_eq!(*values(&found, "x"), Values::Continuous(vec![1.5, nan, nan, nan, nan, nan, 2.5, 0.5]));
    assert_eq!(found.columns()[1].missing(), 2);
    let codes = vec![0, 2, MISSING, 0, MISSING, 1, MISSING, 2];
    assert_eq!(
        *values(&found, "kind"),
        Values::Discrete { levels: strings(&["None", "null", "some"]), codes }
    );
}

#[test]
fn a_stray_word_among_numbers_is_quoted_with_its_line() {
    let measured = normal(1, ROWS).iter().map(f64::to_string).collect_vec();
    let flags = draws(2, ROWS, 2).iter().map(usize::to_string).collect_vec();
    for (cells, word, row) in
        itertools::iproduct!([measured, flags], ["about 3", "None", "inf", "#7"], [0, 211])
    {
        let mut cells = cells;
        cells[row] = word.into();
        assert_refused(
            as_csv(&beside([words("lab", cells)])),
            &[&format!("line {}:", row + 2), "\"lab\"", &format!("\"{word}\"")],
        );
    }
    let censored = normal(1, ROWS).into_iter().map(|x| if x < 0.5 { "<0.5".into() } else { x.to_string() });
    assert_says(infer(beside([words("lab", censored)])).unwrap_err(), &["\"<0.5\""]);
    let doors = infer(beside([picks("doors", 3, &["2", "3", "4", "5+"])])).unwrap();
    assert_eq!(levels(&doors, "doors").unwrap(), ["2", "3", "4", "5+"]);
}

#[test]
fn case_is_evened_out_unless_it_means_something() {
    let found = infer(beside([
        picks("smokes", 1, &["yes", "yes", "Yes", "no", "no", "no", "NO", "no.", "ｙｅｓ", "yes"]),
        picks("gene", 2, &["AA", "Aa", "aa", "BB"]),
    ]))
    .unwrap();
    assert_eq!(levels(&found, "smokes").unwrap(), ["no", "yes"]);
    assert_eq!(levels(&found, "gene").unwrap(), ["AA", "Aa", "BB", "aa"]);
}

#[test]
fn labels_of_rows_are_set_aside_and_measurements_are_not() {
    let days = || draws(1, ROWS, 28).into_iter().map(|day| day + 1);
    let labels = [
        words("constant", ["7"; ROWS]),
        words("empty", [""; ROWS]),
        words("n", (0..ROWS).map(|row| row * 7 % ROWS)),
        words("filtered", (0..ROWS).map(|row| 1000 + 3 * row + row % 2)),
        words("name", (0..ROWS).map(|row| format!("P-{row}"))),
        words("remark", draws(3, ROWS, 400).into_iter().map(|pick| format!("seen by doctor {pick}"))),
        words("iso", days().map(|day| format!("2024-01-{day:02}T10:00:00"))),
        words("british", days().map(|day| format!("{}/01/2024", day % 3 + 1))),
        words("spelled", days().map(|day| format!("{day} Jan 2024"))),
        words("packed", days().map(|day| 20_240_100 + day)),
    ];
    let measurements = [
        words("age", draws(4, ROWS, 70)),
        words("income", draws(5, ROWS, 10_000_000)),
        words("year", draws(6, ROWS, 30).into_iter().map(|year| 1990 + year)),
        words("lipid", draws(7, ROWS, 200)),
        words("patient", draws(2, ROWS, 60)),
        words("visit cost", draws(13, ROWS, 9_000).into_iter().map(|more| 40_000 + more)),
        words("revenue to date", draws(12, ROWS, 9_000).into_iter().map(|more| 1_700_000_000 + 3600 * more)),
        picks("band", 8, &["0-3_days", "4-10_days", "11-30_days"]),
        picks("titre", 9, &["1:10", "1:20", "1:40"]),
        picks("month", 10, &["may", "jun", "oct"]),
        picks("arm_id", 11, &["1", "2"]),
    ];
    let found = infer([&labels[..], &measurements].concat()).unwrap();
    assert_eq!(set_aside(&found), labels.iter().map(|column| column.name.as_str()).sorted().collect_vec());
    let reason = |name: &str| &found.set_aside().iter().find(|column| column.name == name).unwrap().reason;
    assert_eq!(["constant", "empty", "british"].map(reason), ["constant", "empty", "dates or times"]);

    let ranks = |name, step: usize| words(name, (0..101).map(|row| row * step % 101));
    assert_eq!(infer([ranks("a", 1), ranks("b", 37), ranks("c", 59)]).unwrap().columns().len(), 3);
    let essays = [
        numbers("a", normal(1, 9_000)),
        numbers("b", normal(2, 9_000)),
        words("c", (0..9_000).map(|row| format!("text {row}"))),
    ];
    assert_eq!(set_aside(&infer(essays).unwrap()), ["c"]);
}

#[test]
fn declared_categories_are_discrete() {
    let codes = draws(1, ROWS, 8).into_iter().map(|code| (code < 7).then_some(code as u32)).collect_vec();
    let declared = |codes| {
        let levels = (1..=9).rev().map(|level| level.to_string()).collect();
        beside([RawColumn {
            name: "grade".into(),
            cells: RawCells::Categories { levels, codes, is_ordered: false },
        }])
    };
    assert_eq!(
        levels(&infer(declared(codes)).unwrap(), "grade").unwrap(),
        ["9", "8", "7", "6", "5", "4", "3"]
    );
    assert_says(infer(declared(vec![Some(9); ROWS])).unwrap_err(), &["\"grade\"", "code"]);
    assert_says(infer(beside([numbers("short", [1.0])])).unwrap_err(), &["\"short\" has 1"]);
}

#[test]
fn a_table_built_by_hand_is_checked() {
    let column = |name: &str, values| Column { name: name.into(), values };
    let good = column("a", Values::Continuous(vec![1.0, 1.0]));
    let discrete = |levels: &[&str], codes: [u16; 2]| {
        column("b", Values::Discrete { levels: strings(levels), codes: codes.into() })
    };
    assert_eq!(Dataset::new(vec![good.clone(), discrete(&["x"], [0, MISSING])]).unwrap().columns().len(), 2);
    for bad in [
        good.clone(),
        column("", good.values.clone()),
        column("b", Values::Continuous(vec![1.0])),
        column("b", Values::Continuous(vec![1.0, f64::INFINITY])),
        discrete(&["x"], [0, 1]),
        discrete(&["x", "x"], [0, 1]),
    ] {
        assert!(matches!(
            Dataset::new(vec![good.clone(), bad]).unwrap_err().fault,
            DataFault::SameName(_)
                | DataFault::BadName(_)
                | DataFault::Ragged(..)
                | DataFault::Infinite(_)
                | DataFault::BadCode(_)
                | DataFault::BadLevels(_)
        ));
    }
}

fn assorted() -> Vec<RawColumn> {
    let gappy = izip!(normal(1, ROWS), draws(2, ROWS, 9))
        .map(|(x, gap)| if gap == 0 { f64::NAN } else { x })
        .collect_vec();
    beside([
        numbers("gappy", gappy.clone()),
        numbers("cubed", gappy.iter().map(|x| x.powi(3))),
        numbers("code", draws(3, ROWS, 4).into_iter().map(|code| code as f64)),
        words("label", draws(3, ROWS, 4).into_iter().map(|code| ["d", "a", "c", "b"][code])),
        numbers("scale", draws(4, ROWS, 7).into_iter().map(|code| code as f64)),
        picks("answer", 5, &["yes", "Yes", "no", "NA", "10", "9"]),
        words("key", (0..ROWS).map(|row| format!("k{row}"))),
    ])
}

#[test]
fn columns_in_memory_give_what_their_file_gives() {
    assert_eq!(infer(assorted()).unwrap(), table(as_csv(&assorted())));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn nothing_depends_on_the_order_of_rows_or_columns(
        columns in Just(assorted()).prop_shuffle(),
        order in Just((0..ROWS).collect_vec()).prop_shuffle(),
    ) {
        let file = as_csv(&columns);
        let lines = file.lines().collect_vec();
        let found = table(format!("{}\n{}", lines[0], order.iter().map(|row| lines[row + 1]).join("\n")));
        let expected = infer(assorted()).unwrap();
        prop_assert_eq!(set_aside(&found), ["gappy", "key", "label"]);
        prop_assert_eq!((found.set_aside(), found.notes()), (expected.set_aside(), expected.notes()));
        for column in expected.columns() {
            let reordered = match column.values.clone() {
                Values::Continuous(numbers) => Values::Continuous(order.iter().map(|&row| numbers[row]).collect()),
                Values::Discrete { levels, codes } => Values::Discrete { levels, codes: order.iter().map(|&row| codes[row]).collect() },
            };
            prop_assert_eq!(values(&found, &column.name), &reordered);
        }
    }
}
