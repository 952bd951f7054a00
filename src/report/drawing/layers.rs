//! Sugiyama's method: the nodes of a connected graph stand in layers, and its edges bend between them.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::geometry::{PORT, Point};

const NODE_GAP: f64 = 24.0;
const BEND_GAP: f64 = 17.0;
/// The most moves in the search for an order, and the places that one may pass. They bound the time.
const MOVES: usize = 600_000;
const SLIDE: usize = 16;

/// A node, or a place where an edge crosses a layer.
pub(super) struct Item {
    pub layer: usize,
    pub x: f64,
    /// Zero for a bend.
    pub size: Point,
    /// The items that it is joined to in the layer above, and in the layer below.
    pub joined: [Vec<usize>; 2],
}

pub(super) struct Layers {
    /// The nodes come first.
    pub items: Vec<Item>,
    /// The items of each layer, from left to right.
    pub rows: Vec<Vec<usize>>,
    /// The items along each edge.
    pub chains: Vec<Vec<usize>>,
}

/// The nodes, each given by its rank and size, in their layers and near their neighbours.
fn first_places(nodes: &[(usize, Point)], edges: &[[usize; 2]]) -> Vec<Item> {
    let item = |&(_, size)| Item { layer: 0, x: 0.0, size, joined: Default::default() };
    let mut items = nodes.iter().map(item).collect_vec();
    let mut ranks = (0..nodes.len()).into_group_map_by(|&v| nodes[v].0).into_iter().sorted().collect_vec();
    let neighbours = edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).into_group_map();
    for _ in 0..200 {
        for (_, rank) in &mut ranks {
            let mean =
                |v| neighbours[&v].iter().map(|&w| items[w].x).sum::<f64>() / neighbours[&v].len() as f64;
            rank.sort_by(|&v, &w| mean(v).total_cmp(&mean(w)));
            rank.iter()
                .enumerate()
                .for_each(|(at, &v)| items[v].x = (at as f64 + 0.5) / rank.len() as f64 - 0.5);
        }
    }
    // A wide rank is staggered over several layers. Layer 0 is left to edges that arch over the first nodes.
    let width = |v: usize| nodes[v].1.x + NODE_GAP;
    let widest = (16.0 * (0..nodes.len()).map(width).sum::<f64>().sqrt()).max(1500.0);
    let mut first = 1;
    for (_, rank) in ranks {
        let layers = (rank.iter().copied().map(width).sum::<f64>() / widest).ceil() as usize;
        rank.iter().enumerate().for_each(|(at, &v)| items[v].layer = first + at % layers);
        first += layers;
    }
    items
}

impl Layers {
    pub fn new(nodes: &[(usize, Point)], edges: &[[usize; 2]]) -> Self {
        let mut items = first_places(nodes, edges);
        let mut chains = Vec::new();
        for &[a, b] in edges {
            let [(from, start), (to, end)] = [a, b].map(|v| (items[v].layer, items[v].x));
            let between = if from == to { from - 1..from } else { from.min(to) + 1..from.max(to) };
            let layers = between.sorted_by_key(|layer| layer.abs_diff(from)).collect_vec();
            let mut chain = vec![a];
            for &layer in &layers {
                let x = start + (end - start) * chain.len() as f64 / (layers.len() + 1) as f64;
                chain.push(items.len());
                items.push(Item { layer, x, size: Point::zeros(), joined: Default::default() });
            }
            chain.push(b);
            for (&i, &j) in chain.iter().tuple_windows() {
                let downwards = items[i].layer < items[j].layer;
                items[i].joined[usize::from(downwards)].push(j);
                items[j].joined[usize::from(!downwards)].push(i);
            }
            chains.push(chain);
        }
        for node in &mut items[..nodes.len()] {
            node.size.x = node.size.x.max(PORT * node.joined[0].len().max(node.joined[1].len()) as f64 + 4.0);
        }
        let mut rows = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
        for i in (0..items.len()).sorted_by(|&i, &j| items[i].x.total_cmp(&items[j].x)) {
            rows[items[i].layer].push(i);
        }
        let mut layers = Self { items, rows, chains };
        layers.untangle();
        layers.straighten();
        layers
    }

