#!/usr/bin/env python3
"""Uses the HTML reports in headless Chromium and Firefox: on a screen, on a phone and in print."""

import argparse
import re
import struct
import subprocess
import tempfile
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pages
from browser import BROWSERS, Browser, launch
from pages import Page

PHONE = (375, 667)
MARKS = {"tail": "--", "arrow": "<>", "circle": "oo"}
Check = Callable[[Browser, Page], None]
CHECKS: list[tuple[Check, list[str], tuple[int, int]]] = []


def on(names: str, size: tuple[int, int] = (1440, 900)) -> Callable[[Check], None]:
    """Registers a check, which gets each of these pages freshly opened."""
    return lambda check: CHECKS.append((check, names.split(), size))


def panel(browser: Browser) -> str:
    return browser.texts("#detail")[0]


def search(browser: Browser, text: str) -> None:
    browser.click("#search")
    browser.press("End", *["Backspace"] * len(browser.value("all('#search')[0].value")), *text)


def slide(browser: Browser, least: float) -> None:
    browser.click("#confidence")
    browser.press("End", *["Left"] * round(99 - 100 * least))


def ask(browser: Browser, a: str, b: str) -> None:
    for select, name in ("first", a), ("second", b):
        browser.value(f"""(select => {{
            select.selectedIndex = [...select.options].findIndex(option => option.text === {name!r});
            select.dispatchEvent(new Event("change"));
        }})(all("#{select}")[0])""")


def point_on_edge(browser: Browser, index: int) -> tuple[float, float]:
    browser.centre("#graph")
    x, y = browser.value(f"""(path => {{
        const along = share => path.getPointAtLength(share * path.getTotalLength());
        const at = share => along(share).matrixTransform(path.getScreenCTM());
        const isOnTop = p => path.parentNode.contains(document.elementFromPoint(p.x, p.y));
        const on = [0.5, 0.3, 0.7, 0.1, 0.9].map(at).find(isOnTop);
        return [on.x, on.y];
    }})(all('#graph [data-edge="{index}"] .target')[0])""")
    return x, y


def stated(result: Any) -> dict[tuple[str, str, str], float]:
    return {(each["kind"], each["from"], each["to"][0]): each["p"] for each in result["statements"]}


def at_threshold(result: Any, least: float) -> list[frozenset[tuple[str, str]]]:
    """The current edges, each as its two names with their marks, worked out from the JSON alone."""
    claims = stated(result)

    def end(edge: Any, at: str, other: str) -> tuple[str, str]:
        mark = edge[f"mark_{at}"]
        p = claims.get(("cause" if mark == "tail" else "not_cause", edge[at], edge[other]), 1)
        return edge[at], mark if edge[f"basis_{at}"] == "knowledge" or round(p, 2) >= least else "circle"

    kept = [edge for edge in result["edges"] if round(edge["p_adjacent"], 2) >= least]
    return [frozenset([end(edge, "a", "b"), end(edge, "b", "a")]) for edge in kept]


def parsed(caption: str) -> frozenset[tuple[str, str]]:
    a, symbol, b = caption.split()
    return frozenset(
        (name, mark)
        for side, name in ((0, a), (1, b))
        for mark in MARKS
        if MARKS[mark][side] == symbol[2 * side]
    )


def expect_threshold(browser: Browser, result: Any, least: float) -> None:
    expected = at_threshold(result, least)
    listed = list(map(parsed, browser.seen("#section-edges [data-link]")))
    assert len(listed) == len(expected) and set(listed) == set(expected)
    assert len(browser.seen("#graph .edge")) == len(expected)
    circles = sum(mark == "circle" for edge in expected for _, mark in edge)
    assert len(browser.seen("#graph .edge circle")) == circles
    assert browser.texts("#threshold") == [f"{least:.2f}: {len(expected)} of {len(result['edges'])} edges"]
    chances = browser.texts("#section-statements tr:not([hidden]) td:nth-child(2)")
    assert len(chances) == sum(round(each["p"], 2) >= least for each in result["statements"][:3000])


def printed(browser: Browser, page: Page) -> str:
    """The text on the paper, in the order in which it was set and without its spaces."""
    pdf = page.path.with_suffix(f".{browser.name}.pdf")
    browser.print_to(pdf)
    boxes = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], text=True)
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 21 / 2.54 * 72 - 25, "text in the margin"
    return "".join(subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split())


