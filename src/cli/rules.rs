//! `bccd rules`.

use bccd_rules::{MAX_NODES, SmallDag};
use itertools::Itertools;

use super::answer::AnswerArgs;
use super::failure::{Result, ensure};
use crate::rules::{Audit, Entailments};
use crate::words::{list, printable};

/// Show what a small DAG entails and why, or audit the rules that say so
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the causal statements that a DAG on up to five variables entails, each with its reason
    ///
    /// The DAG is taken as an optimal uDAG: the simplest DAG that fits the data, which may have hidden common
    /// causes. The statements hold whatever those are.
    #[command(after_help = "Example:\n  bccd rules statements --nodes A,B,C,D --dag \"A->C,B->C,C->D\"")]
    Statements {
        /// The variables, at most five
        #[arg(long, value_name = "A,B,C", value_delimiter = ',', required = true)]
        nodes: Vec<String>,

        /// The edges, in quotes, such as "A->C,B->C" or "A->C<-B"; "" has none
        #[arg(long, value_name = "EDGES")]
        dag: String,

        /// Allow for selection: the variables may affect which rows were recorded
        #[arg(long)]
        selection: bool,

        #[command(flatten)]
        answer: AnswerArgs,
    },
    /// Check every rule against every admissible MAG on up to five variables
    Audit {
        /// Also audit the unsound readings of the paper's lemmas, which bccd does not use, and show counterexamples
        #[arg(long)]
        unsound: bool,

        #[command(flatten)]
        answer: AnswerArgs,
    },
}

impl Args {
    pub fn run(self) -> Result {
        const NO_INPUTS: &[&str] = &[];
        match &self.command {
            Command::Statements { nodes, dag, selection, answer } => {
                let out = answer.check(NO_INPUTS)?;
                let names =
                    nodes.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect_vec();
                check_names(&names)?;
                out.emit(&Entailments::new(parse_dag(dag, &names)?, &names, *selection))
            }
            Command::Audit { unsound, answer } => answer.check(NO_INPUTS)?.emit(&Audit::run(*unsound)?),
        }
    }
}

fn check_names(names: &[&str]) -> Result {
    ensure!(!names.is_empty(), "--nodes names no variable; list them as in --nodes A,B,C");
    let twice = names.iter().duplicates().next().map(|name| printable(name)).unwrap_or_default();
    ensure!(twice.is_empty(), "--nodes lists `{twice}` twice; give each variable its own name");
    ensure!(
        names.len() <= MAX_NODES,
        "--nodes lists {} variables, and the rules are established for at most {MAX_NODES}; leave some out",
        names.len()
    );
    Ok(())
}

fn parse_dag(text: &str, names: &[&str]) -> Result<SmallDag> {
    let mut dag = SmallDag::from_edges(names.len(), []).expect("the names have been counted");
    for chain in text.split([',', ';', '\n']).map(str::trim).filter(|chain| !chain.is_empty()) {
        let place = format!("in --dag, `{}`", printable(chain));
        for (from, to) in edges_of(chain, names).map_err(|failure| failure.at(place))? {
            let [a, b] = [from, to].map(|v| printable(names[usize::from(v)]));
            let cycle = format!("in --dag, `{a}->{b}` closes a cycle; remove or reverse one of its edges");
            dag = SmallDag::from_edges(names.len(), dag.edges().chain([(from, to)])).ok_or(cycle)?;
        }
    }
    Ok(dag)
}

/// The edges of `A->B`, `A -> B <- C` or `A->B C->D`.
fn edges_of(chain: &str, names: &[&str]) -> Result<Vec<(u8, u8)>> {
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
fn ends_of(part: &str, names: &[&str]) -> Result<(u8, u8)> {
    ensure!(!part.is_empty(), "an arrow lacks a variable at one end; write A->B");
    let find = |name: &str| names.iter().position(|known| *known == name).map(|at| at as u8);
    let two = || part.split_once(' ').and_then(|(first, last)| find(first).zip(find(last.trim())));
    find(part).map(|node| (node, node)).or_else(two).ok_or_else(|| {
        let known = list(names.iter().map(|name| format!("`{}`", printable(name))));
        format!("`{}` is not in --nodes, which has {known}; add it there, or correct it", printable(part))
            .into()
    })
}
