//! The abstract domains.

pub mod domain;
mod linear;
mod magnitude;
mod order;
