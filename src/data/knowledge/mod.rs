//! Background knowledge: what the user states by name, and the constraints that follow for the variables.

mod closure;
mod constraints;
mod error;
mod grounds;
mod notes;
mod orientation;
mod parse;
mod stated;
mod time;
mod witness;
mod write;

use std::path::Path;

use super::SetAside;
pub use constraints::{Constraints, Partners};
pub use error::{KnowledgeError, KnowledgeFault, KnowledgeSyntax};
pub use grounds::Grounds;
pub use notes::Pieces;
pub use orientation::shared_marks;
pub(crate) use orientation::{MagSearch, find_mag};
use stated::Claim;
pub use stated::Knowledge;

/// The largest knowledge file.
const MAX_MEGABYTES: u64 = 32;

impl Knowledge {
    /// Parses Tetrad's knowledge file, in which any line may also be a sentence such as `A causes B`.
    pub fn parse(text: &str) -> Result<Self, KnowledgeError> {
        parse::parse(text).map_err(|fault| KnowledgeError { file: None, fault })
    }

    /// Reads a knowledge file.
    pub fn read(path: &Path) -> Result<Self, KnowledgeError> {
        let file = Some(path.display().to_string());
        let text = crate::file::read_text(path, MAX_MEGABYTES).map_err(KnowledgeFault::Io);
        match text.and_then(|text| parse::parse(&text)) {
            Ok(knowledge) => Ok(Self { file, ..knowledge }),
            Err(fault) => Err(KnowledgeError { file, fault }),
        }
    }

    /// This knowledge together with what a result stores, whose tiers stand beside these and not after them.
    pub(crate) fn beside(mut self, stored: Self) -> Self {
        // A stored line's number would be taken for one of this file.
        self.claims.extend(stored.into_claims().map(|claim| Claim { line: None, ..claim }));
        self
    }

    /// Checks the knowledge against the variables, and numbers them in the order of `names`.
    ///
    /// The knowledge may also speak of columns that were set aside; what follows through them is kept.
    pub fn resolve(&self, names: &[String], set_aside: &[SetAside]) -> Result<Constraints, KnowledgeError> {
        closure::constraints(&self.grounds(names, set_aside)?).map_err(|fault| self.error(fault))
    }

    /// Matches the names as [`resolve`](Self::resolve) does, to look up the knowledge about any pair.
    pub fn grounds(&self, names: &[String], set_aside: &[SetAside]) -> Result<Grounds, KnowledgeError> {
        Grounds::new(self, names, set_aside).map_err(|fault| self.error(fault))
    }

    /// A knowledge file, sorted and free of wildcards, that resolves as this knowledge does for the same
    /// `names` and `set_aside`, whatever their order.
    pub fn to_text(&self, names: &[String], set_aside: &[SetAside]) -> Result<String, KnowledgeError> {
        Ok(write::canonical(&self.grounds(names, set_aside)?))
    }

    fn error(&self, fault: KnowledgeFault) -> KnowledgeError {
        KnowledgeError { file: self.file.clone(), fault }
    }
}
