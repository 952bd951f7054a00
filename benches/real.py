"""Runs `bccd discover`, without knowledge, on real tables in which some order is beyond doubt.

  right      adjacent pairs in two tiers, of which it says at p >= 0.9 that the later is no cause
  backwards  those of which it says at p >= 0.9 that the later causes the earlier
  sure       statements about adjacent pairs with p >= 0.95
  by seed    how many of those fall under 0.5 with another seed
  by half    the share of one random half's sure statements that fall under 0.2 in the other half

The tiers are model-labelled, from how each table was collected. `pairs` are the Tübingen pairs,
as percentages of their weight. For the tables with experiments, it lists the claims at p >= 0.9 that
go against the accepted graph.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from kit.cases import read_json
from kit.graphs import ancestors
from kit.options import add_data, add_names, command_line, is_at_hand
from kit.process import DiscoveryError, discover
from kit.scoring import stated_causation

# Each file, and its tiers from the earliest. * is every other column.
TABLES = {
    "light-tunnel": (
        "light-tunnel/reference.csv",
        "red green blue pol_1 pol_2 l_11 l_12 l_21 l_22 l_31 l_32 | *",
    ),
    "abalone": ("real/abalone.mixed.maximum.3.txt", "Sex Rings | *"),
    "airfoil": ("real/airfoil-self-noise.continuous.txt", "Attack Chord Velocity | Displacement | Pressure"),
    "auto-mpg": ("real/auto-mpg.data.mixed.max.3.categories.txt", "modelyear origin | * | mpg acceleration"),
    "college-plans": ("real/college-plans.discrete.txt", "sex ses | cp pe"),
    "forest-fires": ("real/forest-fires.csv", "Temperature RH Ws Rain | FFMC DMC DC | ISI BUI | FWI"),
    "pima": ("real/pima-diabetes.csv", "Age | *"),
    "wine": ("real/winequality-red.continuous.txt", "* | quality"),
    "yacht": ("real/yacht.csv", "* | res-resist"),
    "lalonde": ("studies/lalonde-survey.csv", "age black hisp | educ re74 | re75 | re78"),
    "nhefs": ("studies/nhefs.csv", "sex race age | * | qsmk | wt82_71 sbp dbp | death"),
}
# Each folder, its accepted graph, the flags that name its conditions, and the conditions that are left out.
EXPERIMENTS = {
    "tunnel-set": ("light-tunnel", "truth.csv", "--do-column target --ignore condition", ""),
    "sachs": ("sachs", "graph_20.csv", "--context condition", ""),
    "sachs-without-ly": ("sachs", "graph_20.csv", "--context condition", "ly"),
}


class Claims(NamedTuple):
    """The probability that one variable causes another, and the ordered pairs that are adjacent."""

    causes: dict[tuple[str, str], float]
    adjacent: set[tuple[str, str]]


def claims(binary: Path, table: pd.DataFrame, *flags: str) -> Claims:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "table.csv"), Path(folder, "result.json")
        table.to_csv(source, index=False)
        discover(binary, source, target, flags)
        result = read_json(target)
    causes = stated_causation(result)
    return Claims(causes, {(e[x], e[y]) for e in result["edges"] for x, y in ("ab", "ba")} & causes.keys())


def survival(first: Claims, second: Claims, floor: float) -> tuple[int, int]:
    """The first run's sure statements, and how many of them the second puts under the floor."""
    both = [(first.causes[pair], second.causes.get(pair, 0.5)) for pair in first.adjacent]
    sure = [q if p > 0.5 else 1 - q for p, q in both if abs(p - 0.5) >= 0.45]
    return len(sure), sum(q < floor for q in sure)


