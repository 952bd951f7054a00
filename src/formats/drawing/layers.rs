//! A layout in layers (Sugiyama's method, by the dagre crate), with edges that pass between the nodes.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use itertools::Itertools;

use super::geometry::{Placement, Point, Rectangle, Route, knot};
use super::layout::Part;

/// The room that each edge's end needs on the side of a node.
const PORT: f64 = 14.0;
/// The length of the straight piece at each end of an edge.
const STUB: f64 = 17.0;
const LABEL: Point = Point::new(28.0, 12.0);

pub(super) fn place(part: &Part) -> Placement {
    let mut placement = place_downwards(part);
    let size = placement.trim();
    if size.x < 1100.0 || size.x < 2.2 * size.y {
        return placement;
    }
    // Names are wide, so a broad graph is more compact from left to right.
    place_rightwards(part)
}

fn place_downwards(part: &Part) -> Placement {
    Layers { part, turned: false }.place()
}

fn place_rightwards(part: &Part) -> Placement {
    let mut placement = Layers { part, turned: true }.place();
    placement.transform(|at| at.yx());
    placement.nodes.iter_mut().for_each(|node| node.size = node.size.yx());
    placement
}

struct Layers<'a> {
    part: &'a Part,
    /// Whether x and y will be exchanged afterwards.
    turned: bool,
}

