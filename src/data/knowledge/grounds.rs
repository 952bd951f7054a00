//! Knowledge matched to the variables, with the words for each piece of it.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Knowledge, KnowledgeFault, Name, Relation, Tier};
use crate::data::names::tidy;
use crate::data::{SetAside, UnknownNames};

/// The most names that the claims may hold, once wildcards are matched.
const MAX_MENTIONS: usize = 20_000_000;
/// The most pairs that may be required.
const MAX_REQUIRED: usize = 100_000;

/// Knowledge matched to numbered variables, which says in words why a relation is forbidden or required.
#[derive(Clone, Debug)]
pub struct Grounds {
    /// The analysed variables, and then those set aside.
    pub(super) names: Vec<String>,
    pub(super) analysed: usize,
    /// In order, and none empty.
    pub(super) tiers: Vec<Tier<usize>>,
    /// Each variable's position in `tiers`.
    tier_of: Vec<Option<usize>>,
    /// With each side sorted.
    pub(super) claims: Vec<Claim<usize>>,
    /// The required pairs, each with its position in `claims`.
    pub(super) required: DiGraph<(), usize, usize>,
    /// The analysed pairs that required paths join through set-aside variables alone. Among the analysed
    /// variables such a path may look like an arrow, so that arrow cannot be forbidden.
    pub(super) bridged: FxHashSet<(usize, usize)>,
}

/// A piece of knowledge in words, and its line in the file.
pub(super) struct Piece(String, Option<usize>);

impl Grounds {
    pub(super) fn new(
        knowledge: &Knowledge,
        names: &[String],
        set_aside: &[SetAside],
    ) -> Result<Self, KnowledgeFault> {
        let analysed = names.len();
        let names: Vec<String> =
            names.iter().chain(set_aside.iter().map(|column| &column.name)).cloned().collect();
        let mut matcher = Matcher::new(&names);
        let mut mentions = Vec::new();
        for tier in &knowledge.tiers {
            for name in &tier.members {
                let rank = matcher.specificity(name);
                mentions.extend(matcher.find(name)?.into_iter().map(|variable| (variable, rank, tier)));
            }
        }
        let mut claims = Vec::new();
        for Claim { relation, causes, effects, line } in &knowledge.claims {
            let (causes, effects) = (matcher.side(causes.as_deref())?, matcher.side(effects.as_deref())?);
            claims.push(Claim { relation: *relation, causes, effects, line: *line });
        }
        UnknownNames::check(matcher.unknown, &names).map_err(KnowledgeFault::Unknown)?;

        let tiers = place_in_tiers(&knowledge.tiers, mentions, &names)?;
        let mut tier_of = vec![None; names.len()];
        for (position, tier) in tiers.iter().enumerate() {
            tier.members.iter().for_each(|&member| tier_of[member] = Some(position));
        }
        let required = required_graph(&claims, &names)?;
        let bridged = bridged(&required, analysed);
        Ok(Self { names, analysed, tiers, tier_of, claims, required, bridged })
    }

    /// The knowledge by which `cause` is no ancestor of `effect`, if it is not.
    pub fn forbidding_ancestry(&self, cause: usize, effect: usize) -> Option<String> {
        if cause == effect {
            return None;
        }
        if let Some(Piece(words, _)) = self.denial(cause, effect) {
            return Some(words);
        }
        if let Some(words) = self.requiring(effect, cause) {
            return Some(words);
        }
        // A path from cause to effect would complete one from above the cause to below the effect.
        let above = Dfs::new(&self.required, cause.into()).iter(Reversed(&self.required));
        let below = Dfs::new(&self.required, effect.into()).iter(&self.required);
        let (top, bottom) = self.denied_between(&self.set(above), &self.set(below))?;
        let pieces =
            self.steps(&self.path(top, cause)?).chain(self.steps(&self.path(effect, bottom)?)).collect_vec();
        Some(words(pieces.into_iter().chain(self.denial(top, bottom))))
    }

