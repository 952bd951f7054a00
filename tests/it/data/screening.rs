use bccd::data::DataFault;
use itertools::{Itertools, izip};

use super::*;

const ROWS: usize = 400;

fn round(decimals: i32) -> impl Fn(&f64) -> f64 {
    move |x| (x * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

fn scaled(seed: u64, rows: usize, mean: f64, deviation: f64) -> Vec<f64> {
    normal(seed, rows).iter().map(|x| mean + deviation * x).collect()
}

fn sum(parts: &[&Vec<f64>]) -> Vec<f64> {
    (0..parts[0].len()).map(|row| parts.iter().map(|part| part[row]).sum()).collect()
}

fn noise(columns: usize, rows: usize) -> Vec<RawColumn> {
    (0..columns).map(|column| numbers(&format!("n{column}"), normal(1_000 + column as u64, rows))).collect()
}

/// Blanks a tenth of the cells.
fn with_gaps(mut columns: Vec<RawColumn>) -> Vec<RawColumn> {
    for (seed, column) in (5_000..).zip(&mut columns) {
        let RawCells::Numbers(cells) = &mut column.cells else { continue };
        izip!(draws(seed, cells.len(), 10), cells)
            .filter(|(draw, _)| *draw == 0)
            .for_each(|(_, cell)| *cell = f64::NAN);
    }
    columns
}

#[track_caller]
fn collinear(columns: Vec<RawColumn>) -> Vec<Vec<String>> {
    match infer(columns).map(|table| table.set_aside().to_vec()) {
        Err(DataError { fault: DataFault::Collinear(groups), .. }) => groups,
        other => panic!("expected collinear columns: {other:?}"),
    }
}

#[track_caller]
fn assert_untouched(columns: Vec<RawColumn>) {
    assert_eq!(infer(columns).unwrap().set_aside(), []);
}

#[test]
fn of_copies_the_first_name_is_kept() {
    let (x, kilos, code) = (normal(1, ROWS), scaled(2, ROWS, 70.0, 15.0), draws(3, ROWS, 6));
    let columns = vec![
        numbers("x same", x.clone()),
        numbers("x", x.clone()),
        numbers("x falling", x.iter().map(|x| (-20.0 * x).exp())),
        numbers("x huge", x.iter().map(|x| x * 1e307)),
        numbers("x rounded", x.iter().map(round(1))),
        numbers("weight kg", kilos.iter().map(round(1))),
        numbers("weight lb", kilos.iter().map(|kilos| round(0)(&(kilos * 2.2046)))),
        words("region", code.iter().map(|&code| ["n", "e", "s", "w", "c", "o"][code])),
        words("region code", code.iter().map(|code| code * 5 % 6)),
        words("region name", code.iter().map(|code| format!("R{}", (code + 1) % 6))),
    ];
    for columns in [columns.clone(), with_gaps(columns)] {
        let found = infer(columns).unwrap();
        assert_eq!(
            found.columns().iter().map(|column| &column.name).collect_vec(),
            ["x", "weight kg", "region"]
        );
        assert_eq!(found.set_aside().last().unwrap().reason, "a duplicate of \"x\"");
    }
}

#[test]
fn close_relatives_are_no_copies() {
    let (x, code) = (normal(1, ROWS), draws(2, ROWS, 4));
    let dose = draws(3, ROWS, 5).into_iter().map(|step| 10.0 * step as f64).collect_vec();
    assert_untouched(vec![
        numbers("x", x.clone()),
        numbers("remeasured", sum(&[&x, &scaled(4, ROWS, 0.0, 0.01)])),
        numbers("banded", x.iter().map(|x| x.round())),
        numbers("floored", x.iter().map(|x| x.max(0.0))),
        numbers("squared", x.iter().map(|x| x * x)),
        words("town", code.iter().map(|code| format!("t{code}"))),
        words("county", code.iter().map(|code| format!("c{}", code / 2))),
        numbers("dose", dose.clone()),
        numbers("response", sum(&[&dose, &scaled(5, ROWS, 0.0, 0.5)])),
    ]);
}

#[test]
fn a_total_beside_its_parts_is_refused_also_when_rounded_scaled_or_incomplete() {
    let parts = [scaled(1, ROWS, 500.0, 100.0), scaled(2, ROWS, 80.0, 20.0), scaled(3, ROWS, 30.0, 9.0)];
    let total = sum(&parts.each_ref());
    let writings: [&dyn Fn(&f64) -> f64; 7] = [
        &|&x| x,
        &round(2),
        &round(0),
        &|x| format!("{x:.3e}").parse().unwrap(),
        &|x| x * 1e300,
        &|x| x * 1e-300,
        &|x| x + 1e9,
    ];
    for (writing, others) in writings.into_iter().cartesian_product([3, 60]) {
        let named = izip!(["big", "mid", "small", "all"], parts.iter().chain([&total]));
        let columns = named
            .map(|(name, cells)| numbers(name, cells.iter().map(writing)))
            .chain(noise(others, ROWS))
            .collect_vec();
        assert_eq!(collinear(columns.clone()), [["all", "big", "mid", "small"]]);
        if others == 3 {
            assert_eq!(collinear(with_gaps(columns)), [["all", "big", "mid", "small"]]);
        }
    }
}

#[test]
fn a_total_is_found_among_more_columns_than_rows_or_than_complete_rows() {
    let with_total = |rows, others| {
        let parts = [normal(1, rows), normal(2, rows), normal(3, rows)];
        let named = izip!(["a", "b", "c"], parts.clone()).chain([("total", sum(&parts.each_ref()))]);
        named.map(|(name, cells)| numbers(name, cells)).chain(noise(others, rows)).collect_vec()
    };
    assert_eq!(collinear(with_total(60, 300)), [["a", "b", "c", "total"]]);
    assert_eq!(collinear(with_gaps(with_total(ROWS, 60))), [["a", "b", "c", "total"]]);
}

#[test]
fn sums_of_items_shares_and_indicators_are_refused() {
    let items =
        (0..25).map(|seed| draws(seed, ROWS, 4).into_iter().map(|x| x as f64).collect_vec()).collect_vec();
    let mean =
        sum(&items.iter().collect_vec()).iter().map(|total| round(2)(&(total / 25.0 / 1.3))).collect_vec();
    let columns = items.iter().enumerate().map(|(item, cells)| numbers(&format!("q{item}"), cells.clone()));
    assert_eq!(
        collinear(columns.chain([numbers("score", mean)]).chain(noise(5, ROWS)).collect())[0].len(),
        26
    );

    let amounts = (0..4).map(|seed| normal(seed, ROWS).into_iter().map(f64::exp).collect_vec()).collect_vec();
    let whole = sum(&amounts.iter().collect_vec());
    let share = |part: usize| {
        numbers(
            &format!("p{part}"),
            izip!(&amounts[part], &whole).map(|(x, whole)| round(1)(&(100.0 * x / whole))),
        )
    };
    let indicator =
        |level| words(&format!("is{level}"), draws(9, ROWS, 3).into_iter().map(|draw| draw == level));
    let groups = collinear((0..4).map(share).chain((0..3).map(indicator)).collect());
    assert_eq!(groups, [&["is0", "is1", "is2"][..], &["p0", "p1", "p2", "p3"]]);
}

#[test]
fn strong_relations_outliers_and_wide_tables_are_not_collinear() {
    let (a, b) = (normal(1, ROWS), normal(2, ROWS));
    let nearly = sum(&[&a, &b, &scaled(3, ROWS, 0.0, 0.02)]);
    assert_untouched(
        izip!(["a", "b", "nearly"], [&a, &b, &nearly])
            .map(|(name, x)| numbers(name, x.iter().map(round(3))))
            .collect(),
    );

    let shared_outlier = |seed: u64| numbers(&seed.to_string(), normal(seed, ROWS).into_iter().chain([1e15]));
    assert_untouched((0..5).map(shared_outlier).collect());
    let explosive = |seed: u64| {
        numbers(
            &seed.to_string(),
            izip!(&a, normal(seed, ROWS)).map(|(a, own)| (30.0 * (a + 0.3 * own)).exp()),
        )
    };
    assert_untouched((10..16).map(explosive).collect());

    let cause = draws(4, ROWS, 20);
    let flag =
        |name, holds: fn(usize) -> bool| words(name, cause.iter().map(|&cause| u8::from(holds(cause))));
    assert_untouched(vec![
        flag("lung", |cause| cause == 0),
        flag("tub", |cause| cause == 1),
        flag("either", |cause| cause < 2),
    ]);

    for (rows, columns) in [(5, 40), (12, 400), (30, 29), (30, 27), (50, 600)] {
        assert_untouched(noise(columns, rows));
        let coarse =
            |seed: usize| numbers(&format!("c{seed}"), normal(seed as u64, rows).iter().map(round(1)));
        assert_untouched((0..columns).map(coarse).collect());
    }
}
