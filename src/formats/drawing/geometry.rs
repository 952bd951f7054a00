//! Points, boxes, curves, and the room that text takes.

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

/// A position or a size, with y growing downwards.
pub(super) type Point = nalgebra::Vector2<f64>;

pub(super) const FONT_SIZE: f64 = 14.0;
pub(super) const LINE_HEIGHT: f64 = 17.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Rectangle {
    pub centre: Point,
    pub size: Point,
}

/// The course of an edge.
#[derive(Clone, Default)]
pub(super) struct Route {
    /// The control points of a cubic B-spline, at least four. The outer ones touch the nodes, and the
    /// next ones are far enough away to leave room for a mark.
    pub points: Vec<Point>,
    pub label: Point,
}

/// Where some nodes and edges go.
#[derive(Default)]
pub(super) struct Placement {
    pub nodes: Vec<Rectangle>,
    pub routes: Vec<Route>,
}

impl Placement {
    pub fn transform(&mut self, change: impl Fn(Point) -> Point) {
        let on_routes =
            self.routes.iter_mut().flat_map(|route| route.points.iter_mut().chain([&mut route.label]));
        self.nodes.iter_mut().map(|node| &mut node.centre).chain(on_routes).for_each(|at| *at = change(*at));
    }

    /// Moves everything into the top left corner, and returns the size.
    pub fn trim(&mut self) -> Point {
        let corners =
            self.nodes.iter().flat_map(|node| [-0.5, 0.5].map(|side| node.centre + side * node.size));
        let curves = self.routes.iter().flat_map(|route| route.points.windows(3).map(knot));
        let labels = self
            .routes
            .iter()
            .flat_map(|route| [-1.0, 1.0].map(|side| route.label + side * Point::new(14.0, 7.0)));
        let extent = corners.chain(curves).chain(labels).map(|at| (at, at));
        let (low, high) =
            extent.reduce(|all, one| (all.0.inf(&one.0), all.1.sup(&one.1))).unwrap_or_default();
        self.transform(|at| at - low);
        high - low
    }
}

/// Where a B-spline passes the middle one of three successive control points.
pub(super) fn knot(three: &[Point]) -> Point {
    (three[0] + 4.0 * three[1] + three[2]) / 6.0
}

/// The B-spline from the first point to the last, as cubic Bézier segments without their starts.
pub(super) fn beziers(points: &[Point]) -> Vec<[Point; 3]> {
    let last = points.len() - 1;
    let segment = |(i, (from, to)): (usize, (&Point, &Point))| {
        let end = if i + 1 == last { *to } else { knot(&points[i..i + 3]) };
        [from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0), end]
    };
    points.iter().tuple_windows().enumerate().map(segment).collect()
}

/// A generous estimate for a sans-serif font, since the viewer's fonts are unknown.
pub(super) fn text_width(text: &str, font_size: f64) -> f64 {
    let em = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.3,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.39,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
        _ if letter.is_uppercase() || "<>=+&".contains(letter) => 0.73,
        _ => [0.0, 0.6, 1.05][letter.width().unwrap_or(0).min(2)],
    };
    font_size * text.chars().map(em).sum::<f64>()
}

/// A name in lines of moderate width, broken after spaces and underscores where it has them.
pub(super) fn lines(name: &str) -> Vec<&str> {
    const WIDEST: f64 = 190.0;
    let (mut lines, mut start, mut gap, mut width) = (Vec::new(), 0, None, 0.0);
    for (at, letter) in name.char_indices() {
        let end = at + letter.len_utf8();
        width += text_width(&name[at..end], FONT_SIZE);
        if width > WIDEST {
            let cut = gap.take().unwrap_or(at);
            lines.push(&name[start..cut]);
            (start, width) = (cut, text_width(&name[cut..end], FONT_SIZE));
        }
        if " _".contains(letter) {
            gap = Some(end);
        }
    }
    lines.push(&name[start..]);
    lines
}

/// The box that holds a name.
pub(super) fn node_size(name: &str) -> Point {
    let lines = lines(name);
    let widest = lines.iter().map(|line| text_width(line, FONT_SIZE)).fold(16.0, f64::max);
    Point::new(widest + 18.0, lines.len() as f64 * LINE_HEIGHT + 13.0)
}
