//! Choosing a regression's curves and products, one at a time (after Friedman's MARS, 1991).

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use super::frame::Frame;
use super::term::{Factor, Product};
use crate::data::Variable;
use crate::stats::least_squares::Vector;

/// The terms that may be added, and the rows that each needs.
const MOST_TERMS: usize = 40;
pub(super) const ROWS_EACH: usize = 10;
const MOST_FACTORS: usize = 3;
/// Only so many of the first lines take part in products, and so many offers are held at once.
const MOST_PARTNERS: usize = 24;
const MOST_OFFERS: usize = 200;
/// What is left of an offer, or of the outcome, is rounding below this share of its squares.
const ROUNDING: f64 = 1e-9;
/// Curves are straight beyond this share of the rows at either end, so that no few rows decide their slope.
const TAIL: f64 = 0.01;

/// A term that earns this chi-square is worth keeping in doubt, though chance often gives as much to one of many.
const LEAST_WORTH: f64 = 4.0;

struct Offer {
    product: Product,
    /// What the chosen terms leave of it.
    rest: Vector,
    floor: f64,
    worth: f64,
}

struct Selection<'a> {
    frame: &'a Frame<'a>,
    /// The roots of the rows' weights, by which every column is multiplied.
    roots: Vector,
    /// Orthonormal columns that span a constant and the chosen terms.
    basis: DMatrix<f64>,
    residual: Vector,
    offers: Vec<Offer>,
}

/// The terms beyond `start` that help to predict the outcome from the frame's given variables, each with the chi-square
/// that it earned in its turn. They are chosen on at most `most_rows`.
pub(super) fn select(
    frame: &Frame,
    outcome: &Vector,
    weights: Option<&Vector>,
    start: &[Factor],
    most_rows: usize,
) -> Vec<(Product, f64)> {
    let rows = (0..frame.rows()).step_by(frame.rows().div_ceil(most_rows)).collect_vec();
    let frame = &frame.select(&rows);
    let roots =
        weights.map_or_else(|| Vector::repeat(rows.len(), 1.0), |all| all.select_rows(&rows).map(f64::sqrt));
    let residual = outcome.select_rows(&rows).component_mul(&roots);
    let mut search =
        Selection { frame, basis: DMatrix::zeros(rows.len(), 0), roots, residual, offers: Vec::new() };
    let mut chosen = Vec::new();
    search.take_each(vec![Vec::new()]);
    let floor = ROUNDING.powi(2) * search.residual.norm_squared();
    search.take_each(alone(start));

    let lines = frame.lines();
    let partners = &lines[..lines.len().min(MOST_PARTNERS)];
    let singles = lines.iter().cloned().chain(
        frame
            .given
            .iter()
            .flat_map(|(own, cells)| [bends(own, cells, &[1, 2, 4]), piles(own, cells)].concat()),
    );
    let pairs = partners
        .iter()
        .enumerate()
        .flat_map(|(at, line)| products(std::slice::from_ref(line), &partners[..at]));
    search.offer(singles.map(|factor| vec![factor]).chain(pairs).collect());
    for _ in 0..MOST_TERMS.min(rows.len() / ROWS_EACH) {
        let is_left = search.residual.norm_squared() > floor;
        let Some(best) = search.best().filter(|best| is_left && best.worth > LEAST_WORTH) else { break };
        search.take(&best.rest);
        search.offer(products(&best.product, partners).chain(halves(&best.product)).collect());
        chosen.push((best.product, best.worth));
    }
    chosen
}

/// Each factor as a product of its own.
pub(super) fn alone(factors: &[Factor]) -> Vec<Product> {
    factors.iter().map(|factor| vec![factor.clone()]).collect()
}

/// A number's bend over each of so many equal shares of its rows, for each of these counts.
pub(super) fn bends(variable: &Variable, cells: &Vector, counts: &[u32]) -> Vec<Factor> {
    if !variable.is_continuous() {
        return Vec::new();
    }
    let sorted = cells.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let knot =
        |share: f64| sorted[(share.clamp(TAIL, 1.0 - TAIL) * (sorted.len() - 1) as f64).round() as usize];
    let pieces = counts.iter().flat_map(|&pieces| {
        (0..pieces).map(move |nth| [nth, nth + 1].map(|end| f64::from(end) / f64::from(pieces)))
    });
    pieces.map(|ends| Factor::Bend { variable: variable.name.clone(), bend: ends.map(knot) }).collect()
}