@on("8 30 200")
def the_picture_has_every_name_and_edge(browser: Browser, page: Page) -> None:
    for path in (page.path.with_suffix(".svg"), page.path):
        browser.open(path)
        assert browser.texts(".node") == [variable["name"] for variable in page.result["variables"]]
        assert len(browser.texts(".edge")) == len(page.result["edges"]) > 0
        assert not browser.value("""all(".node text")
            .some(text => text.getBBox().width > text.parentNode.querySelector("rect").getBBox().width)""")
    assert browser.texts("h1") == [f"What causes what in {page.path.stem}"]
    assert browser.texts(".cards h2") == ["What is sure", "What is open", "What to do next"]


@on("8 200 resolve")
def the_picture_moves_and_zooms(browser: Browser, _: Page) -> None:
    def view() -> list[float]:
        return [
            float(number) for number in browser.value("all('#graph svg')[0].getAttribute('viewBox')").split()
        ]

    start = view()
    browser.click("#zoom-in")
    zoomed = view()
    assert zoomed[2] < start[2]
    x, y = browser.centre("#graph")
    browser.drag((x, y), (x + 80, y))
    assert view()[0] < zoomed[0] and view()[2] == zoomed[2]
    browser.zoom_with_wheel(x, y)
    assert view()[2] < zoomed[2]
    browser.click("#fit")
    assert view() == start


@on("8 30 200")
def an_edge_is_explained_as_by_the_command(browser: Browser, page: Page) -> None:
    index = len(page.result["edges"]) // 2
    edge = page.result["edges"][index]
    search(browser, edge["a"])
    assert browser.texts(".node.chosen") == [edge["a"]]
    browser.drag(point_on_edge(browser, index))
    explanation, shown = page.explain(edge["a"], edge["b"]), panel(browser)
    assert browser.texts("#detail h3") == [explanation["title"]]
    [relation] = (
        each for each in page.result["relations"] if {each["x"], each["y"]} == {edge["a"], edge["b"]}
    )
    assert browser.value("all('#detail .plot .means')[0].getAttribute('d')").count("M") == len(
        relation["groups"]
    )
    for reason in (reason for finding in explanation["findings"] for reason in finding["reasons"]):
        for text in [reason["text"], *(step["text"] for step in reason["steps"])]:
            assert text in shown, text
    assert "adjacent" in browser.texts("#detail dt")


@on("beach")
def a_pair_without_an_edge_is_explained(browser: Browser, page: Page) -> None:
    ask(browser, "ice_cream", "rescues")
    assert "independent given swimmers: that is the separating set" in panel(browser)
    assert "The data rule out a remaining dependence" in panel(browser)
    for a, b in combinations([variable["name"] for variable in page.result["variables"]], 2):
        ask(browser, b, a)
        assert browser.texts("#detail h3") == [page.explain(a, b)["title"]]


@on("200")
def any_pair_of_a_large_graph_has_its_separating_set(browser: Browser, page: Page) -> None:
    listed = {(pair["a"], pair["b"]) for pair in page.result["non_edges"] + page.result["edges"]}
    unlisted = [pair for pair in combinations(sorted(f"x{v}" for v in range(9)), 2) if pair not in listed]
    endings = set()
    for a, b in unlisted:
        ask(browser, a, b)
        reason = page.explain(a, b)["findings"][0]["reasons"][0]["text"].partition(" are ")[2]
        assert reason in panel(browser), reason
        endings.add(reason.endswith("empty."))
    assert endings == {True, False}


@on("beach 30")
def a_variable_has_causes_effects_and_open_neighbours(browser: Browser, page: Page) -> None:
    headings = {
        ("arrow", "tail"): "Causes",
        ("tail", "arrow"): "Effects",
        ("arrow", "arrow"): "Shares a hidden cause with",
    }
    edges = [dict(edge) for edge in at_threshold(page.result, 0)]
    for name in [variable["name"] for variable in page.result["variables"]][:8]:
        search(browser, name.upper())
        shown = browser.value(
            """all("#detail li")
            .map(item => [item.parentNode.previousSibling, item.firstChild].map(e => e.textContent))"""
        )
        neighbours = ((edge, other) for edge in edges if name in edge for other in edge.keys() - {name})
        expected = [
            [headings.get((edge[name], edge[other]), "Open neighbours"), other] for edge, other in neighbours
        ]
        assert sorted(shown) == sorted(expected)
        assert all(re.match(r"edge: >?0\.\d\d", text) for text in browser.texts("#detail small"))


@on("beach")
def a_search_for_nothing_clears_the_panel(browser: Browser, _: Page) -> None:
    search(browser, "swimmers")
    assert browser.texts("#detail h3") == ["swimmers"]
    browser.press(*"zz")
    assert panel(browser) == "No variable matches “swimmerszz”" and not browser.texts(".chosen, .aside")
    search(browser, "li")
    assert browser.texts("#detail li") == ["headline", "holiday", "litter"]


