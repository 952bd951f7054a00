#!/usr/bin/env python3
"""Uses the HTML reports in headless Chromium, with mouse and keyboard, on 8, 37 and 200 variables."""

import argparse
import csv
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import awkward
from browser import Browser, launch


def write_linear_table(path: Path, variables: int) -> None:
    """500 rows from a random linear model, with some edges weak enough to be in doubt."""
    chance = random.Random(variables)
    columns: list[list[float]] = []
    for index in range(variables):
        parents = chance.sample(columns, min(index, chance.choice([0, 1, 2, 2])))
        weights = [chance.uniform(0.12, 0.7) for _ in parents]
        signal = [sum(w * p[row] for w, p in zip(weights, parents, strict=True)) for row in range(500)]
        columns.append([round(value + chance.gauss(0, 1), 4) for value in signal])
    with path.open("w", newline="") as table:
        csv.writer(table).writerows([[f"x{v}" for v in range(variables)], *zip(*columns, strict=True)])


def check_quiet(browser: Browser) -> None:
    """The page fetched nothing, raised nothing, and made no element out of a name."""
    assert not browser.texts("b, img")
    for event in browser.events:
        assert event["method"] not in ("Runtime.exceptionThrown", "Log.entryAdded"), event
    requests = [
        e["params"]["request"]["url"] for e in browser.events if e["method"] == "Network.requestWillBeSent"
    ]
    assert len([url for url in requests if not url.startswith("data:")]) == 1, requests


def check_labels_fit(browser: Browser) -> None:
    overflowing = browser.value("""[...document.querySelectorAll(".node text")]
        .filter(text => text.getBBox().width > text.parentNode.querySelector("rect").getBBox().width)
        .map(text => text.textContent)""")
    assert not overflowing, overflowing


def check_camera(browser: Browser) -> None:
    def view() -> list[float]:
        box = browser.value('document.querySelector("#graph svg").getAttribute("viewBox")')
        return [float(number) for number in box.split()]

    start = view()
    browser.click("#zoom-in")
    zoomed = view()
    assert zoomed[2] < start[2]
    x, y = browser.centre("#graph")
    browser.mouse("mousePressed", x, y, button="left", clickCount=1)
    browser.mouse("mouseMoved", x + 80, y, button="left")
    browser.mouse("mouseReleased", x + 80, y, button="left", clickCount=1)
    assert view()[0] < zoomed[0] and view()[2] == zoomed[2]
    browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-100, modifiers=2)
    browser.call(
        "Runtime.evaluate", expression="new Promise(done => setTimeout(done, 300))", awaitPromise=True
    )
    assert view()[2] < zoomed[2]
    browser.click("#fit")
    assert view() == start


def check_slider(browser: Browser, result: Any) -> None:
    browser.click("#confidence")
    browser.press("End", 35)
    unlikely = [edge for edge in result["edges"] if round(edge["p_adjacent"], 4) < 0.99]
    assert len(browser.texts("#graph .edge.unlikely")) == len(unlikely)
    assert f"{len(result['edges']) - len(unlikely)} of" in browser.texts("#threshold")[0]
    browser.press("Home", 36)
    assert not browser.texts("#graph .unlikely")


def check_search_and_click(browser: Browser, result: Any, binary: Path, stored: Path) -> None:
    index = len(result["edges"]) // 2
    edge = result["edges"][index]
    browser.click("#search")
    browser.call("Input.insertText", text=edge["a"].upper())
    assert browser.texts(".node.chosen") == [edge["a"]]
    assert len(browser.texts("#detail li")) == sum(edge["a"] in (e["a"], e["b"]) for e in result["edges"])
    x, y = browser.value(f"""{{
        const path = document.querySelector('[data-edge="{index}"] .target');
        const along = share => path.getPointAtLength(share * path.getTotalLength());
        const at = share => along(share).matrixTransform(path.getScreenCTM());
        const isOnTop = p => path.parentNode.contains(document.elementFromPoint(p.x, p.y));
        const on = [0.5, 0.3, 0.7, 0.1, 0.9].map(at).find(isOnTop);
        [on.x, on.y]
    }}""")
    browser.click_at(x, y)
    command = [str(binary), "explain", str(stored), "--format", "json", "--", edge["a"], edge["b"]]
    explanation = json.loads(subprocess.check_output(command))
    assert browser.texts("#detail h3") == [explanation["title"]]
    [relation] = (each for each in result["relations"] if {each["x"], each["y"]} == {edge["a"], edge["b"]})
    means = browser.value("document.querySelector('#detail .plot .means').getAttribute('d')")
    assert means.count("M") == len(relation["groups"])
    for reason in (reason for finding in explanation["findings"] for reason in finding["reasons"]):
        for text in [reason["text"], *(step["text"] for step in reason["steps"])]:
            assert text in browser.texts("#detail")[0], text


