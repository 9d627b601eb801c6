//! The rule on an input that a witness breaks, such as "`rate` must not be 0".
//!
//! It is found by experiment: the witness is run with other values. A rule is given only if the
//! operation passes on its one side and fails on the other, whatever else is varied. That is
//! evidence that callers must keep it, and no proof that keeping it is enough.

mod probe;

use floatproof_float::{Float, Rounding};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Check, ORDINARY_MAGNITUDES};
use floatproof_report::{Precondition, Witness, listed};

use probe::Outcome::{self, Fails, Passes};
use probe::Prober;

/// The values at which a variable is tried, to find one that passes.
const TRIED: [f64; 7] = [1.0, 0.5, 0.0, -1.0, 2.0, 100.0, -100.0];

/// The simple rule that a witness of a check breaks, if there is one.
pub(crate) fn precondition(
    interpreter: &Interpreter<'_>,
    check: Check,
    witness: &Witness,
) -> Option<Precondition> {
    let prober = Prober::new(interpreter, check, witness)?;
    let mut experiment = Experiment { values: prober.values.clone(), prober };
    let essential = experiment.generalise()?;
    let (first, text) = experiment.rule(&essential)?;
    Some(Precondition::new(experiment.prober.variables[first].function.clone(), text))
}

/// Two neighbouring values of a variable.
#[derive(Clone, Copy)]
struct Boundary {
    passing: f64,
    failing: f64,
}

struct Experiment<'a> {
    prober: Prober<'a>,
    /// Values with which the operation fails.
    values: Vec<f64>,
}

