//! Turns a query into a smaller problem of its own, and that problem's models back into the query's.

mod definitions;
mod rewrite;

use rustc_hash::{FxHashMap, FxHashSet};

use self::definitions::Definition;
use self::rewrite::Rewriter;
use crate::answer::Reason;
use crate::limits::Meter;
use crate::model::Model;
use crate::problem::{Problem, conjuncts};
use crate::term::{Class, Op, Operands, Term, Terms};
use crate::value::{Sort, Value};

/// A replacement can uncover further definitions, but seldom for long.
const MAX_ROUNDS: usize = 8;
/// The steps that it takes to copy and rewrite one term.
const STEPS_PER_TERM: u64 = 25;

/// A problem that is satisfiable exactly if the query is.
pub(crate) struct Simplified {
    pub problem: Problem,
    stages: Vec<Stage>,
}

/// How the variables before one round follow from those after it.
struct Stage {
    terms: Terms,
    variables: Vec<Term>,
    images: Vec<Term>,
    /// Each variable of the next problem, with the same variable in `terms`.
    survivors: Vec<(Term, Term)>,
}

impl Simplified {
    /// Copies the query, and simplifies it if `rewrite` is set.
    pub fn new(
        terms: &Terms,
        assertions: &[Term],
        rewrite: bool,
        meter: &mut Meter,
    ) -> Result<Simplified, Reason> {
        let mut variables = terms.reachable(assertions);
        meter.reserve(variables.len())?;
        variables.retain(|&term| terms.is_variable(term));
        let mut stages = Vec::new();
        let first = Substitution::new(terms, FxHashMap::default(), rewrite);
        let (mut problem, _) = first.run(assertions, variables, &mut stages);
        while rewrite && stages.len() < MAX_ROUNDS {
            let definitions = definitions::find(&problem);
            if definitions.is_empty() {
                break;
            }
            meter.reserve(problem.terms.len())?;
            let replaced;
            (problem, replaced) = Substitution::new(&problem.terms, definitions, true).run(
                &problem.assertions,
                problem.variables.clone(),
                &mut stages,
            );
            meter.statistics.eliminated += replaced;
            if replaced == 0 {
                break;
            }
        }
        meter.spend(stages.iter().map(|stage| stage.terms.len() as u64 * STEPS_PER_TERM).sum());
        Ok(Simplified { problem, stages })
    }

    /// The query's model for a model of the problem. `None` if it needs a math function that this machine lacks.
    pub fn restore(&self, mut model: Model) -> Option<Model> {
        for stage in self.stages.iter().rev() {
            let known = stage
                .survivors
                .iter()
                .filter_map(|&(next, own)| Some((own, model.get(next)?)))
                .collect();
            model = stage
                .variables
                .iter()
                .copied()
                .zip(stage.terms.evaluate_all(&stage.images, &known)?)
                .collect();
        }
        Some(model)
    }

    /// What values for the query's variables say about the problem's.
    pub fn translate(&self, hint: &Model) -> Model {
        self.stages[1..]
            .iter()
            .fold(self.stages[0].translate(hint), |hint, stage| stage.translate(&hint))
    }
}

impl Stage {
    fn translate(&self, hint: &Model) -> Model {
        let carry = |(&variable, &image): (&Term, &Term)| {
            let image =
                if self.terms.op(image) == Op::ToBits { self.terms.args(image)[0] } else { image };
            Some((image, Value::from_bits(self.terms.sort(image), hint.get(variable)?.bits())))
        };
        let known: Model = self.variables.iter().zip(&self.images).filter_map(carry).collect();
        self.survivors.iter().filter_map(|&(next, own)| Some((next, known.get(own)?))).collect()
    }
}

struct Substitution<'a> {
    source: &'a Terms,
    definitions: FxHashMap<Term, Definition>,
    target: Rewriter,
    images: FxHashMap<Term, Term>,
    /// The terms whose images are under construction.
    active: FxHashSet<Term>,
}