@on("beach known 30")
def the_slider_acts_on_everything_and_in_print(browser: Browser, page: Page) -> None:
    expect_threshold(browser, page.result, 0)
    slide(browser, 0.95)
    expect_threshold(browser, page.result, 0.95)
    paper = printed(browser, page)
    assert paper.count("probabilityof0.95ormoreareshown") >= 2
    table = paper.partition("Leftmark")[2]
    for caption in browser.seen("#section-edges [data-link]"):
        assert caption.replace(" ", "") in table
    for caption in browser.texts("#section-edges [hidden] [data-link]"):
        assert not re.search(rf"(?<![a-z]){re.escape(caption.replace(' ', ''))}[0>]", table)


@on("30")
def the_slider_and_the_picture_agree_after_going_back(browser: Browser, page: Page) -> None:
    slide(browser, 0.95)
    browser.leave_and_return(page.path.with_suffix(".svg"))
    expect_threshold(browser, page.result, float(browser.value("all('#confidence')[0].value")))
    browser.events.clear()


@on("known set 30 mpg")
def a_mark_has_one_probability(browser: Browser, _: Page) -> None:
    rows = browser.value(
        "all('#section-edges tbody tr').map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )
    for at, (caption, p, left, _, right, *_) in enumerate(rows[:30]):
        browser.click(f"#section-edges tbody tr:nth-child({at + 1}) button")
        assert browser.texts("#detail h3") == [caption]
        claims = browser.value(
            "all('#detail h4').map(h => [h.lastChild.textContent, h.querySelector('.badge')?.textContent])"
        )
        assert claims[0][1] == p
        for name, chance in zip(caption.split()[::2], (left, right), strict=True):
            [badge] = (badge for claim, badge in claims if f" at {name}:" in claim)
            assert badge == (None if chance in ("knowledge", "open") else chance)


@on("known mpg")
def the_knowledge_is_listed_with_what_it_decided(browser: Browser, page: Page) -> None:
    pieces, claim = {
        "known": (["Tier 1: holiday and sea.", "Chance alone set discount."], "discount causes ice_cream"),
        "mpg": (["Tier 1: modelyear, origin and weight."], "mpg does not cause horsepower"),
    }[page.path.stem]
    assert set(pieces) <= {text.strip() for text in browser.texts("#section-knowledge li")}
    decided = sum(edge[f"basis_{end}"] == "knowledge" for edge in page.result["edges"] for end in "ab")
    table = "#section-what-the-knowledge-decided"
    assert browser.texts(f"{table} td:nth-child(4)").count("knowledge") == decided > 0
    assert claim in browser.texts(f"{table} td:nth-child(3)")


@on("set")
def marks_that_experiments_decide_are_listed_and_coloured(browser: Browser, page: Page) -> None:
    decided = sum(edge[f"basis_{end}"] == "experiment" for edge in page.result["edges"] for end in "ab")
    assert len(browser.texts("#section-what-the-experiments-decided tbody tr")) == decided > 0
    assert len(browser.seen("#graph [fill='#0ca678'], #graph [stroke='#0ca678']")) == decided


@on("pond effect")
def a_series_shows_its_lags_and_an_effect(browser: Browser, page: Page) -> None:
    assert "steps later" in browser.texts("#section-the-effect-of-nitrate-on-algae svg")[0]
    if "time" in page.result:
        assert "Time is by date" in browser.texts("header")[0] and browser.seen(
            "#section-summary-graph .edge"
        )
        search(browser, "inflow")
        assert browser.texts("#detail li button") == ["nitrate"]


@on("30")
def tables_sort_and_the_methods_are_copied(browser: Browser, page: Page) -> None:
    browser.click("#section-statements summary")
    for descending in (True, False):
        browser.click("#section-statements th:nth-child(2)")
        shown = [float(text.strip("<>")) for text in browser.texts("#section-statements td:nth-child(2)")]
        assert shown == sorted(shown, reverse=descending) and shown[0] != shown[-1]
    browser.click(".copy")
    browser.wait_for("all('.copy')[0].textContent == 'Copied'")
    browser.click("#search")
    browser.paste()
    browser.wait_for("all('#search')[0].value != ''")
    copied = browser.value("all('#search')[0].value")
    for part in [
        "30 variables in 500 rows",
        f"seed was {page.result['method']['seed']}",
        "Claassen T, Heskes T (2012)",
    ]:
        assert part in copied, copied


@on("8 200")
def the_picture_is_saved_as_the_slider_leaves_it(browser: Browser, page: Page) -> None:
    slide(browser, 0.9)
    browser.click("#zoom-in")
    content = browser.download("#save-svg", ".svg")
    svg, expected = ElementTree.fromstring(content), at_threshold(page.result, 0.9)
    assert len(svg.findall(".//*[@class='edge']")) == len(expected)
    assert len(svg.findall(".//*[@class='edge']//{*}circle")) == sum(
        end[1] == "circle" for e in expected for end in e
    )
    assert b"0.90 or more are shown" in content and b"A causes B" in content
    png = browser.download("#save-png", ".png")
    width, height = struct.unpack(">II", png[16:24])
    assert width > 1500 and abs(width / height - int(svg.attrib["width"]) / int(svg.attrib["height"])) < 0.01
    for suffix, saved in (".svg", content), (".png", png):
        page.path.with_suffix(f".saved.{browser.name}{suffix}").write_bytes(saved)


@on("resolve rehearse")
def every_untested_edge_is_drawn_dashed(browser: Browser, page: Page) -> None:
    untested = [
        edge for edge in page.result.get("resolution", page.result)["edges"] if edge["status"] == "untested"
    ]
    captions = [f"{edge['a']} {'-->' if edge['kind'] == 'arrow' else '<->'} {edge['b']}" for edge in untested]
    assert sorted(browser.texts("#graph .edge:has([stroke-dasharray]) title")) == sorted(captions)
    assert len(untested) >= 4 and "untested" in browser.texts("header")[0]


@on("resolve test rehearse")
def an_experiments_edges_are_explained(browser: Browser, _: Page) -> None:
    browser.click(".node")
    browser.click("#detail li button")
    assert "Why it is drawn" in panel(browser) and browser.texts("tbody tr")


@on("long")
def nothing_is_cut_off_in_print(browser: Browser, page: Page) -> None:
    browser.click("#section-edges tbody button")
    browser.click("#zoom-in")
    browser.value("all('details').map(each => each.open = true)")
    texts = browser.seen("h1, main p, #detail h4, #detail li:not(:has(ul)), td, dd, .node text")
    paper = printed(browser, page)
    assert len(texts) > 300
    for text in texts:
        # A heading's badge is set apart from its words.
        assert "".join(re.sub(r"^>?0\.\d\d", "", text).split()) in paper, text


@on("beach long 30 rehearse", PHONE)
def a_phone_shows_the_reason_and_clips_nothing(browser: Browser, _: Page) -> None:
    browser.drag(point_on_edge(browser, 0), pointer="touch")
    assert browser.value(
        """(box => box.top >= 0 && box.bottom <= innerHeight)(all("#detail h3")[0].getBoundingClientRect())"""
    )
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    outside = browser.value("""all("header *, .cards *, .tools *, #detail :not(svg *), nav *")
        .filter(item => {
            const [box, frame] = [item, item.closest(".tools, body")].map(e => e.getBoundingClientRect());
            return box.width > 0 && box.right > frame.right + 1;
        }).map(item => item.outerHTML)""")
    assert not outside, outside
    broken = browser.value("""all("main :not(svg, svg *, pre)").flatMap(item => [...item.childNodes])
        .flatMap(node => [...(node.data ?? "").matchAll(/[<o-]-[>o]/g)].filter(({index}) => {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + 3);
            return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
        }).map(() => node.data))""")
    assert not broken, broken


def expect_quiet(browser: Browser) -> None:
    """The page fetched nothing, raised nothing, and made no element out of a name."""
    assert not browser.texts("b, img")
    for event in browser.events:
        url = event["params"].get("request", {}).get("url", "")
        assert url.startswith(("data:", "blob:")) or event["params"].get("navigation"), event


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("names", nargs="*", help="parts of the names of the checks to run")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the pages, their prints and a screenshot of each check"
    )
    parser.add_argument("--shared", type=Path, help="the folder with the public data, for auto-mpg")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        made = pages.make(args.binary.resolve(), args.keep or Path(scratch), args.shared)
        chosen = [own for own in CHECKS if any(part in own[0].__name__ for part in args.names or [""])]
        for name in BROWSERS:
            with launch(name, Path(scratch) / name) as browser:
                for check, names, size in chosen:
                    for page in (made[own] for own in names if own != "mpg" or args.shared):
                        print(f"{name}: {check.__name__.replace('_', ' ')}: {page.path.name}", flush=True)
                        browser.open(page.path, *size)
                        check(browser, page)
                        expect_quiet(browser)
                        if args.keep:
                            browser.screenshot(args.keep / f"{page.path.stem}.{check.__name__}.{name}.png")


if __name__ == "__main__":
    main()
