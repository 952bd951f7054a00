//! Reading `dag { A -> B  A <-> C }`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::data::limits::MAX_COLUMNS;
use crate::formats::GraphFileError;
use crate::formats::cursor::Cursor;
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::{CausalGraph, MixedGraph, NamedGraph};

const MAX_EDGES: usize = 1_000_000;
const MAX_NESTING: usize = 50;

/// The word that opens the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphKind {
    /// A causal graph: `->` is a direct cause, `<->` a hidden common cause, and a pair may have both.
    Dag,
    /// A DAG in which `--` has an unknown direction. It is read as a circle at each end.
    Pdag,
    /// A maximal ancestral graph. `--` (selection) is read as a tail at each end.
    Mag,
    /// A partial ancestral graph, with `@` for a circle.
    Pag,
}

/// A graph as its file gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dagitty {
    /// How the edges are meant.
    pub kind: GraphKind,
    /// The nodes, in the order of their first mention.
    pub names: Vec<String>,
    /// Each edge once, as (a, b, mark at a, mark at b) with a < b. Only a `dag` has two for one pair.
    pub edges: Vec<(usize, usize, Mark, Mark)>,
    /// The nodes marked `[latent]` or `[unobserved]`.
    pub latent: Vec<usize>,
    /// The nodes marked `[selected]`: the rows were chosen by them.
    pub selected: Vec<usize>,
}

impl Dagitty {
    /// The names of the nodes that are not latent.
    pub fn observed_names(&self) -> Vec<String> {
        self.observed().into_iter().map(|v| self.names[v].clone()).collect()
    }

    /// The `->` and `<->` edges over [`Self::observed_names`], with the latent nodes projected out.
    pub fn causal_graph(&self) -> Result<CausalGraph, GraphFileError> {
        let graph = CausalGraph::of_edges(self.names.len(), self.edges.iter().copied());
        Ok(graph
            .and_then(|graph| graph.project(&self.observed()))
            .map_err(|error| error.named(&self.names))?)
    }

    /// The same graph by name. With selected nodes it is the MAG of the rows that they leave.
    pub fn seen(&self) -> Result<NamedGraph, GraphFileError> {
        let graph = CausalGraph::of_edges(self.names.len(), self.edges.iter().copied());
        let seen =
            graph.and_then(|graph| NamedGraph::seen(&self.names, &graph, &self.latent, &self.selected));
        Ok(seen.map_err(|error| error.named(&self.names))?)
    }

    /// The marked edges over [`Self::names`]. For a `dag`, use [`Self::causal_graph`] instead.
    pub fn mixed_graph(&self) -> MixedGraph {
        let mut graph = MixedGraph::new(self.names.len());
        self.edges.iter().for_each(|&(a, b, mark_a, mark_b)| graph.set_edge(a, b, mark_a, mark_b));
        graph
    }

    fn observed(&self) -> Vec<usize> {
        (0..self.names.len()).filter(|v| self.latent.binary_search(v).is_err()).collect()
    }
}

/// Whether the text has braces or, as dagitty allows without them, an arrow.
pub(crate) fn may_be_graph(text: &str) -> bool {
    ["{", "->", "<-"].iter().any(|mark| text.contains(mark))
}

/// Reads a graph, and refuses one whose arrows form a cycle.
pub fn read(text: &str) -> Result<Dagitty, GraphFileError> {
    let mut parser = Parser {
        at: Cursor::new(text, &[';', ','], ["#", "//"]),
        nodes: FxHashMap::default(),
        pairs: FxHashMap::default(),
        is_drawing: false,
        graph: Dagitty {
            kind: GraphKind::Dag,
            names: Vec::new(),
            edges: Vec::new(),
            latent: Vec::new(),
            selected: Vec::new(),
        },
    };
    parser.file()?;
    let mut graph = parser.graph;
    graph.edges = graph.edges.into_iter().unique().collect();
    graph.latent = graph.latent.into_iter().sorted().dedup().collect();
    graph.selected = graph.selected.into_iter().sorted().dedup().collect();
    graph.causal_graph()?;
    Ok(graph)
}

