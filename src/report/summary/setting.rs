//! How a result's table was read and fitted, in words.

use std::cmp::Reverse;

use itertools::{Either, Itertools};

use super::experiment::many;
use crate::data::names::{quote, quote_all};
use crate::data::{MissingCells, Variable, VariableKind};
use crate::discover::{Basis, CUT_SHORT, ColumnModel, ColumnScale, Context, Discovery, Grouping, Timing};
use crate::remedy::{Notes, Problem, Remedy, Setting};
use crate::report::dialect::Dialect;
use crate::report::edges::natural;
use crate::report::text::Page;
use crate::words::{count, grouped, list, printable, probability, short_list};

/// The most entries of a list that is not shown in full.
const SHOWN: usize = 8;

/// The variables without their past.
pub(crate) fn present(result: &Discovery) -> impl Iterator<Item = &Variable> {
    result.variables.iter().filter(|variable| result.is_current(&variable.name, &variable.name))
}

/// What a user who does not see the summary must still be told, a line each.
pub fn cautions(result: &Discovery, dialect: &dyn Dialect) -> Vec<String> {
    let reasons = result.set_aside.iter().filter(|column| !column.is_ignored() && !column.places_rows());
    let reasons = reasons.map(|column| format!("{} ({})", column.name, column.reason)).collect_vec();
    let set_aside = (!reasons.is_empty()).then(|| format!("Set aside: {}.", short_list(&reasons, SHOWN)));
    let contradicted = result.knowledge.iter().flat_map(|knowledge| &knowledge.contradicted).take(SHOWN);
    let missing = Some(missing(result))
        .filter(|all| !all.is_empty())
        .map(|all| format!("Missing cells: {}.", short_list(&all, 40)));
    let notes = dialect.notes(&notes(result));
    let cut_short = (!result.complete).then(|| format!("{CUT_SHORT}."));
    let cautions = cut_short.iter().chain(&set_aside).chain(&missing).chain(contradicted).chain(&notes);
    cautions.map(|caution| printable(caution).into_owned()).collect()
}

/// Each column's missing cells, with their spellings where those are still known.
fn missing(result: &Discovery) -> Vec<String> {
    let column = |MissingCells { name, cells, spellings }: &MissingCells| {
        let mut spelled =
            spellings.iter().map(|own| if own.is_empty() { "empty".into() } else { quote(own) });
        let spelled = if spellings.is_empty() { String::new() } else { format!(" ({})", spelled.join(", ")) };
        format!("{cells} of {name}{spelled}")
    };
    result.missing.iter().sorted_by_key(|own| Reverse(own.cells)).map(column).collect()
}

/// The result's own, and one if a label may have been taken for a missing cell.
pub(crate) fn notes(result: &Discovery) -> Notes {
    let is_number =
        |name: &String| result.variables.iter().any(|own| own.name == *name && own.is_continuous());
    let is_word =
        |text: &&String| text.starts_with(char::is_alphabetic) && !result.reading.file.missing.contains(text);
    let labelled = result.missing.iter().filter(|own| !is_number(&own.name));
    let (names, words): (Vec<_>, Vec<_>) =
        labelled.filter_map(|own| Some((&own.name, own.spellings.iter().find(is_word)?))).unzip();
    let mut notes = result.notes.clone();
    notes.extend(words.first().map(|_| MaybeLabel(quote_all(words.iter().unique()), quote_all(&names))));
    notes
}

#[derive(derive_more::Display)]
#[display("Among the categories of {_1}, {_0} is read as missing.")]
struct MaybeLabel(String, String);

impl Problem for MaybeLabel {
    fn remedies(&self) -> Vec<Remedy> {
        vec![Remedy::Give(Setting::NotMissing)]
    }
}

