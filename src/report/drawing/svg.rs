//! Drawings as SVG. Only shapes and attributes are used, so that every viewer and editor shows the same.

use itertools::Itertools;

use super::geometry::{FONT_SIZE, LABEL, LINE_HEIGHT, Point, Rectangle, beziers, lines, text_width};
use super::{Drawing, Key, Line, Node, Style, Tone, labels, layout};
use crate::formats::markup::escape;
use crate::graph::Mark;

const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const INK: &str = "#1f2933";
const MARGIN: f64 = 16.0;
const RADIUS: f64 = 4.2;
const ARROW: f64 = 10.5;
const KEY_FONT_SIZE: f64 = 12.0;
const KEY_HEIGHT: f64 = 22.0;
/// The room for the sample edge in a key.
const KEY_SAMPLE: f64 = 88.0;

impl Drawing {
    /// A file with the graph and its legend.
    pub fn to_svg(&self) -> String {
        let (graph, size) = self.graph(false);
        let beside = size.x < 480.0;
        let columns = if beside { 1 } else { ((size.x / self.key_width()) as usize).clamp(1, 3) };
        let (legend, legend_size) = self.keys(columns);
        // In a large picture, which is viewed smaller, the legend grows with it.
        let scale = (size.x / 1500.0).max(1.0);
        let legend_size = legend_size * scale;
        let (graph_at, legend_at) = if beside {
            let middle = size.y.max(legend_size.y) / 2.0;
            (Point::new(0.0, middle - size.y / 2.0), Point::new(size.x + 44.0, middle - legend_size.y / 2.0))
        } else {
            (Point::zeros(), Point::new(0.0, size.y + 26.0 * scale))
        };
        let mut whole =
            if self.legend.is_empty() { size } else { (graph_at + size).sup(&(legend_at + legend_size)) };
        let mut body = format!(
            "<g transform=\"translate({})\">\n{graph}</g>\n<g transform=\"translate({}) \
             scale({scale:.2})\">\n{legend}</g>\n",
            xy(graph_at),
            xy(legend_at),
        );
        if let Some(banner) = &self.banner {
            whole = whole.sup(&Point::new(1.1 * text_width(banner, FONT_SIZE), 0.0)) + Point::y() * 32.0;
            body = format!(
                "<text y=\"14\" fill=\"#b42318\" font-weight=\"bold\">{}</text>\n<g transform=\"translate(0 \
                 32)\">\n{body}</g>\n",
                escape(banner)
            );
        }
        document(&self.title, whole, &body)
    }

    /// The graph and the legend as two pictures, with what the report's script needs.
    pub fn to_inline_svgs(&self) -> [String; 2] {
        let ((graph, size), (legend, legend_size)) = (self.graph(true), self.keys(1));
        [document(&self.title, size, &graph), document("Legend", legend_size, &legend)]
    }

    fn graph(&self, interactive: bool) -> (String, Point) {
        let (placement, size) = layout::place(self);
        let labels = labels::place(&placement, self.links.iter().map(|link| link.label.is_some()));
        let links = placement.routes.iter().zip(labels).enumerate();
        let links = links.map(|(index, (route, label))| self.link(index, route, label, interactive));
        let nodes = self.nodes.iter().zip(&placement.nodes).map(|(node, place)| draw_node(node, place));
        (links.chain(nodes).collect(), size)
    }

    fn link(&self, index: usize, route: &[Point], label_at: Option<Point>, interactive: bool) -> String {
        let link = &self.links[index];
        let [a, b] = link.nodes;
        let [first, second] = link.style.marks;
        let title =
            format!("{} {} {}", self.nodes[a].name, Mark::edge_symbol(first, second), self.nodes[b].name);
        let data = if interactive {
            format!(" data-edge=\"{index}\" data-a=\"{a}\" data-b=\"{b}\" data-p=\"{:.4}\"", link.chances[0])
        } else {
            String::new()
        };
        let shapes = draw_edge(link.style, route, interactive.then_some([link.chances[1], link.chances[2]]));
        let label = link.label.as_ref().zip(label_at).map_or(String::new(), |(label, at)| {
            let width = LABEL.x;
            format!(
                "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"12\" rx=\"3\" fill=\"#fff\"/>\
                 <text x=\"{:.1}\" y=\"{:.1}\" font-size=\"11\" text-anchor=\"middle\" \
                 fill=\"#52606d\">{}</text>",
                at.x - width / 2.0,
                at.y - 6.0,
                at.x,
                at.y + 4.0,
                escape(label)
            )
        });
        format!("<g class=\"edge\"{data}><title>{}</title>{shapes}{label}</g>\n", escape(&title))
    }

    fn key_width(&self) -> f64 {
        // The estimate of text is generous, which leaves a gap between columns.
        KEY_SAMPLE + self.legend.iter().map(|key| text_width(&key.text, KEY_FONT_SIZE)).fold(0.0, f64::max)
    }