    /// The knowledge by which `cause` is no direct cause of `effect`, if it is not.
    pub fn forbidding_arrow(&self, cause: usize, effect: usize) -> Option<String> {
        self.forbidding_ancestry(cause, effect).or_else(|| {
            let piece = self.arrow_denial(cause, effect).filter(|_| !self.bridged.contains(&(cause, effect)));
            piece.map(|Piece(words, _)| words)
        })
    }

    /// The knowledge by which `cause` is an ancestor of `effect`, if it is.
    pub fn requiring(&self, cause: usize, effect: usize) -> Option<String> {
        self.path(cause, effect).filter(|path| path.len() > 1).map(|path| words(self.steps(&path)))
    }

    /// A shortest chain of required pairs.
    pub(super) fn path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let (_, path) =
            petgraph::algo::astar(&self.required, from.into(), |node| node.index() == to, |_| 1, |_| 0)?;
        Some(path.into_iter().map(NodeIndex::index).collect())
    }

    /// The claims behind a chain of required pairs.
    pub(super) fn steps(&self, path: &[usize]) -> std::vec::IntoIter<Piece> {
        let step = |(&cause, &effect): (&usize, &usize)| {
            let edge = self.required.find_edge(cause.into(), effect.into())?;
            Some(self.claim_piece(&self.claims[self.required[edge]], cause, effect))
        };
        path.iter().tuple_windows().filter_map(step).collect_vec().into_iter()
    }

    /// What says outright that `cause` is no ancestor of `effect`.
    pub(super) fn denial(&self, cause: usize, effect: usize) -> Option<Piece> {
        if cause == effect {
            return None;
        }
        match (self.tier_of[cause], self.tier_of[effect]) {
            (Some(late), Some(early)) if early < late => Some(Piece(
                format!("{} is in a later tier than {}", self.names[cause], self.names[effect]),
                self.tiers[late].line,
            )),
            _ => self.claimed(Relation::NoPath, cause, effect),
        }
    }

    /// What forbids the arrow from `cause` to `effect`, though not every path.
    pub(super) fn arrow_denial(&self, cause: usize, effect: usize) -> Option<Piece> {
        let (from, to) = (&self.names[cause], &self.names[effect]);
        match (self.tier_of[cause], self.tier_of[effect]) {
            _ if cause == effect => None,
            (Some(a), Some(b)) if a == b && self.tiers[a].starred => {
                Some(Piece(format!("{from} and {to} are in one starred tier"), self.tiers[a].line))
            }
            (Some(a), Some(b)) if a + 1 < b && self.tiers[a].next_only => Some(Piece(
                format!("{from} may directly cause only the next tier, not {to}"),
                self.tiers[a].line,
            )),
            _ => self.claimed(Relation::NoArrow, cause, effect),
        }
    }

    fn claimed(&self, relation: Relation, cause: usize, effect: usize) -> Option<Piece> {
        let holds =
            |side: &Option<Vec<usize>>, v| side.as_ref().is_none_or(|side| side.binary_search(&v).is_ok());
        let mut claims = self.claims.iter().filter(|claim| claim.relation == relation);
        let claim = claims.find(|claim| holds(&claim.causes, cause) && holds(&claim.effects, effect))?;
        Some(self.claim_piece(claim, cause, effect))
    }

    fn claim_piece(&self, claim: &Claim<usize>, cause: usize, effect: usize) -> Piece {
        let (cause, effect) = (&self.names[cause], &self.names[effect]);
        let words = match claim.relation {
            Relation::NoPath if claim.causes.is_none() => format!("nothing causes {effect}"),
            Relation::NoPath if claim.effects.is_none() => format!("{cause} causes nothing"),
            Relation::NoPath => format!("{cause} does not cause {effect}"),
            Relation::NoArrow => format!("{cause} does not directly cause {effect}"),
            Relation::Path => format!("{cause} causes {effect}"),
            Relation::Arrow => format!("{cause} directly causes {effect}"),
        };
        Piece(words, claim.line)
    }

    /// A variable of `above` that is said to be no ancestor of one of `below`, the two sets being disjoint.
    fn denied_between(&self, above: &FixedBitSet, below: &FixedBitSet) -> Option<(usize, usize)> {
        let first = |side: Option<&[usize]>, set: &FixedBitSet| match side {
            Some(side) => side.iter().copied().filter(|&v| set.contains(v)).min_by_key(|&v| &self.names[v]),
            None => set.ones().min_by_key(|&v| &self.names[v]),
        };
        let latest = self.tiers.iter().rev().find_map(|tier| first(Some(&tier.members), above));
        let earliest = self.tiers.iter().find_map(|tier| first(Some(&tier.members), below));
        let by_tiers = latest.zip(earliest).filter(|&(top, bottom)| self.tier_of[top] > self.tier_of[bottom]);
        by_tiers.or_else(|| {
            let mut denials = self.claims.iter().filter(|claim| claim.relation == Relation::NoPath);
            denials.find_map(|claim| {
                first(claim.causes.as_deref(), above).zip(first(claim.effects.as_deref(), below))
            })
        })
    }

    fn set(&self, nodes: impl Iterator<Item = NodeIndex<usize>>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.names.len());
        set.extend(nodes.map(NodeIndex::index));
        set
    }
}

