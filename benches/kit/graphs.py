"""From a DAG to its MAG and PAG, and whether a PAG is legal. It shares no code with the engine.

A mixed graph is `g[a][b]` = the mark at b on the edge a-b. Only `selected_mag` models selection bias.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from kit.cases import Json

TAIL, ARROW, CIRCLE = "tail", "arrow", "circle"
Mixed = dict[str, dict[str, str]]
Parents = dict[str, list[str]]
T = TypeVar("T")


def reach(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> set[T]:
    """The start nodes and everything that repeated `step` calls lead to."""
    seen = set(start)
    stack = list(seen)
    while stack:
        for node in step(stack.pop()):
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return seen


def ancestors(parents: Parents) -> dict[str, set[str]]:
    """Each node's ancestors, itself included."""
    return {v: reach([v], parents.__getitem__) for v in parents}


def inducing_pairs(parents: Parents, spouses: Parents) -> Iterator[tuple[str, str]]:
    """The pairs that no set separates in a graph of directed and bidirected edges."""
    anc = ancestors(parents)

    def closure(district: set[str]) -> set[str]:
        return district.union(*(parents[v] for v in district))

    def district_within(inside: set[str], start: str) -> set[str]:
        return reach([start], lambda v: inside.intersection(spouses[v]))

    districts = {frozenset(reach([v], spouses.__getitem__)) for v in parents}
    for x, y in {p for d in districts for p in combinations(sorted(closure(set(d))), 2)}:
        inside = anc[x] | anc[y]
        if any(b in closure(district_within(inside, a)) for a, b in ((x, y), (y, x))):
            yield x, y


def dag_to_mag(parents: Parents, observed: list[str]) -> Mixed:
    hidden = set(parents) - set(observed)

    def through_hidden(v: str) -> set[str]:
        return reach(parents[v], lambda u: parents[u] if u in hidden else [])

    sources = {v: through_hidden(v) for v in observed}
    direct = {v: sorted(sources[v] - hidden) for v in observed}
    spouses: Parents = {v: [] for v in observed}
    for u in hidden:
        for a, b in combinations([v for v in observed if u in sources[v]], 2):
            spouses[a].append(b)
            spouses[b].append(a)
    anc = ancestors(direct)
    mag: Mixed = {v: {} for v in observed}
    for x, y in inducing_pairs(direct, spouses):
        mag[x][y] = TAIL if y in anc[x] else ARROW
        mag[y][x] = TAIL if x in anc[y] else ARROW
    return mag


def selected_mag(parents: Parents, observed: list[str], selected: list[str]) -> Mixed:
    """The MAG given the `selected` nodes. A tail claims a cause of the far end or of one of those."""
    anc = ancestors(parents)
    above = set().union(*(anc[s] for s in selected))
    mag: Mixed = {v: {} for v in observed}
    for x, y in combinations(observed, 2):
        inside = anc[x] | anc[y] | above
        blocked = {*observed, *selected} - {x, y}
        moral: dict[str, set[str]] = {v: set() for v in inside}
        for v in inside:
            for u in (family := {v, *parents[v]}):
                moral[u] |= family - blocked
        if y in reach([x], moral.__getitem__):
            mag[x][y] = TAIL if y in anc[x] | above else ARROW
            mag[y][x] = TAIL if x in anc[y] | above else ARROW
    return mag


def _directed(g: Mixed, a: str, b: str) -> bool:
    return g[a].get(b) == ARROW and g[b][a] == TAIL


def _discriminated(g: Mixed, b: str, c: str) -> bool:
    """Whether a discriminating path for b ends in the edge b-c."""
    first = [a for a in g[b] if g[b][a] == ARROW and _directed(g, a, c)]
    colliders = reach(
        first,
        lambda a: [d for d in g[a] if d != b and g[a][d] == g[d][a] == ARROW and _directed(g, d, c)],
    )
    return any(g[d][a] == ARROW and d != c and d not in g[c] for a in colliders for d in g[a])


def _uncovered_reach(g: Mixed, a: str, first: str) -> set[str]:
    """Ends of the uncovered, potentially directed paths that begin with a-first."""

    def forward(u: str, v: str) -> bool:
        return g[v][u] != ARROW and g[u][v] != TAIL

    def step(edge: tuple[str, str]) -> list[tuple[str, str]]:
        u, v = edge
        return [(v, w) for w in g[v] if w not in (u, a) and w not in g[u] and forward(v, w)]

    return {v for _, v in reach([(a, first)], step)} if forward(a, first) else set()


