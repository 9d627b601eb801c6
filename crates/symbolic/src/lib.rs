//! Symbolic execution of single paths.
//!
//! Internal to floatproof: this interface may change in any release.
