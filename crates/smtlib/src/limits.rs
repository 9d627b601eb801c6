//! Limits on the size of a command, far above real use. They bound the memory that one command takes.

/// Open parentheses.
pub(crate) const MAX_NESTING: usize = 500_000;
/// Atoms and lists.
pub(crate) const MAX_ITEMS: usize = 4_000_000;
/// Bytes in all the atoms together.
pub(crate) const MAX_BYTES: usize = 64 << 20;
/// Expressions visited and terms built, once defined functions are expanded.
pub(crate) const MAX_EXPANSION: usize = 8_000_000;
/// Operands of `distinct`, which compares every pair.
pub(crate) const MAX_DISTINCT: usize = 1000;
/// Digits of a real constant, as written or as computed. The least binary128 number needs 16,495.
pub(crate) const MAX_DIGITS: usize = 40_000;
/// Items read or expanded between two looks at the memory. A smaller command is always read.
pub(crate) const MEMORY_PERIOD: usize = 4096;
