//! The projections against brute force on small formats, and against the host's math library.

mod arithmetic;
mod conversions;
mod float_sets;
mod integers;
mod math;
mod monotone;
mod papers;
mod reals;
mod sample;
