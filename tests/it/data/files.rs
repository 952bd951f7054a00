use std::io::Write;

use bccd::data::limits::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES};
use bccd::data::{DataFault, DecimalMark};
use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::support::seeded;
use bccd::discover::stability::Resampler;

const ROWS: [(f64, f64, &str); 8] = [
    (71.5, 1234.5, "Köln"),
    (-0.25, 980.0, "New York"),
    (80.25, 15000.75, "Köln"),
    (66.0, 2500000.0, "New York"),
    (90.75, 45.25, "Köln"),
    (55.5, 3000.0, "Köln"),
    (61.125, 7200.5, "New York"),
    (77.0, 640.0, "New York"),
];

fn written(header: &str, row: impl Fn(usize, f64, f64, &str) -> String) -> String {
    let rows =
        ROWS.iter().enumerate().map(|(index, &(weight, income, city))| row(index, weight, income, city));
    format!("{header}\n{}\n", rows.format("\n"))
}

fn clean() -> String {
    written("weight,income,city", |_, weight, income, city| format!("{weight},{income},{city}"))
}

#[track_caller]
fn assert_clean(found: Dataset) {
    assert_eq!(found.columns().iter().map(|column| &column.name).collect_vec(), ["weight", "income", "city"]);
    assert_eq!(*values(&found, "weight"), Values::Continuous(ROWS.map(|row| row.0).into()));
    assert_eq!(*values(&found, "income"), Values::Continuous(ROWS.map(|row| row.1).into()));
    let city =
        Values::Discrete { levels: strings(&["Köln", "New York"]), codes: vec![0, 1, 0, 1, 0, 0, 1, 1] };
    assert_eq!(*values(&found, "city"), city);
    assert_eq!((found.set_aside(), found.notes()), (&[][..], table(clean()).notes()));
}

