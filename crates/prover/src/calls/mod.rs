//! Summaries of calls, and the job that computes and keeps them within a budget.

mod blind;
mod delegate;
pub mod general;
pub mod job;
mod pieces;
pub mod ranges;
mod summarise;
pub mod summary;
