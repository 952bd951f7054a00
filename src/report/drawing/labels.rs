//! Where along its edge each label goes.

use itertools::Itertools;

use super::geometry::{LABEL, Point, Rectangle, trace};
use super::model::Link;
use super::routes::Placement;

/// For each link with a label, the place near the middle of its edge that hides the least.
pub(super) fn place(placement: &Placement, links: &[Link]) -> Vec<Option<Rectangle>> {
    let traces = placement.routes.iter().map(|route| trace(route)).collect_vec();
    let by_height =
        traces.iter().enumerate().flat_map(|(edge, trace)| trace.iter().map(move |&at| (at, edge)));
    let by_height = by_height.sorted_by(|p, q| p.0.y.total_cmp(&q.0.y)).collect_vec();
    let mut taken: Vec<Point> = Vec::new();
    let place = |(edge, link): (usize, &Link)| {
        link.label.as_ref()?;
        let cost = |share: f64| {
            let at = traces[edge][(share * traces[edge].len() as f64) as usize];
            let covers = |other: Point, size: Point| (other - at).abs() < (LABEL + size) / 2.0;
            let level = &by_height[by_height.partition_point(|point| point.0.y < at.y - LABEL.y)..];
            let level = level.iter().take_while(|point| point.0.y < at.y + LABEL.y);
            let lines = level.filter(|point| point.1 != edge && covers(point.0, Point::repeat(4.0))).count();
            let labels = taken.iter().filter(|&&other| covers(other, LABEL)).count();
            // A margin around the nodes keeps the marks clear.
            let nodes =
                placement.nodes.iter().filter(|node| covers(node.centre, node.size.add_scalar(22.0))).count();
            (lines + 20 * labels + 10 * nodes, at)
        };
        let shares = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];
        let (_, best) = shares.into_iter().map(cost).min_by_key(|found| found.0)?;
        taken.push(best);
        Some(Rectangle { centre: best, size: LABEL })
    };
    links.iter().enumerate().map(place).collect()
}
