//! The typed program representation and its reference interpreter.
//!
//! Internal to floatproof: this interface may change in any release.
