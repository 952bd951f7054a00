"""Compares results with the truth. README.md, one folder up, defines the figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import nan
from pathlib import Path
from statistics import fmean

from kit.cases import Case, Json, is_for_timing, read_json
from kit.graphs import CIRCLE, TAIL, ancestors, from_edges, is_legal_pag
from kit.tetrad_text import read_edges

# The bases of marks that the independences alone do not give.
BEYOND = ("shape", "experiment", "time", "knowledge")
BANDS = 5
Figures = dict[str, float]
# Sums by name. Those of a band of probability have its number too.
Tally = defaultdict[str | tuple[str, int], float]


def circled(edge: Json) -> Json:
    return edge | {f"mark_{end}": CIRCLE for end in "ab" if edge.get(f"basis_{end}") in BEYOND}


def counted(edges: list[Json]) -> list[Json]:
    """Edges between variables of the system, with an end in the present."""
    return [e for e in edges if e["a"][0] == e["b"][0] == "X" and not ("[" in e["a"] and "[" in e["b"])]


def true_causation(truth: Json) -> Callable[[str, str], bool]:
    """Whether the first causes the second, or the selection of the rows."""
    anc = defaultdict(set, ancestors(truth["parents"]))
    selecting = set[str]().union(*(anc[v] for v in truth["parents"] if v.startswith("S")))
    return lambda a, b: a in anc[b] or a in selecting


def statement_outcomes(truth: Json, result: Json) -> Iterator[tuple[float, bool]]:
    """Each likely statement about an adjacent pair, as its probability and whether it is true."""
    causes = true_causation(truth)
    adjacent = {frozenset((e["a"], e["b"])) for e in counted(result["edges"])}
    for s in result.get("statements", []):
        if s["p"] >= 0.5 and s["kind"] in ("cause", "not_cause") and {s["from"], s["to"][0]} in adjacent:
            yield s["p"], causes(s["from"], s["to"][0]) == (s["kind"] == "cause")


def stated_causation(result: Json) -> dict[tuple[str, str], float]:
    """The probability that the first causes the second."""
    return {
        (s["from"], s["to"][0]): s["p"] if s["kind"] == "cause" else 1 - s["p"]
        for s in result.get("statements", [])
        if s["kind"] in ("cause", "not_cause")
    }


def squared_errors(truth: Json, result: Json) -> float:
    """Of the probabilities of every adjacency, and of causation at each end of a true edge."""
    causes, ends = (
        true_causation(truth),
        [(e[x], e[y]) for e in counted(truth["mag"]) for x, y in ("ab", "ba")],
    )
    pairs = counted(result["edges"] + result.get("non_edges", []))
    adjacent = {(e[x], e[y]): e.get("p_adjacent", 1) for e in pairs for x, y in ("ab", "ba")}
    stated = stated_causation(result)
    of_edges = sum((adjacent.get(pair, 0) - (pair in ends)) ** 2 for pair in {*ends, *adjacent})
    return float(of_edges + sum((stated.get(pair, 0.5) - causes(*pair)) ** 2 for pair in ends))


def tally(truth: Json, result: Json) -> Tally:
    edges = counted(result["edges"])
    nodes = {*truth["observed"], *(e[end] for e in result["edges"] for end in "ab")}
    want, got = from_edges(nodes, counted(truth["mag"])), from_edges(nodes, edges)
    causes = true_causation(truth)
    t = Tally(int, {"cases": 1, "squares": squared_errors(truth, result)})
    for a in nodes:
        shared = want[a].keys() & got[a].keys()
        t["true"] += len(want[a])
        t["found"] += len(got[a])
        t["both"] += len(shared)
        t["decided"] += sum(got[a][b] == want[a][b] for b in shared)
        t["loss"] += len(want[a].keys() ^ got[a].keys())
        t["loss"] += sum(0.5 if got[a][b] == CIRCLE else 2 * (got[a][b] != want[a][b]) for b in shared)
        claims = [(mark == TAIL) == causes(b, a) for b, mark in got[a].items() if mark != CIRCLE]
        t["claims"] += len(claims)
        t["false"] += claims.count(False)
    if "pag" in truth:
        pag, plain = from_edges(nodes, truth["pag"]), from_edges(nodes, map(circled, edges))
        t["pags"] += 1
        t["legal"] += is_legal_pag(from_edges(nodes, map(circled, result["edges"])))
        t["wrong"] += sum(pag[a].get(b) != plain[a].get(b) for a in nodes for b in pag[a] | plain[a])
    sure = [e["b"] in want[e["a"]] for e in edges if e.get("p_adjacent", 0) >= 0.95]
    for p, holds in statement_outcomes(truth, result):
        band = min(int((p - 0.5) * 2 * BANDS), BANDS - 1)
        t["n", band] += 1
        t["gap", band] += p - holds
        sure += [holds] * (p >= 0.95)
    t["sure"] += len(sure)
    t["sure_false"] += sure.count(False)
    return t


def add_to(total: Tally, part: Tally) -> None:
    for key, amount in part.items():
        total[key] += amount


def figures(t: Tally) -> Figures:
    bands = [b for b in range(BANDS) if t["n", b]]
    weights = sum(t["n", b] ** 0.5 for b in bands)
    ends = max(t["true"], 1)
    return {
        "done": t["cases"],
        "cases": t["asked"],
        "error": t["wrong"] / ends if t["pags"] == t["cases"] else nan,
        "loss": t["loss"] / ends,
        "brier": t["squares"] / ends,
        "adjF1": 2 * t["both"] / max(t["true"] + t["found"], 1),
        "decided": t["decided"] / ends,
        "false": t["false"] / max(t["claims"], 1),
        "sure": t["sure_false"] / t["sure"] if t["sure"] else nan,
        "sure_n": t["sure"] / ends,
        "legal": t["legal"] / t["pags"] if t["pags"] else nan,
        "ece": sum(abs(t["gap", b]) / t["n", b] ** 0.5 for b in bands) / weights if bands else nan,
        "wall_s": t["wall"] / t["cases"],
        "cpu_s": t["cpu"] / t["cases"],
    }


def read_result(case: Case, out: Path) -> Json | None:
    if (path := case.output(out, "json")).exists():
        return read_json(path)
    if (path := case.output(out, "txt")).exists():
        return {"edges": read_edges(path.read_text())}
    return None


def score(cases: Iterable[Case], out: Path) -> dict[str, Figures]:
    """Figures by family and for `all`, over the cases that have a result: `done` of `cases` do."""
    totals: dict[str, Tally] = defaultdict(lambda: Tally(int))
    pooled = Tally(int)
    for case in cases:
        result = read_result(case, out)
        found = tally(case.truth(), result) if result else Tally(int)
        found["asked"] = 1
        if result and (path := case.output(out, "time")).exists():
            found["wall"], found["cpu"] = map(float, path.read_text().split())
        add_to(totals[case.family], found)
    for family, total in totals.items():
        if not is_for_timing(family):
            add_to(pooled, total)
    rows = {family: figures(total) for family, total in totals.items() if total["cases"]}
    if pooled["cases"]:
        parts = [row for family, row in rows.items() if not is_for_timing(family)]
        rows["all"] = figures(pooled) | {
            f: fmean(row[f] for row in parts) for f in ("error", "loss", "brier")
        }
    return rows
