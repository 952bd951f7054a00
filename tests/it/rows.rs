//! Groups and time, against simulated truth.

use std::fmt::Display;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value, json};

use crate::support::Desk;

pub struct Noise(SplitMix64);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// Nearly normal.
    pub fn draw(&mut self) -> f64 {
        (0..12).map(|_| self.0.random::<f64>()).sum::<f64>() - 6.0
    }
}

pub fn csv<T: Display>(header: &str, rows: impl IntoIterator<Item = Vec<T>>) -> String {
    format!("{header}\n{}\n", rows.into_iter().map(|row| row.iter().join(",")).join("\n"))
}

/// Those with at least this probability that reach the present, such as `a o-> b`.
pub fn edges(result: &Value, least: f64) -> Vec<String> {
    let line = |edge: &Value| {
        let [a, b, x, y] = ["a", "b", "mark_a", "mark_b"].map(|key| edge[key].as_str().unwrap());
        let mark = |mark: &str, head: char| match mark {
            "arrow" => head,
            "circle" => 'o',
            _ => '-',
        };
        let is_shown = edge["p_adjacent"].as_f64().unwrap() >= least && !(a.contains('[') && b.contains('['));
        is_shown.then(|| format!("{a} {}-{} {b}", mark(x, '<'), mark(y, '>')))
    };
    result["edges"].as_array().unwrap().iter().filter_map(line).sorted().collect()
}

fn pairs(result: &Value) -> Vec<String> {
    let ends = |edge: &String| edge.split(' ').step_by(2).sorted().join(" ");
    edges(result, 0.9).iter().map(ends).sorted().collect()
}

/// a acts on b a step later, and b on c at once. a and b remember their past.
fn chain(noise: &mut Noise, steps: usize) -> Vec<[f64; 3]> {
    let next = |&[a, b, _]: &[f64; 3]| {
        let b = 0.5 * a + 0.4 * b + noise.draw();
        Some([0.6 * a + noise.draw(), b, 0.7 * b + noise.draw()])
    };
    std::iter::successors(Some([0.0; 3]), next).skip(30).take(steps).collect()
}

const CHAIN: [&str; 4] = ["a a[t-1]", "a[t-1] b", "b b[t-1]", "b c"];

/// With `more` added to every series at each step.
fn series(seed: u64, more: impl Fn(f64) -> f64) -> Vec<Vec<String>> {
    let days = jiff::civil::date(2020, 1, 1).series(jiff::Span::new().days(1));
    let row = |(step, (cells, day)): (usize, ([f64; 3], jiff::civil::Date))| {
        [day.to_string()].into_iter().chain(cells.map(|x| format!("{:.4}", x + more(step as f64)))).collect()
    };
    chain(&mut Noise::new(seed), 1500).into_iter().zip(days).enumerate().map(row).collect()
}

/// Each firm has its own level, which all three series share.
fn panel(firms: usize, years: usize) -> Vec<Vec<f64>> {
    let mut noise = Noise::new(1);
    let firm = |firm: usize| {
        let level = 3.0 * noise.draw();
        let row = move |([a, b, c], year): ([f64; 3], i32)| {
            vec![firm as f64, year.into(), a + level, b + level, c + level]
        };
        chain(&mut noise, years).into_iter().zip(2000..).map(row).collect_vec()
    };
    (1..=firms).flat_map(firm).collect()
}

/// a raises b by 0.5, though the sites with more of a have less of b. x and y are unrelated properties of a site.
fn sites(seed: u64) -> Vec<Vec<f64>> {
    let mut noise = Noise::new(seed);
    let site = |site: u32| {
        let [level, x, y] = [(); 3].map(|()| noise.draw());
        let row = |_| {
            let a = 2.0 * level + noise.draw();
            vec![site.into(), a, 0.5 * a - 3.0 * level + noise.draw(), level + noise.draw(), x, y]
        };
        (0..40).map(row).collect_vec()
    };
    (1..=25).flat_map(site).collect()
}

