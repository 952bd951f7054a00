//! From a graph to a proposal: what is needed, packed into experiments and verified.

use std::num::NonZeroUsize;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::design::{Aim, Design, FREE, Need};
use super::file::{Experiment, Plan, Target};
use super::random::RandomCover;
use super::{best, cover, pack, settle};
use crate::data::counting::cells;
use crate::data::{Dataset, Variable};
use crate::experiment::graph::limits::Feasible;
use crate::experiment::notes::{BEYOND_LIMITS, Note, Purpose};
use crate::experiment::tables::block::Blocks;
use crate::experiment::tables::samples::Samples;
use crate::experiment::{Belief, Error, GraphBounds, Hypothesis, Limits, Method, Obstacle, OpenGraph, Setup};
use crate::remedy::{Notes, Setting};

const DEFAULT_ROWS: usize = 10_000;
const DEFAULT_ROWS_EACH: usize = 200;
/// With an unknown graph, a cover is built and verified if it has at most this many sets and parent sets.
const MOST_VERIFIED_NEEDS: usize = 20_000;

/// How to cover a causal graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Cover {
    /// Set only what hidden causes make necessary, and observe the other parents
    #[default]
    Lean,
    /// Set every value of every block's parents, packed greedily
    Full,
    /// A full cover by the paper's random experiments (Lemma 10)
    Random,
    /// The same with fewer draws, by resampling (Lemma 11)
    Resampled,
}

/// How to plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct PlanOptions {
    /// The kind of cover, once the graph is a causal graph.
    pub cover: Cover,
    /// The rows to share among the experiments. The default is 10,000, or 200 each if that is more.
    pub rows: Option<usize>,
    /// The feasible experiments.
    pub limits: Limits,
    /// Cover every graph within these bounds, using only the hypothesis's variables.
    pub unknown_graph: Option<GraphBounds>,
    /// Propose only so many experiments, those expected to teach the most. It takes a result of discovery.
    pub best: Option<NonZeroUsize>,
    /// The seed of the random choices.
    pub seed: u64,
}

impl PlanOptions {
    /// The rows of each of so many experiments.
    fn shares(&self, count: usize) -> Result<Vec<usize>, Error> {
        let rows = self.rows.unwrap_or(DEFAULT_ROWS.max(DEFAULT_ROWS_EACH * count));
        if rows < count {
            return Err(Error::FewRows { experiments: count, rows });
        }
        Ok((0..count).map(|nth| rows / count + usize::from(nth < rows % count)).collect())
    }
}

/// What a plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// To settle what is open in the graph.
    Resolve,
    /// To learn the most from a few experiments.
    Best,
    /// To test or learn a system on a causal graph.
    Cover,
    /// To compare two systems whose graph is unknown.
    UnknownGraph,
    /// To fill the tables that earlier experiments starved.
    TopUp,
}

/// A plan with its account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-plan/1")]
pub struct Proposal {
    /// What it is for.
    pub goal: Goal,
    /// The kind of cover, if it is one.
    pub cover: Option<Cover>,
    /// The experiments.
    #[serde(flatten)]
    pub plan: Plan,
    /// Whether the experiments were verified to achieve everything that is not listed as uncovered.
    pub verified: bool,
    /// How many random experiments were drawn. Those that add nothing to the cover are dropped.
    pub drawn: Option<usize>,
    /// The number of experiments that Lemma 10 prescribes.
    pub paper_size: Option<f64>,
    /// The blocks or edges that no feasible experiment reaches.
    pub uncovered: Vec<String>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Proposal, "bccd-plan/1");

impl Proposal {
    fn new(goal: Goal, plan: Plan) -> Self {
        let (uncovered, notes) = Default::default();
        Self { goal, cover: None, plan, verified: false, drawn: None, paper_size: None, uncovered, notes }
    }
}

/// Proposes a covering set of experiments for a causal graph.
pub fn plan(hypothesis: &Hypothesis, options: &PlanOptions) -> Result<Proposal, Error> {
    let variables = &hypothesis.setup.variables;
    let planner = Planner::new(variables, &hypothesis.setup, options)?;
    match options.unknown_graph {
        Some(bounds) => planner.unknown_graph(bounds.within(variables.len())?),
        None => planner.cover(&Blocks::new(variables, &hypothesis.graph)?),
    }
}

