//! Summaries of calls, and the job that computes and keeps them within a budget.

pub mod budget;
mod cache;
mod delegate;
mod insensitive;
pub mod job;
mod local;
pub mod observations;
pub mod ranges;
mod recursion;
pub mod shared;
mod split;
mod summarise;
mod unresolved;