fn words(pieces: impl Iterator<Item = Piece>) -> String {
    pieces.map(|Piece(words, _)| words).join(", and ")
}

/// Pieces with their lines, for an error.
pub(super) fn cite(pieces: impl IntoIterator<Item = Piece>) -> String {
    let cited =
        |Piece(words, line)| line.map_or_else(|| words.clone(), |line| format!("{words} (line {line})"));
    pieces.into_iter().map(|piece| format!("\n  {}", cited(piece))).collect()
}

struct Matcher<'a> {
    names: &'a [String],
    positions: FxHashMap<&'a str, usize>,
    unknown: Vec<&'a str>,
    mentions: usize,
}

impl<'a> Matcher<'a> {
    fn new(names: &'a [String]) -> Self {
        let positions = names.iter().enumerate().map(|(i, name)| (name.as_str(), i)).collect();
        Self { names, positions, unknown: Vec::new(), mentions: 0 }
    }

    /// 2 for a plain name, 1 for a wildcard, and 0 for a lone `*`.
    fn specificity(&self, name: &Name) -> u8 {
        match name {
            Name::Bare(text) if text.contains('*') && !self.positions.contains_key(text.as_str()) => {
                (text != "*").into()
            }
            _ => 2,
        }
    }

    fn find(&mut self, name: &'a Name) -> Result<Vec<usize>, KnowledgeFault> {
        let (Name::Bare(text) | Name::Quoted(text)) = name;
        let found: Vec<usize> = if self.specificity(name) < 2 {
            self.count(self.names.len())?;
            self.names.iter().positions(|name| matches_wildcard(text, name)).collect()
        } else {
            let position =
                self.positions.get(text.as_str()).or_else(|| self.positions.get(tidy(text).as_str()));
            position.copied().into_iter().collect()
        };
        if found.is_empty() {
            self.unknown.push(text);
        }
        Ok(found)
    }

    fn side(&mut self, side: Option<&'a [Name]>) -> Result<Option<Vec<usize>>, KnowledgeFault> {
        let Some(side) = side else { return self.count(self.names.len()).map(|()| None) };
        let found: Vec<usize> = side.iter().map(|name| self.find(name)).flatten_ok().try_collect()?;
        Ok(Some(found.into_iter().sorted_unstable().dedup().collect()))
    }

    fn count(&mut self, mentions: usize) -> Result<(), KnowledgeFault> {
        self.mentions += mentions;
        if self.mentions > MAX_MENTIONS {
            return Err(KnowledgeFault::TooLarge("the knowledge holds too many wildcards".into()));
        }
        Ok(())
    }
}