impl<'a> Substitution<'a> {
    fn new(
        source: &'a Terms,
        definitions: FxHashMap<Term, Definition>,
        rewrite: bool,
    ) -> Substitution<'a> {
        Substitution {
            source,
            definitions,
            target: Rewriter::new(rewrite),
            images: FxHashMap::default(),
            active: FxHashSet::default(),
        }
    }

    /// Rewrites the assertions with the definitions in place. Also says how many of those could be used.
    fn run(
        mut self,
        assertions: &[Term],
        variables: Vec<Term>,
        stages: &mut Vec<Stage>,
    ) -> (Problem, u64) {
        // Variables come first, so that they stay in the order of the source.
        let images = variables.iter().map(|&variable| self.image(variable)).collect();
        let assertions: Vec<Term> =
            assertions.iter().map(|&assertion| self.image(assertion)).collect();
        let mut terms = self.target.terms;
        let assertions = conjuncts(&mut terms, &assertions);
        let (problem, copies) = Problem::extract(&terms, &assertions, &[]);
        let survivors = copies
            .into_iter()
            .filter(|&(own, _)| terms.is_variable(own))
            .map(|(own, next)| (next, own))
            .collect();
        stages.push(Stage { terms, variables, images, survivors });
        (problem, self.definitions.len() as u64)
    }

    fn image(&mut self, root: Term) -> Term {
        // Each entry is a term and the number of its operands that have been visited.
        let mut stack = Vec::new();
        if !self.images.contains_key(&root) {
            self.enter(root, &mut stack);
        }
        while let Some((term, visited)) = stack.pop() {
            let Some(operand) = self.operand(term, visited) else {
                let image = self.build(term);
                self.images.insert(term, image);
                self.active.remove(&term);
                continue;
            };
            stack.push((term, visited + 1));
            if self.active.contains(&operand) {
                self.break_cycle(&mut stack);
            } else if !self.images.contains_key(&operand) {
                self.enter(operand, &mut stack);
            }
        }
        self.images[&root]
    }

    fn enter(&mut self, term: Term, stack: &mut Vec<(Term, usize)>) {
        if !self.definitions.is_empty() {
            self.active.insert(term);
        }
        stack.push((term, 0));
    }

    fn operand(&self, term: Term, position: usize) -> Option<Term> {
        match self.definitions.get(&term) {
            Some(definition) => definition.term().filter(|_| position == 0),
            None => self.source.args(term).get(position).copied(),
        }
    }

    /// Every cycle passes through a variable's definition: gives up the one entered last.
    fn break_cycle(&mut self, stack: &mut Vec<(Term, usize)>) {
        while let Some(&(term, _)) = stack.last()
            && !(self.source.is_variable(term) && self.definitions.remove(&term).is_some())
        {
            self.active.remove(&term);
            stack.pop();
        }
    }

    fn build(&mut self, term: Term) -> Term {
        let node = self.source.node(term);
        let terms = &mut self.target.terms;
        match self.definitions.get(&term) {
            Some(&Definition::Truth(truth)) => terms.boolean(truth),
            Some(Definition::Term(definition)) => self.images[definition],
            Some(Definition::Negated(definition)) => {
                self.target.make(Op::Neg, node.sort, &[self.images[definition]])
            }
            Some(Definition::UpToSignOfZero(definition)) => {
                let value = self.images[definition];
                let flips = [terms.is(Class::Zero, value), terms.variable("", Sort::Bool)];
                let (flips, flipped) = (terms.and(&flips), terms.neg(value));
                terms.ite(flips, flipped, value)
            }
            Some(&Definition::Encoding(format)) => {
                let float = terms.variable("", Sort::Float(format));
                terms.apply(Op::ToBits, node.sort, &[float])
            }
            None if self.source.is_variable(term) => terms.variable("", node.sort),
            None => {
                let args: Operands = node.args.iter().map(|arg| self.images[arg]).collect();
                self.target.make(node.op, node.sort, &args)
            }
        }
    }
}
