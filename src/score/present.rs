//! The evidence for the present of some series, given their past. Each row is then counted once, and not again as the
//! past of the next.

use std::sync::Arc;

use super::cached::SetScores;
use super::family::{FamilyScore, Member, Scores};
use crate::graph::Window;

struct Present<'a> {
    sets: SetScores<'a>,
    window: &'a Window,
}

impl<'a> Scores<'a> {
    /// `self` must tie on equivalent graphs.
    pub fn of_present(self, window: &'a Window) -> Self {
        Self { families: Arc::new(Present { sets: self.sets.clone(), window }), sets: self.sets }
    }
}

impl FamilyScore for Present<'_> {
    fn family(&self, child: usize, parents: &[usize]) -> f64 {
        if self.window.lag(child) == 0 { self.sets.family(child, parents) } else { 0.0 }
    }

    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Option<Vec<f64>> {
        (self.window.lag(child) == 0).then(|| self.sets.with_each(child, parents, candidates))?
    }

    fn is_cheap(&self) -> bool {
        self.sets.is_cheap()
    }

    fn district(&self, members: &[Member]) -> f64 {
        let is_present = |member: &Member| u32::from(self.window.lag(member.variable) == 0);
        match members.iter().rev().fold(0, |mask, member| mask << 1 | is_present(member)) {
            0 => 0.0,
            present => self.sets.of_heads(members, present),
        }
    }

    fn pair(&self, members: &[Member; 2]) -> f64 {
        if self.window.is_current(members[0].variable, members[1].variable) {
            self.sets.pair(members)
        } else {
            0.0
        }
    }

    fn with_hidden<'a>(&'a self, filled: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        Some(Arc::new(Present { sets: filled, window: self.window }))
    }
}
