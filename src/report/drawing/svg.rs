//! Drawings as SVG: the measurements here, and the shapes in templates/picture.svg.

use askama::Template;
use itertools::Itertools;

use super::geometry::{FONT_SIZE, LINE_HEIGHT, Point, Rectangle, beziers, lines, text_width};
use super::model::{Drawing, Line, Style, Tone};
use super::{labels, layout};
use crate::graph::Mark;
use crate::report::edges::Chance;

const INK: &str = "#1f2933";
const MARGIN: f64 = 16.0;
const BANNER_HEIGHT: f64 = 32.0;
const RADIUS: f64 = 4.2;
const KEY_FONT_SIZE: f64 = 12.0;
const KEY_HEIGHT: f64 = 22.0;
/// The room for the sample edge in a key.
const KEY_SAMPLE: f64 = 88.0;
const SAMPLE: &[Point] = &[Point::new(13.0, 11.0), Point::new(60.0, 11.0)];
const NO_CHANCES: Option<[Chance; 3]> = None;

/// One `<svg>` element, with a drawing's graph, its legend, or both.
#[derive(Template)]
#[template(path = "picture.svg")]
pub(crate) struct Picture<'a> {
    drawing: &'a Drawing,
    title: &'a str,
    size: Point,
    graph: Option<Graph>,
    legend: Option<Legend>,
    /// It is part of a report, which has its own warnings, and whose script needs handles.
    in_page: bool,
}

struct Graph {
    corner: Point,
    size: Point,
    nodes: Vec<Rectangle>,
    routes: Vec<Vec<Point>>,
    labels: Vec<Option<Rectangle>>,
}

struct Legend {
    corner: Point,
    scale: f64,
    size: Point,
    /// The top left corner of each key.
    keys: Vec<Point>,
}

impl Drawing {
    /// A file with the graph and its legend.
    pub fn to_svg(&self) -> String {
        self.whole(false)
    }

    /// The same for a report, whose slider acts on it.
    pub fn in_page(&self) -> String {
        self.whole(true)
    }

    fn whole(&self, in_page: bool) -> String {
        let mut graph = self.graph();
        let beside = graph.size.x < 480.0;
        // In a large picture, which is viewed smaller, the legend grows with it.
        let mut legend = self.keys(if beside { 0.0 } else { graph.size.x }, (graph.size.x / 1500.0).max(1.0));
        if beside {
            let spare = (graph.size.y - legend.size.y) / 2.0;
            graph.corner.y -= spare.min(0.0);
            legend.corner = Point::new(graph.size.x + 44.0, spare.max(0.0));
        } else {
            legend.corner.y = graph.size.y + 26.0 * legend.scale;
        }
        let mut size =
            if self.legend.is_empty() { graph.size } else { graph.size.sup(&(legend.corner + legend.size)) };
        if let Some(banner) = self.banner {
            size = Point::new(size.x.max(1.1 * text_width(banner, FONT_SIZE)), size.y + BANNER_HEIGHT);
            graph.corner.y += BANNER_HEIGHT;
            legend.corner.y += BANNER_HEIGHT;
        }
        if let Some(footnote) = self.footnote {
            size = Point::new(size.x.max(text_width(footnote, KEY_FONT_SIZE)), size.y + BANNER_HEIGHT);
        }
        let (graph, legend) = (Some(graph), Some(legend));
        Picture { drawing: self, title: &self.title, size, graph, legend, in_page }.to_string()
    }

    /// The graph and the legend as two pictures, for a report.
    pub fn pictures(&self) -> [Picture<'_>; 2] {
        let (graph, legend) = (self.graph(), self.keys(0.0, 1.0));
        let picture =
            |title, size, graph, legend| Picture { drawing: self, title, size, graph, legend, in_page: true };
        [
            picture(&self.title, graph.size, Some(graph), None),
            picture("Legend", legend.size, None, Some(legend)),
        ]
    }

    fn graph(&self) -> Graph {
        let placement = layout::place(self);
        let (size, labels) = (placement.frame().size, labels::place(&placement, &self.links));
        Graph { corner: Point::zeros(), size, nodes: placement.nodes, routes: placement.routes, labels }
    }

    /// The legend, in up to three columns if the room is wide enough.
    fn keys(&self, room: f64, scale: f64) -> Legend {
        // The estimate of text is generous, which leaves a gap between columns.
        let width =
            KEY_SAMPLE + self.legend.iter().map(|key| text_width(&key.1, KEY_FONT_SIZE)).fold(0.0, f64::max);
        let count = self.legend.len();
        let rows = count.div_ceil(((room / width) as usize).clamp(1, 3)).max(1);
        let at = |column: usize, row: usize| Point::new(column as f64 * width, row as f64 * KEY_HEIGHT);
        let keys = (0..count).map(|key| at(key / rows, key % rows)).collect();
        Legend { corner: Point::zeros(), scale, size: at(count.div_ceil(rows), rows) * scale, keys }
    }
}

/// One end of an edge.
#[derive(Clone, Copy)]
struct End {
    mark: Mark,
    tone: Tone,
    /// Where it touches its node, and the direction in which it leaves.
    tip: Point,
    along: Point,
}

impl End {
    fn both(route: &[Point], style: &Style) -> [Self; 2] {
        [(0, 0, 1), (1, route.len() - 1, route.len() - 2)].map(|(side, at, next)| {
            let along = (route[next] - route[at]).try_normalize(1e-9).unwrap_or(Point::x());
            Self { mark: style.marks[side], tone: style.tones[side], tip: route[at], along }
        })
    }

    fn undecided(&self) -> Self {
        Self { mark: Mark::Circle, tone: Tone::Plain, ..*self }
    }

    /// The colours differ in lightness too, for grey print and for colour-blind readers.
    fn colour(&self, ink: &'static str) -> &'static str {
        match self.tone {
            Tone::Plain => ink,
            Tone::Doubtful => "#f08c00",
            Tone::Known => "#1971e2",
            Tone::Tested => "#0ca678",
        }
    }

    /// The point that far along the line, and that far to its side.
    fn at(&self, along: f64, across: f64) -> Point {
        self.tip + self.along * along + Point::new(-self.along.y, self.along.x) * across
    }
}

/// The data of a path along the route, which stops within its marks.
fn path(route: &[Point], style: &Style) -> String {
    let mut route = route.to_vec();
    for (end, at) in End::both(&route, style).into_iter().zip([0, route.len() - 1]) {
        route[at] = end.at(if end.mark == Mark::Tail { 0.0 } else { 2.0 * RADIUS }, 0.0);
    }
    let xy = |at: &Point| format!("{:.1},{:.1}", at.x, at.y);
    format!("M{} C{}", xy(&route[0]), beziers(&route).as_flattened().iter().map(xy).join(" "))
}

/// The lines of a name, each with the middle of its baseline.
fn typeset<'a>(name: &'a str, node: &Rectangle) -> impl Iterator<Item = (&'a str, Point)> {
    let lines = lines(name);
    let first = 0.34 * FONT_SIZE - LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0;
    lines
        .into_iter()
        .zip((0..).map(move |line| node.centre + Point::y() * (first + LINE_HEIGHT * f64::from(line))))
}

fn ink(style: &Style) -> &'static str {
    if style.line == Line::Bold { INK } else { "#616e7c" }
}
