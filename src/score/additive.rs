//! How well a DAG over categories predicts rows that it was not fitted to, by whole tables or by adding up its parents.

use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::mix;
use super::encoded::Encoded;
use super::set::Set;

/// Iterative scaling has nearly settled after so many passes.
const PASSES: usize = 8;
/// One row in so many is held out.
const FOLDS: u64 = 4;

/// How a family's chances follow from its parents.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// Each combination of them has chances of its own.
    Table,
    /// Each multiplies the odds, as in a multinomial logistic regression.
    Additive,
}

/// The mean log-likelihood of a held-out cell. The `columns` are complete, and all of categories.
pub(crate) fn held_out(columns: &[Encoded], parents: &[Set], link: Link) -> f64 {
    let of_family = |(child, parents): (&Encoded, &Set)| {
        let inputs = match link {
            Link::Table => vec![contexts(columns, parents)],
            Link::Additive => parents.iter().map(|&v| contexts(columns, &[v])).collect(),
        };
        predicted(child, &[vec![contexts(columns, &[])], inputs].concat())
    };
    let each: Vec<f64> = columns.par_iter().zip(parents).map(of_family).collect();
    each.iter().sum::<f64>() / columns.len() as f64
}

/// Numbers the combinations of these columns that occur, and gives each row its number.
fn contexts(columns: &[Encoded], of: &[usize]) -> Vec<usize> {
    let mut seen = FxHashMap::default();
    let number = |row: usize| {
        let next = seen.len();
        *seen.entry(of.iter().fold(0, |key, &v| mix(key, columns[v].cell(row) as u64 + 1))).or_insert(next)
    };
    (0..columns[0].rows()).map(number).collect()
}

/// Fits a factor on the odds for each value of each input in turn. Half a row, spread over the levels, keeps it finite.
fn predicted(child: &Encoded, inputs: &[Vec<usize>]) -> f64 {
    let (rows, levels) = (child.rows(), child.width() + 1);
    let (tested, fitted): (Vec<_>, Vec<_>) =
        (0..rows).partition(|&row| mix(1, row as u64).is_multiple_of(FOLDS));
    let (mut chances, prior) = (vec![1.0 / levels as f32; rows * levels], 0.5 / levels as f32);
    let size = |input: &Vec<usize>| levels * input.iter().max().map_or(0, |last| last + 1);
    let mut factors = inputs.iter().map(|input| vec![1.0f32; size(input)]).collect_vec();
    for _ in 0..PASSES {
        for (input, factors) in izip!(inputs, &mut factors) {
            let (mut seen, mut expected) =
                (vec![prior; factors.len()], factors.iter().map(|f| prior * f).collect_vec());
            for &row in &fitted {
                seen[input[row] * levels + child.cell(row) as usize] += 1.0;
                izip!(&mut expected[input[row] * levels..], &chances[row * levels..][..levels])
                    .for_each(|(sum, chance)| *sum += chance);
            }
            let steps = izip!(seen, expected).map(|(seen, expected)| seen / expected).collect_vec();
            izip!(factors, &steps).for_each(|(factor, step)| *factor *= step);
            for (own, &context) in izip!(chances.chunks_mut(levels), input) {
                izip!(&mut *own, &steps[context * levels..]).for_each(|(chance, step)| *chance *= step);
                let total: f32 = own.iter().sum();
                own.iter_mut().for_each(|chance| *chance /= total);
            }
        }
    }
    // No level is taken to be rarer than one in all the rows, or one surprise would decide the comparison.
    let log_chance = |&row: &usize| {
        f64::from(chances[row * levels + child.cell(row) as usize]).max(1.0 / rows as f64).ln()
    };
    tested.iter().map(log_chance).sum::<f64>() / tested.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use std::f64::consts::LN_2;

    use super::*;

    /// The held-out log-likelihood of a column that is this function of two fair coins.
    fn of_function(function: fn(u16, u16) -> u16, link: Link) -> f64 {
        let coin = |salt: u64| (0..4000).map(|row| (mix(salt, row) >> 40 & 1) as u16).collect_vec();
        let (a, b) = (coin(7), coin(8));
        let y = izip!(&a, &b).map(|(&a, &b)| function(a, b)).collect_vec();
        let columns = [a, b, y].map(|codes| Encoded::Discrete { codes: codes.into(), levels: 2 });
        3.0 * held_out(&columns, &[Set::new(), Set::new(), Set::from_slice(&[0, 1])], link) + 2.0 * LN_2
    }

    #[test]
    fn a_table_predicts_an_exclusive_or_and_a_sum_cannot() {
        assert!(of_function(|a, b| a ^ b, Link::Table).abs() < 0.01);
        assert!((of_function(|a, b| a ^ b, Link::Additive) + LN_2).abs() < 0.01);
        assert!(of_function(|a, b| a & b, Link::Additive).abs() < 0.05);
    }
}