/// What was set, and what each context acts on.
pub(crate) fn conditions(result: &Discovery) -> Vec<String> {
    let targets = result
        .targets
        .iter()
        .map(|target| format!("{} ({})", target.variable, many(target.rows, "row")))
        .collect_vec();
    let decided = result
        .edges
        .iter()
        .flat_map(|edge| [edge.basis_a, edge.basis_b])
        .filter(|&basis| basis == Basis::Experiment);
    let contexts = result.contexts.iter().map(|Context { name, rows, acts_on }| {
        let actions = acts_on
            .iter()
            .map(|action| format!("{} (p {})", action.variable, probability(action.p)))
            .collect_vec();
        let actions =
            if actions.is_empty() { "nothing that was found".into() } else { short_list(&actions, SHOWN) };
        format!("{name} ({}) acts on {actions}.", many(*rows, "row"))
    });
    let mut lines = Vec::from_iter(
        (!targets.is_empty())
            .then(|| format!("Set by experiment: {}.", short_list(&targets, 40)))
            .into_iter()
            .chain(contexts),
    );
    if let decided @ 1.. = decided.count() {
        lines.push(format!("They decide {} that observation leaves open.", count(decided, "mark")));
    }
    lines
}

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

pub(super) fn columns(page: &mut Page, result: &Discovery, is_full: bool) {
    page.heading("Columns");
    let most = |in_short: usize| if is_full { usize::MAX } else { in_short };
    let variables = present(result).sorted_by_key(|variable| natural(&variable.name));
    let (continuous, discrete): (Vec<_>, Vec<_>) = variables.partition_map(|variable| match variable.kind {
        VariableKind::Continuous => Either::Left(variable.name.clone()),
        VariableKind::Discrete => Either::Right(format!("{}({})", variable.name, variable.levels.len())),
    });
    let scales = models(result).into_iter().map(|model| (model.scale, model.name.clone())).into_group_map();
    let scales =
        scales.into_iter().sorted().filter(|(scale, _)| is_full && *scale != ColumnScale::Categories);
    let mut line = |label: &str, items: Vec<String>, in_short: usize| {
        if !items.is_empty() {
            page.item(1, &format!("{label}: "), &short_list(&items, most(in_short)));
        }
    };
    line("continuous", continuous, 2 * SHOWN);
    line("discrete (levels)", discrete, 2 * SHOWN);
    scales.for_each(|(scale, names)| line(&format!("scored as {scale}"), names, 0));
    shapes(result).into_iter().for_each(|(label, sets)| line(&label.to_lowercase(), sets, 2));
    line("missing cells", missing(result), 40);
    let set_aside = result.set_aside.iter().filter(|column| !column.places_rows());
    set_aside.for_each(|column| line("set aside", vec![format!("{}: {}", column.name, column.reason)], 1));
}

fn models(result: &Discovery) -> Vec<&ColumnModel> {
    let current = result.model.iter().filter(|model| result.is_current(&model.name, &model.name));
    current.sorted_by_key(|model| natural(&model.name)).collect()
}

/// The relations that are no straight lines, each kind with its label.
pub(crate) fn shapes(result: &Discovery) -> Vec<(&'static str, Vec<String>)> {
    let models = models(result);
    // Which variable was fitted to which says nothing about causes, so each relation is only a set of names.
    let sets = |others: fn(&ColumnModel) -> Vec<&[String]>| {
        let each = models.iter().flat_map(|&model| others(model).into_iter().map(move |rest| (model, rest)));
        let names =
            each.map(|(model, rest)| rest.iter().chain([&model.name]).sorted_by_key(|name| natural(name)));
        names.map(|mut names| format!("({})", names.join(", "))).sorted().dedup().collect()
    };
    let computed = models.iter().filter(|model| !model.computed_from.is_empty());

    let computed = computed.map(|model| format!("{} from ({})", model.name, model.computed_from.join(", ")));
    let kinds: [(_, Vec<_>); _] = [
        ("Relations that bend", sets(|model| model.curves.chunks(1).collect())),
        ("Interactions", sets(|model| model.interactions.iter().map(|pair| &pair[..]).collect())),
        ("Relations of spread alone", sets(|model| model.spread_by.chunks(1).collect())),
        ("Computed", computed.collect()),
        (
            "Nearly exact relations",
            sets(|model| Some(&model.function_of[..]).into_iter().filter(|of| !of.is_empty()).collect()),
        ),
    ];
    kinds.into_iter().filter(|kind| !kind.1.is_empty()).collect()
}
