//! The report of a result of discovery.

use itertools::{Itertools, chain};

use super::document::{Answer, Body, Card, Document, Section};
use super::explorer::Explorer;
use super::{effects, tables};
use crate::discover::{Discovery, ResultError};
use crate::explain::Explainer;
use crate::remedy::Command;
use crate::report::drawing::Drawing;
use crate::report::methods::methods;
use crate::report::outline::{Group, Outline};
use crate::report::summary::discovery::{INCOMPLETE, headline};
use crate::report::summary::setting::{conditions, notes, present, rows, shapes};
use crate::report::{Dialect, Framing};
use crate::words::{list, short_list};

/// The most edges that a card names in one group.
const NAMED: usize = 6;
const CONTRADICTED: &str =
    "The data contradict some of your knowledge, which was obeyed all the same. See below.";

/// The page for a result of discovery.
pub fn discovery(
    result: &Discovery,
    dialect: &dyn Dialect,
    framing: &Framing,
) -> Result<String, ResultError> {
    let names = result.names();
    if let Some(stray) =
        framing.effects.iter().flat_map(|own| [&own.of, &own.on]).find(|name| !names.contains(name))
    {
        return Err(ResultError::StrayEffect(stray.clone()));
    }
    let explainer = Explainer::new(result)?;
    let explorer = Explorer::of_result(result, &explainer, dialect.command(Command::Explain))?;
    let (index, knowledge) = (explorer.index(), explainer.knowledge());
    let contradicted =
        result.knowledge.iter().flat_map(|knowledge| knowledge.contradicted.clone()).collect_vec();
    let warnings =
        chain!((!result.complete).then_some(INCOMPLETE), contradicted.first().and(Some(CONTRADICTED)))
            .collect();
    let summary = result.window().map(|_| Drawing::summary(result)).transpose()?;
    let shapes =
        shapes(result).into_iter().map(|(label, sets)| format!("{label}: {}.", list(sets))).collect();
    let sections = chain!(
        [Section(
            "Summary graph".into(),
            Body::Picture(summary.map(|own| own.in_page()).unwrap_or_default())
        )],
        framing.effects.iter().flat_map(|effect| effects::estimated(effect, dialect)),
        [
            tables::edges(result),
            Section::list("Knowledge", knowledge.clone()),
            tables::decided(result, &explainer),
            Section::list("Contradicted knowledge", contradicted),
            effects::identified(result, dialect)?,
            tables::experiments(result, dialect),
            tables::absences(result, &index),
            tables::statements(result, &index),
            Section::list("Fitted relations", shapes),
            tables::columns(result),
            Section::list("Notes", dialect.notes(&notes(result))),
            Section::list("Assumptions", result.assumptions.clone()),
            Section("Methods".into(), Body::Copyable(methods(result, &knowledge))),
        ]
    )
    .collect();
    let title = match &framing.title {
        Some(title) => format!("What causes what in {title}"),
        None => format!(
            "What causes what among {}",
            short_list(&present(result).map(|own| &own.name).collect_vec(), 3)
        ),
    };
    let lead = chain!([headline(result)], rows(result), conditions(result)).join(" ");
    Ok(Document { title, lead, warnings, cards: cards(result, dialect), explorer: Some(explorer), sections }
        .to_string())
}

fn cards(result: &Discovery, dialect: &dyn Dialect) -> Vec<Card> {
    let (outline, mut known) = (Outline::new(result), Vec::new());
    if result.edges.is_empty() {
        let sentences = chain!(outline.absences(), outline.next_steps(dialect));
        return vec![Card("What was found", sentences.map(Answer::Sentence).collect())];
    }
    let mut answers = |Group { about, edges }: &Group| {
        let named = &edges[..edges.len().min(NAMED)];
        let links = Answer::Edges(named.iter().map(|own| own.index).collect(), edges.len() - named.len());
        chain!(
            [Answer::Sentence(about.clone()), links],
            outline.terms(named, &mut known).into_iter().map(Answer::Term)
        )
    };
    let sure = answers(&outline.sure).collect();
    let open = [&outline.undirected, &outline.doubtful].into_iter().filter(|group| !group.edges.is_empty());
    let mut open =
        open.flat_map(answers).chain(outline.absences().into_iter().map(Answer::Sentence)).collect_vec();
    if open.is_empty() {
        open.push(Answer::Sentence("Nothing, if the assumptions hold.".into()));
    }
    let steps = chain!(outline.next_steps(dialect), ["Click an edge to see why it is there.".into()])
        .map(Answer::Sentence)
        .collect();
    vec![Card("What is sure", sure), Card("What is open", open), Card("What to do next", steps)]
}
