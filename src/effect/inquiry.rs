//! A question about an effect, from the graph to the answer.

use itertools::Itertools;

use super::answer::Effect;
use super::error::EffectError;
use super::estimate;
use super::identify::{Findings, Plan};
use super::notes::{self, EffectNote};
use super::premises::{Premises, Structure};
use super::series::SeriesPlan;
use crate::data::{
    DO_COLUMN, Data, FileOptions, Knowledge, ReadOptions, Reading, Selection, Variable, rejoin,
};

/// What is asked, and what the asker adds to the graph.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The cause.
    pub of: String,
    /// The outcome.
    pub on: String,
    /// The asker's own adjustment set. It may name columns that the graph lacks.
    pub adjust: Option<Vec<String>>,
    /// Knowledge beyond what the graph has obeyed.
    pub knowledge: Knowledge,
    /// The level of a discrete cause that the others are compared with, if not its first.
    pub baseline: Option<String>,
    /// Whom the effect is about.
    pub among: Population,
}

/// The rows over which an effect is averaged.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Population {
    /// All of them.
    #[default]
    Everyone,
    /// Those with this level of the cause, which need not be named if it is 1, yes or true, or all but the baseline.
    Treated(Option<String>),
}

impl Question {
    /// The effect of `of` on `on` in everyone.
    pub fn new(of: &str, on: &str) -> Self {
        Self { of: of.into(), on: on.into(), ..Self::default() }
    }
}

/// A question that the graph has answered as far as it can, and that now needs data.
#[derive(Clone, Debug)]
pub struct Inquiry {
    premises: Premises,
    question: Question,
    approach: Approach,
}

#[derive(Clone, Debug)]
enum Approach {
    Plain(Plan),
    InTime(SeriesPlan),
}

impl Inquiry {
    /// Works out how the effect can be estimated.
    pub fn new(premises: Premises, mut question: Question) -> Result<Self, EffectError> {
        question.adjust = question.adjust.map(|set| rejoin(&set, &premises.names.iter().collect_vec()));
        let approach = match premises.reading.lags {
            Some(lags @ 1..) => Approach::InTime(SeriesPlan::new(&premises, &question, lags)?),
            _ => Approach::Plain(Plan::new(&premises, &question, &Findings::default())?),
        };
        Ok(Self { approach, premises, question })
    }

    /// The answer without data.
    pub fn identified(&self) -> Effect {
        match &self.approach {
            Approach::Plain(Plan { effect, .. }) | Approach::InTime(SeriesPlan { effect, .. }) => {
                effect.clone()
            }
        }
    }

    /// The columns that the answer needs, and those that it can use.
    pub fn columns(&self) -> Selection {
        let placing = self.reading().row_columns().cloned();
        let plan = match &self.approach {
            Approach::Plain(plan) => plan,
            Approach::InTime(plan) => {
                return Selection { needed: plan.series.clone(), optional: placing.collect() };
            }
        };
        let (mut needed, mut optional) = plan.columns();
        optional.extend(plan.further_columns());
        // Rows in which they were set are left out.
        optional.extend(self.premises.targets.iter().cloned());
        // Which of a causal graph's variables were measured decides how its effect is identified.
        if let Structure::Causal(_) = self.premises.structure {
            let Question { of, on, adjust, .. } = &self.question;
            needed = [of, on].into_iter().chain(adjust.iter().flatten()).cloned().collect();
            optional.clone_from(&self.premises.names);
        }
        // Rows of an experiment must not pass for observations.
        optional.extend(
            [DO_COLUMN.into()]
                .into_iter()
                .chain(self.reading().do_column.clone())
                .chain(self.reading().context.clone())
                .chain(placing),
        );
        Selection { needed, optional }
    }

    /// The variables whose types are known.
    pub fn variables(&self) -> &[Variable] {
        &self.premises.variables
    }

    /// How the table behind the graph was read.
    pub fn reading(&self) -> &Reading {
        &self.premises.reading
    }

    /// Whether the graph says nothing about the rows, so that any column may turn out to give their groups or time.
    pub fn is_open_to_groups(&self) -> bool {
        self.variables().is_empty()
    }

    /// Reads the [`columns`](Self::columns) as discovery read its table, but for what `options` set. Nothing in the
    /// other columns can be in the way.
    pub fn read<E>(
        &self,
        mut options: ReadOptions,
        read: impl Fn(ReadOptions) -> Result<Data, E>,
    ) -> Result<Data, E> {
        options.remembered.extend(self.variables().iter().map(|known| (known.name.clone(), known.choice())));
        if self.is_open_to_groups()
            && !options.independent_rows
            && let Ok(Data::Table(whole)) = read(options.clone().or(self.reading().clone()))
            && whole.panel().is_some()
        {
            let Selection { needed, optional } = self.columns();
            if !whole.set_aside().iter().any(|own| optional.contains(&own.name))
                && needed.iter().all(|name| whole.names().any(|own| own == name))
            {
                return Ok(Data::Table(whole));
            }
        }
        options.selection = Some(self.columns());
        // New rows keep the codes for missing cells, but may come in another kind of file.
        let FileOptions { missing, not_missing, .. } = self.reading().file.clone();
        let file = FileOptions { missing, not_missing, ..FileOptions::default() };
        let [as_before, anew] =
            [self.reading().clone(), Reading { file, rows: None, ..self.reading().clone() }]
                .map(|how| options.clone().or(how));
        let differ = as_before != anew;
        read(as_before).or_else(|error| if differ { read(anew).map_err(|_| error) } else { Err(error) })
    }

    /// The answer, with its estimates.
    pub fn answer(&self, data: &Data) -> Result<Effect, EffectError> {
        let first = match &self.approach {
            Approach::Plain(plan) => plan,
            Approach::InTime(plan) => return plan.answer(&self.question, self.variables(), data),
        };
        let mut observed = None;
        if let Data::Table(table) = data {
            observed = table.regimes().map(|_| Data::Table(table.observations()));
        }
        let (all, data) = (data.rows(), observed.as_ref().unwrap_or(data));
        if data.rows() == 0 {
            return Err(EffectError::NoObservations);
        }
        let findings = self.findings(first, data);
        let mut plan = match findings == Findings::default() {
            true => first.clone(),
            false => Plan::new(&self.premises, &self.question, &findings)?,
        };
        plan.effect.notes.extend((data.rows() < all).then(|| EffectNote::RowsSet(all - data.rows())));
        estimate::answer(plan, &self.question, self.variables(), data)
    }

    fn findings(&self, plan: &Plan, data: &Data) -> Findings {
        let Self { premises, question: Question { of, on, .. }, .. } = self;
        let is_unmeasured = |name: &&String| ![of, on].contains(name) && data.position(name).is_none();
        match (&premises.structure, data) {
            (Structure::Causal(_), _) => {
                let hidden = premises
                    .names
                    .iter()
                    .filter(is_unmeasured)
                    .map(|name| notes::why_unmeasured(name, data.set_aside()));
                Findings { hidden: hidden.collect(), predictors: Vec::new() }
            }
            (_, Data::Table(table)) if !plan.candidates.is_empty() => {
                let [candidates, earlier] =
                    [&plan.candidates, &plan.earlier].map(|nodes| plan.named(nodes.clone()));
                let predictors = estimate::predictors(table, [of, on], &candidates, &earlier);
                Findings { predictors, hidden: Vec::new() }
            }
            _ => Findings::default(),
        }
    }
}
