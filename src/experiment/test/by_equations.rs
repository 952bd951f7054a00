//! Testing systems with continuous variables: does any block's regression tell which system a row is from?

use itertools::{Itertools, izip};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::comparison::{Compared, Comparison, Difference, TestOptions, rows_needed};
use super::task::Task;
use crate::data::{Dataset, Regimes, Variable, find_name};
use crate::experiment::equations::{Equations, SMALL_DISTRICT, useful_blocks};
use crate::experiment::notes::Note;
use crate::experiment::plan::cover::block_name;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::{Block, Ordered};
use crate::experiment::tables::bound::total_variation;
use crate::experiment::tables::samples::{Regime, Samples};
use crate::experiment::{Error, Hypothesis, Method, check};
use crate::graph::{CausalGraph, NamedEdges};
use crate::progress::{self, Stage};
use crate::remedy::Setting;
use crate::stats::contingency::holm;

/// A model repeats the first system's experiments so many times, unless that makes more than the second number of rows.
const REPLAYS: (usize, usize) = (10, 50_000);
/// The level of an equation's test against its own rows.
const MISFIT: f64 = 0.01;

/// The second system is the tables or else the model.
pub(super) fn compare(
    hypothesis: &Hypothesis,
    variables: &[Variable],
    [first, second]: [&[Dataset]; 2],
    model: Option<&Equations>,
    options: &TestOptions,
    mut result: Comparison,
) -> Result<Comparison, Error> {
    if options.method == Method::Paper {
        return Err(Error::NeedsTables(Setting::Method));
    }
    Error::check_levels(variables)?;
    let (first, order) = (Samples::new(variables, first)?, Ordered::new(&hypothesis.graph));
    let replayed = model.map(|model| replay(model, variables, &first)).transpose()?;
    let second = Samples::new(variables, replayed.as_ref().map_or(second, std::slice::from_ref))?;
    result.compared = Compared::Equations;
    result.rows = [first.rows(), model.map_or(second.rows(), |model| model.rows)];
    result.notes.append(&first.notes);
    match model {
        Some(model) => {
            result.notes.extend((!model.misfit_at.is_empty()).then_some(Note::Misfit(&model.misfit_at)))
        }
        None => result.notes.append(&second.notes),
    }
    let tasks = if options.unknown_graph {
        without_graph(variables.len(), &first, &second)
    } else {
        on_graph(&order, &first, &second)
    };
    let steps = progress::begin(Stage::Comparing, tasks.len());
    let find =
        |task: &Task| steps.take(1).map(|()| task.run(variables, model, options.alpha / tasks.len() as f64));
    let findings: Vec<_> = tasks.par_iter().map(find).collect::<Result<_, _>>()?;

    let tests = findings
        .iter()
        .enumerate()
        .flat_map(|(at, own)| own.iter().flat_map(move |own| own.p_values.iter().map(move |&p| (at, p))));
    let rejected = result.reject(tests.collect(), variables, |at| &tasks[at].block);
    let difference = |&(at, p): &(usize, f64)| Difference {
        variable: variables[tasks[at].block.last()].name.clone(),
        block: names(variables, &tasks[at].block.members),
        p,
        changes: findings[at].iter().flat_map(|finding| finding.changes.clone()).collect(),
        given: names(variables, tasks[at].block.context()),
        ..Difference::default()
    };
    result.differences = rejected.iter().map(difference).collect();
    if options.unknown_graph {
        result.notes.extend((result.tests == 0).then_some(Note::NothingShared));
        result.notes.extend((!rejected.is_empty()).then_some(Note::PlaceAmongNeighbours));
        return Ok(result);
    }

    result.graph = Some(NamedEdges::new(variables, &order.graph));
    let mut rejected_at = check::guard(variables, &order.graph, &first)?;
    rejected_at.extend(match model {
        Some(model) => model.rejected_at.clone(),
        None => check::guard(variables, &order.graph, &second)?,
    });
    if !rejected_at.is_empty() {
        let ran_alike =
            model.map_or_else(|| first.has_plan_of(&second), |model| model.rejected_at.is_empty());
        result.doubt_graph(rejected_at, ran_alike);
        return Ok(result);
    }
    let feasible = hypothesis.setup.feasible(&options.limits)?;
    let (mut worst, mut lacking) = (vec![0.0f64; variables.len()], Vec::new());
    for (Task { block, .. }, finding) in
        izip!(&tasks, &findings).filter(|(task, _)| feasible.allows(&order.earlier_spouses(&task.block)))
    {
        match finding.as_ref().filter(|finding| finding.distance.is_finite()) {
            Some(finding) => worst[block.last()] = worst[block.last()].max(finding.distance),
            None => lacking.push(block_name(variables, &block.members)),
        }
    }
    lacking.dedup();
    result.notes.extend((!lacking.is_empty()).then_some(Note::NotCompared(&lacking)));
    if order.graph.districts().iter().any(|district| district.len() > SMALL_DISTRICT) {
        result.notes.push(Note::LargeDistrict(SMALL_DISTRICT));
    } else if lacking.is_empty() {
        result.estimated_bound = Some(total_variation(worst.iter().sum()));
        result.rows_needed = rows_needed(result.rows, worst.iter().sum(), options.epsilon);
        result.notes.extend(feasible.is_limited.then_some(Note::FeasibleOnly));
    }
    Ok(result)
}