fn discovered<T: Display>(header: &str, rows: impl IntoIterator<Item = Vec<T>>, flags: &str) -> Value {
    let desk = Desk::new();
    desk.write("t.csv", csv(header, rows));
    desk.json(format!("discover t.csv {flags}").trim())
}

fn shuffled<T>(mut rows: Vec<T>) -> Vec<T> {
    rows.shuffle(&mut SplitMix64::seed_from_u64(1));
    rows
}

fn covers(answer: &Value, truth: f64) -> bool {
    (answer["interval"][0].as_f64().unwrap()..answer["interval"][1].as_f64().unwrap()).contains(&truth)
}

#[test]
fn what_a_group_shares_makes_no_edge() {
    let result = discovered("k,a,b,c,x,y", sites(1), "");
    assert_eq!(pairs(&result), ["a b"]);
    assert_eq!(
        (&result["groups"]["columns"], &result["groups"]["constant"]),
        (&json!(["k"]), &json!(["x", "y"]))
    );
    assert_eq!(discovered("k,a,b,c,x,y", shuffled(sites(1)), "")["edges"], result["edges"]);
    assert_eq!(discovered("k,a,b,c,x,y", sites(1), "--group k")["edges"], result["edges"]);
    assert_eq!(discovered("\"k,1\",a,b,c,x,y", sites(1), "--group k,1")["edges"], result["edges"]);
    assert_eq!(pairs(&discovered("k,a,b,c,x,y", sites(1), "--nothing-causes k")), ["a b"]);
    let plain = discovered("k,a,b,c,x,y", sites(1), "--independent-rows --discrete k");
    assert!(plain["groups"].is_null() && pairs(&plain).len() > 2);
}

#[test]
fn intervals_within_groups_cover_the_effect() {
    let desk = Desk::new();
    desk.write("g.dagitty", "dag { a -> b }");
    let is_covered = |&seed: &u64| {
        desk.write("t.csv", csv("site,a,b,c,x,y", sites(seed)));
        let answer = desk.json("effect g.dagitty t.csv --of a --on b");
        assert!(!covers(&answer, 0.25) && !covers(&answer, 0.75));
        covers(&answer, 0.5)
    };
    assert!((0..20).filter(is_covered).count() >= 17);
}

#[test]
fn lagged_causes_are_found_in_any_order_of_the_rows() {
    let result = discovered("date,a,b,c", series(1, |_| 0.0), "");
    assert_eq!(pairs(&result), CHAIN);
    assert!(edges(&result, 0.9).contains(&"b --> c".into()));
    assert_eq!((&result["time"]["lags"], &result["time"]["step"]), (&json!(1), &json!("1 day")));
    assert_eq!(discovered("date,a,b,c", shuffled(series(1, |_| 0.0)), "")["edges"], result["edges"]);
    assert_eq!(pairs(&discovered("date,a,b,c", series(1, |_| 0.0), "--lags 3")), CHAIN);
}

#[test]
fn what_separates_two_steps_screens_off_the_unseen_past() {
    // Both remember a[t-2], which the window does not hold.
    let result = discovered("date,a,b,c", series(1, |_| 0.0), "");
    let pairs = result["non_edges"].as_array().unwrap();
    assert!(pairs.len() > 5 && pairs.iter().all(|pair| pair["verdict"] == "independent"), "{pairs:?}");
}

#[test]
fn trends_seasons_gaps_and_missing_cells_change_no_edge() {
    let cyclic = series(2, |step| step / 100.0 + if step % 7.0 < 2.0 { 3.0 } else { 0.0 });
    assert_eq!(pairs(&discovered("date,a,b,c", cyclic, "")), CHAIN);
    assert_eq!(pairs(&discovered("date,a,b,c", shuffled(series(3, |_| 0.0)).split_off(300), "")), CHAIN);
    let mut holed = shuffled(series(4, |_| 0.0));
    (0..450).for_each(|row| holed[row][1 + row % 3].clear());
    assert_eq!(pairs(&discovered("date,a,b,c", holed, "")), CHAIN);
}

