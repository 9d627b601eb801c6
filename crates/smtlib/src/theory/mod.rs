//! The built-in functions: their names, the sorts they take, and the terms they stand for.
//!
//! Each theory returns `None` unless it has a function of the call's name that takes the call's operands.

mod bits;
mod float;
mod real;
mod unspecified;

use floatproof_solver::{Sort, Term, Terms};

use crate::error::{Position, Result};
use crate::limits::{MAX_DIGITS, MAX_DISTINCT};
use crate::scope::{Kind, Meaning};
use crate::sort::bits_sort;
use crate::syntax::symbol_text;

/// `implies` and `iff` are not in the standard, but Z3 takes them.
const CORE: [&str; 12] =
    ["true", "false", "not", "and", "or", "xor", "=>", "implies", "=", "iff", "distinct", "ite"];

/// Functions of theories that the solver lacks.
const UNSUPPORTED: [&str; 17] = [
    "fp.to_real",
    "select",
    "store",
    "bv2nat",
    "bv2int",
    "int2bv",
    "ubv_to_int",
    "sbv_to_int",
    "int_to_bv",
    "bvnego",
    "bvuaddo",
    "bvsaddo",
    "bvusubo",
    "bvssubo",
    "bvumulo",
    "bvsmulo",
    "bvsdivo",
];

pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub indices: &'a [u32],
    pub args: &'a [Meaning],
    pub at: Position,
}

#[derive(Default)]
pub(crate) struct Theory {
    pub terms: Terms,
    unspecified: unspecified::Unspecified,
}

impl Theory {
    pub fn kind(&self, meaning: &Meaning) -> Kind {
        match meaning {
            Meaning::Term(term) => Kind::Term(self.terms.sort(*term)),
            Meaning::Real(_) => Kind::Real,
        }
    }

    /// Some value of this kind.
    pub fn stand_in(&mut self, kind: Kind) -> Meaning {
        match kind {
            Kind::Term(sort) => Meaning::Term(self.terms.variable("", sort)),
            Kind::Real => Meaning::Real(1.into()),
        }
    }

    pub fn expect(&self, meaning: &Meaning, kind: Kind, at: Position) -> Result<()> {
        let found = self.kind(meaning);
        if found == kind {
            Ok(())
        } else {
            at.invalid(format!("expected a term of sort {kind}, found one of sort {found}"))
        }
    }

    pub fn literal(&mut self, text: &str, at: Position) -> Result<Meaning> {
        let meaning = match text.split_at_checked(2) {
            Some(("#b", digits)) => self.bits_literal(digits, 1, at)?,
            Some(("#x", digits)) => self.bits_literal(digits, 4, at)?,
            _ if text.len() > MAX_DIGITS => {
                return at.invalid(format!("a number may have at most {MAX_DIGITS} digits"));
            }
            _ => real::decimal(text).map(Meaning::Real),
        };
        meaning.map_or_else(|| at.invalid(format!("{text} is not a number")), Ok)
    }

    fn bits_literal(
        &mut self,
        digits: &str,
        digit_width: u64,
        at: Position,
    ) -> Result<Option<Meaning>> {
        let radix = 1 << digit_width;
        if !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Ok(None);
        }
        let width = bits_sort(digits.len() as u64 * digit_width, at)?.width();
        Ok(u128::from_str_radix(digits, radix)
            .ok()
            .map(|bits| Meaning::Term(self.terms.bits(width, bits))))
    }

    pub fn apply(&mut self, call: &Call) -> Result<Meaning> {
        if call.name == "distinct" && call.args.len() > MAX_DISTINCT {
            return call.at.invalid(format!("distinct may have at most {MAX_DISTINCT} operands"));
        }
        let as_term =
            |arg: &Meaning| if let Meaning::Term(term) = arg { Some(*term) } else { None };
        let found = match call.args.iter().map(as_term).collect::<Option<Vec<Term>>>() {
            Some(args) if CORE.contains(&call.name) => self.core(call, &args).map(Meaning::Term),
            Some(args) if float::owns(call.name) => self.float(call, &args)?.map(Meaning::Term),
            Some(args) => self.bits(call, &args)?.map(Meaning::Term),
            None => self.real(call)?,
        };
        found.map_or_else(|| self.reject(call), Ok)
    }

    fn reject<T>(&self, call: &Call) -> Result<T> {
        let name = match call.indices {
            [] => symbol_text(call.name),
            indices => format!(
                "(_ {} {})",
                call.name,
                indices.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
            ),
        };
        let sorts: Vec<String> =
            call.args.iter().take(8).map(|arg| self.kind(arg).to_string()).collect();
        if UNSUPPORTED.contains(&call.name) {
            call.at.unsupported(name)
        } else if CORE.contains(&call.name)
            || float::owns(call.name)
            || bits::owns(call.name)
            || real::owns(call.name)
        {
            call.at.invalid(format!("{name} cannot be applied to ({})", sorts.join(" ")))
        } else {
            call.at.invalid(format!("unknown symbol {name}"))
        }
    }

    /// The sort of the terms, if there are any and all have the same.
    fn common_sort(&self, args: &[Term]) -> Option<Sort> {
        let sort = self.terms.sort(*args.first()?);
        args.iter().all(|&arg| self.terms.sort(arg) == sort).then_some(sort)
    }

    /// Whether the relation holds between each operand and the next.
    fn chain(&mut self, args: &[Term], relation: impl Fn(&mut Terms, Term, Term) -> Term) -> Term {
        let links: Vec<Term> =
            args.windows(2).map(|pair| relation(&mut self.terms, pair[0], pair[1])).collect();
        self.terms.and(&links)
    }

    fn core(&mut self, call: &Call, args: &[Term]) -> Option<Term> {
        let sort = self.common_sort(args);
        Some(match (call.name, args, sort) {
            _ if !call.indices.is_empty() => return None,
            ("true" | "and", [], _) => self.terms.boolean(true),
            ("false" | "or", [], _) => self.terms.boolean(false),
            ("not", &[a], Some(Sort::Bool)) => self.terms.not(a),
            ("and", _, Some(Sort::Bool)) => self.terms.and(args),
            ("or", _, Some(Sort::Bool)) => self.terms.or(args),
            ("xor", [_, _, ..], Some(Sort::Bool)) => {
                args.iter().copied().reduce(|a, b| self.terms.distinct(a, b))?
            }
            ("=>" | "implies", [premises @ .., conclusion], Some(Sort::Bool))
                if !premises.is_empty() =>
            {
                let premise = self.terms.and(premises);
                let fails = self.terms.not(premise);
                self.terms.or(&[fails, *conclusion])
            }
            ("=", [_, _, ..], Some(_)) | ("iff", [_, _], Some(Sort::Bool)) => {
                self.chain(args, Terms::equal)
            }
            ("distinct", [_, _, ..], Some(_)) => {
                let pairs = args
                    .iter()
                    .enumerate()
                    .flat_map(|(index, &b)| args[..index].iter().map(move |&a| (a, b)));
                let differences: Vec<Term> =
                    pairs.map(|(a, b)| self.terms.distinct(a, b)).collect();
                self.terms.and(&differences)
            }
            ("ite", &[condition, a, b], _)
                if self.terms.sort(condition) == Sort::Bool
                    && self.common_sort(&[a, b]).is_some() =>
            {
                self.terms.ite(condition, a, b)
            }
            _ => return None,
        })
    }
}
