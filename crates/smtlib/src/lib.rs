//! The SMT-LIB language and command loop.
//!
//! Internal to floatproof: this interface may change in any release.
