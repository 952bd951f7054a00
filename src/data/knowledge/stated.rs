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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Path,
    NoPath,
    Arrow,
    NoArrow,
}

impl Relation {
    pub fn is_required(self) -> bool {
        matches!(self, Self::Path | Self::Arrow)
    }
}

impl Knowledge {
    /// Whether nothing is stated.
    pub fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.tiers.iter().all(|tier| tier.members.is_empty())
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

    fn with_claim(mut self, relation: Relation, cause: Option<String>, effect: Option<String>) -> Self {
        let side = |name: Option<String>| name.map(|name| vec![Name::Bare(name)]);
        self.claims.push(Claim { relation, causes: side(cause), effects: side(effect), line: None });
        self
    }
}
