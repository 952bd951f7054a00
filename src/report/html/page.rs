//! One self-contained HTML page: a graph to explore, and sections of prose and tables.
//!
//! Every method takes plain text and escapes it, so no caller handles markup.

use itertools::Itertools;

use crate::explain::Explanation;
use crate::formats::markup::escape;
use crate::report::drawing::Drawing;
use crate::words::{count, probability};

/// The page can load nothing, and so send nothing.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub(super) struct Page {
    title: String,
    lead: String,
    contents: Vec<String>,
    body: String,
}

/// A cell of a table.
pub(super) enum Cell {
    Text(String),
    /// The number to sort by, and how it is shown.
    Number(f64, String),
    /// Text that opens the explanation with this index.
    Explained(String, usize),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn probability(p: impl Into<Option<f64>>) -> Self {
        p.into().map_or(Self::Number(-1.0, String::new()), |p| Self::Number(p, probability(p)))
    }

    pub fn count(number: usize) -> Self {
        Self::Number(number as f64, number.to_string())
    }

    fn html(&self) -> String {
        match self {
            Self::Text(text) => format!("<td>{}", escape(text)),
            Self::Number(value, text) => {
                format!("<td class=\"number\" data-value=\"{value:.4e}\">{}", escape(text))
            }
            Self::Explained(text, index) => {
                format!("<td><button data-explain=\"{index}\">{}</button>", escape(text))
            }
        }
    }
}

impl Page {
    pub fn new(title: &str, lead: &str) -> Self {
        Self { title: escape(title), lead: escape(lead), contents: Vec::new(), body: String::new() }
    }

    pub fn warning(&mut self, text: &str) {
        self.body += &format!("<p class=\"warning\" role=\"alert\">{}</p>\n", escape(text));
    }

    pub fn heading(&mut self, text: &str) {
        let (id, text) = (self.contents.len(), escape(text));
        self.contents.push(format!("<a href=\"#section-{id}\">{text}</a>"));
        self.body += &format!("<h2 id=\"section-{id}\">{text}</h2>\n");
    }

    pub fn paragraph(&mut self, text: &str) {
        self.body += &format!("<p>{}</p>\n", escape(text));
    }

    pub fn preformatted(&mut self, text: &str) {
        self.body += &format!("<pre>{}</pre>\n", text.lines().map(escape).join("\n"));
    }

    /// A section that lists these items, unless there are none.
    pub fn list(&mut self, heading: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading(heading);
            self.body +=
                &format!("<ul>{}</ul>\n", items.iter().map(|item| format!("<li>{}", escape(item))).join(""));
        }
    }

    /// A section with a sortable table, unless there are no rows.
    pub fn table<const N: usize>(
        &mut self,
        heading: &str,
        about: &str,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) {
        let rows = rows.into_iter().collect_vec();
        let Some(first) = rows.first() else { return };
        self.heading(heading);
        self.paragraph(about);
        let title = |(title, cell): (&&str, &Cell)| {
            let class = if matches!(cell, Cell::Number(..)) { " class=\"number\"" } else { "" };
            format!("<th scope=\"col\"{class}><button>{}</button>", escape(title))
        };
        self.body += &format!(
            "<div class=\"table\"><table><thead><tr>{}<tbody>\n{}</table></div>\n",
            titles.iter().zip(first).map(title).join(""),
            rows.iter().map(|row| format!("<tr>{}\n", row.iter().map(Cell::html).join(""))).join("")
        );
    }

    /// The graph. Explanation `i` belongs to link `i`; any further ones are for [`Cell::Explained`].
    pub fn figure(&mut self, drawing: &Drawing, explanations: &[Explanation]) {
        let [graph, legend] = drawing.to_inline_svgs();
        let slider = if drawing.links.iter().any(|link| link.chances != [1.0; 3]) {
            "<label title=\"Less likely edges fade, and less likely marks turn into circles\">Least \
             probability \
             <input id=\"confidence\" type=\"range\" min=\"0\" max=\"0.99\" step=\"0.01\" value=\"0\"> \
             <output id=\"threshold\"></output></label>"
        } else {
            ""
        };
        self.body += &format!(
            "<div class=\"explorer\"><div class=\"stage\"><div class=\"tools\">\
             <input id=\"search\" type=\"search\" placeholder=\"Find a variable\" aria-label=\"Find a \
             variable\">{slider}\
             <span id=\"status\" role=\"status\"></span><button id=\"zoom-out\" aria-label=\"Zoom \
             out\">−</button>\
             <button id=\"zoom-in\" aria-label=\"Zoom in\">+</button><button id=\"fit\">Fit</button></div>\n\
             <div id=\"graph\">{graph}</div></div>\n<aside><div id=\"detail\" aria-live=\"polite\">\
             <p class=\"hint\">Click an edge to see why it is there, or a variable to list its edges. \
             Drag to move; pinch, or scroll with Ctrl held, to zoom.</p></div><div class=\"legend\">{legend}</div></aside></div>\n"
        );
        for (index, explanation) in explanations.iter().enumerate() {
            self.body += &format!(
                "<template id=\"explanation-{index}\">{}</template>\n",
                explanation_html(explanation)
            );
        }
    }

    pub fn finish(self) -> String {
        let Self { title, lead, contents, body } = self;
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<link rel=\"icon\" \
             href=\"data:,\">\n\
             <title>{title}</title>\n<style>\n{}</style></head>\n<body><header><h1>{title}</h1><p>{lead}</p><nav>{}</nav></header>\n\
             <main>\n{body}</main>\n<footer>Written by bccd {}</footer>\n<script>\n{}</script></body></html>\n",
            include_str!("page.css"),
            contents.join(""),
            env!("CARGO_PKG_VERSION"),
            include_str!("page.js"),
        )
    }
}

fn explanation_html(explanation: &Explanation) -> String {
    let mut html = format!("<h3>{}</h3><p>{}</p>", escape(&explanation.title), escape(&explanation.meaning));
    for finding in &explanation.findings {
        let chance =
            finding.p.map(|p| format!("<span title=\"Probability\">{}</span>", escape(&probability(p))));
        html += &format!("<h4>{}{}</h4>", chance.unwrap_or_default(), escape(&finding.claim));
        for reason in &finding.reasons {
            html += &format!("<p>{}</p>", escape(&reason.text));
            let steps = reason.steps.iter().map(|step| {
                let lines = step.proof.iter().map(|line| format!("<li>{}</li>", escape(line))).join("");
                let proof = if lines.is_empty() {
                    lines
                } else {
                    format!("<details><summary>The lemmas</summary><ul>{lines}</ul></details>")
                };
                format!("<li value=\"{}\">{}{proof}</li>", step.number, escape(&step.text))
            });
            let steps = format!("<ol>{}</ol>", steps.format(""));
            if !reason.is_central() && !reason.steps.is_empty() {
                let summary = count(reason.steps.len(), "step");
                html += &format!("<details><summary>{summary}</summary>{steps}</details>");
            } else if !reason.steps.is_empty() {
                html += &steps;
            }
        }
    }
    html
}
