//! Floating-point formats and exact operations with their flags.
//!
//! Internal to floatproof: this interface may change in any release.
