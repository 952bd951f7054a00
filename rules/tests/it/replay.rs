//! A proof checker that shares no code with the lemmas. It works from the definitions, by brute force.

use std::collections::HashSet;

use bccd_rules::Fact::{Dependent, Holds};
use bccd_rules::Premise::{Known, NoPotentiallyDirectedPath, OnlyOpenPath, SafeEdge, Separated};
use bccd_rules::Statement::{Cause, CauseEither, NonAdjacent, NotCause};
use bccd_rules::{
    CiQuery, Fact, Premise, ProofStep, Rule, SmallDag, Statement, classes, derive, rule_behind,
};
use strum::VariantArray;

fn mask(nodes: impl IntoIterator<Item = u8>) -> u8 {
    nodes.into_iter().fold(0, |mask, node| mask | 1 << node)
}

/// A query as its pair and its conditioning set, both masks.
fn masks(query: CiQuery) -> (u8, u8) {
    (mask([query.x, query.y]), mask(query.given.iter()))
}

fn arrow(dag: SmallDag, from: u8, to: u8) -> bool {
    dag.parents(to.into()) >> from & 1 == 1
}

fn adjacent(dag: SmallDag, a: u8, b: u8) -> bool {
    arrow(dag, a, b) || arrow(dag, b, a)
}

fn paths(dag: SmallDag, start: &[u8], end: u8) -> Vec<Vec<u8>> {
    let last = start[start.len() - 1];
    if last == end {
        return vec![start.to_vec()];
    }
    let onward = (0..dag.len() as u8).filter(|&next| adjacent(dag, last, next) && !start.contains(&next));
    onward.flat_map(|next| paths(dag, &[start, &[next]].concat(), end)).collect()
}

fn leads_into(dag: SmallDag, node: u8, set: u8) -> bool {
    set >> node & 1 == 1
        || (0..dag.len() as u8).any(|child| arrow(dag, node, child) && leads_into(dag, child, set))
}

fn open_paths(dag: SmallDag, query: CiQuery) -> Vec<Vec<u8>> {
    let given = masks(query).1;
    let passes = |t: &[u8]| {
        let collider = arrow(dag, t[0], t[1]) && arrow(dag, t[2], t[1]);
        if collider { leads_into(dag, t[1], given) } else { given >> t[1] & 1 == 0 }
    };
    paths(dag, &[query.x], query.y).into_iter().filter(|path| path.windows(3).all(passes)).collect()
}

/// The orientations of the DAG's skeleton that have its unshielded colliders.
fn equivalents(dag: SmallDag) -> Vec<SmallDag> {
    let edges: Vec<_> = dag.edges().collect();
    let colliders = |dag: SmallDag| -> HashSet<_> {
        let pairs_of_edges = dag.edges().flat_map(|first| dag.edges().map(move |second| (first, second)));
        pairs_of_edges.filter(|&((a, v), (b, w))| v == w && a != b && !adjacent(dag, a, b)).collect()
    };
    let orient = |flips: u32| {
        let mut parents = vec![0; dag.len()];
        for (index, &(a, b)) in edges.iter().enumerate() {
            let (from, to) = if flips >> index & 1 == 1 { (b, a) } else { (a, b) };
            parents[usize::from(to)] |= 1 << from;
        }
        SmallDag::from_parents(&parents)
    };
    let own = colliders(dag);
    (0..1 << edges.len()).filter_map(orient).filter(|&other| colliders(other) == own).collect()
}

/// Z⇒S as Z and the mask of S.
fn claim(statement: Statement) -> Option<(u8, u8)> {
    match statement {
        Cause(z, x) => Some((z, mask([x]))),
        CauseEither(z, x, y) => Some((z, mask([x, y]))),
        _ => None,
    }
}

struct Checker {
    dag: SmallDag,
    class: Vec<SmallDag>,
    established: HashSet<Fact>,
}

impl Checker {
    fn new(dag: SmallDag) -> Self {
        Self { dag, class: equivalents(dag), established: HashSet::new() }
    }

    fn compelled(&self, from: u8, to: u8) -> bool {
        self.class.iter().all(|&member| arrow(member, from, to))
    }

    fn accepts(&mut self, step: &ProofStep) -> bool {
        step.premises.iter().all(|&premise| self.is_true(premise))
            && follows(step)
            && self.established.insert(step.conclusion)
    }

    fn is_true(&self, premise: Premise) -> bool {
        let dag = self.dag;
        match premise {
            Known(fact) => self.established.contains(&fact),
            Separated(query) => open_paths(dag, query).is_empty(),
            OnlyOpenPath(member, path, query) => {
                self.class.contains(&member) && open_paths(member, query) == [path.nodes()]
            }
            SafeEdge(query @ CiQuery { x, y, .. }) => {
                let mut triangles =
                    (0..dag.len() as u8).filter(|&t| adjacent(dag, t, x) && adjacent(dag, t, y));
                adjacent(dag, x, y)
                    && triangles.all(|t| match masks(query).1 >> t & 1 {
                        1 => self.compelled(x, t) == self.compelled(y, t),
                        _ => !self.compelled(t, x) && !self.compelled(t, y),
                    })
            }
            NoPotentiallyDirectedPath(from, to) => paths(dag, &[from], to)
                .iter()
                .all(|path| path.windows(2).any(|edge| self.compelled(edge[1], edge[0]))),
        }
    }
}