def check_tables(browser: Browser, result: Any) -> None:
    headings = browser.texts("h2")
    assert {"Edges", "Statements", "Experiments that would settle the most", "Columns", "Assumptions"} <= {
        *headings
    }
    table = f"#section-{headings.index('Statements')} + p + .table"
    assert len(browser.texts(f"{table} tbody tr")) == min(len(result["statements"]), 3000)
    for descending in (True, False):
        browser.click(f"{table} th:nth-child(2)")
        shown = [float(text.strip("<>")) for text in browser.texts(f"{table} td:nth-child(2)")]
        assert shown == sorted(shown, reverse=descending) and shown[0] != shown[-1]
    first = f"#section-{headings.index('Edges')} + p + .table tbody tr:first-child button"
    browser.click(first)
    assert browser.texts("#detail h3") == browser.texts(first)


def check_discovery(browser: Browser, binary: Path, table: Path, screenshots: Path | None) -> None:
    stored, page, picture = (table.with_suffix(suffix) for suffix in (".json", ".html", ".svg"))
    subprocess.run([binary, "discover", table, "-o", stored, "-o", page, "-o", picture], check=True)
    result = json.loads(stored.read_text(encoding="utf-8"))
    for path in (picture, page):
        browser.open(path)
        assert browser.texts(".node") == [variable["name"] for variable in result["variables"]]
        assert len(browser.texts(".edge")) == len(result["edges"]) > 0
        check_labels_fit(browser)
        if screenshots:
            browser.screenshot(screenshots / f"{path.name}.png")
    check_camera(browser)
    check_slider(browser, result)
    check_search_and_click(browser, result, binary, stored)
    if screenshots:
        browser.screenshot(screenshots / f"{table.stem}.explained.png")
    check_tables(browser, result)
    check_quiet(browser)
    print(f"{page.name}: {len(result['variables'])} variables, {len(result['edges'])} edges: ok")


def check_experiments(browser: Browser, binary: Path, folder: Path, screenshots: Path | None) -> None:
    model = (awkward.DATASETS / "beach.bif").read_text()
    (folder / "beach.bif").write_text(model)
    # The same model with `headline`'s levels swapped: only that variable's mechanism differs.
    (folder / "other.bif").write_text(
        re.sub(r"(variable headline .*?\{ )(\w+), (\w+)", r"\1\3, \2", model, count=1, flags=re.S)
    )
    (folder / "graph.txt").write_text((awkward.DATASETS / "beach.dag.txt").read_text())
    for command in [
        "simulate beach.bif --hide heat --rows 3000 -o seen.csv",
        "discover seen.csv -o seen.json",
        "plan seen.json -o plan.csv",
        "simulate beach.bif --hide heat --plan plan.csv -o round.csv",
        "resolve seen.json round.csv -o resolve.html -o resolve.json",
        "test graph.txt round.csv --model other.bif -o test.html -o test.json",
        "rehearse beach.bif --hide heat -o rehearse.html -o rehearse.json",
    ]:
        subprocess.run([binary, *command.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for name in ("resolve", "test", "rehearse"):
        result = json.loads((folder / f"{name}.json").read_text())
        graphs = {
            "resolve": lambda r: [r],
            "test": lambda r: [r["graph"]],
            "rehearse": lambda r: [r["resolution"], r["errors"]["missing"]],
        }[name](result)
        browser.open(folder / f"{name}.html")
        assert len(browser.texts(".node")) == 8
        assert len(browser.texts(".edge")) == sum(
            len(graph["directed"] + graph["bidirected"]) for graph in graphs
        )
        check_camera(browser)
        browser.click(".node")
        chosen = browser.texts("#detail li")[0]
        browser.click("#detail li button")
        assert browser.texts("#detail h3") == [chosen] and browser.texts("#detail h4")
        assert browser.texts("tbody tr")
        if screenshots:
            browser.screenshot(screenshots / f"{name}.png")
        check_quiet(browser)
        print(f"{name}.html: ok")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--screenshots", type=Path, help="a folder to save screenshots in")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        tables = [folder / f"{variables}.csv" for variables in (8, 37, 200)]
        awkward.write_table(tables[0])
        for table in tables[1:]:
            write_linear_table(table, int(table.stem))
        with launch(folder / "profile") as browser:
            for table in tables:
                check_discovery(browser, args.binary.resolve(), table, args.screenshots)
            check_experiments(browser, args.binary.resolve(), folder, args.screenshots)


if __name__ == "__main__":
    main()
