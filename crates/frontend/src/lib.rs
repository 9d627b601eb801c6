//! From source files to programs, through LLVM text.
//!
//! Internal to floatproof: this interface may change in any release.
