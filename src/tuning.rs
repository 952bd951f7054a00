//! The numbers that discovery was tuned by. Gains and tolls are in nats.
//!
//! `benches/ablate.py` takes each away in turn, and `docs/benchmarks.md` has what that costs. Limits, sizes of
//! buffers and guards against rounding stay beside the code that needs them.

// Groups and time

/// Rows are plainly alike, by their group or their time, from so many standard deviations.
pub const PLAIN_DEVIATIONS: f64 = 4.0;
/// A column that could be a variable is taken for groups only if they hold this share of other columns' variance.
pub const ALIKE: f64 = 0.1;
/// A bare order is time if the distance to the last row is under the first share of that to a far one in two columns,
/// or under the second in half of them and in three. Those are autocorrelations of 0.75 and 0.5.
pub const FADING: [f64; 2] = [0.5, 0.7];
/// Bare numbers are time only if they leave rows correlated by this much. Less would add under a tenth to a variance.
pub const PLAIN_MEMORY: f64 = 0.2;
/// A series wanders if its ranks are correlated by more than this with those of its last step.
pub const WANDERING: f64 = 0.95;
/// What a trend must gain beyond its parameters. A random walk seems to gain 3 or so.
pub const TREND_TOLL: f64 = 5.0;

// Scales

/// A column's neighbours are chosen among so many of those that it is most correlated with.
pub const ASSOCIATED: usize = 20;
/// The most that it takes up.
pub const MOST_NEIGHBOURS: usize = 8;
/// A scale on which one row holds more of the variance than this would let that row decide.
pub const MOST_LEVERAGE: f64 = 0.2;
/// Categories are grades if their order carries all but this share of what they tell about their neighbours.
pub const DISORDER: f64 = 0.05;
/// A table of categories is scored as grades if this share of its related columns are.
pub const GRADED_SHARE: f64 = 0.75;
/// In choosing between grades and continua, a dependence above this is plainly there.
pub const PLAIN_DEPENDENCE: f64 = 8.0;
/// What overrules the usual reading: more than three plain dependences, which chance seldom makes or unmakes.
pub const OVERRULING: f64 = 28.0;
/// A few columns cannot show that much, and have less room for chance: they need this much each.
pub const OVERRULING_EACH: f64 = 1.5;
/// The correction for grades must leave every combination of columns this share of its variance.
pub const LEAST_KEPT: f64 = 0.05;

// Terms

/// What each coordinate of a term must gain: three times what it gains by chance.
pub const COORDINATE_TOLL: f64 = 1.5;
/// Beyond its coordinates' tolls a term must gain this, and the logarithm of the number that were tried.
pub const SCREEN_TOLL: f64 = 3.0;
/// A product or a jump must also gain this for each row. Regressions against the causal order leave many slight ones.
pub const LEAST_TERM_GAIN: f64 = 0.002;
/// A column is nearly a function of others if they leave less than this share of its variance.
pub const FUNCTION: f64 = 0.01;
/// Curves flatten beyond so many spreads from the centre, so that no outlier can bend them.
pub const REACH: f64 = 3.0;
/// The products that are offered for each column.
pub const PRODUCTS_EACH: usize = 6;
/// The columns on which the spread of each may depend.
pub const SPREADS_EACH: usize = 6;
/// The coordinates of a curve that a spread may follow. Two would miss the point of a V.
pub const SPREAD_BENDS: usize = 4;
/// The share of rows that a computed column's formula must reproduce. The rest may be slips of the pen.
pub const REPRODUCED: f64 = 0.95;
/// Some argument's rounding must be this many times as coarse as the result's. Had the relation held before
/// rounding, it would then reproduce about a quarter of the rows.
pub const COARSER: f64 = 4.0;

// Mechanisms

