//! The commands, run as a user runs them.

mod accuracy;
mod bad_input;
mod cache;
mod callers;
mod cargo;
mod check;
mod conditions;
mod configuration;
mod contracts;
mod cover;
mod examples;
mod explain;
mod findings;
mod formats;
mod languages;
mod recompiling;
mod replay;
mod report;
mod sandbox;
mod scale;
mod shards;
mod solve;
mod solver_library;
mod streams;
mod withdrawal;
