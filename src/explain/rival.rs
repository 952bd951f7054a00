//! The best graph in which a mark is false, in words.

use itertools::Itertools;

use super::lookup::Explainer;
use super::notes::Remark;
use super::steps::End;
use crate::discover::{Kind, Rival, Sample};
use crate::graph::Mark;
use crate::words::{grouped, short_list};

/// The edges that are named for each kind of change.
const MOST_EDGES: usize = 4;
/// Log odds within this are about even.
const EVEN: f64 = 0.5;

impl Explainer<'_> {
    /// How the rival differs and how much worse it is, and then where.
    pub(super) fn rival(&self, (at, other, mark): End) -> Vec<Remark<'_>> {
        let (kind, verb) = match mark {
            Mark::Tail => (Kind::Cause, "does not cause"),
            Mark::Arrow => (Kind::NotCause, "causes"),
            Mark::Circle => return Vec::new(),
        };
        let Some(rival) = self.statement(kind, at, other).and_then(|statement| statement.rival.as_ref())
        else {
            return Vec::new();
        };
        let change = self.changes(rival);
        let contrary = format!("{} {verb} {}", self.names[at], self.names[other]);
        // A rival that is no worse makes up for it elsewhere, so its worst place is no reason for the mark.
        let tell =
            rival.tell.as_ref().filter(|_| rival.log_odds >= EVEN).map(|tell| match tell.dependence > 0.0 {
                true => Remark::RivalSeparates(tell, times(tell.dependence)),
                false => Remark::RivalJoins(tell, times(-tell.dependence)),
            });
        [Remark::Rival { contrary, change, verdict: verdict(rival.log_odds) }]
            .into_iter()
            .chain(tell)
            .collect()
    }

    /// As in "reverses A -> B; drops B <-> C; adds A -> C".
    fn changes(&self, Rival { adds, drops, .. }: &Rival) -> String {
        let spelt = |pairs: &[(usize, usize)], symbol: &str| {
            pairs.iter().map(|&(a, b)| format!("{} {symbol} {}", self.names[a], self.names[b])).collect_vec()
        };
        let split = |own: &Sample, other: &Sample| {
            let (reversed, rest): (Vec<_>, Vec<_>) =
                own.directed.iter().partition(|&&(a, b)| other.directed.contains(&(b, a)));
            (spelt(&reversed, "->"), [spelt(&rest, "->"), spelt(&own.bidirected, "<->")].concat())
        };
        let ((reversed, dropped), (_, added)) = (split(drops, adds), split(adds, drops));
        let parts = [("reverses", reversed), ("drops", dropped), ("adds", added)];
        let parts = parts.iter().filter(|part| !part.1.is_empty());
        parts.map(|(verb, edges)| format!("{verb} {}", short_list(edges, MOST_EDGES))).join("; ")
    }
}

fn verdict(log_odds: f64) -> String {
    match log_odds {
        _ if log_odds < -EVEN => {
            "By itself it is the more probable, so the mark rests on other graphs".into()
        }
        ..EVEN => "It is about as probable".into(),
        _ => format!("It is {} times less probable", times(log_odds)),
    }
}

/// A factor from its natural logarithm, to two digits: "3.4", "1,200" or "10^25".
fn times(log: f64) -> String {
    match log.exp() {
        factor @ ..9.95 => format!("{factor:.1}"),
        factor @ ..1e6 => {
            let unit = 10f64.powf(factor.log10().floor() - 1.0).max(1.0);
            grouped(((factor / unit).round() * unit) as u64)
        }
        _ => format!("10^{:.0}", log / std::f64::consts::LN_10),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_factor_keeps_two_digits() {
        let shown = [3.44f64, 9.97, 1234.0, 2e25].map(|factor| super::times(factor.ln()));
        assert_eq!(shown, ["3.4", "10", "1,200", "10^25"]);
    }
}
