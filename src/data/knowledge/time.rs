//! Knowledge about series. What it says of one step holds at every step.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::stated::{Claim, Knowledge, Name, Relation, Tier};
use super::{Constraints, KnowledgeError};
use crate::data::SetAside;
use crate::graph::{Window, series_and_lag};

impl Knowledge {
    fn mentions(&self) -> impl Iterator<Item = &String> {
        let sides = self.claims.iter().flat_map(|claim| claim.causes.iter().chain(&claim.effects).flatten());
        let names = self.tiers.iter().flat_map(|tier| &tier.members).chain(sides);
        names.map(|(Name::Bare(name) | Name::Quoted(name))| name)
    }

    /// The furthest past that it names.
    pub(crate) fn deepest_lag(&self) -> usize {
        self.mentions().map(|name| series_and_lag(name).1).max().unwrap_or(0)
    }

    /// The same knowledge, said of each step of the window.
    ///
    /// Between two plain names, a denial holds at every lag, and a requirement at the `best_lag` of the two series.
    /// Neither speaks of a series' own past.
    pub(crate) fn at_every_step(
        &self,
        window: &Window,
        set_aside: &[SetAside],
        best_lag: impl Fn(usize, usize) -> usize,
    ) -> Result<Self, KnowledgeError> {
        // A wildcard stands for series, and not for their past.
        let (all, mentioned) = (window.names(), self.mentions().collect::<BTreeSet<_>>());
        let nodes =
            (0..all.len()).filter(|&v| window.lag(v) == 0 || mentioned.contains(&all[v])).collect_vec();
        let grounds = self.grounds(&nodes.iter().map(|&v| all[v].clone()).collect_vec(), set_aside)?;
        let side = |side: &Option<Vec<usize>>| match side {
            Some(named) => named.iter().filter_map(|&at| nodes.get(at).copied()).collect_vec(),
            None => window.slice(0).collect(),
        };
        let mut causes = BTreeMap::<_, BTreeSet<usize>>::new();
        for claim in grounds.claims.iter().chain(&Tier::claims(&grounds.tiers)) {
            let relations = match claim.relation {
                Relation::Randomised => vec![Relation::NoPath, Relation::NoHiddenCause],
                relation => vec![relation],
            };
            for (relation, a, b) in itertools::iproduct!(relations, side(&claim.causes), side(&claim.effects))
            {
                let [from, to] = [a, b].map(|v| window.of_series(window.series(v)));
                let pairs = match window.lag(a) + window.lag(b) {
                    1.. => window.copies(a, b).collect_vec(),
                    _ if a == b && relation != Relation::NoHiddenCause => Vec::new(),
                    _ if relation.is_required() => {
                        window.copies(from[best_lag(window.series(a), window.series(b))], b).collect()
                    }
                    _ => from
                        .iter()
                        .copied()
                        .cartesian_product(to.iter().copied())
                        .filter(|(a, b)| a != b)
                        .collect(),
                };
                for (cause, effect) in pairs {
                    causes.entry((relation, effect, claim.line)).or_default().insert(cause);
                }
            }
        }
        let name = |v: usize| Name::Quoted(all[v].clone());
        let claim = |((relation, effect, line), causes): (_, BTreeSet<usize>)| Claim {
            relation,
            causes: Some(causes.into_iter().map(name).collect()),
            effects: Some(vec![name(effect)]),
            line,
        };
        Ok(Self {
            tiers: Vec::new(),
            hashed: Vec::new(),
            claims: causes.into_iter().map(claim).collect(),
            file: self.file.clone(),
        })
    }

    /// What knowledge [about each step](Self::at_every_step) means, given that nothing causes its past.
    pub(crate) fn resolve_in_time(&self, window: &Window) -> Result<Constraints, KnowledgeError> {
        let tier = |(number, lag): (u32, usize)| {
            let members = window.slice(lag).map(|v| Name::Quoted(window.names()[v].clone())).collect();
            Tier { number, members, starred: false, next_only: false, line: None }
        };
        let tiers = (1..).zip((0..=window.depth()).rev()).map(tier).collect();
        let known = Self { tiers, ..self.clone() }.resolve(window.names(), &[])?;
        Ok(Constraints { window: Some(window.clone()), ..known })
    }
}
