//! Knowledge matched to the variables, and the pieces of it that bear on each pair.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::KnowledgeFault;
use super::notes::{Cited, Piece, Pieces};
use super::stated::{Claim, Knowledge, Name, Relation, Tier};
use crate::data::names::tidy;
use crate::data::{SetAside, UnknownNames};
use crate::graph::{Mark, reach};

/// The most names that the claims may hold, once wildcards are matched.
const MAX_MENTIONS: usize = 20_000_000;
/// The most pairs that may be required.
const MAX_REQUIRED: usize = 100_000;

/// Knowledge matched to numbered variables, which says why a relation is forbidden or required.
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
        let is_comment =
            |name: &Name| matches!(name, Name::Bare(own) if own.starts_with('#') && !names.contains(own));
        let hashed = knowledge
            .hashed
            .iter()
            .filter(|own| !own.causes.iter().chain(&own.effects).flatten().any(is_comment));
        for Claim { relation, causes, effects, line } in knowledge.claims.iter().chain(hashed) {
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
    pub fn forbidding_ancestry(&self, cause: usize, effect: usize) -> Option<Pieces> {
        // A path from cause to effect would complete one from above the cause to below the effect.
        let by_completion = || {
            let (above, below) = (self.along(cause, Incoming), self.along(effect, Outgoing));
            let (top, bottom) = self.denied_between(&above, &below)?;
            let (to_cause, from_effect) = (self.path(top, cause)?, self.path(effect, bottom)?);
            Some(self.pieces(&[&to_cause, &from_effect], self.denial(top, bottom)))
        };
        let outright = self.denial(cause, effect).map(|piece| Pieces(vec![piece]));
        outright.or_else(|| self.requiring(effect, cause)).or_else(by_completion).filter(|_| cause != effect)
    }

    /// The knowledge by which `cause` is no direct cause of `effect`, if it is not.
    pub fn forbidding_arrow(&self, cause: usize, effect: usize) -> Option<Pieces> {
        self.forbidding_ancestry(cause, effect).or_else(|| {
            let piece = self.arrow_denial(cause, effect).filter(|_| !self.bridged.contains(&(cause, effect)));
            Some(Pieces(vec![piece?]))
        })
    }

    /// The knowledge by which `cause` is an ancestor of `effect`, if it is.
    pub fn requiring(&self, cause: usize, effect: usize) -> Option<Pieces> {
        self.path(cause, effect).filter(|path| path.len() > 1).map(|path| self.pieces(&[&path], None))
    }

    /// The knowledge by which the two share no hidden cause, if they do not.
    pub fn forbidding_hidden_cause(&self, a: usize, b: usize) -> Option<Pieces> {
        let piece = |a, b| self.claimed(Relation::denies_hidden_causes, a, b);
        Some(Pieces(vec![piece(a, b).or_else(|| piece(b, a))?]))
    }

    /// The knowledge by which no edge joins the two, if it says so outright.
    pub fn forbidding_edge(&self, a: usize, b: usize) -> Option<Pieces> {
        Some(Pieces(vec![self.claimed(|relation| relation == Relation::NotAdjacent, a, b)?]))
    }

    /// The knowledge that states outright this mark at `at`, on an edge to `other`.
    pub(crate) fn stating(&self, at: usize, other: usize, mark: Mark) -> Option<Pieces> {
        match mark {
            Mark::Tail => self.requiring(at, other),
            Mark::Arrow => self.forbidding_ancestry(at, other),
            Mark::Circle => None,
        }
    }

    /// Each required pair, with whether an arrow or any path must join it.
    pub(super) fn required_pairs(&self) -> impl Iterator<Item = (usize, usize, Relation)> {
        let edges = self.required.raw_edges().iter();
        edges.map(|edge| (edge.source().index(), edge.target().index(), self.claims[edge.weight].relation))
    }

    /// A shortest chain of required pairs.
    pub(super) fn path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let (_, path) =
            petgraph::algo::astar(&self.required, from.into(), |node| node.index() == to, |_| 1, |_| 0)?;
        Some(path.into_iter().map(NodeIndex::index).collect())
    }

    /// The claims behind some chains of required pairs, and then what denies them.
    pub(super) fn pieces(&self, paths: &[&[usize]], denial: Option<Cited>) -> Pieces {
        let step = |(&cause, &effect): (&usize, &usize)| {
            let edge = self.required.find_edge(cause.into(), effect.into())?;
            Some(self.claim_piece(&self.claims[self.required[edge]], cause, effect))
        };
        let steps = paths.iter().flat_map(|path| path.iter().tuple_windows());
        Pieces(steps.filter_map(step).chain(denial).collect())
    }

    /// What says outright that `cause` is no ancestor of another variable.
    pub(super) fn denial(&self, cause: usize, effect: usize) -> Option<Cited> {
        match (self.tier_of[cause], self.tier_of[effect]) {
            (Some(a), Some(b)) if b < a => {
                Some((self.piece(Piece::LaterTier, cause, effect), self.tiers[a].line))
            }
            _ => self.claimed(Relation::denies_paths, cause, effect),
        }
    }

    /// What forbids the arrow from `cause` to `effect`, though not every path.
    pub(super) fn arrow_denial(&self, cause: usize, effect: usize) -> Option<Cited> {
        let (kind, tier): (fn(_, _) -> _, _) = match (self.tier_of[cause], self.tier_of[effect]) {
            _ if cause == effect => return None,
            (Some(a), Some(b)) if a == b && self.tiers[a].starred => (Piece::StarredTier, a),
            (Some(a), Some(b)) if a + 1 < b && self.tiers[a].next_only => (Piece::NextTierOnly, a),
            _ => return self.claimed(Relation::denies_arrows, cause, effect),
        };
        Some((self.piece(kind, cause, effect), self.tiers[tier].line))
    }

    fn claimed(&self, kind: fn(Relation) -> bool, cause: usize, effect: usize) -> Option<Cited> {
        let holds =
            |side: &Option<Vec<usize>>, v| side.as_ref().is_none_or(|side| side.binary_search(&v).is_ok());
        let covers = |claim: &Claim<usize>, a, b| holds(&claim.causes, a) && holds(&claim.effects, b);
        let claim = self.claims.iter().filter(|claim| kind(claim.relation)).find(|claim| {
            covers(claim, cause, effect) || claim.relation.is_mutual() && covers(claim, effect, cause)
        })?;
        Some(self.claim_piece(claim, cause, effect))
    }

    fn claim_piece(&self, claim: &Claim<usize>, cause: usize, effect: usize) -> Cited {
        let kind = match claim.relation {
            Relation::NoPath if claim.causes.is_none() => Piece::NoCauses,
            Relation::NoPath if claim.effects.is_none() => Piece::NoEffects,
            Relation::NoPath => Piece::NoPath,
            Relation::NoArrow => Piece::NoArrow,
            Relation::Path => Piece::Path,
            Relation::Arrow => Piece::Arrow,
            Relation::Randomised => Piece::Randomised,
            Relation::NoHiddenCause => Piece::NoHiddenCause,
            Relation::NotAdjacent => Piece::NotAdjacent,
        };
        (self.piece(kind, cause, effect), claim.line)
    }

    fn piece(&self, kind: fn(String, String) -> Piece, cause: usize, effect: usize) -> Piece {
        kind(self.names[cause].clone(), self.names[effect].clone())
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
            let mut denials = self.claims.iter().filter(|claim| claim.relation.denies_paths());
            denials.find_map(|claim| {
                first(claim.causes.as_deref(), above).zip(first(claim.effects.as_deref(), below))
            })
        })
    }

    /// The variable, and all that required pairs lead to from it in this direction.
    fn along(&self, start: usize, direction: Direction) -> FixedBitSet {
        let step = |v: usize| self.required.neighbors_directed(v.into(), direction).map(NodeIndex::index);
        reach(self.names.len(), [start], step)
    }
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
        if self.mentions > MAX_MENTIONS { Err(KnowledgeFault::ManyWildcards) } else { Ok(()) }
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
        if let Some(rival) = mentions.iter().find(|other| other.1 == rank && other.2.number != tier.number) {
            let name = || names[variable].clone();
            let pieces = [tier, rival.2].map(|tier| (Piece::InTier(name(), tier.number), tier.line));
            return Err(KnowledgeFault::TwoTiers(name(), Pieces(pieces.into())));
        }
        tiers.entry(tier.number).and_modify(|tier| tier.members.push(variable));
    }
    tiers.retain(|_, tier| !tier.members.is_empty());
    // As in Tetrad, the next tier is that of the next number, even if it is empty.
    let before_last = tiers.values().rev().skip(1).filter(|tier| tier.next_only);
    for number in before_last.map(|tier| tier.number + 1).collect_vec() {
        tiers.entry(number).or_insert(Tier {
            number,
            members: Vec::new(),
            starred: false,
            next_only: false,
            line: None,
        });
    }
    Ok(tiers.into_values().collect())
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
            return Err(KnowledgeFault::ManyPairs(MAX_REQUIRED));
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
    let ends = |cause: usize| {
        let hidden = children(cause).filter(|&child| child >= analysed);
        let reached = reach(required.node_count(), hidden, |v| children(v).filter(move |_| v >= analysed));
        reached.into_ones().take_while(|&v| v < analysed).map(move |effect| (cause, effect))
    };
    (0..analysed).flat_map(ends).collect()
}
