//! The canonical knowledge file.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::grounds::Grounds;
use super::parse::is_keyword;
use super::stated::Relation;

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

/// A name as the parser will read it back.
fn spell(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    if plain && !is_keyword(name) { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}
