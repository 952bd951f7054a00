"""Installs the committed project in each way that users do, outside the checkout, and runs the main job.

wheel      a wheel built from the source distribution, in a fresh virtual environment
pip-git    pip install git+file://..., likewise
cargo-git  cargo install --git file://...
crates     cargo install of the unpacked .crate files

The builds share their compiled dependencies in target/installs. Our own crates are compiled afresh each time.

Usage: python checks/installs.py [--profile dev] [WAY...]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATES = ["--package", "bccd-rules", "--package", "bccd"]

PYTHON_JOB = """
import importlib.resources, pickle, sys
import bccd, pandas

assert bccd.__file__.startswith(sys.prefix), bccd.__file__
for name in "py.typed", "__init__.pyi", "_native.pyi":
    assert importlib.resources.files("bccd").joinpath(name).is_file(), name
days = pandas.read_csv("beach.csv")
days.to_parquet("beach.parquet")
result = pickle.loads(pickle.dumps(bccd.discover(days)))
assert result == bccd.discover("beach.parquet") == bccd.load("result.json")
assert result.effect("swimmers", "rescues", days).estimate is not None
assert result.to_networkx().has_edge("sea", "rescues") and "<svg" in result._repr_svg_()
assert bccd.stability(days, 4).edges.frequency[0] == 1
assert bccd.rehearse("beach.bif", hide="heat").graph.bidirected == [("ice_cream", "swimmers")]
"""


class Bench:
    """A scratch folder with the beach data in it."""

    def __init__(self, folder: Path, profile: str) -> None:
        self.folder, self.profile = folder, profile
        shutil.copytree(ROOT / "datasets", folder, dirs_exist_ok=True)
        inherited = {
            name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
        }
        self.environment = inherited | {
            "CARGO_TARGET_DIR": str(ROOT / "target" / "installs"),
            "MATURIN_PEP517_ARGS": f"--profile {profile}",
        }
        # Cargo goes by modification times, and could take another copy's build for this one's.
        self.run("cargo", "clean", "--profile", profile, *CRATES, "--package", "bccd-python", cwd=ROOT)

    def run(self, *command: object, cwd: Path | None = None) -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, cwd=cwd or self.folder, env=self.environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def clone(self) -> Path:
        self.run("git", "clone", ROOT, "clone")
        return self.folder / "clone"

    def pip_install(self, requirement: object, environment: str = "venv") -> Path:
        self.run(sys.executable, "-m", "venv", environment)
        scripts = self.folder / environment / "bin"
        self.run(scripts / "pip", "install", "--no-compile", requirement)
        return scripts

    def cargo_install(self, *arguments: object) -> Path:
        self.run("cargo", "install", "--root", "installed", "--profile", self.profile, *arguments)
        return self.folder / "installed" / "bin"

    def main_job(self, scripts: Path) -> None:
        shutil.rmtree(self.folder / "clone", ignore_errors=True)
        self.run(scripts / "bccd", "discover", "beach.csv", "-o", "result.json", "-o", "report.html")
        comparison = self.run(scripts / "bccd", "compare", "result.json", "beach.pag.txt", "--format", "json")
        if json.loads(comparison)["wrong_marks"]:
            sys.exit(f"the graph is wrong: {comparison}")
        if (scripts / "python").exists():
            self.run(scripts / "python", "-c", PYTHON_JOB)


def wheel(bench: Bench) -> Path:
    tools = bench.pip_install("build", "tools")
    bench.run(tools / "python", "-m", "build", "--outdir", "dist", bench.clone())
    [built] = bench.folder.glob("dist/bccd_causal-*-abi3-*.whl")
    return bench.pip_install(built)


def pip_git(bench: Bench) -> Path:
    return bench.pip_install(f"git+{ROOT.as_uri()}")


def cargo_git(bench: Bench) -> Path:
    return bench.cargo_install("--git", ROOT.as_uri(), "--locked", "bccd")


def crates(bench: Bench) -> Path:
    bench.run("cargo", "package", "--no-verify", "--target-dir", bench.folder, *CRATES, cwd=bench.clone())
    for crate in bench.folder.glob("package/*.crate"):
        with tarfile.open(crate) as archive:
            archive.extractall(bench.folder / "crates", filter="data")
    [rules], [main] = bench.folder.glob("crates/bccd-rules-*"), bench.folder.glob("crates/bccd-[0-9]*")
    # The packaged command asks the registry for its rules, which are not published yet.
    return bench.cargo_install("--path", main, "--config", f"patch.crates-io.bccd-rules.path='{rules}'")


WAYS = {"wheel": wheel, "pip-git": pip_git, "cargo-git": cargo_git, "crates": crates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--profile", default="release", help="cargo's profile; dev is several times quicker")
    parser.add_argument("ways", nargs="*", metavar="WAY", default=WAYS)
    options = parser.parse_args()
    if unknown := set(options.ways) - set(WAYS):
        parser.error(f"{min(unknown)} is none of {', '.join(WAYS)}")
    for way in options.ways:
        with tempfile.TemporaryDirectory() as folder:
            started, bench = time.monotonic(), Bench(Path(folder), options.profile)
            bench.main_job(WAYS[way](bench))
        print(f"ok   {way}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
