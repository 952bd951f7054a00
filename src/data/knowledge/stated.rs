//! Knowledge as the user states it, by name.

/// What is known about the variables before the data are seen, by their names.
///
/// A `*` in a name matches any characters, unless a variable has exactly that name.
///
/// ```
/// use bccd::data::Knowledge;
///
/// let names = ["age", "dose", "lab"].map(String::from);
/// let knowledge = Knowledge::default().nothing_causes("age").causes("dose", "lab");
/// let constraints = knowledge.resolve(&names, &[])?;
/// assert!(constraints.non_ancestors[0].contains(2));
/// assert_eq!(constraints.required_ancestry, [(1, 2)]);
/// # Ok::<(), bccd::data::KnowledgeError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    pub(super) tiers: Vec<Tier<Name>>,
    pub(super) claims: Vec<Claim<Name>>,
    /// What lines that start with `#` claim, if that is the start of a variable's name and not of a comment.
    pub(super) hashed: Vec<Claim<Name>>,
    pub(super) file: Option<String>,
}

/// A name as the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Name {
    /// In quotes, so that a `*` is only a character.
    Quoted(String),
    Bare(String),
}

/// Variables that nothing in a later tier causes.
#[derive(Clone, Debug)]
pub(super) struct Tier<V> {
    pub number: u32,
    pub members: Vec<V>,
    /// No arrow joins two members.
    pub starred: bool,
    /// No arrow from a member skips the next tier.
    pub next_only: bool,
    pub line: Option<usize>,
}

/// A relation that holds from each of `causes` to each of `effects`. `None` stands for every variable.
#[derive(Clone, Debug)]
pub(super) struct Claim<V> {
    pub relation: Relation,
    pub causes: Option<Vec<V>>,
    pub effects: Option<Vec<V>>,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Path,
    NoPath,
    Arrow,
    NoArrow,
    /// Nothing causes the effects, be it hidden or not.
    Randomised,
    NoHiddenCause,
    NotAdjacent,
}

impl<V: Clone> Tier<V> {
    /// What some tiers, which are in order, say.
    pub fn claims(tiers: &[Self]) -> Vec<Claim<V>> {
        let mut claims = Vec::new();
        for (at, tier) in tiers.iter().enumerate() {
            let members = |tiers: &[Self]| tiers.iter().flat_map(|tier| tier.members.clone()).collect();
            let skipping = tiers.get(at + 2..).filter(|_| tier.next_only).unwrap_or_default();
            let own = &tiers[at..at + usize::from(tier.starred)];
            for (relation, effects) in
                [(Relation::NoPath, &tiers[..at]), (Relation::NoArrow, skipping), (Relation::NoArrow, own)]
            {
                let (causes, effects) = (Some(tier.members.clone()), Some(members(effects)));
                claims.push(Claim { relation, causes, effects, line: tier.line });
            }
        }
        claims
    }
}

impl Relation {
    pub fn is_required(self) -> bool {
        matches!(self, Self::Path | Self::Arrow)
    }

    pub fn denies_paths(self) -> bool {
        matches!(self, Self::NoPath | Self::Randomised)
    }

    pub fn denies_arrows(self) -> bool {
        matches!(self, Self::NoArrow | Self::NotAdjacent)
    }

    pub fn denies_hidden_causes(self) -> bool {
        self == Self::Randomised || self.is_mutual()
    }

    /// Whether it holds from the effects to the causes too.
    pub fn is_mutual(self) -> bool {
        matches!(self, Self::NoHiddenCause | Self::NotAdjacent)
    }
}

impl Knowledge {
    /// Whether nothing is stated.
    pub fn is_empty(&self) -> bool {
        self.claims.is_empty()
            && self.hashed.is_empty()
            && self.tiers.iter().all(|tier| tier.members.is_empty())
    }

    /// Adds a tier after all the others: its members cause nothing in an earlier one.
    pub fn tier(mut self, members: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let number = self.tiers.iter().map(|tier| tier.number).max().map_or(1, |last| last.saturating_add(1));
        let members = members.into_iter().map(|name| Name::Bare(name.into())).collect();
        self.tiers.push(Tier { number, members, starred: false, next_only: false, line: None });
        self
    }

    /// Requires a directed path from `cause` to `effect`.
    pub fn causes(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::Path, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids every directed path from `cause` to `effect`.
    pub fn does_not_cause(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids every directed path from another variable to `effect`.
    pub fn nothing_causes(self, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, None, Some(effect.into()))
    }

    /// Forbids every directed path from `cause` to another variable.
    pub fn causes_nothing(self, cause: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, Some(cause.into()), None)
    }

    /// Requires the arrow from `cause` to `effect`.
    pub fn require_direct(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::Arrow, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids the arrow from `cause` to `effect`, but no longer path.
    pub fn forbid_direct(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoArrow, Some(cause.into()), Some(effect.into()))
    }

    /// Says that chance alone set this variable: nothing causes it, hidden or not.
    pub fn randomised(self, variable: impl Into<String>) -> Self {
        self.with_claim(Relation::Randomised, None, Some(variable.into()))
    }

    /// Forbids a hidden cause of both, and every chain of hidden causes that no adjustment could block.
    pub fn no_hidden_cause(self, a: impl Into<String>, b: impl Into<String>) -> Self {
        self.with_claim(Relation::NoHiddenCause, Some(a.into()), Some(b.into()))
    }

    /// Forbids every edge between the two: some set of the other variables makes them independent.
    pub fn not_adjacent(self, a: impl Into<String>, b: impl Into<String>) -> Self {
        self.with_claim(Relation::NotAdjacent, Some(a.into()), Some(b.into()))
    }

    /// All of it as claims. The tiers must be in order and free of wildcards, as those of a stored result are.
    pub(super) fn into_claims(self) -> impl Iterator<Item = Claim<Name>> {
        self.claims.into_iter().chain(Tier::claims(&self.tiers))
    }

    fn with_claim(mut self, relation: Relation, cause: Option<String>, effect: Option<String>) -> Self {
        let side = |name: Option<String>| name.map(|name| vec![Name::Bare(name)]);
        self.claims.push(Claim { relation, causes: side(cause), effects: side(effect), line: None });
        self
    }
}
