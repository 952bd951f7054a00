//! Every long step reports its progress, and stops when it is asked to.

use std::sync::{Arc, Mutex};

use bccd::data::{self, DataFault, ReadOptions};
use bccd::experiment::{
    self, Belief, Cover, Error, Hypothesis, Method, PlanOptions, Query, Reference, TestOptions,
};
use bccd::progress::{self, Observer, Stage};

use crate::support::dataset;
use crate::systems::{Change, cover, r6, run};

/// Cancels the work once this stage has reported.
struct StopAt(Stage, Mutex<bool>);

impl Observer for StopAt {
    fn progress(&self, stage: Stage, done: usize, total: usize) {
        assert!(done <= total);
        *self.1.lock().unwrap() |= stage == self.0;
    }

    fn cancelled(&self) -> bool {
        *self.1.lock().unwrap()
    }
}

fn stopped<T: Send>(stage: Stage, work: impl FnOnce() -> T + Send) -> T {
    progress::pool(Some(2), Arc::new(StopAt(stage, false.into()))).unwrap().install(work)
}

#[test]
fn every_long_step_can_be_stopped() {
    let read = stopped(Stage::Reading, || data::read(&dataset("beach.csv"), &ReadOptions::default()));
    assert!(matches!(read.unwrap_err().fault, DataFault::Cancelled(_)));

    let network = r6(Change::Nothing);
    let graph = Hypothesis::of_network(&network);
    let open = Belief::causal(network.variables(), &network.graph()).unwrap().open;
    let plan = cover(&graph, Cover::Full, 2000);
    let tables = run(&network, &plan, 1);
    let model = experiment::learn(&graph, &tables, Method::Pooled).unwrap();
    let planning =
        |cover| experiment::plan(&graph, &PlanOptions { cover, ..PlanOptions::default() }).map(drop);
    let testing = |unknown_graph| {
        let options = TestOptions { unknown_graph, ..TestOptions::default() };
        experiment::test(&graph, &tables, Reference::Tables(&tables), &options).map(drop)
    };
    let outcomes = [
        stopped(Stage::Simulating, || network.simulate(&plan, 1).map(drop)),
        stopped(Stage::Planning, || planning(Cover::Full)),
        stopped(Stage::Planning, || planning(Cover::Random)),
        stopped(Stage::Search, || experiment::resolve(&open, &tables, &Default::default()).map(drop)),
        stopped(Stage::Checking, || experiment::check(&graph, &tables, 0.05).map(drop)),
        stopped(Stage::Counting, || experiment::learn(&graph, &tables, Method::Pooled).map(drop)),
        stopped(Stage::Comparing, || testing(false)),
        stopped(Stage::Comparing, || testing(true)),
        stopped(Stage::Querying, || model.query(&Query::of(["x6"])).map(drop)),
        stopped(Stage::Search, || experiment::rehearse(&network, &Default::default()).map(drop)),
    ];
    for (at, outcome) in outcomes.into_iter().enumerate() {
        assert!(matches!(outcome, Err(Error::Cancelled(_))), "{at}: {outcome:?}");
    }
}
