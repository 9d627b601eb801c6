//! Building and running the real code in a child process.
//!
//! Internal to floatproof: this interface may change in any release.
