"""Checks that the release build answers as the debug build does, byte for byte. Needs numpy and pandas.

The tests run with little optimisation, and so would miss a loop that the optimiser gets wrong.

Usage: python checks/builds.py DEBUG RELEASE
"""

import sys
from pathlib import Path

from desk import Desk, open_desk
from discovery import script

SUITES = {
    "main": "gauss-20-dense.00,gauss-50.00,binary-12.00,mixed-15.00",
    "missing": "mixed-15.00,binary-12.00",
    "worlds": "w-curved.00,w-cohort.00,w-uneven.00,e-bent.00,r-series.00,r-sites.00",
}


def main() -> None:
    with open_desk(sys.argv[1]) as debug:
        release = Desk(Path(sys.argv[2]).resolve(), debug.folder)
        for suite, cases in SUITES.items():
            script(debug, "suites.py", ".", suite, "--only", cases)
            for case in cases.split(","):
                table = Path(suite, case, "data.csv")
                first, second = (desk.run("discover", table, "--format", "json") for desk in (debug, release))
                debug.expect(first == second, f"{suite}, {case}: both builds give the same result")


if __name__ == "__main__":
    main()
