//! Boolean gates with constant folding and sharing, turned into clauses only when a constraint reaches them.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// The output of a gate, or its negation. The magnitude is the SAT variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Lit(i32);

impl Lit {
    pub const TRUE: Lit = Lit(1);
    pub const FALSE: Lit = Lit(-1);

    pub fn constant(value: bool) -> Lit {
        if value { Lit::TRUE } else { Lit::FALSE }
    }

    pub fn negated_if(self, negate: bool) -> Lit {
        if negate { !self } else { self }
    }

    fn gate(self) -> usize {
        self.0.unsigned_abs() as usize
    }

    fn is_negated(self) -> bool {
        self.0 < 0
    }

    fn positive(self) -> Lit {
        Lit(self.0.abs())
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(-self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Input,
    And(Lit, Lit),
    Xor(Lit, Lit),
    Select(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

/// A growing circuit, and the clauses that the SAT solver has yet to receive.
pub(super) struct Circuit {
    gates: Vec<Gate>,
    /// The SAT variable of each gate that has clauses, and zero for the others.
    variables: Vec<i32>,
    variable_count: i32,
    shared: FxHashMap<Gate, Lit>,
    /// In DIMACS form: each clause ends with a zero.
    pending: Vec<i32>,
}

/// The value of every gate under one assignment of the inputs.
pub(super) struct Signals(Vec<bool>);

impl Signals {
    pub fn lit(&self, lit: Lit) -> bool {
        self.0[lit.gate()] != lit.is_negated()
    }

    pub fn word(&self, word: &[Lit]) -> u128 {
        word.iter().rev().fold(0, |value, &lit| value << 1 | u128::from(self.lit(lit)))
    }
}

impl Circuit {
    pub fn new() -> Circuit {
        Circuit {
            gates: vec![Gate::Input; 2],
            variables: vec![0, 1],
            variable_count: 1,
            shared: FxHashMap::default(),
            pending: vec![1, 0],
        }
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    pub fn input(&mut self) -> Lit {
        self.push(Gate::Input)
    }

    fn push(&mut self, gate: Gate) -> Lit {
        self.gates.push(gate);
        self.variables.push(0);
        Lit(self.gates.len() as i32 - 1)
    }

    fn share(&mut self, gate: Gate) -> Lit {
        if let Some(&lit) = self.shared.get(&gate) {
            return lit;
        }
        let lit = self.push(gate);
        self.shared.insert(gate, lit);
        lit
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        if a == Lit::FALSE || b == Lit::FALSE || a == !b {
            Lit::FALSE
        } else if a == Lit::TRUE || a == b {
            b
        } else if b == Lit::TRUE {
            a
        } else {
            self.share(Gate::And(a.min(b), a.max(b)))
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, lits: &[Lit]) -> Lit {
        lits.iter().rev().fold(Lit::TRUE, |all, &lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: &[Lit]) -> Lit {
        lits.iter().rev().fold(Lit::FALSE, |any, &lit| self.or(any, lit))
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.positive().min(b.positive()), a.positive().max(b.positive()));
        let plain = if a == b {
            Lit::FALSE
        } else if a == Lit::TRUE {
            !b
        } else {
            self.share(Gate::Xor(a, b))
        };
        plain.negated_if(negate)
    }

    pub fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if condition.is_negated() {
            self.select(!condition, otherwise, then)
        } else if condition == Lit::TRUE || then == otherwise {
            then
        } else if then == Lit::TRUE || then == condition {
            self.or(condition, otherwise)
        } else if then == Lit::FALSE || then == !condition {
            self.and(!condition, otherwise)
        } else if otherwise == Lit::TRUE || otherwise == !condition {
            self.or(!condition, then)
        } else if otherwise == Lit::FALSE || otherwise == condition {
            self.and(condition, then)
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else {
            self.share(Gate::Select(condition, then, otherwise))
        }
    }

    pub fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let mut lits = [a, b, c];
        lits.sort_by_key(|lit| lit.gate());
        let [a, b, c] = lits;
        match a {
            Lit::TRUE => self.or(b, c),
            Lit::FALSE => self.and(b, c),
            _ if a == b || b == c => b,
            _ if a == !b => c,
            _ if b == !c => a,
            _ if a.is_negated() => !self.share(Gate::Majority(!a, !b, !c)),
            _ => self.share(Gate::Majority(a, b, c)),
        }
    }

    /// Demands that one of `lits` be true.
    pub fn require(&mut self, lits: &[Lit]) {
        if !lits.contains(&Lit::TRUE) {
            lits.iter().for_each(|&lit| self.define(lit));
            self.clause(lits);
        }
    }

    /// Demands that `lit` be true, and gives a constant to whoever builds the same gate again.
    pub fn establish(&mut self, lit: Lit) {
        self.require(&[lit]);
        if let Some(shared) = self.shared.get_mut(&self.gates[lit.gate()]) {
            *shared = Lit::constant(!lit.is_negated());
        }
    }

    pub fn require_same(&mut self, a: Lit, b: Lit) {
        self.require(&[!a, b]);
        self.require(&[a, !b]);
    }

    /// Hands over the clauses made since the last call.
    pub fn take_clauses(&mut self) -> Vec<i32> {
        std::mem::take(&mut self.pending)
    }

    /// Runs the circuit. Inputs that no clause mentions are false; `assigned` gives the others by SAT variable.
    pub fn simulate(&self, mut assigned: impl FnMut(i32) -> bool) -> Signals {
        let mut signals = Signals(vec![false, true]);
        for (&gate, &variable) in self.gates.iter().zip(&self.variables).skip(2) {
            let at = |lit| signals.lit(lit);
            let value = match gate {
                Gate::Input => variable != 0 && assigned(variable),
                Gate::And(a, b) => at(a) && at(b),
                Gate::Xor(a, b) => at(a) != at(b),
                Gate::Select(condition, a, b) => at(if at(condition) { a } else { b }),
                Gate::Majority(a, b, c) => at(if at(a) == at(b) { a } else { c }),
            };
            signals.0.push(value);
        }
        signals
    }

    fn clause(&mut self, lits: &[Lit]) {
        self.pending.extend(lits.iter().map(|lit| self.variables[lit.gate()] * lit.0.signum()));
        self.pending.push(0);
    }

    /// Writes the clauses of `root` and of every gate below it that has none yet.
    fn define(&mut self, root: Lit) {
        let mut stack = vec![root.positive()];
        while let Some(&out) = stack.last() {
            let gate = self.gates[out.gate()];
            let operands = match gate {
                Gate::Input => [Lit::TRUE; 3],
                Gate::And(a, b) | Gate::Xor(a, b) => [a, b, b],
                Gate::Select(a, b, c) | Gate::Majority(a, b, c) => [a, b, c],
            };
            if let Some(operand) = operands.iter().find(|lit| self.variables[lit.gate()] == 0) {
                stack.push(operand.positive());
                continue;
            }
            stack.pop();
            if self.variables[out.gate()] == 0 {
                self.variable_count += 1;
                self.variables[out.gate()] = self.variable_count;
                self.write_gate(out, gate);
            }
        }
    }

    fn write_gate(&mut self, out: Lit, gate: Gate) {
        // Every gate but AND is self-dual in some operands: half its clauses mirror the others.
        for mirrored in [false, true] {
            let side = |lit: Lit| lit.negated_if(mirrored);
            match gate {
                Gate::Input => {}
                Gate::And(a, b) if mirrored => self.clause(&[out, !a, !b]),
                Gate::And(a, b) => {
                    self.clause(&[!out, a]);
                    self.clause(&[!out, b]);
                }
                Gate::Xor(a, b) => {
                    self.clause(&[!out, side(a), side(b)]);
                    self.clause(&[out, side(a), side(!b)]);
                }
                Gate::Select(condition, a, b) => {
                    self.clause(&[side(out), !condition, side(!a)]);
                    self.clause(&[side(out), condition, side(!b)]);
                }
                Gate::Majority(a, b, c) => {
                    for (x, y) in [(a, b), (a, c), (b, c)] {
                        self.clause(&[side(out), side(!x), side(!y)]);
                    }
                }
            }
        }
    }
}
