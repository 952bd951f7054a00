//! Files that could be read in a wrong way without anyone noticing.

use itertools::Itertools;
use proptest::prelude::*;
use rust_xlsxwriter::{Format, Workbook};

use super::*;
use crate::support::seeded;

const ROWS: usize = 300;

/// A file with this first column, and two unrelated measurements.
fn file(first: impl Fn(usize) -> String) -> String {
    let rows = normal(1, ROWS).into_iter().zip(normal(2, ROWS)).enumerate();
    format!("c,u,v\n{}\n", rows.map(|(row, (u, v))| format!("{},{u:.2},{v:.2}", first(row))).join("\n"))
}

fn picking(cells: &[&str]) -> String {
    let picks = draws(3, ROWS, cells.len());
    file(|row| cells[picks[row]].into())
}

/// Those of the first column.
fn missing(table: &Dataset) -> (usize, Vec<String>) {
    let cells = table.missing_cells().into_iter().find(|own| own.name == "c");
    cells.map_or((0, Vec::new()), |own| (own.cells, own.spellings))
}

#[test]
fn codes_for_missing_cells_are_never_measurements() {
    let (noise, picks) = (normal(4, ROWS), draws(5, ROWS, 60));
    type Measured<'a> = &'a dyn Fn(usize) -> f64;
    let columns: [(Measured, &[f64]); 12] = [
        (&|row| 20.0 + noise[row], &[-127.0]),
        (&|row| 100.0 * noise[row], &[32767.0]),
        (&|row| (1 + picks[row] % 5) as f64, &[66.0]),
        (&|row| 50.0 + 10.0 * noise[row], &[-9.0]),
        (&|row| noise[row], &[-999.0]),
        (&|row| noise[row], &[-99.9, 9999.0]),
        (&|row| 8.0 * noise[row], &[-9.0]),
        (&|row| 18.0 + picks[row] as f64, &[98.0, 99.0]),
        (&|row| noise[row].exp() + 1.0, &[-1.0]),
        (&|row| (picks[row] % 2) as f64, &[9.0]),
        (&|row| (1 + picks[row] % 5) as f64, &[8.0, 9.0]),
        (&|row| (picks[row] % 4) as f64, &[-7.0, -8.0, -9.0]),
    ];
    for (measured, codes) in columns {
        let cell =
            |row: usize| if row.is_multiple_of(10) { codes[row / 10 % codes.len()] } else { measured(row) };
        let (coded, spelled) =
            (file(|row| cell(row).to_string()), codes.iter().map(f64::to_string).collect_vec());
        let found = table(&coded);
        assert_eq!(missing(&found), (ROWS / 10, spelled.iter().cloned().sorted().collect()));
        assert_says(found.notes().texts().concat(), &[&spelled[0], "\"c\"", "read as missing"]);
        let declared = file_options(FileOptions { missing: spelled.clone(), ..FileOptions::default() });
        assert_eq!(values(&found, "c"), values(&table_with(&coded, &declared), "c"));
        let denied = file_options(FileOptions { not_missing: spelled, ..FileOptions::default() });
        assert_eq!(missing(&table_with(&coded, &denied)).0, 0);
    }
    assert_eq!(levels(&table(picking(&["yes", "no", "-9"])), "c").unwrap(), ["no", "yes"]);
}

#[test]
fn measurements_that_resemble_codes_stay() {
    let settings =
        ["-1 1", "-1 0 1", "-2 -1 1 2", "1 3 9", "3 4 5 6 8", "9.99 19.99 99.99", "0 33 66 99", "K pre 9"];
    for cells in settings {
        assert_eq!(missing(&table(picking(&cells.split(' ').collect_vec()))).0, 0, "{cells}");
    }
    type Shape = fn(f64) -> f64;
    let shapes: [Shape; 5] = [
        |x| (75.0 + 8.0 * x).round(),
        |x| (3.0 * x).round(),
        |x| (2.0 + x).exp().round(),
        |x| (80.0 + 20.0 * x).round().min(99.0),
        |x| (10.0 * x).round() / 10.0,
    ];
    for (seed, shape) in (0..100).cartesian_product(shapes) {
        let columns =
            [numbers("c", normal(seed, ROWS).into_iter().map(shape)), numbers("u", normal(500, ROWS))];
        assert_eq!(missing(&infer(columns).unwrap()).0, 0, "{seed}");
    }
}

