//! Edges between freely placed nodes: straight, but for detours around the nodes in their way.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::geometry::{PORT, Point, Rectangle};
use super::layout::Part;

/// How deeply detours are nested, which bounds the time.
const DEPTH: usize = 12;
/// How far from a corner an edge starts to turn.
const ROUNDING: f64 = 14.0;

pub(super) fn routes(part: &Part, nodes: &[Rectangle]) -> Vec<Vec<Point>> {
    let line = |(index, ends): (usize, [usize; 2])| {
        // Edges keep different distances, so that two around one corner stay apart.
        let margin = 6.0 + 2.0 * (index % 5) as f64;
        let others =
            nodes.iter().enumerate().filter(|(v, _)| !ends.contains(v)).map(|(_, node)| node.grown(margin));
        let mut line = vec![nodes[ends[0]].centre];
        extend(&mut line, nodes[ends[1]].centre, &others.collect_vec(), DEPTH);
        line
    };
    let mut lines = part.edges.iter().map(|edge| edge.nodes).enumerate().map(line).collect_vec();
    spread_ends(part, nodes, &mut lines);
    let rounded = |line: &Vec<Point>| {
        let inner = line.iter().tuple_windows().flat_map(|(from, to)| {
            let share = (ROUNDING / (to - from).norm()).min(0.4);
            [from.lerp(to, share), to.lerp(from, share), *to]
        });
        [line[0]].into_iter().chain(inner).collect()
    };
    lines.iter().map(rounded).collect()
}

/// Continues the line to `to`, around the corner of each obstacle on the side that it barely cuts.
fn extend(line: &mut Vec<Point>, to: Point, obstacles: &[Rectangle], depth: usize) {
    let from = line[line.len() - 1];
    let side = |at: Point| (to - from).perp(&(at - from));
    let in_the_way = obstacles.iter().filter(|obstacle| depth > 0 && obstacle.grown(-1.0).meets(from, to));
    let distance = |obstacle: &Rectangle| (obstacle.centre - from.lerp(&to, 0.5)).norm();
    let corner = in_the_way.min_by(|x, y| distance(x).total_cmp(&distance(y))).and_then(|obstacle| {
        let away = -side(obstacle.centre).signum();
        obstacle.corners().into_iter().max_by(|&p, &q| (away * side(p)).total_cmp(&(away * side(q))))
    });
    match corner {
        Some(corner) => [corner, to].into_iter().for_each(|stop| extend(line, stop, obstacles, depth - 1)),
        None => line.push(to),
    }
}

/// Moves the lines' ends from the nodes' centres to their borders, far enough apart that no mark hides another.
fn spread_ends(part: &Part, nodes: &[Rectangle], lines: &mut [Vec<Point>]) {
    let ends = part.edges.iter().enumerate().cartesian_product([0, 1]).map(|((i, edge), side)| {
        let last = lines[i].len() - 1;
        let (end, next) = if side == 0 { (0, 1) } else { (last, last - 1) };
        let towards = lines[i][next] - lines[i][end];
        // Two edges of one pair must part to opposite sides at its two ends, or they would cross.
        let tie = i as f64 * if side == 0 { 1e-9 } else { -1e-9 };
        (edge.nodes[side], (towards.y.atan2(towards.x) + tie, i, end))
    });
    for (v, mut ends) in ends.into_group_map() {
        let border = |angle: f64| {
            let ray = Point::new(angle.cos(), angle.sin());
            nodes[v].centre + ray / (2.0 * ray.component_div(&nodes[v].size).amax())
        };
        ends.sort_by(|x, y| x.0.total_cmp(&y.0));
        let count = ends.len();
        for (at, next) in (0..60 * count).map(|step| (step % count, (step + 1) % count)) {
            let apart = ends[next].0 - ends[at].0 + if next == 0 { TAU } else { 0.0 };
            if apart < TAU / count as f64 && (border(ends[at].0) - border(ends[next].0)).norm() < PORT - 2.0 {
                ends[at].0 -= 0.015;
                ends[next].0 += 0.015;
            }
        }
        ends.into_iter().for_each(|(angle, i, end)| lines[i][end] = border(angle));
    }
}
