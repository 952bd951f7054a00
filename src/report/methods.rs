//! How a result was found, as a paragraph for a paper.

use itertools::{Itertools, chain};

use super::summary::setting::{conditions, present, rows};
use crate::discover::Discovery;
use crate::words::{count, grouped, short_list};

/// Each work as the text cites it, and in full.
const WORKS: [(&str, &str); 6] = [
    (
        "Claassen and Heskes 2012",
        "Claassen T, Heskes T (2012). A Bayesian approach to constraint based causal inference. Proceedings of the 28th \
         Conference on Uncertainty in Artificial Intelligence. arXiv:1210.4866.",
    ),
    (
        "Geiger and Heckerman 2002",
        "Geiger D, Heckerman D (2002). Parameter priors for directed acyclic graphical models and the characterization of \
         several probability distributions. The Annals of Statistics 30, 1412–1440.",
    ),
    (
        "Heckerman et al. 1995",
        "Heckerman D, Geiger D, Chickering DM (1995). Learning Bayesian networks: the combination of knowledge and \
         statistical data. Machine Learning 20, 197–243.",
    ),
    (
        "Richardson and Spirtes 2002",
        "Richardson T, Spirtes P (2002). Ancestral graph Markov models. The Annals of Statistics 30, 962–1030.",
    ),
    (
        "Silander et al. 2018",
        "Silander T, Leppä-aho J, Jääsaari E, Roos T (2018). Quotient normalized maximum likelihood criterion for learning \
         Bayesian network structures. Proceedings of Machine Learning Research 84, 948–957.",
    ),
    (
        "Zhang 2008",
        "Zhang J (2008). On the completeness of orientation rules for causal discovery in the presence of latent \
         confounders and selection bias. Artificial Intelligence 172, 1873–1896.",
    ),
];
const SCORES: [(&str, &str); 3] = [
    ("BGe", "Geiger and Heckerman 2002"),
    ("qNML", "Silander et al. 2018"),
    ("BDeu", "Heckerman et al. 1995"),
];

/// The paragraph, and then each work that it cites.
pub(super) fn methods(result: &Discovery, knowledge: &[String]) -> Vec<String> {
    let method = &result.method;
    let mut sources = SCORES.iter().filter(|score| method.score.contains(score.0)).map(|score| score.1);
    let software = format!(
        "We searched for causal relations among {} in {} rows with bccd {}, which extends Bayesian constraint-based causal \
         discovery (Claassen and Heskes 2012). It allows for hidden common causes, and returns a partial ancestral graph \
         (Richardson and Spirtes 2002; Zhang 2008). Graphs were scored by {} ({}), and the random seed was {}.",
        count(
            present(result).count(),
            if result.time.is_some() { "time-ordered variable" } else { "variable" }
        ),
        grouped(result.rows),
        env!("CARGO_PKG_VERSION"),
        method.score,
        sources.join("; "),
        method.seed
    );
    let probabilities = match &method.sampling {
        Some(sampling) => format!(
            "Probabilities pool {} from {} with the evidence from small sets of variables. The chains differed on {:.0}% of \
             the edge ends{}.",
            count(sampling.graphs, "sampled graph"),
            count(sampling.chains, "Markov chain"),
            100.0 * sampling.disagreement,
            if sampling.converged { "" } else { ", so the probabilities are rough" }
        ),
        None => {
            "Probabilities are weights of the evidence from small sets of variables; no graphs were sampled."
                .into()
        }
    };
    let left_out =
        result.set_aside.iter().filter(|column| !column.places_rows()).map(|own| &own.name).collect_vec();
    let paragraph = chain!(
        [software, probabilities],
        (!result.complete).then(|| "The search was cut short before it had finished.".into()),
        (!left_out.is_empty()).then(|| format!("We left out {}.", short_list(&left_out, 12))),
        rows(result),
        conditions(result),
        result.knowledge.as_ref().map(|_| match knowledge.len() {
            ..=8 => format!("We imposed this background knowledge. {}", knowledge.join(" ")),
            many => format!("We imposed {many} statements of background knowledge."),
        }),
        ["The analysis assumes the following.".into()],
        result.assumptions.iter().cloned(),
    )
    .join(" ");
    let cited =
        WORKS.iter().filter(|work| paragraph.contains(work.0)).map(|work| work.1.into()).collect_vec();
    chain!([paragraph], cited).collect()
}
