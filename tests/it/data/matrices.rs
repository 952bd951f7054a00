use bccd::data::{Covariance, Knowledge};
use nalgebra::DMatrix;
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

const TETRAD: &str = "200\nA\tB\tC\n1.0\n.5\t2.0\n-.1\t.3\t1.0\n";
const SQUARE: &str = "A,B,C\n1,0.5,-0.1\n0.5,2,0.3\n-0.1,0.3,1\n";

fn with_rows(rows: usize) -> ReadOptions {
    ReadOptions { rows: Some(rows), ..ReadOptions::default() }
}

#[track_caller]
fn covariance(contents: &str, options: &ReadOptions) -> Covariance {
    match read_with(contents, options) {
        Ok(Data::Covariance(covariance)) => covariance,
        other => panic!("expected a matrix from {contents:?}: {other:?}"),
    }
}

#[test]
fn every_layout_gives_the_same_matrix() {
    let labelled = ",A,B,C\nA,1,0.5,-0.1\nB,0.5,2,0.3\nC,-0.1,0.3,1\n";
    let tetrad = [
        TETRAD.to_owned(),
        TETRAD.replace('\t', "\u{a0}"),
        TETRAD.replace('\t', "  ").replace('\n', "\r\n ").trim_end().to_owned(),
        TETRAD.replace('\t', ";").replace('.', ","),
        TETRAD.replace('\t', " ").replace('.', ","),
        "200,,\nA,B,C\n1,,\n.5,2,\n-.1,.3,1\n".to_owned(),
        format!("/covariance\n{TETRAD}\n/knowledge\naddtemporal\n1 A\n2 B\n"),
        format!("200\n{SQUARE}"),
    ];
    let square = [
        SQUARE.to_owned(),
        TETRAD.to_owned(),
        labelled.to_owned(),
        format!("Covariances of three things\n\nvariable{labelled}"),
        labelled.replace(',', ";").replace('.', ","),
        "\"A\" \"B\" \"C\"\n\"A\" 1 0.5 -0.1\n\"B\" 0.5 2 0.3\n\"C\" -0.1 0.3 1\n".to_owned(),
        ",A,B,C\nA,1,0.5,-0.1\nB,,2,0.3\nC,,,1\n".to_owned(),
        "A,B,C\n1\n0.5,2\n-0.1,0.3,1\n".to_owned(),
    ];
    let found = tetrad.iter().map(|file| covariance(file, &ReadOptions::default()));
    for found in found.chain(square.iter().map(|file| covariance(file, &with_rows(200)))) {
        assert_eq!((found.names(), found.rows()), (&strings(&["A", "B", "C"])[..], 200));
        assert_eq!(
            *found.matrix(),
            DMatrix::from_row_slice(3, 3, &[1.0, 0.5, -0.1, 0.5, 2.0, 0.3, -0.1, 0.3, 1.0])
        );
    }
    assert!(!Knowledge::parse(&tetrad[6]).unwrap().is_empty());
    assert_refused(SQUARE, &["--rows"]);
    assert_refused(labelled, &["--rows"]);
}

#[test]
fn faulty_matrices_are_refused_by_name() {
    assert_refused(TETRAD.replace(".3", "*"), &["\"B\" and \"C\" is missing"]);
    assert_refused(TETRAD.replace(".3", "x"), &["line 5", "\"x\""]);
    assert_refused(TETRAD.replace("\t.3", ""), &["line 5", "2 entries"]);
    assert_refused(TETRAD.replace("-.1\t.3\t1.0\n", ""), &["only 2 rows"]);
    assert_refused(TETRAD.replace("2.0", "-2"), &["variance of \"B\""]);
    assert_refused("50\nA B C D\n1\n.9 1\n.9 -.9 1\n0 0 0 1\n", &["semi-definite at \"A\", \"B\", \"C\";"]);
    let refusal = |file: &str, rows| said(read_with(file, &with_rows(rows)).unwrap_err());
    assert_says(refusal(TETRAD, 100), &["200", "100"]);
    assert_says(refusal(&SQUARE.replacen("0.5", "0.4", 1), 100), &["0.4 and 0.5"]);
    assert_says(refusal(&format!("{SQUARE}1,2,3\n"), 100), &["line 5", "leave --rows out"]);
    assert!(
        Covariance::new(strings(&["A", "B"]), DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 1.0]), 10)
            .is_err()
    );
}

#[test]
fn matrices_are_screened_as_tables_are() {
    let found = covariance(
        "90\nB A flat C skip\n4\n2 1\n0 0 0\n.2 .1 0 1\n* .2 0 .1 1\n",
        &ReadOptions { ignore: strings(&["skip"]), ..ReadOptions::default() },
    );
    assert_eq!(
        (found.names(), found.matrix()),
        (&strings(&["A", "C"])[..], &DMatrix::from_row_slice(2, 2, &[1.0, 0.1, 0.1, 1.0]))
    );
    assert_eq!(
        found.set_aside().iter().map(|variable| &variable.name).collect::<Vec<_>>(),
        ["B", "flat", "skip"]
    );

    assert_refused(
        "90\na b other total\n1\n0 1\n.3 0 1\n.7071 .7071 .2121 1\n",
        &["\"a\", \"b\", \"total\" are collinear"],
    );
    let sample = DMatrix::from_vec(4, 9, normal(1, 36));
    let names: Vec<String> = (0..9).map(|variable| format!("v{variable}")).collect();
    let singular =
        Covariance::screened(&names, sample.transpose() * &sample, 5, &ReadOptions::default()).unwrap();
    assert_eq!(singular.names(), names);
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn a_damaged_matrix_is_refused_or_is_semi_definite(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, "[-0-9.,;*e\t\n A\"]{0,2}|e308|e-320"), 1..4),
        is_square: bool,
    ) {
        let mut file = if is_square { SQUARE } else { TETRAD }.to_owned();
        for (at, removed, inserted) in edits {
            let at = at.index(file.len());
            file.replace_range(at..file.len().min(at + removed), &inserted);
        }
        let options = if is_square { with_rows(200) } else { ReadOptions::default() };
        if let Ok(Data::Covariance(found)) = read_with(&file, &options) {
            let scale = DMatrix::from_diagonal(&found.matrix().diagonal().map(|variance| variance.sqrt().recip()));
            prop_assert!((&scale * found.matrix() * &scale).symmetric_eigenvalues().min() > -1e-5);
        }
    }
}