    fn keys(&self, columns: usize) -> (String, Point) {
        let (rows, width) = (self.legend.len().div_ceil(columns).max(1), self.key_width());
        let key = |(index, Key { style, text }): (usize, &Key)| {
            let corner = Point::new((index / rows) as f64 * width, (index % rows) as f64 * KEY_HEIGHT);
            let sample = draw_edge(*style, &[13.0, 30.0, 43.0, 60.0].map(|x| Point::new(x, 11.0)), None);
            let about_marks =
                style.marks != [Mark::Tail; 2] && style.tones == [Tone::Plain; 2] && style.line == Line::Bold;
            let ends =
                if about_marks { "<text y=\"15\">A</text><text x=\"64\" y=\"15\">B</text>" } else { "" };
            format!(
                "<g transform=\"translate({})\" font-size=\"{KEY_FONT_SIZE}\">{sample}{ends}<text \
                 x=\"{KEY_SAMPLE}\" y=\"15\">{}</text></g>\n",
                xy(corner),
                escape(text)
            )
        };
        let size = Point::new(self.legend.len().div_ceil(rows) as f64 * width, rows as f64 * KEY_HEIGHT);
        (self.legend.iter().enumerate().map(key).collect(), size)
    }
}

fn document(title: &str, size: Point, body: &str) -> String {
    let (width, height) = ((size.x + 2.0 * MARGIN).ceil(), (size.y + 2.0 * MARGIN).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 \
         {width} {height}\" \
         font-family=\"{FONTS}\" font-size=\"{FONT_SIZE}\" fill=\"{INK}\" role=\"img\">\n<title>{}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n<g transform=\"translate({MARGIN} \
         {MARGIN})\">\n{body}</g>\n</svg>\n",
        escape(title)
    )
}

fn draw_node(node: &Node, &Rectangle { centre, size }: &Rectangle) -> String {
    let (fill, stroke) = if node.highlighted { ("#ffe3c2", "#c2570c") } else { ("#f1f5f9", "#7b8794") };
    let (corner, lines) = (centre - size / 2.0, lines(&node.name));
    let top = centre.y - LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0 + 0.34 * FONT_SIZE;
    let line = |(index, line): (usize, &&str)| {
        let y = top + LINE_HEIGHT * index as f64;
        format!("<text x=\"{:.1}\" y=\"{y:.1}\" text-anchor=\"middle\">{}</text>", centre.x, escape(line))
    };
    format!(
        "<g class=\"node\"><rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"6\" \
         fill=\"{fill}\" stroke=\"{stroke}\"/>{}</g>\n",
        corner.x,
        corner.y,
        size.x,
        size.y,
        lines.iter().enumerate().map(line).join("")
    )
}

/// The line and its two marks. Given the marks' probabilities, it adds what the report's script uses:
/// a wide invisible line to click on, and a hidden circle to stand in for each mark.
fn draw_edge(style: Style, points: &[Point], chances: Option<[f64; 2]>) -> String {
    let (ink, pen) = match style.line {
        Line::Bold => (INK, "stroke-width=\"1.6\""),
        Line::Thin => ("#616e7c", "stroke-width=\"1\""),
        Line::Dashed => ("#616e7c", "stroke-width=\"1\" stroke-dasharray=\"4 3\""),
    };
    let (mut course, mut marks) = (points.to_vec(), String::new());
    let last = points.len() - 1;
    for (side, (at, next)) in [(0, 1), (last, last - 1)].into_iter().enumerate() {
        let (tip, along) =
            (points[at], (points[next] - points[at]).try_normalize(1e-9).unwrap_or(Point::x()));
        let (mark, tone) = (style.marks[side], style.tones[side]);
        if mark != Mark::Tail {
            course[at] = tip + along * 2.0 * RADIUS;
        }
        let shape = draw_mark(mark, tone, ink, tip, along);
        marks += &match chances.filter(|_| mark != Mark::Circle) {
            None => shape,
            Some(chances) => format!(
                "<g class=\"mark\" data-p=\"{:.4}\"><g>{shape}</g><g>{}</g></g>",
                chances[side],
                draw_mark(Mark::Circle, Tone::Plain, ink, tip, along)
            ),
        };
    }
    let segments = beziers(&course).into_iter().map(|segment| segment.map(xy).join(" ")).join(" ");
    let path = format!("d=\"M{} C{segments}\" fill=\"none\"", xy(course[0]));
    let target = chances.map_or(String::new(), |_| format!("<path class=\"target\" {path}/>"));
    format!("{target}<path {path} stroke=\"{ink}\" {pen}/>{marks}")
}

/// A mark that touches its node at `tip`, on an edge that leaves in the direction `along`.
fn draw_mark(mark: Mark, tone: Tone, ink: &str, tip: Point, along: Point) -> String {
    // The colours differ in lightness too, for grey print and for colour-blind readers.
    let colour = match tone {
        Tone::Plain => ink,
        Tone::Doubtful => "#f08c00",
        Tone::Known => "#1971e2",
    };
    match mark {
        Mark::Tail if tone == Tone::Plain => String::new(),
        Mark::Tail => {
            format!(
                "<path d=\"M{} L{}\" stroke=\"{colour}\" stroke-width=\"4\"/>",
                xy(tip),
                xy(tip + along * ARROW)
            )
        }
        Mark::Arrow => {
            let (base, across) = (tip + along * ARROW, Point::new(-along.y, along.x) * 4.3);
            format!(
                "<polygon points=\"{}\" fill=\"{colour}\"/>",
                [tip, base + across, base - across].map(xy).join(" ")
            )
        }
        Mark::Circle => {
            let centre = tip + along * (RADIUS + 2.2);
            format!(
                "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{RADIUS}\" fill=\"#fff\" stroke=\"{colour}\" \
                 stroke-width=\"1.4\"/>",
                centre.x, centre.y
            )
        }
    }
}

fn xy(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}
