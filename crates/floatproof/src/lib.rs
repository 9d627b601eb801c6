//! Finds or rules out floating-point exceptions.