    /// Removes crossings by annealing: an item slides along its layer, to a place drawn by its crossings there.
    fn untangle(&mut self) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut place = vec![0; self.items.len()];
        self.rows.iter().for_each(|row| row.iter().enumerate().for_each(|(at, &i)| place[i] = at));
        let (mut crossings, mut best) = (0, (0, self.rows.clone()));
        let sweeps = (MOVES / self.items.len()).clamp(1, 150);
        let rounds = (MOVES / self.items.len() / sweeps).clamp(1, 12);
        for sweep in (0..rounds).flat_map(|_| 0..sweeps) {
            let temperature = 1.2 - 1.1 * sweep as f64 / sweeps as f64;
            for (i, item) in self.items.iter().enumerate() {
                let first = place[i].saturating_sub(SLIDE);
                let row = &mut self.rows[item.layer];
                row.remove(place[i]);
                let passing = |&j: &usize| -> i64 {
                    let sides = item.joined.iter().zip(&self.items[j].joined);
                    let pairs = sides.flat_map(|(own, theirs)| own.iter().cartesian_product(theirs));
                    pairs.map(|(&own, &theirs)| place[theirs].cmp(&place[own]) as i64).sum()
                };
                let mut costs = vec![0];
                row[first..]
                    .iter()
                    .take(2 * SLIDE)
                    .for_each(|j| costs.push(costs[costs.len() - 1] + passing(j)));
                // Gumbel noise makes the least cost a draw from the Boltzmann distribution.
                let noisy =
                    costs.iter().map(|&cost| cost as f64 + temperature * (-random.random::<f64>().ln()).ln());
                let chosen = noisy.position_min_by(f64::total_cmp).unwrap_or_default();
                crossings += costs[chosen] - costs[place[i] - first];
                row.insert(first + chosen, i);
                (first..first + costs.len()).for_each(|at| place[row[at]] = at);
            }
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    /// Minimises the squared slant of the edges, long ones above all, a layer at a time.
    fn straighten(&mut self) {
        self.items.iter_mut().for_each(|item| item.x = 0.0);
        for row in (0..400).flat_map(|_| &self.rows) {
            // With each item's least distance from the first taken off, this is isotonic regression:
            // pool adjacent blocks, each of (weight, weighted target, items), while they are out of order.
            let (mut offsets, mut blocks) = (vec![0.0], Vec::<(f64, f64, usize)>::new());
            for (left, right) in row.iter().map(|&i| self.items[i].size.x).tuple_windows() {
                let gap = if left * right > 0.0 { NODE_GAP } else { BEND_GAP };
                offsets.push(offsets[offsets.len() - 1] + (left + right) / 2.0 + gap);
            }
            for (item, offset) in row.iter().map(|&i| &self.items[i]).zip(&offsets) {
                // A node without edges has a weight too.
                let mut block = (f64::EPSILON, 0.0, 1);
                for other in item.joined.iter().flatten().map(|&j| &self.items[j]) {
                    let weight = if item.size.x + other.size.x == 0.0 { 4.0 } else { 1.0 };
                    block = (block.0 + weight, block.1 + weight * (other.x - offset), 1);
                }
                while let Some(last) = blocks.pop_if(|last| last.1 / last.0 > block.1 / block.0) {
                    block = (block.0 + last.0, block.1 + last.1, block.2 + last.2);
                }
                blocks.push(block);
            }
            let starts = blocks.iter().flat_map(|block| std::iter::repeat_n(block.1 / block.0, block.2));
            itertools::izip!(row, starts, offsets)
                .for_each(|(&i, start, offset)| self.items[i].x = start + offset);
        }
    }
}
