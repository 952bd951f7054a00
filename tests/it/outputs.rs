//! Files are written whole, all of them or none.

use crate::support::{Desk, dataset};

fn files(desk: &Desk) -> usize {
    std::fs::read_dir(desk.path("")).unwrap().count()
}

#[test]
fn a_later_output_that_fails_leaves_the_earlier_as_it_was() {
    let (desk, table) = (Desk::new(), dataset("beach.csv"));
    desk.write("r.json", "old");
    let long = "x".repeat(300) + ".svg";
    assert!(
        desk.refusal(&["discover", table.to_str().unwrap(), "-o", "r.json", "-o", &long])
            .contains("cannot write")
    );
    assert_eq!((desk.read("r.json"), files(&desk)), ("old".into(), 1));
}

#[cfg(unix)]
#[test]
fn a_run_that_is_terminated_while_it_writes_leaves_nothing() {
    let (desk, network) = (Desk::new(), dataset("beach.bif"));
    // The pipe has no reader, so the run waits there with its first file drafted.
    assert!(std::process::Command::new("mkfifo").arg(desk.path("pipe")).status().unwrap().success());
    let arguments = ["simulate", network.to_str().unwrap(), "--rows", "9", "-o", "t.csv", "-o", "pipe"];
    let mut run = desk.command(&arguments).spawn().unwrap();
    while files(&desk) == 1 && run.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill {}", run.id())]).status().unwrap();
    assert_eq!((run.wait().unwrap().code(), files(&desk)), (Some(143), 1));
}