#[test]
fn unrelated_random_walks_are_not_joined_even_without_a_date() {
    let mut noise = Noise::new(1);
    let next = |last: &Vec<f64>| Some(last.iter().map(|x| x + noise.draw()).collect());
    let result = discovered("a,b,c,d", std::iter::successors(Some(vec![0.0; 4]), next).take(600), "");
    assert_eq!(pairs(&result), ["a a[t-1]", "b b[t-1]", "c c[t-1]", "d d[t-1]"]);
}

#[test]
fn walks_that_climb_steeply_by_amounts_or_by_ratios_are_not_joined() {
    for (seed, grown) in (1..5).cartesian_product([|x: f64| x, |x: f64| (x / 100.0).exp()]) {
        let mut noise = Noise::new(seed);
        let next = |last: &Vec<f64>| Some(last.iter().map(|x| x + 1.0 + noise.draw()).collect());
        let walks = std::iter::successors(Some(vec![3.0; 4]), next).take(500);
        let result = discovered("a,b,c,d", walks.map(|row| row.into_iter().map(grown).collect()), "--lags 1");
        assert_eq!(pairs(&result), ["a a[t-1]", "b b[t-1]", "c c[t-1]", "d d[t-1]"]);
    }
}

#[test]
fn neither_sorting_nor_a_date_makes_independent_rows_a_series() {
    let mut noise = Noise::new(1);
    let row = |_| (0..3).scan(0.0, |sum, _| Some(*sum + noise.draw()).inspect(|x| *sum = *x)).collect_vec();
    let rows = (0..1000).map(row).collect_vec();
    let result = discovered("a,b,c", rows.clone(), "");
    for column in 0..3 {
        let sorted = rows.iter().cloned().sorted_by(|a, b| a[column].total_cmp(&b[column]));
        assert_eq!(discovered("a,b,c", sorted, "")["edges"], result["edges"]);
    }
    let batches =
        rows.chunks(25).flat_map(|batch| batch.iter().cloned().sorted_by(|a, b| a[1].total_cmp(&b[1])));
    assert_eq!(discovered("a,b,c", batches, "")["edges"], result["edges"]);
    let numbered = rows.iter().sorted_by(|a, b| a[1].total_cmp(&b[1])).zip(1..);
    assert_eq!(
        discovered("a,b,c,t", numbered.map(|(row, at)| [&row[..], &[at.into()]].concat()), "")["edges"],
        result["edges"]
    );
    assert!(discovered("date,a,b,c", shuffled(redated(series(1, |_| 0.0))), "")["time"].is_null());
}

fn redated(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    shuffled(rows.clone()).iter().zip(rows).map(|(other, row)| [&other[..1], &row[1..]].concat()).collect()
}

#[test]
fn the_response_over_time_is_that_of_the_model() {
    // Taking out the mean of eight years would halve the memory of a, if it were not corrected.
    for table in [csv("date,a,b,c", series(1, |_| 0.0)), csv("firm,year,a,b,c", panel(500, 8))] {
        let desk = Desk::new();
        desk.write("t.csv", table);
        assert_eq!(pairs(&desk.json("discover t.csv")), CHAIN);
        desk.line("discover t.csv -o r.json");
        let answer = desk.json("effect r.json t.csv --of a --on c");
        for lag in 0..6 {
            let truth = 0.7 * 0.5 * (0.6f64.powi(lag) - 0.4f64.powi(lag)) / 0.2;
            let found = &answer["response"][lag as usize];
            assert!((found["estimate"].as_f64().unwrap() - truth).abs() < 0.08, "{found} is not {truth}");
        }
        assert!(covers(&desk.json("effect r.json t.csv --of a[t-2] --on b"), 0.5));
        assert_eq!(desk.json("effect r.json t.csv --of c --on a[t-1]")["estimate"], 0.0);
    }
}