def measure(binary: Path, file: Path, tiers: str) -> Counter[str]:
    table = pd.read_csv(file, sep="," if file.suffix == ".csv" else "\t")
    named = {v: i for i, tier in enumerate(tiers.split("|")) for v in tier.split()}
    tier = {v: named[v if v in named else "*"] for v in table.columns if v in named or "*" in named}
    whole = claims(binary, table)
    upward = [whole.causes[a, b] for a, b in whole.adjacent if a in tier and b in tier and tier[a] > tier[b]]
    found = Counter(right=sum(p <= 0.1 for p in upward), backwards=sum(p >= 0.9 for p in upward))
    found["sure"], found["by_seed"] = survival(whole, claims(binary, table, "--seed", "2"), 0.5)
    half = table.sample(frac=0.5, random_state=0).sort_index()
    first, second = claims(binary, half), claims(binary, table.drop(half.index))
    found["half_sure"], found["by_half"] = survival(first, second, 0.2)
    return found


def measure_pairs(binary: Path, folder: Path) -> tuple[float, float]:
    """The percentages that are right, and backwards."""
    truth = pd.read_csv(folder / "truth.csv")
    right = backwards = 0.0
    for i, row in enumerate(truth.to_dict("records")):
        # The names alternate, so that their order does not give the answer away.
        cause, effect = ("u", "v") if i % 2 else ("v", "u")
        table = pd.read_csv(folder / f"{row['pair']}.csv")[[row["from"], row["to"]]]
        table = table.set_axis([cause, effect], axis="columns").sample(frac=1, random_state=0)
        try:
            causes = claims(binary, table).causes
        except DiscoveryError:
            continue
        forth, back = causes.get((cause, effect), 0.5), causes.get((effect, cause), 0.5)
        right += row["weight"] * (back <= 0.1 and forth >= 0.5)
        backwards += row["weight"] * (forth <= 0.1 and back >= 0.5)
    return 100 * right / truth["weight"].sum(), 100 * backwards / truth["weight"].sum()


def show_experiments(name: str, found: Claims, graph: pd.DataFrame) -> None:
    above = ancestors({v: list(graph["from"][graph["to"] == v]) for v in {*graph["from"], *graph["to"]}})
    known = {(a, b): p for (a, b), p in sorted(found.causes.items()) if {a, b} <= above.keys()}
    causes = {pair: p for pair, p in known.items() if p >= 0.9}
    denied = {pair: 1 - p for pair, p in known.items() if p <= 0.1 and pair in found.adjacent}
    for verb, stated, is_cause in ("causes", causes, True), ("does not cause", denied, False):
        false = [f"{a} {verb} {b}: {p:.2f}" for (a, b), p in stated.items() if (a in above[b]) != is_cause]
        print(f'{name}: {len(false)} of {len(stated)} "{verb}" go against the graph', *false, sep="\n  ")


def show(name: str, *figures: float) -> None:
    print(f"{name:16}" + "".join(f"{x:>11.3g}" for x in figures), flush=True)


def show_counts(name: str, t: Counter[str]) -> None:
    show(name, t["right"], t["backwards"], t["sure"], t["by_seed"], t["by_half"] / max(t["half_sure"], 1))


def main() -> None:
    parser = command_line(__doc__, "bccd")
    add_names(parser, [*TABLES, "pairs", *EXPERIMENTS])
    add_data(parser)
    args = parser.parse_intermixed_args()
    print(f"{'':16}" + "".join(f"{c:>11}" for c in ("right", "backwards", "sure", "by seed", "by half")))
    total = Counter[str]()
    for name, (file, tiers) in TABLES.items():
        if name in args.names and is_at_hand(name, args.data / file):
            show_counts(name, found := measure(args.bccd, args.data / file, tiers))
            total.update(found)
    if total:
        show_counts("all tables", total)
    if "pairs" in args.names and is_at_hand("pairs", args.data / "pairs" / "truth.csv"):
        show("pairs, in %", *measure_pairs(args.bccd, args.data / "pairs"))
    for name, (folder, graph, flags, left_out) in EXPERIMENTS.items():
        rows = args.data / folder / "all_conditions.csv"
        if name in args.names and is_at_hand(name, rows):
            table = pd.read_csv(rows)
            stated = claims(args.bccd, table[~table.condition.isin(left_out.split())], *flags.split())
            show_experiments(name, stated, pd.read_csv(args.data / folder / graph))


if __name__ == "__main__":
    main()
