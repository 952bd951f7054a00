//! What a reader asks first of a result: what is sure, what is open, and what to do next.

use itertools::{Itertools, chain};

use super::dialect::Dialect;
use super::edges::{Chance, SURE, ShownEdge, meanings};
use crate::discover::{Absence, Discovery, NonEdge};
use crate::explain::next_experiments;
use crate::graph::Mark::{self, Arrow, Tail};
use crate::remedy::{Command, Setting};
use crate::words::{count, list, probability, short_list};

pub(super) struct Outline<'a> {
    result: &'a Discovery,
    pub sure: Group,
    /// The edge is sure, and one of its marks is not.
    pub undirected: Group,
    pub doubtful: Group,
}

/// Some edges, the surest first.
pub(super) struct Group {
    /// What they have in common, as a sentence.
    pub about: String,
    pub edges: Vec<ShownEdge>,
}

impl<'a> Outline<'a> {
    pub fn new(result: &'a Discovery) -> Self {
        let mut edges = ShownEdge::current(result);
        edges.sort_by(|x, y| y.chances[0].level().total_cmp(&x.chances[0].level()));
        let (linked, doubtful): (Vec<_>, _) =
            edges.into_iter().partition(|own| own.chances[0].level() >= SURE);
        let (mut sure, undirected): (Vec<_>, _) = linked.into_iter().partition(|own| {
            own.weakest() >= SURE && !own.chances.contains(&Chance::Open) && !own.is_contested
        });
        sure.sort_by(|x, y| y.weakest().total_cmp(&x.weakest()));
        let doubt = match undirected.iter().any(|own| own.is_contested) {
            true => "undecided, in doubt, or contested by a few variables scored alone",
            false => "undecided or in doubt",
        };
        let group = |edges: Vec<_>, about: &str| Group {
            about: format!("{} {about}", count(edges.len(), "edge")),
            edges,
        };
        let mut sure = group(sure, &format!("with a probability of {SURE} or more, direction included."));
        if result.knowledge.as_ref().is_some_and(|given| !given.contradicted.is_empty()) {
            sure.about =
                format!("Only if your knowledge is right, which the data contradict: {}", sure.about);
        }
        if is_rough(result) {
            sure.about =
                format!("Nothing, since the probabilities are rough. Take as leads only the {}", sure.about);
        }
        if sure.edges.is_empty() {
            sure.about = format!("No edge has a probability of {SURE} or more with its direction included.");
        }
        Self {
            result,
            sure,
            undirected: group(undirected, &format!("at {SURE} or more, with a direction that is {doubt}.")),
            doubtful: group(doubtful, &format!("under {SURE}, which may not be there at all.")),
        }
    }

    /// The meaning of each kind among these edges that is not yet `known`.
    pub fn terms(&self, edges: &[ShownEdge], known: &mut Vec<(Mark, Mark)>) -> Vec<String> {
        let is_new = |kind| edges.iter().any(|own| own.marks() == kind) && !known.contains(&kind);
        let new = meanings(self.result).iter().filter(|own| is_new((own.0, own.1))).collect_vec();
        known.extend(new.iter().map(|own| (own.0, own.1)));
        new.iter()
            .map(|&&(a, b, meaning)| format!("A {} B means: {meaning}.", Mark::edge_symbol(a, b)))
            .collect()
    }

    /// What the lack of an edge does not show, a sentence each.
    pub fn absences(&self) -> Vec<String> {
        let with =
            |verdict: Absence| self.result.non_edges.iter().filter(move |pair| pair.verdict == verdict);
        let missed = |pair: &NonEdge| {
            format!(
                "{} just missed an edge; the likeliest is that of {} ({}).",
                count(with(Absence::NearMiss).count(), "pair"),
                list([&pair.a, &pair.b]),
                probability(pair.p_adjacent)
            )
        };
        let unsure = with(Absence::TooLittleData).count();
        let none = match self.result.complete {
            true => "No edges: the data show no dependence between any two variables.",
            false => "No edge had been found. That does not show any two variables to be independent.",
        };
        let unknown =
            "Pairs without an edge may not have been looked at, so whether they have one is unknown.";
        chain!(
            self.result.edges.is_empty().then(|| none.into()),
            with(Absence::NearMiss).max_by(|x, y| x.p_adjacent.total_cmp(&y.p_adjacent)).map(missed),
            (unsure > 0)
                .then(|| format!("The data are too few to rule out an edge for {}.", count(unsure, "pair"))),
            with(Absence::Unknown).next().map(|_| unknown.into()),
        )
        .collect()
    }

    pub fn next_steps(&self, dialect: &dyn Dialect) -> Vec<String> {
        let result = self.result;
        let [plan, effect] = [Command::Plan, Command::Effect].map(|own| dialect.command(own));
        let places = next_experiments(result).into_iter().take(3).map(|own| own.target).collect_vec();
        let places = Some(short_list(&places, 3)).filter(|places| !places.is_empty());
        let knowledge = format!(
            "Say what {}you know, such as which variables came first, with {}.{}",
            if result.knowledge.is_some() { "else " } else { "" },
            dialect.setting(Setting::Knowledge, None),
            places.iter().map(|places| format!(" Most is undecided at {places}.")).join("")
        );
        let can_plan = places.is_some() && !result.selection && result.window().is_none();
        let experiments = format!(
            "If you can set variables at random, {plan} designs the experiments that settle the directions."
        );
        let is_weak = |pair: &NonEdge| matches!(pair.verdict, Absence::NearMiss | Absence::TooLittleData);
        let arrow = self.sure.edges.iter().find(|own| own.marks() == (Tail, Arrow) && !is_rough(result));
        let size =
            |[a, b]: [&str; 2]| format!("Ask {effect} how large an effect is, such as that of {a} on {b}.");
        let has_weak = !self.doubtful.edges.is_empty() || result.non_edges.iter().any(is_weak);
        chain!(
            (!result.complete).then(|| "Run it again with more time.".into()),
            (!self.undirected.edges.is_empty()).then_some(knowledge),
            can_plan.then_some(experiments),
            has_weak.then(|| "Collect more rows, to tell weak edges from none.".into()),
            arrow.map(ShownEdge::names).map(size),
        )
        .collect()
    }
}

/// Where the chains disagree another seed may give another graph, and without any, many likely claims are false.
fn is_rough(result: &Discovery) -> bool {
    !result.complete || result.method.sampling.as_ref().is_none_or(|sampling| !sampling.converged)
}
