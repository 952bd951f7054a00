//! Lays out each connected part of a drawing, and packs the parts into one picture.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::geometry::{Placement, Point, Rectangle, node_size};
use super::{Drawing, grid, layers};
use crate::graph::{Mark, components};

const GAP: f64 = 26.0;
/// Past this many edges, or this width, a part is drawn on a grid instead of in layers.
const MOST_LAYERED_EDGES: usize = 100;
const WIDEST_LAYER: f64 = 2200.0;

/// A connected part of a drawing, with its own numbering of the nodes.
pub(super) struct Part {
    pub sizes: Vec<Point>,
    pub edges: Vec<PartEdge>,
    /// The nodes, each edge's upper end before its lower.
    pub order: Vec<usize>,
}

pub(super) struct PartEdge {
    /// The upper and the lower end, in an order without cycles.
    pub nodes: [usize; 2],
    /// It is `<->`, and is best drawn level.
    pub level: bool,
    /// It has one arrowhead, so the order of its ends means something.
    pub points: bool,
}

/// The places of the drawing's nodes and links, in its order, and the size of the whole.
pub(super) fn place(drawing: &Drawing) -> (Placement, Point) {
    let rank = causal_order(drawing);
    let groups = components(drawing.nodes.len(), drawing.links.iter().map(|link| link.nodes.into()));
    let mut home = vec![(0, 0); drawing.nodes.len()];
    for (group, members) in groups.iter().enumerate() {
        members.iter().enumerate().for_each(|(local, &v)| home[v] = (group, local));
    }
    let links_of = (0..drawing.links.len()).into_group_map_by(|&i| home[drawing.links[i].nodes[0]].0);
    let backwards = |i: usize| rank[drawing.links[i].nodes[0]] > rank[drawing.links[i].nodes[1]];
    let edge = |&i: &usize| {
        let link = &drawing.links[i];
        let [a, b] = link.nodes.map(|v| home[v].1);
        let nodes = if backwards(i) { [b, a] } else { [a, b] };
        let level = link.is_bidirected();
        PartEdge { nodes, level, points: !level && link.style.marks.contains(&Mark::Arrow) }
    };
    let mut parts = Vec::new();
    for (group, members) in groups.iter().enumerate().sorted_by_key(|(_, members)| Reverse(members.len())) {
        let links = links_of.get(&group).map_or(&[][..], Vec::as_slice);
        let sizes = members.iter().map(|&v| node_size(&drawing.nodes[v].name)).collect();
        let order = (0..members.len()).sorted_by_key(|&local| rank[members[local]]).collect();
        let mut placement = place_part(&Part { sizes, edges: links.iter().map(edge).collect(), order });
        parts.push((members, links, placement.trim(), placement));
    }

    let corners = shelves(&parts.iter().map(|part| part.2).collect_vec());
    let mut whole = Placement {
        nodes: vec![Rectangle::default(); drawing.nodes.len()],
        routes: vec![Vec::new(); drawing.links.len()],
    };
    for ((members, links, _, mut placement), corner) in parts.into_iter().zip(corners) {
        placement.transform(|at| at + corner);
        members.iter().zip(placement.nodes).for_each(|(&v, node)| whole.nodes[v] = node);
        for (&i, mut route) in links.iter().zip(placement.routes) {
            if backwards(i) {
                route.reverse();
            }
            whole.routes[i] = route;
        }
    }
    let size = whole.trim();
    (whole, size)
}

fn place_part(part: &Part) -> Placement {
    if let [size] = part.sizes[..] {
        return Placement { nodes: vec![Rectangle { centre: Point::zeros(), size }], routes: Vec::new() };
    }
    let layered = (part.edges.len() <= MOST_LAYERED_EDGES).then(|| layers::place(part));
    let narrow = |mut placement: Placement| (placement.trim().x <= WIDEST_LAYER).then_some(placement);
    layered.and_then(narrow).unwrap_or_else(|| grid::place(part))
}

/// Each node's position in an order that puts the plain end of an edge before its arrowhead.
/// Among the nodes that may come next it takes one with the most neighbours placed, which keeps chains
/// of `o-o` edges in line.
fn causal_order(drawing: &Drawing) -> Vec<usize> {
    let nodes = drawing.nodes.len();
    let (mut waiting, mut neighbours) = (vec![0; nodes], vec![Vec::new(); nodes]);
    for link in drawing.links.iter().filter(|link| !link.is_bidirected()) {
        let ([a, b], points) = (link.nodes, link.style.marks[1] == Mark::Arrow);
        waiting[b] += usize::from(points);
        neighbours[a].push((b, points));
        neighbours[b].push((a, false));
    }
    let (mut placed_neighbours, mut rank) = (vec![0; nodes], vec![usize::MAX; nodes]);
    let mut queue: BinaryHeap<_> =
        (0..nodes).map(|v| (waiting[v] == 0, 0, neighbours[v].len(), Reverse(v))).collect();
    let mut next = 0;
    while let Some((.., Reverse(v))) = queue.pop() {
        if rank[v] == usize::MAX {
            (rank[v], next) = (next, next + 1);
            for &(w, points) in &neighbours[v] {
                waiting[w] -= usize::from(points);
                placed_neighbours[w] += 1;
                queue.push((waiting[w] == 0, placed_neighbours[w], neighbours[w].len(), Reverse(w)));
            }
        }
    }
    rank
}

/// The top left corners of boxes set in rows, so that the whole is somewhat wider than high.
/// A box goes below the one before it while that fits the row.
fn shelves(sizes: &[Point]) -> Vec<Point> {
    let area: f64 = sizes.iter().map(|size| (size.x + GAP) * (size.y + GAP)).sum();
    let width = sizes.iter().map(|size| size.x).fold((1.5 * area).sqrt(), f64::max);
    let (mut top, mut bottom, mut left, mut right, mut below) = (0.0, 0.0, 0.0, 0.0_f64, 0.0);
    let place = |size: &Point| {
        if below + size.y > bottom || left + size.x > width {
            (left, below) = (right, top);
            if left + size.x > width {
                (top, left, right) = (bottom + GAP, 0.0, 0.0);
                below = top;
            }
        }
        let corner = Point::new(left, below);
        bottom = f64::max(bottom, below + size.y);
        (right, below) = (right.max(left + size.x + GAP), below + size.y + GAP);
        corner
    };
    sizes.iter().map(place).collect()
}
