//! A small dense simplex method. It is approximate: its answers are only suggestions, which the caller verifies.

const TOLERANCE: f64 = 1e-10;

/// The point of a box that leaves the most slack in every row, and the weights of the rows that stop it from doing better.
pub(super) struct Optimum {
    pub point: Vec<f64>,
    pub weights: Vec<f64>,
    pub pivots: u64,
}

/// Minimises `t` subject to `rows[i] · x + offsets[i] ≤ t` over a box.
///
/// The unknowns are the columns `x`, then a slack for each row, then `t`. Each line of the table gives a basic unknown's change
/// for a change of the others; the first line is always that of `t`.
struct Tableau {
    lines: Vec<Vec<f64>>,
    basic: Vec<usize>,
    free: Vec<usize>,
    values: Vec<f64>,
    bounds: Vec<(f64, f64)>,
}

/// Solves the problem for the box [−1, 1] in each column. There must be at least one row.
pub(super) fn minimise_violation(rows: &[Vec<f64>], offsets: &[f64]) -> Optimum {
    let columns = rows[0].len();
    let mut tableau = Tableau::new(rows, offsets);
    let mut pivots = 0;
    while pivots < 4 * (rows.len() + columns) as u64
        && let Some(entering) = tableau.entering()
    {
        tableau.advance(entering);
        pivots += 1;
    }
    let mut weights = vec![0.0; rows.len()];
    for (&unknown, &cost) in tableau.free.iter().zip(&tableau.lines[0]) {
        if unknown >= columns {
            weights[unknown - columns] = cost.max(0.0);
        }
    }
    tableau.values.truncate(columns);
    Optimum { point: tableau.values, weights, pivots }
}

impl Tableau {
    /// Starts at the centre of the box, with the least `t` that holds there.
    fn new(rows: &[Vec<f64>], offsets: &[f64]) -> Tableau {
        let columns = rows[0].len();
        let objective = columns + rows.len();
        let worst = (0..rows.len()).max_by(|&a, &b| offsets[a].total_cmp(&offsets[b])).unwrap_or(0);
        let slacks = offsets.iter().map(|offset| offsets[worst] - offset);
        let mut tableau = Tableau {
            lines: rows.iter().map(|row| row.iter().map(|a| -a).chain([1.0]).collect()).collect(),
            basic: (columns..objective).collect(),
            free: (0..columns).chain([objective]).collect(),
            values: std::iter::repeat_n(0.0, columns)
                .chain(slacks)
                .chain([offsets[worst]])
                .collect(),
            bounds: vec![(-1.0, 1.0); columns],
        };
        tableau.bounds.resize(objective, (0.0, f64::INFINITY));
        tableau.pivot(worst, columns);
        tableau.lines.swap(0, worst);
        tableau.basic.swap(0, worst);
        tableau
    }

    /// The free unknown that lowers `t` fastest.
    fn entering(&self) -> Option<usize> {
        let gain = |column: usize| {
            let (cost, unknown) = (self.lines[0][column], self.free[column]);
            let (low, high) = self.bounds[unknown];
            let can_move =
                if cost > 0.0 { self.values[unknown] > low } else { self.values[unknown] < high };
            if can_move { cost.abs() } else { 0.0 }
        };
        (0..self.free.len())
            .filter(|&column| gain(column) > TOLERANCE)
            .max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
    }

    /// Moves a free unknown until it or a basic one meets a bound.
    fn advance(&mut self, column: usize) {
        let direction = -self.lines[0][column].signum();
        let end = |unknown: usize, rate: f64| {
            if rate > 0.0 { self.bounds[unknown].1 } else { self.bounds[unknown].0 }
        };
        let room = |unknown: usize, rate: f64| {
            ((end(unknown, rate) - self.values[unknown]) / rate).max(0.0)
        };
        let entering = self.free[column];
        let (mut step, mut blocked, mut leaving) =
            (room(entering, direction), (entering, end(entering, direction)), None);
        for (index, (line, &unknown)) in self.lines.iter().zip(&self.basic).enumerate().skip(1) {
            let rate = line[column] * direction;
            if rate.abs() > TOLERANCE && room(unknown, rate) < step {
                (step, blocked, leaving) =
                    (room(unknown, rate), (unknown, end(unknown, rate)), Some(index));
            }
        }
        self.values[entering] += direction * step;
        for (line, &unknown) in self.lines.iter().zip(&self.basic) {
            self.values[unknown] += line[column] * direction * step;
        }
        self.values[blocked.0] = blocked.1;
        if let Some(line) = leaving {
            self.pivot(line, column);
        }
    }

    fn pivot(&mut self, line: usize, column: usize) {
        let mut solved = std::mem::take(&mut self.lines[line]);
        let inverse = 1.0 / solved[column];
        solved.iter_mut().for_each(|entry| *entry *= -inverse);
        solved[column] = inverse;
        for other in self.lines.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[column]);
            if factor != 0.0 {
                other.iter_mut().zip(&solved).for_each(|(entry, term)| *entry += factor * term);
            }
        }
        self.lines[line] = solved;
        std::mem::swap(&mut self.basic[line], &mut self.free[column]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_point_with_most_slack() {
        // x ≥ 0.1, y ≥ 0.1 and x + y ≤ 0.5 all have slack 0.1 at (0.2, 0.2).
        let rows = [vec![-1.0, 0.0], vec![0.0, -1.0], vec![1.0, 1.0]];
        let optimum = minimise_violation(&rows, &[0.1, 0.1, -0.5]);
        assert!(optimum.point.iter().all(|x| (x - 0.2).abs() < 1e-9), "{:?}", optimum.point);
        assert!(optimum.weights.iter().all(|weight| (weight - 1.0 / 3.0).abs() < 1e-9));
    }
}
