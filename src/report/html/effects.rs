//! Effects in a report: which the graph identifies, and those that were estimated.

use itertools::{Itertools, chain};
use rayon::prelude::*;

use super::document::{Body, Cell, Document, Section};
use crate::discover::{Discovery, ResultError};
use crate::effect::{Effect, Identifiability, Inquiry, Premises, Question};
use crate::graph::Mark::{Arrow, Tail};
use crate::remedy::Command;
use crate::report::drawing::effect_svg;
use crate::report::edges::ShownEdge;
use crate::report::{Dialect, Summary};
use crate::words::list;

/// Each is checked against every sampled graph, so only the surest arrows are.
const MOST_IDENTIFIED: usize = 30;

/// The page for one effect.
pub fn effect(effect: &Effect, dialect: &dyn Dialect) -> String {
    let sections = estimated(effect, dialect).into();
    Document {
        title: title(effect),
        lead: effect.finding().unwrap_or_else(|| effect.headline()),
        sections,
        ..Document::default()
    }
    .to_string()
}

fn title(effect: &Effect) -> String {
    format!("The effect of {} on {}", effect.of, effect.on)
}

pub(super) fn estimated(effect: &Effect, dialect: &dyn Dialect) -> [Section; 2] {
    [
        Section(title(effect), Body::Picture(effect_svg(effect))),
        Section(
            format!("How the effect of {} on {} was found", effect.of, effect.on),
            Body::Preformatted(effect.to_text(dialect)),
        ),
    ]
}

pub(super) fn identified(result: &Discovery, dialect: &dyn Dialect) -> Result<Section, ResultError> {
    let premises = Premises::of_result(result)?;
    let arrows = ShownEdge::current(result).into_iter().filter(|own| own.marks() == (Tail, Arrow));
    let arrows = arrows.sorted_by(|x, y| y.weakest().total_cmp(&x.weakest())).collect_vec();
    let row = |arrow: &ShownEdge| {
        let effect =
            Inquiry::new(premises.clone(), Question::new(&arrow.edge.a, &arrow.edge.b)).ok()?.identified();
        let held = effect
            .adjustment
            .as_ref()
            .filter(|set| !set.is_empty())
            .map(|set| format!("holding {} fixed", list(set)));
        let how = match effect.verdict {
            Identifiability::Adjustment => held.unwrap_or("with nothing held fixed".into()),
            Identifiability::Instrument => {
                chain!([format!("with the instrument {}", list(&effect.instruments))], held).join(", ")
            }
            Identifiability::FrontDoor => {
                chain!([format!("through {}", list(&effect.mediators))], held).join(", ")
            }
            _ => String::new(),
        };
        let verdict = match () {
            () if how.is_empty() => "no: a hidden cause may confound it".into(),
            () if effect.valid_share.is_some_and(|share| share < 0.5) => {
                format!("doubtful: most sampled graphs do not allow it {how}")
            }
            () => format!("yes, for instance {how}"),
        };
        Some([Cell::Edge(arrow.index), Cell::Chance(arrow.chances[1]), Cell::Text(verdict)])
    };
    let rows: Vec<_> = arrows.par_iter().take(MOST_IDENTIFIED).filter_map(row).collect();
    let about = format!(
        "Whether the table can tell how large the effect along {} is, if the graph is right. \
         {} estimates it, and holds more fixed where that is safer.",
        if arrows.len() > MOST_IDENTIFIED {
            format!("each of the {MOST_IDENTIFIED} surest arrows")
        } else {
            "each arrow".into()
        },
        dialect.command(Command::Effect)
    );
    let titles = ["Arrow", "Probability of an effect", "Can its size be estimated?"];
    Ok(Section::table("Effects", &about, titles, rows.into_iter()))
}
