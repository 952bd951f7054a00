//! The pooled score against likelihoods that are worked out row by row.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Covariation, Pooled, RegimeCounts, RegimeMoments, Regimed, Settings, Side};
use crate::score::cache::Cache;
use crate::score::family::{FamilyScore, Member};
use crate::score::set::bits;
use crate::score::{DiscreteScore, Encoded, Scatter};

/// Each regime's rows, whose bits are the values of yes-or-no variables. f is the greatest log likelihood.
struct Rows(Vec<Vec<u8>>);

impl Pooled for Rows {
    fn covariation(&self, _: &Side, _: &Side, _: &[usize]) -> Option<Covariation> {
        None
    }

    fn log_evidence(&self, regimes: &[usize], set: &[usize]) -> f64 {
        let mask: u8 = set.iter().map(|v| 1 << v).sum();
        let cells = regimes.iter().flat_map(|&regime| &self.0[regime]).map(|row| row & mask).counts();
        let rows: usize = cells.values().sum();
        cells.values().map(|&count| count as f64 * (count as f64 / rows as f64).ln()).sum()
    }
}

/// `targets` has a mask for each regime.
fn score(rows: &[Vec<u8>], targets: &[u8]) -> Regimed<'static> {
    let set = |mask: u8| FixedBitSet::with_capacity_and_blocks(4, [mask.into()]);
    let settings = Settings {
        targets: targets.iter().map(|&mask| set(mask)).collect(),
        sources: set(0),
        switches: set(0),
        has_weak_causes: false,
    };
    Regimed { settings, pooled: Arc::new(Rows(rows.to_vec())), cache: Cache::new(4, 64) }
}

/// The log likelihood of the variables in `mask` given those in `given`, by each row's relative frequency.
fn conditional(rows: &[u8], mask: u8, given: u8) -> f64 {
    let alike = |row: u8, mask: u8| rows.iter().filter(|&&other| other & mask == row & mask).count() as f64;
    rows.iter().map(|&row| (alike(row, mask | given) / alike(row, given)).ln()).sum()
}

fn regimes(count: usize) -> impl Strategy<Value = Vec<Vec<u8>>> {
    prop::collection::vec(prop::collection::vec(0..16u8, 1..40), count)
}

fn member(variable: usize, parents: &[usize], spouses: u32, ancestors: u32) -> Member {
    Member { variable, parents: parents.into(), spouses, ancestors }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn a_family_has_the_rows_in_which_its_child_was_free(rows in regimes(4), targets in prop::array::uniform4(0..16u8), parents in 0..8u8) {
        let free = rows.iter().zip(targets).filter(|(_, set)| set & 8 == 0).flat_map(|(rows, _)| rows).copied();
        let found = score(&rows, &targets).family(3, &bits(parents.into()).collect_vec());
        prop_assert!((found - conditional(&free.collect_vec(), 8, parents)).abs() < 1e-9);
    }

    /// 0 --> 1 and 0 <-> 1. Once 0 is set, 1 follows it in another way; setting 1 leaves 0 as it was.
    #[test]
    fn a_hidden_cause_beside_an_arrow_keeps_seeing_and_setting_apart(rows in regimes(3)) {
        let found = score(&rows, &[0, 1, 2]).district(&[member(0, &[], 2, 1), member(1, &[0], 1, 3)]);
        let cause = conditional(&[&rows[0][..], &rows[2]].concat(), 1, 0);
        prop_assert!((found - cause - conditional(&rows[0], 2, 1) - conditional(&rows[1], 2, 1)).abs() < 1e-9);
    }

    /// 2 --> 0 <-> 1 <-- 3. Each keeps its own margin while the other is set, and their dependence shows only when both are free.
    #[test]
    fn setting_a_variable_cuts_its_hidden_causes(rows in regimes(4)) {
        let found = score(&rows, &[0, 1, 2, 4]).district(&[member(0, &[2], 2, 1), member(1, &[3], 1, 2)]);
        let within = |regimes: &[usize]| regimes.iter().flat_map(|&at| rows[at].clone()).collect_vec();
        let margins = conditional(&within(&[0, 2, 3]), 1, 4) + conditional(&within(&[0, 1, 3]), 2, 8);
        let both = within(&[0, 3]);
        let dependence = conditional(&both, 3, 12) - conditional(&both, 1, 12) - conditional(&both, 2, 12);
        prop_assert!((found - margins - dependence).abs() < 1e-9);
    }
}

/// 0 -> 1 -> 2, with 1 set in the second regime and a hidden cause of this strength behind 1 and 2.
fn chain(strength: f64, seed: u64) -> Vec<Vec<Encoded<'static>>> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let regime = |is_set: bool| {
        let mut row = || {
            let (first, hidden) =
                (random.random_range(0..2u16), strength * f64::from(random.random_range(-1..=1)));
            let chance = if is_set { 0.5 } else { 0.3 + 0.3 * f64::from(first) + hidden };
            let second = u16::from(random.random_bool(chance));
            [first, second, u16::from(random.random_bool(0.3 + 0.4 * f64::from(second) + hidden))]
        };
        let rows = (0..600).map(|_| row()).collect_vec();
        (0..3)
            .map(|v| Encoded::Discrete { codes: rows.iter().map(|row| row[v]).collect(), levels: 2 })
            .collect()
    };
    [false, true].map(regime).into()
}

#[test]
fn a_covariation_is_standard_normal_without_a_hidden_cause_and_large_with_one() {
    let mean_squares = |strength: f64| {
        let squares = |seed| {
            let regimes = chain(strength, seed);
            let sums = regimes.iter().map(|columns| Scatter::of(columns).sums()).collect_vec();
            let scores: [&dyn Pooled; 2] =
                [&RegimeMoments::new(&sums, &[1; 3]), &RegimeCounts::new(regimes, DiscreteScore::Qnml)];
            let (cause, effect) = (
                Side { variable: 1, parents: &[0], regimes: vec![0] },
                Side { variable: 2, parents: &[1], regimes: vec![0, 1] },
            );
            scores.map(|score| {
                score
                    .covariation(&cause, &effect, &[0])
                    .map(|own| own.sum[0].powi(2) / own.information[0])
                    .unwrap()
            })
        };
        (0..400).map(squares).fold([0.0; 2], |sums, own| [0, 1].map(|at| sums[at] + own[at] / 400.0))
    };
    assert!(mean_squares(0.0).iter().all(|mean| (mean - 1.0).abs() < 0.15), "{:?}", mean_squares(0.0));
    assert!(mean_squares(0.28).iter().all(|&mean| mean > 10.0), "{:?}", mean_squares(0.28));
}
