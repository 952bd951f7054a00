//! Chooses the design of a table. For one of categories, that means choosing between counts and sums of effects.
//!
//! Counts allow any mechanism, but every combination of a family's parents costs parameters. With several levels and
//! few rows they cannot pay for a third parent, and the edges that they drop make confident, false colliders.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::posterior::{OrderSearch, Work, has_factor};
use crate::data::{Column, MISSING, Variable};
use crate::progress::{Stage, Watch};
use crate::score::{self, Design, DiscreteScore, Encoded, Link, Roles, RowSample, Scatter, Scores, held_out};
use crate::tuning;

/// `switches` are the columns that say in which rows a variable was set.
pub(super) fn choose(
    sample: &RowSample,
    variables: &[Variable],
    switches: &[usize],
    roles: &Roles,
    watch: &Watch,
) -> Design {
    let mut design = Design::choose(sample, variables, roles, watch, |columns, candidates| {
        if !switches.is_empty() {
            // Regimes split the rows that counts are short of, so sums need gain little. Only a table fits a
            // variable that is sometimes set, so they are compared within one regime.
            let rows = largest_regime(columns, switches);
            let columns = columns.iter().map(|column| column.select(&rows)).collect_vec();
            let needed = tuning::REGIME_GAIN * sample.population as f64;
            return add_up(&columns, candidates, needed, watch).unwrap_or(false);
        }
        // What sums gain is the counts' want of rows, which the rows beyond the sample make up for.
        let needed = tuning::ADDITIVE_GAIN * sample.population as f64 / columns[0].rows() as f64;
        add_up(columns, candidates, needed, watch).unwrap_or(false)
    });
    // The regimes allow for all that a switch does.
    design.terms.retain(|term| !term.variables().any(|v| switches.contains(&v)));
    design
}

/// Experiments bring rows enough for counts, and would take any misfit of a sum for an edge.
pub(super) fn for_experiments(columns: &[&Column], watch: &Watch) -> Design {
    let variables = columns.iter().map(|column| column.variable()).collect_vec();
    if !variables.iter().any(Variable::is_continuous) {
        return Design::counted(columns.len());
    }
    choose(
        &RowSample::of(&columns.iter().map(|column| &column.values).collect_vec()),
        &variables,
        &[],
        &Roles::default(),
        watch,
    )
}

fn largest_regime(columns: &[Encoded], switches: &[usize]) -> Vec<usize> {
    let is_on = |row: usize| switches.iter().map(|&v| columns[v].cell(row) != 0).collect_vec();
    let regimes = (0..columns[0].rows()).into_group_map_by(|&row| is_on(row));
    regimes.into_iter().min_by_key(|(on, rows)| (Reverse(rows.len()), on.clone())).unwrap_or_default().1
}

/// Whether the best DAG of sums predicts a cell better than the best DAG of tables, by the `needed` gain.
/// `None` if stopped.
fn add_up(columns: &[Encoded], candidates: &[Vec<usize>], needed: f64, watch: &Watch) -> Option<bool> {
    let columns = columns.iter().map(with_gaps_as_a_level).collect_vec();
    let steps = watch.begin(Stage::Design, 0);
    let best = |scores: &Scores, link: Link| {
        let mut search = OrderSearch::new(scores, candidates, tuning::ARROW_LOG_ODDS, None);
        // No seed: every part of a table, and every seed of a run, must get the same design.
        let dag = search.climb(&mut Work::Mechanisms.stream(0, 0), &steps)?;
        Some((held_out(&columns, &dag.parents, link), dag))
    };
    let counts = score::for_encoded(columns.clone(), DiscreteScore::default());
    let (sums, tables) = rayon::join(
        || best(&Scores::of_sets(Arc::new(Scatter::of(&columns).gaussian())), Link::Additive),
        || best(&counts, Link::Table),
    );
    let ((by_sums, _), (by_tables, dag)) = (sums?, tables?);
    // The effects of a hidden class add up in predicting each other, but only counts can find that class.
    Some(by_sums - by_tables > needed && !has_factor(&counts, candidates, dag, &steps.silent()))
}

fn with_gaps_as_a_level<'a>(column: &Encoded<'a>) -> Encoded<'a> {
    match column {
        Encoded::Discrete { codes, levels } if column.has_missing() => Encoded::Discrete {
            codes: codes.iter().map(|&code| if code == MISSING { *levels as u16 } else { code }).collect(),
            levels: levels + 1,
        },
        _ => column.clone(),
    }
}