/// Each end of a number's range at which rows pile up. None at all often acts unlike a little.
fn piles(variable: &Variable, cells: &Vector) -> Vec<Factor> {
    let is_pile = |end: &f64| {
        cells.iter().filter(|cell| *cell == end).count() as f64 > (2.0 * TAIL * cells.len() as f64).max(4.0)
    };
    let ends = [cells.min(), cells.max()].into_iter().filter(|end| variable.is_continuous() && is_pile(end));
    ends.map(|at| Factor::Point { variable: variable.name.clone(), at }).collect()
}

/// The product times each partner of another variable.
fn products<'a>(product: &'a [Factor], partners: &'a [Factor]) -> impl Iterator<Item = Product> + 'a {
    let is_new = move |partner: &&Factor| {
        product.len() < MOST_FACTORS && product.iter().all(|factor| factor.variable() != partner.variable())
    };
    partners.iter().filter(is_new).map(move |partner| [product, std::slice::from_ref(partner)].concat())
}

/// The product with its bend confined to either half.
fn halves(product: &[Factor]) -> Vec<Product> {
    let [Factor::Bend { variable, bend: [from, to] }, rest @ ..] = product else { return Vec::new() };
    let half = |bend| [&[Factor::Bend { variable: variable.clone(), bend }], rest].concat();
    [[*from, from.midpoint(*to)], [from.midpoint(*to), *to]].map(half).into()
}

impl Selection<'_> {
    fn offers_of(&self, products: Vec<Product>) -> Vec<Offer> {
        let cells = products
            .iter()
            .flat_map(|product| Vec::from(self.frame.evaluate(product).component_mul(&self.roots).data));
        let whole = DMatrix::from_vec(self.roots.len(), products.len(), cells.collect());
        let rests = &whole - &self.basis * (self.basis.transpose() * &whole);
        let offer = |(at, product)| Offer {
            product,
            rest: rests.column(at).into(),
            floor: ROUNDING * whole.column(at).norm_squared(),
            worth: 0.0,
        };
        products.into_iter().enumerate().map(offer).collect()
    }

    fn offer(&mut self, products: Vec<Product>) {
        let offers = self.offers_of(products);
        self.offers.extend(offers);
    }

    fn take_each(&mut self, products: Vec<Product>) {
        self.offer(products);
        while let Some(offer) = self.offers.pop() {
            if offer.rest.norm_squared() > offer.floor {
                self.take(&offer.rest);
            }
        }
    }

    fn take(&mut self, rest: &Vector) {
        let unit = rest.normalize();
        for column in self.offers.iter_mut().map(|offer| &mut offer.rest).chain([&mut self.residual]) {
            column.axpy(-unit.dot(column), &unit, 1.0);
        }
        self.basis.extend([unit]);
    }

    /// An offer's worth is its score statistic, with even noise or with the rows' own, whichever gives less.
    fn best(&mut self) -> Option<Offer> {
        let variance =
            self.residual.norm_squared() / (self.residual.len() - self.basis.ncols()).max(1) as f64;
        for offer in &mut self.offers {
            let (mut score, mut uneven, mut squares) = (0.0, 0.0, 0.0);
            for (x, e) in izip!(offer.rest.as_slice(), self.residual.as_slice()) {
                (score, uneven, squares) = (score + x * e, uneven + (x * e) * (x * e), squares + x * x);
            }
            offer.worth = if squares > offer.floor {
                score * score / f64::max(uneven, squares * variance)
            } else {
                f64::NAN
            };
        }
        self.offers.retain(|offer| offer.worth.is_finite());
        self.offers.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        self.offers.truncate(MOST_OFFERS);
        (!self.offers.is_empty()).then(|| self.offers.remove(0))
    }
}
