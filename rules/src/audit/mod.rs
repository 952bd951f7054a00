//! Checks each lemma against every MAG on 2 to 5 nodes that its assumption admits.
//!
//! A *firing* is a labelled DAG, or DAG class, with one conclusion. It is a *violation* if some admissible MAG
//! meets the premises and refutes the conclusion. The MAGs are all enumerated; the DAG classes are taken up to
//! relabelling, and counted as often as they can be labelled.

mod assumption;
mod check;
mod combined;
mod coverage;
mod readings;
mod selection;
mod table_text;
#[cfg(test)]
mod tests;
mod universe;

pub use assumption::Assumption;
pub use check::{Counterexample, RuleAudit, Unit};
pub use coverage::{Coverage, coverage};
pub use table_text::table_text;

/// Audits the lemmas in the forms that this crate holds to be sound, each as the iterator reaches it.
pub fn sound_rules() -> impl ExactSizeIterator<Item = RuleAudit> {
    readings::sound().into_iter().map(check::Reading::audit)
}

/// The same for the readings of the printed lemmas that are unsound. None of them is used for anything else.
pub fn unsound_readings() -> impl ExactSizeIterator<Item = RuleAudit> {
    readings::unsound().into_iter().map(check::Reading::audit)
}

/// Audits the table's statements as they are meant if the rows may be selected.
pub fn under_selection() -> impl ExactSizeIterator<Item = RuleAudit> {
    [selection::Reading::OrSelection, selection::Reading::WhereShown]
        .into_iter()
        .map(selection::Reading::audit)
}

/// The same with every cause meant plainly, which is unsound.
pub fn ignoring_selection() -> RuleAudit {
    selection::Reading::Plain.audit()
}