/// Proposes the experiments that settle an open graph.
pub fn plan_open(graph: &OpenGraph, options: &PlanOptions) -> Result<Proposal, Error> {
    Planner::new(&graph.setup.variables, &graph.setup, options)?.settle(graph)
}

impl Belief {
    /// Proposes what the graph needs next or, given the tables so far, what tops them up.
    pub fn plan(&self, starved: &[Dataset], options: &PlanOptions) -> Result<Proposal, Error> {
        if let Some(count) = options.best {
            return self.best(count.get(), options);
        }
        match self.hypothesis() {
            settled if !starved.is_empty() => top_up(&settled?, starved, options),
            _ if options.unknown_graph.is_some() => plan(&self.without_edges(), options),
            Ok(settled) => plan(&settled, options),
            Err(_) => plan_open(&self.open, options),
        }
    }

    fn best(&self, count: usize, options: &PlanOptions) -> Result<Proposal, Error> {
        let (result, variables) =
            (self.discovery.as_ref().ok_or(Error::NotDiscovered)?, &self.open.setup.variables);
        // The result's nodes, as positions among these variables.
        let place = |own: &Variable| variables.partition_point(|other| other.name < own.name);
        let places = result.variables.iter().map(place).collect_vec();
        let feasible = options.limits.bind(&places.iter().map(|&at| variables[at].clone()).collect_vec())?;
        let lessons = best::best(result, count, options.limits.max_targets.unwrap_or(1), &feasible.settable)?;
        if lessons.is_empty() {
            return Err(Error::NothingToTeach);
        }
        let name = |v: usize| &variables[places[v]].name;
        let experiment = |(lesson, rows): (&best::Lesson, usize)| {
            let questions = lesson
                .questions
                .iter()
                .map(|&(x, y)| format!("{} causes {}", name(x), name(y)))
                .collect_vec();
            let set = lesson.targets.iter().map(|&v| Target::random(places[v])).collect();
            Experiment { set, rows, purpose: Purpose::Teaches(lesson.circles, &questions).to_string() }
        };
        let experiments = lessons.iter().zip(options.shares(lessons.len())?).map(experiment).collect();
        let mut proposal = Proposal::new(Goal::Best, Plan { variables: variables.clone(), experiments });
        proposal.notes.extend((lessons.len() < count).then_some(Note::NoMoreToTeach));
        Ok(proposal)
    }
}

/// Proposes to set each value of a block's parents that has fewer than 20 samples in the tables.
pub fn top_up(hypothesis: &Hypothesis, tables: &[Dataset], options: &PlanOptions) -> Result<Proposal, Error> {
    let variables = &hypothesis.setup.variables_for(tables)?;
    if variables.iter().any(Variable::is_continuous) {
        return Err(Error::NeedsTables(Setting::TopUp));
    }
    let blocks = Blocks::tabulated(variables, &hypothesis.graph)?;
    let counts = blocks.count(&Samples::new(variables, tables)?, Method::Pooled)?;
    let planner = Planner::new(variables, &hypothesis.setup, options)?;
    let (mut needs, mut uncovered) = (Vec::new(), Vec::new());
    for (block, counts) in blocks.list.iter().zip(&counts) {
        let starved = block.starved(&blocks.sizes, counts);
        match cover::block_need(variables, &blocks, block, true, &planner.feasible) {
            _ if starved.is_empty() => {}
            Some(need) if need.set == block.parents => needs.push(Need { only: Some(starved), ..need }),
            Some(need) => needs.push(need),
            None => uncovered.push(cover::block_name(variables, &block.members)),
        }
    }
    let design = planner.pack(&needs, &blocks.sizes, needs.is_empty())?;
    let mut proposal = planner.finish(Goal::TopUp, &design, &needs, &blocks.sizes, needs.is_empty())?;
    proposal.notes.push(match (&needs[..], &uncovered[..]) {
        ([], []) => Note::NothingStarved,
        ([], _) => Note::NothingFeasible,
        _ => Note::FreshData,
    });
    proposal.uncovered = uncovered;
    Ok(proposal)
}

struct Planner<'a> {
    variables: &'a [Variable],
    feasible: Feasible,
    options: &'a PlanOptions,
}

impl<'a> Planner<'a> {
    fn new(variables: &'a [Variable], setup: &Setup, options: &'a PlanOptions) -> Result<Self, Error> {
        Ok(Self { variables, feasible: setup.feasible(&options.limits)?, options })
    }

