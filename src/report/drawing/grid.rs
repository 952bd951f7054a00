//! A layout for large graphs, where layers would be very wide and their edges would run in bundles.
//!
//! Each node takes a cell of a grid, in a row below its causes, and edges are nearly straight. Annealing makes
//! the edges short, and then moves the nodes out of their way.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::detours;
use super::geometry::{Placement, Point, Rectangle};
use super::layout::Part;

/// The cells for each node.
const SPARSENESS: f64 = 5.0;
/// The costs, in rows of an edge's length, of two nodes in cells that touch and of an edge behind a node.
const CROWDING: f64 = 3.0;
const OBSTRUCTION: f64 = 2.5;
/// The most moves of each kind, which bounds the time.
const MOVES: usize = 1_500_000;

/// A column and a row.
type Cell = [usize; 2];

struct Grid<'a> {
    part: &'a Part,
    /// The box that holds any node, and the distance between cells.
    node: Point,
    pitch: Point,
    shape: Cell,
    cells: Vec<Cell>,
    edges_at: Vec<Vec<usize>>,
    /// For each cell, its node, and the number of edges that pass through it.
    occupant: Vec<Option<usize>>,
    traffic: Vec<i32>,
    /// Whether `traffic` is kept and counts.
    avoiding: bool,
}

pub(super) fn place(part: &Part) -> Placement {
    let mut grid = Grid::new(part);
    let (nodes, mut random) = (part.sizes.len(), Xoshiro256PlusPlus::seed_from_u64(0));
    let width = grid.shape[0] as f64;
    grid.anneal((3000 * nodes).min(MOVES), [0.5 * width, 0.5], [0.5 * width, 3.0], &mut random);
    grid.avoiding = true;
    (0..part.edges.len()).for_each(|edge| _ = grid.lay(edge, 1));
    grid.anneal((600 * nodes).min(MOVES / 3), [1.5, 0.1], [5.0, 3.0], &mut random);
    let rectangle = |(&cell, &size): (&Cell, &Point)| Rectangle { centre: grid.centre(cell), size };
    let nodes = grid.cells.iter().zip(&part.sizes).map(rectangle).collect_vec();
    Placement { routes: detours::routes(part, &nodes), nodes }
}

impl<'a> Grid<'a> {
    fn new(part: &'a Part) -> Self {
        let nodes = part.sizes.len();
        let node = part.sizes.iter().fold(Point::zeros(), |largest, size| largest.sup(size));
        let pitch = node + Point::new(32.0, 34.0);
        let mut edges_at = vec![Vec::new(); nodes];
        for (i, edge) in part.edges.iter().enumerate() {
            edge.nodes.iter().for_each(|&v| edges_at[v].push(i));
        }
        // Rows are filled in causal order, each node as high as its causes allow.
        let columns = (1.45 * SPARSENESS * nodes as f64 * pitch.y / pitch.x).sqrt().ceil() as usize;
        let (mut cells, mut filled) = (vec![[0, 0]; nodes], vec![0; 2 * nodes]);
        for &v in &part.order {
            let causes =
                edges_at[v].iter().map(|&i| &part.edges[i]).filter(|edge| edge.points && edge.nodes[1] == v);
            let highest = causes.map(|edge| cells[edge.nodes[0]][1] + 1).max().unwrap_or(0);
            let row = (highest..).find(|&row| filled[row] < columns).unwrap_or(highest);
            cells[v] = [filled[row], row];
            filled[row] += 1;
        }
        let used = filled.iter().take_while(|&&count| count > 0).count();
        let rows = ((SPARSENESS * nodes as f64) as usize / columns).max(used);
        let mut occupant = vec![None; rows * columns];
        for (v, cell) in cells.iter_mut().enumerate() {
            cell[1] = cell[1] * rows / used;
            occupant[cell[1] * columns + cell[0]] = Some(v);
        }
        let traffic = vec![0; rows * columns];
        Self {
            part,
            node,
            pitch,
            shape: [columns, rows],
            cells,
            edges_at,
            occupant,
            traffic,
            avoiding: false,
        }
    }

    /// Odd rows are shifted by half a cell, as bricks are, which leaves more directions free.
    fn centre(&self, [column, row]: Cell) -> Point {
        Point::new(column as f64 + 0.5 * (row % 2) as f64, row as f64).component_mul(&self.pitch)
    }

    fn index(&self, [column, row]: Cell) -> usize {
        row * self.shape[0] + column
    }

