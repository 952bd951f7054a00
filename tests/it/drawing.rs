//! Pictures and reports, as far as they can be checked without a browser (see checks/report.py).

use bccd::formats::{Format, render};
use bccd::graph::Mark::{Arrow, Circle};
use bccd::graph::{CausalGraph, MixedGraph};
use itertools::Itertools;
use proptest::prelude::*;
use roxmltree::{Document, Node};

use crate::results::{AWKWARD, every_kind_of_edge, ideal_result, numbered, result_with};
use crate::support::{causal_graphs, seeded};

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

fn check_picture(graph: &CausalGraph) {
    let result = ideal_result(&numbered(graph.node_count()), graph);
    let svg = render(&result, Format::Svg).unwrap();
    assert!(svg == render(&result, Format::Svg).unwrap() && !svg.contains("NaN"));
    let picture = Document::parse(&svg).unwrap();
    let boxes = of_class(&picture, "node").into_iter().map(sides).collect_vec();
    assert_eq!(boxes.len(), graph.node_count());
    for [p, q] in boxes.iter().array_combinations() {
        assert!(p[2] < q[0] || q[2] < p[0] || p[3] < q[1] || q[3] < p[1], "{p:?} overlaps {q:?}");
    }
    let touches = |[x, y]: [f64; 2], v: usize| {
        let [left, top, right, bottom] = boxes[v];
        (left - x).max(x - right).max(top - y).max(y - bottom).abs() < 6.0
    };
    let (pag, edges) = (result.graph().unwrap(), of_class(&picture, "edge"));
    assert_eq!(edges.len(), result.edges.len());
    for ((a, b, at_a, at_b), edge) in pag.edges().zip(edges) {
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
    // Causes come first: all above their effects or, in a part that is turned, all to the left.
    let arrows = pag.edges().filter(|edge| (edge.2 == Arrow) != (edge.3 == Arrow));
    let arrows = arrows.map(|(a, b, at_a, _)| if at_a == Arrow { (b, a) } else { (a, b) }).collect_vec();
    let parts =
        CausalGraph::new(boxes.len(), [], pag.edges().map(|edge| (edge.0, edge.1))).unwrap().districts();
    for part in parts {
        let within = || arrows.iter().filter(|arrow| part.contains(&arrow.0));
        assert!(
            [0, 1].iter().any(|&axis| within().all(|&(from, to)| boxes[from][axis + 2] < boxes[to][axis]))
        );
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
fn awkward_names_stay_text() {
    let result = ideal_result(&AWKWARD, &every_kind_of_edge());
    let svg = render(&result, Format::Svg).unwrap();
    let picture = Document::parse(&svg).unwrap();
    let name = |node| tagged(node, "text").filter_map(|line| line.text()).join("");
    assert_eq!(of_class(&picture, "node").into_iter().map(name).collect_vec(), AWKWARD);
    let page = render(&result, Format::Html).unwrap();
    assert!(!page.contains("<b>") && !page.contains("<img") && page.contains("&lt;b&gt;"));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn an_empty_or_incomplete_result_is_drawn_as_such() {
    let mut result = result_with(&["a\u{0}\n", &"long ".repeat(30)], &MixedGraph::new(2));
    result.complete = false;
    let svg = render(&result, Format::Svg).unwrap();
    assert_eq!(of_class(&Document::parse(&svg).unwrap(), "node").len(), 2);
    assert!(svg.contains("Incomplete") && render(&result, Format::Html).unwrap().contains("INCOMPLETE"));
}
