//! `bccd rules statements`.

use bccd_rules::{Derivations, Fact, MAX_NODES, ProofStep, SmallDag, Statement, derive};
use itertools::Itertools;
use serde::Serialize;

use crate::cli::answer::{AnswerArgs, Besides};
use crate::cli::failure::{Result, ensure};
use crate::report::{Page, Summary};
use crate::words::{list, printable};

/// List the causal statements that a DAG on up to five variables entails, each with its reason
///
/// The DAG is taken as an optimal uDAG: the simplest DAG that fits the data, which may have hidden common
/// causes. The statements hold whatever those are.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd rules statements --nodes A,B,C,D --dag \"A->C,B->C,C->D\"")]
pub struct Args {
    /// The variables, at most five
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', required = true)]
    nodes: Vec<String>,

    /// The edges, in quotes, such as "A->C,B->C" or "A->C<-B"; "" has none
    #[arg(long, value_name = "EDGES")]
    dag: String,

    #[command(flatten)]
    answer: AnswerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[""; 0], Besides::Nothing)?;
        let names = self.nodes.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect_vec();
        check_names(&names)?;
        let dag = parse_dag(&self.dag, &names)?;
        let derivations = derive(&dag);
        out.emit_texts(&Text(dag, &derivations, &names).to_text(&()), &json(dag, &derivations, &names))
    }
}

fn check_names(names: &[&str]) -> Result {
    ensure!(!names.is_empty(), "--nodes names no variable; list them as in --nodes A,B,C");
    if let Some(twice) = names.iter().duplicates().next() {
        return Err(
            format!("--nodes lists `{}` twice; give each variable its own name", printable(twice)).into()
        );
    }
    ensure!(
        names.len() <= MAX_NODES,
        "--nodes lists {} variables, and the rules are established for at most {MAX_NODES}; leave some out",
        names.len()
    );
    Ok(())
}

fn parse_dag(text: &str, names: &[&str]) -> Result<SmallDag> {
    let mut parents = vec![0; names.len()];
    let dag = |parents: &[u8]| SmallDag::from_parents(parents);
    for chain in text.split([',', ';', '\n']).map(str::trim).filter(|chain| !chain.is_empty()) {
        for (from, to) in edges_of(chain, names)
            .map_err(|failure| failure.at(format!("in --dag, `{}`", printable(chain))))?
        {
            parents[to] |= 1 << from;
            let edge = printable(&format!("{}->{}", names[from], names[to])).into_owned();
            ensure!(
                dag(&parents).is_some(),
                "in --dag, `{edge}` closes a cycle; remove or reverse one of its edges"
            );
        }
    }
    Ok(dag(&parents).ok_or_else(|| "--dag is not a DAG".to_owned())?)
}

/// The edges of `A->B`, `A -> B <- C` or `A->B C->D`.
fn edges_of(chain: &str, names: &[&str]) -> Result<Vec<(usize, usize)>> {
    let chain = chain.replace("-->", "->").replace("<--", "<-").replace('→', "->").replace('←', "<-");
    ensure!(
        !chain.contains("<->"),
        "a DAG has no bidirected edges; the rules allow for hidden causes by themselves"
    );
    let arrows =
        chain.match_indices("->").merge(chain.match_indices("<-")).map(|(_, arrow)| arrow).collect_vec();
    ensure!(
        !arrows.is_empty(),
        "this is no edge; write A->B, in quotes so that the shell leaves the > alone"
    );
    let between = chain.split("->").flat_map(|part| part.split("<-"));
    let ends: Vec<_> = between.map(|part| ends_of(part.trim(), names)).try_collect()?;
    let pairs = ends.iter().tuple_windows().map(|(before, after)| (before.1, after.0));
    Ok(pairs.zip(arrows).map(|((a, b), arrow)| if arrow == "->" { (a, b) } else { (b, a) }).collect())
}