    fn settle(&self, graph: &OpenGraph) -> Result<Proposal, Error> {
        let repeat = graph.repeat.as_deref().unwrap_or_default();
        let needs = settle::needs(self.variables, &graph.candidates, repeat, &self.feasible);
        let randomised = vec![1; self.variables.len()];
        let mut proposal =
            self.finish(Goal::Resolve, &self.pack(&needs, &randomised, true)?, &needs, &randomised, true)?;
        if self.feasible.is_limited {
            let stuck = graph.candidates.iter().filter(|f| f.obstacle == Some(Obstacle::Indirect));
            let named =
                stuck.map(|f| f.with_ends(&self.variables[f.a].name, &self.variables[f.b].name).to_string());
            proposal.uncovered = named.collect();
            proposal.notes.push(Note::Unsettleable);
        }
        Ok(proposal)
    }

    fn cover(&self, blocks: &Blocks) -> Result<Proposal, Error> {
        let (mut needs, mut uncovered, mut partial) = (Vec::new(), Vec::new(), Vec::new());
        let is_full = self.options.cover != Cover::Lean;
        for block in &blocks.list {
            match cover::block_need(self.variables, blocks, block, is_full, &self.feasible) {
                Some(need) => {
                    partial.extend((is_full && need.set != block.parents).then(|| need.subject.clone()));
                    needs.push(need);
                }
                None => uncovered.push(cover::block_name(self.variables, &block.members)),
            }
        }
        let bounds = GraphBounds::of(&blocks.order.graph);
        let mut proposal = self.build(Goal::Cover, self.options.cover, &needs, bounds)?;
        proposal.notes.extend((!partial.is_empty()).then_some(Note::ObservedParents(&partial)));
        proposal.notes.extend((!uncovered.is_empty()).then_some(Note::UncoveredBlocks));
        Ok(Proposal { uncovered, ..proposal })
    }

    fn unknown_graph(&self, bounds: GraphBounds) -> Result<Proposal, Error> {
        let cover = if self.options.cover == Cover::Lean { Cover::Full } else { self.options.cover };
        let needs = cover::unknown_graph_needs(self.variables, bounds, &self.feasible, MOST_VERIFIED_NEEDS);
        let proposal = match needs {
            Some(needs) => self.build(Goal::UnknownGraph, cover, &needs, bounds)?,
            None => self.unverified(bounds)?,
        };
        let uncovered = Vec::from_iter(self.feasible.is_limited.then(|| BEYOND_LIMITS.into()));
        Ok(Proposal { uncovered, ..proposal })
    }

    /// Lemma 10's random cover, for more graphs than can be listed.
    fn unverified(&self, bounds: GraphBounds) -> Result<Proposal, Error> {
        let sizes = self.sizes(0..self.variables.len())?;
        let (mut design, size) = (Design::new(sizes.len()), bounds.paper_size(&sizes));
        // Lemma 10's chance of a hit needs 4d in place of 3d.
        let experiments = size * (4.0f64 / 3.0).powi(bounds.max_component as i32);
        RandomCover::new(&sizes, &self.feasible, bounds.max_parents, self.options.seed)
            .extend(&mut design, experiments as usize)?;
        let proposal = self.finish(Goal::UnknownGraph, &design, &[], &sizes, false)?;
        let (cover, notes) = (Some(Cover::Random), Notes::from_iter([Note::Unverified]));
        Ok(Proposal { cover, verified: false, paper_size: Some(size), notes, ..proposal })
    }

    fn build(
        &self,
        goal: Goal,
        cover: Cover,
        needs: &[Need],
        bounds: GraphBounds,
    ) -> Result<Proposal, Error> {
        let is_random = matches!(cover, Cover::Random | Cover::Resampled);
        let everything = (0..self.variables.len()).filter(|_| is_random);
        let sizes = self.sizes(needs.iter().flat_map(|need| need.set.iter().copied()).chain(everything))?;
        let observes = cover == Cover::Lean;
        let design = if is_random {
            let mut random = RandomCover::new(&sizes, &self.feasible, bounds.max_parents, self.options.seed);
            let design = random.draw(needs)?;
            if cover == Cover::Resampled { random.shrink(design, needs)? } else { design }
        } else {
            self.pack(needs, &sizes, observes)?
        };
        let paper_size =
            (!self.variables.iter().any(Variable::is_continuous)).then(|| bounds.paper_size(&sizes));
        let drawn = is_random.then_some(design.len());
        Ok(Proposal {
            cover: Some(cover),
            drawn,
            paper_size,
            ..self.finish(goal, &design, needs, &sizes, observes)?
        })
    }

