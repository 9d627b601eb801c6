//! Sets of floats and integers, and their projections.
//!
//! A *forward* projection maps the sets of an operation's operands to a set that holds every
//! result. A *backward* projection removes operands that cannot give a result in a wanted set.
//! Both may keep too much, and never lose a value. One code path serves every format, so the
//! exhaustive tests on small formats also test what serves binary64.
//!
//! - [`FloatSet`] and [`IntSet`] are the sets. The projections on integers are methods of the latter.
//! - [`forward`], [`backward`] and [`compare`] project IEEE 754's operations, and [`math`] those of
//!   C's math library.
//! - They share `span` (intervals of encodings, and searching them), `kernel` (arithmetic on finite
//!   magnitudes), `special` (on zeros, infinities and NaN) and `outcome` (gathering results).
//! - [`monotone`] tells how results compare, given how operands do.
//! - [`Interval`] and [`AffineForm`] enclose real numbers, for reasoning with rounding errors.
//!
//! Internal to floatproof: this interface may change in any release.

pub mod affine;
pub mod backward;
pub mod compare;
mod float_set;
pub mod forward;
mod int_set;
mod interval;
mod kernel;
pub mod math;
pub mod monotone;
mod outcome;
mod span;
mod special;

pub use affine::AffineForm;
pub use compare::Relation;
pub use float_set::{FloatSet, Piece};
pub use int_set::{IntOp, IntOutcome, IntSet};
pub use interval::Interval;
pub use outcome::Outcome;
