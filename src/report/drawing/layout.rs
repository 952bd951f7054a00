//! Lays out each connected part of a drawing, and packs the parts into one picture.

use std::cmp::Reverse;

use itertools::{Itertools, izip};

use super::geometry::{Point, Rectangle, node_size};
use super::layers::Layers;
use super::model::Drawing;
use super::ranks::ranks;
use super::routes::Placement;
use crate::graph::components;

const GAP: f64 = 26.0;

/// The places of the drawing's nodes and links, in its order.
pub(super) fn place(drawing: &Drawing) -> Placement {
    let Drawing { names, links, .. } = drawing;
    let ranks = drawing.ranks.clone().unwrap_or_else(|| ranks(names.len(), links));
    let mut parts = components(names.len(), links.iter().map(|link| link.nodes.into()));
    parts.sort_by_key(|part| Reverse(part.len()));
    let place_part = |part: &Vec<usize>| {
        let local = |v: usize| part.binary_search(&v).ok();
        let inside = links
            .iter()
            .enumerate()
            .filter_map(|(i, link)| Some((i, [local(link.nodes[0])?, local(link.nodes[1])?])));
        let (indices, edges): (Vec<_>, Vec<_>) = inside.unzip();
        let nodes = part.iter().map(|&v| (ranks[v], node_size(&names[v]))).collect_vec();
        (indices, Placement::of(&Layers::new(&nodes, &edges), part.len()))
    };
    let placed = parts.iter().map(place_part).collect_vec();
    let corners = shelves(&placed.iter().map(|part| part.1.frame().size).collect_vec());
    let mut whole =
        Placement { nodes: vec![Rectangle::default(); names.len()], routes: vec![Vec::new(); links.len()] };
    for (part, (indices, placement), corner) in izip!(parts, placed, corners) {
        let shift = corner - placement.frame().corner();
        for (v, node) in izip!(part, placement.nodes) {
            whole.nodes[v] = Rectangle { centre: node.centre + shift, ..node };
        }
        for (i, route) in izip!(indices, placement.routes) {
            whole.routes[i] = route.iter().map(|at| at + shift).collect();
        }
    }
    whole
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
