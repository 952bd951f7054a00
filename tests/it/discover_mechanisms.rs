//! Discovery on tables that are not linear in the ranks.

use bccd::data::{Data, Knowledge, Values};
use bccd::discover::{ColumnScale, Discovery, Options, discover};
use bccd::explain::explain;
use itertools::{Itertools, izip};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;

use crate::discovery::check_promises;
use crate::linear::{both_methods, confounded, edges, name, run, sample, table_of};

/// A source of noise for one row.
pub struct Noise(SplitMix64);

impl Noise {
    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    fn flag(&mut self, p: f64) -> f64 {
        f64::from(self.0.random_bool(p))
    }
}

pub fn columns<const N: usize>(rows: usize, mut row: impl FnMut(&mut Noise) -> [f64; N]) -> Vec<Vec<f64>> {
    let mut noise = Noise(SplitMix64::seed_from_u64(1));
    let rows = (0..rows).map(|_| row(&mut noise)).collect_vec();
    (0..N).map(|v| rows.iter().map(|row| row[v]).collect()).collect()
}

/// Columns of up to four whole numbers from 0 are categories.
fn typed(columns: Vec<Vec<f64>>) -> Data {
    table_of(columns.into_iter().map(
        |column| match column.iter().all(|x| [0.0, 1.0, 2.0, 3.0].contains(x)) {
            true => Values::Discrete {
                levels: (0..=column.iter().map(|&x| x as usize).max().unwrap()).map(name).collect(),
                codes: column.iter().map(|&x| x as u16).collect(),
            },
            false => Values::Continuous(column),
        },
    ))
}

fn found<const N: usize>(rows: usize, row: impl FnMut(&mut Noise) -> [f64; N]) -> Discovery {
    let result = run(&typed(columns(rows, row)));
    check_promises(&result);
    result
}

fn scales(result: &Discovery) -> Vec<ColumnScale> {
    result.model.iter().map(|model| model.scale).collect()
}

/// A o-> C <-o B, C --> D and C --> E, with no monotone relation.
pub fn curved(noise: &mut Noise) -> [f64; 5] {
    let (a, b) = (noise.normal(), noise.normal());
    let c = a * a + 2.0 * (2.0 * b).cos() + noise.normal();
    [a, b, c, 2.0 * c.sin() + noise.normal(), (c - 1.0).abs() + noise.normal()]
}

const CURVED: [&str; 4] = ["A o-> C", "B o-> C", "C --> D", "C --> E"];

