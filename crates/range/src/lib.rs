//! Sets of floats and integers, and their projections.
//!
//! Internal to floatproof: this interface may change in any release.
