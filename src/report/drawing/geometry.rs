//! Points, boxes, curves, and the room that text takes.

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

/// A position or a size, with y growing downwards.
pub(super) type Point = nalgebra::Vector2<f64>;

pub(super) const FONT_SIZE: f64 = 14.0;
pub(super) const LINE_HEIGHT: f64 = 17.0;
/// The size of a probability on an edge.
pub(super) const LABEL: Point = Point::new(24.0, 12.0);
/// The room that each edge's end needs on the side of a node.
pub(super) const PORT: f64 = 14.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Rectangle {
    pub centre: Point,
    pub size: Point,
}

impl Rectangle {
    /// The smallest that holds them all.
    pub fn around(parts: impl Iterator<Item = Self>) -> Self {
        let extent = parts.map(|part| (part.corner(), part.corner() + part.size));
        let (low, high) =
            extent.reduce(|all, one| (all.0.inf(&one.0), all.1.sup(&one.1))).unwrap_or_default();
        Self { centre: (low + high) / 2.0, size: high - low }
    }

    /// The top left one.
    pub fn corner(&self) -> Point {
        self.centre - self.size / 2.0
    }

    /// Whether the point is inside it, or within a margin of it.
    pub fn is_near(&self, at: Point, margin: Point) -> bool {
        (at - self.centre).abs() < self.size / 2.0 + margin
    }
}

/// The B-spline from the first point to the last, as cubic Bézier segments without their starts.
pub(super) fn beziers(points: &[Point]) -> Vec<[Point; 3]> {
    let last = points.len() - 1;
    let segment = |(i, (from, to)): (usize, (&Point, &Point))| {
        let end = if i + 1 == last { *to } else { (from + 4.0 * to + points[i + 2]) / 6.0 };
        [from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0), end]
    };
    points.iter().tuple_windows().enumerate().map(segment).collect()
}

/// Points along the B-spline, a few pixels apart.
pub(super) fn trace(points: &[Point]) -> Vec<Point> {
    let mut trace = vec![points[0]];
    for [first, second, end] in beziers(points) {
        let start = trace[trace.len() - 1];
        let steps = ((end - start).norm() / 5.0).ceil().max(1.0);
        trace.extend((1..=steps as usize).map(|step| {
            let (t, s) = (step as f64 / steps, 1.0 - step as f64 / steps);
            start * s.powi(3) + 3.0 * s * t * (first * s + second * t) + end * t.powi(3)
        }));
    }
    trace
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
