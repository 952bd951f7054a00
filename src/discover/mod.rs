//! From a table to a PAG.
//!
//! ```text
//! data -> scales and mechanisms -> scores of sets -> local evidence -> ranked logic -> refinement -> pooling -> PAG
//! ```

mod caveats;
mod class;
mod conditions;
mod describe;
mod design;
mod draft;
mod error;
mod given_graph;
mod inducing;
mod local;
mod mechanisms;
mod missing;
mod model;
mod non_edges;
mod notes;
mod options;
mod panel;
pub mod parts;
mod pool;
mod posterior;
mod prepare;
mod result;
mod result_views;
mod rivals;
mod selection;
mod shown;
pub mod stability;
mod statements;
#[cfg(test)]
mod testing;
mod without_sources;

use std::sync::Arc;
use std::time::Instant;

use itertools::{Itertools, izip};

pub use error::{DiscoverError, ResultError};
pub(crate) use given_graph::{Links, PairPriors, graphs_given};
pub use model::{ColumnModel, ColumnScale, Relation};
pub use options::Options;
pub use prepare::Subject;
pub use result::*;
pub(crate) use shown::CUT_SHORT;

use crate::data::{Constraints, Data};
use crate::graph::Window;
use crate::progress::Watch;
use crate::score::SetScore;
use class::{Candidates, Class};
use conditions::{Conditions, Reach};
use local::{Bayesian, Logic, Skeleton};
use pool::Pool;
use posterior::{Draw, MarkCounts, Refined};
use prepare::Prepared;
use rivals::Rivals;
use selection::Selector;
use statements::Found;

/// A result stores this many of the sampled graphs.
const STORED_SAMPLES: usize = 100;

/// Finds the PAG of `data`, whose rows may come from experiments and contexts, or have groups and times.
///
/// It runs on the threads of the current rayon pool. Their number never changes the result.
pub fn discover(data: &Data, options: &Options) -> Result<Discovery, DiscoverError> {
    let missing = if let Data::Table(table) = data { table.missing_cells() } else { Vec::new() };
    Ok(Discovery { missing, ..run_on_data(data, options, Reasons::WithRivals)? })
}

/// Rivals change no mark, so a caller that keeps only the marks can spare their search.
#[derive(Clone, Copy, PartialEq)]
enum Reasons {
    WithRivals,
    WithoutRivals,
}