    /// The numbers of levels, which must be known for these targets. A number has one, which stands for randomising it.
    fn sizes(&self, targets: impl Iterator<Item = usize>) -> Result<Vec<usize>, Error> {
        match targets
            .map(|v| &self.variables[v])
            .find(|variable| variable.levels.is_empty() && !variable.is_continuous())
        {
            None => Ok(self
                .variables
                .iter()
                .map(|own| own.levels.len() + usize::from(own.is_continuous()))
                .collect()),
            Some(variable) => Err(Error::NoLevels(variable.name.clone())),
        }
    }

    /// With `observes`, the first experiment sets nothing, as the check of a graph needs.
    fn pack(&self, needs: &[Need], sizes: &[usize], observes: bool) -> Result<Design, Error> {
        let largest =
            needs.iter().filter(|need| need.only.is_none()).map(|need| cells(sizes, &need.set)).max();
        Design::check_size(largest.unwrap_or(0) as f64, sizes.len())?;
        let mut start = Design::new(sizes.len());
        if observes {
            start.resize(1)?;
            (0..sizes.len()).for_each(|v| start.put(0, v, FREE));
        }
        pack::pack(&start, needs, sizes, self.feasible.max_targets, self.options.seed)
    }

    /// Verifies the design, drops the experiments that serve nothing, and shares out the rows.
    fn finish(
        &self,
        goal: Goal,
        design: &Design,
        needs: &[Need],
        sizes: &[usize],
        observes: bool,
    ) -> Result<Proposal, Error> {
        let serving: Vec<_> = needs.par_iter().map(|need| design.serving(need, sizes)).collect();
        let mut serves = vec![Vec::new(); design.len()];
        for (need, experiments) in needs.iter().zip(&serving) {
            experiments.iter().flatten().for_each(|&at| serves[at].push(need));
        }
        let mut sets = design.targets.iter().map(|&targets| Vec::with_capacity(targets)).collect_vec();
        for (variable, column) in design.columns.iter().enumerate() {
            for (set, &cell) in sets.iter_mut().zip(column).filter(|(_, cell)| **cell < FREE) {
                let is_fixed = goal != Goal::Resolve && !self.variables[variable].is_continuous();
                set.push(Target { level: is_fixed.then_some(cell.into()), ..Target::random(variable) });
            }
        }
        let is_kept = |at: usize| !serves[at].is_empty() || needs.is_empty() || (observes && at == 0);
        let kept = sets.into_iter().enumerate().filter(|(at, _)| is_kept(*at)).collect_vec();
        let shares = self.options.shares(kept.len())?;
        let experiment = |((at, set), rows): ((usize, Vec<Target>), usize)| Experiment {
            purpose: purpose(&serves[at], set.is_empty()),
            rows,
            set,
        };
        let experiments = kept.into_par_iter().zip(shares).map(experiment).collect();
        let plan = Plan { variables: self.variables.to_vec(), experiments };
        Ok(Proposal { verified: serving.iter().all(Option::is_some), ..Proposal::new(goal, plan) })
    }
}

fn purpose(needs: &[&Need], only_observes: bool) -> String {
    let sentence = |aim: Aim| {
        let subjects =
            needs.iter().filter(|need| need.aim == aim).map(|need| &need.subject).dedup().collect_vec();
        let purpose = match aim {
            Aim::Causes => Purpose::Causes,
            Aim::Confounder => Purpose::Confounder,
            Aim::Baseline => Purpose::Baseline,
            Aim::Table => Purpose::Table,
        };
        (!subjects.is_empty()).then(|| purpose(&subjects).to_string())
    };
    let aims = [Aim::Causes, Aim::Confounder, Aim::Baseline, Aim::Table].into_iter().filter_map(sentence);
    let observes = only_observes.then(|| Purpose::Check.to_string());
    let text = observes.into_iter().chain(aims).join(" ");
    if text.is_empty() { Purpose::Random.to_string() } else { text }
}
