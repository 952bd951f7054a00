//! A layout in layers (Sugiyama's method), with edges that bend between the nodes.
//!
//! The dagre crate assigns the layers and a first order. Its own order leaves crossings that a reader
//! sees how to remove, and its coordinates zigzag, so both are then improved here.

use dagre::graph::Graph;
use dagre::{EdgeLabel, NodeLabel};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::geometry::{PORT, Placement, Point, Rectangle, STUB, trace};
use super::layout::Part;

const NODE_GAP: f64 = 24.0;
const BEND_GAP: f64 = 17.0;
const LAYER_GAP: f64 = 52.0;
/// The most extra control points that hold an edge straight through a layer.
const STIFFEST: usize = 4;

/// A node, or a place where an edge crosses a layer.
struct Item {
    layer: usize,
    x: f64,
    /// Zero for a bend.
    size: Point,
    /// The items that it is joined to in the layer above, and in the layer below.
    joined: [Vec<usize>; 2],
}

struct Layers {
    /// The part's nodes come first.
    items: Vec<Item>,
    /// The items of each layer, from left to right.
    rows: Vec<Vec<usize>>,
    /// The items along each edge.
    chains: Vec<Vec<usize>>,
}

pub(super) fn place(part: &Part) -> Placement {
    let mut layers = Layers::new(part);
    layers.untangle();
    layers.straighten();
    layers.placement(part.sizes.len())
}

/// The centres of the nodes according to dagre.
fn first_layout(part: &Part) -> Vec<Point> {
    let mut graph = Graph::<NodeLabel, EdgeLabel>::new();
    let unit = || Some(NodeLabel { width: 1.0, height: 1.0, ..NodeLabel::default() });
    for v in 0..part.sizes.len() {
        graph.set_node(v.to_string(), unit());
    }
    for (i, edge) in part.edges.iter().enumerate() {
        let [upper, lower] = edge.nodes.map(|v| v.to_string());
        if edge.level {
            // A node for the hidden cause draws both ends into one layer, if their other edges allow it.
            let hidden = format!("hidden {i}");
            graph.set_node(hidden.clone(), unit());
            graph.set_edge(hidden.clone(), upper, Some(EdgeLabel::default()), None);
            graph.set_edge(hidden, lower, Some(EdgeLabel::default()), None);
        } else {
            graph.set_edge(upper, lower, Some(EdgeLabel { weight: 2, ..EdgeLabel::default() }), None);
        }
    }
    dagre::layout(&mut graph, None);
    let centre = |v: usize| graph.node(&v.to_string()).and_then(|node| Some(Point::new(node.x?, node.y?)));
    (0..part.sizes.len()).map(|v| centre(v).unwrap_or_default()).collect()
}

impl Layers {
    fn new(part: &Part) -> Self {
        let centres = first_layout(part);
        let heights = centres.iter().map(|at| at.y).sorted_by(f64::total_cmp).dedup().collect_vec();
        // Layer 0 is left to edges that arch over the first layer of nodes.
        let item = |(at, &size): (&Point, &Point)| Item {
            layer: 1 + heights.partition_point(|&y| y < at.y),
            x: at.x,
            size,
            joined: Default::default(),
        };
        let mut items = centres.iter().zip(&part.sizes).map(item).collect_vec();
        let mut chains = Vec::new();
        for edge in &part.edges {
            let [(from, start), (to, end)] = edge.nodes.map(|v| (items[v].layer, items[v].x));
            let between = if from == to { from - 1..from } else { from.min(to) + 1..from.max(to) };
            let layers = between.sorted_by_key(|layer| layer.abs_diff(from)).collect_vec();
            let mut chain = vec![edge.nodes[0]];
            for &layer in &layers {
                let x = start + (end - start) * chain.len() as f64 / (layers.len() + 1) as f64;
                chain.push(items.len());
                items.push(Item { layer, x, size: Point::zeros(), joined: Default::default() });
            }
            chain.push(edge.nodes[1]);
            for (&i, &j) in chain.iter().tuple_windows() {
                let downwards = items[i].layer < items[j].layer;
                items[i].joined[usize::from(downwards)].push(j);
                items[j].joined[usize::from(!downwards)].push(i);
            }
            chains.push(chain);
        }
        for node in &mut items[..part.sizes.len()] {
            node.size.x = node.size.x.max(PORT * node.joined[0].len().max(node.joined[1].len()) as f64 + 4.0);
        }
        let mut rows = vec![Vec::new(); heights.len() + 1];
        for i in (0..items.len()).sorted_by(|&i, &j| items[i].x.total_cmp(&items[j].x)) {
            rows[items[i].layer].push(i);
        }
        Self { items, rows, chains }
    }

