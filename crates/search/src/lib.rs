//! Guided search for inputs, on compiled code.
//!
//! Internal to floatproof: this interface may change in any release.
