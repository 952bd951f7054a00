//! From layers to a picture: the heights of the nodes, and the curves of the edges.

use itertools::Itertools;

use super::geometry::{LABEL, PORT, Point, Rectangle, trace};
use super::layers::{Item, Layers};

const LAYER_GAP: f64 = 52.0;
/// The length of the straight piece at each end of an edge.
const STUB: f64 = 17.0;
/// The most extra control points that hold an edge straight through a layer.
const STIFFEST: usize = 4;
/// How near an edge may come to a node that it passes.
const CLEARANCE: Point = Point::new(5.0, 5.0);

/// Where some nodes and edges go.
pub(super) struct Placement {
    pub nodes: Vec<Rectangle>,
    /// For each edge, the control points of a cubic B-spline, at least four. The outer ones touch the nodes,
    /// and the next ones give the marks their direction.
    pub routes: Vec<Vec<Point>>,
}

impl Placement {
    pub fn of(layers: &Layers, nodes: usize) -> Self {
        let bands = layers.bands();
        let rectangle =
            |item: &Item| Rectangle { centre: Point::new(item.x, bands[item.layer].0), size: item.size };
        let nodes = layers.items[..nodes].iter().map(rectangle).collect_vec();
        let standing =
            nodes.iter().zip(&layers.items).map(|(node, item)| (item.layer, node)).into_group_map();
        // An edge is as smooth as can be, and is stiffened only in layers where it would cut a node's corner.
        let route = |(edge, chain): (usize, &Vec<usize>)| {
            let mut stiffness = vec![0; bands.len()];
            loop {
                let route = layers.route(edge, &bands, &stiffness);
                let course = trace(&route);
                let cuts = |&layer: &usize| {
                    let (middle, depth) = bands[layer];
                    let level = course.iter().filter(|at| (at.y - middle).abs() < depth + CLEARANCE.y);
                    let nodes = standing.get(&layer).into_iter().flatten();
                    level.cartesian_product(nodes).any(|(&at, node)| node.is_near(at, CLEARANCE))
                };
                let passed = chain[1..chain.len() - 1].iter().map(|&i| layers.items[i].layer);
                match passed.filter(|&layer| stiffness[layer] < STIFFEST).find(cuts) {
                    Some(layer) => stiffness[layer] += 1,
                    None => return route,
                }
            }
        };
        Self { routes: layers.chains.iter().enumerate().map(route).collect(), nodes }
    }

    /// The box that holds it all, with room for a label anywhere on an edge.
    pub fn frame(&self) -> Rectangle {
        let labels =
            self.routes.iter().flat_map(|route| trace(route)).map(|centre| Rectangle { centre, size: LABEL });
        Rectangle::around(labels.chain(self.nodes.iter().copied()))
    }
}

impl Layers {
    /// The middle of each layer and how far it reaches from there. Slanting edges widen the gap above it.
    fn bands(&self) -> Vec<(f64, f64)> {
        let mut bottom = 0.0;
        let band = |row: &Vec<usize>| {
            let items = || row.iter().map(|&i| &self.items[i]);
            let depth = items().map(|item| item.size.y / 2.0).fold(0.0, f64::max);
            let slants =
                items().flat_map(|item| item.joined[0].iter().map(|&j| (item.x - self.items[j].x).abs()));
            bottom += (0.24 * slants.fold(0.0, f64::max)).clamp(LAYER_GAP, 4.0 * LAYER_GAP) + 2.0 * depth;
            (bottom - depth, depth)
        };
        self.rows.iter().map(band).collect()
    }

    fn route(&self, edge: usize, bands: &[(f64, f64)], stiffness: &[usize]) -> Vec<Point> {
        let chain = &self.chains[edge];
        let is_twin = |other: &&Vec<usize>| *other == chain || other.iter().rev().eq(chain);
        let twins = self.chains[..edge].iter().filter(is_twin).count();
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
