#!/usr/bin/env python3
"""Loads the files that bccd writes in the tools that they are meant for, and compares the graphs.

Graphviz's `dot` is always used. Each other tool is used if its option says where it is.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import awkward

# Each edge end as (node, other node, mark). Every loader below prints a list of names and a list of these.
Ends = set[tuple[str, str, str]]

CAUSAL_LEARN = """
import json, numpy
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
graph = txt2generalgraph("graph.txt")
assert (graph.graph == numpy.loadtxt("graph.causal-learn.txt", dtype=int, encoding="utf-8")).all()
ends = []
for edge in graph.get_graph_edges():
    a, b = edge.get_node1().get_name(), edge.get_node2().get_name()
    ends += [(a, b, edge.get_endpoint1().name.lower()), (b, a, edge.get_endpoint2().name.lower())]
print(json.dumps([graph.get_node_names(), ends]))
"""

TETRAD = """
import json, sys, jpype
jpype.startJVM("-Djava.awt.headless=true", classpath=[sys.argv[1]])
files, file = jpype.JClass("edu.cmu.tetrad.graph.GraphSaveLoadUtils"), jpype.JClass("java.io.File")
graph = files.loadGraphTxt(file("graph.txt"))
assert jpype.JClass("edu.cmu.tetrad.graph.Graph").paths(graph).isLegalPag()
ends = []
for edge in graph.getEdges():
    a, b = str(edge.getNode1().getName()), str(edge.getNode2().getName())
    ends += [(a, b, str(edge.getEndpoint1().name()).lower()), (b, a, str(edge.getEndpoint2().name()).lower())]
files.saveGraph(graph, file("from-tetrad.txt"), False)
print(json.dumps([[str(name) for name in graph.getNodeNames()], ends]))
"""

DAGITTY = """
graph <- dagitty::dagitty(paste(readLines("graph.dagitty", encoding = "UTF-8"), collapse = "\\n"))
stopifnot(dagitty::graphType(graph) == "pag")
edges <- dagitty::edges(graph)
mark <- function(symbol) c("-" = "tail", "<" = "arrow", ">" = "arrow", "@" = "circle")[symbol]
last <- nchar(edges$e)
near <- cbind(edges$v, edges$w, mark(substr(edges$e, 1, 1)))
ends <- rbind(near, cbind(edges$w, edges$v, mark(substr(edges$e, last, last))))
cat(jsonlite::toJSON(list(names(graph), unname(ends))))
"""

R_MATRIX = """
amat <- as.matrix(read.table("graph.pcalg.txt", check.names = FALSE, encoding = "UTF-8"))
stopifnot(identical(rownames(amat), colnames(amat)))
at <- which(amat != 0, arr.ind = TRUE)
marks <- c("circle", "arrow", "tail")[amat[at]]
ends <- cbind(colnames(amat)[at[, "col"]], rownames(amat)[at[, "row"]], marks)
cat(jsonlite::toJSON(list(colnames(amat), ends)))
"""


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, encoding="utf-8")


def load(folder: Path, *command: str | Path) -> tuple[list[str], Ends]:
    names, ends = json.loads(run(folder, *command).splitlines()[-1])
    return names, {(a, b, mark) for a, b, mark in ends}


def load_in_graphviz(folder: Path) -> tuple[list[str], Ends]:
    drawn = json.loads(run(folder, "dot", "-Tjson", "graph.dot"))
    names = ["".join(step.get("text", "") for step in node["_ldraw_"]) for node in drawn["objects"]]
    mark = {"none": "tail", "normal": "arrow", "odot": "circle"}
    sides = [("tail", "head"), ("head", "tail")]
    return names, {
        (names[edge[at]], names[edge[other]], mark[edge[f"arrow{at}"]])
        for edge in drawn["edges"]
        for at, other in sides
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--python", help="a Python that has causal-learn and, for --tetrad-jar, jpype")
    parser.add_argument("--tetrad-jar", type=Path, help="Tetrad 7.6; JAVA_HOME must name Java 21 or newer")
    parser.add_argument("--rscript", help="an Rscript that has dagitty")
    args = parser.parse_args()
    if args.tetrad_jar and not args.python:
        parser.error("--tetrad-jar needs --python")
    with tempfile.TemporaryDirectory() as scratch:
        folder, binary = Path(scratch), args.binary.resolve()
        awkward.write_table(folder / "data.csv")
        extensions = ["json", "dot", "txt", "dagitty", "pcalg.txt", "causal-learn.txt"]
        run(
            folder,
            binary,
            "discover",
            "data.csv",
            *(f"--output=graph.{extension}" for extension in extensions),
        )
        result = json.loads((folder / "graph.json").read_text(encoding="utf-8"))
        names = [variable["name"] for variable in result["variables"]]
        ends = {(e[at], e[other], e[f"mark_{at}"]) for e in result["edges"] for at, other in ("ab", "ba")}
        assert {mark for _, _, mark in ends} == {"tail", "arrow", "circle"}

        def check(tool: str, loaded: tuple[list[str], Ends], changed: str = "") -> None:
            spelt = {name: name.translate({ord(letter): "_" for letter in changed}) for name in names}
            assert sorted(loaded[0]) == sorted(spelt.values()), (tool, loaded[0])
            assert loaded[1] == {(spelt[a], spelt[b], mark) for a, b, mark in ends}, (tool, loaded[1])
            print(f"{tool}: ok")

        check("Graphviz", load_in_graphviz(folder))
        if args.python:
            check("causal-learn", load(folder, args.python, "-c", CAUSAL_LEARN), changed=" ;,")
        if args.tetrad_jar:
            check("Tetrad", load(folder, args.python, "-c", TETRAD, args.tetrad_jar.resolve()), changed=" ;,")
            assert run(folder, binary, "compare", "graph.json", "from-tetrad.txt").startswith("Error 0.000")
        if args.rscript:
            for tool, script in (("dagitty", DAGITTY), ("R's read.table", R_MATRIX)):
                (folder / "load.R").write_text(script)
                check(tool, load(folder, args.rscript, "load.R"))


if __name__ == "__main__":
    main()
