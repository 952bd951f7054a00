//! Counting rows that stay elsewhere, in as few round trips as possible.
//!
//! A search asks for many small, overlapping sets. So each set is widened by the variables that it has most
//! often been asked for with, the wider table is kept, and later sets within it are summed from it. Threads
//! that are waiting share one trip.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::data::counting::{Counter, Counts, DENSE_CELLS, cells, sum_out};

/// A set is widened up to this many cells.
const WIDE_CELLS: usize = DENSE_CELLS;
/// The cells of all kept tables: 64 MB.
const KEPT_CELLS: usize = 1 << 24;
/// The most tables of one trip, which bounds the size of the reply.
const TRIP_TABLES: usize = 32;

/// Counts through `fetch`, which returns the whole table's [`Counts`] for each set that it is given.
///
/// If `fetch` returns `None`, the counts are meaningless: the caller must stop the run and discard its result.
pub struct Remote<F> {
    levels: Vec<usize>,
    rows: usize,
    fetch: F,
    state: Mutex<State>,
    /// Held by the thread that is on a trip.
    trip: Mutex<()>,
}

struct Joint {
    set: Vec<usize>,
    /// The set's members modulo 128, to rule it out quickly.
    mask: u128,
    counts: Counts,
}

type Reply = Arc<OnceLock<Option<Arc<Joint>>>>;

#[derive(Default)]
struct State {
    /// The most recently used last.
    kept: Vec<Arc<Joint>>,
    waiting: Vec<(Vec<usize>, Reply)>,
    /// For each variable, how often each other has been in a set with it.
    company: Vec<FxHashMap<usize, u32>>,
}

impl State {
    fn find(&mut self, set: &[usize]) -> Option<Arc<Joint>> {
        let wanted = mask(set);
        let at =
            self.kept.iter().rposition(|joint| joint.mask & wanted == wanted && covers(&joint.set, set))?;
        self.kept[at..].rotate_left(1);
        self.kept.last().cloned()
    }

    fn keep(&mut self, joints: impl Iterator<Item = Arc<Joint>>) {
        self.kept.extend(joints);
        let mut cells = 0;
        let fits = |joint: &&Arc<Joint>| {
            cells += joint.counts.cells().len();
            cells <= KEPT_CELLS
        };
        let stale = self.kept.len() - self.kept.iter().rev().take_while(fits).count();
        self.kept.drain(..stale);
    }

    fn widen(&self, set: &[usize], levels: &[usize]) -> Vec<usize> {
        let closeness = |v: &usize| {
            let together =
                set.iter().map(|member| f64::from(*self.company[*member].get(v).unwrap_or(&0)).sqrt());
            // Before any company is known, neighbours by position are what a scan of all pairs asks for next.
            (Reverse(together.sum::<f64>().to_bits()), set.iter().map(|member| v.wrapping_sub(*member)).min())
        };
        let mut wide = set.to_vec();
        for v in (0..levels.len()).filter(|v| !set.contains(v)).sorted_by_cached_key(closeness) {
            if cells(levels, &wide).saturating_mul(levels[v]) > WIDE_CELLS {
                break;
            }
            wide.push(v);
        }
        wide.into_iter().sorted().collect()
    }
}

fn mask(set: &[usize]) -> u128 {
    set.iter().fold(0, |mask, v| mask | 1 << (v % 128))
}

fn covers(wide: &[usize], set: &[usize]) -> bool {
    set.iter().all(|v| wide.contains(v))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<F: Fn(Vec<Vec<usize>>) -> Option<Vec<Counts>> + Send + Sync> Remote<F> {
    /// For a table of `rows` rows whose variables have these numbers of levels.
    pub fn new(levels: Vec<usize>, rows: usize, fetch: F) -> Self {
        let state = State { company: vec![FxHashMap::default(); levels.len()], ..State::default() };
        Self { levels, rows, fetch, state: state.into(), trip: Mutex::default() }
    }

    fn joint(&self, set: &[usize]) -> Option<Arc<Joint>> {
        let mut state = lock(&self.state);
        for (&a, &b) in set.iter().cartesian_product(set).filter(|_| set.len() > 2) {
            *state.company[a].entry(b).or_default() += 1;
        }
        if let Some(joint) = state.find(set) {
            return Some(joint);
        }
        let reply = Reply::default();
        state.waiting.push((set.to_vec(), Arc::clone(&reply)));
        drop(state);
        while reply.get().is_none() {
            let _trip = lock(&self.trip);
            if reply.get().is_none() {
                self.travel();
            }
        }
        reply.get().cloned().flatten()
    }

    /// Fetches what the waiting threads need.
    fn travel(&self) {
        let mut state = lock(&self.state);
        let (mut sets, mut replies) = (Vec::<Vec<usize>>::new(), Vec::new());
        while let Some((set, reply)) = state.waiting.pop() {
            let is_summable = |wide: &&Vec<usize>| cells(&self.levels, wide) <= DENSE_CELLS;
            if let Some(joint) = state.find(&set) {
                reply.get_or_init(|| Some(joint));
            } else if let Some(at) = sets.iter().position(|wide| is_summable(&wide) && covers(wide, &set)) {
                replies.push((reply, at));
            } else {
                replies.push((reply, sets.len()));
                sets.push(state.widen(&set, &self.levels));
            }
            if sets.len() == TRIP_TABLES {
                break;
            }
        }
        drop(state);
        let fetched = if sets.is_empty() { None } else { (self.fetch)(sets.clone()) };
        let joint = |(set, counts): (Vec<usize>, _)| Arc::new(Joint { mask: mask(&set), set, counts });
        let joints = sets.into_iter().zip(fetched.unwrap_or_default()).map(joint).collect_vec();
        replies.into_iter().for_each(|(reply, at)| drop(reply.set(joints.get(at).cloned())));
        let summable = joints.into_iter().filter(|joint| cells(&self.levels, &joint.set) <= DENSE_CELLS);
        lock(&self.state).keep(summable);
    }

    /// Sums a histogram over its variables outside `set`, the slowest changing first.
    fn margin(&self, joint: &Joint, set: &[usize]) -> Vec<u32> {
        let mut counts = joint.counts.cells().to_vec();
        for (at, &v) in joint.set.iter().enumerate().filter(|(_, v)| !set.contains(v)) {
            counts = sum_out(&counts, self.levels[v], cells(&self.levels, &joint.set[at + 1..]));
        }
        counts
    }
}

impl<F: Fn(Vec<Vec<usize>>) -> Option<Vec<Counts>> + Send + Sync> Counter for Remote<F> {
    fn levels(&self) -> &[usize] {
        &self.levels
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn with_counts<T>(&self, set: &[usize], read: impl FnOnce(&[u32]) -> T) -> T {
        read(&self.joint(set).map_or_else(|| vec![self.rows as u32], |joint| self.margin(&joint, set)))
    }
}
