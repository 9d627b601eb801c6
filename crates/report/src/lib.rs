//! Reports and their formats.
//!
//! Internal to floatproof: this interface may change in any release.