/// An edge as it is written, with the marks at its left and at its right.
type Symbol = (&'static str, Mark, Mark);

/// Longer symbols first, so that none is taken for its beginning. Of two with one meaning, the last is written.
pub(super) const EDGES: [Symbol; 11] = [
    ("<->", Arrow, Arrow),
    ("@->", Circle, Arrow),
    ("<-@", Arrow, Circle),
    ("@-@", Circle, Circle),
    ("@--", Circle, Tail),
    ("--@", Tail, Circle),
    ("-->", Tail, Arrow),
    ("<--", Arrow, Tail),
    ("->", Tail, Arrow),
    ("<-", Arrow, Tail),
    ("--", Tail, Tail),
];

struct Parser<'a> {
    at: Cursor<'a>,
    nodes: FxHashMap<String, usize>,
    pairs: FxHashMap<(usize, usize), (Mark, Mark)>,
    graph: Dagitty,
    /// Whether it is written for Graphviz.
    is_drawing: bool,
}

impl Parser<'_> {
    fn file(&mut self) -> Result<(), GraphFileError> {
        let start = self.at;
        self.at.take("strict ");
        let (word, _title) = (self.name()?.map(|word| word.to_lowercase()), self.name()?);
        if !self.at.take("{") {
            self.at = start;
            return self.statements(0).map(drop);
        }
        self.graph.kind = match word.as_deref() {
            Some("dag" | "digraph") => GraphKind::Dag,
            Some("pdag") => GraphKind::Pdag,
            Some("mag") => GraphKind::Mag,
            Some("pag") => GraphKind::Pag,
            _ => return Err(start.error("a dagitty graph begins with `dag {`, `mag {` or `pag {`")),
        };
        self.is_drawing = word.as_deref() == Some("digraph");
        self.statements(1)?;
        if self.at.is_at_end() { Ok(()) } else { Err(self.expected("nothing after the closing `}`")) }
    }

    /// Reads up to the closing brace, or at depth 0 to the end, and returns the nodes mentioned.
    fn statements(&mut self, depth: usize) -> Result<Vec<usize>, GraphFileError> {
        if depth > MAX_NESTING {
            return Err(self.at.error(format!("braces are nested more than {MAX_NESTING} deep")));
        }
        let mut mentioned = Vec::new();
        while !(if depth == 0 { self.at.is_at_end() } else { self.at.take("}") }) {
            self.refuse_round_marks()?;
            let start = self.at.rest;
            if let Some(word) = self.name()? {
                // A setting of the whole graph, such as `bb="0,0,1,1"` or `graph [bb="0,0,1,1"]`.
                if self.at.take("=") {
                    self.value()?;
                    continue;
                }
                let is_setting = ["graph", "node"].contains(&&*word) || word == "edge" && self.is_drawing;
                if is_setting && !start.starts_with('"') && { self.at }.take("[") {
                    self.edge_attributes()?;
                    continue;
                }
                self.at.rest = start;
            }
            let mut left = self.group(depth)?;
            for key in self.attributes()? {
                match key.as_str() {
                    "latent" | "unobserved" | "l" | "u" => self.graph.latent.extend(&left),
                    "selected" | "s" => self.graph.selected.extend(&left),
                    _ => {}
                }
            }
            mentioned.extend(&left);
            while let Some(&symbol) =
                self.refuse_round_marks().map(|()| EDGES.iter().find(|edge| self.at.take(edge.0)))?
            {
                let right = self.group(depth)?;
                for (&a, &b) in left.iter().cartesian_product(&right) {
                    self.edge(a, b, symbol)?;
                }
                self.edge_attributes()?;
                mentioned.extend(&right);
                left = right;
            }
        }
        Ok(mentioned.into_iter().unique().collect())
    }

    fn group(&mut self, depth: usize) -> Result<Vec<usize>, GraphFileError> {
        if self.at.take("{") {
            return self.statements(depth + 1);
        }
        let name = self.name()?.filter(|name| !name.is_empty()).ok_or_else(|| {
            self.expected("a name (in double quotes, if it has more than letters, digits, `_` and `.`)")
        })?;
        let node = *self.nodes.entry(name).or_insert_with_key(|name| {
            self.graph.names.push(name.clone());
            self.graph.names.len() - 1
        });
        if node == MAX_COLUMNS {
            return Err(self.at.error(format!("the graph has more than {MAX_COLUMNS} variables")));
        }
        Ok(vec![node])
    }

    fn edge(&mut self, a: usize, b: usize, (symbol, near, far): Symbol) -> Result<(), GraphFileError> {
        let kind = self.graph.kind;
        let fault = |problem: &str| {
            Err(self
                .at
                .error(format!("`{} {symbol} {}` {problem}", self.graph.names[a], self.graph.names[b])))
        };
        let (near, far) = match (kind, near, far) {
            _ if a == b => return fault("joins a variable to itself"),
            (GraphKind::Pdag, Tail, Tail) => (Circle, Circle),
            (GraphKind::Dag, Tail, Tail) => return fault("has no direction; use `->` or `<->`"),
            (GraphKind::Pag, ..) => (near, far),
            (_, Circle, _) | (_, _, Circle) => return fault("has a circle; begin the file with `pag {`"),
            _ => (near, far),
        };
        let edge = if a < b { (a, b, near, far) } else { (b, a, far, near) };
        let earlier = self.pairs.insert((edge.0, edge.1), (edge.2, edge.3));
        if kind != GraphKind::Dag && earlier.is_some_and(|marks| marks != (edge.2, edge.3)) {
            return fault("is this pair's second edge; keep one");
        }
        if self.graph.edges.len() == MAX_EDGES {
            return Err(self.at.error(format!("the graph has more than {MAX_EDGES} edges")));
        }
        self.graph.edges.push(edge);
        Ok(())
    }

    /// Tetrad's `A o-> B` would pass for an arrow from a variable `o`.
    fn refuse_round_marks(&mut self) -> Result<(), GraphFileError> {
        self.at.skip();
        match self.at.found().filter(|word| ["o->", "<-o", "o-o", "o--", "--o"].contains(&&**word)) {
            Some(word) => Err(self
                .at
                .error(format!("write `{word}` as `{}`, inside `pag {{ }}`", word.replace('o', "@")))),
            None => Ok(()),
        }
    }

    fn edge_attributes(&mut self) -> Result<(), GraphFileError> {
        if self.attributes()?.iter().any(|key| ["dir", "arrowhead", "arrowtail"].contains(&&**key)) {
            return Err(self
                .at
                .error("this is a drawing whose edges are not all arrows; give the graph itself"));
        }
        Ok(())
    }

    /// The keys in `[...]`, if that comes next.
    fn attributes(&mut self) -> Result<Vec<String>, GraphFileError> {
        let mut keys = Vec::new();
        if self.at.take("[") {
            while !self.at.take("]") {
                keys.push(self.name()?.ok_or_else(|| self.expected("an attribute or `]`"))?);
                if self.at.take("=") {
                    self.value()?;
                }
            }
        }
        Ok(keys)
    }

    fn value(&mut self) -> Result<(), GraphFileError> {
        self.at.take("-");
        self.name()?.map(drop).ok_or_else(|| self.expected("a value after `=`"))
    }

    fn name(&mut self) -> Result<Option<String>, GraphFileError> {
        self.at.skip();
        if let Some(quoted) = self.at.rest.strip_prefix('"') {
            let mut name = String::new();
            let mut letters = quoted.chars();
            while let Some(letter) = letters.next() {
                match letter {
                    '"' => {
                        self.at.rest = letters.as_str();
                        return Ok(Some(name));
                    }
                    // dagitty keeps every other backslash. Our 0.1.0 doubled one at the end of a name.
                    '\\' if ["\"", "\\\" ", "\\\"\n"]
                        .iter()
                        .any(|next| letters.as_str().starts_with(next)) =>
                    {
                        name.extend(letters.next())
                    }
                    _ => name.push(letter),
                }
            }
            return Err(self.at.error("a quotation mark opens here and is never closed"));
        }
        Ok(self.at.run_of(|letter| letter.is_alphanumeric() || letter == '_' || letter == '.'))
    }

    fn expected(&self, what: &str) -> GraphFileError {
        self.at.error(match self.at.found() {
            Some(found) => format!("expected {what}, but found `{found}`"),
            None => format!("expected {what}, but the file ends; is a `}}` missing?"),
        })
    }
}
