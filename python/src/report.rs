//! Any answer of the library, in each form that the command writes.

use crate::dialect::Keywords;
use bccd::report::Summary;
use pyo3::prelude::*;
use serde::Serialize;

#[pyclass(frozen, get_all, module = "bccd._native")]
pub struct Report {
    json: String,
    text: String,
    html: Option<String>,
    svg: Option<String>,
    csv: Option<String>,
}

impl Report {
    pub fn of(answer: &(impl Summary + Serialize)) -> Self {
        Self {
            json: bccd::json::to_lines(answer),
            text: answer.to_text(&Keywords),
            html: None,
            svg: None,
            csv: None,
        }
    }

    pub fn with_html(self, html: String) -> Self {
        Self { html: Some(html), ..self }
    }

    pub fn with_svg(self, svg: String) -> Self {
        Self { svg: Some(svg), ..self }
    }

    pub fn with_csv(self, csv: String) -> Self {
        Self { csv: Some(csv), ..self }
    }
}
