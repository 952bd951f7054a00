//! Pictures and reports, as far as they can be checked without a browser (see checks/report.py).

use bccd::graph::Mark::{Arrow, Circle};
use bccd::graph::{CausalGraph, MixedGraph};
use bccd::report::{Format, render};
use itertools::Itertools;
use proptest::prelude::*;
use roxmltree::{Document, Node};

use crate::results::{AWKWARD, every_kind_of_edge, ideal_result, numbered, result_with};
use crate::support::{Desk, causal_graphs, seeded};

fn of_class<'a>(picture: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    picture.descendants().filter(|node| node.attribute("class") == Some(class)).collect()
}

fn tagged<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |child| child.has_tag_name(tag))
}

/// The left, top, right and bottom of a node's box.
fn sides(node: Node) -> [f64; 4] {
    let rectangle = tagged(node, "rect").next().unwrap();
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|name| rectangle.attribute(name).unwrap().parse().unwrap());
    [x, y, x + width, y + height]
}

/// Where each circle's centre and each arrow's tip is.
fn marks(edge: Node, tag: &str) -> Vec<[f64; 2]> {
    let place = |mark: Node| match mark.attribute("points") {
        Some(points) => points.split([',', ' ']).map(|number| number.parse().unwrap()).next_array().unwrap(),
        None => ["cx", "cy"].map(|name| mark.attribute(name).unwrap().parse().unwrap()),
    };
    tagged(edge, tag).map(place).collect()
}

/// Points along a path of cubic Bézier segments.
fn points_on(path: &str) -> Vec<[f64; 2]> {
    let numbers = path.split(['M', 'C', ',', ' ']).filter_map(|number| number.parse::<f64>().ok());
    let controls = numbers.tuples().map(|(x, y)| [x, y]).collect_vec();
    let at = |(four, step): (&[[f64; 2]], u32)| {
        let (t, s) = (f64::from(step) / 30.0, 1.0 - f64::from(step) / 30.0);
        let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
        [0, 1].map(|axis| four.iter().zip(weights).map(|(point, weight)| point[axis] * weight).sum())
    };
    controls.windows(4).step_by(3).cartesian_product(0..30).map(at).collect()
}

