//! Any answer of the library, in each form that the command writes.

use bccd::report::Render;

use crate::dialect::Keywords;

/// Each form's extension and contents.
pub type Report = Vec<(&'static str, String)>;

pub fn report<A: Render>(answer: &A) -> Report {
    let files = A::FILES.iter().map(|(extension, write)| (*extension, write(answer, &Keywords)));
    [("json", bccd::json::to_lines(answer)), ("txt", answer.to_text(&Keywords))]
        .into_iter()
        .chain(files)
        .collect()
}
