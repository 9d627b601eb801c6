//! The kinds of exception, and sets of them.

use std::fmt;

use floatproof_float::Flags;

/// A way in which an operation goes wrong. The exceptions come first, by how serious they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A NaN is created.
    Invalid,
    /// An exact infinity comes from finite operands.
    DivideByZero,
    /// The rounded result is too large for its format.
    Overflow,
    /// A float is out of the range of the integer type that it is converted to, or NaN.
    Conversion,
    /// A signed integer overflows, or an integer is divided by zero.
    Integer,
    /// An `assert` fails.
    Assert,
    /// The result is tiny and inexact.
    Underflow,
    /// The result is subnormal, exact or not.
    Subnormal,
    /// The code breaks what the user has stated of it.
    Contract,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Kind; 9] = [
        Kind::Invalid,
        Kind::DivideByZero,
        Kind::Overflow,
        Kind::Conversion,
        Kind::Integer,
        Kind::Assert,
        Kind::Underflow,
        Kind::Subnormal,
        Kind::Contract,
    ];

    /// The name that options and reports use.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Invalid => "invalid",
            Kind::DivideByZero => "divide-by-zero",
            Kind::Overflow => "overflow",
            Kind::Conversion => "conversion",
            Kind::Integer => "integer",
            Kind::Assert => "assert",
            Kind::Underflow => "underflow",
            Kind::Subnormal => "subnormal",
            Kind::Contract => "contract",
        }
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Kinds(u16);

/// The kinds that the flags of IEEE 754 stand for.
pub const FLAG_KINDS: [(Flags, Kind); 4] = [
    (Flags::INVALID, Kind::Invalid),
    (Flags::DIVIDE_BY_ZERO, Kind::DivideByZero),
    (Flags::OVERFLOW, Kind::Overflow),
    (Flags::UNDERFLOW, Kind::Underflow),
];

impl Kinds {
    /// Those that some flags stand for.
    #[inline]
    pub fn of_flags(flags: Flags) -> Self {
        let kind = |(flag, kind)| Self::from(kind).when(flags.contains(flag));
        FLAG_KINDS.into_iter().map(kind).fold(Self::NONE, |all, it| all | it)
    }

    /// The flags that stand for them.
    #[inline]
    pub fn flags(self) -> Flags {
        let flag = |(flag, kind): (Flags, Kind)| flag.when(self.contains(kind));
        FLAG_KINDS.into_iter().map(flag).fold(Flags::NONE, |all, it| all | it)
    }

    /// No kind.
    pub const NONE: Kinds = Kinds(0);
    /// Every kind.
    pub const ALL: Kinds = Kinds::of(&Kind::ALL);
    /// The kinds that are checked unless the user chooses others.
    pub const DEFAULT: Kinds =
        Kinds::of(&[Kind::Invalid, Kind::DivideByZero, Kind::Overflow, Kind::Conversion]);
    /// The kinds that never end a run.
    pub const TINY: Kinds = Kinds::of(&[Kind::Underflow, Kind::Subnormal]);

    /// The set of these kinds.
    pub const fn of(kinds: &[Kind]) -> Kinds {
        match kinds {
            [] => Kinds::NONE,
            [first, rest @ ..] => Kinds(1 << *first as u16 | Kinds::of(rest).0),
        }
    }

    /// Whether `kind` is a member.
    pub fn contains(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    /// Whether there is no member.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members, the most serious first.
    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&kind| self.contains(kind))
    }

    /// The members that are not in `other`.
    pub fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    /// This set if `condition` holds, else none.
    pub fn when(self, condition: bool) -> Kinds {
        if condition { self } else { Kinds::NONE }
    }

    /// One bit for each member, at its place in [`Kind::ALL`].
    pub fn bits(self) -> u16 {
        self.0
    }

    /// The reverse of [`Kinds::bits`].
    pub fn from_bits(bits: u16) -> Kinds {
        Kinds(bits)
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Kinds {
        Kinds(1 << kind as u16)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<Members: IntoIterator<Item = Kind>>(kinds: Members) -> Kinds {
        kinds.into_iter().fold(Kinds::NONE, |set, kind| set | kind.into())
    }
}

impl std::ops::BitOr for Kinds {
    type Output = Kinds;
    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Kinds) {
        self.0 |= other.0;
    }
}

impl std::ops::BitAnd for Kinds {
    type Output = Kinds;
    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}
