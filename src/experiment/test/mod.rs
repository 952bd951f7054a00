//! Do two systems respond alike to every intervention?

mod comparison;
mod distance;
mod known;
mod unknown;

pub use comparison::{Comparison, Difference, Reference, RowDifference, TestOptions, TestVerdict};

use crate::data::Dataset;
use crate::experiment::{Error, Hypothesis};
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
    let mut result = match (options.unknown_graph, reference) {
        (false, _) => known::compare(hypothesis, first, reference, options, blank)?,
        (true, Reference::Tables(second)) => unknown::compare(hypothesis, first, second, options, blank)?,
        (true, _) => return Err(Error::KnownGraph),
    };
    if !result.differences.is_empty() {
        result.verdict = TestVerdict::Differ;
    } else if result.bound.is_some_and(|bound| bound <= options.epsilon) {
        result.verdict = TestVerdict::Equal;
    }
    result.rows_needed = result.rows_needed.filter(|_| result.verdict == TestVerdict::Inconclusive);
    Ok(result)
}
