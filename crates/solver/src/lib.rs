//! The exact floating-point constraint solver.
//!
//! Internal to floatproof: this interface may change in any release.