#[test]
fn a_code_that_may_be_an_answer_is_named() {
    for (cells, code) in
        [("-1 0 1 2 3 4", Some("-1")), ("1 2 3 4 5 8", Some("8")), ("-2 -1 0 1 2", None), ("3 4 5 6 8", None)]
    {
        let notes = table(picking(&cells.split(' ').collect_vec())).notes().texts().concat();
        assert_eq!(notes.contains("may be a code"), code.is_some(), "{cells}");
        assert!(code.is_none_or(|code| notes.contains(&format!("{code} in \"c\""))));
    }
}

#[test]
fn what_an_experiment_set_is_no_code() {
    let noise = normal(4, ROWS);
    for value in [50, 99] {
        let set = file(|row| if row < 40 { format!("c,{value}") } else { format!(",{}", noise[row]) });
        assert_eq!(missing(&table(format!("do,{set}"))).0, 0);
    }
}

#[test]
fn totals_and_subtotals_are_known_by_their_sums() {
    let rows = draws(1, ROWS, 90).into_iter().zip(draws(2, ROWS, 900)).collect_vec();
    let sums = |label: &str, rows: &[(usize, usize)]| {
        let (a, b) = rows.iter().fold((0, 0), |sums, row| (sums.0 + row.0, sums.1 + row.1));
        format!("{label},{a},{b}\n")
    };
    let plain =
        |rows: &[(usize, usize)]| rows.iter().map(|row| sums(["n", "s"][row.1 % 2], &[*row])).join("");
    let parts = rows.chunks(30).map(|part| plain(part) + &sums("Teil", part)).join("");
    let clean = table(format!("c,a,b\n{}", plain(&rows)));
    for (body, note) in [(plain(&rows), "1 row that sums"), (parts, "11 rows that sum")] {
        let found = table(format!("c,a,b\n{body}{}", sums("", &rows)));
        assert_eq!(found.columns(), clean.columns());
        assert_says(found.skipped().texts().concat(), &[note]);
    }
}

#[test]
fn closing_rows_are_found_wherever_a_block_ends() {
    for rows in 4_090..4_100 {
        let body = (0..rows).map(|row| format!("p{row:05},{:03},{:04}\n", row % 17, row % 23)).join("");
        assert_eq!(table(format!("who,a,b\n{body}Mean,8.0,11.0\nSD,4.9,6.6\n")).rows(), rows);
    }
}

#[test]
fn long_identifiers_stay_different() {
    let found = table(file(|row| (900_000_000_000_000_001 + row % 5).to_string()));
    assert_eq!(levels(&found, "c").unwrap().len(), 5);
}

#[test]
fn headings_tell_apart_the_names_below_them() {
    let body = (0..4).map(|seed| normal(seed, ROWS)).collect_vec();
    let body = (0..ROWS).map(|row| body.iter().map(|column| column[row]).join(",")).join("\n");
    for (top, names) in [
        ("age,x,x,y\n,mean,max,mean", ["age", "x max", "x mean", "y"]),
        ("age,x,,\n,p,q,r", ["age", "p", "q", "r"]),
        ("x,,y,\nlow,high,low,top", ["high", "top", "x low", "y low"]),
    ] {
        let found = table(format!("{top}\n{body}\n"));
        assert_eq!(found.columns().iter().map(|column| &*column.name).sorted().collect_vec(), names);
    }
}

#[test]
fn other_tools_missing_cells_are_missing_among_words_and_numbers() {
    for spelling in ["#NULL!", "#DIV/0!", "#NAME?", "#N/A", ".a", ".Z"] {
        for others in [["no", "yes"], ["1.5", "2.5"]] {
            let found = table(picking(&[others[0], others[1], spelling]));
            assert_eq!((found.rows(), levels(&found, "c").unwrap()), (ROWS, strings(&others)));
            assert_eq!(missing(&found).1, [spelling]);
        }
    }
}

#[test]
fn north_america_is_named_and_can_be_kept() {
    let (desk, bare) = (Desk::new(), picking(&["EU", "AS", "NA"]));
    desk.write("t.csv", &bare);
    let counted = format!("{} of c (\"NA\")", bare.matches("NA").count());
    assert_says(desk.line("discover t.csv"), &[&counted, "--not-missing"]);
    let stored = desk.command(&["discover", "t.csv", "-o", "r.json"]).output().unwrap();
    assert_says(String::from_utf8_lossy(&stored.stderr), &[&counted, "--not-missing"]);
    assert_eq!(desk.json("discover t.csv --not-missing NA")["variables"][0]["levels"][2], "NA");

    let quoted = table(picking(&["\"EU\"", "\"NA\"", "NA"]));
    assert_eq!(
        (levels(&quoted, "c").unwrap(), missing(&quoted).1),
        (strings(&["EU", "NA"]), strings(&["NA"]))
    );
    assert_eq!(levels(&table(picking(&["\"1\"", "\"2\"", "\"NA\""])), "c").unwrap(), ["1", "2"]);
}

