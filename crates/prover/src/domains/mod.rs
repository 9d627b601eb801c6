//! The abstract domains, and their reduced product.
//!
//! A domain implements [`domain::Domain`] in a file of its own, and has one line in the list
//! below. That line declares its module, puts it into every state, and gives it the law tests.
//! `cargo fmt` does not find modules that a macro declares: run `rustfmt` on these files.

pub mod correspondence;
pub mod domain;
#[cfg(test)]
mod laws;
mod product;
pub mod queries;

pub(crate) use self::order::unsigned_order;

// A domain sees the ranges of results as the domains before it have refined them.
product::reduced_product! {
    ranges::RangeDomain,
    order::OrderDomain,
    magnitude::MagnitudeDomain,
    linear::LinearDomain,
    gaps::GapDomain,
    between::BetweenDomain,
    norms::NormDomain,
    orbits::OrbitDomain,
}