/// Whether the premises and conclusion have the form that the rule demands.
fn follows(step: &ProofStep) -> bool {
    let cites = |statement| step.premises.contains(&Known(Holds(statement)));
    let cites_dependence = |pair, given| {
        step.premises.iter().any(|p| matches!(*p, Known(Dependent(q)) if masks(q) == (pair, given)))
    };
    let needs =
        |q: CiQuery, w: u8| masks(q).1 >> w & 1 == 1 && cites_dependence(masks(q).0, masks(q).1 & !(1 << w));
    match (step.rule, step.conclusion, &step.premises[..]) {
        (Rule::SinglePath, Dependent(q), &[OnlyOpenPath(_, _, asked)])
        | (Rule::SafeEdge, Dependent(q), &[SafeEdge(asked)]) => q == asked,
        (Rule::Chain, Dependent(q), &[_, _, Separated(blocked)]) => blocked.given.iter().any(|w| {
            let given = masks(blocked).1 & !(1 << w);
            masks(q) == (masks(blocked).0, given)
                && [q.x, q.y].iter().all(|&end| cites_dependence(mask([end, w]), given))
        }),
        (Rule::Separation, Holds(NonAdjacent(x, y)), &[Separated(q)]) => (q.x, q.y) == (x, y),
        (Rule::NoDirectedPath, Holds(NotCause(x, y)), &[NoPotentiallyDirectedPath(from, to)]) => {
            (from, to) == (x, y)
        }
        (Rule::MinimalSeparator, Holds(CauseEither(w, x, y)), &[Separated(q), ..]) => {
            (q.x, q.y) == (x, y) && needs(q, w) && q.given.iter().all(|v| needs(q, v))
        }
        (Rule::NeededMember, Holds(CauseEither(w, x, y)), &[Separated(q), ..]) => {
            (q.x, q.y) == (x, y)
                && needs(q, w)
                && q.given.iter().all(|v| v == w || cites(NotCause(w, v)) || cites(CauseEither(v, x, y)))
        }
        (Rule::Elimination, Holds(Cause(z, y)), &[_, Known(Holds(NotCause(from, x)))]) => {
            from == z && cites(CauseEither(z, x.min(y), x.max(y)))
        }
        (Rule::Weakening, Holds(CauseEither(z, x, y)), _) => cites(Cause(z, x)) || cites(Cause(z, y)),
        (Rule::Substitution, Holds(conclusion), &[Known(Holds(first)), Known(Holds(second))]) => {
            claim(first).zip(claim(second)).is_some_and(|((z, s), (x, t))| {
                s >> x & 1 == 1 && claim(conclusion) == Some((z, s & !(1 << x) | t & !(1 << z)))
            })
        }
        _ => false,
    }
}

#[test]
fn every_derivation_replays_and_matches_the_table() {
    let mut rules_used = HashSet::new();
    for class in (2..=5).flat_map(classes) {
        let mut checker = Checker::new(class.dag);
        // The member that the table does not show, wherever there is another.
        checker.dag = checker.class[checker.class.len() - 1];
        let derivations = derive(&checker.dag);
        assert_eq!(derivations.statements(), class.statements);
        for step in derivations.steps() {
            assert!(step.rule == Rule::Enumeration || checker.accepts(step), "{}: {step:?}", checker.dag);
            if let Holds(statement) = step.conclusion {
                assert_eq!(
                    rule_behind(&checker.dag, statement),
                    Some(step.rule),
                    "{}: {statement}",
                    checker.dag
                );
            }
            rules_used.insert(step.rule);
        }
    }
    assert_eq!(rules_used, Rule::VARIANTS.iter().copied().collect());
}

#[test]
fn the_proof_of_one_statement_stands_alone() {
    for class in classes(5).iter().step_by(37) {
        let (derivations, mut checker) = (derive(&class.dag), Checker::new(class.dag));
        for statement in
            class.statements.iter().filter(|&s| rule_behind(&class.dag, s) != Some(Rule::Enumeration))
        {
            checker.established.clear();
            assert!(derivations.proof(statement).iter().all(|step| checker.accepts(step)));
            assert!(checker.established.contains(&Holds(statement)));
        }
    }
}

#[test]
fn the_checker_rejects_a_tampered_proof() {
    let dag = SmallDag::from_parents(&[0, 0, 0b0011, 0b0100]).unwrap();
    let proof: Vec<ProofStep> = derive(&dag).proof(Cause(2, 3)).into_iter().cloned().collect();
    let replays = |dag, steps: &[ProofStep]| {
        let mut checker = Checker::new(dag);
        steps.iter().all(|step| checker.accepts(step))
    };
    assert!(replays(dag, &proof));
    for index in 0..proof.len() {
        let mut altered = proof.clone();
        altered[index].conclusion = Holds(Cause(0, 2));
        assert!(!replays(dag, &altered[..=index]));
    }
    assert!(!replays(dag, &proof[1..]));
    assert!(!replays(SmallDag::from_parents(&[0, 0b0100, 0b0001, 0b0100]).unwrap(), &proof));
}