#[test]
fn tables_as_programs_and_people_write_them_read_as_the_clean_one() {
    let clean = clean();
    let (header, body) = clean.split_once('\n').unwrap();
    let european = clean.replace(',', ";").replace('.', ",");
    let r_table =
        written("\"weight\" \"income\" \"city\"", |i, w, n, c| format!("\"{}\" {w} {n} \"{c}\"", i + 1));
    let variants = [
        clean.clone(),
        clean.replace(',', "\t"),
        clean.replace(',', ";"),
        clean.replace(',', " | "),
        clean.replace(',', ", "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\r\r\n"),
        clean.replace('\n', ",\n"),
        clean.replace('\n', "\n\n"),
        clean.replace('ö', "o\u{308}"),
        clean.replace("-0.25", "−0.25").replace("71.5", "７１．５"),
        clean.replace("-0.25", "(0.25)").replace("80.25", "8.025E+01").replace("90.75", "9075%"),
        clean.replace("1234.5", "\"$1,234.50\"").replace("3000", "\"3,000\"").replace("2500000", "2 500 000"),
        clean.replacen("New York", "\"New\nYork\"", 1),
        clean.trim_end().to_owned(),
        european.clone(),
        european.replace(';', "\t"),
        european.replace("3000", "3.000").replace("1234,5", "1.234,5"),
        format!("sep=;\n{european}"),
        format!("\u{feff}{clean}"),
        format!("Survey of 2024, second wave\n\n{clean}"),
        format!("Survey,,\nExported,2024-01-31,\nRows,8,\n,,\n{clean},,\n,,\n"),
        format!("# made by a script\n# in two, or even, lines\n{clean}"),
        format!("Our survey, second wave, final\n{clean}"),
        format!("{header}\nkg,euro,name\n{body}"),
        format!("Body,Life,Life\n{clean}"),
        format!("{header}\nkg,euro,\n{body}"),
        format!("# {header}\n{body}"),
        format!("```csv\n{clean}```\n"),
        format!("{clean}\nSource: the register,,\nSee also its notes\n"),
        clean.replace("90.75", &format!("{header}\n90.75")),
        r_table.clone(),
        r_table
            .replace("\" ", "\"\t")
            .replace(" \"", "\t\"")
            .replace("5 ", "5\t")
            .replace("66 ", "66\t")
            .replace("77 ", "77\t"),
        written("\"\",\"weight\",\"income\",\"city\"", |i, w, n, c| format!("\"r{i}\",{w},{n},\"{c}\"")),
        written(",weight,income,city", |i, w, n, c| format!("{i},{w},{n},{c}")),
        written("Unnamed: 0,weight,income,city", |i, w, n, c| format!("{i},{w},{n},{c}")),
        written(",weight,income,city", |i, w, n, c| format!("{i},{w},{n},{c}"))
            + "Total,501.875,2528101,\nSD,25.6,882000,\n",
        written("weight, income, city", |_, w, n, c| format!("\"{w}\", \"{n}\", \"{c}\" ")),
        written("weight,income,city", |_, w, n, c| format!("\"{w}\",\"{n}\",{c}").replace('.', ",")),
        written("  weight     income   city", |_, w, n, c| format!("{w:>8} {n:>10}   \"{c}\"  ")),
        written("| weight | income | city |\n|---|---|---|", |_, w, n, c| format!("| {w} | {n} | {c} |")),
    ];
    for variant in variants {
        println!("{variant}");
        assert_clean(table(variant));
    }
}

#[test]
fn encodings_and_gzip() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean()).encode_utf16().flat_map(bytes).collect_vec()
    };
    assert_clean(table(utf16(u16::to_le_bytes)));
    assert_clean(table(utf16(u16::to_be_bytes)));
    assert_refused(&utf16(u16::to_le_bytes)[2..], &["--encoding utf-16le"]);

    let latin = clean().chars().map(|character| character as u8).collect_vec();
    assert_refused(&latin, &["line 2", "--encoding windows-1252"]);
    let encoding = Some("windows-1252".into());
    assert_clean(table_with(&latin, &file_options(FileOptions { encoding, ..FileOptions::default() })));

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean().as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    assert_clean(table(&gzip));
    assert_refused(&gzip[..gzip.len() - 20], &["cannot read"]);
}

#[test]
fn workbooks() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_name("blank").unwrap();
    let sheet = workbook.add_worksheet().set_name("people").unwrap();
    sheet.write(0, 1, "A title").unwrap().write_row(2, 1, ["weight", "income", "city"]).unwrap();
    for (row, (weight, income, city)) in (3..).zip(ROWS) {
        sheet.write_row(row, 1, [weight, income]).unwrap().write(row, 3, city).unwrap();
    }
    assert_clean(table(workbook.save_to_buffer().unwrap()));

    let sheet = workbook.add_worksheet().set_name("visits").unwrap();
    sheet.write_row(0, 0, ["seen", "a", "b"]).unwrap();
    let as_date = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    for (row, (weight, income, _)) in (1..).zip(ROWS) {
        sheet.write_with_format(row, 0, 45_000 + 40 * row, &as_date).unwrap();
        sheet.write_row(row, 1, [weight, income]).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let sheet = |name: &str| file_options(FileOptions { sheet: Some(name.into()), ..FileOptions::default() });
    assert_refused(&bytes, &["\"people\", \"visits\"", "--sheet"]);
    assert_clean(table_with(&bytes, &sheet("people")));
    assert_eq!(table_with(&bytes, &sheet("visits")).set_aside()[0].reason, "dates or times");
    assert_says(read_with(&bytes, &sheet("peeple")).unwrap_err(), &["did you mean \"people\""]);

    workbook.worksheet_from_name("people").unwrap().write(6, 2, "none").unwrap();
    let error = read_with(workbook.save_to_buffer().unwrap(), &sheet("people")).unwrap_err();
    assert_says(error, &["line 7", "\"income\"", "\"none\""]);
}

