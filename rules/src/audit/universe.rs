//! Every DAG class and every MAG class of one size.

use std::collections::{BTreeMap, HashSet};
use std::ops::BitAnd;
use std::sync::OnceLock;

use crate::fact::Facts;
use crate::graph::{DagClass, MAX_NODES, QuerySet, Relabelling, SmallDag, SmallMag};
use crate::statement::StatementSet;

/// A Markov equivalence class of MAGs.
pub(crate) struct MagClass {
    pub members: Vec<SmallMag>,
    pub separations: QuerySet,
    /// The dependences, and the statements that hold in every member.
    pub truths: Facts,
    udags: OnceLock<Vec<SmallDag>>,
}

impl MagClass {
    pub fn new(members: Vec<SmallMag>, separations: QuerySet, truths: Facts) -> Self {
        Self { members, separations, truths, udags: OnceLock::new() }
    }

    /// A member of each DAG class that is a uDAG of this one.
    pub fn udags(&self) -> &[SmallDag] {
        self.udags.get_or_init(|| {
            let classes = &Universe::of(self.members[0].directed.len()).classes;
            classes.iter().filter(|(_, claims)| claims.is_subset(self.separations)).map(|c| c.0).collect()
        })
    }
}

/// A DAG class, with what it takes to tell for which MAGs it is minimal.
pub(crate) struct Candidate {
    pub class: DagClass,
    /// For each member, the separations that it would claim with each of its edges deleted.
    thinned: Vec<Vec<QuerySet>>,
}

impl Candidate {
    pub fn new(dag: SmallDag) -> Self {
        let class = DagClass::of(dag);
        let thin = |member: &SmallDag| {
            member.edges().map(|(a, b)| member.without_edge(a, b).separations()).collect()
        };
        Self { thinned: class.members.iter().map(thin).collect(), class }
    }

    /// U: the class claims no separation that the MAG lacks.
    pub fn is_udag(&self, mag: &MagClass) -> bool {
        self.class.separations.is_subset(mag.separations)
    }

    /// Min: U, and deleting any edge of this member breaks U.
    pub fn is_minimal(&self, member: usize, mag: &MagClass) -> bool {
        self.is_udag(mag) && !self.thinned[member].iter().any(|claims| claims.is_subset(mag.separations))
    }

    /// CMin: every member is Min.
    pub fn is_class_minimal(&self, mag: &MagClass) -> bool {
        (0..self.thinned.len()).all(|member| self.is_minimal(member, mag))
    }
}

/// A DAG class up to relabelling.
pub(crate) struct Shape {
    pub candidate: Candidate,
    /// The number of labelled classes that it stands for.
    pub labellings: u64,
}

pub(crate) struct Universe {
    /// By rising number of edges.
    pub shapes: Vec<Shape>,
    /// By rising number of edges.
    pub mags: Vec<MagClass>,
    /// A member of each labelled DAG class, with its separations, by rising number of edges.
    classes: Vec<(SmallDag, QuerySet)>,
}

impl Universe {
    /// Enumerated on first use.
    pub fn of(nodes: usize) -> &'static Self {
        static UNIVERSES: [OnceLock<Universe>; MAX_NODES + 1] = [const { OnceLock::new() }; MAX_NODES + 1];
        UNIVERSES[nodes].get_or_init(|| {
            let dags = SmallDag::all(nodes);
            let mags = mag_classes(&dags);
            let dag_in = |class: &MagClass| {
                let member =
                    class.members.iter().find(|mag| mag.edge_count() == mag.directed.edge_count())?;
                Some((member.directed, class.separations))
            };
            Self { classes: mags.iter().filter_map(dag_in).collect(), mags, shapes: shapes(dags, nodes) }
        })
    }

    /// The MAGs that are equivalent to a DAG.
    pub fn class_of(&self, class: &DagClass) -> &MagClass {
        self.mags.iter().find(|mag| mag.separations == class.separations).expect("every DAG is a MAG")
    }

    /// The statements that hold in every MAG for which the class is CMin.
    pub fn valid_statements(&self, candidate: &Candidate) -> StatementSet {
        let admissible = self.mags.iter().filter(|mag| candidate.is_class_minimal(mag));
        admissible.map(|mag| mag.truths.statements).reduce(StatementSet::bitand).unwrap_or_default()
    }
}

fn mag_classes(dags: &[SmallDag]) -> Vec<MagClass> {
    let mut by_separations = BTreeMap::<_, Vec<_>>::new();
    for (mag, separations) in dags.iter().copied().flat_map(SmallMag::all_over) {
        by_separations.entry(separations).or_default().push(mag);
    }
    let class = |(separations, members): (QuerySet, Vec<SmallMag>)| {
        let shared = members.iter().copied().map(StatementSet::true_of).reduce(StatementSet::bitand);
        let dependences = separations.complement(members[0].directed.len());
        let truths = Facts { dependences, statements: shared.unwrap_or_default() };
        MagClass::new(members, separations, truths)
    };
    let mut classes: Vec<_> = by_separations.into_iter().map(class).collect();
    classes.sort_by_cached_key(|class| class.members[0].edge_count());
    classes
}

/// Each shape is shown by a DAG whose arrows all run up the alphabet.
fn shapes(mut dags: Vec<SmallDag>, nodes: usize) -> Vec<Shape> {
    dags.retain(|dag| dag.edges().all(|(from, to)| from < to));
    dags.sort_by_cached_key(|dag| (dag.edge_count(), dag.edges().collect::<Vec<_>>()));
    let relabellings = Relabelling::all(nodes);
    let mut seen = HashSet::new();
    let mut shapes = Vec::new();
    for dag in dags {
        if !seen.contains(&dag.class_key()) {
            let labellings =
                relabellings.iter().filter(|&&new| seen.insert(dag.relabelled(new).class_key())).count();
            shapes.push(Shape { candidate: Candidate::new(dag), labellings: labellings as u64 });
        }
    }
    shapes
}
