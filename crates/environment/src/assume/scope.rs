//! What the names in an assumption stand for.

use floatproof_float::{Float, Format};
pub(super) use floatproof_program::SourceParameter as Variable;
use floatproof_program::{Constant, Global, GlobalId, Program, Shape, Signedness, UnitId};
use rustc_hash::FxHashMap;

/// The values of the macros, enumerators and constants of one unit.
pub type Constants = FxHashMap<String, (Constant, Signedness)>;

/// The names that can be used at the start of an entry, or at the return of a stub.
pub(super) struct Scope<'s> {
    /// Parameters and results. Their indices count the scalars that a checker is given.
    pub variables: Vec<Variable>,
    /// What to call those.
    pub noun: &'static str,
    /// The symbol of the function whose static locals can be named.
    pub owner: &'s str,
    pub unit: UnitId,
    /// The unit's macros, enumerators and constants.
    pub constants: Option<&'s Constants>,
}

pub(super) enum Meaning<'s> {
    Variable(&'s Variable),
    Global(GlobalId),
    Constant(Constant, Signedness),
}

fn is_named(full: &str, name: &str) -> bool {
    full.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

impl Scope<'_> {
    /// Another function's static local may share its name with a parameter that the user means.
    fn sees(&self, global: &Global) -> bool {
        let (symbol, owner) = (&global.symbol, self.owner);
        match (symbol.strip_prefix("_ZZ"), symbol.split_once('.')) {
            (Some(rest), _) => {
                !owner.is_empty() && rest.starts_with(owner.trim_start_matches("_Z"))
            }
            (_, Some((function, _))) => function == owner,
            _ => !(symbol.starts_with("_QF") || symbol.starts_with("_QM") && symbol.contains('F')),
        }
    }

    pub fn meaning(&self, program: &Program, name: &str) -> Option<Meaning<'_>> {
        if let Some(variable) = self.variables.iter().find(|it| it.name == name) {
            return Some(Meaning::Variable(variable));
        }
        let globals = program
            .globals
            .enumerated()
            .filter(|(_, it)| is_named(&it.name, name) && self.sees(it));
        let distance = |&(_, global): &(GlobalId, &Global)| {
            (global.unit != Some(self.unit), !global.external, global.name.len())
        };
        if let Some((id, _)) = globals.min_by_key(distance) {
            return Some(Meaning::Global(id));
        }
        let enumerator = || {
            let mut values = program.source_types.iter().flat_map(|ty| match &ty.shape {
                Shape::Enum(_, values) => values.as_slice(),
                _ => &[],
            });
            let &(_, value) = values.find(|(known, _)| is_named(name, known))?;
            Some((
                Constant::int(if i32::try_from(value).is_ok() { 32 } else { 64 }, value),
                Signedness::Signed,
            ))
        };
        let own = self.constants.and_then(|constants| constants.get(name).copied());
        let (constant, signedness) = own.or_else(|| standard_constant(name)).or_else(enumerator)?;
        Some(Meaning::Constant(constant, signedness))
    }

    /// The names that a misspelt one may mean.
    pub fn names<'n>(&'n self, program: &'n Program) -> impl Iterator<Item = &'n str> {
        let globals = program.globals.iter().map(|global| global.name.as_str());
        self.variables.iter().map(|variable| variable.name.as_str()).chain(globals)
    }
}

/// The constants of the standard headers, which assumptions may use without including those.
pub(super) fn standard_constant(name: &str) -> Option<(Constant, Signedness)> {
    let (group, member) = name.split_once('_').unwrap_or((name, ""));
    let format = if group == "DBL" { Format::BINARY64 } else { Format::BINARY32 };
    let constant = match (group, member) {
        ("DBL" | "FLT", "MAX") => Constant::Float(Float::max_finite(format)),
        ("DBL" | "FLT", "MIN") => Constant::Float(Float::min_normal(format)),
        ("DBL" | "FLT", "TRUE_MIN") => Constant::Float(Float::min_subnormal(format)),
        ("DBL", "EPSILON") => Constant::Float(Float::from_f64(f64::EPSILON)),
        ("FLT", "EPSILON") => Constant::Float(Float::from_f32(f32::EPSILON)),
        ("INFINITY", "") | ("HUGE", "VAL") => Constant::Float(Float::infinity(format, false)),
        ("M", "PI") => Constant::Float(Float::from_f64(std::f64::consts::PI)),
        ("INT", "MAX") => Constant::int(32, i32::MAX.into()),
        ("INT", "MIN") => Constant::int(32, i32::MIN.into()),
        ("true", "") => Constant::int(32, 1),
        ("false" | "NULL" | "nullptr", "") => Constant::int(32, 0),
        _ => return None,
    };
    Some((constant, Signedness::Signed))
}
