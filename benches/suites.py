"""Writes the named suites, or all five, into WORK/<suite>. Another seed gives fresh cases of each shape."""

import json
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from kit.cases import Case
from kit.dags import Rng, observed_in
from kit.families import SUITES
from kit.graphs import dag_to_mag, mag_to_pag, selected_mag, to_edges
from kit.networks import Network, network_file
from kit.options import add_data, add_names, add_only, command_line, is_at_hand
from kit.worlds import World


def write_case(case: Case, world: World, rng: Rng) -> None:
    """Shuffles the columns, so that their order does not give the answer away."""
    kind, parents, columns = world
    observed = [str(v) for v in rng.permutation(observed_in(parents))]
    selected = [v for v in parents if v.startswith("S")]
    table = {v: x for v, x in columns.items() if v.islower()}
    for v in filter(columns.__contains__, observed):
        table[v] = x if (x := columns[v]).dtype.kind == "f" else np.char.add("s", x.astype(str))
    mag = selected_mag(parents, observed, selected) if selected else dag_to_mag(parents, observed)
    truth = {"kind": kind, "observed": observed, "parents": parents, "mag": to_edges(mag)}
    if not selected and "date" not in table:
        truth["pag"] = to_edges(mag_to_pag(mag))
    truth["flags"] = ["--selection"] * bool(selected) + ["--context", "context"] * ("context" in table)
    case.folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(table).to_csv(case.table, index=False, float_format="%.6g")
    (case.folder / "truth.json").write_text(json.dumps(truth))


def blank_cells(case: Case, share: float) -> None:
    table = pd.read_csv(case.table, dtype=str)
    blank = np.random.default_rng(zlib.crc32(case.name.encode())).random(table.shape) < share
    table.mask(blank).to_csv(case.table, index=False)


def write_suite(name: str, work: Path, seed: int, only: str, data: Path) -> None:
    families, blank_share = SUITES[name]
    for family, (count, source) in families.items():
        cases = {k: Case(work / name / f"{family}.{k:02}") for k in range(count)}
        cases = {k: case for k, case in cases.items() if case.matches(only)}
        if isinstance(source, Network):
            if not (cases and is_at_hand(f"{name}/{family}", network_file(data, source.name))):
                continue
            source = partial(source.sample, data)
        for k, case in cases.items():
            rng = np.random.default_rng([seed, zlib.crc32(family.encode()), k])
            write_case(case, source(rng), rng)
            if blank_share:
                blank_cells(case, blank_share)


def main() -> None:
    parser = command_line(__doc__, "work")
    add_names(parser, SUITES)
    parser.add_argument("--seed", type=int, default=1)
    add_only(parser)
    add_data(parser)
    args = parser.parse_intermixed_args()
    for name in args.names:
        write_suite(name, args.work, args.seed, args.only, args.data)


if __name__ == "__main__":
    main()
