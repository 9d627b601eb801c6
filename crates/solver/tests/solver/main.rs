//! The solver against enumeration, published examples, and its own limits.

mod containment;
mod enumeration;
mod generate;
mod limits;
mod monotone;
mod papers;
mod rewriting;
mod tight;