fn check_picture(graph: &CausalGraph) {
    let result = ideal_result(&numbered(graph.node_count()), graph);
    let svg = render(&result, Format::Svg, &()).unwrap();
    assert!(svg == render(&result, Format::Svg, &()).unwrap() && !svg.contains("NaN"));
    let picture = Document::parse(&svg).unwrap();
    let boxes = of_class(&picture, "node").into_iter().map(sides).collect_vec();
    assert_eq!(boxes.len(), graph.node_count());
    for [p, q] in boxes.iter().array_combinations() {
        assert!(p[2] < q[0] || q[2] < p[0] || p[3] < q[1] || q[3] < p[1], "{p:?} overlaps {q:?}");
    }
    let touches = |[x, y]: [f64; 2], v: usize| {
        let [left, top, right, bottom] = boxes[v];
        (left - x).max(x - right).max(top - y).max(y - bottom).abs() < 7.0
    };
    let (pag, edges) = (result.graph().unwrap(), of_class(&picture, "edge"));
    assert_eq!(edges.len(), result.edges.len());
    for ((a, b, at_a, at_b), edge) in pag.edges().zip(edges) {
        let line = tagged(edge, "path").next().unwrap().attribute("d").unwrap();
        for [x, y] in points_on(line) {
            let behind =
                |v: &usize| boxes[*v][0] < x && x < boxes[*v][2] && boxes[*v][1] < y && y < boxes[*v][3];
            assert_eq!(
                (0..boxes.len()).filter(behind).find(|&v| v != a && v != b),
                None,
                "the edge of {a} and {b}"
            );
        }
        for (mark, tag) in [(Circle, "circle"), (Arrow, "polygon")] {
            let (ends, drawn) = (
                [(a, at_a), (b, at_b)].into_iter().filter(|end| end.1 == mark).collect_vec(),
                marks(edge, tag),
            );
            assert_eq!(drawn.len(), ends.len());
            assert!(
                ends.iter().all(|end| drawn.iter().any(|&at| touches(at, end.0))),
                "{mark:?} of {a} and {b}"
            );
        }
    }
    // Causes are above their effects.
    for edge in pag.edges().filter(|edge| (edge.2 == Arrow) != (edge.3 == Arrow)) {
        let (from, to) = if edge.2 == Arrow { (edge.1, edge.0) } else { (edge.0, edge.1) };
        assert!(boxes[from][3] < boxes[to][1]);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn small_pictures_have_every_mark_in_its_place(graph in causal_graphs(10, 0.2, 0.06)) {
        check_picture(&graph);
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn large_pictures_have_every_mark_in_its_place(graph in causal_graphs(100, 0.03, 0.002)) {
        check_picture(&graph);
    }
}

#[test]
fn the_many_effects_of_one_cause_are_staggered() {
    let graph =
        CausalGraph::new(60, [(0, 2), (1, 2)].into_iter().chain((3..60).map(|v| (2, v))), []).unwrap();
    check_picture(&graph);
    let svg = render(&ideal_result(&numbered(60), &graph), Format::Svg, &()).unwrap();
    let tops = of_class(&Document::parse(&svg).unwrap(), "node")
        .into_iter()
        .map(|node| sides(node)[1] as i64)
        .counts();
    assert!(tops.len() > 3 && tops.values().all(|&nodes| nodes < 30));
}

#[test]
fn awkward_names_stay_text() {
    let result = ideal_result(&AWKWARD, &every_kind_of_edge());
    let svg = render(&result, Format::Svg, &()).unwrap();
    let picture = Document::parse(&svg).unwrap();
    let name = |node| tagged(node, "text").filter_map(|line| line.text()).join("");
    assert_eq!(of_class(&picture, "node").into_iter().map(name).collect_vec(), AWKWARD);
    let page = render(&result, Format::Html, &()).unwrap();
    assert!(!page.contains("<b>") && !page.contains("<img") && page.contains("&lt;b&gt;"));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn characters_that_xml_forbids_are_replaced_in_edges_too() {
    let graph = CausalGraph::new(2, [(0, 1)], []).unwrap();
    let svg = render(&ideal_result(&["a\u{1b}]]>", "b\u{ffff}"], &graph), Format::Svg, &()).unwrap();
    let picture = Document::parse(&svg).unwrap();
    let title = tagged(of_class(&picture, "edge")[0], "title").next().unwrap();
    assert_eq!(title.text(), Some("a ]]> o-o b\u{fffd}"));
}

#[test]
fn an_empty_or_incomplete_result_is_drawn_as_such() {
    let mut result = result_with(&["a\u{0}\n", &"long ".repeat(30)], &MixedGraph::new(2));
    result.complete = false;
    let svg = render(&result, Format::Svg, &()).unwrap();
    assert_eq!(of_class(&Document::parse(&svg).unwrap(), "node").len(), 2);
    assert!(svg.contains("Incomplete") && render(&result, Format::Html, &()).unwrap().contains("INCOMPLETE"));
}

#[test]
fn two_edges_of_one_pair_are_drawn_apart_on_the_page_of_a_test() {
    // `<->` is listed from its first name, so along the arrow or against it.
    ["\"<b>\" -> y", "y -> \"<b>\""].into_iter().for_each(check_twins);
}

fn check_twins(arrow: &str) {
    let desk = Desk::new();
    desk.write("graph.txt", format!("dag {{ {arrow}  \"<b>\" <-> y }}"));
    desk.write("first.csv", format!("<b>,y,do\n{}", "lo,no,<b>\nhi,yes,<b>\nlo,no,\nhi,yes,\n".repeat(100)));
    desk.write("second.csv", format!("<b>,y,do\n{}", "lo,yes,<b>\nhi,no,<b>\nlo,yes,\nhi,no,\n".repeat(100)));
    desk.run(&["test", "graph.txt", "first.csv", "second.csv", "-o", "test.html"]);
    let page = desk.read("test.html");
    assert!(
        page.contains("The systems differ at") && page.contains(">Differences</h2>") && !page.contains("<b>")
    );
    let picture =
        Document::parse(&page[page.find("<svg").unwrap()..page.find("</svg>").unwrap() + 6]).unwrap();
    let lines =
        of_class(&picture, "target").into_iter().map(|line| points_on(line.attribute("d").unwrap())[0][0]);
    let [first, second] = lines.collect_array().unwrap();
    assert!((first - second).abs() > 10.0);
}
