//! Discovery from rows that have groups or times.
//!
//! The past of each series becomes further variables, and what rows share is taken out of every score.

mod adjusted;
mod lags;

use std::time::Instant;

use itertools::Itertools;

use super::error::DiscoverError;
use super::options::Options;
use super::prepare::Subject;
use super::result::{Discovery, Grouping, Timing};
use super::{Reasons, Setting, run};
use crate::data::{Column, Data, Dataset, Panel, SetAside, Unusable, Values};
use crate::graph::{Window, lagged_name, series_and_lag};
use crate::series::{Cycles, Nuisance, Stretches};
use adjusted::Adjusted;
use lags::Memory;

/// The most variables that the steps of all series may make.
const MOST_NODES: usize = 2_000;
const FEWEST_ROWS: usize = 5;
/// Rows with missing cells are left out while they are at most this share. Otherwise the cells are drawn, by straight lines.
const FEW_INCOMPLETE: f64 = 0.05;

pub(super) fn discover(
    table: &Dataset,
    panel: &Panel,
    options: &Options,
    reasons: Reasons,
) -> Result<Discovery, DiscoverError> {
    let (started, watch) = (Instant::now(), &options.watch());
    let mut columns = table.columns().iter().sorted_by_key(|column| &column.name).collect_vec();
    let mut set_aside = Vec::new();
    let is_constant = |column: &Column| !panel.group.is_empty() && is_constant_within(&column.values, panel);
    let mut series = columns.iter().copied().filter(|column| !is_constant(column)).collect_vec();
    if panel.times.is_some() {
        set_aside = take_repeats(&mut series, panel);
    }
    let memory = Memory::of(
        &mut series,
        &mut set_aside,
        panel,
        table.reading().lags,
        options.knowledge.deepest_lag(),
        watch,
    );
    let Memory { lags, depth, ref cycles, .. } = memory;
    columns.retain(|column| series.iter().any(|own| own.name == column.name) || is_constant(column));
    if lags > 0 {
        set_aside.extend(
            columns
                .extract_if(.., |column| is_constant(column))
                .map(|column| Unusable::Level.of(&column.name)),
        );
    }
    if let Some(column) = columns.iter().find(|column| lags > 0 && series_and_lag(&column.name).1 > 0) {
        return Err(DiscoverError::NamedAsPast(column.name.clone()));
    }
    if columns.len() * (depth + 1) > MOST_NODES.max(columns.len()) {
        return Err(DiscoverError::ManyLags(columns.len(), lags, MOST_NODES));
    }
    if options.selection && lags > 0 {
        return Err(DiscoverError::SelectedSeries);
    }
    let names = columns.iter().map(|column| &column.name).collect_vec();
    let (window, shown) = (Window::new(&names, depth, lags), Window::new(&names, lags, lags));
    let (stretches, lagged) = lagged(&columns, &window, panel, cycles);
    let nuisance = Nuisance::new(&stretches.panel, cycles);
    if nuisance.rows < FEWEST_ROWS && !series.is_empty() {
        return Err(DiscoverError::ShortSeries(lags));
    }

    let whole = Data::Table(table.replacing(lagged, set_aside));
    let in_time = |window: &Window| {
        options
            .knowledge
            .at_every_step(window, whole.set_aside(), |cause, effect| memory.best_lag(cause, effect))
    };
    let knowledge = if lags > 0 { in_time(&window)? } else { options.knowledge.clone() };
    let time_limit = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
    let own = Options { knowledge, time_limit, ..options.clone() };
    let constants = columns.iter().positions(|column| is_constant(column)).collect_vec();
    let adjusted = Adjusted::new(&whole, &stretches.panel, &nuisance, &window, &constants, &memory.wandering);
    let setting = if lags > 0 { Setting::Series(&window) } else { Setting::Plain };
    let mut result = run(Subject::of(&whole), &own, reasons, setting, |known, watch| {
        adjusted.prepare(&own, known, watch)
    })?;

    if lags > 0 {
        let (kept, beyond): (Vec<_>, Vec<_>) =
            (0..window.names().len()).partition(|&v| window.lag(v) <= lags);
        result.retain(&kept, &beyond.iter().map(|&v| &window.names()[v]).collect());
    }
    if let Some(record) = result.knowledge.as_mut().filter(|_| lags > 0) {
        record.text = in_time(&shown)?.to_text(shown.names(), &[])?;
    }
    result.groups = (!panel.group.is_empty()).then(|| Grouping {
        columns: panel.group.clone(),
        count: panel.groups().len(),
        constant: constants.iter().map(|&v| names[v].clone()).collect(),
        has_levels: nuisance.has_group_levels,
    });
    result.time = panel.times.as_ref().map(|times| Timing {
        columns: times.columns.clone(),
        step: times.step.clone(),
        lags,
        has_trend: cycles.degree > 0,
        seasons: cycles.periods(),
        has_step_levels: nuisance.has_step_levels,
        rows_used: stretches.count(),
    });
    (result.rows, result.reading.lags) = (table.rows(), result.time.as_ref().map(|_| lags));
    super::caveats::allow_for_rows(&mut result, adjusted.is_straight());
    Ok(result)
}

