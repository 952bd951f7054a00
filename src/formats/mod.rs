//! Other tools' files, and what people read: summaries, drawings and reports.
