//! What experiments must achieve, a set of them under construction, and the check of one against the other.

use crate::data::counting::cells;
use crate::experiment::Error;

const MAX_EXPERIMENTS: usize = 500_000;
const MAX_DESIGN_CELLS: usize = 50_000_000;

/// Cells of a design that are no level. Both leave the variable free, but only the first may yet change.
pub(crate) const UNDECIDED: u16 = u16::MAX;
pub(crate) const FREE: u16 = u16::MAX - 1;

/// For each wanted value of `set`, some experiment must set that value and leave `free` alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    pub set: Vec<usize>,
    pub free: Vec<usize>,
    /// The indices of the wanted values, if they are not all wanted.
    pub only: Option<Vec<usize>>,
    pub aim: Aim,
    /// The variables that the aim is about, in words.
    pub subject: String,
}

/// What a need is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aim {
    Causes,
    Confounder,
    Baseline,
    Table,
}

impl Need {
    /// For each value of `set`, whether it is wanted.
    pub(crate) fn wanted(&self, sizes: &[usize]) -> Vec<bool> {
        let mut wanted = vec![self.only.is_none(); cells(sizes, &self.set)];
        self.only.iter().flatten().for_each(|&value| wanted[value] = true);
        wanted
    }
}

/// Experiments, variable by variable. A variable with one level in `sizes` stands for a randomised one.
#[derive(Clone)]
pub(crate) struct Design {
    pub columns: Vec<Vec<u16>>,
    /// How many variables each experiment sets.
    pub targets: Vec<usize>,
}

impl Design {
    pub fn new(nodes: usize) -> Self {
        Self { columns: vec![Vec::new(); nodes], targets: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Refuses a design of this size.
    pub fn check_size(experiments: f64, nodes: usize) -> Result<(), Error> {
        let most = MAX_EXPERIMENTS.min(MAX_DESIGN_CELLS / nodes);
        if experiments <= most as f64 { Ok(()) } else { Err(Error::LargePlan(most)) }
    }

    /// Grows or shrinks to this many experiments. New ones are undecided.
    pub fn resize(&mut self, experiments: usize) -> Result<(), Error> {
        Self::check_size(experiments as f64, self.columns.len())?;
        self.columns.iter_mut().for_each(|column| column.resize(experiments, UNDECIDED));
        self.targets.resize(experiments, 0);
        Ok(())
    }

    pub fn put(&mut self, experiment: usize, v: usize, cell: u16) {
        let old = std::mem::replace(&mut self.columns[v][experiment], cell);
        self.targets[experiment] =
            self.targets[experiment] + usize::from(cell < FREE) - usize::from(old < FREE);
    }

    /// The first experiment to meet each wanted value, or `None` if some value is never met.
    /// This shares nothing with the constructions, and so verifies them.
    pub fn serving(&self, need: &Need, sizes: &[usize]) -> Option<Vec<usize>> {
        let mut wanted = need.wanted(sizes);
        let total = wanted.iter().filter(|&&wanted| wanted).count();
        let mut found = Vec::with_capacity(total);
        // A stretch at a time and without branches, as random covers check long designs very often.
        const STRETCH: usize = 256;
        for start in (0..self.len()).step_by(STRETCH) {
            let (mut values, mut fits) = ([0u32; STRETCH], [true; STRETCH]);
            for &v in &need.free {
                fits.iter_mut()
                    .zip(&self.columns[v][start..])
                    .for_each(|(fits, &cell)| *fits &= cell >= FREE);
            }
            for &v in &need.set {
                for ((value, fits), &cell) in values.iter_mut().zip(&mut fits).zip(&self.columns[v][start..])
                {
                    *value = value.wrapping_mul(sizes[v] as u32).wrapping_add(cell.into());
                    *fits &= cell < FREE;
                }
            }
            let fitting =
                (start..self.len()).zip(values).zip(fits).filter(|(_, fits)| *fits).map(|(cell, _)| cell);
            found.extend(
                fitting.filter(|&(_, value)| std::mem::take(&mut wanted[value as usize])).map(|(at, _)| at),
            );
            if found.len() == total {
                break;
            }
        }
        (found.len() == total).then_some(found)
    }
}
