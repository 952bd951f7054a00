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
        let (joint, count) = contexts(columns, parents);
        let mut examples = vec![0; count];
        joint.iter().enumerate().for_each(|(row, &context)| examples[context] = row);
        let of_parent = |&v: &usize| examples.iter().map(|&row| columns[v].cell(row) as usize).collect();
        let inputs = match link {
            Link::Table => vec![(0..count).collect()],
            Link::Additive => parents.iter().map(of_parent).collect(),
        };
        predicted(child, &joint, &[vec![vec![0; count]], inputs].concat())
    };
    let each: Vec<f64> = columns.par_iter().zip(parents).map(of_family).collect();
    each.iter().sum::<f64>() / columns.len() as f64
}

/// Numbers the combinations of these columns that occur. Returns each row's number, and how many there are.
fn contexts(columns: &[Encoded], of: &[usize]) -> (Vec<usize>, usize) {
    let (mut seen, mut keys) = (FxHashMap::default(), vec![0; columns[0].rows()]);
    for &v in of {
        keys.iter_mut().enumerate().for_each(|(row, key)| *key = mix(*key, columns[v].cell(row) as u64 + 1));
    }
    let number = |key: u64| {
        let next = seen.len();
        *seen.entry(key).or_insert(next)
    };
    (keys.into_iter().map(number).collect(), seen.len())
}

/// Fits a factor on the odds for each value of each input in turn. Half a row, spread over the levels, keeps it finite.
/// `joint` gives each row its context, and an input gives each context its value.
fn predicted(child: &Encoded, joint: &[usize], inputs: &[Vec<usize>]) -> f64 {
    let (levels, cells) = (child.width() + 1, (child.width() + 1) * inputs[0].len());
    let [mut fitted, mut tested] = [vec![0.0f64; cells], vec![0.0; cells]];
    for (row, context) in joint.iter().enumerate() {
        let counts = if mix(1, row as u64).is_multiple_of(FOLDS) { &mut tested } else { &mut fitted };
        counts[context * levels + child.cell(row) as usize] += 1.0;
    }
    let (mut chances, prior) = (vec![1.0 / levels as f64; cells], 0.5 / levels as f64);
    let size = |input: &Vec<usize>| levels * input.iter().max().map_or(0, |last| last + 1);
    let mut factors = inputs.iter().map(|input| vec![1.0; size(input)]).collect_vec();
    for _ in 0..PASSES {
        for (input, factors) in izip!(inputs, &mut factors) {
            let (mut seen, mut expected) =
                (vec![prior; factors.len()], factors.iter().map(|f| prior * f).collect_vec());
            for (value, counts, chances) in izip!(input, fitted.chunks(levels), chances.chunks(levels)) {
                let rows: f64 = counts.iter().sum();
                izip!(&mut seen[value * levels..], counts).for_each(|(sum, count)| *sum += count);
                izip!(&mut expected[value * levels..], chances)
                    .for_each(|(sum, chance)| *sum += rows * chance);
            }
            let steps = izip!(seen, expected).map(|(seen, expected)| seen / expected).collect_vec();
            izip!(factors, &steps).for_each(|(factor, step)| *factor *= step);
            for (own, &value) in izip!(chances.chunks_mut(levels), input) {
                izip!(&mut *own, &steps[value * levels..]).for_each(|(chance, step)| *chance *= step);
                let total: f64 = own.iter().sum();
                own.iter_mut().for_each(|chance| *chance /= total);
            }
        }
    }
    // No level is taken to be rarer than one in all the rows, or one surprise would decide the comparison.
    let log_chances =
        izip!(&tested, chances).map(|(count, chance)| count * chance.max(1.0 / joint.len() as f64).ln());
    log_chances.sum::<f64>() / tested.iter().sum::<f64>().max(1.0)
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
