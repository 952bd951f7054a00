//! Do two systems respond alike to every intervention?

mod by_equations;
mod comparison;
mod distance;
mod known;
mod task;
mod unknown;

pub(super) use by_equations::misfits;
pub use comparison::{
    Along, Change, Compared, Comparison, Difference, Moment, Reference, RowDifference, TestOptions,
    TestVerdict,
};

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::data::Values;
use crate::data::names::quote_all;
use crate::data::{Dataset, Variable};
use crate::experiment::notes::Note;
use crate::experiment::{Error, Hypothesis, Model, Network};
use crate::remedy::Setting;

/// Compares the system behind `first` with the reference. Not finding a difference never counts as equality.
pub fn test(
    hypothesis: &Hypothesis,
    first: &[Dataset],
    reference: Reference,
    options: &TestOptions,
) -> Result<Comparison, Error> {
    Error::check_fraction(Setting::Alpha, options.alpha)?;
    Error::check_fraction(Setting::Epsilon, options.epsilon)?;
    let names = hypothesis.setup.variables.iter().map(|variable| variable.name.clone()).collect();
    let blank = Comparison { alpha: options.alpha, epsilon: options.epsilon, names, ..Comparison::default() };
    let mut result = compare(hypothesis, first, reference, options, blank)?;
    let bound = if result.compared == Compared::Tables { result.bound } else { result.estimated_bound };
    if !result.differences.is_empty() {
        result.verdict = TestVerdict::Differ;
    } else if bound.is_some_and(|bound| bound <= options.epsilon) {
        result.verdict = TestVerdict::Equal;
    }
    result.rows_needed = result.rows_needed.filter(|_| result.verdict == TestVerdict::Inconclusive);
    Ok(result)
}

fn compare(
    hypothesis: &Hypothesis,
    first: &[Dataset],
    reference: Reference,
    options: &TestOptions,
    mut result: Comparison,
) -> Result<Comparison, Error> {
    match reference {
        Reference::Tables(second) => {
            let variables = &hypothesis.setup.variables_for(first.iter().chain(second))?;
            check_shared_levels(variables, [first, second])?;
            result.binned = binned(variables);
            if variables.iter().any(Variable::is_continuous) {
                by_equations::compare(hypothesis, variables, [first, second], None, options, result)
            } else if options.unknown_graph {
                unknown::compare(variables, first, second, options, result)
            } else {
                known::compare(hypothesis, variables, first, known::Other::Rows(second), options, result)
            }
        }
        _ if options.unknown_graph => Err(Error::KnownGraph),
        Reference::Model(Model::Equations(model)) => compare(
            hypothesis,
            first,
            Reference::Network(&Network::of_equations(model.clone())?),
            options,
            result,
        ),
        Reference::Model(Model::Tables(model)) => {
            let same_names = model.variables.iter().map(|v| &v.name).eq(&result.names);
            if !same_names || model.blocks.order.graph != hypothesis.graph || model.method != options.method {
                return Err(Error::OtherModel);
            }
            result.binned = binned(&model.variables);
            known::compare(hypothesis, &model.variables, first, known::Other::Learned(model), options, result)
        }
        Reference::Network(network) => {
            let (graph, added) = hypothesis.widened_for(network)?;
            let (mut widened, edges) = (Hypothesis { graph, ..hypothesis.clone() }, added.in_words());
            result.notes.extend((!edges.is_empty()).then_some(Note::Widened(&edges)));
            widened.setup.set_levels(&network.variables())?;
            let variables = &widened.setup.variables;
            match network.equations() {
                None => {
                    known::compare(&widened, variables, first, known::Other::Exact(network), options, result)
                }
                model => by_equations::compare(&widened, variables, [first, &[]], model, options, result),
            }
        }
    }
}

fn binned(variables: &[Variable]) -> Vec<String> {
    variables.iter().filter(|own| !own.cuts.is_empty()).map(|own| own.name.clone()).collect()
}

/// Two systems that both vary, and never alike, were most likely recorded in different words.
fn check_shared_levels(variables: &[Variable], systems: [&[Dataset]; 2]) -> Result<(), Error> {
    for variable in variables.iter().filter(|own| own.levels.len() > 3 && own.cuts.is_empty()) {
        let seen = |tables: &[Dataset]| {
            let mut seen = BTreeSet::new();
            for table in tables {
                let Values::Discrete { codes, .. } = table.values_of(variable)? else { continue };
                seen.extend(
                    codes.into_iter().unique().filter_map(|code| variable.levels.get(usize::from(code))),
                );
            }
            Ok::<_, Error>(seen)
        };
        let (first, second) = (seen(systems[0])?, seen(systems[1])?);
        if first.len().min(second.len()) > 1 && first.is_disjoint(&second) {
            return Err(Error::NoSharedLevel(variable.name.clone(), [first, second].map(quote_all)));
        }
    }
    Ok(())
}