/// The first and last node of the text between two arrows: one name, or two with a space between.
fn ends_of(part: &str, names: &[&str]) -> Result<(usize, usize)> {
    ensure!(!part.is_empty(), "an arrow lacks a variable at one end; write A->B");
    let find = |name: &str| names.iter().position(|known| *known == name);
    let two = || part.split_once(' ').and_then(|(first, last)| find(first).zip(find(last.trim())));
    find(part).map(|node| (node, node)).or_else(two).ok_or_else(|| {
        let known = list(names.iter().map(|name| format!("`{}`", printable(name))));
        format!("`{}` is not in --nodes, which has {known}; add it there, or correct it", printable(part))
            .into()
    })
}

/// Each statement with its step, the causes first.
fn statements(derivations: &Derivations) -> Vec<(Statement, &ProofStep)> {
    let order = |statement| match statement {
        Statement::Cause(..) => 0,
        Statement::CauseEither(..) => 1,
        Statement::NotCause(..) => 2,
        Statement::NonAdjacent(..) => 3,
    };
    let sorted = derivations.statements().iter().sorted_by_key(|&statement| (order(statement), statement));
    sorted.filter_map(|statement| Some((statement, derivations.step(statement)?))).collect()
}

struct Text<'a>(SmallDag, &'a Derivations, &'a [&'a str]);
impl Summary for Text<'_> {
    fn summarise(&self, page: &mut Page) {
        let Self(dag, derivations, names) = *self;
        let edges = dag
            .edges()
            .map(|(a, b)| format!("{} -> {}", names[usize::from(a)], names[usize::from(b)]))
            .join(", ");

        page.heading(&format!(
            "DAG on {}: {}",
            list(names),
            if edges.is_empty() { "no edges" } else { &edges }
        ));
        let statements = statements(derivations);
        if statements.is_empty() {
            page.heading("It entails nothing: with no independence, any causal order could be the true one.");
            return;
        }
        page.heading(
        "If no simpler DAG fits the data, these hold whatever hidden common causes there are. A cause may \
         be indirect.",
    );
        let section = |page: &mut Page, title: &str, steps: &[&ProofStep]| {
            if !steps.is_empty() {
                page.heading(title);
            }
            for step in steps {
                page.paragraph(1, &format!("{}  [{}]", step.conclusion.describe(names), step.rule.name()));
                for premise in derivations.describe_premises(step, names) {
                    page.item(2, "- ", &premise);
                }
            }
        };
        let used = statements.iter().flat_map(|&(statement, _)| derivations.proof(statement)).collect_vec();
        let dependences = used.iter().copied().filter(|step| matches!(step.conclusion, Fact::Dependent(_)));
        section(
            page,
            "Statements, each with its rule and premises",
            &statements.iter().map(|found| found.1).collect_vec(),
        );
        section(
            page,
            "Dependences that they rest on",
            &dependences.unique_by(|step| step.conclusion).collect_vec(),
        );
        page.heading("Rules");
        for rule in used.iter().map(|step| step.rule).sorted().dedup() {
            page.item(1, &format!("{}: ", rule.name()), rule.description());
        }
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    format: &'static str,
    nodes: &'a [&'a str],
    edges: Vec<[&'a str; 2]>,
    statements: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: &'static str,
    from: &'a str,
    to: Vec<&'a str>,
    rule: &'static str,
    premises: Vec<String>,
    proof: Vec<String>,
}

fn json(dag: SmallDag, derivations: &Derivations, names: &[&str]) -> String {
    let name = |node: u8| names[usize::from(node)];
    let entry = |(statement, step): (Statement, &ProofStep)| {
        let (kind, from, to) = match statement {
            Statement::NonAdjacent(a, b) => ("non_adjacent", a, vec![b]),
            Statement::NotCause(from, to) => ("not_cause", from, vec![to]),
            Statement::Cause(from, to) => ("cause", from, vec![to]),
            Statement::CauseEither(from, a, b) => ("cause_either", from, vec![a, b]),
        };
        Entry {
            kind,
            from: name(from),
            to: to.into_iter().map(name).collect(),
            rule: step.rule.name(),
            premises: derivations.describe_premises(step, names),
            proof: derivations.explain(statement, names).unwrap_or_default(),
        }
    };
    crate::json::to_lines(&Listing {
        format: "bccd-statements/1",
        nodes: names,
        edges: dag.edges().map(|(a, b)| [name(a), name(b)]).collect(),
        statements: statements(derivations).into_iter().map(entry).collect(),
    })
}