impl Experiment<'_> {
    fn with(&self, changes: &[(usize, f64)]) -> Option<Outcome> {
        let mut values = self.values.clone();
        for &(at, value) in changes {
            values[at] = self.prober.variables[at].fitted(value);
        }
        self.prober.outcome(&values)
    }

    fn name(&self, at: usize) -> String {
        format!("`{}`", self.prober.variables[at].name)
    }

    /// A small step for a variable.
    fn step(&self, at: usize) -> f64 {
        let is_float = self.prober.variables[at].format.is_some();
        if is_float { self.values[at].abs().max(1.0) / 64.0 } else { 1.0 }
    }

    /// Shrinking leaves zeros and ones that may hide the cause, as in `1 / (a * b)`. So each
    /// variable gets an unremarkable value if it still fails then. Returns the others.
    fn generalise(&mut self) -> Option<Vec<usize>> {
        let mut essential = Vec::new();
        for at in 0..self.values.len() {
            let other = self.prober.variables[at].fitted(1.6 + 0.37 * at as f64);
            match self.with(&[(at, other)])? {
                Fails if other != self.values[at] => self.values[at] = other,
                _ => essential.push(at),
            }
        }
        Some(essential)
    }

    /// A rule, and a variable that it names.
    fn rule(&self, essential: &[usize]) -> Option<(usize, String)> {
        let mut isolated = Vec::new();
        for &at in essential {
            let beside = |sign: f64| self.values[at] + sign * self.step(at);
            let is_other = |value| self.prober.variables[at].fitted(value) != self.values[at];
            let sides = [1.0, -1.0].map(beside).into_iter().filter(|&it| is_other(it));
            let outcomes: Vec<Outcome> =
                sides.map(|it| self.with(&[(at, it)])).collect::<Option<_>>()?;
            if outcomes.contains(&Passes) && !outcomes.contains(&Fails) {
                isolated.push(at);
            }
        }
        if let Some(&first) = isolated.first() {
            return Some((first, self.point_rule(&isolated)?));
        }
        let others = (0..self.values.len()).filter(|at| !essential.contains(at));
        essential.iter().copied().chain(others).find_map(|at| Some((at, self.range_rule(at)?)))
    }

    /// The rule for a failure that any change of one of these variables removes.
    fn point_rule(&self, isolated: &[usize]) -> Option<String> {
        let names = Vec::from_iter(isolated.iter().map(|&at| self.name(at)));
        let &[a, b, ..] = isolated else {
            let (at, value) = (isolated[0], self.values[isolated[0]]);
            let is_alone = self.others_that_matter(at, &[(value, Passes)])?.is_empty();
            let text = self.prober.variables[at].text(value);
            return is_alone.then(|| format!("{} must not be {text}", names[0]));
        };
        let (x, y, step) = (self.values[a], self.values[b], self.step(a).max(self.step(b)));
        let fails_along =
            |sign: f64| Some(self.with(&[(a, x + step), (b, y + sign * step)])? == Fails);
        match (isolated.len(), fails_along(1.0)?, fails_along(-1.0)?) {
            (2, true, false) if x == y => {
                Some(format!("{} must differ from {}", names[0], names[1]))
            }
            (2, false, true) if x == -y => {
                Some(format!("{} + {} must not be 0", names[0], names[1]))
            }
            (count, false, false) if isolated.iter().all(|&at| self.values[at] == 0.0) => {
                let all = if count == 2 { "both" } else { "all" };
                Some(format!("{} must not {all} be 0", listed(&names)))
            }
            _ => None,
        }
    }

    /// The rule for a variable that fails everywhere beyond one limit, or beyond two.
    fn range_rule(&self, at: usize) -> Option<String> {
        let (variable, own) = (&self.prober.variables[at], self.values[at]);
        let tried =
            TRIED.into_iter().chain(self.values.iter().copied()).map(|it| variable.fitted(it));
        let passing =
            tried.filter(|&it| it != own).find(|&it| self.with(&[(at, it)]) == Some(Passes))?;
        let far = if variable.format.is_some() { *ORDINARY_MAGNITUDES.end() } else { 100.0 };
        let mut limits = Vec::new();
        for sign in [-1.0, 1.0] {
            let is_own_side = (own - passing) * sign > 0.0;
            let end = variable.fitted(sign * far.max(own.abs()));
            let failing = match (self.with(&[(at, end)])?, is_own_side) {
                (Passes, true) => return None,
                (_, true) => own,
                (Fails, false) if (end - passing) * sign > 0.0 => end,
                _ => continue,
            };
            let limit = self.limit(at, self.boundary(at, Boundary { passing, failing })?);
            limits.extend(if is_own_side { Some(limit?) } else { limit });
        }
        let rule = match limits.join(" and ").as_str() {
            "at least 0" => "not be negative".to_owned(),
            "greater than 0" => "be positive".to_owned(),
            "at least 0 and at most 0" => "be 0".to_owned(),
            limits => format!("be {limits}"),
        };
        Some(format!("{} must {rule}", self.name(at)))
    }

    /// Narrows a pair down to neighbours. Limits are mostly plain numbers or other variables.
    fn boundary(&self, at: usize, mut pair: Boundary) -> Option<Boundary> {
        let variable = &self.prober.variables[at];
        let mut likely = [0.0, 1.0, -1.0].into_iter().chain(self.values.iter().copied());
        let mut guesses = Vec::new();
        loop {
            let (low, high) = (pair.passing.min(pair.failing), pair.passing.max(pair.failing));
            let middle = self.halfway(at, low, high);
            if middle <= low || middle >= high {
                return Some(pair);
            }
            let next = loop {
                match guesses.pop() {
                    Some(guess) if low < guess && guess < high => break guess,
                    Some(_) => {}
                    None => match likely.next().map(|it| variable.fitted(it)) {
                        Some(it) => {
                            guesses = vec![self.beside(at, it, 1), self.beside(at, it, -1), it]
                        }
                        None => break middle,
                    },
                }
            };
            *(if self.with(&[(at, next)])? == Fails {
                &mut pair.failing
            } else {
                &mut pair.passing
            }) = next;
        }
    }

    /// The position of a value among those of a variable. Tiny floats are left out, since they fail
    /// and pass for reasons of their own.
    fn position(&self, at: usize, value: f64) -> i128 {
        let Some(format) = self.prober.variables[at].format else { return value as i128 };
        let magnitude = |it: f64| {
            Float::from_f64(it).convert(format, Rounding::NearestEven).0.magnitude() as i128
        };
        let size = (magnitude(value) - magnitude(*ORDINARY_MAGNITUDES.start()) + 1).max(0);
        if value < 0.0 { -size } else { size }
    }

    /// The reverse of [`Experiment::position`].
    fn value_at(&self, at: usize, position: i128) -> f64 {
        let format = self.prober.variables[at].format.filter(|_| position != 0);
        format.map_or(position as f64, |format| {
            let least = Float::from_f64(*ORDINARY_MAGNITUDES.start())
                .convert(format, Rounding::NearestEven)
                .0;
            let bits = least.magnitude() + position.unsigned_abs() - 1;
            Float::from_bits(format, bits).with_sign(position < 0).to_f64()
        })
    }

    fn beside(&self, at: usize, value: f64, steps: i128) -> f64 {
        self.value_at(at, self.position(at, value) + steps)
    }

    fn halfway(&self, at: usize, low: f64, high: f64) -> f64 {
        self.value_at(at, self.position(at, low).midpoint(self.position(at, high)))
    }

    /// A boundary in words, if it stays where it is or follows one other variable.
    fn limit(&self, at: usize, Boundary { passing, failing }: Boundary) -> Option<String> {
        let variable = &self.prober.variables[at];
        let (is_inclusive, limit) = match self
            .others_that_matter(at, &[(passing, Fails), (failing, Passes)])?[..]
        {
            [] => {
                let texts = [passing, failing].map(|it| (it == passing, variable.text(it)));
                texts.into_iter().min_by_key(|(_, text)| text.len())?
            }
            [other] if [passing, failing].contains(&self.values[other]) => {
                let (is_inclusive, moved) = (self.values[other] == passing, self.varied(other));
                let outcome = self.with(&[(at, moved), (other, moved)])?;
                ((outcome == Passes) == is_inclusive).then(|| (is_inclusive, self.name(other)))?
            }
            _ => return None,
        };
        let relation = match (passing < failing, is_inclusive) {
            (true, true) => "at most",
            (true, false) => "less than",
            (false, true) => "at least",
            (false, false) => "greater than",
        };
        Some(format!("{relation} {limit}"))
    }

    fn varied(&self, at: usize) -> f64 {
        self.values[at] + 13.0 * self.step(at)
    }

    /// The other variables whose change gives one of these values of a variable the wrong outcome.
    fn others_that_matter(&self, at: usize, wrong: &[(f64, Outcome)]) -> Option<Vec<usize>> {
        let mut found = Vec::new();
        for other in (0..self.values.len()).filter(|&other| other != at) {
            for &(value, outcome) in wrong {
                if self.with(&[(at, value), (other, self.varied(other))])? == outcome {
                    found.push(other);
                    break;
                }
            }
        }
        Some(found)
    }
}