#[test]
fn knowledge_holds_at_every_step() {
    let result = discovered("date,a,b,c", series(1, |_| 0.0), "--lags 2 --does-not-cause a b");
    let arrows = edges(&result, 0.0);
    assert!(arrows.contains(&"a[t-1] <-> b".into()), "{arrows:?}");
    assert!(!arrows.iter().any(|edge| edge.starts_with('a') && edge.contains("--> b")), "{arrows:?}");
}

#[test]
fn a_series_is_drawn_in_summary_and_unrolled() {
    let desk = Desk::new();
    desk.write("t.csv", csv("date,a,b,c", series(1, |_| 0.0)));
    desk.line("discover t.csv -o r.svg -o r.unrolled.svg");
    let has_past = |file: &str| {
        let svg = desk.read(file);
        roxmltree::Document::parse(&svg)
            .unwrap()
            .descendants()
            .any(|node| node.is_text() && node.text() == Some("a[t-1]"))
    };
    assert!(has_past("r.unrolled.svg") && !has_past("r.svg"));
}

#[test]
fn what_cannot_be_a_time_or_a_group_is_refused() {
    let desk = Desk::new();
    desk.write("t.csv", csv("firm,year,a,b,c", panel(20, 4)));
    for (flags, cause) in [("--group a", "\"a\""), ("--lags 9", "9"), ("--time yeer", "yeer")] {
        assert!(desk.refused(&format!("discover t.csv {flags}")).contains(cause), "{flags}");
    }
    assert!(desk.refused("discover t.csv --time year --ignore firm").contains("--group"));
}

#[test]
fn an_age_is_set_aside_and_harms_nothing() {
    for (firms, years) in [(300, 8), (3, 300)] {
        let aged = panel(firms, years)
            .into_iter()
            .map(|row| [&row[..], &[row[0] % 37.0 + row[1] - 1980.0]].concat());
        let result = discovered("firm,year,a,b,c,age", aged, "");
        assert_eq!(
            (pairs(&result), &result["set_aside"][0]["name"]),
            (CHAIN.map(String::from).into(), &json!("age"))
        );
    }
}

#[test]
fn running_totals_are_analysed_by_their_rises() {
    let add = |totals: &mut Vec<f64>, [a, b, c]: [f64; 3]| {
        totals
            .iter_mut()
            .zip([1.0, 50.0 + 9.0 * a, 90.0 + 9.0 * b, 60.0 + 9.0 * c])
            .for_each(|(sum, x)| *sum += x.round());
        Some(totals.clone())
    };
    let rows = chain(&mut Noise::new(1), 1000).into_iter().scan(vec![0.0; 4], add);
    assert_eq!(pairs(&discovered("day,a,b,c", rows, "")), CHAIN);
}

#[test]
fn series_and_times_are_found_however_they_are_labelled() {
    type Labelling = fn(i64, i64) -> String;
    let layouts: [(&str, Labelling); 4] = [
        ("site,plot,year", |firm, year| format!("S{},{},{year}", firm % 3, firm / 3)),
        ("firm,season", |firm, year| format!("F{firm},{year}-{:02}", (year + 1) % 100)),
        ("firm,year,doy", |firm, year| format!("F{firm},{},{}", year / 365 + 1996, year % 365 + 1)),
        ("sensor,at", |firm, year| {
            jiff::Timestamp::from_second(86_400 * year + 7 * firm).map(|at| format!("S{firm},{at}")).unwrap()
        }),
    ];
    for (header, labels) in layouts {
        let row = |row: &Vec<f64>| vec![labels(row[0] as i64 - 1, row[1] as i64), row[2..].iter().join(",")];
        let result = discovered(&format!("{header},a,b,c"), panel(9, 250).iter().rev().map(row), "");
        assert_eq!(
            (pairs(&result), &result["groups"]["count"]),
            (CHAIN.map(String::from).into(), &json!(9)),
            "{header}"
        );
    }
}

