//! What was made of rows that are not independent, in words.

use itertools::Itertools;

use crate::discover::{Discovery, Grouping, Timing};
use crate::words::{count, grouped, list, short_list};

/// A line for each thing that was allowed for.
pub(crate) fn rows(result: &Discovery) -> Vec<String> {
    let selection = result.selection.then(|| "Selection is allowed for.".into());
    itertools::chain!(result.groups.iter().flat_map(groups), result.time.iter().flat_map(time), selection)
        .collect()
}

fn groups(Grouping { columns, count, constant, has_levels }: &Grouping) -> Vec<String> {
    let levels = match has_levels {
        true => "Each has its own level of every variable, so edges come from the differences within them.",
        false => {
            "They are too short for levels of their own, so what a group shares counts as a hidden cause."
        }
    };
    let constant = (!constant.is_empty())
        .then(|| format!("Constant in a group, and counted once for each: {}.", short_list(constant, 12)));
    [format!("{} groups, by {}. {levels}", grouped(count), list(columns))]
        .into_iter()
        .chain(constant)
        .collect()
}

fn time(time: &Timing) -> Vec<String> {
    let clock = match (&time.columns[..], &time.step) {
        ([], _) => "Time is the order of the rows.".into(),
        (columns, Some(step)) => format!("Time is by {}, in steps of {step}.", list(columns)),
        (columns, None) => {
            format!("Time is by {}. That is uneven, so each row counts as one step.", list(columns))
        }
    };
    let past = match time.lags {
        0 => "No variable's past takes part.".into(),
        lags => format!(
            "Causes reach back {}, and {} rows have enough of a past. X[t-1] is X one step earlier; every edge holds at \
             every step.",
            count(lags, "step"),
            grouped(time.rows_used)
        ),
    };
    let seasons = time.seasons.iter().map(f64::to_string).collect_vec();
    let removed = itertools::chain!(
        time.has_step_levels.then(|| "the mean of all series at each step".into()),
        time.has_trend.then(|| "a trend".into()),
        (!seasons.is_empty()).then(|| format!("seasons of {} steps", short_list(&seasons, 5))),
    );
    let removed = Some(list(removed.collect::<Vec<String>>())).filter(|text| !text.is_empty());
    [clock, past]
        .into_iter()
        .chain(removed.map(|text| format!("Taken out of every series: {text}.")))
        .collect()
}