#[test]
fn a_mark_that_may_be_either_is_asked_about() {
    let file = "a;b\n1,234;7\n950;3\n2,500;4\n12;9\n";
    assert_refused(file, &["line 2", "\"1,234\"", "1234 or 1.234", "--decimal"]);
    for (mark, first) in
        [(DecimalMark::Point, [1234.0, 950.0, 2500.0, 12.0]), (DecimalMark::Comma, [1.234, 950.0, 2.5, 12.0])]
    {
        let found =
            table_with(file, &file_options(FileOptions { decimal: Some(mark), ..FileOptions::default() }));
        assert_eq!(*values(&found, "a"), Values::Continuous(first.into()));
    }
    assert_refused(file.replace(',', "."), &["\"1.234\"", "--decimal"]);
    assert_refused(file.replace(";7", ";7,5"), &["\"1,234\"", "--decimal"]);
    assert_refused(
        clean().replace(',', "\t").replace("55.5", "55,5"),
        &["line 7", "\"55,5\"", "decimal mark"],
    );
}

#[test]
fn a_table_without_names_is_asked_about() {
    let body = clean().split_once('\n').unwrap().1.to_owned();
    assert_refused(&body, &["line 1", "--header 0"]);
    assert_refused("yes,no\nno,no\nyes,yes\nno,yes\nyes,no\n", &["--header 0"]);
    let header = |line| file_options(FileOptions { header: Some(line), ..FileOptions::default() });
    assert_eq!(
        *values(&table_with(&body, &header(0)), "X1"),
        Values::Continuous(ROWS.map(|row| row.0).into())
    );
    assert_eq!(table_with(format!("2019,2024,7\n{body}"), &header(1)).columns()[1].name, "2024");
    assert_eq!(table(format!("0,1,2\n{body}")).rows(), ROWS.len());
}

#[test]
fn a_total_below_thousands_of_named_rows_is_skipped() {
    let rows = (0..5_000).map(|row| format!("p{row},{},{}", row % 17, row % 23)).join("\n");
    assert_eq!(table(format!("who,a,b\n{rows}\nTotal,39985,54961\n")).rows(), 5_000);
}

#[test]
fn broken_files_are_refused_at_the_line() {
    assert_refused("", &["empty"]);
    assert_refused("a,b\n", &["no rows"]);
    assert_refused("a\n1\n2\n", &["only one column"]);
    assert_refused(clean().replace("66,", ""), &["line 5", "2 cells and the header 3"]);
    assert_refused(clean().replace("66,", "66,5,"), &["line 5", "4 cells and the header 3"]);
    assert_refused(clean().replace("weight,", ""), &["line 2", "3 cells and the header 2"]);
    assert_refused(clean().replace("66,", "\"66,"), &["line 5", "quote"]);
    assert_refused(clean().replace("66,", "\"66,").replace("55.5", "\"55.5"), &["line 5", "quote"]);
    assert_refused(clean().replace("66,", "second batch\n66,"), &["line 5", "remark"]);
    assert_refused(clean().replace("income", "weight"), &["more than one column is named \"weight\""]);
    assert_refused(b"PAR1\x15\x04\x15\x00\x00\x00\x01\x00\x02\x00\n", &["not a text table"]);
}

#[test]
fn headers_comments_and_blank_rows_are_skipped_deep_in_a_long_file() {
    let part = (0..20_000).map(|row| format!("{}.5,{}\n", row % 97, row % 89)).join("");
    let clean = table(format!("dose,lab\n{}", part.repeat(4)));
    let joined = format!("dose,lab\n{part}dose,lab\n{part}# a remark,\n{part} , \n{part}");
    assert_eq!(table(&joined), clean);
    assert_refused(format!("{joined}1,oops\n{part}"), &["line 80005", "\"oops\""]);
}