#[test]
fn stray_quotes_swallow_no_rows() {
    for [first, second] in [["\"", "\""], ["\"big", "5\""]] {
        let marked = file(|row| match row {
            49 => first.into(),
            249 => second.into(),
            _ => "ok".into(),
        });
        for separator in [",", ";", "\t"] {
            assert_refused(marked.replace(',', separator), &["line 51", "line 251", "quote"]);
        }
    }
    let prose = file(|row| if row % 2 == 0 { "\"red, white, and\nblue\"".into() } else { "none".into() });
    assert_eq!(table(prose).rows(), ROWS);
}

#[test]
fn comments_are_skipped_with_a_word_and_labels_are_not() {
    let found = table(file(|row| if row == 18 { "#u".into() } else { ["p", "q"][row % 3 % 2].into() }));
    assert_eq!(found.rows(), ROWS - 1);
    assert_says(found.skipped().texts().concat(), &["1 row", "line 20"]);
    assert_eq!(levels(&table(picking(&["#1", "#2"])), "c").unwrap(), ["#1", "#2"]);
    assert_eq!(table(file(|row| if row == 18 { "\"#u\"".into() } else { "p".into() })).rows(), ROWS);
    let emptied = table(file(|row| (row % 7).to_string()) + "NA,NA,NA\n");
    assert_says(emptied.skipped().texts().concat(), &["1 row without any value", "line 302"]);
}

#[test]
fn a_qualtrics_export_has_its_names_first_and_lists_as_answers() {
    let body = picking(&["\"1,3\"", "\"2,4\"", "1", "3"]).split_off("c,u,v\n".len());
    for zone in ["Z", "America/Denver"] {
        let ids = ["QID1", "QID2", zone].map(|id| format!("\"{{\"\"ImportId\"\":\"\"{id}\"\"}}\"")).join(",");
        let found = table(format!("c,u,v\nWhich do you own?,How old?,How happy?\n{ids}\n{body}"));
        assert_eq!((found.rows(), levels(&found, "c").unwrap()), (ROWS, strings(&["1", "3", "1,3", "2,4"])));
    }
}