#[test]
fn a_tight_chain_gains_no_shortcut() {
    let result = found(1000, |noise| {
        let (a, step) = (noise.normal(), 0.1 * noise.normal());
        [a, a + step, a + step + 0.1 * noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-o B", "B o-o C"]);
}

#[test]
fn precise_sensors_are_read_as_recorded_and_do_not_cause_their_settings() {
    let result = found(2000, |noise| {
        let (a, b) = (noise.uniform(), noise.uniform());
        [a, b, 3.0 * a + 2.0 * b + 0.05 * noise.normal(), a + 2.0 * b + 0.05 * noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-> C", "A o-> D", "B o-> C", "B o-> D"]);
    assert_eq!(scales(&result), [ColumnScale::Recorded; 4]);
    assert_eq!(result.model[2].function_of, ["A", "B"]);
}

#[test]
fn the_scale_follows_the_relations_and_not_the_histogram() {
    let fork = |acts: fn(f64) -> f64| {
        found(4000, |noise| {
            let x = (2.0 * noise.uniform() + 0.3 * noise.normal()).exp();
            [x, acts(x) + 0.3 * noise.normal(), acts(x) + 0.3 * noise.normal()]
        })
    };
    for (acts, scale) in [(f64::abs as fn(_) -> _, ColumnScale::Recorded), (f64::ln, ColumnScale::Logarithm)]
    {
        let result = fork(acts);
        assert_eq!(
            (edges(&result), result.model[0].scale),
            (vec!["A o-o B".into(), "A o-o C".into()], scale)
        );
    }
}

#[test]
fn two_outcomes_of_one_cause_are_not_joined() {
    let result = found(5000, |noise| {
        let x = noise.normal();
        let chance = 1.0 / (1.0 + (-3.0 * x).exp());
        [x, noise.flag(chance), noise.flag(chance)]
    });
    assert_eq!(edges(&result), ["A o-o B", "A o-o C"]);
}

#[test]
fn two_effects_of_a_category_are_not_joined() {
    let result = found(4000, |noise| {
        let level = (4.0 * noise.uniform()) as usize;
        let [a, b] =
            [[0.0, 3.0, -2.0, 1.0], [1.0, 2.0, 3.0, -2.0]].map(|means| means[level] + noise.normal());
        [level as f64, a, b]
    });
    assert_eq!(edges(&result), ["A o-o B", "A o-o C"]);
}

#[test]
fn two_effects_of_a_threshold_are_not_joined() {
    let result = found(10_000, |noise| {
        let age = 40.0 + 45.0 * noise.uniform();
        let jump = 2.0 * f64::from(age > 65.0);
        [age, jump + noise.normal(), noise.normal() - jump]
    });
    assert_eq!(edges(&result), ["A o-o B", "A o-o C"]);
}

#[test]
fn two_effects_of_several_cycles_are_not_joined() {
    let result = found(4000, |noise| {
        let day = 25.0 * noise.uniform();
        [day, day.sin() + 0.4 * noise.normal(), (day + 0.5).sin() + 0.4 * noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-o B", "A o-o C"]);
}

#[test]
fn a_cause_of_the_spread_alone_is_found_and_explained() {
    let result = found(4000, |noise| {
        let (a, b) = (noise.normal(), noise.normal());
        let c = a + (0.3 + b.abs()) * noise.normal();
        [a, b, c, c + noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-> C", "B o-> C", "C --> D"]);
    assert_eq!(result.model[2].spread_by, ["B"]);
    assert!(explain(&result, "B", "C").unwrap().to_json().contains("The spread of C varies with B"));
}

#[test]
fn noise_that_grows_with_a_shared_cause_joins_none_of_its_effects() {
    let result = found(10_000, |noise| {
        let size = noise.normal().exp();
        std::array::from_fn::<_, 9, _>(|at| if at == 0 { size } else { size * (1.0 + 0.6 * noise.normal()) })
    });
    assert_eq!(edges(&result), (1..9).map(|v| format!("A o-o {}", name(v))).collect_vec());
}

/// Height, weight, their index and its effect. The index is independent of height, as it was made to be.
fn body_mass(is_from_records: bool) -> Discovery {
    found(2000, |noise| {
        let height = 170.0 + 9.0 * noise.normal();
        let weight = 75.0 * (height / 170.0).powi(2) * (0.17 * noise.normal()).exp();
        let recorded = (height.round(), (10.0 * weight).round() / 10.0);
        let (height, weight) = if is_from_records { recorded } else { (height, weight) };
        let index = (1e6 * weight / height.powi(2)).round() / 100.0;
        [recorded.0, recorded.1, index, 0.2 * index + noise.normal()]
    })
}

#[test]
fn the_digits_show_which_column_was_computed() {
    let result = body_mass(true);
    let computed = result.model.iter().map(|model| model.computed_from.concat()).collect_vec();
    assert_eq!(computed, ["", "", "AB", ""]);
    assert_eq!(edges(&result), ["A o-o B", "A o-o C", "B o-o C", "C o-o D"]);
    assert!(explain(&result, "A", "C").unwrap().to_json().contains("C was computed from A and B"));
}

#[test]
fn a_relation_that_held_before_rounding_names_no_computed_column() {
    assert!(body_mass(false).model.iter().all(|model| model.computed_from.is_empty()));
}

#[test]
fn a_grant_that_a_threshold_decides_keeps_its_effect() {
    let result = found(3000, |noise| {
        let score = noise.normal();
        let grant = f64::from(score > 0.5);
        [score, grant, 0.6 * score + grant + noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-o B", "A o-o C", "B o-o C"]);
}

#[test]
fn a_short_chain_of_recorded_grades_gains_no_shortcut() {
    let result = found(5000, |noise| {
        let mut grade = 0.0;
        [0; 4].map(|_| {
            grade = (grade + noise.normal()).round().clamp(-2.0, 2.0);
            grade
        })
    });
    assert_eq!(edges(&result), ["A o-o B", "B o-o C", "C o-o D"]);
}

#[test]
fn rare_flags_that_coincide_by_chance_are_not_joined() {
    let mut all = columns(1000, |noise| [0; 20].map(|_| noise.flag(0.005)));
    let coincide = |[a, b]: [&Vec<f64>; 2]| izip!(a, b).any(|(a, b)| a * b > 0.0);
    assert!(all.iter().array_combinations().any(coincide));
    all.push((0..1000).map(|row| f64::from(row * 37 % 101) + 0.5).collect());
    assert!(run(&typed(all)).edges.iter().all(|edge| edge.p_adjacent < 0.9));
}

#[test]
fn rare_flags_that_often_coincide_are_joined() {
    let all = columns(10_000, |noise| {
        let a = noise.flag(0.01);
        [a, noise.flag(0.004 + 0.6 * a), noise.normal()]
    });
    for rows in (0..10_000).step_by(1000).map(|first| first..first + 1000) {
        let table = all.iter().map(|column| column[rows.clone()].to_vec()).collect();
        assert!(edges(&run(&typed(table))).iter().any(|edge| edge.starts_with('A') && edge.ends_with('B')));
    }
}

#[test]
fn no_member_of_an_exclusive_or_is_left_without_an_edge() {
    let table = typed(columns(2000, |noise| {
        let (a, b) = (noise.flag(0.5), noise.flag(0.5));
        [a, b, (a + b + noise.flag(0.05)) % 2.0, noise.normal()]
    }));
    for seed in 0..10 {
        let found = edges(&discover(&table, &Options { seed, ..Options::default() }).unwrap()).concat();
        assert!(found.contains('A') && found.contains('B') && found.contains('C'), "{found}");
    }
}

#[test]
fn curves_are_found_by_both_methods_and_are_explained() {
    for options in both_methods() {
        let result = discover(&typed(columns(3000, curved)), &options).unwrap();
        assert_eq!(edges(&result), CURVED);
        assert_eq!(result.model[2].curves, ["A", "B"]);
        assert!(explain(&result, "A", "C").unwrap().to_json().contains("C was fitted with a curve in A"));
    }
}

#[test]
fn the_shape_of_a_pair_decides_no_direction() {
    let result = found(2000, |noise| {
        let x = noise.normal();
        [x, x * x + 0.3 * noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-o B"]);
    assert!(result.statements.iter().all(|statement| statement.p < 0.8), "{:?}", result.statements);
}

#[test]
fn a_hidden_cause_may_act_through_curves() {
    let result = found(4000, |noise| {
        let (a, b, hidden) = (noise.normal(), noise.normal(), noise.normal());
        [
            a,
            b,
            a * a + hidden.abs() * 2.0 + noise.normal(),
            (2.0 * b).cos() * 1.5 + hidden * hidden + noise.normal(),
        ]
    });
    assert_eq!(edges(&result), ["A o-> C", "B o-> D", "C <-> D"]);
}

#[test]
fn a_pure_interaction_is_found() {
    let result = found(2000, |noise| {
        let (a, b) = (noise.normal(), noise.normal());
        [a, b, a * b + 0.5 * noise.normal(), noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-> C", "B o-> C"]);
    assert_eq!(result.model[2].interactions, [["A", "B"]]);
}

#[test]
fn two_indices_of_the_same_columns_are_not_joined() {
    let result = found(3000, |noise| {
        let (weight, height) = (75.0 + 12.0 * noise.normal(), 1.7 + 0.1 * noise.normal());
        let (index, other) =
            (weight / height.powi(2) - 30.0, (weight * height).sqrt() + 30.0 * height - 70.0);
        [weight, height, index, other, 0.3 * index + noise.normal()]
    });
    assert_eq!(edges(&result), ["A o-> C", "A o-> D", "B o-> C", "B o-> D", "C --> E"]);
    assert!(result.model[2..4].iter().all(|model| model.function_of == ["A", "B"]));
}

#[test]
fn grades_are_cuts_of_a_continuum_only_if_they_act_through_it() {
    // The levels are not in their order.
    let grade = |x: f64| [2.0, 0.0, 3.0, 1.0][[-0.8, 0.1, 1.0].partition_point(|&cut| cut < x)];
    let through_grade = |x: f64| [-1.3, -0.3, 0.5, 1.5][[-0.8, 0.1, 1.0].partition_point(|&cut| cut < x)];
    for (acts, scale) in
        [((|x| x) as fn(f64) -> f64, ColumnScale::Continuum), (through_grade, ColumnScale::Grades)]
    {
        let result = found(10_000, |noise| {
            let mut x = noise.normal();
            [0; 5].map(|_| {
                x = 0.8 * acts(x) + 0.6 * noise.normal();
                grade(x)
            })
        });
        assert_eq!(edges(&result), ["A o-o B", "B o-o C", "C o-o D", "D o-o E"], "{scale}");
        assert_eq!(scales(&result), [scale; 5]);
    }
}

#[test]
fn each_scale_of_a_questionnaire_gets_its_own_factor() {
    let result = found(2000, |noise| {
        let general = noise.normal();
        let traits = [0; 3].map(|_| 0.6 * general + 0.8 * noise.normal());
        std::array::from_fn::<_, 15, _>(|item| {
            (traits[item / 5] + 0.8 * noise.normal()).round().clamp(-2.0, 2.0)
        })
    });
    for items in ["A, B, C, D and E", "F, G, H, I and J", "K, L, M, N and O"] {
        let names_them = |note: &String| note.contains(&format!("seems to tie {items} together"));
        assert!(result.notes.texts().iter().any(names_them), "{:?}", result.notes);
    }
}

#[test]
fn curves_are_found_with_missing_cells_and_with_knowledge() {
    let gappy =
        columns(3000, |noise| curved(noise).map(|x| if noise.uniform() < 0.1 { f64::NAN } else { x }));
    assert_eq!(edges(&run(&typed(gappy))), CURVED);
    let options = Options { knowledge: Knowledge::default().causes("A", "C"), ..Options::default() };
    let known = discover(&typed(columns(3000, curved)), &options).unwrap();
    assert_eq!(edges(&known), ["A --> C", CURVED[1], CURVED[2], CURVED[3]]);
}

#[test]
fn columns_that_are_never_seen_together_are_not_joined() {
    let result = found(3000, |noise| {
        let (x, is_first) = (noise.normal(), noise.uniform() < 0.5);
        let answer = x + noise.normal();
        if is_first { [x, answer, f64::NAN] } else { [x, f64::NAN, answer] }
    });
    assert_eq!(result.edges.iter().map(|edge| format!("{}{}", edge.a, edge.b)).collect_vec(), ["AB", "AC"]);
    assert_eq!(explain(&result, "B", "C").unwrap().findings[0].p, None);
}

#[test]
fn such_columns_make_a_collider_only_if_other_rows_show_it() {
    let one_of =
        |noise: &mut Noise, a: f64, b: f64| if noise.uniform() < 0.5 { (a, f64::NAN) } else { (f64::NAN, b) };
    for spread in [1.0, 2.0] {
        let fork = found(3000, |noise| {
            let x = noise.normal();
            let (a, b) = (x + spread * noise.normal(), x + spread * noise.normal());
            let (a, b) = one_of(noise, a, b);
            [x, a, b]
        });
        assert_eq!(edges(&fork), ["A o-o B", "A o-o C"]);
        assert!(fork.statements.iter().all(|statement| statement.p < 0.9), "{:?}", fork.statements);
    }
    let collider = found(3000, |noise| {
        let (a, b, c) = (noise.normal(), noise.normal(), noise.normal());
        let x = a + b + c + noise.normal();
        let (a, b) = one_of(noise, a, b);
        [a, b, c, x]
    });
    assert_eq!(edges(&collider), ["A o-> D", "B o-> D", "C o-> D"]);
}

#[test]
fn such_columns_are_not_joined_to_avoid_a_known_collider() {
    let table = typed(columns(3000, |noise| {
        let (a, b) = (noise.normal(), noise.normal());
        let x = a + b + noise.normal();
        if noise.uniform() < 0.5 { [a, f64::NAN, x] } else { [f64::NAN, b, x] }
    }));
    let knowledge = Knowledge::default().causes("A", "C").causes("B", "C");
    let result = discover(&table, &Options { knowledge, ..Options::default() }).unwrap();
    assert_eq!(edges(&result), ["A --> C", "B --> C"]);
}

#[test]
fn such_columns_are_joined_if_that_explains_their_neighbours() {
    let result = found(3000, |noise| {
        let (x, is_first) = (noise.normal(), noise.uniform() < 0.5);
        let y = x + noise.normal();
        let (before, after) = (x + noise.normal(), y + noise.normal());
        if is_first { [before, x, f64::NAN, after] } else { [before, f64::NAN, y, after] }
    });
    assert_eq!(edges(&result), ["A o-o B", "B o-o C", "C o-o D"]);
}

#[test]
fn neither_the_order_of_the_rows_nor_the_threads_change_what_is_fitted() {
    let forwards = columns(20_000, curved);
    let backwards = forwards.iter().map(|column| column.iter().rev().copied().collect()).collect();
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(alone.install(|| run(&typed(backwards))), run(&typed(forwards)));
}

#[test]
fn a_category_with_more_parents_than_counts_can_pay_for_keeps_them() {
    let result = found(400, |noise| {
        let [a, b, c, d] = [(); 4].map(|()| (4.0 * noise.uniform()).floor());
        let votes = |level: f64| [a, b, c, d].iter().filter(|&&own| own == level).count() as f64;
        let pull = [0.0, 1.0, 2.0, 3.0].map(|level| 1.5 * votes(level) - (-noise.uniform().ln()).ln());
        [a, b, c, d, pull.iter().position_max_by(|x, y| x.total_cmp(y)).unwrap() as f64]
    });
    assert_eq!(edges(&result), ["A o-> E", "B o-> E", "C o-> E", "D o-> E"]);
    assert_eq!(result.method.score, "BGe");
}

#[test]
fn linear_gaussian_tables_get_no_terms() {
    for seed in 0..10 {
        let result = run(&typed(sample(&confounded(), 1000, seed)));
        assert!(result.model.iter().all(|model| model.curves.is_empty() && model.interactions.is_empty()));
    }
}

#[test]
fn a_relation_holds_the_means_of_equal_groups() {
    let all = columns(1200, |noise| {
        let x = noise.normal();
        [x, x * x + 0.3 * noise.normal()]
    });
    let rows = izip!(&all[0], &all[1]).sorted_by(|a, b| a.0.total_cmp(b.0)).collect_vec();
    let [relation] = &run(&typed(all.clone())).relations[..] else { panic!() };
    assert_eq!((&*relation.x, &*relation.y, relation.groups.len()), ("A", "B", 12));
    for ([x, y, _], rows) in izip!(&relation.groups, rows.chunks(100)) {
        assert!((x - rows.iter().map(|row| row.0).sum::<f64>() / 100.0).abs() < 0.01);
        assert!((y - rows.iter().map(|row| row.1).sum::<f64>() / 100.0).abs() < 0.01);
    }
    assert_eq!(run(&typed(all.iter().map(|column| column[..19].to_vec()).collect())).relations, []);
}
