//! The words that explanations use. The page shows each below an explanation in which it occurs.

pub(super) const TERMS: [(&str, &str); 12] = [
    ("adjacent", "Joined by an edge: the two stay dependent whichever other variables are held fixed."),
    ("hidden cause", "A common cause that is not in the table."),
    ("tail", "The plain end of an edge. The variable there causes the other, directly or not."),
    ("arrowhead", "The variable at this end of an edge does not cause the other."),
    (
        "circle",
        "At this end of an edge the data cannot decide. More rows will not help; knowledge or an experiment will.",
    ),
    ("separating set", "Variables that, held fixed, leave a pair independent."),
    ("sampled graphs", "Graphs over all the variables, drawn the more often the better they fit the data."),
    ("local evidence", "What a few variables show when they are scored alone."),
    ("weight", "The probability that local evidence gives a claim."),
    ("lemmas", "Rules that turn the independences among a few variables into claims about causes."),
    ("DAG", "A graph of arrows without a cycle."),
    (
        "PAG",
        "A partial ancestral graph, such as this one. Its marks show what all the graphs that fit alike agree on.",
    ),
];