#[test]
fn files_past_the_limits_are_refused() {
    let is_too_large =
        |result: Result<Data, DataError>| matches!(result.unwrap_err().fault, DataFault::TooLarge(_));
    let wide = format!(
        "{}\n{}\n",
        (0..=MAX_COLUMNS).map(|i| format!("c{i}")).join(","),
        ["1"; MAX_COLUMNS + 1].join(",")
    );
    assert!(is_too_large(read_with(wide, &ReadOptions::default())));
    assert!(is_too_large(read_with("x".repeat(3 * MAX_ROW_BYTES), &ReadOptions::default())));
    let desk = Desk::new();
    std::fs::File::create(desk.path("huge")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_says(data::read(&desk.path("huge"), &ReadOptions::default()).unwrap_err(), &["20 GB"]);
}

#[test]
fn text_tables_keep_every_cell() {
    let plan = text_with("Plan\n\nA;B;same;do;rows\n;?;x;A+B;1,5\n\nyes; ;x;;20\n", &FileOptions::default())
        .unwrap();
    let column = |index: usize| (0..plan.rows()).map(|row| plan.columns()[index].cell(row)).collect_vec();
    assert_eq!(
        (0..5).map(column).collect_vec(),
        [["", "yes"], ["?", ""], ["x", "x"], ["A+B", ""], ["1,5", "20"]]
    );
    assert_eq!((plan.line(0), plan.line(1)), (4, 6));
    assert_eq!(
        (plan.number("rows", "1,5"), plan.looks_missing("B", "?"), plan.looks_missing("B", "None")),
        (Some(1.5), true, false)
    );
}

#[test]
fn a_text_column_of_very_many_cells_becomes_numbers_or_is_set_aside() {
    let rows =
        (0..70_000).map(|row| format!("{row}.5,p{row},{}", if row == 3 { "NA" } else { "a" })).join("\n");
    let found =
        text_with(format!("x,who,kind\n{}\n", rows.replacen("\n1.5", "\nNA", 1)), &FileOptions::default())
            .unwrap();
    let expected = (0..70_000).map(|row| if row == 1 { f64::NAN } else { f64::from(row) + 0.5 });
    assert_eq!(*values(&found, "x"), Values::Continuous(expected.collect()));
    assert_eq!((found.columns()[1].cell(3), found.set_aside()[0].name.as_str()), ("NA".into(), "who"));
    assert_says(found.with_regimes("who").unwrap_err(), &["\"who\"", "65000 different texts"]);
}

#[test]
fn rows_carry_a_regime() {
    let text = text_with("a,b,do\n0,1,\n1,1,b\n1,0,a+b\n", &FileOptions::default()).unwrap();
    let found = text.with_regimes("do").unwrap();
    let regimes = found.regimes().unwrap();
    assert_eq!(
        regimes.of_row.iter().map(|&at| &regimes.targets[at as usize][..]).collect_vec(),
        [&[][..], &[1], &[0, 1]]
    );
    assert_eq!(found.to_csv("set").unwrap().to_string(), "a,b,set\n0,1,\n1,1,b\n1,0,a+b\n");
    // No analysis may take such rows for plain observations.
    let result = crate::linear::run(&Data::Table(table(clean())));
    assert_says(Resampler::new(&found, &result).unwrap_err(), &["only observed"]);
}

/// The CSV library is the twin of our use of its parser, on a file of many blocks, with one thread and with several.
#[test]
fn long_files_split_as_the_csv_library_splits_them() {
    let plain = ["a", "bb", "12", "", "é", "a longer cell", "7.25"];
    let odd = ["a", "b,c", "say \"x\"", "two\nlines", "\"", "", "5\" disk"];
    for (cells, terminator, threads) in
        [(plain, b'\n', 1), (plain, b'\r', 3), (odd, b'\n', 3), (odd, 0, 1), (plain, 0, 3)]
    {
        let terminator =
            if terminator == 0 { csv::Terminator::CRLF } else { csv::Terminator::Any(terminator) };
        let mut writer = csv::WriterBuilder::new().terminator(terminator).from_writer(Vec::new());
        writer.write_record(["first", "second", "third", "fourth"]).unwrap();
        let picks = draws(1, 150_000, cells.len());
        let rows = picks
            .chunks(3)
            .map(|picks| [cells[picks[0]], "k", cells[picks[1]], cells[picks[2]]])
            .collect_vec();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let bytes = writer.into_inner().unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| text_with(bytes, &FileOptions::default())).unwrap();
        assert_eq!(found.rows(), rows.len());
        let mut line = 2;
        for (index, row) in rows.iter().enumerate() {
            assert_eq!(
                found.columns().iter().map(|column| column.cell(index)).collect_vec(),
                row.map(|cell| cell.replace('\n', " "))
            );
            assert_eq!(found.line(index), line);
            line += 1 + row.iter().filter(|cell| cell.contains('\n')).count() as u64;
        }
    }
}