def _is_tail(g: Mixed, a: str, c: str) -> bool:
    """Zhang's rules 8 to 10 for the edge a o-> c."""
    into_c = {b for b in g[c] if _directed(g, b, c)}
    if any(_directed(g, a, b) for b in into_c):
        return True
    ends = {m: _uncovered_reach(g, a, m) for m in g[a] if m != c}
    if any(c in found and m not in g[c] for m, found in ends.items()):
        return True
    return any(
        w not in g[m] and ends[m] & into_c and ends[w] & into_c and len((ends[m] | ends[w]) & into_c) > 1
        for m, w in combinations(ends, 2)
    )


def mag_to_pag(mag: Mixed) -> Mixed:
    g: Mixed = {a: dict.fromkeys(mag[a], CIRCLE) for a in mag}
    for b in g:
        for a, c in combinations(g[b], 2):
            if c not in g[a] and mag[a][b] == mag[c][b] == ARROW:
                g[a][b] = g[c][b] = ARROW

    def orient(b: str, c: str) -> bool:
        """Zhang's rules 1 to 4 for the circle at b on the edge b-c."""
        into_b = [a for a in g[b] if g[a][b] == ARROW]
        if any(a not in g[c] for a in into_b):
            g[c][b], g[b][c] = TAIL, ARROW
        elif any(g[c].get(a) == ARROW and (_directed(g, c, a) or _directed(g, a, b)) for a in into_b) or any(
            d not in g[a] and g[a].get(c) == g[d].get(c) == CIRCLE for a, d in combinations(into_b, 2)
        ):
            g[c][b] = ARROW
        elif _discriminated(g, b, c):
            g[c][b], g[b][c] = mag[c][b], mag[b][c]
        else:
            return False
        return True

    def circles() -> list[tuple[str, str]]:
        return [(b, c) for b in g for c in g[b] if g[c][b] == CIRCLE]

    while sum(g[c][b] == CIRCLE and orient(b, c) for b, c in circles()):
        pass
    changed = True
    while changed:
        changed = False
        for a, c in circles():
            if g[a][c] == ARROW and _is_tail(g, a, c):
                g[c][a], changed = TAIL, True
    return g


def is_legal_pag(pag: Mixed) -> bool:
    """Whether the graph is the PAG of some MAG without selection bias."""
    mag: Mixed = {a: dict(pag[a]) for a in pag}
    weight = dict.fromkeys(pag, 0)
    while weight:  # maximum cardinality search orients the o-o part without new colliders
        a = max(weight, key=weight.__getitem__)
        del weight[a]
        for b in pag[a]:
            if pag[a][b] == pag[b][a] == CIRCLE and b in weight:
                mag[a][b], mag[b][a] = ARROW, TAIL
                weight[b] += 1
            elif pag[a][b] == ARROW and pag[b][a] == CIRCLE:
                mag[b][a] = TAIL
    if any(ARROW not in (mag[a][b], mag[b][a]) for a in mag for b in mag[a]):
        return False
    parents = {b: [a for a in mag[b] if _directed(mag, a, b)] for b in mag}
    spouses = {b: [a for a in mag[b] if mag[a][b] == mag[b][a]] for b in mag}
    anc = ancestors(parents)
    if any(mag[a][b] == ARROW and b in anc[a] for a in mag for b in mag[a]):
        return False
    if any(y not in mag[x] for x, y in inducing_pairs(parents, spouses)):
        return False
    return mag_to_pag(mag) == pag


def from_edges(nodes: Iterable[str], edges: Iterable[Json]) -> Mixed:
    g: Mixed = {v: {} for v in nodes}
    for e in edges:
        g[e["b"]][e["a"]], g[e["a"]][e["b"]] = e["mark_a"], e["mark_b"]
    return g


def to_edges(g: Mixed) -> list[Json]:
    return [
        {"a": a, "b": b, "mark_a": g[b][a], "mark_b": g[a][b]}
        for a in sorted(g)
        for b in sorted(g[a])
        if a < b
    ]