impl Layers<'_> {
    fn turn(&self, size: Point) -> Point {
        if self.turned { size.yx() } else { size }
    }

    /// The nodes' sizes, widened to hold the edges' ends.
    fn sizes(&self) -> Vec<Point> {
        let mut ends = vec![[0.0, 0.0]; self.part.sizes.len()];
        for edge in &self.part.edges {
            ends[edge.nodes[0]][usize::from(!edge.level)] += 1.0;
            ends[edge.nodes[1]][0] += 1.0;
        }
        let widened = |(&size, [above, below]): (&Point, [f64; 2])| {
            self.turn(size).sup(&Point::new(PORT * above.max(below) + 4.0, 0.0))
        };
        self.part.sizes.iter().zip(ends).map(widened).collect()
    }

    fn place(&self) -> Placement {
        let sizes = self.sizes();
        let mut graph =
            Graph::with_options(GraphOptions { directed: true, multigraph: false, compound: false });
        let boxed = |size: Point| Some(NodeLabel { width: size.x, height: size.y, ..NodeLabel::default() });
        let line = |label: Point| {
            Some(EdgeLabel {
                width: label.x,
                height: label.y,
                labelpos: LabelPos::Center,
                ..EdgeLabel::default()
            })
        };
        for (v, &size) in sizes.iter().enumerate() {
            graph.set_node(node_key(v), boxed(size));
        }
        for (i, edge) in self.part.edges.iter().enumerate() {
            let label = if edge.labelled { self.turn(LABEL) } else { Point::zeros() };
            let [upper, lower] = edge.nodes.map(node_key);
            if edge.level {
                // The hidden cause takes a place of its own, so the edge arches over both ends.
                graph.set_node(apex_key(i), boxed(label));
                graph.set_edge(apex_key(i), upper, line(Point::zeros()), None);
                graph.set_edge(apex_key(i), lower, line(Point::zeros()), None);
            } else {
                graph.set_edge(upper, lower, line(label), None);
            }
        }
        let (nodesep, ranksep) = if self.turned { (14.0, 84.0) } else { (26.0, 56.0) };
        dagre::layout(
            &mut graph,
            Some(LayoutOptions { nodesep, ranksep, edgesep: 12.0, ..LayoutOptions::default() }),
        );

        let centre = |key: &str| {
            graph.node(key).and_then(|node| Some(Point::new(node.x?, node.y?))).unwrap_or_default()
        };
        let nodes = sizes
            .iter()
            .enumerate()
            .map(|(v, &size)| Rectangle { centre: centre(&node_key(v)), size })
            .collect_vec();
        let bends = |from: &str, to: usize| {
            let points = graph.edge(from, &node_key(to), None).map_or(&[][..], |edge| &edge.points);
            let inner = points.iter().skip(1).take(points.len().saturating_sub(2));
            inner.map(|at| Point::new(at.x, at.y)).collect_vec()
        };
        let courses = self.part.edges.iter().enumerate().map(|(i, edge)| {
            let [upper, lower] = edge.nodes;
            if edge.level {
                let (up, down) = (bends(&apex_key(i), upper), bends(&apex_key(i), lower));
                let apex = centre(&apex_key(i));
                let apex = down.first().map_or(apex, |next| Point::new(apex.x, (apex.y + next.y) / 2.0));
                (up.into_iter().rev().chain([apex]).chain(down).collect(), apex)
            } else {
                let label = graph.edge(&node_key(upper), &node_key(lower), None);
                let label = label.and_then(|edge| Some(Point::new(edge.x?, edge.y?)));
                (bends(&node_key(upper), lower), label.unwrap_or_default())
            }
        });
        let routes = self.routes(&nodes, &courses.collect_vec());
        Placement { nodes, routes }
    }

    /// Joins each course of bends, with the bend that holds its label, to its nodes.
    fn routes(&self, nodes: &[Rectangle], courses: &[(Vec<Point>, Point)]) -> Vec<Route> {
        let layers = nodes.iter().into_grouping_map_by(|node| node.centre.y.round() as i64);
        let depths = layers.fold(0.0, |depth: f64, _, node| depth.max(node.size.y / 2.0));
        let depth = |at: Point| depths.get(&(at.y.round() as i64)).copied();
        let ports = self.ports(nodes, courses);
        let route = |(i, (bends, label)): (usize, &(Vec<Point>, Point))| {
            let [start, end] = [0, 1].map(|side| {
                let node = nodes[self.part.edges[i].nodes[side]];
                let (port, next) = ports[i][side];
                leave(node, depth(node.centre).unwrap_or_default(), port, next)
            });
            let mut points = start;
            for &bend in bends {
                // An edge runs straight through a layer of nodes, so that its curve cuts no corner.
                let downwards = (bend.y - points[points.len() - 1].y).signum();
                match depth(bend) {
                    Some(depth) => {
                        points.extend([-1.0, 1.0].map(|side| bend + Point::y() * side * downwards * depth))
                    }
                    None => points.push(bend),
                }
            }
            points.extend(end.into_iter().rev());
            let label =
                points.windows(3).min_by(|x, y| (x[1] - label).norm().total_cmp(&(y[1] - label).norm()));
            Route { label: label.map(knot).unwrap_or_default(), points }
        };
        courses.iter().enumerate().map(route).collect()
    }

    /// For each end of each edge, where it touches its node and the bend that it heads for.
    fn ports(&self, nodes: &[Rectangle], courses: &[(Vec<Point>, Point)]) -> Vec<[(Point, Point); 2]> {
        let ends = (0..courses.len()).cartesian_product([0, 1]).map(|(i, side)| {
            let (bends, edge) = (&courses[i].0, &self.part.edges[i]);
            let bend = if side == 0 { bends.first() } else { bends.last() };
            let next = bend.copied().unwrap_or(nodes[edge.nodes[1 - side]].centre);
            ((edge.nodes[side], next.y > nodes[edge.nodes[side]].centre.y), (next, i, side))
        });
        let mut ports = vec![[(Point::zeros(), Point::zeros()); 2]; courses.len()];
        for ((v, below), mut ends) in ends.into_group_map() {
            ends.sort_by(|x, y| x.0.x.total_cmp(&y.0.x));
            let Rectangle { centre, size } = nodes[v];
            let reach = (size.x / 2.0 - 9.0).max(0.0);
            // Each end leans towards its bend, as far as its neighbours leave it room.
            let mut least = -reach;
            for (place, &(next, i, side)) in ends.iter().enumerate() {
                let most = reach - PORT * (ends.len() - 1 - place) as f64;
                let spread = PORT * (place as f64 - (ends.len() - 1) as f64 / 2.0);
                let x = (0.35 * (next.x - centre.x) + 0.5 * spread).min(most).max(least);
                ports[i][side] = (centre + Point::new(x, if below { size.y } else { -size.y } / 2.0), next);
                least = x + PORT;
            }
        }
        ports
    }
}

/// The control points by which an edge leaves a node and its layer, which reaches `depth` from its middle.
fn leave(node: Rectangle, depth: f64, port: Point, next: Point) -> Vec<Point> {
    let away = (port.y - node.centre.y).signum();
    let spare = depth - node.size.y / 2.0;
    if spare > STUB {
        return [0.0, STUB, spare + STUB / 2.0].map(|length| port + Point::y() * away * length).into();
    }
    let slope = ((next.x - port.x) / (next.y - port.y).abs().max(1.0)).clamp(-0.75, 0.75);
    vec![port, port + Point::new(slope, away).normalize() * STUB]
}

fn node_key(v: usize) -> String {
    format!("n{v}")
}

fn apex_key(edge: usize) -> String {
    format!("h{edge}")
}