#[test]
fn the_cells_tell_the_time_whatever_its_name() {
    type Timing = fn(usize) -> String;
    let layouts: [(&str, Timing, &str); 5] = [
        ("k", |at| at.to_string(), "1"),
        ("k", |at| (at as f64 / 4.0).to_string(), "0.25"),
        ("k", |at| (1_700_000_000 + 60 * at).to_string(), "60"),
        ("k,l", |at| format!("{},{}", at % 12 + 1, 1900 + at / 12), "1 month"),
        ("k,l", |at| format!("{}/1/2020,{}", at / 24 % 28 + 1, at % 24), "1 hour"),
    ];
    for (header, time, step) in layouts {
        let rows = chain(&mut Noise::new(1), 672).into_iter().enumerate();
        let rows = rows.map(|(at, cells)| vec![time(at), cells.iter().join(",")]).collect();
        let result = discovered(&format!("{header},a,b,c"), shuffled(rows), "");
        assert_eq!((pairs(&result), &result["time"]["step"]), (CHAIN.map(String::from).into(), &json!(step)));
    }
    for (firms, waves) in [(300, 6), (12, 100), (3, 400)] {
        let counted =
            panel(firms, waves).into_iter().map(|row| [&[row[0], row[1] - 1999.0], &row[2..]].concat());
        let result = discovered("k,l,a,b,c", counted, "");
        assert_eq!(
            (pairs(&result), &result["time"]["columns"]),
            (CHAIN.map(String::from).into(), &json!(["l"]))
        );
    }
}

#[test]
fn numbered_firms_are_no_part_of_the_date() {
    for (firms, years) in [(4, 100), (10, 60), (12, 60), (100, 10)] {
        let result = discovered("firm,year,a,b,c", panel(firms, years), "");
        assert_eq!(
            (pairs(&result), &result["time"]["columns"]),
            (CHAIN.map(String::from).into(), &json!(["year"])),
            "{firms}"
        );
    }
}

#[test]
fn a_label_on_the_first_row_of_its_group_holds_for_all() {
    let row = |(at, row): (usize, Vec<f64>)| {
        vec![if at % 40 == 0 { format!("s{}", row[0]) } else { String::new() }, row[1..4].iter().join(",")]
    };
    let result = discovered("site,a,b,c", sites(1).into_iter().enumerate().map(row), "");
    assert_eq!((pairs(&result), &result["groups"]["count"]), (vec!["a b".to_owned()], &json!(25)));
}

#[test]
fn neither_a_dose_nor_a_date_of_birth_is_the_time() {
    let mut noise = Noise::new(1);
    let mut effects = |dose: f64| vec![dose, dose + noise.draw(), dose.sin() * 3.0 + noise.draw()];
    let sweep = (0..600).map(|at| effects(f64::from(at) / 100.0)).collect_vec();
    let crossed =
        (0..600).map(|at| [vec![(at / 6).into()], effects((at % 6 + 1).into())].concat()).collect_vec();
    for result in [discovered("t,a,b", sweep, ""), discovered("subject,t,a,b", crossed, "")] {
        assert!(result["time"].is_null() && pairs(&result).contains(&"a t".into()));
    }
    let born = |_| {
        let age = 50.0 + 9.0 * noise.draw();
        let day = jiff::civil::date(2020, 1, 1) - jiff::Span::new().days((365.0 * age) as i64);
        vec![day.to_string(), age.floor().to_string(), (age + 9.0 * noise.draw()).to_string()]
    };
    assert_eq!(pairs(&discovered("date,age,a", (0..500).map(born), "")), ["a age"]);
}
