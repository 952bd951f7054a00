//! Tables of a cause, an outcome and a third variable, from models whose effects are known.

use bccd::data::{Column, Data, Dataset, MISSING, Values};
use bccd::discover::Discovery;
use bccd::effect::{Effect, Inquiry, Population, Question};
use bccd::formats::GraphFile;
use bccd::graph::CausalGraph;
use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::results::ideal_result;

/// `z` confounds `x` and `y`, and `w` makes the edge from `x` to `y` visible.
pub const NAMES: [&str; 4] = ["w", "x", "y", "z"];

pub fn result_for(data: &Data) -> Discovery {
    let mut result = ideal_result(&NAMES, &CausalGraph::dag(4, [(0, 1), (3, 1), (3, 2), (1, 2)]).unwrap());
    if let Data::Table(table) = data {
        result.variables = table.columns().iter().map(Column::variable).collect();
    }
    result
}

/// Rows of (x, y, z), each a number if its count of levels is 0. NaN is a missing cell.
pub fn table(levels: [usize; 3], rows: &[[f64; 3]]) -> Data {
    let column = |at: usize| {
        let cells = rows.iter().map(|row| row[at]);
        match levels[at] {
            0 => Values::Continuous(cells.collect()),
            count => Values::Discrete {
                levels: (0..count).map(|level| level.to_string()).collect(),
                codes: cells.map(|cell| if cell.is_nan() { MISSING } else { cell as u16 }).collect(),
            },
        }
    };
    let values = [
        Values::Continuous((0..rows.len()).map(|row| (row as f64).sin()).collect()),
        column(0),
        column(1),
        column(2),
    ];
    let columns = NAMES.into_iter().zip(values).map(|(name, values)| Column { name: name.into(), values });
    Data::Table(Dataset::new(columns.collect()).unwrap())
}

pub fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

pub fn coin(random: &mut Random, p: f64) -> f64 {
    f64::from(random.random_bool(p))
}

pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn by_graph(graph: &str, data: &Data, among: Population) -> Effect {
    let premises = GraphFile::parse(graph).unwrap().premises().unwrap();
    Inquiry::new(premises, Question { among, ..Question::new("x", "y") }).unwrap().answer(data).unwrap()
}

pub const CONFOUNDED: &str = "dag { z -> x -> y  z -> y }";
pub const INSTRUMENT: &str = "dag { z -> x -> y  x <-> y }";
pub const FRONT_DOOR: &str = "dag { x -> z -> y  x <-> y }";

pub fn sampled(
    levels: [usize; 3],
    rows: usize,
    row: impl Fn(&mut Random) -> [f64; 3],
) -> impl Fn(&mut Random) -> Data {
    move |random| table(levels, &(0..rows).map(|_| row(random)).collect_vec())
}

pub fn linear_row(random: &mut Random) -> [f64; 3] {
    let z = normal(random);
    let x = z + normal(random);
    [1000.0 * x, 0.8 * x + 2.0 * z + normal(random), z]
}
