//! Knowledge as a canonical file, and in words.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::grounds::Grounds;
use super::parse::is_keyword;
use super::stated::{Claim, Relation};
use crate::words::list;

pub(super) fn canonical(grounds: &Grounds) -> String {
    let join = |variables: &[usize], separator: &str| {
        variables.iter().map(|&v| &grounds.names[v]).sorted().map(|name| spell(name)).join(separator)
    };
    let [mut forbidden, mut required, mut groups, mut sentences] = [const { BTreeSet::new() }; 4];
    for (cause, effect, relation) in grounds.required_pairs() {
        let [cause, effect] = [cause, effect].map(|v| spell(&grounds.names[v]));
        match relation {
            Relation::Arrow => required.insert(format!("{cause} {effect}")),
            _ => sentences.insert(format!("{cause} causes {effect}")),
        };
    }
    for claim in &grounds.claims {
        let side = |side: Option<&[usize]>| side.map_or("nothing".to_owned(), |side| join(side, ", "));
        match (claim.relation, claim.causes.as_deref(), claim.effects.as_deref()) {
            (Relation::NoArrow, Some(cause @ [_]), Some(effect @ [_])) => {
                forbidden.insert(format!("{} {}", join(cause, ""), join(effect, "")))
            }
            (Relation::NoArrow, Some(causes), Some(effects)) => {
                groups.insert(format!("{}\n{}", join(causes, " "), join(effects, " ")))
            }
            (Relation::NoPath, causes, effects) => {
                let verb = if causes.is_some() && effects.is_some() { "does not cause" } else { "causes" };
                sentences.insert(format!("{} {verb} {}", side(causes), side(effects)))
            }
            (Relation::Randomised, _, variables) => {
                sentences.insert(format!("{} is randomised", side(variables)))
            }
            (Relation::NoHiddenCause, a, b) => {
                sentences.insert(format!("{} shares no hidden cause with {}", side(a), side(b)))
            }
            (Relation::NotAdjacent, a, b) => {
                sentences.insert(format!("{} is not adjacent to {}", side(a), side(b)))
            }
            _ => continue,
        };
    }
    let tiers = grounds.tiers.iter().enumerate().map(|(position, tier)| {
        let (star, dash) = (if tier.starred { "*" } else { "" }, if tier.next_only { "-" } else { "" });
        format!("{}{star}{dash} {}", position + 1, join(&tier.members, " "))
    });
    let sections: [(&str, Vec<String>); 5] = [
        ("addtemporal\n", tiers.collect()),
        ("forbiddirect\n", forbidden.into_iter().collect()),
        ("requiredirect\n", required.into_iter().collect()),
        ("forbiddengroup\n", groups.into_iter().collect()),
        ("", sentences.into_iter().collect()),
    ];
    let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
    format!(
        "/knowledge\n{}",
        filled.map(|(heading, lines)| format!("{heading}{}\n", lines.join("\n"))).join("\n")
    )
}

impl Grounds {
    /// A sentence for each tier and each claim.
    pub(crate) fn in_words(&self) -> Vec<String> {
        let names = |variables: &[usize]| list(variables.iter().map(|&v| &self.names[v]));
        let tiers =
            self.tiers.iter().zip(1..).filter(|own| !own.0.members.is_empty()).map(|(tier, number)| {
                let order = if number == 1 { "" } else { ", which causes nothing in an earlier tier" };
                let within = if tier.starred { " No member causes another directly." } else { "" };
                let onward = if tier.next_only { " Its direct effects skip no tier." } else { "" };
                format!("Tier {number}{order}: {}.{within}{onward}", names(&tier.members))
            });
        let claim = |Claim { relation, causes, effects, .. }: &Claim<usize>| {
            let [a, b] = [causes, effects].map(|side| side.as_deref().map_or("any variable".into(), names));
            match relation {
                Relation::Path => format!("There is an effect of {a} on {b}."),
                Relation::NoPath => format!("There is no effect of {a} on {b}."),
                Relation::Arrow => format!("There is a direct effect of {a} on {b}."),
                Relation::NoArrow => format!("There is no direct effect of {a} on {b}."),
                Relation::Randomised => format!("Chance alone set {b}."),
                Relation::NoHiddenCause => format!("No hidden cause joins {a} with {b}."),
                Relation::NotAdjacent => format!("No edge joins {a} with {b}."),
            }
        };
        tiers.chain(self.claims.iter().map(claim)).collect()
    }
}

/// A name as the parser will read it back.
fn spell(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    if plain && !is_keyword(name) { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}