fn matches_wildcard(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let inner = parts.next().and_then(|first| name.strip_prefix(first)?.strip_suffix(parts.next_back()?));
    inner
        .and_then(|inner| parts.try_fold(inner, |rest, part| Some(&rest[rest.find(part)? + part.len()..])))
        .is_some()
}

/// Gives each variable the tier of its most specific mention, and merges the lines that share a number.
fn place_in_tiers(
    lines: &[Tier<Name>],
    mut mentions: Vec<(usize, u8, &Tier<Name>)>,
    names: &[String],
) -> Result<Vec<Tier<usize>>, KnowledgeFault> {
    let mut tiers = BTreeMap::new();
    for &Tier { number, starred, next_only, line, .. } in lines {
        let tier =
            tiers.entry(number).or_insert(Tier { number, members: Vec::new(), starred, next_only, line });
        tier.starred |= starred;
        tier.next_only |= next_only;
    }
    mentions.sort_by_key(|&(variable, rank, _)| (&names[variable], std::cmp::Reverse(rank)));
    for mentions in mentions.chunk_by(|a, b| a.0 == b.0) {
        let (variable, rank, tier) = mentions[0];
        if let Some(&(_, _, other)) =
            mentions.iter().find(|other| other.1 == rank && other.2.number != tier.number)
        {
            let name = &names[variable];
            let pieces =
                [tier, other].map(|tier| Piece(format!("{name} is in tier {}", tier.number), tier.line));
            return Err(KnowledgeFault::Contradiction(format!(
                "{name} is in two tiers; keep one{}",
                cite(pieces)
            )));
        }
        tiers.entry(tier.number).and_modify(|tier| tier.members.push(variable));
    }
    Ok(tiers.into_values().filter(|tier| !tier.members.is_empty()).collect())
}

fn required_graph(
    claims: &[Claim<usize>],
    names: &[String],
) -> Result<DiGraph<(), usize, usize>, KnowledgeFault> {
    let mut pairs = Vec::new();
    for (position, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.relation.is_required()) {
        let (Some(causes), Some(effects)) = (&claim.causes, &claim.effects) else { continue };
        let count = causes.len() * effects.len();
        if pairs.len() + count > MAX_REQUIRED {
            return Err(KnowledgeFault::TooLarge(format!(
                "the knowledge requires over {MAX_REQUIRED} pairs"
            )));
        }
        // `A causes *` does not speak of A itself, but `A causes A` is a cycle.
        let all =
            causes.iter().cartesian_product(effects).filter(|(cause, effect)| cause != effect || count == 1);
        pairs.extend(all.map(|(&cause, &effect)| (cause, effect, position)));
    }
    // By name, so that every walk of the graph is the same whatever the order of the columns.
    pairs.sort_by_key(|&(cause, effect, claim)| {
        (&names[cause], &names[effect], claims[claim].relation != Relation::Arrow)
    });
    pairs.dedup_by_key(|&mut (cause, effect, _)| (cause, effect));
    let mut graph = DiGraph::with_capacity(names.len(), pairs.len());
    for _ in names {
        graph.add_node(());
    }
    graph.extend_with_edges(pairs);
    Ok(graph)
}

fn bridged(required: &DiGraph<(), usize, usize>, analysed: usize) -> FxHashSet<(usize, usize)> {
    let children = |node: usize| required.neighbors(node.into()).map(NodeIndex::index);
    let mut pairs = FxHashSet::default();
    for cause in 0..analysed {
        let mut open = children(cause).filter(|&child| child >= analysed).collect_vec();
        let mut seen = FxHashSet::default();
        while let Some(node) = open.pop() {
            if node < analysed {
                pairs.insert((cause, node));
            } else if seen.insert(node) {
                open.extend(children(node));
            }
        }
    }
    pairs
}