/// What some of the variables are, besides columns of the table.
#[derive(Clone, Copy)]
enum Setting<'a> {
    Plain,
    Conditions(&'a Conditions),
    Series(&'a Window),
}

fn run_on_data(data: &Data, options: &Options, reasons: Reasons) -> Result<Discovery, DiscoverError> {
    if let Data::Table(table) = data
        && let Some(panel) = table.panel()
    {
        return panel::discover(table, panel, options, reasons);
    }
    if let Data::Table(table) = data
        && let Some(kept) = conditions::without_unfillable_rows(table)
    {
        if kept.rows() < 2 {
            return Err(DiscoverError::NoWholeRows);
        }
        let mut result = run_on_data(&Data::Table(kept), options, reasons)?;
        result.notes.push(notes::Caveat::UnfilledRows(table.rows() - result.rows));
        return Ok(result);
    }
    let started = Instant::now();
    let first = run_with_sources(data, options, reasons, Reach::Few)?;
    if !conditions::reach_most(&first) {
        return Ok(first);
    }
    let time_limit = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
    let mut result = run_with_sources(data, &Options { time_limit, ..options.clone() }, reasons, Reach::All)?;
    result.notes.push(notes::Caveat::BroadContexts);
    Ok(Discovery { contexts: first.contexts, ..result })
}

fn run_with_sources(
    data: &Data,
    options: &Options,
    reasons: Reasons,
    reach: Reach,
) -> Result<Discovery, DiscoverError> {
    let mut conditioned = None;
    if let Data::Table(table) = data {
        conditioned =
            Conditions::of(table, reach)?.map(|(whole, conditions)| (Data::Table(whole), conditions));
    }
    let (whole, conditions) =
        conditioned.as_ref().map_or((data, None), |(whole, conditions)| (whole, Some(conditions)));
    let regimes = conditions.and_then(|conditions| conditions.regimes.as_ref());
    if options.selection && conditions.is_some() {
        return Err(DiscoverError::SelectedConditions);
    }
    run(
        Subject::of(whole),
        options,
        reasons,
        conditions.map_or(Setting::Plain, Setting::Conditions),
        |constraints, watch| Prepared::new(whole, regimes, options, constraints, watch),
    )
}

/// Discovery from a score alone, for rows that are summarised or counted elsewhere.
pub fn discover_scored(
    subject: Subject,
    score: Arc<dyn SetScore>,
    options: &Options,
) -> Result<Discovery, DiscoverError> {
    if subject.variables.len() != score.variables() || !subject.variables.is_sorted_by(|a, b| a.name < b.name)
    {
        return Err(DiscoverError::MismatchedVariables);
    }
    run(subject, options, Reasons::WithRivals, Setting::Plain, |_, _| Prepared::from_score(score))
}

fn run<'a>(
    mut subject: Subject,
    options: &Options,
    reasons: Reasons,
    setting: Setting,
    prepare: impl FnOnce(Option<&Constraints>, &Watch) -> Prepared<'a>,
) -> Result<Discovery, DiscoverError> {
    let watch = &options.watch();
    let conditions = if let Setting::Conditions(conditions) = setting { Some(conditions) } else { None };
    let window = if let Setting::Series(window) = setting { Some(window) } else { None };
    let names = subject.names();
    if names.len() < 2 {
        return Err(DiscoverError::TooFewVariables(names.len()));
    }
    // The user's knowledge is about the table's own variables.
    let own =
        conditions.map_or_else(|| names.clone(), |all| all.own.iter().map(|&v| names[v].clone()).collect());
    let stated = (!options.knowledge.is_empty())
        .then(|| options.knowledge.resolve(&own, &subject.set_aside))
        .transpose()?;
    let knowledge_text =
        stated.as_ref().map(|_| options.knowledge.to_text(&own, &subject.set_aside)).transpose()?;
    let stated = stated.or_else(|| conditions.map(|_| Constraints::none(own.len())));
    let with_sources =
        conditions.zip(stated.as_ref()).map(|(conditions, stated)| conditions.constraints(stated));
    let in_time = window.map(|window| options.knowledge.resolve_in_time(window)).transpose()?;
    let constraints = with_sources.as_ref().or(in_time.as_ref()).or(stated.as_ref());
    let about_marks = constraints.filter(|_| options.selection).map(Constraints::allowing_selection);
    let about_marks = about_marks.as_ref().or(constraints);
    let prepared = prepare(constraints, watch);

    let model = Bayesian::new(&prepared.overall);
    let skeleton = Skeleton::search(&model, constraints, watch);
    let is_examined = !watch.was_stopped();
    let mut logic = Logic::rank(local::supported(&model, &skeleton, watch), &skeleton, about_marks);
    let by_logic = local::complete(&skeleton, &logic, constraints);
    let refine =
        || posterior::refine(&prepared.tables, &skeleton, &by_logic, constraints, options.seed, watch);
    let Refined { mut draws, udags, summits, sampling, factors } =
        options.refine.then(refine).flatten().unwrap_or_default();

    let selector = Selector { scores: &prepared.overall, is_expected: options.selection, seed: options.seed };
    let may_select = matches!(setting, Setting::Plain) && (options.selection || constraints.is_none());
    let selected = if may_select { selector.redraw(&mut draws) } else { vec![None; draws.len()] };
    let sampled = MarkCounts::of(izip!(&draws, &selected).map(|(draw, new)| new.as_ref().unwrap_or(draw)));
    let pool = Pool { draws: &draws, counts: &sampled, logic: &logic, udags: &udags };
    let mut counts = pool.marks();
    let candidates = Candidates { draws: &draws, counts: &counts, by_logic: &by_logic, constraints, watch };
    let Class { pag, shown, by_time } = candidates.best(options.selection);
    if let Some(window) = window {
        counts.repeat(window);
    }
    // An edge of the result need not be one of the skeleton, which the logic has been asked about.
    for (a, b, ..) in shown.edges() {
        logic.decide(a, b);
        logic.decide(b, a);
    }
    let summits = if reasons == Reasons::WithRivals { summits } else { Vec::new() };
    let rivals = Rivals { names: &names, scores: &prepared.overall, constraints, seed: options.seed }.of(
        by_time.as_ref().unwrap_or(&pag),
        summits,
        watch,
    );
    let found = Found {
        names: &names,
        constraints: about_marks,
        skeleton: &skeleton,
        logic: &logic,
        pool: Pool { draws: &draws, counts: &sampled, logic: &logic, udags: &udags },
        draws: &draws,
        counts: &counts,
        pag: &pag,
        shown: &shown,
        by_time: by_time.as_ref(),
    };

    let complete = !watch.was_stopped();
    subject.notes.extend(caveats::caveats(
        &names,
        &prepared,
        &factors,
        sampling.as_ref().filter(|_| complete),
    ));
    subject.notes.extend(caveats::ring(&names, &shown, &selected));
    let design = prepared.design.as_deref();
    let designed = (0..names.len()).filter(|v| !prepared.constants.1.contains(v)).collect_vec();
    let is_counted = design
        .map_or(subject.continuous() == 0 && subject.reading.group.is_empty(), |design| design.is_counted);
    let score = notes::score_name(is_counted.then_some(options.discrete_score), sampling.is_some()).into();
    let sample = |draw: &Draw| Sample {
        directed: draw.causes.graph.directed().collect(),
        bidirected: draw.causes.graph.bidirected().collect(),
        undirected: draw.causes.undirected.clone(),
    };
    let record = |(text, known)| KnowledgeRecord { text, contradicted: caveats::objections(&found, known) };
    let result = Discovery {
        edges: found.edges(),
        statements: found.statements(rivals),
        complete,
        rows: prepared.rows,
        assumptions: caveats::assumptions(&prepared, is_counted, sampling.is_some(), options.selection),
        model: design
            .map_or_else(Vec::new, |design| describe::models(&names, &designed, design, &prepared.fitted)),
        relations: design
            .map_or_else(Vec::new, |design| describe::relations(&names, &designed, &design.values, &shown)),
        non_edges: non_edges::non_edges(&found, &prepared, conditions, is_examined),
        evidence: found.evidence(),
        knowledge: knowledge_text.zip(constraints).map(record),
        samples: draws.iter().step_by(draws.len().div_ceil(STORED_SAMPLES).max(1)).map(sample).collect(),
        method: Diagnostics { score, seed: options.seed, sampling },
        variables: subject.variables,
        set_aside: subject.set_aside,
        missing: Vec::new(),
        notes: subject.notes,
        reading: subject.reading,
        targets: Vec::new(),
        contexts: Vec::new(),
        groups: None,
        time: None,
        selection: options.selection,
    };
    let (Some(conditions), Some(known), Some(stated)) = (conditions, &with_sources, &stated) else {
        return Ok(result);
    };
    Ok(without_sources::without_sources(result, conditions, [known, stated], &prepared.overall)
        .expect("a result that was just made is whole"))
}