/// A straightened table favours the DAG that it came from. So several are found independently, each with its own
/// ladders.
pub const STRAIGHTENINGS: usize = 4;
/// A few variables have orders that no single move leaves. So a DAG is the best of up to the first number of climbs:
/// the second over the number of variables.
pub const CLIMBS: (usize, usize) = (6, 28);
/// The log odds of an arrow. They are generous: a needless parent does no harm, since it gets no weight.
pub const ARROW_LOG_ODDS: f64 = -2.0;
/// What a family pays for using a term at all.
pub const TERM_TOLL: f64 = 3.0;
/// In choosing an order, the fit counts for this much beside the number of parameters. A sparse DAG is better
/// evidence of the right order than a close fit is.
pub const FIT_WEIGHT: f64 = 0.2;
/// What a function's order pays for each nat, up to one, that its arguments share. Any of the columns in an exact
/// relation is a function of the rest, and the likeliest arguments are those that depend on each other least.
pub const SHARING_TOLL: f64 = 4.0;
/// What an order gains for each effect of an index that is unrelated to one of its arguments, as body mass is to height.
/// Such an effect fits as well as a cause of the other argument, and that would claim directions on a tie.
pub const INDEX_CREDIT: f64 = 10.0;
/// A column has no density to speak of if two random rows are this likely to tie.
pub const TIED: f64 = 0.02;
/// For normal noise the log sizes rise by 0.63 with the logarithm of the spread, so their slopes are multiplied by this.
pub const SOFTENING: f32 = 1.6;
/// A parent must gain this for each row by the spread alone, and this share of what the others tell about it.
/// Their curves misfit a little, and a variable that is related to them would pick that up.
pub const LEAST_STRETCH: (f64, f64) = (0.004, 0.1);
/// Chance gains that are inflated more than this call for a second search.
pub const VERY_UNEVEN: f64 = 2.0;
/// A coordinate is sparse if this share of its rows have one value.
pub const SPARSE: f64 = 0.9;
/// Past this many nats an edge is certain either way, and its strength is left as it is.
pub const CERTAIN: f64 = 20.0;
/// A curved function gets this share of its bends as noise. They are what tells its effects from those of its arguments.
pub const BENDS_AS_NOISE: f64 = 0.25;
/// A computed column is given this much noise, so that it cannot pass for its arguments.
pub const FORMULA_NOISE: f64 = 0.2;
/// Where a family misfits, the variance of a correlation with its residual grows by this times the share that
/// misfits. That is for the most doubting straightening: the first has no such doubt.
pub const MISFIT_DOUBT: f64 = 0.02;

// Scores of sets

/// The degrees of freedom of BGe's prior, beyond a set's coordinates. The second, for half of the searches, expects
/// weaker effects. With the first alone, pairs that are adjacent at 0.5 are truly so in 0.6 of cases.
pub const EXTRA_DEGREES: [f64; 2] = [4.0, 12.0];
/// The equivalent sample size of BDeu, where it is pooled with sparse qNML.
pub const PRIOR_ROWS: f64 = 2.0;
/// The weight of the sparse penalty against qNML's in a small table. It fades as the cells outnumber the rows:
/// the sparse penalty alone lets a district of near-deterministic variables gain from every parent it adds.
pub const SPARSE_SHARE: f64 = 0.9;
/// A table of categories is scored by sums of effects if they predict a held-out cell this much better than counts.
pub const ADDITIVE_GAIN: f64 = 0.005;
/// The same with experiments, for each row of the table. Setting a cause changes the spread of a category's noise, and
/// with rows enough a sum takes that for a hidden cause.
pub const REGIME_GAIN: f64 = 2e-8;

// Missing cells

/// Parameters and cells are redrawn this many times under each DAG.
pub const DRAWS_PER_DAG: usize = 4;
/// The last rounds of draws, in which curves and products take part.
pub const CURVED_ROUNDS: usize = 3;

// Local evidence

/// The number of neighbours that the prior expects of a variable in a large table, generously.
pub const EXPECTED_DEGREE: f64 = 8.0;
/// For sets of 3, 4 and 5: from how many of a pair's neighbours the other members are drawn. The cap keeps
/// the work per edge constant around hubs; refinement can still drop an edge that needs a larger separator.
pub const SEPARATORS_TRIED: [usize; 3] = [24, 7, 6];
/// An edge is scored with at most this many of its ends' neighbours, three at a time.
pub const NEIGHBOURS_TRIED: usize = 6;

// Hidden factors

/// A lax test for the groups that may share a factor, in standard deviations: a wrong suspicion costs only time.
pub const DEPENDENT: f64 = 2.0;
/// The most variables in such a group.
pub const LARGEST_GROUP: usize = 8;
/// In a core, no tie is weaker than such a share of the first. Closely correlated scales need the strict one to
/// part them, and items of uneven quality the lax one to join them.
pub const EVEN_TIES: [f64; 2] = [0.5, 0.3];
/// The gain in log evidence that a factor needs.
pub const FACTOR_GAIN: f64 = 5.0;
/// A variable that is tied to two of a group by so many standard deviations, and to half of it not at all, is no
/// neighbour of its latent classes.
pub const PLAINLY_TIED: f64 = 10.0;
/// Fitting a factor and searching alternate until a round gains less than this.
pub const LEAST_PROGRESS: f64 = 3.0;
/// Besides a factor's effects, so many of the variables that it concerns may move in the order.
pub const BYSTANDERS: usize = 6;