#[test]
fn r_escapes_a_quote_with_a_backslash() {
    for separator in ["\t", ",", " "] {
        let escaped = picking(&[r#""13\"""#, r#""a\x \"b\" c""#]).replace(',', separator);
        assert_eq!(levels(&table(escaped), "c").unwrap(), ["13\"", "a\\x \"b\" c"]);
    }
    assert_eq!(levels(&table(picking(&[r#""C:\""#, r#""D:\""#])), "c").unwrap(), ["C:\\", "D:\\"]);
}

#[test]
fn a_workbook_is_read_as_it_looks() {
    let (mut workbook, laps) = (Workbook::new(), draws(1, 90, 600));
    let notes = workbook.add_worksheet().set_name("Read me").unwrap();
    notes.write_row(0, 0, ["Author", "the lab"]).unwrap().write(1, 0, "Laps are in minutes.").unwrap();
    let sheet = workbook.add_worksheet().set_name("laps").unwrap();
    sheet.write_row(0, 0, ["c", "lap", "u"]).unwrap();
    for (first, site) in [(1, "north"), (31, "south"), (61, "west")] {
        sheet.merge_range(first, 0, first + 29, 0, site, &Format::new()).unwrap();
    }
    for (row, &lap, u) in itertools::izip!(1.., &laps, normal(2, 90)) {
        sheet
            .write_with_format(row, 1, lap as f64 / 86_400.0, &Format::new().set_num_format("mm:ss"))
            .unwrap();
        sheet.write(row, 2, u).unwrap();
    }
    let found = table(workbook.save_to_buffer().unwrap());
    assert_eq!((missing(&found).0, levels(&found, "c").unwrap().len()), (0, 3));
    assert_eq!(*values(&found, "lap"), Values::Continuous(laps.iter().map(|&lap| lap as f64).collect()));
    assert_says(found.skipped().texts().concat(), &["\"laps\""]);

    assert_refused(include_bytes!("../../files/uncalculated.xlsx"), &["row 3, column 3", "no stored value"]);
}

#[test]
fn matrices_in_quotes_or_with_a_gap() {
    let quoted = "\"200\"\n\"A\" \"B\"\n\"1\"\n\".5\" \"1\"\n";
    assert!(matches!(read_with(quoted, &ReadOptions::default()), Ok(Data::Covariance(_))));
    let sized = ReadOptions { rows: Some(100), ..ReadOptions::default() };
    for gap in [",a,b\na,,2\nb,2,9\n", ",a,b\na,,\nb,2,9\n"] {
        assert_says(read_with(gap, &sized).unwrap_err(), &["variance of \"a\""]);
    }
    let square =
        [numbers("a", [1.0, 0.5, 0.2]), numbers("b", [0.5, 1.0, 0.3]), numbers("c", [0.2, 0.3, 1.0])];
    assert_says(infer(square).unwrap_err(), &["correlation matrix"]);
}

#[test]
fn declared_categories_are_not_parsed() {
    let read = |labels: &[&str], missing: &[&str], continuous: &[&str]| {
        let codes = (0..ROWS).map(|row| Some((row * row / 7 % labels.len()) as u32)).collect();
        let cells = RawCells::Categories { levels: strings(labels), codes, is_ordered: true };
        let file = FileOptions { missing: strings(missing), ..FileOptions::default() };
        let options = ReadOptions { continuous: strings(continuous), ..file_options(file) };
        Dataset::infer(vec![RawColumn { name: "c".into(), cells }, numbers("u", normal(1, ROWS))], &options)
            .unwrap()
    };
    for labels in [&["1.10", "1.1"][..], &["2", "NA", "1"], &["yes", "Yes", "-9"]] {
        assert_eq!(levels(&read(labels, &[], &[]), "c").unwrap(), labels);
    }
    let scale = |labels: &[&str], missing: &[&str]| {
        let column = read(labels, missing, &["c"]).columns()[0].clone();
        (0..ROWS).map(|row| column.cell(row).into_owned()).sorted().dedup().join("|")
    };
    assert_eq!(scale(&["0", "10", "20", "30"], &[]), "0|10|20|30");
    assert_eq!(scale(&["low", "refused", "middle", "high"], &["refused"]), "|0|1|2");
    assert_eq!(scale(&["low", "middle", "high"], &["0"]), "0|1|2");
}

fn awkward_texts() -> impl Strategy<Value = String> {
    let scraps = ["=", "+", "-", "@", "'", "\"", ";", ",", "#", "//", "NA", "a", "b c", "\\"];
    prop::collection::vec(prop::sample::select(scraps.to_vec()), 1..5).prop_map(|scraps| scraps.concat())
}

fn spellings() -> impl Strategy<Value = Vec<&'static str>> {
    let cells = ["1,234", "950", "7,5", "0.25", "1.234", "2.500", "1,3", "12", "3,125", "44.5"];
    prop::collection::vec(prop::sample::select(cells.to_vec()), 2..4)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn written_text_runs_nowhere_and_comes_back(name in awkward_texts(), labels in prop::collection::btree_set(awkward_texts(), 2..4)) {
        let codes = (0..30).map(|row| (row % labels.len()) as u16).collect();
        let first = data::Column { name, values: Values::Discrete { levels: labels.into_iter().collect(), codes } };
        let second = data::Column { name: "u".into(), values: Values::Continuous(normal(1, 30)) };
        let written = Dataset::new(vec![first.clone(), second]).unwrap().to_csv("do").unwrap().to_string();
        for separator in [b',', b';'] {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true).quoting(separator == b',');
            for row in reader.from_reader(written.as_bytes()).into_records() {
                let runs = |cell: &str| cell.starts_with(['=', '+', '@']) && cell.split([',', '"']).next().unwrap().len() > 1;
                prop_assert!(!row.unwrap().iter().any(runs), "{written}");
            }
        }
        let found = text_with(&written, &FileOptions::default()).unwrap();
        prop_assert_eq!(&found.columns()[0], &first, "{}", written);
    }

    #[test]
    fn a_further_column_never_changes_how_one_is_read(own in spellings(), other in spellings(), separator in "[,;\t]") {
        let read = |other: &[&str]| {
            let row = |row: usize| [own[row % own.len()], other[row / 3 % other.len()], &(row * row % 17).to_string()].map(|cell| format!("\"{cell}\"")).join(&separator);
            let text = format!("{}\n{}\n", ["c", "d", "e"].join(&separator), (0..60).map(row).join("\n"));
            let Ok(Data::Table(found)) = read_with(text, &ReadOptions { independent_rows: true, ..ReadOptions::default() }) else { return None };
            found.columns().iter().find(|column| column.name == "c").cloned()
        };
        if let (Some(alone), Some(beside)) = (read(&["x", "y"]), read(&other)) {
            prop_assert_eq!(alone, beside);
        }
    }
}