/// The standard library is the twin of the parser of numbers.
#[test]
fn numbers_of_every_length_are_read_exactly() {
    let spell = |seed: u64| {
        let picks = draws(seed, 22, 10);
        let mut cell = picks[3..4 + (picks[0] + picks[1]).min(18)].iter().join("");
        if picks[2] > 1 {
            cell.insert((picks[2] * picks[21]) % (cell.len() + 1), '.');
        }
        if seed.is_multiple_of(2) { format!("-{cell}") } else { cell }
    };
    let cells = (0..20_000).map(spell).collect_vec();
    let expected = Values::Continuous(cells.iter().map(|cell| cell.parse().unwrap()).collect());
    let file = format!(
        "a;b\n{}",
        cells.iter().enumerate().map(|(row, cell)| format!("{cell};{}", row % 3)).join("\n")
    );
    assert_eq!(*values(&table(&file), "a"), expected);
    assert_eq!(*values(&table(file.replace('.', ",")), "a"), expected);
    for stray in ["-", "-.", "1.2.3", "1:5", "1/2", "--1", "1é"] {
        assert_refused(format!("{file}\n{stray};0"), &["line 20002", stray]);
    }
}

fn scraps() -> impl Strategy<Value = Vec<u8>> {
    let scraps = [
        ",",
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\n",
        "\n",
        "\r",
        "\"",
        "\\",
        "1",
        "2",
        "0",
        ".5",
        "-",
        "e9",
        "1e308",
        "a",
        "b",
        "é",
        "NA",
        "#",
        "*",
        "/covariance",
        "/knowledge",
        "sep=",
        "Total",
        "%",
        "(",
        ")",
        "\0",
        "1,2\n",
        "a,b\n",
        "3 4\n",
    ];
    prop::collection::vec(prop::sample::select(scraps.to_vec()), 0..60)
        .prop_map(|scraps| scraps.concat().into_bytes())
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn any_file_gives_a_valid_table_or_a_message(
        bytes in prop_oneof![9 => scraps(), 1 => any::<Vec<u8>>()],
        rows in prop::option::weighted(0.3, 0..9_usize),
        header in prop::option::weighted(0.2, 0..3_usize),
        separator in prop::option::weighted(0.2, prop::sample::select(vec![' ', ',', '\t', '\\', 'é'])),
    ) {
        let options = ReadOptions { rows, ..file_options(FileOptions { header, separator, ..FileOptions::default() }) };
        match read_with(&bytes, &options) {
            Ok(Data::Table(table)) => prop_assert!(Dataset::new(table.columns().to_vec()).is_ok()),
            Ok(Data::Covariance(found)) => prop_assert_eq!(found.matrix(), &found.matrix().transpose()),
            Err(error) => prop_assert!(error.file.is_some()),
        }
        if let Ok(text) = text_with(&bytes, &options.file) {
            let is_whole = |values: &Values| matches!(values, Values::Discrete { codes, .. } if codes.len() == text.rows());
            prop_assert!(text.columns().iter().all(|column| is_whole(&column.values)));
        }
    }
}
