//! Proofs over all paths by range analysis.
//!
//! Internal to floatproof: this interface may change in any release.
