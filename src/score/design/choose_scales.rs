//! Chooses the scales on which columns predict their neighbours best. A histogram cannot tell: a skewed cause may
//! act through its recorded value, or through its logarithm.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::score::encoded::Encoded;
use crate::score::moments::Moments;

const MOST_SWEEPS: usize = 4;

/// One column's regression on its neighbours, on any of their scales.
struct Local {
    /// The column and then its neighbours, each with the place of its first scale among the moments.
    members: Vec<(usize, usize)>,
    moments: Moments,
}

impl Local {
    fn gain(&self, choice: &[usize]) -> f64 {
        let mut places = self.members.iter().map(|&(v, first)| first + choice[v]);
        let response = places.next().unwrap_or(0);
        self.moments.rows * self.moments.regression(response, places).information()
    }
}

/// For each column, which of its `options` to use. Those come in one order: ranks, recorded, logarithmic.
///
/// Precise relations are straight only if all their columns change scale at once. So each connected group
/// climbs from all three, one column at a time.
pub fn choose_scales(options: &[Vec<Encoded>], neighbours: &[Vec<usize>]) -> Vec<usize> {
    let local = |v: usize| {
        let members = [v].into_iter().chain(neighbours[v].iter().copied());
        let columns = members.clone().flat_map(|u| &options[u]).collect_vec();
        let placed = members.scan(0, |next, u| Some((u, std::mem::replace(next, *next + options[u].len()))));
        Local { members: placed.collect(), moments: Moments::of_complete(&columns) }
    };
    let locals: Vec<Local> = (0..options.len()).into_par_iter().map(local).collect();
    let (mut touched, mut groups) = (vec![Vec::new(); options.len()], UnionFind::new(options.len()));
    for (v, local) in locals.iter().enumerate() {
        for &(u, _) in &local.members {
            touched[u].push(local);
            groups.union(u, v);
        }
    }
    let climb = |start: usize| {
        let mut choice = options.iter().map(|own| start.min(own.len() - 1)).collect_vec();
        for _ in 0..MOST_SWEEPS {
            let before = choice.clone();
            for v in (0..options.len()).filter(|&v| options[v].len() > 1) {
                let gain = |option: usize| {
                    choice[v] = option;
                    (touched[v].iter().map(|local| local.gain(&choice)).sum::<f64>(), option)
                };
                let best = (0..options[v].len()).rev().map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
                choice[v] = best.map_or(0, |best| best.1);
            }
            if choice == before {
                break;
            }
        }
        let mut gains = vec![0.0; options.len()];
        locals.iter().enumerate().for_each(|(v, local)| gains[groups.find(v)] += local.gain(&choice));
        (choice, gains)
    };
    let climbs: Vec<_> = (0..3).into_par_iter().map(climb).collect();
    let best = |v: usize| {
        let group = groups.find(v);
        climbs.iter().rev().max_by(|a, b| a.1[group].total_cmp(&b.1[group])).map_or(0, |best| best.0[v])
    };
    (0..options.len()).map(best).collect()
}