// Prior

/// The odds of an arrow are this fraction of its observed frequency. Many graphs share each adjacency,
/// so the frequency itself would make adjacencies too likely.
pub const ARROW_CAUTION: f64 = 0.2;
/// The cap on the observed odds, as in stage 1. A small table is soon nearly complete, and there the many graphs
/// of a complete class would outweigh the evidence for a missing edge.
pub const MOST_DENSITY: f64 = 0.5;
/// Hidden causes per arrow before any are seen.
pub const USUAL_HIDDEN_SHARE: f64 = 0.15;
/// That guess is worth so many hidden causes in the graphs found.
pub const PSEUDO_HIDDEN: f64 = 3.0;
/// The log odds of a bidirected edge that only fills in a clique.
pub const CLIQUE_EDGE: f64 = -1.5;
/// The number of heads grows exponentially with a district's size. The score is no likelihood, and with many
/// more terms than this a district can gain from its errors.
pub const MOST_TERMS: usize = 200;

// Search

/// The independent searches. Their number is fixed, so that threads change no result.
pub const LADDERS: usize = 8;
/// Each ladder's searches for the optimal uDAG. A wide table gets fewer, down to one: so many over its variables.
pub const RESTARTS: (usize, usize) = (4, 200);
/// The search charges this much more for an arrow than the sampler does. A DAG makes up for hidden causes
/// with weak extra arrows, and those get in the sampler's way.
pub const SURCHARGE: f64 = 4.0;
/// A variable's candidate parents, unless it has over half as many neighbours.
pub const USUAL_CANDIDATES: usize = 32;
/// Those of a ladder's two chains.
pub const TEMPERATURES: [f64; 2] = [1.0, 1.5];
/// Their steps around each variable in a sweep. The hot chain only has to find other modes, and its steps cost more.
pub const STEPS: [usize; 2] = [4, 2];
/// An estimated log ratio counts for at most this.
pub const ESTIMATE_TRUST: f64 = 4.0;
/// A small table gets more sweeps: at least this many over its number of variables.
pub const LEAST_WORK: usize = 30_000;
/// Chains that differ on a larger share of the marks have not converged.
pub const TOLERANCE: f64 = 0.08;
/// Twice the sweeps halve a disagreement that is noise. If this share of it is left, the ladders sit in modes
/// that do not mix, and more sweeps would not help.
pub const STUCK: f64 = 0.8;

// Selection

/// If the rows may be selected: the chance that this is by no variable, by one, and so on.
pub const SELECTING_CAUSES: [f64; 5] = [0.2; 5];
/// The spread of the correlation that selection leaves between two variables, over the product of theirs with its causes.
pub const FAINT: f64 = 0.25;
/// The log odds of selection if the user has said nothing.
pub const UNSAID_SELECTION: f64 = -3.0;

// Pooling

/// The weight of the lemmas on small sets.
pub const LOCAL_WEIGHT: f64 = 0.05;
/// That of the lemmas on the optimal uDAGs. The samples have the rest.
pub const GLOBAL_WEIGHT: f64 = 0.05;
/// So many of the ladders start their hot chain from the graph that the lemmas give.
pub const LEMMA_STARTS: usize = 8;
/// The searches ask of a factor from 1 less this to 1 more than this times the usual gain.
pub const FACTOR_DOUBT: f64 = 1.0;

/// A mark that rests on experiments is shown from this probability. It would pay from 0.75, as a wrong mark costs four
/// times what a circle does, but the prior and a few rows of noise often reach 0.8.
pub const DECIDED: f64 = 0.85;
/// Contexts tell no directions if, on average, each acts on more than so many variables and this share of all.
pub const BROAD_ACTIONS: f64 = 3.0;
pub const BROAD_SHARE: f64 = 0.25;
/// The spread of the correlation that a weak hidden cause leaves between two families.
pub const WEAK_CORRELATION: f64 = 0.2;
/// Under an arrow, this share of what that account gains beyond certainty is not counted.
pub const ROUGHNESS: f64 = 0.25;
/// The edges that a first graph is expected to lack, for each variable.
pub const MISSED_EDGES: f64 = 0.05;
