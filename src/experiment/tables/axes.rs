//! The joint values of some discrete variables: the axes of a table.

use serde::{Deserialize, Serialize};

use crate::data::Variable;

/// A variable at one of its levels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("{variable} = {level}")]
pub struct Assignment {
    /// The variable's name.
    pub variable: String,
    /// The level, or the number.
    pub level: String,
}

impl Variable {
    pub(crate) fn at(&self, level: usize) -> Assignment {
        Assignment { variable: self.name.clone(), level: self.levels[level].clone() }
    }

    /// At a number, or at the level with this position.
    pub(crate) fn taking(&self, cell: f64) -> Assignment {
        if self.is_continuous() {
            Assignment { variable: self.name.clone(), level: cell.to_string() }
        } else {
            self.at(cell as usize)
        }
    }
}

pub(crate) fn sizes(variables: &[Variable]) -> Vec<usize> {
    variables.iter().map(|variable| variable.levels.len()).collect()
}

pub(crate) fn names(variables: &[Variable], nodes: &[usize]) -> Vec<String> {
    nodes.iter().map(|&v| variables[v].name.clone()).collect()
}

/// The levels of the joint value with this index, the last node changing fastest.
pub(crate) fn digits(sizes: &[usize], nodes: &[usize], mut index: usize) -> Vec<usize> {
    let mut levels = vec![0; nodes.len()];
    for (level, &v) in levels.iter_mut().zip(nodes).rev() {
        (index, *level) = (index / sizes[v], index % sizes[v]);
    }
    levels
}

/// The same in words.
pub(crate) fn assignments(variables: &[Variable], nodes: &[usize], index: usize) -> Vec<Assignment> {
    nodes
        .iter()
        .zip(digits(&sizes(variables), nodes, index))
        .map(|(&v, level)| variables[v].at(level))
        .collect()
}