    /// Removes crossings by annealing: an item slides along its layer, to a place drawn by its crossings there.
    fn untangle(&mut self) {
        const ROUNDS: usize = 6;
        const SWEEPS: usize = 150;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut place = vec![0; self.items.len()];
        self.rows.iter().for_each(|row| row.iter().enumerate().for_each(|(at, &i)| place[i] = at));
        let (mut crossings, mut best) = (0, (0, self.rows.clone()));
        for sweep in (0..ROUNDS).flat_map(|_| 0..SWEEPS) {
            let temperature = 0.65 - 0.55 * sweep as f64 / SWEEPS as f64;
            for (i, item) in self.items.iter().enumerate() {
                let row = &mut self.rows[item.layer];
                row.remove(place[i]);
                let passing = |&j: &usize| -> i64 {
                    let pairs = item
                        .joined
                        .iter()
                        .zip(&self.items[j].joined)
                        .flat_map(|(own, theirs)| own.iter().cartesian_product(theirs));
                    pairs.map(|(&own, &theirs)| place[theirs].cmp(&place[own]) as i64).sum()
                };
                let mut costs = vec![0];
                row.iter().for_each(|j| costs.push(costs[costs.len() - 1] + passing(j)));
                // Gumbel noise makes the least cost a draw from the Boltzmann distribution.
                let noisy =
                    costs.iter().map(|&cost| cost as f64 + temperature * (-random.random::<f64>().ln()).ln());
                let chosen = noisy.position_min_by(f64::total_cmp).unwrap_or_default();
                crossings += costs[chosen] - costs[place[i]];
                row.insert(chosen, i);
                row.iter().enumerate().for_each(|(at, &j)| place[j] = at);
                if crossings < best.0 {
                    best = (crossings, self.rows.clone());
                }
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
                let mut block = (0.0, 0.0, 1);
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

    /// The middle of each layer and how far it reaches from there. Slanting edges widen the gap above it.
    fn bands(&self) -> Vec<(f64, f64)> {
        let mut bottom = 0.0;
        let band = |row: &Vec<usize>| {
            let items = || row.iter().map(|&i| &self.items[i]);
            let depth = items().map(|item| item.size.y / 2.0).fold(0.0, f64::max);
            let slants =
                items().flat_map(|item| item.joined[0].iter().map(|&j| (item.x - self.items[j].x).abs()));
            bottom += (0.24 * slants.fold(0.0, f64::max)).clamp(LAYER_GAP, 2.2 * LAYER_GAP) + 2.0 * depth;
            (bottom - depth, depth)
        };
        self.rows.iter().map(band).collect()
    }

    fn placement(&self, nodes: usize) -> Placement {
        let bands = self.bands();
        let rectangle =
            |item: &Item| Rectangle { centre: Point::new(item.x, bands[item.layer].0), size: item.size };
        let nodes = self.items[..nodes].iter().map(rectangle).collect_vec();
        // An edge is as smooth as can be, and is stiffened only in layers where it would cut a node's corner.
        let route = |(edge, chain): (usize, &Vec<usize>)| {
            let mut stiffness = vec![0; bands.len()];
            loop {
                let route = self.route(edge, &bands, &stiffness);
                let course = trace(&route);
                let is_cut = |v: usize| {
                    course.iter().tuple_windows().any(|(&from, &to)| nodes[v].grown(5.0).meets(from, to))
                };
                let passed = chain[1..chain.len() - 1].iter().map(|&i| self.items[i].layer);
                let mut pliable = passed.filter(|&layer| stiffness[layer] < STIFFEST);
                match pliable.find(|&layer| self.rows[layer].iter().any(|&v| v < nodes.len() && is_cut(v))) {
                    Some(layer) => stiffness[layer] += 1,
                    None => return route,
                }
            }
        };
        Placement { routes: self.chains.iter().enumerate().map(route).collect(), nodes }
    }

    fn route(&self, edge: usize, bands: &[(f64, f64)], stiffness: &[usize]) -> Vec<Point> {
        let chain = &self.chains[edge];
        let twins = self.chains[..edge].iter().filter(|earlier| *earlier == chain).count();
        let port = |i: usize, next: usize| {
            let side = if self.items[next].layer > self.items[i].layer { 0.5 } else { -0.5 };
            Point::new(self.port(i, next, twins), bands[self.items[i].layer].0 + side * self.items[i].size.y)
        };
        let last = chain.len() - 1;
        let (start, end) = (port(chain[0], chain[1]), port(chain[last], chain[last - 1]));
        let mut points = vec![start];
        for (before, bend, after) in chain.iter().map(|&i| &self.items[i]).tuple_windows() {
            if before.layer == after.layer {
                // A wider arch is higher, so that it clears those within it.
                let height = (0.58 + (end.x - start.x).abs() / 800.0).min(0.95) * LAYER_GAP;
                let top = bands[after.layer].0 - bands[after.layer].1 - height;
                points.extend([0.25, 0.75].map(|share| Point::new(start.lerp(&end, share).x, top)));
            } else {
                let ((middle, depth), stiff) = (bands[bend.layer], stiffness[bend.layer] as f64);
                let reach = (depth + 4.0 * stiff) * if before.layer < after.layer { 1.0 } else { -1.0 };
                let shift = |k: usize| reach * (2.0 * k as f64 - stiff) / stiff.max(1.0);
                points.extend((0..=stiffness[bend.layer]).map(|k| Point::new(bend.x, middle + shift(k))));
            }
        }
        points.push(end);
        for node in [chain[0], chain[last]].map(|v| &self.items[v]) {
            points.insert(1, stub(points[0], points[1], bands[node.layer].1 - node.size.y / 2.0));
            points.reverse();
        }
        points
    }

    /// Where the edge to `next` touches the node: it leans that way, as far as the other edges leave it room.
    /// `twins` earlier edges join the same two items.
    fn port(&self, node: usize, next: usize, twins: usize) -> f64 {
        let Item { layer, x, size, joined } = &self.items[node];
        let side = &joined[usize::from(self.items[next].layer > *layer)];
        let order = side
            .iter()
            .copied()
            .sorted_by(|&i, &j| self.items[i].x.total_cmp(&self.items[j].x))
            .collect_vec();
        let own = order.iter().take_while(|&&i| i != next).count() + twins;
        let reach = size.x / 2.0 - 9.0;
        let (mut least, mut port) = (-reach, 0.0);
        for (place, &i) in order.iter().enumerate().take(own + 1) {
            let most = reach - PORT * (side.len() - 1 - place) as f64;
            let spread = PORT * (place as f64 - (side.len() - 1) as f64 / 2.0);
            port = (0.25 * (self.items[i].x - x) + 0.5 * spread).min(most).max(least);
            least = port + PORT;
        }
        x + port
    }
}

/// The point by which an edge leaves a node, steeply enough to show its mark and to clear taller neighbours.
fn stub(port: Point, next: Point, taller_by: f64) -> Point {
    let towards = next - port;
    let slope = (towards.x / towards.y.abs().max(1.0)).clamp(-1.1, 1.1) * STUB / (STUB + 4.0 * taller_by);
    port + Point::new(slope, towards.y.signum()).normalize() * (STUB + taller_by)
}