/// The window's columns, in the stretches that are used.
fn lagged(columns: &[&Column], window: &Window, panel: &Panel, cycles: &Cycles) -> (Stretches, Vec<Column>) {
    let in_stretches = |stretches: &Stretches| {
        let column = |(v, name): (usize, &String)| Column {
            name: name.clone(),
            values: stretches.values(&columns[window.series(v)].values, window.lag(v)),
        };
        window.names().iter().enumerate().map(column).collect_vec()
    };
    let stretches = Stretches::new(panel, window.depth());
    let (all, rows) = (in_stretches(&stretches), stretches.count());
    let complete =
        (0..rows).filter(|&row| !all.iter().any(|column| column.values.is_missing(row))).collect_vec();
    let lost = (rows - complete.len()) as f64;
    if lost == 0.0
        || lost > FEW_INCOMPLETE * rows as f64
        || Nuisance::new(&stretches.panel, cycles).is_empty()
    {
        return (stretches, all);
    }
    let stretches = stretches.select(&complete);
    let columns = in_stretches(&stretches);
    (stretches, columns)
}

fn is_constant_within(values: &Values, panel: &Panel) -> bool {
    let observed = (0..values.len()).filter(|&row| !values.is_missing(row));
    observed
        .tuple_windows()
        .all(|(a, b)| panel.of_row[a] != panel.of_row[b] || values.sort_key(a) == values.sort_key(b))
}

/// Removes the columns that only hold the past of another, as the user's own lags do.
fn take_repeats(series: &mut Vec<&Column>, panel: &Panel) -> Vec<SetAside> {
    let repeats = |copy: &Column, (original, lag): (&Column, usize)| {
        let pairs = (0..panel.of_row.len()).filter_map(|row| Some((row, panel.earlier(row, lag)?)));
        let pairs = pairs
            .filter(|&(row, before)| !copy.values.is_missing(row) && !original.values.is_missing(before));
        let mut cells =
            pairs.map(|(row, before)| (copy.values.sort_key(row), original.values.sort_key(before)));
        // Two columns that seldom change could agree by chance.
        copy.name != original.name
            && cells.clone().all(|(a, b)| a == b)
            && cells.by_ref().dedup().nth(20).is_some()
    };
    let all = series.clone();
    let mut set_aside = Vec::new();
    series.retain(|copy| {
        let found =
            all.iter().copied().cartesian_product(1..=lags::LONGEST).find(|&past| repeats(copy, past));
        let past = found.map(|(original, lag)| lagged_name(&original.name, lag));
        set_aside.extend(
            past.iter().filter(|past| **past != copy.name).map(|past| Unusable::Past(past).of(&copy.name)),
        );
        past.is_none()
    });
    set_aside
}