    /// The temperature and the length of a move fall from the first value of each to the second.
    fn anneal(
        &mut self,
        moves: usize,
        temperature: [f64; 2],
        range: [f64; 2],
        random: &mut Xoshiro256PlusPlus,
    ) {
        for step in 0..moves {
            let now = |[first, last]: [f64; 2]| first * (last / first).powf(step as f64 / moves as f64);
            let (v, range) = (random.random_range(0..self.cells.len()), now(range) as usize);
            let (from, [highest, lowest]) = (self.cells[v], self.rows_allowed(v));
            let mut near = |at: usize, low: usize, high: usize| {
                random.random_range(at.saturating_sub(range).max(low)..=high.min(at + range))
            };
            let to = [near(from[0], 0, self.shape[0] - 1), near(from[1], highest, lowest)];
            if self.occupant[self.index(to)].is_none() {
                let change = self.shift(v, to);
                if change > -now(temperature) * random.random::<f64>().ln() {
                    self.shift(v, from);
                }
            }
        }
    }

    fn rows_allowed(&self, v: usize) -> [usize; 2] {
        let edges = self.edges_at[v].iter().map(|&i| &self.part.edges[i]).filter(|edge| edge.points);
        edges.fold([0, self.shape[1] - 1], |[highest, lowest], edge| match edge.nodes {
            [upper, lower] if lower == v => [highest.max(self.cells[upper][1] + 1), lowest],
            [_, lower] => [highest, lowest.min(self.cells[lower][1] - 1)],
        })
    }

    /// Moves a node to a free cell, and returns the change in cost.
    fn shift(&mut self, v: usize, to: Cell) -> f64 {
        let [old, new] = [self.cells[v], to].map(|cell| self.index(cell));
        let before = self.lay_all(v, -1);
        (self.occupant[old], self.occupant[new], self.cells[v]) = (None, Some(v), to);
        self.lay_all(v, 1) - before
    }

    /// Adds or removes the traffic of a node's edges, and returns the cost of the node and those edges.
    fn lay_all(&mut self, v: usize, sign: i32) -> f64 {
        let edges: f64 = (0..self.edges_at[v].len()).map(|at| self.lay(self.edges_at[v][at], sign)).sum();
        let [column, row] = self.cells[v];
        let beside = [column.wrapping_sub(1), column + 1].map(|column| [column, row]);
        let slanted = [row.wrapping_sub(1), row + 1]
            .into_iter()
            .flat_map(|other| [[(column + row % 2).wrapping_sub(1), other], [column + row % 2, other]]);
        let inside = beside
            .into_iter()
            .chain(slanted)
            .filter(|cell| cell[0] < self.shape[0] && cell[1] < self.shape[1]);
        let crowd = inside.filter(|&cell| self.occupant[self.index(cell)].is_some()).count();
        edges + CROWDING * crowd as f64 + OBSTRUCTION * f64::from(self.traffic[self.index([column, row])])
    }

    fn lay(&mut self, edge: usize, sign: i32) -> f64 {
        let [a, b] = self.part.edges[edge].nodes.map(|v| self.cells[v]);
        let (start, along) = (self.centre(a), self.centre(b) - self.centre(a));
        // Ends in cells that touch leave too little room for two marks.
        let mut cost =
            (along.norm() / self.pitch.y).max(1.5) + if along.abs() < 1.1 * self.pitch { 2.0 } else { 0.0 };
        let reach = self.node / 2.0 + Point::new(5.0, 5.0);
        for row in (a[1].min(b[1])..=a[1].max(b[1])).filter(|_| self.avoiding) {
            let origin = self.centre([0, row]) - start;
            let x_at = |y: f64| along.x * (y / along.y).clamp(0.0, 1.0);
            let (p, q) = if a[1] == b[1] {
                (0.0, along.x)
            } else {
                (x_at(origin.y - reach.y), x_at(origin.y + reach.y))
            };
            let first = ((p.min(q) - reach.x - origin.x) / self.pitch.x).ceil() as usize;
            let end = ((p.max(q) + reach.x - origin.x) / self.pitch.x + 1.0) as usize;
            for cell in (first..end.min(self.shape[0]))
                .map(|column| [column, row])
                .filter(|&cell| cell != a && cell != b)
            {
                let index = self.index(cell);
                self.traffic[index] += sign;
                cost += if self.occupant[index].is_some() { OBSTRUCTION } else { 0.0 };
            }
        }
        cost
    }
}