/// The variables at which a model differs from the very rows that it was learned from.
pub(crate) fn misfits(
    model: &Equations,
    graph: &CausalGraph,
    samples: &Samples,
) -> Result<Vec<String>, Error> {
    let replayed = Samples::new(&model.variables, &[replay(model, &model.variables, samples)?])?;
    let tasks = on_graph(&Ordered::new(graph), samples, &replayed);
    let steps = progress::begin(Stage::Comparing, tasks.len());
    let is_misfit = |task: &&Task| {
        let finding = steps.proceed().then(|| task.run(&model.variables, None, MISFIT)).flatten();
        finding.is_some_and(|own| holm(&own.p_values).iter().any(|&p| p <= MISFIT))
    };
    let found: Vec<usize> = tasks.par_iter().filter(is_misfit).map(|task| task.block.last()).collect();
    steps.take(0)?;
    Ok(names(&model.variables, &found.into_iter().dedup().collect_vec()))
}

fn on_graph<'a>(order: &Ordered, first: &'a Samples, second: &'a Samples) -> Vec<Task<'a>> {
    let task = |block: Block| {
        let [own, other] = [first, second].map(|samples| order.informing(&block, samples));
        Task { block, of_first: own.len(), regimes: [own, other].concat() }
    };
    (0..order.rank.len()).flat_map(|v| useful_blocks(order, v)).map(task).collect()
}

/// In each experiment that both ran, each free variable given all the others. Together those fix the joint distribution.
fn without_graph<'a>(nodes: usize, first: &'a Samples, second: &'a Samples) -> Vec<Task<'a>> {
    let task = |((own, other), v): ((&'a Regime, &'a Regime), usize)| {
        let parents = (0..nodes).filter(|&u| u != v).collect_vec();
        let block = Block { members: vec![v], scope: [&parents[..], &[v]].concat(), parents };
        (!own.targets[v]).then(|| Task { block, regimes: vec![own, other], of_first: 1 })
    };
    first.shared_with(second).cartesian_product(0..nodes).filter_map(task).collect()
}

/// What the model does when its variables are set as they were in the samples.
fn replay(model: &Equations, variables: &[Variable], samples: &Samples) -> Result<Dataset, Error> {
    let nodes: Vec<usize> =
        variables.iter().map(|own| find_name(&own.name, &model.variables)).try_collect()?;
    let (times, random) =
        ((REPLAYS.1 / samples.rows()).clamp(1, REPLAYS.0), &mut Xoshiro256PlusPlus::seed_from_u64(0));
    let (mut cells, mut regimes) =
        (vec![Vec::new(); nodes.len()], Regimes { targets: Vec::new(), of_row: Vec::new() });
    for regime in &samples.regimes {
        let is_whole = |&row: &usize| regime.targets.ones().all(|v| !regime.cell(v, row).is_nan());
        let (rows, mut set) = (
            (0..regime.rows).filter(is_whole).collect_vec().repeat(times),
            vec![None; model.variables.len()],
        );
        regime
            .targets
            .ones()
            .for_each(|v| set[nodes[v]] = Some(rows.iter().map(|&row| regime.cell(v, row)).collect()));
        let drawn = match model.sample(rows.len(), set, random) {
            // What a learned model lacks is reported as not compared.
            Err(Error::Unanswerable(..)) => continue,
            drawn => drawn?,
        };
        izip!(&mut cells, &nodes).for_each(|(cells, &node)| cells.extend(&drawn[node]));
        regimes.of_row.resize(cells[0].len(), regimes.targets.len() as u32);
        regimes.targets.push(regime.targets.ones().collect());
    }
    let columns = izip!(variables, cells).map(|(variable, cells)| variable.column(cells.into_iter()));
    Ok(Dataset::unchecked(columns.collect(), Some(regimes)))
}
